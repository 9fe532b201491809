"""One paper's launches, pass by pass: which cases still need one, and where it goes.

A pass is one sweep for each launcher, in PAPER/pass-N/LAUNCHER.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from parexp.errors import Exit
from parexp.papers.evidence import Evidence, Paper
from parexp.papers.trial import case_of
from parexp.records import Run, joined, older, read_run
from parexp.records.busy import was_busy
from parexp.sweep import (
    LAUNCHERS,
    Experiment,
    Site,
    Sweep,
    exit_status,
    load_sweep,
    run_sweep,
    sweep_status,
)
from parexp.sweep.folder import DEFINITION, Folder, next_number
from parexp.sweep.tasks import expand

# Every case is launched this often, whatever the results, so that figures have a range to show.
LEAST_LAUNCHES = 5
MOST_LAUNCHES = 500
MOST_SEED = 10**12
# The launches after which the claims are judged. The intervals would allow that after each one.
_LOOKS = (LEAST_LAUNCHES, 10, 14, 16, 20, *range(28, MOST_LAUNCHES + 8, 8))
# The keys by which the papers' experiments have several cases.
_CASE_KEYS = ("bits", "curve", "batch")

Placed = dict[str, list[Experiment]]  # by launcher


def engine_seed(seed: int, number: int) -> int:
    """The engine's first seed in a pass. No two runs, passes or launches share one."""
    return (seed * 10**3 + number) * 10**3


def _cases(where: str, experiment: Experiment) -> set[str]:
    return {f"{where}/{task.name}" for task in expand([experiment], lambda _: 1)}


def _narrowed(where: str, experiment: Experiment, cases: set[str]) -> Experiment:
    """The experiment without the values that none of the cases has."""
    for key in _CASE_KEYS:
        if len(given := getattr(experiment, key)) > 1:
            kept = [v for v in given if cases & _cases(where, experiment.changed(**{key: [v]}))]
            experiment = experiment.changed(**{key: kept})
    return experiment


class Passes:
    """The passes in a paper's folder. `placed` has the experiments of a whole one."""

    def __init__(self, paper: Paper, folder: Path, placed: Placed, site: Site | None) -> None:
        self.paper, self.folder, self.placed, self.site = paper, folder, placed, site
        self.failed: set[str] = set()  # cases that get no more launches
        self.last_busy: list[bool] = []  # for each launch of the latest pass
        self._runs: dict[str, Run] = {}

    def _sweeps(self) -> list[Path]:
        parents = (older.SINGLE_PASS, "pass-*/")
        patterns = (parent + where for parent in parents for where in LAUNCHERS)
        return sorted(folder for pattern in patterns for folder in self.folder.glob(pattern))

    def owed(self, budget: int) -> dict[str, int]:
        """How many more launches each case gets before the claims are judged again."""
        for folder in self._sweeps():  # each has ended, and so is read only once
            if (path := folder.relative_to(self.folder).as_posix()) not in self._runs:
                self._runs[path] = read_run(folder, allow_empty=True)
        run = joined(self._runs)
        made = Counter(case_of(launch.name) for launch in run.launches)
        every = {c for where in self.placed for e in self.placed[where] for c in _cases(where, e)}
        allowed = {case for case in every - self.failed if made[case] < budget}
        wanted = {case for case in allowed if made[case] < LEAST_LAUNCHES}
        if allowed and not wanted:
            claims = self.paper.claims(Evidence(self.folder, run))
            wanted = allowed & {case for claim in claims for case in claim.cases}
        looks = (*_LOOKS, budget)
        return {case: min(n for n in looks if n > made[case]) - made[case] for case in wanted}

    def _run(self, sweep: Sweep, folder: Path) -> Exit:
        name = folder.relative_to(self.folder.parent)
        print(f"{name.parent}: running with the {folder.name} launcher", file=sys.stderr)
        folder.parent.mkdir(exist_ok=True)
        site = self.site
        if folder.name == "simgrid":
            # Each launch times its operations anew, or all would share one timing's error.
            site = site or Site()
            site = site.model_copy(update={"environment": {"PAREXP_COSTS": ""} | site.environment})
        if status := run_sweep(sweep, folder, folder.name, site):
            unfinished = (task for task in sweep_status(folder) if task.exit)
            self.failed |= {case_of(f"{folder.name}/{task.name}/") for task in unfinished}
        return status

    def resume(self) -> Iterator[Exit]:
        """Finish the sweeps that were cut short, each as it was defined."""
        for folder in self._sweeps():
            ours = folder.name in self.placed and (folder / DEFINITION).exists()
            if ours and exit_status(sweep_status(folder)):
                experiments = list(Folder(folder).definition()["experiments"].values())
                yield self._run(load_sweep({"experiment": experiments}), folder)

    def launch(self, cases: set[str], count: int, seed: int) -> Iterator[Exit]:
        """Run a new pass, with `count` launches of each case."""
        number = next_number(self.folder, "pass")
        folder = self.folder / f"pass-{number:02}"
        first = engine_seed(seed, number) - 1  # an experiment's own seed counts from here
        for where, experiments in self.placed.items():
            wanted = (_narrowed(where, e, cases) for e in experiments if _cases(where, e) & cases)
            if sweep := tuple(e.changed(launches=count, seed=first + e.seed) for e in wanted):
                yield self._run(Sweep(sweep), folder / where)
        self.last_busy = list(map(was_busy, folder.glob("*/*/*/attempt-*")))
