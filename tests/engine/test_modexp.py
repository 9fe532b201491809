"""`parexp-mpi modexp` under a real mpirun: known answers on every schedule and kernel.

By default each schedule meets each rank count once, with the kernels taking turns.
PAREXP_TEST_FULL=1 runs the whole product.
"""

import csv
import itertools
import os
import random

import pytest
from support import ROOT, SHARED, available, engine, shared_file

RANKS = [1, 2, 3, 8]
SCHEDULES = available("schedules")
KERNELS = available("kernels", on="residues", threaded=False)


def combinations():
    if os.environ.get("PAREXP_TEST_FULL"):
        return list(itertools.product(SCHEDULES, KERNELS, RANKS))
    pairs = itertools.product(enumerate(SCHEDULES), enumerate(RANKS))
    return [(s, KERNELS[(i + 2 * j) % len(KERNELS)], ranks) for (i, s), (j, ranks) in pairs]


def read_vectors(path):
    with path.open() as stream:
        keys = ("base", "exponent", "modulus", "expected")
        return [tuple(int(row[key], 16) for key in keys) for row in csv.DictReader(stream)]


def generated():
    """Odd, even and tiny moduli, with runs that share one so that ragged batches form."""
    rng = random.Random(2012)
    for bits in [1, 2, 7, 63, 64, 65, 130, 521, 1100]:
        for shift in (0, 1, 70):
            modulus = (rng.getrandbits(bits) | 1) << shift
            for _ in range(rng.choice([1, 2, 5, 11])):
                base = rng.getrandbits(bits + 70) * rng.choice([1, -1])
                exponent = rng.getrandbits(rng.choice([0, 1, 3, 200, 201]))
                yield base, exponent, modulus, pow(base, exponent, modulus)
    yield 3, -(2**70), 2**127 - 1, pow(3, -(2**70), 2**127 - 1)
    yield 0, -1, 1, 0


def check(cases, *flags, **options):
    rows = "".join(f"{base:#x},{exponent:#x},{m:#x}\n" for base, exponent, m, _ in cases)
    done = engine(
        "modexp", "--input", "-", *flags, input="base,exponent,modulus\n" + rows, **options
    )
    assert [int(line, 16) for line in done.stdout.split()] == [case[3] for case in cases]
    return done


@pytest.fixture(scope="module")
def cases():
    public = SHARED / "vectors" / "modexp.csv"
    own = [*read_vectors(ROOT / "tests" / "data" / "modexp-edge.csv"), *generated()]
    return own + (read_vectors(public) if public.exists() else [])


@pytest.mark.parametrize(("schedule", "kernel", "ranks"), combinations())
def test_every_schedule_and_kernel(cases, schedule, kernel, ranks):
    recoding = ["binary", "window"][(len(schedule) + ranks) % 2]
    if kernel == "montgomery-ifma":  # the one kernel for short moduli only
        cases = [case for case in cases if case[2].bit_length() <= 2072]
    check(cases, "--schedule", schedule, "--kernel", kernel, "--recoding", recoding, ranks=ranks)


@pytest.mark.parametrize("ranks", RANKS)
def test_public_vectors_with_defaults(ranks):
    check(read_vectors(shared_file("vectors/modexp.csv")), ranks=ranks)


@pytest.mark.parametrize("schedule", ["auto", "pipeline", "concurrent"])
def test_messages_without_the_window(schedule):
    check(list(generated()), "--schedule", schedule, ranks=3, env={"PAREXP_TRANSPORT": "messages"})


@pytest.mark.parametrize("schedule", ["auto", "balanced", "pipeline"])
def test_threads_as_processors(schedule):
    check(list(generated()), "--schedule", schedule, "--threads", 3)


def test_portable_kernels_alone():
    done = check(list(generated()), "--verbose", ranks=2, env={"PAREXP_PORTABLE": "1"})
    assert "adx" not in done.stderr
    assert "fma" not in done.stderr


@pytest.fixture(scope="module")
def long_cases():
    """One length in every form, so that elements change size within a batch. The exponents are
    long enough for one rank to change its reduction before another does."""
    rng = random.Random(1994)
    odd = rng.getrandbits(7000) | 2**6999 | 1
    moduli = [odd, 27 * 2**6995 + 1, odd - 1, 2**7000 - 5, 2**7000 - 2**6000]
    rows = [(rng.randrange(m), rng.getrandbits(bits), m) for m in moduli for bits in (5, 90)]
    return [(*row, pow(*row)) for row in rows]


@pytest.mark.parametrize("schedule", ["auto", "balanced", "pipeline", "concurrent"])
def test_long_moduli_on_ranks(long_cases, schedule):
    check(long_cases, "--schedule", schedule, ranks=3)


@pytest.mark.skipif("fft-fma" not in KERNELS, reason="needs AVX2")
@pytest.mark.parametrize(("kernel", "threads"), [("ntt-fma", 1), ("parallel-ntt-fma", 2)])
def test_the_transforms_have_second_names(long_cases, kernel, threads):
    check(long_cases, "--kernel", kernel, "--threads", threads)


def test_elements_longer_than_a_ring():
    modulus = 2**600_000 - 3
    case = (3**300_000, 5, modulus, pow(3**300_000, 5, modulus))
    check([case], "--schedule", "pipeline", ranks=2)


def test_auto_keeps_a_tiny_request_on_one_rank():
    done = check([(3, 5, 7, 5)], "--verbose", ranks=2)
    assert "schedule serial" in done.stderr


def test_no_inverse_is_one_clear_error():
    done = engine("modexp", "--base", 6, "--exponent", -1, "--modulus", 9, ranks=3, status=2)
    assert done.stderr.count("no inverse") == 1
    assert not done.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--recoding", "naf"], "curves only"),
        (["--recoding", "binary", "--window", 4], "no width"),
        (["--coords", "jacobian"], "does not work on residues"),
        (["--kernel", "bipartite"], "needs --threads"),
        (["--ranks", 3], "mpirun -n 3"),
    ],
)
def test_impossible_methods_are_refused(flags, cause):
    request = ["--base", 2, "--exponent", 5, "--modulus", 11]
    assert engine("modexp", *request, *flags, ranks=2, status=2).stderr.count(cause) == 1


@pytest.mark.parametrize(
    "launcher",
    [{"PMI_SIZE": "4", "PMI_RANK": "0"}, {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}],
)
def test_separate_one_rank_processes_are_refused(launcher):
    request = ["modexp", "--base", 2, "--exponent", 5, "--modulus", 11]
    first = engine(*request, env=launcher, status=2)
    assert "4 separate one-rank processes" in first.stderr
    other = engine(*request, env={k: v.replace("0", "1") for k, v in launcher.items()}, status=2)
    assert first.stdout == other.stdout == other.stderr == ""
