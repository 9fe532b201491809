"""Speedups over one baseline, and that baseline's name for an axis or a column."""

import math
from typing import NamedTuple

import pandas as pd

from parexp.records.work import Row
from parexp.stats.contender import PROBLEM, methods, rows, select
from parexp.stats.intervals import Estimate
from parexp.stats.summary import NO_ROW, Summary, derived_from
from parexp.stats.words import baseline_words, team_words

FASTEST_LIBRARY = "the fastest library"
FASTEST_SERIAL = "parexp's fastest method"


class Baseline(NamedTuple):
    """Rows that may be the baseline. `name` is for when different ones serve different cases."""

    candidates: pd.DataFrame
    name: str


class Speedups(NamedTuple):
    """Rows whose `speedup` and what follows from it are over the row in `over`, with its name and a
    note for the caption."""

    table: pd.DataFrame
    name: str
    note: str


def usual_baseline(table: pd.DataFrame) -> Baseline:
    """The fastest library among some rows, or else parexp's fastest serial method."""
    if len(libraries := select(table, role="library")):
        return Baseline(libraries, FASTEST_LIBRARY)
    return Baseline(select(methods(table), offered=1), FASTEST_SERIAL)


def _problem(row: Row) -> tuple[object, ...]:
    # One rank is never oversubscribed, so an oversubscribed row's baseline may be measured.
    return (row["timing"] == "simulated", *(row[name] for name in PROBLEM))


def over_baseline(summary: Summary, table: pd.DataFrame, baseline: Baseline) -> Speedups:
    """Each row's speedup over its problem's baseline: the fastest of those on the fewest cores."""
    best: dict[tuple[object, ...], Row] = {}
    for row in rows(baseline.candidates.sort_values(["offered", "median"])):
        best.setdefault(_problem(row), row)
    ratios, used, unpaired = [], [], 0
    for row in rows(table):
        estimate, other = Estimate(math.nan), best.get(_problem(row), {})
        if other:
            estimate, paired = summary.ratio(row["row"], other["row"])
            unpaired += not paired
            used.append(other)
        ratios.append(
            estimate.as_columns("speedup")
            | derived_from(estimate.value, row["processors"] / other.get("processors", 1))
            | {"over": other.get("row", NO_ROW), "baseline": other.get("method", "")}
        )
    names = list(dict.fromkeys(map(baseline_words, used)))
    teams = dict.fromkeys(map(team_words, used))
    name = f"{names[0] if len(names) == 1 else baseline.name} on {' or '.join(teams)}"
    note = ""
    if names[1:]:
        note += f" The baseline is {' or '.join(names)}, whichever is faster in each case."
    if unpaired:
        note += (
            f" {unpaired} of the speedups compare separate launches, and so take in the "
            "machine's drift."
        )
    columns = {str(name): cells for name, cells in pd.DataFrame(ratios).to_dict("list").items()}
    return Speedups(table.assign(**columns), name if used else "", note)
