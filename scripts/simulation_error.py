"""Measures how far simulated 2-rank runs are from real ones on this machine.

    .venv/bin/python scripts/simulation_error.py [LAUNCHES]

Real and simulated launches alternate and share their inputs. Each launch gives a median time and
a median speedup over the serial method; the table shows the median and range over the launches.
Run it on a quiet machine with two cores.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import parexp
from parexp.sweep import load_sweep, run_sweep

SWEEP = {
    "workload": "modexp",
    "bits": [1024, 2048],
    "schedule": ["uniform", "balanced", "pipeline"],
    "recoding": "binary",
    "kernel": "plain",
    "ranks": 2,
    "rounds": 60,
}


def measure(launcher: str, timing: str, seed: int) -> pd.DataFrame:
    """One launch's time and speedup, by size and schedule."""
    with tempfile.TemporaryDirectory() as folder:
        if status := run_sweep(load_sweep(SWEEP | {"seed": seed}), Path(folder), launcher):
            sys.exit(status)
        samples = parexp.load(folder).query("implementation == 'parexp' and schedule != 'chain'")
    if set(samples["timing"]) != {timing}:
        sys.exit("the real runs need two free cores")
    seconds = samples.pivot_table("seconds", ["case", "round"], "schedule", observed=True)
    speedup = seconds.rdiv(seconds["serial"], axis=0)
    tables = {"time": seconds, "speedup": speedup}
    return pd.DataFrame(
        {
            key: table.groupby("case", observed=True).median().stack()
            for key, table in tables.items()
        }
    )


def main() -> None:
    launches = int(sys.argv[1]) if len(sys.argv) > 1 else 7
    errors = pd.concat(
        100 * (measure("simgrid", "simulated", seed) / measure("local", "measured", seed) - 1)
        for seed in range(1, launches + 1)
    )
    table = errors.groupby(level=[0, 1], observed=True).agg(["median", "min", "max"])
    print(f"Error of the simulator in percent, over {launches} pairs of launches:")
    print(table.to_string(float_format="{:+.1f}".format))


if __name__ == "__main__":
    main()
