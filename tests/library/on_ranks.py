"""The binding's collective calls. test_binding.py runs this on three ranks."""

import math
import random
import signal
import threading

import pytest
from mpi4py import MPI

import parexp

WORLD = MPI.COMM_WORLD


def generated_powers():
    rng = random.Random(1)
    edges = (0, 1, -1, 2, 2**64 - 1, 2**64)
    cases = [(g, e, m) for g in edges for e in edges for m in (1, 2, 2**64, 2**127 - 1)]
    for _ in range(200):
        m = 1 + rng.getrandbits(rng.choice((5, 64, 65, 521, 1024)))
        g, e = (rng.choice((1, -1)) * rng.getrandbits(rng.randrange(1, 1100)) for _ in range(2))
        cases.append((g, e, m))
    return [(g, e if math.gcd(g, m) == 1 else abs(e), m) for g, e, m in cases]


def check_powers():
    cases = generated_powers()
    expected = [pow(*case) for case in cases]
    schedules = ("auto", "balanced", "pipeline")
    for index, case in enumerate(cases):
        assert parexp.powmod(*case, WORLD, schedule=schedules[index % 3]) == expected[index], case
    assert parexp.powmod_batch(cases if WORLD.rank == 0 else None, WORLD) == expected
    assert parexp.powmod_batch([], WORLD) == []
    inputs = (2, 3, 65537) if WORLD.rank == 0 else (None, None, None)
    assert parexp.powmod(*inputs, WORLD, format="fixed") == "000008"


def check_split_communicators():
    for _ in range(2):
        colour = min(WORLD.rank, 1)
        part = WORLD.Split(colour, -WORLD.rank)
        k = 2**150 + colour
        assert parexp.powmod(3, k, 2**521 - 1, part, schedule="uniform") == pow(3, k, 2**521 - 1)
        multiple = parexp.scalar_mult("K-163", k, comm=part, schedule="balanced")
        assert multiple == parexp.scalar_mult("K-163", k)
        assert parexp.plan(256, 1.2, comm=part).message_measured == (part.size > 1)
        part.Free()
    assert "freed" in refusal(lambda: parexp.powmod(2, 3, 5, part))


def refusal(call):
    try:
        call()
    except ValueError as error:
        assert WORLD.allgather(str(error)) == [str(error)] * WORLD.size
        return str(error)
    raise AssertionError("nothing was raised")


def check_refusals():
    last = WORLD.rank == WORLD.size - 1
    failing = ((2, 3, 5 // (not last)) for _ in range(1))
    for cause, call in [
        ("inverse", lambda: parexp.powmod(2, -1, 4, WORLD)),
        ("naf", lambda: parexp.powmod(2, 3, 5, WORLD, recoding="naf")),
        ("not float", lambda: parexp.powmod(2.0 if last else 2, 3, 5, WORLD)),
        ("rank 2 asks", lambda: parexp.powmod(2, -2 if last else -1, 5, WORLD)),
        ("rank 2 asks", lambda: parexp.powmod_batch([(2, 3, 5), (2**300 + last, 3, 5)], WORLD)),
        ("rank 2 asks", lambda: parexp.scalar_mult("K-256" if last else "P-256", 1, comm=WORLD)),
        (
            "rank 2 asks",
            lambda: parexp.scalar_mult("P-256", 1, "inf" if last else "generator", WORLD),
        ),
        ("rank 0 must", lambda: parexp.powmod(None, None, None, WORLD)),
        ("ZeroDivisionError", lambda: parexp.powmod_batch(failing, WORLD)),
        ("secp256r1", lambda: parexp.scalar_mult("secp256r2" if last else "P-256", 1, comm=WORLD)),
        ("curve", lambda: parexp.scalar_mult("P-256", 1, (1, 2), WORLD)),
    ]:
        assert cause in refusal(call), cause
    assert parexp.powmod(2, 3, 5, WORLD) == 3


def check_memory_errors():
    def requests():
        if WORLD.rank == 1:
            raise MemoryError
        yield 2, 3, 5

    with pytest.raises(MemoryError):
        parexp.powmod_batch(requests(), WORLD)


def check_none_as_a_point():
    assert "INFINITY" in refusal(lambda: parexp.scalar_mult("P-256", 2, None, WORLD))
    generator = parexp.get_curve("P-256").generator
    inputs = ("P-256", 1, generator) if WORLD.rank == 0 else (None, None, None)
    assert parexp.scalar_mult(*inputs, WORLD) == generator
    assert parexp.FixedPoint(*inputs[::2], WORLD, requests=5).scalar_mult(inputs[1]) == generator


def check_cuts():
    e, m = 2**1023 + 3**600, 2**521 - 1
    assert parexp.powmod(3, e, m, WORLD, cuts=[600, 900]) == pow(3, e, m)
    assert parexp.scalar_mult("P-256", 3**160, comm=WORLD, cuts=[200]) == parexp.scalar_mult(
        "P-256", 3**160
    )
    assert parexp.plan(1024, 1.14, comm=WORLD, cuts=[600, 900]).cuts[:-1] == [600, 900]
    assert "cut" in refusal(lambda: parexp.powmod(3, e, m, WORLD, cuts=[900, 600]))
    assert "rank 1 asks" in refusal(lambda: parexp.powmod(3, e, m, WORLD, cuts=[600 + WORLD.rank]))
    assert parexp.plan(1024, 1.14, comm=WORLD).cuts[:-1] != [600, 900]


def check_interrupts():
    """Each of these calls would take many minutes."""

    def interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def interrupted_inputs():
        if WORLD.rank == 1:
            interrupt()
        yield 2, 3, 5

    e, m = 2**2**24 - 1, 2**20000 - 3
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for victim, call in [
        (0, lambda: parexp.powmod(3, e, m, WORLD, schedule="balanced", kernel="plain")),
        (2, lambda: parexp.powmod_batch([(g, e >> 2**23, m) for g in range(3, 9)], WORLD)),
        (None, lambda: parexp.powmod_batch(interrupted_inputs(), WORLD)),
    ]:
        if WORLD.rank == victim:
            threading.Timer(0.3, interrupt).start()
        try:
            call()
        except KeyboardInterrupt:
            assert parexp.powmod(2, 3, 5, WORLD) == 3
        else:
            raise AssertionError("the call was not stopped")


check_refusals()
check_memory_errors()
check_none_as_a_point()
check_cuts()
check_interrupts()
check_powers()
check_split_communicators()
MPI.Finalize()
try:
    parexp.powmod(2, 3, 5, WORLD)
except ValueError as error:
    print(f"{error}\n", end="")
