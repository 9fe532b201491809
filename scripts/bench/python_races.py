"""The rows of `make bench` that are timed from Python, on Python's own integers."""

import random
import sys
import time
from collections.abc import Callable, Sequence

from headline_rows import Row
from samples import ONE_CORE, Sample

import parexp

Requests = list[tuple[int, int, int]]
Calls = dict[str, Callable[[Requests], Sequence[int]]]
SINGLE_CALLS = 200  # in a sample


def _calls(row: Row) -> Calls:
    import gmpy2

    def product(requests: Requests) -> list[int]:
        bases, exponents, moduli = zip(*requests, strict=True)
        return [parexp.multi_powmod(bases, exponents, moduli[0])]

    def batch_multiplied(requests: Requests) -> list[int]:
        result, modulus = gmpy2.mpz(1), gmpy2.mpz(requests[0][2])
        for power in parexp.powmod_batch(requests):
            result = result * power % modulus
        return [int(result)]

    def singly(requests: Requests) -> list[int]:
        return [parexp.powmod(g, e, m) for g, e, m in requests]

    if row.terms > 1:
        return {ONE_CORE: product, "our batch, then multiplied": batch_multiplied}
    return {
        ONE_CORE: parexp.powmod_batch if row.batch > 1 else singly,
        "gmpy2": lambda requests: [gmpy2.powmod(g, e, m) for g, e, m in requests],
    }


def _exponent(row: Row, rng: random.Random) -> int:
    if row.exponent.startswith("e="):
        return int(row.exponent.removeprefix("e="))
    bits = int(row.exponent) or int(row.case)
    return rng.getrandbits(bits) | 1 << bits - 1


def race(row: Row, seconds: float, rounds: int, seed: int) -> list[Sample]:
    """Gives both entries the same fresh requests in each round, in shuffled order."""
    import gmpy2

    calls, bits, rng = _calls(row), int(row.case), random.Random(seed)
    modulus = rng.getrandbits(bits) | 1 << bits - 1 | 1
    count = row.batch * row.terms if row.batch * row.terms > 1 else SINGLE_CALLS
    samples = []
    end, round_ = time.monotonic() + seconds, -1  # the first round warms up
    while round_ < rounds or time.monotonic() < end:
        requests = [(rng.randrange(modulus), _exponent(row, rng), modulus) for _ in range(count)]
        answers = []
        for entry in rng.sample(list(calls), len(calls)):
            start = time.perf_counter()
            answers.append(calls[entry](requests))
            each = (time.perf_counter() - start) / len(answers[-1])
            version = gmpy2.version() if entry == "gmpy2" else ""
            samples.append(Sample(1, entry, version, "", round_, each))
        if answers[0] != answers[1]:
            print(f"in the row {row.name}, {' and '.join(calls)} disagree", file=sys.stderr)
            sys.exit(3)
        round_ += 1
    return [sample for sample in samples if sample.round >= 0]
