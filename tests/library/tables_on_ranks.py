"""Run by test_tables.py on 8 ranks: fixed bases on the first 1, 2, 3 and 8 of them."""

import gc
import itertools
import os
import random
import signal
import threading

import pytest
from mpi4py import MPI
from textbook_curves import BinaryCurve, PrimeCurve

import parexp

rng = random.Random(15)


def check_powers(comm, bits, exponent_bits, twos, options):
    m = (rng.getrandbits(bits) | 1 << bits - 1 | 1) << twos
    g = m - 1 if twos else 2
    with parexp.FixedBase(g, m, exponent_bits, comm, **options) as table:
        if options.get("split") == "bits":
            assert table.info["slices"] == min(comm.size, exponent_bits)
        elif options:
            assert table.info["copies"] == comm.size
        for count in (1, 3, 70, 600 * comm.size if bits < 100 else 9):
            exponents = [rng.getrandbits(exponent_bits) for _ in range(count)]
            exponents[1:4] = [0, -exponents[0], 2**exponent_bits + 5][: count - 1]
            given = exponents if comm.rank == 0 or count == 3 else None
            assert table.powmod_batch(given) == [pow(g, e, m) for e in exponents]
        assert table.powmod(2**exponent_bits - 1) == pow(g, 2**exponent_bits - 1, m)


def check_multiples(comm, name, options):
    curve = parexp.get_curve(name)
    textbook = (BinaryCurve if curve.binary else PrimeCurve)(curve.modulus, curve.a, curve.b)
    scalars = [0, -3, curve.order, *(rng.getrandbits(24) for _ in range(2 if curve.binary else 9))]
    expected = [
        None if k == curve.order else textbook.multiply(k, curve.generator) for k in scalars
    ]
    with parexp.FixedPoint(name, comm=comm, exponent_bits=24, **options) as table:
        assert table.scalar_mult_batch(scalars * 5) == expected * 5
        assert table.scalar_mult(scalars[-1]) == expected[-1]


def check_failures(comm):
    with pytest.raises(ValueError, match="fits 9 bytes"):
        parexp.FixedBase(3, 7, comm=comm, memory=9)
    table = parexp.FixedBase(6, 21, comm=comm, split="bits")
    with pytest.raises(ValueError, match="inverse"):
        table.powmod(-1)
    with pytest.raises(ValueError, match="something other"):
        table.powmod(comm.rank)
    dropped = parexp.FixedBase(5, 21, comm=comm, split="requests")
    if comm.rank % 2:  # the ranks collect it at different times
        del dropped
        gc.collect()
    parexp.FixedBase(4, 21, comm=comm).close()
    assert table.powmod(2) == 15
    table.close()
    with pytest.raises(ValueError, match="closed"):
        table.powmod(2)


def check_interrupt(comm):
    """The last rank would need hours to reach its slice."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if comm.rank == 1:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        parexp.FixedBase(3, 2**9000 - 1, 2**30, comm, split="bits", memory=2**20)
    assert parexp.powmod(2, 3, 5, comm) == 3


world = MPI.COMM_WORLD
for size in (8, 3, 2, 1):
    comm = world.Split(0 if world.rank < size else MPI.UNDEFINED)
    if comm == MPI.COMM_NULL:
        continue
    for split, shape in itertools.product(
        ("bits", "requests"),
        ({"kind": "bgmw"}, {"teeth": 3, "spacing": 2, "batch": 64}, {"teeth": 4, "batch": 64}),
    ):
        check_powers(comm, 90, 64, 0, {"split": split, **shape})
        check_multiples(comm, "P-256", {"split": split, **shape})
    check_powers(comm, 1030, 200, 0, {"split": "bits", "requests": 20})
    check_powers(comm, 70, 2, 3, {"split": "bits"})
    check_powers(comm, 300, 100, 0, {})
    check_multiples(comm, "sect163k1", {"split": "bits", "requests": 20})
    m = 2**521 - 1
    requests = [(3 + i % 2, rng.getrandbits(128), m) for i in range(400)]
    assert parexp.powmod_batch(requests, comm) == [pow(*request) for request in requests]
    if size == 2:
        check_failures(comm)
        check_interrupt(comm)
    left_open = parexp.FixedBase(2, 9, comm=comm)
    comm.Free()
if world.rank == 0:
    print("all agree")
