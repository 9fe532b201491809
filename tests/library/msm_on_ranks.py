"""Products and sums on 1, 2, 3 and 8 ranks. test_msm.py runs this on eight."""

import math
import random
import signal
import threading
from functools import reduce

import pytest
from mpi4py import MPI
from textbook_curves import BinaryCurve, PrimeCurve

import parexp

WORLD = MPI.COMM_WORLD
LEADS = WORLD.rank == 0
SPLITS = [(1, "serial"), (2, "terms"), (2, "windows"), (3, "terms"), (3, "windows")]
SPLITS += [(8, "terms"), (8, "windows"), (8, "tiles"), (8, "auto")]
RECODINGS = ("straus", "batched-straus", "pippenger")


def methods(shift):
    for index, (ranks, schedule) in enumerate(SPLITS, shift):
        yield {"ranks": ranks, "schedule": schedule, "recoding": RECODINGS[index % 3]}


def draw_scalar(rng, bits):
    length = rng.choice((0, 1, 64, bits, bits, bits, rng.randrange(bits)))
    return rng.choice((1, 1, -1)) * rng.getrandbits(length)


def product_case(rng, count, m):
    bases = [rng.choice((1, 1, -1)) * rng.randrange(1, 3 * m) | 1 for _ in range(count)]
    exponents = [draw_scalar(rng, 130) for _ in bases]
    exponents[:1] = [rng.getrandbits(3000) for _ in bases[:1]]
    exponents = [
        e if math.gcd(g, m) == 1 else abs(e) for g, e in zip(bases, exponents, strict=True)
    ]
    powers = (pow(g, e, m) for g, e in zip(bases, exponents, strict=True))
    return (bases, exponents, m), reduce(lambda a, b: a * b % m, powers, 1 % m)


def check_products():
    rng = random.Random(1)
    sizes = [(0, 7), (5, 1), (2, 2**127 - 1), (40, 3 << 70), (700, 2**521 - 1)]
    for shift, (count, m) in enumerate(sizes):
        inputs, expected = product_case(rng, count, m) if LEADS else ((None,) * 3, None)
        for method in methods(shift):
            found = parexp.multi_powmod(*inputs, WORLD, **method)
            assert not LEADS or found == expected, (count, m, method)


def sum_case(rng, count, name):
    """On BLS12-381, (0, 2) has order 3, so it is outside the subgroup."""
    curve = parexp.get_curve(name)
    plain = (BinaryCurve if curve.binary else PrimeCurve)(curve.modulus, curve.a, curve.b)
    g = curve.generator
    other = plain.add(g, (0, 2) if name == "bls12-381" else g)
    terms = [(draw_scalar(rng, curve.bits + 70), rng.randrange(4)) for _ in range(count)]
    totals = [sum(k for k, which in terms if which == index) for index in range(3)]
    expected = plain.add(plain.multiply(totals[0] - totals[1], g), plain.multiply(totals[2], other))
    pool = (g, plain.negate(g), other, None)
    return (name, [k for k, _ in terms], [pool[which] for _, which in terms]), expected


def check_sums():
    rng = random.Random(2)
    sizes = [(0, "P-256"), (6, "bn254"), (600, "bls12-381"), (30, "sect113r1")]
    for shift, (count, name) in enumerate(sizes):
        inputs, expected = sum_case(rng, count, name) if LEADS else ((None,) * 3, None)
        for method in methods(shift):
            found = parexp.multi_scalar_mult(*inputs, WORLD, **method)
            assert not LEADS or found == expected, (count, name, method)


def check_that_every_rank_checks_its_points():
    points = [parexp.get_curve("P-256").generator] * 16
    for position in range(16):
        given = [*points[:position], (1, 2), *points[position + 1 :]]
        method = {
            "schedule": ("tiles", "windows")[position % 2],
            "recoding": RECODINGS[position % 3],
        }
        with pytest.raises(ValueError, match=f"term {position}: the point is not on the curve"):
            parexp.multi_scalar_mult("P-256", [position % 5] * 16, given, WORLD, **method)
    with pytest.raises(ValueError, match="rank 1 asks for something other"):
        parexp.multi_powmod([2, 3], [5, min(WORLD.rank, 1)], 7, WORLD)


def check_stopping():
    """Each would take minutes."""
    inputs = ([3, 5, 7], [(1 << 2**23) // 7] * 3, 2**16000 + 1) if LEADS else (None,) * 3
    for recoding, interrupted in zip(RECODINGS, (0, 1, 0), strict=True):
        if WORLD.rank == interrupted:
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            parexp.multi_powmod(*inputs, WORLD, schedule="windows", ranks=2, recoding=recoding)
    assert parexp.multi_powmod([2, 3], [3, 2], 100, WORLD, schedule="terms") == 72


check_products()
check_sums()
check_that_every_rank_checks_its_points()
check_stopping()
if LEADS:
    print("all agree")
