"""Run by test_fixed_base.py on 8 ranks: fixed bases on 1, 2, 3 and 8 of them."""

import gc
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
        assert table.info["slices"] * table.info["copies"] == min(comm.size, exponent_bits)
        assert table.info["split"] == (options["split"] if comm.size > 1 else "serial")
        for count in (3, 530 * comm.size if exponent_bits == 24 else 70):
            exponents = [rng.getrandbits(exponent_bits) for _ in range(count)]
            exponents[2:5] = [-exponents[0], 0, 2**exponent_bits + 5][: count - 2]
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
    closed_by_some = parexp.FixedBase(2, 21, comm=comm, split="bits")
    if comm.rank == 0:  # as a signal handler might
        closed_by_some.close()
    with pytest.raises(ValueError, match="closed"):
        closed_by_some.powmod(2)
    assert table.powmod(2) == 15
    with pytest.raises(ZeroDivisionError), table:
        raise ZeroDivisionError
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


def check_all(comm):
    for split in ("bits", "requests", "bits+requests")[: 3 if comm.size == 8 else 2]:
        check_powers(comm, 90, 24, 0, {"split": split, "teeth": 3, "spacing": 2, "batch": 64})
        check_multiples(comm, "P-256", {"split": split, "teeth": 4, "batch": 64})
    check_powers(comm, 1030, 200, 0, {"split": "bits", "kind": "bgmw"})
    check_powers(comm, 70, 2, 3, {"split": "bits"})
    check_multiples(comm, "sect163k1", {"split": "requests", "requests": 20})
    m = 2**521 - 1
    requests = [(3 + i % 2, rng.getrandbits(128), m) for i in range(200)]
    assert parexp.powmod_batch(requests, comm) == [pow(*request) for request in requests]


# All 8 ranks, and then groups of 1, 2, 3 and 2 side by side.
world = MPI.COMM_WORLD
check_all(world)
group = (0, 1, 1, 2, 2, 2, 3, 3)[world.rank]
comm = world.Split(group)
if group < 3:
    check_all(comm)
else:
    check_failures(comm)
    check_interrupt(comm)
left_open = parexp.FixedBase(2, 9, comm=comm)
comm.Free()
world.Barrier()
if world.rank == 0:
    print("all agree")
