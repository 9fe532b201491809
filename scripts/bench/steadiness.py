"""Prints, as Markdown, how well `auto` chooses over many launches and beside a slow rank.

It needs two cores with nothing else running, and SimGrid for the simulated column. A ratio is of
total times over interleaved rounds, so the moments in which a rank is held up count in full.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pandas as pd
from headline_rows import Row
from races import Races
from samples import ONE_CORE

from parexp import paths
from parexp.sweep import child_environment, simulator_available
from parexp.sweep.launchers.simgrid import (
    build_simulated_engine,
    simulator_environment,
    simulator_settings,
)

PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="two" routing="Full">
  <host id="first" speed="1Gf"/><host id="second" speed="0.5Gf"/>
  <link id="bus" bandwidth="5GBps" latency="0.4us"/>
  <route src="first" dst="second"><link_ctn id="bus"/></route>
</zone></platform>
"""
ROWS = [
    Row("modexp", "modexp 2048", "2048", threads=False),
    Row("kp", "kP on P-384", "P-384", threads=False),
    Row("modexp-64", "64 modexp at 2048", "2048", batch=64, threads=False),
    Row("modexp-512", "512 modexp at 1024", "1024", batch=512, threads=False),
]
EQUAL, BESIDE, SIMULATED = "Equal cores", "Busy neighbour", "Half speed, simulated"


def bench(launcher: Sequence[str], flags: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """parexp's samples without the chains, and those of them that `auto` chose."""
    environment = child_environment() | simulator_environment() | {"PAREXP_PEERS": ""}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "platform.xml").write_text(PLATFORM)
        Path(folder, "hosts").write_text("first\nsecond\n")
        command = [*launcher, "bench", *flags, "--out", "out"]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        samples = pd.read_csv(Path(folder, "out", "samples.csv"))
        plans = pd.DataFrame(json.loads(Path(folder, "out", "manifest.json").read_text())["plans"])
    own = samples.query("implementation == 'parexp' and schedule != 'chain'")
    axes = ["schedule", "recoding", "kernel", "ranks"]
    return own, own.merge(plans.loc[plans.chosen, axes], on=axes)


def behind_best_kernel(bits: int) -> float:
    """In one launch, the median share by which `auto`'s kernel is slower than the best one."""
    flags = ["modexp", "--bits", str(bits), "--exponent-bits", "512", "--kernel", "auto,all"]
    own, chosen = bench([str(paths.engine())], [*flags, "--rounds", "15"])
    seconds = own.pivot_table(index="round", columns="kernel", values="seconds")
    return float(seconds.rdiv(seconds[chosen.kernel.iloc[0]], axis=0).median().max() - 1)


def simulated_gain(row: Row) -> float:
    """One rank's time over that of two, of which the second has half the speed."""
    launcher = ["smpirun", "-quiet", "-np", "2", "-platform", "platform.xml", "-hostfile", "hosts"]
    launcher += [*simulator_settings("1Gf"), str(build_simulated_engine())]
    case = ["modexp", "--bits"] if row.case.isdecimal() else ["kp", "--curve"]
    flags = [*case, row.case, "--batch", str(row.batch), "--ranks", "1,2"]
    _, chosen = bench(launcher, [*flags, "--rounds", "20" if row.batch == 1 else "3"])
    totals = chosen.groupby("ranks").seconds.sum()
    return float(totals[1] / totals[2])


def measured_gain(row: Row, seconds: float, seed: int) -> float:
    """One rank's time over that of two, for a program that calls the library again and again."""
    samples = pd.DataFrame(Races(seconds, 1, seed, two_cores=True, peers=[]).run(row))
    totals = samples.groupby("entry")["seconds"].sum()
    return float(totals[ONE_CORE] / totals["ranks"])


@contextmanager
def busy_neighbour() -> Iterator[None]:
    """Another program on the second core, which is rank 1's."""
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, {sorted(os.sched_getaffinity(0))[1]})
            yield
        finally:
            neighbour.kill()


def gains(repeats: int, seconds: float) -> Iterator[tuple[str, str, float]]:
    """Every launch's work, machine and ratio. The simulator repeats itself, so it runs once."""
    for seed in range(1, repeats + 1):
        for machine in (EQUAL, BESIDE):
            with busy_neighbour() if machine == BESIDE else nullcontext():
                yield from ((row.title, machine, measured_gain(row, seconds, seed)) for row in ROWS)
    if simulator_available():
        yield from ((row.title, SIMULATED, simulated_gain(row)) for row in ROWS)


def _cell(ratios: "pd.Series[float]") -> str:
    spread = f" ({ratios.min():.2f}–{ratios.max():.2f})" if len(ratios) > 1 else ""
    return f"{ratios.median():.2f}{spread}"


def main() -> None:
    """Print the table and one sentence."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=40, help="for the kernel (default 40)")
    parser.add_argument("--repeats", type=int, default=5, help="launches per cell (default 5)")
    parser.add_argument("--seconds", type=float, default=4, help="per such launch (default 4)")
    parser.add_argument("--out", type=Path, help="a folder for every launch's figure, as CSV")
    arguments = parser.parse_args()
    sizes = [(512, 1024, 2048, 4096)[i % 4] for i in range(arguments.launches)]
    kernels = pd.DataFrame({"bits": sizes, "behind": [behind_best_kernel(bits) for bits in sizes]})
    ratios = pd.DataFrame(
        gains(arguments.repeats, arguments.seconds), columns=["work", "machine", "ratio"]
    )
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        kernels.to_csv(arguments.out / "kernels.csv", index=False, float_format="%.4f")
        ratios.to_csv(arguments.out / "ratios.csv", index=False, float_format="%.4f")
    machines = list(ratios["machine"].unique())
    print(f"| Work | {' | '.join(machines)} |\n|{'---|' * (1 + len(machines))}")
    for work, rows in ratios.groupby("work", sort=False):
        cells = [_cell(rows.loc[rows["machine"] == machine, "ratio"]) for machine in machines]
        print(f"| {work} | {' | '.join(cells)} |")
    if sizes:
        print(
            f"\nOver {len(sizes)} launches at 512 to 4096 bits, the kernel that `auto` chose was "
            f"within 10% of the best one in {(kernels['behind'] <= 0.1).sum()}, and at most "
            f"{kernels['behind'].max():.0%} behind it."
        )


if __name__ == "__main__":
    main()
