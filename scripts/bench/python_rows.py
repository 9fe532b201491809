"""The rows of `make bench` that are timed from Python, on its own integers or on arrays."""

import json
import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from launch import any_manifest

import parexp
from parexp.errors import Exit

Requests = list[tuple[int, int, int]]
Calls = dict[str, Callable[[Any], Sequence[int]]]
SINGLE_CALLS = 200  # in a sample
OUR_BATCH = "our batch, then multiplied"
PREPARED = "Python: MSM of 4,096 prepared points, BLS12-381"
UNPREPARED = "our multi_scalar_mult"
WORDS = "Python: 100,000 modexp 62 in uint64 arrays, distinct moduli"


@dataclass(frozen=True)
class Row:
    """The members are a sweep's keys."""

    name: str
    title: str
    bits: int
    exponent_bits: int
    rounds: int
    exponent: str = "random"
    batch: int = 1
    terms: int = 1
    moduli: str = "shared"
    arrays: bool = False  # no key: parexp is given uint64 arrays, and the library Python's integers
    curve: str = ""  # of an MSM of prepared points


ROWS = (
    Row("product", "Python: 1,024-term multi-exponentiation, 2048/256", 2048, 256, 7, terms=1024),
    Row("python-256", "Python: modexp 256", 256, 256, 201),
    Row("python-batch", "Python: 2,000 modexp 2048, e=65537", 2048, 17, 15, "65537", 2000),
    Row("python-words", WORDS, 62, 62, 15, batch=100_000, moduli="distinct", arrays=True),
    Row("python-64", "Python: modexp 64, new moduli", 64, 64, 201, moduli="distinct"),
    Row("python-prepared", PREPARED, 381, 255, 41, terms=4096, curve="bls12-381"),
)


def _calls(row: Row) -> Calls:
    import gmpy2

    if row.curve:
        points = parexp.scalar_mult_batch([(row.curve, 3**k) for k in range(1, row.terms + 1)])
        prepared = parexp.PreparedPoints(row.curve, points)
        return {
            "parexp": lambda scalars: [prepared.multi_scalar_mult(scalars)],
            UNPREPARED: lambda scalars: [parexp.multi_scalar_mult(row.curve, scalars, points)],
        }

    def together(requests: Requests) -> list[int]:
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
        return {"parexp": together, OUR_BATCH: batch_multiplied}
    batch = (lambda arrays: parexp.powmod(*arrays)) if row.arrays else parexp.powmod_batch
    return {
        "parexp": batch if row.batch > 1 else singly,
        "gmpy2": lambda requests: [gmpy2.powmod(g, e, m) for g, e, m in requests],
    }


def _samples(row: Row, seed: int) -> list[tuple[str, int, float]]:
    """Gives both entries the same fresh requests in each round, in shuffled order."""
    calls, rng, samples = _calls(row), random.Random(seed), []

    def number(bits: int) -> int:
        return rng.getrandbits(bits) | 1 << bits - 1

    def request() -> tuple[int, int, int]:
        m = modulus if row.moduli == "shared" else number(row.bits) | 1
        return rng.randrange(m), given or number(row.exponent_bits), m

    modulus = number(row.bits) | 1
    given = int(row.exponent) if row.exponent.isdecimal() else 0
    for round_ in range(-1, row.rounds):  # the first warms up
        count = row.batch * row.terms if row.batch * row.terms > 1 else SINGLE_CALLS
        requests = [request() for _ in range(count)]
        inputs: dict[str, Any] = (
            {"parexp": np.array(requests, np.uint64).T.copy()} if row.arrays else {}
        )
        if row.curve:
            scalars = [rng.getrandbits(row.exponent_bits) for _ in requests]
            inputs = dict.fromkeys(calls, scalars)
        answers = []
        for entry in rng.sample(list(calls), len(calls)):
            start = time.perf_counter()
            answers.append(calls[entry](inputs.get(entry, requests)))
            samples.append((entry, round_, (time.perf_counter() - start) / len(answers[-1])))
        if list(answers[0]) != list(answers[1]):
            print(f"in the row {row.name}, {' and '.join(calls)} disagree", file=sys.stderr)
            sys.exit(Exit.WRONG)
    return samples[len(calls) :]


def measure(row: Row, folder: Path, seed: int) -> None:
    """Writes the records that `bench` would. parexp's calls have the schedule `python`."""
    import gmpy2

    samples = pd.DataFrame(_samples(row, seed), columns=["implementation", "round", "seconds"])
    work = {key: getattr(row, key) for key in ("exponent_bits", "exponent", "batch", "terms")}
    label = {"workload": "modexp", "case": row.bits, "ranks": 1, "threads": 1, **work}
    label["moduli"] = row.moduli
    label |= {"workload": "kp", "case": row.curve, "prepared": 1} if row.curve else {}
    label |= dict.fromkeys(("recoding", "kernel", "coords"), "none")
    manifest = any_manifest() | {"workload": label["workload"], "command": sys.argv, "seed": seed}
    manifest |= {"cases": [], "plans": [], "rows_per_round": 2, "gmpy2": gmpy2.version()}
    manifest["contenders"] = [{"name": UNPREPARED if row.curve else OUR_BATCH}] * (row.terms > 1)
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
    samples = samples.assign(**label, schedule="python", timing="measured")
    samples.to_csv(folder / "samples.csv", index=False, float_format="%.6e")
