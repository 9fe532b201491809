"""Strong and weak scaling: what more ranks gave each kind of work, over its own one-rank time."""

import math

import pandas as pd

from parexp.stats.contender import PLAIN, PROBLEM, Row, case_label, parts, rows, select, work_label
from parexp.stats.intervals import Estimate, quotient
from parexp.stats.summary import NO_ROW, Summary, estimate_of

PARTITIONS = ("uniform", "balanced", "pipeline")
# Work whose parts do not wait for one another's squarings or doublings.
CHAINLESS = ("fixed_base", "terms", "primes", "batch")
COLUMNS = (
    *(
        "kind",
        "series",
        "problem",
        "machine",
        "timing",
        "workload",
        "ranks",
        "processors",
        "median",
    ),
    *(name + end for name in ("speedup", "efficiency") for end in ("", "_low", "_high")),
)
_SETTING = ("machine", "timing", "workload")


def has_chainless_work(summary: Summary) -> bool:
    """Whether a run has any of the work that the figures and tables of scaling are about."""
    return len(select(summary.table, batch=1, **PLAIN)) < len(summary.table)


def kind_of(row: Row) -> str:
    """One of CHAINLESS, or `single` for one plain power or multiple."""
    plain = PLAIN | {"batch": 1}
    return next((name for name in CHAINLESS if row[name] != plain[name]), "single")


def _own_rows(summary: Summary) -> pd.DataFrame:
    """parexp's methods on ranks of one thread, each with its kind and its amount of work."""
    table = select(summary.table, role="parexp", threads=1, workload=["modexp", "kp"])
    table = table[table["schedule"] != "chain"]
    work = table["batch"] * table["terms"] * table["exponent_bits"].clip(lower=1).astype(float)
    return table.assign(kind=[kind_of(row) for row in rows(table)], work=work)


def _one_per_count(table: pd.DataFrame) -> pd.DataFrame:
    """For each rank count, what `auto` chose, or else the fastest row."""
    ordered = table.sort_values(["ranks", "chosen", "median"], ascending=[True, False, True])
    return ordered.drop_duplicates("ranks")


def _widest(candidates: list[pd.DataFrame]) -> pd.DataFrame:
    """The table with the most rank counts, and of those the one that takes longest."""
    return max(candidates, key=lambda t: (t["ranks"].nunique(), (t["median"] * t["batch"]).max()))


def _point(row: Row, series: str, speedup: Estimate, efficiency: Estimate) -> Row:
    ratios = dict(zip(COLUMNS[-6:], (*speedup, *efficiency), strict=True))
    return row | {"series": series, "problem": case_label(row)} | ratios


def _series_label(row: Row, partition: str = "") -> str:
    """The kind of work and then its sizes, without the workload, which a whole figure shares."""
    sizes = case_label(row | PLAIN).partition(" ")[2]
    kind = f"{partition}, {row['recoding']}" if partition else work_label(row)
    return f"{kind}: {sizes}" if kind else sizes


def _over_one_rank(summary: Summary, index: int, one_rank: pd.DataFrame) -> Estimate:
    """A row's speedup over the fastest of these that shared rounds with it.

    A plan may differ between launches, so the fastest of all may not have.
    """
    speedups = (summary.speedup(index, other) for other in one_rank.sort_values("median").index)
    return next((found for found in speedups if not math.isnan(found.value)), Estimate(math.nan))


def _strong_series(
    summary: Summary, table: pd.DataFrame, one_rank: pd.DataFrame, name: str = ""
) -> list[Row]:
    """The rows on several ranks, over the fastest of those on one."""
    several = _one_per_count(table[table["ranks"] > 1])
    if several.empty or one_rank.empty:
        return []
    line = pd.concat([one_rank.nsmallest(1, "median"), several])
    points = []
    for index, row in zip(line.index, rows(line), strict=True):
        speedup = _over_one_rank(summary, index, one_rank)
        efficiency = Estimate(*(value / row["ranks"] for value in speedup))
        series = _series_label(row, name)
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
    for own in parts(_own_rows(summary), _SETTING):
        for name in PARTITIONS:
            points += _partition_series(summary, own, name)
        for kind in CHAINLESS:
            if problems := parts(select(own, kind=kind), PROBLEM):
                table = _widest(problems)
                points += _strong_series(summary, table, select(table, ranks=1))
    return pd.DataFrame(points, columns=list(COLUMNS))


def _weak_series(summary: Summary, own: pd.DataFrame, line: pd.DataFrame) -> list[Row]:
    first = rows(line)[0]
    points = []
    for index, row in zip(line.index, rows(line), strict=True):
        alone = select(own, ranks=1, **{name: row[name] for name in PROBLEM})
        speedup, efficiency = Estimate(1, 1, 1), Estimate(1, 1, 1)
        if row["ranks"] > 1:
            speedup = _over_one_rank(summary, index, alone)
            per_request = quotient(estimate_of(first, "median"), estimate_of(row, "median"))
            efficiency = Estimate(*(end * first["batch"] / row["batch"] for end in per_request))
        points.append(_point(row, _series_label(first), speedup, efficiency))
    return points


def weak_scaling(summary: Summary) -> pd.DataFrame:
    """Work that grows with the rank count: a row for each series and rank count.

    `speedup` is over one rank doing all of the grown work. `efficiency` is the time of one share
    on one rank over that of p shares on p ranks.
    """
    points = []
    for own in parts(_own_rows(summary), _SETTING):
        for kind in parts(own.assign(share=own["work"] / own["ranks"]), ["kind"]):
            shares = parts(kind, ["case", "density", "moduli", "primes", "share"])
            lines = [line for line in map(_one_per_count, shares) if line["ranks"].iloc[0] == 1]
            if lines and len(line := _widest(lines)) > 1:
                points += _weak_series(summary, own, line)
    return pd.DataFrame(points, columns=list(COLUMNS))
