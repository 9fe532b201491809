"""Strong and weak scaling: what more ranks gave each kind of work, over its own one-rank time."""

import pandas as pd

from parexp.records.work import FORMS, PLAIN, Row, kind_of, work_label
from parexp.stats.contender import PROBLEM, case_label, methods, parts, rows, select
from parexp.stats.intervals import Estimate, interval_columns, quotient
from parexp.stats.summary import NO_ROW, Summary, estimate_of

PARTITIONS = ("uniform", "balanced", "pipeline")
# Work whose parts do not wait for one another's squarings or doublings.
CHAINLESS = (*PLAIN, *FORMS, "+".join(FORMS), "batch")
SETTING = ("machine", "timing", "workload")
_COLUMNS = [
    *("kind", "series", "problem", *SETTING, "ranks", "processors", "median"),
    *(*interval_columns("speedup"), *interval_columns("efficiency")),
]
# The amount of work is the product of these.
_GROWING = ("batch", "exponent_bits", "terms")


def _settings(summary: Summary) -> list[pd.DataFrame]:
    """parexp's methods on ranks of one thread, each with its kind of work, split by SETTING."""
    table = select(methods(summary.table), threads=1, workload=["modexp", "kp"])
    kinds = ["+".join(filter(row.get, FORMS)) or kind_of(row) for row in rows(table)]
    return parts(table.assign(kind=kinds), SETTING)


def _one_per_count(table: pd.DataFrame) -> pd.DataFrame:
    """For each rank count, what `auto` chose, or else the fastest row."""
    ordered = table.sort_values(["ranks", "chosen", "median"], ascending=[True, False, True])
    return ordered.drop_duplicates("ranks")


def _widest(candidates: list[pd.DataFrame]) -> pd.DataFrame:
    """The table with the most rank counts, and of those the one that takes longest."""
    return max(candidates, key=lambda t: (t["ranks"].nunique(), (t["median"] * t["batch"]).max()))


def _point(row: Row, series: str, speedup: Estimate, efficiency: Estimate) -> Row:
    ratios = speedup.as_columns("speedup") | efficiency.as_columns("efficiency")
    return row | {"series": series, "problem": case_label(row)} | ratios


def _series_label(row: Row, partition: str = "") -> str:
    """The kind of work and then its sizes, without the workload, which a whole figure shares."""
    sizes = case_label(row | PLAIN).partition(" ")[2]
    kind = f"{partition}, {row['recoding']}" if partition else work_label(row)
    return f"{kind}: {sizes}" if kind else sizes


def _over_one_rank(summary: Summary, row: Row, one_rank: pd.DataFrame) -> Estimate:
    """A row's speedup over the fastest of these that shared rounds with it.

    A plan may differ between launches, so the fastest of all may not have.
    """
    return summary.first_paired(row, rows(one_rank.sort_values("median")))[1]


def _strong_series(
    summary: Summary, table: pd.DataFrame, one_rank: pd.DataFrame, name: str = ""
) -> list[Row]:
    """The rows on several ranks, over the fastest of those on one."""
    several = _one_per_count(table[table["ranks"] > 1])
    if several.empty or one_rank.empty:
        return []
    points = []
    for row in rows(pd.concat([one_rank.nsmallest(1, "median"), several])):
        speedup, series = _over_one_rank(summary, row, one_rank), _series_label(row, name)
        efficiency = speedup.times(1 / row["ranks"])
        points.append(_point(row | {"kind": name or row["kind"]}, series, speedup, efficiency))
    return points


def _partition_series(summary: Summary, own: pd.DataFrame, name: str) -> list[Row]:
    """One of the papers' partitions, over the same arithmetic on one rank."""
    split = select(own, kind="single", schedule=name)
    split = split[(split["baseline_row"] != NO_ROW) & (split["ranks"] > 1)]
    if split.empty:
        return []
    as_printed = select(split, recoding="binary")
    split = _widest(parts(as_printed if len(as_printed) else split, [*PROBLEM, "recoding"]))
    return _strong_series(summary, split, own[own.index.isin(split["baseline_row"])], name)


def strong_scaling(summary: Summary) -> pd.DataFrame:
    """The same work on more ranks: a row for each series and rank count.

    Each of the papers' partitions and each kind of chainless work has one series, from the problem
    that ran on the most rank counts. `efficiency` is the speedup per rank offered, used or not.
    """
    points = []
    for own in _settings(summary):
        for name in PARTITIONS:
            points += _partition_series(summary, own, name)
        for kind in CHAINLESS:
            if problems := parts(select(own, kind=kind), PROBLEM):
                table = _widest(problems)
                points += _strong_series(summary, table, select(table, ranks=1))
    return pd.DataFrame(points, columns=_COLUMNS)


def _weak_series(summary: Summary, own: pd.DataFrame, line: pd.DataFrame) -> list[Row]:
    first = rows(line)[0]
    points = []
    for row in rows(line):
        alone = select(own, ranks=1, **{name: row[name] for name in PROBLEM})
        speedup, efficiency = Estimate(1, 1, 1), Estimate(1, 1, 1)
        if row["ranks"] > 1:
            speedup = _over_one_rank(summary, row, alone)
            per_request = quotient(estimate_of(first, "median"), estimate_of(row, "median"))
            efficiency = per_request.times(first["batch"] / row["batch"])
        points.append(_point(row, _series_label(first), speedup, efficiency))
    return points


def weak_scaling(summary: Summary) -> pd.DataFrame:
    """Work that grows with the rank count: a row for each series and rank count.

    `speedup` is over one rank doing all of the grown work. `efficiency` is the time of one share
    on one rank over that of p shares on p ranks.
    """
    points = []
    for own in _settings(summary):
        work = own[list(_GROWING)].clip(lower=1).astype(float).prod(axis=1)
        for kind in parts(own.assign(share=work / own["ranks"]), ["kind"]):
            shares = parts(kind, [name for name in (*PROBLEM, "share") if name not in _GROWING])
            lines = [line for line in map(_one_per_count, shares) if line["ranks"].iloc[0] == 1]
            if lines and len(line := _widest(lines)) > 1:
                points += _weak_series(summary, own, line)
    return pd.DataFrame(points, columns=_COLUMNS)


def worth_showing(points: pd.DataFrame, by: tuple[str, ...] = SETTING) -> list[pd.DataFrame]:
    """Points of scaling split by some columns, without parts that have only the papers' series."""
    return [part for part in parts(points, by) if part["kind"].isin(CHAINLESS).any()]
