"""Running a paper's experiments: on real cores where there are enough, and else simulated."""

import json
import math
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from parexp import paths
from parexp import sweep as sweeps
from parexp.errors import Exit, InputError, ParexpError
from parexp.papers.counts import MOST_SETS, SETS, set_name
from parexp.papers.evidence import OPTIONS, Evidence, Paper, read_options
from parexp.papers.passes import MOST_LAUNCHES, MOST_SEED, Passes, Placed, engine_seed
from parexp.records import Run
from parexp.sweep import Experiment, Site, values
from parexp.sweep.folder import write_whole
from parexp.sweep.machine import output_of
from parexp.sweep.spec import most

# Launches differ more than rounds do, so time is better spent on many short ones.
ROUNDS, QUICK_ROUNDS = 25, 7
SIMULATED_ROUNDS = 3  # their times vary only with the inputs and with the launch's costs
LAUNCHES, QUICK_LAUNCHES = 52, 20


@dataclass(frozen=True)
class Options:
    """How to run. A budget that is not given is the usual one.

    `rounds` are those of each launch, and `launches` the most for one case. `rounds` alone means
    exactly so many in all, so one launch. No pass starts after `minutes`, but for the first.
    """

    launcher: str = "local"
    site: Site | None = None
    quick: bool = False
    rounds: int | None = None
    seed: int = 1
    launches: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        for name, limit in (("seed", MOST_SEED), ("launches", MOST_LAUNCHES), ("minutes", 10**6)):
            if not 0 <= (value := getattr(self, name) or 0) <= limit:
                raise InputError(f"--{name}: {value} is out of range. The most is {limit}")

    @property
    def budget(self) -> int:
        """The most launches of one case."""
        return self.launches or (1 if self.rounds else QUICK_LAUNCHES if self.quick else LAUNCHES)

    @property
    def launch_rounds(self) -> int:
        """The rounds of one launch."""
        return self.rounds or (QUICK_ROUNDS if self.quick else ROUNDS)


def place(experiments: list[Experiment], launcher: str, cores: int) -> Placed:
    """Which launcher runs what. Nothing is oversubscribed, and threads are never simulated."""
    if launcher == "slurm":
        return {launcher: experiments}
    local, simulated = [], []
    for experiment in experiments:
        ranks = values.counts(experiment.ranks or 1, most("ranks"), cores)
        threads = values.counts(experiment.threads, most("threads"), cores)
        simulate = ranks[-1] > (1 if launcher == "simgrid" else cores) and threads == (1,)
        if simulate:
            simulated.append(experiment)
        threads = tuple(count for count in threads if count <= cores)
        ranks = tuple(count for count in ranks if threads and count * threads[-1] <= cores)
        if ranks and not (simulate and launcher == "simgrid"):
            local.append(experiment.changed(ranks=ranks, threads=threads))
    placed = {"local": local, "simgrid": simulated}
    return {where: listed for where, listed in placed.items() if listed}


def _claim_folder(folder: Path, options: Options) -> None:
    """Launches are pooled, so all in one folder must have been made alike."""
    file = folder / OPTIONS
    given = {"quick": options.quick, "rounds": options.launch_rounds, "seed": options.seed}
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(file, json.dumps(given) + "\n")
    before = read_options(folder)
    changes = [f"--{k} was {before[k]} and is now {v}" for k, v in given.items() if before[k] != v]
    if changes:
        remedy = "Give a new --out, or undo the change to resume"
        raise InputError(f"{folder} holds a different run: {changes[0].lower()}. {remedy}")


