"""Time `parexp summary` on a million made-up samples, against its limits of 15 s and 1 GB.

.venv/bin/python scripts/checks/summary_scale.py [--launches N] [--samples N]
"""

import argparse
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT_SECONDS, LIMIT_MEGABYTES = 15, 1000
CASES = (512, 1024, 2048, 4096, 8192)
HEADER = (
    "workload,case,implementation,schedule,recoding,kernel,coords,ranks,threads,batch,window,arity,"
    "formulas,exponent_bits,density,processors,round,seconds,timing,latency,throughput,repeat,"
    "moduli,curve_id,cuts"
)
METHODS = [
    "gmp,serial,none,none,none,1",
    "parexp,chain,none,plain,none,1",
    "parexp,serial,binary,plain,none,1",
    *(f"parexp,{s},binary,plain,none,{r}" for s in ("uniform", "balanced") for r in range(2, 65)),
]


def write_launch(folder: Path, samples: int) -> None:
    """Write a launch with every column that the engine writes."""
    folder.mkdir()
    (folder / "manifest.json").write_text(json.dumps({"format_version": 1, "finished": True}))
    rng = random.Random(folder.name)
    grid = itertools.product(range(samples // len(METHODS) + 1), CASES, METHODS)
    with (folder / "samples.csv").open("w") as file:
        print(HEADER, file=file)
        for number, bits, method in itertools.islice(grid, samples):
            seconds = rng.lognormvariate(-6, 0.1)
            file.write(
                f"modexp,{bits},{method},1,1,0,0,tuned,{bits},0,0,{number},"
                f"{seconds:.9g},measured,{seconds:.9g},{1 / seconds:.9g},1,shared,,none\n"
            )


def main() -> int:
    """Print the time and memory, and fail if either is over its limit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=1)
    parser.add_argument("--samples", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for launch in range(options.launches):
            write_launch(Path(folder, f"launch-{launch}"), options.samples // options.launches)
        start = time.perf_counter()
        command = [sys.executable, "-m", "parexp", "summary", folder]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss * 1024 / 1e6
    print(
        f"{options.samples} samples in {options.launches} launches: {seconds:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU, load {os.getloadavg()[0]:.1f}), "
        f"{megabytes:.0f} MB"
    )
    return int(seconds > LIMIT_SECONDS or megabytes > LIMIT_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
