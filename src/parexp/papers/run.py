"""Running a paper's experiments: on real cores where there are enough, and else simulated."""

import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from parexp import paths
from parexp import sweep as sweeps
from parexp.errors import Exit, InputError, ParexpError
from parexp.papers.evidence import Paper
from parexp.sweep import Experiment, Launcher, Site, Sweep, values
from parexp.sweep.folder import write_whole
from parexp.sweep.machine import output_of
from parexp.sweep.spec import MAX_RANKS, MAX_THREADS

QUICK_SECONDS = 2


@dataclass(frozen=True)
class Options:
    """How to run. `rounds`, unless 0, replaces every experiment's own budget."""

    launcher: Launcher = Launcher.LOCAL
    site: Site | None = None
    quick: bool = False
    rounds: int = 0


def find_launcher(name: str) -> Launcher:
    """A launcher by its name."""
    try:
        return Launcher(values.choice(name, [launcher.value for launcher in Launcher]))
    except ValueError as error:
        raise InputError(f"--launcher: {error}") from None


def _experiments(paper: Paper, options: Options) -> Iterator[Experiment]:
    for experiment in sweeps.load_sweep(sweeps.shipped_sweep(paper.key)).experiments:
        if options.quick:
            shorter = {} if experiment.rounds else {"seconds": QUICK_SECONDS}
            experiment = experiment.changed(**{**shorter, **paper.quick.get(experiment.name, {})})
        yield experiment.changed(rounds=options.rounds) if options.rounds else experiment


def place(
    experiments: list[Experiment], launcher: Launcher, cores: int
) -> dict[Launcher, list[Experiment]]:
    """Which launcher runs what. Nothing is oversubscribed, and threads are never simulated."""
    if launcher is Launcher.SLURM:
        return {launcher: experiments}
    local, simulated = [], []
    for experiment in experiments:
        ranks = values.counts(experiment.ranks or 1, MAX_RANKS, cores)
        threads = values.counts(experiment.threads, MAX_THREADS, cores)
        simulate = ranks[-1] > (1 if launcher is Launcher.SIMGRID else cores) and threads == (1,)
        if simulate:
            simulated.append(experiment)
        threads = tuple(count for count in threads if count <= cores)
        ranks = tuple(count for count in ranks if threads and count * threads[-1] <= cores)
        if ranks and not (simulate and launcher is Launcher.SIMGRID):
            local.append(experiment.changed(ranks=ranks, threads=threads))
    placed = {Launcher.LOCAL: local, Launcher.SIMGRID: simulated}
    return {where: listed for where, listed in placed.items() if listed}


def run_untimed(paper: Paper, folder: Path) -> None:
    """Write the counts and plans that a folder lacks."""
    for name, arguments in paper.untimed.items():
        if not (file := folder / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, output_of([paths.engine(), *arguments.split()], timeout=600))


def _run_sweep(experiments: list[Experiment], out: Path, where: Launcher, options: Options) -> Exit:
    """A simulator that only stands in for cores may be absent, but then claims stay untested."""
    stands_in = where is Launcher.SIMGRID and options.launcher is not where
    if stands_in and not sweeps.simulator_available():
        lack = "too few cores and no SimGrid (Debian: libsimgrid-dev)"
        warnings.warn(f"{out.parent.name}: {lack}, so some claims stay untested", stacklevel=1)
        return Exit.DONE
    print(f"{out.parent.name}: running with the {where.value} launcher", file=sys.stderr)
    return sweeps.run_sweep(Sweep(tuple(experiments)), out, where, options.site)


def run_papers(papers: list[Paper], out: Path, options: Options) -> Exit:
    """Run what `out` lacks. A failure does not stop the other experiments; an interrupt does."""
    paths.engine()
    cores = sweeps.usable_cores()
    if options.launcher is not Launcher.SLURM and (load := os.getloadavg()[0]) > cores / 2:
        advice = "other work will distort the times, simulated ones too"
        warnings.warn(f"the load average is {load:.1f}: {advice}", stacklevel=1)
    failures = set()
    for paper in papers:
        placed = place(list(_experiments(paper, options)), options.launcher, cores)
        try:
            run_untimed(paper, out / paper.key)
        except ParexpError as error:
            warnings.warn(f"{paper.key}: {error}", stacklevel=1)
            failures.add(Exit.FAILED)
        for where, experiments in placed.items():
            status = _run_sweep(experiments, out / paper.key / where.value, where, options)
            if status in (Exit.INCOMPLETE, Exit.WRONG):
                return status
            failures.add(status)
    return max(failures, default=Exit.DONE)
