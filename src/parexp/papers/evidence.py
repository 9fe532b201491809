"""What a paper's claims are judged on: timed samples, operation counts and the engine's plans."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from parexp.errors import InputError
from parexp.figures import Chart
from parexp.papers.claims import Claim, Finding
from parexp.papers.counts import read_counts
from parexp.papers.trial import Ratios, Statistic, best_of, by_launch, case_of, median_ratio
from parexp.records import Run, read_run
from parexp.records.busy import was_busy
from parexp.report.tables import Table
from parexp.stats import Row, Summary, rows, select
from parexp.stats.contender import PROBLEM, methods, parts

COUNTED, PLANNED = "counted", "planned"
OPTIONS = "options.json"
_TRUST = ("measured", "simulated", "oversubscribed")

Filter = Mapping[str, object]


def published(name: str) -> pd.DataFrame:
    """One of the papers' tables, as printed."""
    return pd.read_csv(Path(__file__).parent / "published" / f"{name}.csv")


def read_options(folder: Path) -> dict[str, int]:
    """The flags that `parexp reproduce` filled a paper's folder with; none for a plain sweep."""
    if not (file := folder / OPTIONS).exists():
        return {}
    try:
        stored = json.loads(file.read_bytes())
        return {name: stored[name] for name in ("quick", "rounds", "seed")}
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{file} is damaged. Restore it, or run again with a new --out") from None


def kind_of_run(folder: Path) -> str:
    """The column `run` of claims.csv."""
    if not (options := read_options(folder)):
        return "sweep"
    return "quick" if options["quick"] else "full"


