"""Prepared and rank-local terms on 1, 2, 3 and 8 ranks. test_prepared.py runs this on eight."""

import math
import random
import signal
import threading
import time
from functools import reduce

import pytest
from mpi4py import MPI
from textbook_curves import BinaryCurve, PrimeCurve

import parexp

WORLD = MPI.COMM_WORLD


def draw_scalar(rng, bits):
    length = rng.choice((0, 1, 64, bits, bits, bits, bits + 1, bits + 200))
    return rng.choice((1, 1, -1)) * (rng.getrandbits(length) | rng.choice((0, 2**length - 1)))


def own(comm, rng, count):
    """This rank's slice of the terms. The shares are unequal, and rank 0's is often empty."""
    ends = sorted(rng.choice((0, rng.randrange(count + 1))) for _ in range(comm.size - 1))
    return slice(*[0, *ends, count][comm.rank : comm.rank + 2])


class Sums:
    """Infinite, repeated and opposite points. On BLS12-381 (0, 2) has order 3, and on a binary
    curve the point with x = 0 has order 2, so its copies are infinite."""

    def __init__(self, rng, count, name, subgroup=None):
        self.curve = curve = parexp.get_curve(name, subgroup=subgroup)
        self.plain = (BinaryCurve if curve.binary else PrimeCurve)(curve.modulus, curve.a, curve.b)
        g, small = curve.generator, {"bls12-381": (0, 2), "sect163k1": (0, 1)}.get(name)
        small = None if subgroup else small
        self.small, self.bits = small, curve.order.bit_length()
        self.weights = [rng.choice(((1, 0), (-1, 0), (1, 1), (0, 1), (0, 0))) for _ in range(count)]
        pool = {(1, 0): g, (-1, 0): self.plain.negate(g), (1, 1): self.plain.add(g, small)}
        self.values = [(pool | {(0, 1): small, (0, 0): None})[each] for each in self.weights]

    def draw(self, rng):
        scalars = [draw_scalar(rng, self.bits) for _ in self.values]
        a, b = (sum(k * w[i] for k, w in zip(scalars, self.weights, strict=True)) for i in (0, 1))
        large = self.plain.multiply(a % self.curve.order, self.curve.generator)
        return scalars, self.plain.add(large, self.plain.multiply(b % 6, self.small))

    def once(self, scalars, points, comm, **options):
        return parexp.multi_scalar_mult(self.curve, scalars, points, comm, **options)

    def prepare(self, points, comm, **options):
        prepared = parexp.PreparedPoints(self.curve, points, comm, **options)
        return prepared.multi_scalar_mult, prepared.multi_scalar_mult_batch


class Products:
    def __init__(self, rng, count, m):
        self.m = m
        self.values = [rng.choice((0, 1, rng.randrange(-m, 3 * m) | 1)) for _ in range(count)]
        self.values = [g or 1 for g in self.values] if count > 9 else self.values

    def draw(self, rng):
        exponents = [draw_scalar(rng, 128) for _ in self.values]
        terms = zip(self.values, exponents, strict=True)
        terms = [(g, e if math.gcd(g, self.m) == 1 else abs(e)) for g, e in terms]
        product = reduce(lambda a, t: a * pow(*t, self.m) % self.m, terms, 1 % self.m)
        return [e for _, e in terms], product

    def once(self, exponents, bases, comm, **options):
        return parexp.multi_powmod(bases, exponents, self.m, comm, **options)

    def prepare(self, bases, comm, **options):
        prepared = parexp.PreparedBases(bases, self.m, 128, comm, **options)
        return prepared.multi_powmod, prepared.multi_powmod_batch


def check_answers(comm):
    rng = random.Random(comm.size)
    cases = [Products(rng, *case) for case in ((0, 7), (5, 1), (9, 3 << 70), (60, 2**521 - 1))]
    cases += [Sums(rng, *case) for case in ((0, "P-256"), (3, "bn254"), (12, "sect163k1"))]
    cases += [Sums(rng, 90, "bls12-381", subgroup) for subgroup in (None, "check")]
    for index, case in enumerate(cases, comm.size):
        (first, expected), (second, other) = case.draw(rng), case.draw(rng)
        mine = own(comm, rng, len(first))
        assert case.once(first[mine], case.values[mine], comm, local=True) == expected
        hints = ({}, {"memory": 1}, {"requests": 1}, {"memory": 40_000})[index % 4]
        given = (lambda value: value) if comm.rank == 0 or index % 2 else (lambda _: None)
        single, batch = case.prepare(given(case.values), comm, schedule="terms", **hints)
        local_single, local_batch = case.prepare(case.values[mine], comm, local=True, **hints)
        assert single(given(first)) == local_single(first[mine]) == expected, (index, hints)
        assert batch(given([second, first])) == [other, expected]
        assert local_batch([second[mine], first[mine]]) == [other, expected]
        assert batch(given([])) == local_batch([]) == []