def _open(paper: Paper, folder: Path, options: Options) -> Passes:
    """A simulator that only stands in for cores may be absent, but then claims stay untested."""
    _claim_folder(folder, options)
    fewer = paper.quick if options.quick else {}
    experiments = [
        experiment.changed(**fewer.get(experiment.name, {}), rounds=options.launch_rounds)
        for experiment in sweeps.load_sweep(sweeps.shipped_sweep(paper.key)).experiments
    ]
    placed = place(experiments, options.launcher, sweeps.usable_cores())
    stands_in = "simgrid" in placed and options.launcher != "simgrid"
    if stands_in and not sweeps.simulator_available():
        lack = "too few cores and no SimGrid (Debian: libsimgrid-dev)"
        warnings.warn(f"{paper.key}: {lack}, so some claims stay untested", stacklevel=1)
        del placed["simgrid"]
    if "simgrid" in placed and not options.rounds:
        placed["simgrid"] = [each.changed(rounds=SIMULATED_ROUNDS) for each in placed["simgrid"]]
    return Passes(paper, folder, placed, options.site)


def _write_outputs(folder: Path, commands: Mapping[str, str]) -> None:
    """The output of each command whose file is missing. No clock matters, so all cores work."""

    def write(name: str) -> None:
        if not (file := folder / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, output_of([paths.engine(), *commands[name].split()], timeout=600))

    with ThreadPoolExecutor(sweeps.usable_cores()) as pool:
        list(pool.map(write, commands))


def run_untimed(paper: Paper, folder: Path, seed: int = 1) -> None:
    """Write the plans and counts that a folder lacks, with more sets where a claim stays open."""

    def sets(names: Iterable[str], count: int) -> dict[str, str]:
        return {
            set_name(name, number): f"{paper.sampled[name]} --seed {engine_seed(seed, number)}"
            for name in names
            for number in range(1, count + 1)
        }

    _write_outputs(folder, {**paper.untimed, **sets(paper.sampled, SETS)})
    if paper.sampled:
        claims = paper.claims(Evidence(folder, Run([])))
        begun = {name for name in paper.sampled if (folder / set_name(name, SETS + 1)).exists()}
        _write_outputs(folder, sets(begun.union(*(claim.cases for claim in claims)), MOST_SETS))


def _launches(papers: list[Passes], options: Options, deadline: float) -> Iterator[Exit]:
    """Run sweeps until every claim is decided or the budget ends, and yield their statuses.

    The papers take turns, so that a case's launches are spread over the whole run and meet the
    machine both fast and slow. Slurm gets many launches at once, since each pass has to queue.
    """
    together = MOST_LAUNCHES if options.launcher == "slurm" else 1
    while any((owed := {paper: paper.owed(options.budget) for paper in papers}).values()):
        busy: Counter[bool] = Counter()
        while any(owed.values()):
            for paper in (paper for paper in papers if owed[paper]):
                count = min(together, *owed[paper].values())
                yield from paper.launch(set(owed[paper]), count, options.seed)
                busy.update(paper.last_busy)
                left = {case: n - count for case, n in owed[paper].items()}
                owed[paper] = {c: n for c, n in left.items() if n and c not in paper.failed}
            if time.monotonic() > deadline:
                print("The time is up. The same command again goes on.", file=sys.stderr)
                return
        if busy[True] > busy[False]:
            advice = "Run this again when it is quiet; --launches counts the busy ones too"
            warnings.warn(f"the machine is busy, which gives no verdict. {advice}", stacklevel=1)
            return


def run_papers(papers: list[Paper], out: Path, options: Options) -> Exit:
    """Run what `out` lacks. A failure does not stop the other experiments; an interrupt does."""
    paths.engine()
    deadline = time.monotonic() + 60 * (options.minutes or math.inf)
    opened = [_open(paper, out / paper.key, options) for paper in papers]
    worst = Exit.DONE
    for passes in opened:
        try:
            run_untimed(passes.paper, passes.folder, options.seed)
        except ParexpError as error:
            warnings.warn(f"{passes.paper.key}: {error}", stacklevel=1)
            worst = Exit.FAILED
    resumed = (status for paper in opened for status in paper.resume())
    for status in chain(resumed, _launches(opened, options, deadline)):
        if status in (Exit.INCOMPLETE, Exit.WRONG):
            return status
        worst = max(worst, status)
    return worst
