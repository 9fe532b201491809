"""Prints, as Markdown, how well `auto` chooses over many launches and beside a slow rank.

It needs two cores with nothing else running, and SimGrid for the simulated column. A ratio is of
total times over interleaved rounds, so the moments in which a rank is held up count in full.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pandas as pd
from launch import ENDLESS, bench
from ratios import markdown

from parexp.stats.contender import select
from parexp.stats.summary import Summary
from parexp.sweep import simulator_available
from parexp.sweep.launchers.simgrid import simulator_environment

PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="two" routing="Full">
  <host id="first" speed="1Gf"/><host id="second" speed="0.5Gf"/>
  <link id="bus" bandwidth="5GBps" latency="0.4us"/>
  <route src="first" dst="second"><link_ctn id="bus"/></route>
</zone></platform>
"""
ROWS = {
    "modexp 2048": "modexp --bits 2048",
    "kP on P-384": "kp --curve P-384",
    "64 modexp at 2048": "modexp --bits 2048 --batch 64",
    "512 modexp at 1024": "modexp --bits 1024 --batch 512",
}
EQUAL, BESIDE, SIMULATED = "Equal cores", "Busy neighbour", "Half speed, simulated"


def behind_best_kernel(bits: int) -> float:
    """In one launch, the median share by which `auto`'s kernel is slower than the best one."""
    summary = bench(f"modexp --bits {bits} --exponent-bits 512 --kernel auto,all --rounds 15")
    own = summary.table.query("schedule != 'chain'")
    chosen = own.index[own["chosen"]][0]
    return max(summary.speedup(row, chosen).value for row in own.index) - 1


def speedup(summary: Summary) -> float:
    """`auto`'s total time on one rank over that on two."""
    chosen = select(summary.table, chosen=True)
    totals = (chosen["mean"] * chosen["samples"]).groupby(chosen["ranks"]).sum()
    return float(totals[1] / totals[2])


@contextmanager
def busy_neighbour() -> Iterator[None]:
    """Another program on the second core, which is rank 1's."""
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, {sorted(os.sched_getaffinity(0))[1]})
            yield
        finally:
            neighbour.kill()


def speedups(repeats: int, seconds: float) -> Iterator[tuple[str, str, float]]:
    """Every launch's work, machine and ratio. The simulator repeats itself, so it runs once."""
    for seed in range(1, repeats + 1):
        for machine in (EQUAL, BESIDE):
            with busy_neighbour() if machine == BESIDE else nullcontext():
                for work, flags in ROWS.items():
                    length = f"--seed {seed} --seconds {seconds} {ENDLESS}"
                    yield work, machine, speedup(bench(f"{flags} {length}", 2))
    for work, flags in ROWS.items() if simulator_available() else ():
        rounds = 3 if "--batch" in flags else 20
        summary = bench(f"{flags} --rounds {rounds}", 2, PLATFORM, **simulator_environment())
        yield work, SIMULATED, speedup(summary)


def _cell(ratios: "pd.Series[float]") -> str:
    spread = f" ({ratios.min():.2f}–{ratios.max():.2f})" if len(ratios) > 1 else ""
    return f"{ratios.median():.2f}{spread}"


def describe(kernels: pd.DataFrame, ratios: pd.DataFrame) -> str:
    """The table of ratios.csv, and a sentence on kernels.csv."""
    cells = ratios.pivot_table("ratio", "work", "machine", _cell, sort=False)
    return (
        f"{markdown(['Work', *cells.columns], cells.itertuples())}\n\n"
        f"In {(kernels['behind'] <= 0.1).sum()} of {len(kernels)} launches at 512 to 4096 bits, "
        "the kernel that `auto` chose was within 10% of the best one. At worst its time was "
        f"{1 + kernels['behind'].max():.2f} times the best."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=40, help="for the kernel (default 40)")
    parser.add_argument("--repeats", type=int, default=5, help="launches per cell (default 5)")
    parser.add_argument("--seconds", type=float, default=4, help="per such launch (default 4)")
    parser.add_argument("--out", type=Path, help="a folder for every launch's figure, as CSV")
    arguments = parser.parse_args()
    sizes = [(512, 1024, 2048, 4096)[i % 4] for i in range(arguments.launches)]
    kernels = pd.DataFrame({"bits": sizes, "behind": [behind_best_kernel(bits) for bits in sizes]})
    ratios = pd.DataFrame(
        speedups(arguments.repeats, arguments.seconds), columns=["work", "machine", "ratio"]
    )
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        kernels.to_csv(arguments.out / "kernels.csv", index=False, float_format="%.4f")
        ratios.to_csv(arguments.out / "ratios.csv", index=False, float_format="%.4f")
    print(describe(kernels, ratios))


if __name__ == "__main__":
    main()
