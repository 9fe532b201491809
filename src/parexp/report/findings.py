"""What a run found, in a few plain sentences. Only measured times count."""

import math
import warnings

import pandas as pd

from parexp.errors import InputError
from parexp.figures.series import fastest, first, methods
from parexp.records.busy import was_busy
from parexp.records.manifest import Launch, RecordWarning, missing_peer_notes
from parexp.stats import Estimate, Row, Summary, case_label, estimate_of, rows, select
from parexp.stats.contender import PLAIN, PROBLEM, library_label, method_label, parts
from parexp.stats.scaling import CHAINLESS, has_chainless_work, strong_scaling
from parexp.stats.summary import NO_ROW
from parexp.units import duration

_USUAL_BITS = {"modexp": 2048, "kp": 256}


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
    distance = (table["bits"] - table["workload"].map(_USUAL_BITS)).abs()
    return parts(table[distance == distance.min()], PROBLEM)[0]


def _more_cores(summary: Summary, table: pd.DataFrame, alone: int) -> str:
    """What the fewest further cores added, among the methods that shared rounds with `alone`."""
    gains = [summary.speedup(index, alone).value for index in table.index]
    table = table.assign(offered=table["ranks"] * table["threads"], gain=gains)
    table = table[table["offered"] > 1].dropna(subset="gain")
    if table.empty:
        return ""
    best = table.nsmallest(1, ["offered", "median"])
    row = first(best)
    cores = "a second core" if row["offered"] == 2 else f"{row['offered']} cores"
    if row["processors"] == 1:
        return f" Offered {cores}, parexp stayed on one, as it expected no gain."
    return f" With {cores}, parexp is {_compared(summary.speedup(best.index[0], alone))} with one."


def _fastest_method(summary: Summary, table: pd.DataFrame) -> list[str]:
    """The fastest method on one core, against the library and against more cores."""
    table = _usual_problem(table)
    alone = select(table, ranks=1, threads=1).nsmallest(1, "median")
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
    return [text + _more_cores(summary, table, alone.index[0])]


def _cuts(row: Row) -> str:
    *rest, last = (f"{cut:.0f}" for cut in row["part_ends"][:-1])
    return f"bits {', '.join(rest)} and {last}" if rest else f"bit {last}"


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
        return [f"{text} This run did not measure what they would gain."]
    text += (
        f" On {row['ranks']} ranks the plan cuts at {_cuts(row)}, and is "
        f"{_compared(estimate_of(row, 'speedup'))} on one."
    )
    same = {name: row[name] for name in (*PROBLEM, "ranks", "kernel")}
    for equal in rows(select(binary, schedule="uniform", **same).dropna(subset="speedup").head(1)):
        text += f" Parts of equal length give {Estimate(equal['speedup'])}."
    return [text + _chain_limit(summary, row)]


def _chainless(summary: Summary) -> list[str]:
    """What the fewest and the most ranks gave to each kind of work that has independent parts."""
    if not has_chainless_work(summary):
        return []
    points = select(strong_scaling(summary), timing="measured", kind=CHAINLESS)
    points = points[points["ranks"] > 1].dropna(subset="speedup")
    sentences = []
    for line in parts(points, ["workload", "series"]):
        gains = (
            f"{row['ranks']} ranks are {_compared(estimate_of(row, 'speedup'))} one"
            for row in rows(line.iloc[sorted({0, len(line) - 1})])
        )
        sentences.append(f"For {_in_words(first(line)['problem'])}, {', and '.join(gains)}.")
    opening = "Some work splits into parts that do not wait for one another."
    return [" ".join([opening, *sentences])] if sentences else []


def _was_busy(launch: Launch) -> bool:
    try:
        return was_busy(launch.folder)
    except InputError as damage:  # the samples are still worth a report
        warnings.warn(str(damage), RecordWarning, stacklevel=1)
        return False


def _cautions(summary: Summary) -> list[str]:
    """What the reader must know before trusting the other sentences."""
    measured = select(summary.table, timing="measured")
    cautions = []
    if busy := sum(map(_was_busy, summary.run.launches)):
        cautions.append(
            f"Other programs kept this machine busy during {busy} of {len(summary.run.launches)} "
            "launches. That distorts these numbers, above all those for several cores, so measure "
            "again when it is quiet."
        )
    if (measured["ranks"] * measured["threads"]).max() == 1:
        cautions.append("This run had one core, so it cannot show what a second would add.")
    return cautions + missing_peer_notes(summary.run.launches)


def findings(summary: Summary) -> list[str]:
    """A short paragraph on each finding that the run has the samples for."""
    measured = select(methods(summary.table), timing="measured", batch=1, **PLAIN)
    if summary.table["machine"].nunique() > 1:  # the sentences speak of "here"
        return []
    workloads = parts(select(measured, workload=list(_USUAL_BITS)), ["workload"])
    workloads.sort(key=lambda table: first(table)["workload"] != "modexp")
    found = [text for table in workloads for text in _fastest_method(summary, table)]
    found += _lara(summary, measured) + _chainless(summary)
    return found and found + _cautions(summary)
