"""Times the analysis of many made-up records on two cores, and fails if it is over its limits.

analysis_scale.py summary [SAMPLES]    a million samples, in 15 s and 1 GB
analysis_scale.py report [CASES]       a sweep of 300 cases, in two minutes
"""

import csv
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

# The columns of the engine's samples that are the same in every row.
CONSTANT = {"workload": "modexp", "coords": "none", "threads": 1, "batch": 1, "window": 0}
CONSTANT |= {"arity": 0, "formulas": "tuned", "density": 0, "processors": 0, "timing": "measured"}
CONSTANT |= {"repeat": 1, "moduli": "shared", "curve_id": "", "cuts": "none"}
METHOD = ("implementation", "schedule", "recoding", "kernel", "ranks")


def contenders(rank_counts: Iterable[int]) -> dict[tuple[str | int, ...], float]:
    """Each method, with its time as a share of the serial one's."""
    slacks = {"balanced": 0.2, "uniform": 0.35, "pipeline": 0.1}
    return {
        ("gmp", "serial", "none", "none", 1): 0.55,
        ("openssl", "serial", "none", "none", 1): 0.5,
        ("parexp", "chain", "none", "plain", 1): 0.62,
        ("parexp", "serial", "binary", "plain", 1): 1.0,
    } | {
        ("parexp", schedule, "binary", "plain", ranks): 0.64 + slacks[schedule] / ranks
        for schedule, ranks in product(slacks, rank_counts)
    }


def write_launch(folder: Path, cases: Sequence[int], ranks: Iterable[int], samples: int) -> None:
    """Write whole rounds, with at least so many samples."""
    entries, plans = [], []
    for (method, share), bits in product(contenders(ranks).items(), cases):
        entry = CONSTANT | dict(zip(METHOD, method, strict=True), case=bits, exponent_bits=bits)
        entries.append((entry, usual := 1e-12 * bits**3 * share))
        plans.append(entry | {"phi": 1.14, "paper_ranks": 8, "predicted_seconds": usual})
    folder.mkdir()
    manifest = {"format_version": 1, "finished": True, "plans": plans}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    rng = random.Random(folder.name)
    with (folder / "samples.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*entries[0][0], "round", "seconds", "latency", "throughput"])
        for number, (entry, usual) in product(range(-(-samples // len(entries))), entries):
            seconds = usual * rng.lognormvariate(0, 0.03)
            times = (f"{value:.9g}" for value in (seconds, seconds, 1 / seconds))
            writer.writerow([*entry.values(), number, *times])


def analyse(command: str, folder: Path) -> tuple[float, float]:
    """Run the command, and print and return its seconds and megabytes."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    start = time.perf_counter()
    words = [sys.executable, "-m", "parexp", command, str(folder)]
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss * 1024 / 1e6
    print(
        f"parexp {command}: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"load {os.getloadavg()[0]:.1f}), {megabytes:.0f} MB"
    )
    return seconds, megabytes


def check_summary(folder: Path, samples: int = 1_000_000) -> bool:
    write_launch(folder / "launch", (512, 1024, 2048, 4096, 8192), range(2, 44), samples)
    seconds, megabytes = analyse("summary", folder)
    return seconds <= 15 and megabytes <= 1000


def check_report(folder: Path, cases: int = 300) -> bool:
    for bits in range(256, 256 + 16 * cases, 16):
        write_launch(folder / f"bits-{bits}", [bits], (2, 4, 8), 390)  # 30 rounds
    seconds, _ = analyse("report", folder)
    figures = len(list(folder.glob("report/figures/*.pdf")))
    print(f"{figures} figures in three formats")
    return seconds <= 120 and figures >= 2 * cases


if __name__ == "__main__":
    checks = {"summary": check_summary, "report": check_report}
    if len(sys.argv) < 2 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not checks[sys.argv[1]](Path(scratch), *map(int, sys.argv[2:])))
