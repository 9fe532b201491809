"""Prints, as Markdown, how well `auto` chooses over many launches and beside a slow rank.

It needs two cores with nothing else running, and SimGrid for the simulated rows. A ratio is of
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

from parexp import paths
from parexp.sweep import simulator_available
from parexp.sweep.launchers.simgrid import build_simulated_engine

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "PAREXP_PEERS": "",
}
PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="two" routing="Full">
  <host id="first" speed="1Gf"/><host id="second" speed="0.5Gf"/>
  <link id="bus" bandwidth="5GBps" latency="0.4us"/>
  <route src="first" dst="second"><link_ctn id="bus"/></route>
</zone></platform>
"""
SIMULATOR_SETTINGS = ("simulate-computation:no", "host-speed:1Gf", "wtime:0", "cpu-threshold:0")
WORK = {
    "modexp 2048": ["modexp", "--bits", "2048"],
    "kP on P-384": ["kp", "--curve", "P-384"],
    "64 modexp at 2048": ["modexp", "--bits", "2048", "--batch", "64"],
    "512 modexp at 2048": ["modexp", "--bits", "2048", "--batch", "512"],
    "1,024 kP on P-384": ["kp", "--curve", "P-384", "--batch", "1024"],
}


def bench(launcher: Sequence[str], flags: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """parexp's samples without the chains, and those of them that `auto` chose."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "platform.xml").write_text(PLATFORM)
        Path(folder, "hosts").write_text("first\nsecond\n")
        command = [*launcher, "bench", *flags, "--precision", "1e-9", "--out", "out"]
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)
        samples = pd.read_csv(Path(folder, "out", "samples.csv"))
        plans = pd.DataFrame(json.loads(Path(folder, "out", "manifest.json").read_text())["plans"])
    own = samples.query("implementation == 'parexp' and schedule != 'chain'")
    axes = ["schedule", "recoding", "kernel", "ranks"]
    return own, own.merge(plans.loc[plans.chosen, axes], on=axes)


def behind_best_kernel(bits: int) -> float:
    """In one launch, the median share by which `auto`'s kernel is slower than the best one."""
    flags = ["modexp", "--bits", str(bits), "--kernel", "auto,all", "--rounds", "15"]
    own, chosen = bench([str(paths.engine())], flags)
    seconds = own.pivot_table(index="round", columns="kernel", values="seconds")
    return float(seconds.rdiv(seconds[chosen.kernel.iloc[0]], axis=0).median().max() - 1)


def two_ranks_over_one(launcher: Sequence[str], flags: Sequence[str]) -> float:
    _, chosen = bench(launcher, [*flags, "--ranks", "1,2"])
    totals = chosen.groupby("ranks").seconds.sum()
    return float(totals[1] / totals[2])


@contextmanager
def busy_neighbour() -> Iterator[None]:
    """Another program on the second core, which `--bind-to core` gives to rank 1."""
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, {sorted(os.sched_getaffinity(0))[1]})
            yield
        finally:
            neighbour.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=40, help="for the kernel (default 40)")
    parser.add_argument("--repeats", type=int, default=3, help="launches per cell (default 3)")
    parser.add_argument("--seconds", default="1.5", help="per launch of a cell (default 1.5)")
    arguments = parser.parse_args()
    sizes = (512, 1024, 2048, 4096)
    behind = [behind_best_kernel(sizes[i % len(sizes)]) for i in range(arguments.launches)]
    if behind:
        print(
            f"Over {len(behind)} launches, the chosen kernel was at most {max(behind):.1%}", end=" "
        )
        print("behind the best one.\n")
    real = ["mpirun", "-n", "2", "--bind-to", "core", str(paths.engine())]
    machines = {"Equal cores": real, "A busy neighbour on rank 1's core": real}
    if simulator_available():
        machines["Rank 1 at half speed, simulated"] = [
            *("smpirun", "-quiet", "-np", "2", "-platform", "platform.xml", "-hostfile", "hosts"),
            *(f"--cfg=smpi/{setting}" for setting in SIMULATOR_SETTINGS),
            *("--cfg=network/model:CM02", str(build_simulated_engine())),
        ]
    print(f"| Two ranks over one | {' | '.join(machines)} |\n|{' --- |' * (1 + len(machines))}")
    for title, work in WORK.items():
        cells = []
        for name, launcher in machines.items():
            flags = [*work, "--seconds", arguments.seconds]
            with busy_neighbour() if "neighbour" in name else nullcontext():
                ratios = [two_ranks_over_one(launcher, flags) for _ in range(arguments.repeats)]
            cells.append(", ".join(f"{ratio:.2f}" for ratio in sorted(ratios)))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
