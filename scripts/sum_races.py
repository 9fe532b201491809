"""The races behind the rows of headline.py for products and sums of many terms.

Each returns the seconds of every entry, round by round. Ours on one core is named `one core`.
"""

import csv
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import parexp
from parexp import paths

Samples = dict[str, list[float]]
BATCH = "our batch, then multiplied"
ROOT_SETTINGS = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def product_against_batch(bits: int, exponent_bits: int, terms: int, rounds: int) -> Samples:
    """Both are called from Python, and gmpy2 multiplies the batch's powers."""
    import gmpy2

    rng = random.Random(1)
    m = rng.getrandbits(bits) | 1 << bits - 1 | 1
    bases: list[int] = []
    exponents: list[int] = []

    def by_batch() -> int:
        product, modulus = gmpy2.mpz(1), gmpy2.mpz(m)
        for power in parexp.powmod_batch(
            [(g, e, m) for g, e in zip(bases, exponents, strict=True)]
        ):
            product = product * power % modulus
        return int(product)

    calls: dict[str, Callable[[], int]] = {
        "one core": lambda: parexp.multi_powmod(bases, exponents, m),
        BATCH: by_batch,
    }
    samples: Samples = {entry: [] for entry in calls}
    for _ in range(rounds + 1):
        bases[:] = (rng.randrange(m) for _ in range(terms))
        exponents[:] = (rng.getrandbits(exponent_bits) | 1 << exponent_bits - 1 for _ in bases)
        answers = set()
        for entry in rng.sample(list(calls), len(calls)):
            start = time.perf_counter()
            answers.add(calls[entry]())
            samples[entry].append(time.perf_counter() - start)
        if len(answers) > 1:
            print("multi_powmod and powmod_batch disagree", file=sys.stderr)
            sys.exit(3)
    return {entry: seconds[1:] for entry, seconds in samples.items()}  # the first round warms up


def _read_record(folder: Path) -> Samples:
    samples: Samples = {}
    with (folder / "samples.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            ours = "one core" if row["ranks"] == "1" else "ranks"
            entry = ours if row["implementation"] == "parexp" else row["implementation"]
            samples.setdefault(entry, []).append(float(row["seconds"]))
    return samples


def _run(command: list[object], settings: dict[str, str]) -> None:
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | ROOT_SETTINGS | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        sys.exit(done.returncode)


def sum_by_bench(curve: str, terms: int, rounds: int, ranks: int, ifma: bool) -> Samples:
    """On several ranks it is raced only against itself on one."""
    launcher = ["mpirun", "-n", ranks, "--bind-to", "core"] if ranks > 1 else []
    settings = {"PAREXP_PEERS": ""} if ranks > 1 else {}
    flags = ["--curve", curve, "--terms", terms, "--ranks", ranks, "--rounds", rounds]
    with TemporaryDirectory() as folder:
        command = [*launcher, paths.engine(), "bench", "kp", *flags, "--out", folder]
        _run(command, settings | ({} if ifma else {"PAREXP_DISABLE": "ifma"}))
        return _read_record(Path(folder))
