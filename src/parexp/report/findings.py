"""What a run found, in a few plain sentences. Only measured times count."""

import math

import pandas as pd

from parexp.figures.series import fastest, first, methods
from parexp.stats import Estimate, Row, Summary, case_label, estimate_of, rows, select
from parexp.stats.contender import PLAIN, PROBLEM, library_label, parts
from parexp.stats.scaling import CHAINLESS, strong_scaling
from parexp.units import duration

_USUAL_BITS = {"modexp": 2048, "kp": 256}


def as_fast_as(ratio: Estimate) -> str:
    """A speedup as the words that go before its baseline."""
    if math.isnan(ratio.low) or ratio.side_of(1):
        return f"{Estimate(ratio.value)} times as fast as"
    return f"not clearly faster or slower ({ratio}) than"


def _usual_problem(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the problem whose size is nearest to the usual one."""
    distance = (table["bits"] - table["workload"].map(_USUAL_BITS)).abs()
    return parts(table[distance == distance.min()], PROBLEM)[0]


def _more_cores(summary: Summary, table: pd.DataFrame, alone: int) -> str:
    offered = table["ranks"] * table["threads"]
    if offered.max() == 1:
        return ""
    count = offered[offered > 1].min()
    best = table[offered == count].nsmallest(1, "median")
    cores = "a second core" if count == 2 else f"{count} cores"
    if first(best)["processors"] == 1:
        return f" Offered {cores}, parexp stayed on one, as it expected no gain."
    return f" With {cores} it is {as_fast_as(summary.speedup(best.index[0], alone))} with one."


def _fastest_method(summary: Summary, table: pd.DataFrame) -> list[str]:
    """The fastest method on one core, against the library and against more cores."""
    automatic = select(table, chosen=True)
    table = _usual_problem(automatic if len(automatic) else table)
    alone = select(table, ranks=1, threads=1).nsmallest(1, "median")
    if alone.empty:
        return []
    row = first(alone)
    text = (
        f"For {case_label(row)}, parexp's fastest method on one core is "
        f"{row['method'].removeprefix('serial ')}, at {duration(row['median'])}."
    )
    if row["library"]:
        ratio = as_fast_as(estimate_of(row, "library_speedup"))
        text += f" That is {ratio} {library_label(row)}, the fastest library here."
    return [text + _more_cores(summary, table, alone.index[0])]


def _cuts(row: Row) -> str:
    *rest, last = (f"{cut:.0f}" for cut in row["part_ends"][:-1])
    return f"bits {', '.join(rest)} and {last}" if rest else f"bit {last}"


def _lara(table: pd.DataFrame) -> list[str]:
    """The balanced partition under the binary method, as in the paper."""
    split = select(table, workload="modexp", recoding="binary", threads=1)
    split = split[(split["baseline"] != "") & (split["ranks"] > 1)]
    planned = select(split, schedule="balanced").dropna(subset=["phi", "paper_ranks"])
    planned = planned[planned["part_ends"].map(len) > 1]
    if planned.empty:
        return []
    row = fastest(_usual_problem(planned))
    text = (
        f"Lara's plan for {case_label(row)}: on the {row['kernel']} kernel a product costs "
        f"φ = {row['phi']:.2f} squarings, so the paper's formula asks for "
        f"{row['paper_ranks']:.0f} ranks. On {row['ranks']} ranks it cuts the exponent at "
        f"{_cuts(row)}, and is {as_fast_as(estimate_of(row, 'speedup'))} on one."
    )
    same = {name: row[name] for name in (*PROBLEM, "ranks", "kernel")}
    for equal in rows(select(split, schedule="uniform", **same).head(1)):
        text += f" Equal parts give {Estimate(equal['speedup'])}."
    return [f"{text} More ranks add little, because the squarings must follow one another."]


def _chainless(summary: Summary) -> list[str]:
    points = select(strong_scaling(summary), timing="measured", kind=CHAINLESS)
    sentences = []
    for line in parts(points.dropna(subset=["speedup"]), ["machine", "workload", "series"]):
        if (row := rows(line)[-1])["ranks"] > 1:
            sentences.append(
                f"For {row['problem']}, {row['ranks']} ranks "
                f"are {as_fast_as(estimate_of(row, 'speedup'))} one, an efficiency of "
                f"{row['efficiency']:.0%}."
            )
    opening = "Some work has no single chain of squarings, and splits into independent parts."
    return [" ".join([opening, *sentences])] if sentences else []


def findings(summary: Summary) -> list[str]:
    """A short paragraph on each finding that the run has the samples for."""
    measured = select(methods(summary.table), timing="measured", batch=1, **PLAIN)
    if summary.table["machine"].nunique() > 1:  # the sentences speak of "here"
        return []
    workloads = parts(select(measured, workload=list(_USUAL_BITS)), ["workload"])
    workloads.sort(key=lambda table: first(table)["workload"] != "modexp")
    fastest_methods = [text for table in workloads for text in _fastest_method(summary, table)]
    return [*fastest_methods, *_lara(measured), *_chainless(summary)]
