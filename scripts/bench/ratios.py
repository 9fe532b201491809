"""The rows of `make bench`, and the ratios that their records give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import python_rows

from parexp.records.manifest import entries
from parexp.stats import summarize
from parexp.stats.intervals import Estimate, median_interval
from parexp.sweep import shipped_sweep
from parexp.sweep.settings import read_table

# What `auto` was offered. Any other entry is a rival, or one of the two builds of --against.
ONE_CORE, THREADS, RANKS = SHAPES = "one core", "threads", "ranks"
BUILDS = THIS_BUILD, OTHER_BUILD = "this build", "the other build"
SIMULATED = "simulated"  # the folder of those rows, which are a sweep of their own


def rounded(number: float) -> str:
    """Three significant digits, or all that are before the point."""
    return (
        f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}" if number > 1 else f"{number:.2f}"
    )


def markdown(header: Sequence[str], body: Iterable[Sequence[object]]) -> str:
    """A table."""
    lines = (header, ["---"] * len(header), *body)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def titles() -> dict[str, str]:
    """Every row's title by its name, in the order of the table."""
    sweeps = (read_table(shipped_sweep(name))[0] for name in ("headline", "headline-simulated"))
    timed = {row["name"]: row["title"] for sweep in sweeps for row in sweep["experiment"]}
    return timed | {row.name: row.title for row in python_rows.ROWS}


def _entries(task: Path) -> pd.DataFrame:
    """The samples of one launch of `bench` that the table uses, under the table's names."""
    summary = summarize(task)
    others = entries(summary.run.launches[0].manifest, "contenders")
    builds = [other["name"] for other in others if other["name"].startswith("parexp@")]
    has_auto = summary.table["chosen"].any()
    tables = []
    for row, series in zip(summary.rows, summary.series, strict=True):
        name = str(row["implementation"])
        shape = RANKS if row["ranks"] > 1 else THREADS if row["threads"] > 1 else ONE_CORE
        if name == "parexp":
            wanted, name = row["chosen"] if has_auto else row["schedule"] != "chain", shape
        elif name in builds:
            wanted, name = True, f"{BUILDS[builds.index(name)]}, {shape}"
        else:
            wanted, name = shape == ONE_CORE, name.replace("parexp-singly", "our single requests")
        facts = {"entry": name, "version": row["version"], "timing": row["timing"], "task": task}
        samples = {"round": series.rounds, "seconds": series.values}
        tables += [pd.DataFrame(samples | facts)] if wanted else []
    return pd.concat(tables)


@dataclass(frozen=True)
class Race:
    """The samples of one row in one run of `make bench`. Ratios are taken within rounds."""

    samples: pd.DataFrame

    @classmethod
    def read(cls, out: Path, row: str) -> "Race | None":
        """From the folder of a run, if that has the row."""
        folders = (out / row, out / SIMULATED / row)
        tasks = sorted(task for folder in folders for task in folder.glob("*/"))
        return cls(pd.concat(map(_entries, tasks))) if tasks else None

    @cached_property
    def seconds(self) -> pd.DataFrame:
        """A column for each entry, and a line for each round."""
        return self.samples.pivot_table("seconds", ["task", "round"], "entry")

    @property
    def simulated(self) -> bool:
        return "simulated" in set(self.samples["timing"])

    def median(self, entry: str) -> float:
        """An entry's median time."""
        return float(self.seconds[entry].median())

    def ratio(self, over: str, entry: str) -> Estimate:
        """How many times faster `entry` is, in the rounds that both took part in."""
        return median_interval((self.seconds[over] / self.seconds[entry]).dropna().to_numpy())

    @cached_property
    def rival(self) -> str | None:
        """The fastest entry that is neither one of SHAPES nor of BUILDS."""
        others = [name for name in self.seconds.columns if not name.startswith((*SHAPES, *BUILDS))]
        return min(others, key=self.median, default=None)

    @property
    def wide_shapes(self) -> list[str]:
        """Those of parexp's entries that had more than one core."""
        return [shape for shape in (RANKS, THREADS) if shape in self.seconds]

    def version(self, entry: str) -> str:
        """A library's version, or nothing."""
        found = self.samples.loc[self.samples["entry"] == entry, "version"]
        return "" if entry.startswith(("our ", "version ")) else str(found.iloc[0])
