"""Batches of short sums and products, from Python."""

import math
import random
import sys
from pathlib import Path

import pytest
from support import ROOT, mpirun, run
from textbook_curves import BinaryCurve, PrimeCurve

import parexp
from parexp import GENERATOR

LENGTHS = (2, 2, 2, 2, 2, 1, 3, 0, 9)


def products(rng, count, m):
    """Most requests share two bases, in either order, and one is too long to be called short."""
    shared = [rng.randrange(m), -rng.randrange(3 * m)]
    requests = []
    for index in range(count):
        length = 70 if index == 5 else rng.choice(LENGTHS)
        bases = (rng.sample(shared, 2) + [rng.randrange(m) for _ in range(length)])[:length]
        signs = [rng.choice((1, 1, -1)) if math.gcd(g, m) == 1 else 1 for g in bases]
        requests.append((bases, [s * rng.getrandbits(rng.choice((0, 160, 160))) for s in signs]))
    powers = ([pow(g, e, m) for g, e in zip(*each, strict=True)] for each in requests)
    return requests, [math.prod(each) % m for each in powers]


def sums(rng, count, name):
    """Few points and scalars, so that terms repeat and cancel. (0, 2) has order 3 on BLS12-381."""
    curve = parexp.get_curve(name)
    plain = (BinaryCurve if curve.binary else PrimeCurve)(curve.modulus, curve.a, curve.b)
    g = curve.generator
    other = plain.add(g, (0, 2) if name == "bls12-381" else g)
    k = rng.getrandbits(curve.bits + 9)
    pool = [(s, p) for s in (k, -k, 0, 3) for p in (g, plain.negate(g), other, None)]
    multiples = {term: plain.multiply(*term) for term in pool}
    requests, expected = [], []
    for _ in range(count):
        chosen = rng.choices(pool, k=rng.choice(LENGTHS))
        requests.append(([s for s, _ in chosen], [p for _, p in chosen]))
        expected.append(None)
        for term in chosen:
            expected[-1] = plain.add(expected[-1], multiples[term])
    return requests, expected


@pytest.mark.parametrize("count", [0, 1, 3, 4, 300])
def test_products_agree_with_pow(count):
    for m in (1, 2, 3 << 70, 2**521 - 1):
        requests, expected = products(random.Random(count), count, m)
        assert parexp.multi_powmod_batch(requests, m) == expected
    assert parexp.multi_powmod_batch(map(iter, requests), m, recoding="straus") == expected


@pytest.mark.parametrize("name", ["P-256", "bls12-381", "secp256k1", "sect113r1"])
def test_sums_agree_with_the_textbook(name):
    requests, expected = sums(random.Random(1), 300, name)
    assert None in expected
    assert parexp.multi_scalar_mult_batch(name, requests) == expected
    assert parexp.multi_scalar_mult_batch(name, requests, threads=2) == expected
    assert parexp.multi_scalar_mult_batch(name, requests[:2]) == expected[:2]


def test_a_batch_of_several_waves():
    requests = [((3, i), (i, 2)) for i in range(9000)]
    expected = [pow(3, i, 1009) * i * i % 1009 for i in range(9000)]
    assert parexp.multi_powmod_batch(requests, 1009) == expected


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (([1, 2], [GENERATOR, (1, 2)]), "request 6: term 1: the point is not on the curve"),
        (([1, 2.5], [GENERATOR] * 2), "request 6: term 1: the scalar must be an integer"),
        (([1, 2], [GENERATOR, "04"]), "request 6: term 1: "),
        (([1, 2], [GENERATOR]), "request 6: the scalars and the points differ in length"),
        (([1], [GENERATOR], 5), "request 6: expected a request"),
        ((1, GENERATOR), "request 6: expected a list of scalars"),
    ],
)
def test_a_bad_request_is_named(bad, message):
    good = [([1, 2, 3], [GENERATOR] * 3), ([], [])] * 3
    with pytest.raises(ValueError, match=message) as refusal:
        parexp.multi_scalar_mult_batch("P-256", [*good, bad, *good])
    assert refusal.value.index == 6


def test_the_index_in_a_batch_of_one_is_the_requests():
    prepared = parexp.PreparedBases([2, 3], 9)
    with pytest.raises(ValueError, match="term 1: a negative exponent") as plain:
        parexp.multi_powmod_batch([([2, 3], [1, -1])], 9)
    with pytest.raises(ValueError, match="term 1: a negative exponent") as on_table:
        prepared.multi_powmod_batch([[1, -1]])
    assert plain.value.index == on_table.value.index == 0


def test_the_ecdsa_example():
    assert run([sys.executable, ROOT / "docs/examples/ecdsa.py"]).stdout == "Refused: [7]\n"


def test_batches_agree_on_1_2_3_and_8_ranks():
    command = (sys.executable, "-m", "mpi4py", Path(__file__))
    assert mpirun(8, *command, env={"PYTHONPATH": str(ROOT / "tests")}).stdout == "all agree\n"


if __name__ == "__main__":
    from mpi4py import MPI

    world, rng = MPI.COMM_WORLD, random.Random(2)
    m = 2**521 - 1
    (powers, of_powers), (terms, of_terms) = products(rng, 100, m), sums(rng, 100, "bls12-381")
    for ranks in (1, 2, 3, 8):
        assert parexp.multi_powmod_batch(powers, m, world, ranks=ranks) == of_powers
        given = terms if world.rank == 0 else None
        assert parexp.multi_scalar_mult_batch("bls12-381", given, world, ranks=ranks) == of_terms
    if world.rank == 0:
        print("all agree")
