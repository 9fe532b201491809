"""What a paper's claims are judged on: timed samples, operation counts and the engine's plans."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.figures import Chart
from parexp.papers.claims import Claim, Finding
from parexp.papers.counts import read_counts
from parexp.papers.trial import LaunchRatios, Statistic, Trial, best_of, median_ratio
from parexp.records import Run, read_run
from parexp.report.tables import Table
from parexp.stats import Row, Summary, rows, select
from parexp.stats.contender import PROBLEM, methods, parts

COUNTED, PLANNED = "counted", "planned"
_TRUST = ("measured", "simulated", "oversubscribed")

Filter = Mapping[str, object]


def published(name: str) -> pd.DataFrame:
    """One of the papers' tables, as printed."""
    return pd.read_csv(Path(__file__).parent / "published" / f"{name}.csv")


def most_trusted(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of one machine and kind of timing: measured before simulated, then the most run."""
    return min(
        parts(table, ["timing", "machine"]),
        key=lambda group: (_TRUST.index(group["timing"].iloc[0]), -group["launches"].sum()),
        default=table,
    )


def _by_method(table: pd.DataFrame, wanted: Filter) -> list[list[int]]:
    """The rows that match, grouped by the axes that were asked for."""
    axes = list(dict.fromkeys([*wanted, "ranks", "threads"]))
    return [part["row"].tolist() for part in parts(select(table, **wanted), axes)]


class Evidence:
    """The records below a folder. Any of them may be absent."""

    def __init__(self, folder: Path, run: Run | None = None) -> None:
        self.folder = folder
        self.summary = Summary(run or read_run(folder, allow_empty=True))

    @cached_property
    def launches(self) -> LaunchRatios:
        """The ratios launch by launch, and which launches met a busy machine."""
        return LaunchRatios(self.summary)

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
        for row in rows(most_trusted(select(methods(table), **ours)).sort_values("median")):
            others = select(table, **{**{name: row[name] for name in PROBLEM}, **baseline})
            if other := self.summary.first_paired(row, rows(others.sort_values("median")))[0]:
                return row, other
        return None

    def trial(
        self,
        like: Row,
        shared: Filter,
        ours: Filter,
        baseline: Filter,
        statistic: Statistic = median_ratio,
    ) -> Trial | None:
        """The best of our methods over the best baseline, on one row's problem and timing."""
        problem = {name: like[name] for name in (*PROBLEM, "timing")}
        table = self.rows(**{**shared, **problem})
        table = table if ours.get("schedule") == "chain" else methods(table)
        baselines = _by_method(table, baseline)
        found = (
            [ratios for b in baselines if (ratios := self.launches.ratios(method, b, statistic))]
            for method in _by_method(table, ours)
        )
        paired = [row for row in found if row]
        return best_of(paired) if paired else None

    def speedup(self, shared: Filter, ours: Filter, baseline: Filter) -> Finding:
        """How many times faster one kind of row is than another, paired within rounds."""
        if not (found := self.pair(shared, ours, baseline)):
            return Finding(missing=why_missing({**shared, **ours}))
        row, other = found
        model = other["predicted_seconds"] / (row["predicted_seconds"] or math.nan)
        over_one_thread = row["workload"] == "modmul" and other["threads"] == 1
        if over_one_thread or row["baseline_row"] == other["row"]:
            model = row["model_speedup"]
        estimate = self.summary.speedup(row["row"], other["row"])
        return Finding(estimate, row["timing"], "", model, self.trial(row, shared, ours, baseline))


def why_missing(wanted: Filter) -> str:
    """Why the records may lack a method."""
    for name, remedy in (("threads", ""), ("ranks", " or SimGrid")):
        if isinstance(count := wanted.get(name), int) and count > 1:
            return f"no run on {count} {name}, which needs {count} cores{remedy}"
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
