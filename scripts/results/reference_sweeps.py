"""The steps of `make reference` that run the sweeps which the notebooks show, with few rounds."""

import argparse
import sys
from pathlib import Path

from parexp.sweep import Sweep, load_sweep, run_sweep, shipped_sweep

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=("tour", "scaling"))
parser.add_argument("--out", type=Path, required=True)
parser.add_argument("--smoke", action="store_true", help="take only a few samples")
parser.add_argument("--seed", type=int, default=1, help="of this launch of the tour")
arguments = parser.parse_args()


def run(name: str, out: Path, launcher: str, most: int | None, **tiny: object) -> int:
    """Run what a folder lacks of a sweep. A smoke run has `most` experiments, made `tiny`."""
    changes = {"seed": arguments.seed} | (
        {"rounds": 1, **tiny} if arguments.smoke else {"rounds": 7 if name == "tour" else 3}
    )
    experiments = load_sweep(shipped_sweep(name)).experiments[: most if arguments.smoke else None]
    return run_sweep(Sweep(tuple(each.changed(**changes) for each in experiments)), out, launcher)


if arguments.part == "tour":
    sys.exit(run("tour", arguments.out, "local", None, bits=256))
# One launch is enough, because the simulated clock has no noise.
for name in ("strong", "weak"):
    if status := run(name, arguments.out / name / "simgrid", "simgrid", 3, ranks=(1, 2)):
        sys.exit(status)
