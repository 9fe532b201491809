"""Speedups over one baseline, and that baseline's name for an axis or a column."""

import math
import re
from dataclasses import dataclass

import pandas as pd

from parexp.figures.series import cores, first, methods
from parexp.stats import Estimate, Row, Summary, estimate_of, rows, select
from parexp.stats.contender import PROBLEM, has_free_method
from parexp.stats.intervals import quotient
from parexp.stats.summary import NO_ROW

FASTEST_LIBRARY = "the fastest library"
FASTEST_SERIAL = "parexp's fastest method"
RATIO = ["speedup", "speedup_low", "speedup_high"]


@dataclass(frozen=True)
class Baseline:
    """Rows that may be the baseline. `name` is for when different ones serve different cases."""

    candidates: pd.DataFrame
    name: str


@dataclass(frozen=True)
class Speedups:
    """Rows whose `speedup` is over the row in `over`, with its name and a note for the caption."""

    table: pd.DataFrame
    name: str
    note: str


def without_window(method: str) -> str:
    """A method's label without the window width, which the planner varies with the size."""
    return re.sub(r" w=\d+", "", method)


def usual_baseline(table: pd.DataFrame) -> Baseline:
    """The fastest library among some rows, or else parexp's fastest serial method."""
    if len(libraries := select(table, role="library")):
        return Baseline(libraries, FASTEST_LIBRARY)
    return Baseline(select(methods(table), ranks=1, threads=1), FASTEST_SERIAL)


def shared_serial_name(table: pd.DataFrame) -> str:
    """What the column `speedup` is over, if that is one method for each case; otherwise empty."""
    table = table[table["baseline"] != ""]
    names = table["baseline"].map(without_window)
    if names.nunique() == 1:
        return str(names.iloc[0])
    if len(table) and has_free_method(first(table)):
        return FASTEST_SERIAL
    if len(table) and table["chosen"].all():
        return "auto's method"
    return "the serial method" if (names.groupby(table["case"]).nunique() == 1).all() else ""


def _problem(row: Row) -> tuple[object, ...]:
    # One rank is never oversubscribed, so an oversubscribed row's baseline may be measured.
    return (row["timing"] == "simulated", *(row[name] for name in PROBLEM))


def ratio(summary: Summary, index: int, over: int) -> tuple[Estimate, bool]:
    """One row's speedup over another, and whether the two shared rounds."""
    if index == over:
        return Estimate(1, 1, 1), True
    if not math.isnan((paired := summary.speedup(index, over)).value):
        return paired, True
    theirs, ours = (estimate_of(row, "median") for row in rows(summary.table.loc[[over, index]]))
    return quotient(theirs, ours), False


def over_baseline(summary: Summary, table: pd.DataFrame, baseline: Baseline) -> Speedups:
    """Each row's speedup over its problem's baseline: the fastest of those on the fewest cores."""
    listed = zip(baseline.candidates.index, rows(baseline.candidates), strict=True)
    best: dict[tuple[object, ...], tuple[int, Row]] = {}
    for index, row in sorted(
        listed, key=lambda c: (c[1]["ranks"] * c[1]["threads"], c[1]["median"])
    ):
        best.setdefault(_problem(row), (index, row))
    estimates, pointers, used, unpaired = [], [], [], 0
    for index, row in zip(table.index, rows(table), strict=True):
        over, other = best.get(_problem(row), (NO_ROW, {}))
        estimate, paired = ratio(summary, index, over) if other else (Estimate(math.nan), True)
        estimates.append(estimate)
        pointers.append(over)
        unpaired += not paired
        if other:
            used.append((without_window(other["method"]), cores(other)))
    names, teams = (list(dict.fromkeys(key[part] for key in used)) for part in (0, 1))
    name = f"{names[0] if len(names) == 1 else baseline.name} on {' or '.join(teams)}"
    note = f" The baseline is {' or '.join(names)}, whichever is faster in each case." * (
        len(names) > 1
    )
    if unpaired:
        note += (
            f" {unpaired} of the speedups compare separate launches, and so take in the "
            "machine's drift."
        )
    values = {column: [e[end] for e in estimates] for end, column in enumerate(RATIO)}
    return Speedups(table.assign(over=pointers, **values), name if used else "", note)
