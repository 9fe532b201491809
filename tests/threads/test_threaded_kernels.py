"""The threaded kernels through the command line: vectors, schedules and curves."""

import csv
import random

import pytest
from support import engine, shared_file

TEAMS = {
    "parallel-montgomery": (2, 3, 4, 7),
    "bipartite": (2, 4),
    "tripartite": (3,),
    "multipartite-v1": (2, 3, 4, 7),
    "multipartite-v2": (2, 3, 4, 7),
    "karatsuba": (2, 3),
    "karatsuba-serial": (1,),
}
METHODS = [(kernel, threads) for kernel, teams in TEAMS.items() for threads in teams]

# The field and generator of secp192r1, the longest curve in Kanniah's table.
P192 = 2**192 - 2**64 - 1
G192 = (
    0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
    0x07192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
)


def on(kernel, threads):
    return "--kernel", kernel, "--threads", threads


def numbers(done):
    return [int(word, 16) for word in done.stdout.replace(",", " ").split()]


def check_vectors(workload, *flags):
    path = shared_file(f"vectors/{workload}.csv")
    with path.open() as file:
        expected = [int(row["expected"], 16) for row in csv.DictReader(file)]
    assert expected
    assert numbers(engine(workload, "--input", path, *flags)) == expected


@pytest.mark.parametrize("flags", [(), ("--threads", 2)], ids=["serial", "threads offered"])
def test_the_modmul_vectors_with_defaults(flags):
    check_vectors("modmul", *flags)


@pytest.mark.parametrize(("kernel", "threads"), METHODS)
def test_the_modmul_vectors_on_every_team(kernel, threads):
    check_vectors("modmul", *on(kernel, threads))


def test_the_modexp_vectors_on_two_threads():
    check_vectors("modexp", *on("bipartite", 2))


@pytest.mark.parametrize(
    ("schedule", "kernel"),
    [
        ("uniform", "parallel-montgomery"),
        ("balanced", "bipartite"),
        ("pipeline", "multipartite-v1"),
        ("concurrent", "multipartite-v2"),
        ("paired", "karatsuba"),
        ("per-request", "bipartite"),
    ],
)
def test_two_ranks_of_two_threads(schedule, kernel):
    rng = random.Random(schedule)
    moduli = [rng.getrandbits(521) | 1, rng.getrandbits(5200) | 1, rng.getrandbits(700) << 9]
    rows = [(rng.randrange(m), rng.getrandbits(90), m) for m in moduli for _ in range(3)]
    text = "base,exponent,modulus\n" + "".join(f"{g},{e},{m}\n" for g, e, m in rows)
    flags = "--input", "-", "--schedule", schedule, *on(kernel, 2)
    assert numbers(engine("modexp", *flags, ranks=2, input=text)) == [pow(*row) for row in rows]


def add_points(p, q):
    if p == q:
        slope = (3 * p[0] ** 2 - 3) * pow(2 * p[1], -1, P192)
    else:
        slope = (q[1] - p[1]) * pow(q[0] - p[0], -1, P192)
    x = (slope**2 - p[0] - q[0]) % P192
    return x, (slope * (p[0] - x) - p[1]) % P192


@pytest.mark.parametrize("kernel", TEAMS)
def test_kp_on_every_kernel(kernel):
    scalar = random.Random(kernel).getrandbits(190)
    expected = G192
    for bit in f"{scalar:b}"[1:]:
        expected = add_points(expected, expected)
        if bit == "1":
            expected = add_points(expected, G192)
    done = engine("kp", "--curve", "secp192r1", "--scalar", scalar, *on(kernel, TEAMS[kernel][0]))
    assert tuple(numbers(done)) == expected


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (("--kernel", "bipartite"), "--threads 2 or 4"),
        (on("bipartite", 3), "--threads 2 or 4"),
        (on("tripartite", 2), "--threads 3"),
        ((*on("multipartite-v1", 2), "--arity", 1), "--arity"),
        ((*on("bipartite", 2), "--arity", 4), "multipartite"),
    ],
)
def test_an_impossible_method_is_refused_with_its_remedy(flags, remedy):
    done = engine("modmul", "--a", 5, "--b", 6, "--modulus", 7, *flags, status=2)
    assert remedy in done.stderr
    assert not done.stdout
