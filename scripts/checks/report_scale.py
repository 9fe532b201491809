"""Time `parexp report` on a made-up sweep of 300 cases, against its limit of two minutes.

.venv/bin/python scripts/checks/report_scale.py [--cases N] [--keep DIR]
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

CASES, LIMIT_SECONDS, CORES, ROUNDS = 300, 120, 2, 30
OURS = {"implementation": "parexp", "recoding": "binary", "kernel": "plain", "ranks": 1}
LIBRARY = {"schedule": "serial", "recoding": "none", "kernel": "none", "ranks": 1}
# Each contender, with its time as a share of the serial method's.
CONTENDERS = [
    (LIBRARY | {"implementation": "gmp"}, 0.55),
    (LIBRARY | {"implementation": "openssl"}, 0.5),
    (OURS | {"schedule": "chain", "recoding": "none"}, 0.62),
    (OURS | {"schedule": "serial"}, 1.0),
    *(
        (OURS | {"schedule": schedule, "ranks": ranks}, 0.64 + slack / ranks)
        for schedule, slack in (("balanced", 0.2), ("uniform", 0.35), ("pipeline", 0.1))
        for ranks in (2, 4, 8)
    ),
]


def write_case(folder: Path, bits: int) -> None:
    """Write one launch, as a sweep does for each case."""
    folder.mkdir(parents=True)
    rng, serial = random.Random(bits), 1e-12 * bits**3
    case = {"workload": "modexp", "case": bits, "exponent_bits": bits, "coords": "none"}
    case |= {"threads": 1, "batch": 1, "timing": "measured"}
    samples = [
        case | row | {"round": number, "seconds": serial * share * rng.lognormvariate(0, 0.03)}
        for number in range(ROUNDS)
        for row, share in CONTENDERS
    ]
    pd.DataFrame(samples).to_csv(folder / "samples.csv", index=False)
    plan = {"phi": 1.14, "paper_ranks": 8}
    plans = [case | row | plan | {"predicted_seconds": serial * share} for row, share in CONTENDERS]
    manifest = {"format_version": 1, "finished": True, "plans": plans}
    (folder / "manifest.json").write_text(json.dumps(manifest))


def main() -> int:
    """Print the time, and fail if it is over the limit or a figure is missing."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=CASES)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the records")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:CORES]
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for bits in range(256, 256 + 16 * options.cases, 16):
            write_case(folder / f"bits-{bits}", bits)
        start = time.perf_counter()
        command = [sys.executable, "-m", "parexp", "report", str(folder)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        figures = len(list(folder.glob("report/figures/*.pdf")))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{options.cases} cases, {figures} figures in three formats, on {len(cores)} cores: "
        f"{seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"load {os.getloadavg()[0]:.1f})"
    )
    return int(seconds > LIMIT_SECONDS or figures < 2 * options.cases)


if __name__ == "__main__":
    sys.exit(main())
