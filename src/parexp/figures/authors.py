"""The one figure that an author asks for, with her methods, baseline, axes and size."""

from collections.abc import Mapping, Sequence

import pandas as pd

from parexp.errors import InputError
from parexp.figures.choices import dot_chart
from parexp.figures.ranks import rank_chart, rank_lines
from parexp.figures.series import X_LABELS, Line, Panel, keep_best
from parexp.figures.spans import lines_over, span_chart, with_growing_exponent
from parexp.figures.style import Chart
from parexp.records import PathLike
from parexp.stats import Summary
from parexp.stats.baseline import Speedups, over_baseline
from parexp.stats.contender import PROBLEM, first, no_chains, varying
from parexp.stats.selection import Names, choose, names_in, one_of, some
from parexp.stats.words import time_words

_MOST_SERIES = 12
_MOST_ROWS = 60
X_AXES = ("ranks", *X_LABELS, "method")


def _check_one_setting(table: pd.DataFrame, x: str) -> None:
    """A figure shows one machine and kind of timing, and problems that differ only along x."""
    differ = with_growing_exponent(table) if x == "bits" else table
    if "oversubscribed" in set(table["timing"]):  # its one-rank rows are measured
        differ = differ[(table["timing"] != "measured") | (table["offered"] > 1)]
    for column in varying(differ, ("timing", *PROBLEM)):
        if column != x.replace("bits", "case"):
            flag = "--case VALUE" if column == "case" else f"--where {column}=VALUE"
            raise InputError(
                f"one figure cannot mix rows that differ in {column}. Add {flag} with one of "
                f"{some(differ[column])}"
            )
    if x == "bits":
        cases = table.drop_duplicates("case")
        if len(alike := cases[cases.duplicated("bits", keep=False)]):
            raise InputError(f"{some(alike['case'])} share a size. List one per size with --case")


def _limited(lines: list[Line], named: bool) -> tuple[list[Line], str]:
    """Every series that the author named, or the best few if she named none."""
    if not named:
        return keep_best(lines)
    if len(lines) > _MOST_SERIES:
        raise InputError(
            f"--methods matches {len(lines)} series, and a figure can tell {_MOST_SERIES} apart. "
            "Add words to the names, as in 'balanced binary plain', or add --where ranks=COUNT"
        )
    return lines, ""


def _span_chart(found: Speedups, x: str, panels: Sequence[str], named: bool) -> Chart:
    table = no_chains(found.table)
    if table[x].nunique() < 2 or table[x].min() <= 0:
        raise InputError(f"these rows do not differ in {x}. Try --x ranks or --x method")
    others = table["implementation"][(table["row"] != table["over"]) | (table["role"] == "parexp")]
    if "time" not in panels and len(others):  # the axis names the baseline, a line at 1
        table = table[table["implementation"].isin(others)]
    lines, note = _limited(lines_over(table, x), named)
    if "speedup" in panels:
        note += f" Every speedup is over {found.name}.{found.note}"
    shown = {
        "time": Panel(time_words(first(table)), "median", lines),
        "speedup": Panel(f"Speedup over {found.name}", "speedup", lines),
    }
    caption = f"{' and '.join(panels).capitalize()}: TITLE.{note}"
    return span_chart(x, [shown[panel] for panel in panels], caption)


def _method_chart(found: Speedups, panels: Sequence[str], named: bool) -> Chart:
    if len(panels) > 1 or len(found.table) > _MOST_ROWS:
        raise InputError(
            f"--x method draws one --y and up to {_MOST_ROWS} rows. Choose with --y, --methods"
        )
    table = found.table if named else found.table.sort_values("median")
    return dot_chart(table) if "time" in panels else dot_chart(table, found.name, found.note)


def _rank_series(table: pd.DataFrame, named: bool) -> tuple[list[Line], str]:
    if not (table["offered"] > 1).any():
        raise InputError("none of these methods ran on several cores. Try --x method")
    # A serial method is the first point of its parallel forms, unless it is named.
    begins = table.index.isin(table["baseline_row"][table["schedule"] != "serial"])
    return _limited(rank_lines(table if named else table[~begins]), named)


def plot(
    results: Summary | PathLike,
    *,
    x: str | None = None,
    y: Names = "speedup",
    methods: Names = (),
    baseline: str | None = None,
    where: Mapping[str, object] | None = None,
    size: tuple[float, float] | None = None,
    title: str | None = None,
) -> Chart:
    """One figure from a summary or a folder of records, as `parexp figure` draws it.

    `x` is one of X_AXES, and `y` has `speedup`, `time` or both, for a panel each. A method or a
    baseline is named by words of its label, or as `auto` or `library`. `where` keeps the rows with
    the given values in the summary's columns. `size` is in inches. An empty `title` leaves none.
    """
    panels = [one_of("--y", name, ("speedup", "time")) for name in names_in(y) or [""]]
    x = one_of("--x", x, X_AXES) if x else None
    named = bool(names := names_in(methods))
    summary, table, over = choose(results, names, baseline, where or {})
    # By default x is what the problems differ in, since the rank count can be a series.
    usual = "ranks" if (table["offered"] > 1).any() else "method"
    x = x or next(iter(varying(table, list(X_LABELS))), usual)
    _check_one_setting(table, x)
    if not named and len(no_chains(table)):
        table = no_chains(table)
    found = over_baseline(summary, table, over)
    if "speedup" in panels and not found.name:
        raise InputError("nothing here can be the baseline. Name one with --baseline, or --y time")
    if x == "ranks":
        lines, note = _rank_series(no_chains(table), named)
        chart = rank_chart(summary, lines, over, panels, note)
    elif x == "method":
        chart = _method_chart(found, panels, named)
    else:
        chart = _span_chart(found, x, panels, named)
    if (
        x != "method"
        and table[table["chosen"]].duplicated([*PROBLEM, "ranks", "threads", "nodes"]).any()
    ):
        chart = chart.noted("Where auto's choice differed between launches, it has its usual one.")
    return chart.noted(summary.run.busy_note).adjust(size=size, title=title)
