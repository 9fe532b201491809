"""The one table that an author asks for, with her methods, baseline and columns."""

import math
import re
from collections.abc import Mapping

import pandas as pd

from parexp.errors import InputError
from parexp.records import PathLike
from parexp.report.tables import Table, number, share
from parexp.stats import Row, Summary, contender, estimate_of, rows
from parexp.stats.baseline import Speedups, over_baseline
from parexp.stats.contender import PROBLEM, case_label, method_label, no_chains, varying
from parexp.stats.selection import Names, choose, names_in, one_of
from parexp.stats.summary import COLUMNS
from parexp.units import time_unit

_TIMES = {
    **{"median": "Median", "median_low": "Median, low", "median_high": "Median, high"},
    **{"min": "Min", "mean": "Mean", "std": "SD", "p99": "p99", "latency": "Latency"},
    **{"predicted_seconds": "Predicted", "table_seconds": "Table"},
}
_RATIOS = ("speedup", "library_speedup")
_PARALLEL = ("efficiency", "karp_flatt", "model_speedup")
_OWN = "the same method on one core"
_SHARES = ("chain_share", "efficiency")
_TITLES = {"library_speedup": "Over library", "karp_flatt": "Karp-Flatt", "phi": "φ"}
_TITLES |= {"throughput": "Requests per second", "processors_time2": "p×t² (s²)"}


def _title(column: str, titles: Mapping[str, str]) -> str:
    return titles.get(column, column.replace("_", " ").capitalize())


def _keys(table: pd.DataFrame) -> list[str]:
    """The columns that tell these rows apart."""
    differ = list(varying(table, ("machine", "timing")))
    differ += ["case"] * (len({case_label(row) for row in rows(table)}) > 1)
    return [*differ, "method", *(n for n in ("ranks", "threads", "nodes") if table[n].max() > 1)]


def _cell(row: Row, column: str, scale: float) -> str:
    value = row[column]
    if isinstance(value, float) and math.isnan(value):
        return "–"
    if column in _RATIOS:
        pointer = "over" if column == "speedup" else "library_row"
        return "1" if row[pointer] == row["row"] else str(estimate_of(row, column))
    if column in _SHARES:
        return share(value)
    if column in _TIMES:
        return number(value * scale)
    if isinstance(value, float):
        return f"{value:.0f}" if column.endswith("_ranks") else number(value)
    return str(value) or "–"


def _short_names(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Methods and cases without what all have in common, and that in words for the caption."""
    ours, listed = contender.methods(table), rows(table)
    shared = [axis for axis in ("recoding", "kernel", "coords") if ours[axis].nunique() == 1]
    shown = tuple(dict.fromkeys(("schedule", *varying(ours))))
    common = method_label(rows(ours)[0], tuple(shared)) if len(ours) else ""
    names = [r["method"] if r["schedule"] == "chain" else method_label(r, shown) for r in listed]
    cases = [case_label(row) for row in listed]
    said = [cases[0]] if len(set(cases)) == 1 else []
    if not said and table["workload"].nunique() == 1:
        said, cases = [cases[0].partition(" ")[0]], [case.partition(" ")[2] for case in cases]
    if table["timing"].nunique() == 1:
        said.append(listed[0]["timing"])
    text = ", ".join(said) or "Times"
    if table["machine"].nunique() == 1:
        text += f" on {listed[0]['machine']}"
    text += "." + f" parexp's rows are all {common}." * bool(common)
    return table.assign(method=names, case=cases), text


def tabulate(
    results: Summary | PathLike,
    *,
    columns: Names = (),
    methods: Names = (),
    baseline: str | None = None,
    where: Mapping[str, object] | None = None,
    caption: str | None = None,
    label: str | None = None,
) -> Table:
    """One table from a summary or a folder of records, as `parexp table` prints it.

    `columns` are the summary's. By default they are those that tell the rows apart, the median and
    the speedup. `methods`, `baseline` and `where` are as for `parexp.figures.plot`. The speedup and
    the columns that follow from it, such as `efficiency`, share one baseline; if those are asked
    for and none is named, it is the same method on one core.
    """
    if label and not re.fullmatch(r"[A-Za-z0-9:._+/-]+", label):
        raise InputError(f"--label {label[:80]!r} may have only letters, digits and : . _ + / -")
    wanted = [one_of("--columns", name, COLUMNS) for name in names_in(columns)]
    summary, chosen, over = choose(results, methods, baseline, where or {})
    table = chosen if names_in(methods) else no_chains(chosen)
    # Cases keep the summary's order, and within each the methods keep the author's.
    case = summary.table.groupby(["timing", *PROBLEM], sort=False).ngroup()
    table = table.loc[case[table.index].sort_values(kind="stable").index]
    if baseline or not {*wanted} & {*_PARALLEL}:
        found = over_baseline(summary, table, over)
        model = found.table["model_speedup"] * found.table["speedup"] / table["speedup"]
        found = found._replace(table=found.table.assign(model_speedup=model))
    else:
        found = Speedups(table.assign(over=table["baseline_row"]), _OWN, "")
    wanted = wanted or [*_keys(table), "median", *["speedup"] * bool(found.name)]
    if left_out := [n for n in ("timing", "machine") if n in _keys(table) and n not in wanted]:
        raise InputError(
            f"the rows differ in {left_out[0]}. Add it to --columns, or choose one with --where"
        )
    table, said = _short_names(found.table)
    scale, unit = time_unit(table["median"].min())
    titles = _TITLES | {name: f"{title} ({unit})" for name, title in _TIMES.items()}
    if "library_speedup" in wanted:  # beside a second baseline, each ratio says which is its own
        titles |= {
            n: f"{_title(n, titles)}, over {'serial' if found.name == _OWN else 'baseline'}"
            for n in ("speedup", *_PARALLEL)
        }
    cells = pd.DataFrame(
        [[_cell(row, column, scale) for column in wanted] for row in rows(table)],
        columns=[_title(name, titles) for name in wanted],
    )
    said += " Times are per request."
    if {"speedup", *_PARALLEL} & {*wanted} and found.name:
        also = " and efficiencies" * ("efficiency" in wanted)
        said += f" Speedups{also} are over {found.name}.{found.note}"
    said += " Brackets hold 95% intervals." * bool({*_RATIOS} & {*wanted})
    caption = f"{said} {summary.run.busy_note}".rstrip() if caption is None else caption
    words = [not pd.api.types.is_numeric_dtype(table[name]) for name in wanted]
    keys = [name in _keys(chosen) for name in wanted]
    text_columns, key_columns = ([*leading, False].index(False) for leading in (words, keys))
    return Table(
        "results", caption, cells, text_columns, label=label or "", key_columns=max(1, key_columns)
    )
