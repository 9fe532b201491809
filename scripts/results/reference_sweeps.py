"""The steps of `make reference` that are sweeps: the papers', and those that the notebooks show."""

import argparse
import sys
from pathlib import Path

from parexp.errors import Exit
from parexp.papers import PAPERS
from parexp.papers.run import Options, run_papers
from parexp.sweep import Sweep, load_sweep, run_sweep, shipped_sweep


def _papers(out: Path, smoke: bool) -> Exit:
    if smoke:
        return run_papers([PAPERS["lara"], PAPERS["anagreh"]], out, Options(quick=True, launches=1))
    return run_papers(list(PAPERS.values()), out, Options(quick=True, launches=52, minutes=8))


def _tour(out: Path, smoke: bool, seed: int) -> Exit:
    changes = {"seed": seed} | ({"rounds": 1, "bits": 256} if smoke else {"rounds": 7})
    experiments = load_sweep(shipped_sweep("tour")).experiments
    return run_sweep(Sweep(tuple(each.changed(**changes) for each in experiments)), out)


def _scaling(out: Path, smoke: bool) -> Exit:
    """One launch is enough, because the simulated clock has no noise."""
    changes = {"rounds": 1, "ranks": (1, 2)} if smoke else {"rounds": 7}
    for name in ("strong", "weak"):
        experiments = load_sweep(shipped_sweep(name)).experiments[: 1 if smoke else None]
        short = Sweep(tuple(each.changed(**changes) for each in experiments))
        if status := run_sweep(short, out / name / "simgrid", "simgrid"):
            return status
    return Exit.DONE


def main() -> Exit:
    """Run what the folder lacks of one part."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("papers", "tour", "scaling"))
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--smoke", action="store_true", help="take only a few samples")
    parser.add_argument("--seed", type=int, default=1, help="of this launch of the tour")
    arguments = parser.parse_args()
    if arguments.part == "tour":
        return _tour(arguments.out, arguments.smoke, arguments.seed)
    return (_papers if arguments.part == "papers" else _scaling)(arguments.out, arguments.smoke)


if __name__ == "__main__":
    sys.exit(main())