def check_one_bad_rank(comm):
    last, g = comm.size - 1, parexp.GENERATOR

    def pick(bad, sound):
        return bad if comm.rank == last else sound

    def refused(text):
        return pytest.raises(ValueError, match=f"^rank {last}{text}")

    with refused(": term 1: the point is not on the curve") as caught:
        parexp.multi_scalar_mult("P-256", [1, 0], [g, pick((1, 2), g)], comm, local=True)
    assert caught.value.index == 1
    with refused(": term 1: the scalar must be an integer"):
        parexp.multi_scalar_mult("P-256", [1, pick(0.5, 1)], [g, g], comm, local=True)
    with refused(": term 0: .* outside the generator's subgroup"):
        parexp.PreparedPoints("bls12-381", [pick((0, 2), g)], comm, local=True, subgroup="check")
    with refused(": expected a list of"):
        parexp.multi_powmod(pick(None, [2]), pick(None, [3]), 7, comm, local=True)
    with refused(" has another modulus"):
        parexp.multi_powmod([], [], pick(9, 7), comm, local=True)
    with refused(" has another curve"):
        parexp.PreparedPoints(pick("bn254", "P-256"), [g], comm, local=True)
    with refused(" asks for something other"):
        parexp.multi_powmod([2], [3], 7, comm, local=pick(False, True))
    sets = [parexp.PreparedBases([pick(3, 2)], 9, comm=comm, local=True) for _ in range(2)]
    with refused(": term 0: .*no inverse"):
        sets[0].multi_powmod([-1])
    with refused(": 2 exponents are given for 1"):
        sets[0].multi_powmod(pick([1, 2], [1]))
    with refused(" has another number of requests"):
        sets[0].multi_powmod_batch([[1]] * pick(2, 1))
    with refused(" has another prepared set"):
        sets[pick(1, 0)].multi_powmod([1])
    assert sets[1].multi_powmod([1]) == 3 * 2**last % 9
    assert parexp.multi_powmod([2], [1], 1001, comm, local=True, threads=-1) == 2**comm.size
    for position in range(0, 16, 5):
        points = [(1, 2) if i == position else g for i in range(16)]
        with pytest.raises(ValueError, match=f"^term {position}: the point is not on the curve"):
            parexp.PreparedPoints("P-256", points, comm, schedule="terms")


def interrupt_the_call():
    """A collective call has a handler of its own, so this knows when one has begun."""
    while signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        time.sleep(0.01)
    time.sleep(0.2)
    signal.raise_signal(signal.SIGINT)


def check_stopping():
    """Each would take minutes, on a rank that is not the one to be interrupted."""
    m, e = 2**16000 + 1, (1 << 2**24) // 7
    calls = (
        lambda: parexp.multi_powmod([3], [e if WORLD.rank == 2 else 1], m, WORLD, local=True),
        lambda: parexp.PreparedBases([3, 5], m, 2**24, WORLD, schedule="terms", ranks=2),
    )
    for call in calls:
        if WORLD.rank == 5:
            threading.Thread(target=interrupt_the_call).start()
        with pytest.raises(KeyboardInterrupt):
            call()
    assert parexp.multi_powmod([2], [1], 1000, WORLD, local=True) == 256


for groups in ((0, 1, 1, 2, 2, 2, None, None), (0,) * 8):
    group = groups[WORLD.rank]
    ranks = WORLD.Split(MPI.UNDEFINED if group is None else group)
    if ranks != MPI.COMM_NULL:
        check_answers(ranks)
        if ranks.size > 1:
            check_one_bad_rank(ranks)
check_stopping()
if WORLD.rank == 0:
    print("all agree")
