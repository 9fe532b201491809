"""What a paper's claims are judged on: timed samples, operation counts and the engine's plans."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.figures import Chart
from parexp.figures.series import methods
from parexp.papers.claims import Claim, Finding
from parexp.records import plain_text, read_run
from parexp.records.columns import COUNTS
from parexp.records.table import read_table
from parexp.report.tables import Table
from parexp.stats import Row, Summary, rows, select
from parexp.stats.contender import PROBLEM, parts

COUNTED, PLANNED = "counted", "planned"
_TRUST = ("measured", "simulated", "oversubscribed")

Filter = Mapping[str, object]


def published(name: str) -> pd.DataFrame:
    """One of the papers' tables, as printed."""
    return pd.read_csv(Path(__file__).parent / "published" / f"{name}.csv")


def most_trusted(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of one machine and kind of timing: measured before simulated, then the most."""
    groups = parts(table, ["timing", "machine"])
    return min(groups, key=lambda g: (_TRUST.index(g["timing"].iloc[0]), -len(g)), default=table)


class Evidence:
    """The records below a folder. Any of them may be absent."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary = Summary(read_run(folder, allow_empty=True))

    def rows(self, **wanted: object) -> pd.DataFrame:
        """Rows of the summary, each with its index in the column `row`."""
        table = select(self.summary.table, **wanted)
        return table.assign(row=table.index)

    def counts(self, name: str) -> pd.DataFrame:
        """The critical paths in the files of `parexp-mpi count` whose names start with `name`."""
        files = sorted(self.folder.rglob(f"{COUNTED}/{name}*.csv"))
        tables = [plain_text(read_table(file, COUNTS)) for file in files]
        table = pd.concat(tables) if tables else pd.DataFrame(columns=list(COUNTS))
        return select(table, rank="critical")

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
            timings = [row["timing"], *["measured"] * (row["timing"] == "oversubscribed")]
            problem = {name: row[name] for name in PROBLEM}
            others = select(table, **{**problem, "timing": timings, **baseline})
            for other in rows(others.sort_values("median")):
                if not math.isnan(self.summary.speedup(row["row"], other["row"]).value):
                    return row, other
        return None

    def speedup(self, shared: Filter, ours: Filter, baseline: Filter) -> Finding:
        """How many times faster one kind of row is than another, paired within rounds."""
        if not (found := self.pair(shared, ours, baseline)):
            return Finding(missing=why_missing({**shared, **ours}))
        row, other = found
        model = other["predicted_seconds"] / (row["predicted_seconds"] or math.nan)
        if row["workload"] == "modmul" and other["threads"] == 1:
            model = row["model_speedup"]
        return Finding(self.summary.speedup(row["row"], other["row"]), row["timing"], model=model)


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
    `untimed` has the engine's arguments for each file of counts or plans.
    """

    key: str
    title: str
    notes: Sequence[str]
    claims: Callable[[Evidence], Iterator[Claim]]
    charts: Callable[[Evidence], Iterator[Chart]]
    tables: Callable[[Evidence], Iterator[Table]]
    quick: Mapping[str, Filter] = field(default_factory=dict)
    untimed: Mapping[str, str] = field(default_factory=dict)
