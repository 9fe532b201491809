"""The rows of `make bench` that are timed from Python, on its own integers or on arrays."""

import json
import os
import pickle
import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import numpy as np
import pandas as pd
from launch import RELEASE_TREE, any_manifest

import parexp
from parexp.errors import Exit

# Takes a round's inputs, and returns the answers and its seconds.
Entry = Callable[[Any], tuple[Sequence[Any], float]]
Contest = tuple[Callable[[], Any], dict[str, Entry]]  # what draws the inputs, and the entries
SINGLE_CALLS = 200  # in a sample
WORDS = "Python: 100,000 modexp 62 in uint64 arrays, distinct moduli"
PREPARED = "Python: MSM of 4,096 prepared points, BLS12-381"
ECDSA = "Python: 3,000 sums uG + vQ, P-256"
RELEASE_MSM = """import pickle, sys, time, parexp
while sys.stdin.buffer.peek():
    inputs, start = pickle.load(sys.stdin.buffer), time.perf_counter()
    answers = [parexp.multi_scalar_mult(*inputs)]
    pickle.dump((answers, time.perf_counter() - start), sys.stdout.buffer)
    sys.stdout.flush()"""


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
    curve: str = ""  # of a batch of short sums, or else of an MSM of prepared points


ROWS = (
    Row("product", "Python: 1,024-term multi-exponentiation, 2048/256", 2048, 256, 7, terms=1024),
    Row("python-256", "Python: modexp 256", 256, 256, 201),
    Row("python-batch", "Python: 2,000 modexp 2048, e=65537", 2048, 17, 15, "65537", 2000),
    Row("python-words", WORDS, 62, 62, 15, batch=100_000, moduli="distinct", arrays=True),
    Row("python-64", "Python: modexp 64, new moduli", 64, 64, 201, moduli="distinct"),
    Row("python-prepared", PREPARED, 381, 255, 41, terms=4096, curve="bls12-381"),
    Row("python-ecdsa", ECDSA, 256, 256, 11, batch=3000, terms=2, curve="secp256r1"),
)


def _timed(call: Callable[[Any], Sequence[Any]], convert: Callable[[Any], Any] = list) -> Entry:
    def entry(inputs: Any) -> tuple[Sequence[Any], float]:
        converted, start = convert(inputs), time.perf_counter()
        return call(converted), time.perf_counter() - start

    return entry


def _powers(row: Row, rng: random.Random) -> Contest:
    import gmpy2

    def number(bits: int) -> int:
        return rng.getrandbits(bits) | 1 << bits - 1

    def draw() -> list[tuple[int, int, int]]:
        count = row.batch * row.terms if row.batch * row.terms > 1 else SINGLE_CALLS
        moduli = [modulus if row.moduli == "shared" else number(row.bits) | 1 for _ in range(count)]
        return [(rng.randrange(m), given or number(row.exponent_bits), m) for m in moduli]

    def together(requests: Any) -> list[int]:
        bases, exponents, _ = zip(*requests, strict=True)
        return [parexp.multi_powmod(bases, exponents, modulus)]

    def multiplied(requests: Any) -> list[int]:
        result, m = gmpy2.mpz(1), gmpy2.mpz(modulus)
        for power in parexp.powmod_batch(requests):
            result = result * power % m
        return [int(result)]

    modulus = number(row.bits) | 1
    given = int(row.exponent) if row.exponent.isdecimal() else 0
    if row.terms > 1:
        return draw, {"parexp": _timed(together), "our batch, then multiplied": _timed(multiplied)}
    if row.arrays:
        ours = _timed(lambda a: parexp.powmod(*a), lambda r: np.array(r, np.uint64).T.copy())
    elif row.batch > 1:
        ours = _timed(parexp.powmod_batch)
    else:
        ours = _timed(lambda requests: [parexp.powmod(g, e, m) for g, e, m in requests])
    theirs = _timed(lambda requests: [gmpy2.powmod(g, e, m) for g, e, m in requests])
    return draw, {"parexp": ours, "gmpy2": theirs}


def _release(curve: str, points: list[Any]) -> Entry:
    """Version 0.1.0 runs in a process of its own, which times itself."""
    variables = {"PYTHONPATH": f"{RELEASE_TREE}/src", "PAREXP_BUILD": f"{RELEASE_TREE}/build"}
    command = [sys.executable, "-c", RELEASE_MSM]
    child: Any = Popen(command, stdin=PIPE, stdout=PIPE, env=os.environ | variables)

    def entry(scalars: Any) -> Any:
        pickle.dump((curve, scalars, points), child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)

    return entry


def _sums(row: Row, rng: random.Random) -> Contest:
    def scalars(count: int = row.terms) -> list[int]:
        return [rng.getrandbits(row.exponent_bits) for _ in range(count)]

    curve = row.curve
    points = parexp.scalar_mult_batch([(curve, k) for k in scalars(max(row.batch, row.terms))])
    if row.batch > 1:
        return lambda: [(scalars(), [parexp.GENERATOR, key]) for key in points], {
            "parexp": _timed(lambda sums: parexp.multi_scalar_mult_batch(curve, sums)),
            "our single calls": _timed(lambda r: [parexp.multi_scalar_mult(curve, *s) for s in r]),
        }
    prepared = parexp.PreparedPoints(curve, points)
    return scalars, {
        "parexp": _timed(lambda k: [prepared.multi_scalar_mult(k)]),
        "our multi_scalar_mult": _timed(lambda k: [parexp.multi_scalar_mult(curve, k, points)]),
    } | ({"version 0.1.0": _release(curve, points)} if (RELEASE_TREE / "built").exists() else {})


def _samples(row: Row, seed: int) -> list[tuple[str, int, float]]:
    """Gives all entries the same fresh inputs in each round, in shuffled order."""
    rng, samples = random.Random(seed), []
    draw, entries = (_sums if row.curve else _powers)(row, rng)
    for round_ in range(-1, row.rounds):  # the first warms up
        inputs = draw()
        results = {name: entries[name](inputs) for name in rng.sample(list(entries), len(entries))}
        for name, (answers, seconds) in results.items():
            samples.append((name, round_, seconds / len(answers)))
            if list(answers) != list(results["parexp"][0]):
                print(f"in the row {row.name}, parexp and {name} disagree", file=sys.stderr)
                sys.exit(Exit.WRONG)
    return samples[len(entries) :]


def measure(row: Row, folder: Path, seed: int) -> None:
    """Writes the records that `bench` would. parexp's calls have the schedule `python`."""
    import gmpy2

    samples = pd.DataFrame(_samples(row, seed), columns=["implementation", "round", "seconds"])
    names = samples["implementation"].unique()
    work = {key: getattr(row, key) for key in ("exponent_bits", "exponent", "batch", "terms")}
    label = {"workload": "modexp", "case": row.bits, "ranks": 1, "threads": 1, **work}
    label["moduli"] = row.moduli
    label |= (
        {"workload": "kp", "case": row.curve, "prepared": int(row.batch == 1)} if row.curve else {}
    )
    label |= dict.fromkeys(("recoding", "kernel", "coords"), "none")
    manifest = any_manifest() | {"workload": label["workload"], "command": sys.argv, "seed": seed}
    manifest |= {"cases": [], "plans": [], "rows_per_round": len(names), "gmpy2": gmpy2.version()}
    manifest["contenders"] = [{"name": name} for name in names if name not in ("parexp", "gmpy2")]
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
    samples = samples.assign(**label, schedule="python", timing="measured")
    samples.to_csv(folder / "samples.csv", index=False, float_format="%.6e")
