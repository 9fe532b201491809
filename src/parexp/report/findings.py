"""What a run found, in a few plain sentences. Only measured times count."""

import math

import pandas as pd

from parexp.records.manifest import missing_library_notes
from parexp.records.work import PLAIN
from parexp.report.tables import listed
from parexp.stats import Estimate, Row, Summary, estimate_of, rows, select
from parexp.stats.contender import (
    PROBLEM,
    case_label,
    fastest,
    first,
    library_label,
    method_label,
    methods,
    nearest_usual_size,
    parts,
)
from parexp.stats.scaling import CHAINLESS, strong_scaling
from parexp.stats.summary import NO_ROW
from parexp.units import duration


def as_fast_as(ratio: Estimate) -> str:
    """A speedup as the words that go before its baseline."""
    if math.isnan(ratio.low) or ratio.side_of(1):
        return f"{Estimate(ratio.value)} times as fast as"
    return f"not clearly faster or slower ({ratio}) than"


def _compared(ratio: Estimate) -> str:
    """As `as_fast_as`, but a loss and a ratio without an interval are called what they are."""
    if math.isnan(ratio.low):
        return f"perhaps (from too few rounds) {as_fast_as(ratio)}"
    if ratio.side_of(1) < 0:
        return f"slower, at {Estimate(ratio.value)} of the speed, than"
    return as_fast_as(ratio)


def _in_words(label: str) -> str:
    """A case's label as a part of a sentence: `modexp at 2048 bits (batch 64)`."""
    case, _, details = label.partition(", ")
    case = case.replace(" ", " on " if case.startswith("kP") else " at ", 1)
    return f"{case} ({details})" if details else case


def _usual_problem(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the problem whose size is nearest to the usual one."""
    return parts(nearest_usual_size(table), PROBLEM)[0]


def _more_cores(summary: Summary, table: pd.DataFrame, alone: Row) -> str:
    """What the fewest further cores added, among the methods that shared rounds with `alone`."""
    several = table[table["offered"] > 1].sort_values(["offered", "median"])
    if not (row := summary.first_paired(alone, rows(several))[0]):
        return ""
    cores = "a second core" if row["offered"] == 2 else f"{row['offered']} cores"
    if row["processors"] == 1:
        return f" Offered {cores}, parexp stayed on one, as it expected no parallel speedup."
    speedup = summary.speedup(row["row"], alone["row"])
    return f" With {cores}, parexp is {_compared(speedup)} with one."


def _fastest_method(summary: Summary, table: pd.DataFrame) -> list[str]:
    """The fastest method on one core, against the library and against more cores."""
    table = _usual_problem(table)
    alone = select(table, offered=1).nsmallest(1, "median")
    if alone.empty:
        return []
    row = first(alone)
    text = (
        f"For {_in_words(case_label(row))}, parexp's fastest method on one core "
        f"({method_label(row, ('recoding', 'window'))} on the {row['kernel']} kernel) takes "
        f"{duration(row['median'])}."
    )
    if row["library"]:
        ratio = _compared(estimate_of(row, "library_speedup"))
        text += f" That is {ratio} {library_label(row)}, the fastest library installed here."
    return [text + _more_cores(summary, table, row)]


def _chain_limit(summary: Summary, row: Row) -> str:
    """The most that any partition could give, unless noise has put that below what one gave."""
    if row["chain_row"] == NO_ROW:
        return ""
    limit = summary.speedup(row["chain_row"], row["baseline_row"])
    if math.isnan(limit.low) or limit.value < max(1, row["speedup"]):
        return ""
    return (
        " The squarings must follow one another, which limits any number of ranks to about "
        f"{Estimate(limit.value)}."
    )


def _lara(summary: Summary, table: pd.DataFrame) -> list[str]:
    """The balanced partition under the binary method, as in the paper."""
    binary = select(table, workload="modexp", recoding="binary", threads=1)
    planned = select(binary, schedule="balanced").dropna(subset=["phi", "paper_ranks"])
    if planned.empty:
        return []
    split = planned[(planned["baseline"] != "") & (planned["part_ends"].map(len) > 1)]
    row = fastest(_usual_problem(split if len(split) else planned))
    text = (
        f"Lara's plan cuts the exponent into parts of equal cost. For {_in_words(case_label(row))} "
        f"on the {row['kernel']} kernel, a multiplication costs φ = {row['phi']:.2f} squarings, so "
        f"the paper's formula asks for {row['paper_ranks']:.0f} ranks."
    )
    if split.empty:
        return [f"{text} This run did not measure their parallel speedup."]
    cuts = [f"{cut:.0f}" for cut in row["part_ends"][:-1]]
    text += (
        f" On {row['ranks']} ranks the plan cuts at bit{'s' * bool(cuts[1:])} {listed(cuts)}, and "
        f"is {_compared(estimate_of(row, 'speedup'))} on one."
    )
    same = {name: row[name] for name in (*PROBLEM, "ranks", "kernel")}
    for equal in rows(select(binary, schedule="uniform", **same).dropna(subset="speedup").head(1)):
        text += f" Parts of equal length give {Estimate(equal['speedup'])}."
    return [text + _chain_limit(summary, row)]


def _chainless(summary: Summary) -> list[str]:
    """What the fewest and the most ranks gave to each kind of work that has independent parts."""
    points = select(strong_scaling(summary), timing="measured", kind=CHAINLESS)
    points = points[points["ranks"] > 1].dropna(subset="speedup")
    sentences = []
    for line in parts(points, ["workload", "series"]):
        speedups = (
            f"{row['ranks']} ranks are {_compared(estimate_of(row, 'speedup'))} one"
            for row in rows(line.iloc[sorted({0, len(line) - 1})])
        )
        sentences.append(f"For {_in_words(first(line)['problem'])}, {', and '.join(speedups)}.")
    opening = "Some work splits into parts that do not wait for one another."
    return [" ".join([opening, *sentences])] if sentences else []


def _cautions(summary: Summary) -> list[str]:
    """What the reader must know before trusting the other sentences."""
    measured = select(summary.table, timing="measured")
    cautions = []
    if busy := summary.run.busy_note:
        cautions.append(
            f"{busy} That distorts these numbers, above all those for several cores, so measure "
            "again when it is quiet."
        )
    if measured["offered"].max() == 1:
        cautions.append("This run had one core, so it cannot show what a second would add.")
    return cautions + missing_library_notes(summary.run.launches)


def findings(summary: Summary) -> list[str]:
    """A short paragraph on each finding that the run has the samples for."""
    measured = select(methods(summary.table), timing="measured", batch=1, **PLAIN)
    if summary.table["machine"].nunique() > 1:  # the sentences speak of "here"
        return []
    workloads = parts(select(measured, workload=["modexp", "kp"]), ["workload"])
    workloads.sort(key=lambda table: first(table)["workload"] != "modexp")
    found = [text for table in workloads for text in _fastest_method(summary, table)]
    found += _lara(summary, measured) + _chainless(summary)
    return found and found + _cautions(summary)