def most_trusted(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of one machine and kind of timing: measured before simulated, then the most run."""
    return min(
        parts(table, ["timing", "machine", "disable"]),
        key=lambda group: (_TRUST.index(group["timing"].iloc[0]), -group["launches"].sum()),
        default=table,
    )


def _ours(table: pd.DataFrame, wanted: Filter) -> pd.DataFrame:
    """parexp's rows that match, without the bare chain unless it is asked for."""
    return select(table if wanted.get("schedule") == "chain" else methods(table), **wanted)


def _without(table: pd.DataFrame, baseline: Filter) -> pd.DataFrame:
    """The rows that are not the baseline, since a run over itself is 1 whatever happens."""
    return table.drop(select(table, **baseline).index)


def _by_method(table: pd.DataFrame, wanted: Filter) -> list[list[int]]:
    """The rows that match, grouped by the axes that were asked for."""
    axes = list(dict.fromkeys([*wanted, "ranks", "threads"]))
    return [part["row"].tolist() for part in parts(_ours(table, wanted), axes)]


class Evidence:
    """The records below a folder. Any of them may be absent."""

    def __init__(self, folder: Path, run: Run | None = None) -> None:
        self.folder = folder
        self.summary = Summary(run or read_run(folder, allow_empty=True))
        run = self.summary.run
        folders = {launch.name: launch.folder for launch in run.launches}
        # Both are indexed as a series numbers its launches.
        self._cases = [case_of(name) for name in run.samples["launch"].unique()]
        self.busy = [was_busy(folders[name]) for name in run.samples["launch"].unique()]

    def rows(self, **wanted: object) -> pd.DataFrame:
        """The rows of the summary that have these values."""
        return select(self.summary.table, **wanted)

    def counts(self, name: str) -> pd.DataFrame:
        """The mean critical paths in the files of counts whose names start with `name`."""
        return read_counts(sorted(self.folder.rglob(f"{COUNTED}/{name}*.csv")))

    @cached_property
    def plans(self) -> dict[str, Row]:
        """What `parexp-mpi plan --json` printed, by the file's name."""
        plans = {}
        for file in sorted(self.folder.rglob(f"{PLANNED}/*.json")):
            try:
                plan = json.loads(file.read_bytes())
                plans[file.stem] = {key: plan[key] for key in ("paper_ranks", "points", "cuts")}
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{file} is not a plan. Remove it and run again") from None
        return plans

    def pair(self, shared: Filter, ours: Filter, baseline: Filter) -> tuple[Row, Row] | None:
        """The fastest rows of two kinds that shared rounds, with the most trusted timing."""
        table = self.rows(**shared)
        for row in rows(most_trusted(_ours(_without(table, baseline), ours)).sort_values("median")):
            others = select(table, **{**{name: row[name] for name in PROBLEM}, **baseline})
            if other := self.summary.first_paired(row, rows(others.sort_values("median")))[0]:
                return row, other
        return None

    def _ratios(self, ours: list[int], baseline: list[int], statistic: Statistic) -> Ratios | None:
        """Of one method over another; None if they shared no launch.

        A method has several rows where the engine chose its details, and may choose differently in
        each launch. Then the launch's fastest counts.
        """
        series = self.summary.series
        best: dict[int, tuple[float, int]] = {}
        for row in ours:
            each = [by_launch(series[row], series[over], statistic) for over in baseline]
            for launch in {launch for found in each for launch in found}:
                least = min(found[launch] for found in each if launch in found)
                best[launch] = max(least, best.get(launch, least))
        if not best:
            return None
        quiet = [ratio for launch, (ratio, _) in best.items() if not self.busy[launch]]
        return Ratios(
            np.array([ratio for ratio in quiet if math.isfinite(ratio)]),
            len(best) - len(quiet),
            round(np.median([rounds for _, rounds in best.values()])),
            frozenset(self._cases[launch] for launch in best),
        )

    def speedup(
        self, shared: Filter, ours: Filter, baseline: Filter, statistic: Statistic = median_ratio
    ) -> Finding:
        """How many times faster the best of our methods is than the best baseline, round by round.

        Another `statistic` takes the place of that ratio in the trial.
        """
        if not (found := self.pair(shared, ours, baseline)):
            return Finding(missing=why_missing(ours, baseline, shared))
        row, other = found
        model = other["predicted_seconds"] / (row["predicted_seconds"] or math.nan)
        over_one_thread = row["workload"] == "modmul" and other["threads"] == 1
        if over_one_thread or row["baseline_row"] == other["row"]:
            model = row["model_speedup"]
        table = self.rows(**{**shared, **{name: row[name] for name in (*PROBLEM, "timing")}})
        baselines = _by_method(table, baseline)
        paired = [
            ratios
            for method in _by_method(_without(table, baseline), ours)
            if (ratios := [r for b in baselines if (r := self._ratios(method, b, statistic))])
        ]
        estimate = self.summary.speedup(row["row"], other["row"])
        return Finding(estimate, row["timing"], "", model, best_of(paired) if paired else None)


def why_missing(*wanted: Filter) -> str:
    """Why the records may lack some methods."""
    for name, remedy in (("threads", ""), ("ranks", " or SimGrid")):
        counts = (count for each in wanted if isinstance(count := each.get(name), int))
        if (most := max(counts, default=1)) > 1:
            return f"no run on {most} {name}, which needs {most} cores{remedy}"
    return "the records have no such run"


@dataclass(frozen=True)
class Paper:
    """One paper: what to run for it, and how to judge and show the results.

    Its timed experiments are in jobs/sweeps/KEY.toml; `quick` has changes to them, by name.
    `untimed` has the engine's arguments for each file of counts or plans, and `sampled` for each
    count that is repeated on several sets of random scalars.
    """

    key: str
    title: str
    notes: Sequence[str]
    claims: Callable[[Evidence], Iterable[Claim]]
    charts: Callable[[Evidence], Iterable[Chart]]
    tables: Callable[[Evidence], Iterable[Table]]
    quick: Mapping[str, Filter] = field(default_factory=dict)
    untimed: Mapping[str, str] = field(default_factory=dict)
    sampled: Mapping[str, str] = field(default_factory=dict)
