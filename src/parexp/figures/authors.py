"""The one figure that an author asks for, with her methods, baseline, axes and size."""

from collections.abc import Mapping, Sequence

import pandas as pd

from parexp.errors import InputError
from parexp.figures.baseline import Speedups, over_baseline
from parexp.figures.choices import dot_chart
from parexp.figures.ranks import rank_chart, rank_lines
from parexp.figures.scaling import growing_exponent, lines_over
from parexp.figures.selection import Names, Selection, choose, names_in, one_of, some
from parexp.figures.series import (
    Lines,
    busy_note,
    draw_lines,
    first,
    heading,
    keep_best,
    provenance,
    timed_label,
)
from parexp.figures.style import (
    GREY,
    Chart,
    add_legend,
    check_size,
    doubling_axis,
    new_figure,
    span_axis,
    styled,
)
from parexp.records import PathLike
from parexp.stats import Summary
from parexp.stats.contender import PROBLEM
from parexp.units import time_unit

_MOST_SERIES = 12
_MOST_ROWS = 60
# Each x axis that spans several problems: its label, and what those problems differ in.
_SPANS = {
    "bits": ("Operand size (bits)", "case"),
    "batch": ("Batch (requests)", "batch"),
    "terms": ("Terms", "terms"),
}
X_AXES = ("ranks", *_SPANS, "method")


def _usual_x(table: pd.DataFrame) -> str:
    """What the rows differ in: the problem before the rank count, which can be a series."""
    if spanned := [x for x in _SPANS if table[x].nunique() > 1]:
        return spanned[0]
    return "ranks" if (table["ranks"] * table["threads"] > 1).any() else "method"


def _check_one_setting(table: pd.DataFrame, x: str) -> None:
    """A figure shows one machine and kind of timing, and problems that differ only along x."""
    differ = table.assign(exponent_bits=growing_exponent(table)) if x == "bits" else table
    if "oversubscribed" in set(table["timing"]):  # its one-rank rows are measured
        differ = differ[(table["timing"] != "measured") | (table["ranks"] * table["threads"] > 1)]
    for column in ("timing", *PROBLEM):
        if column != _SPANS.get(x, ("", ""))[1] and differ[column].nunique() > 1:
            flag = "--case VALUE" if column == "case" else f"--where {column}=VALUE"
            raise InputError(
                f"one figure cannot mix rows that differ in {column}. Add {flag} with one of "
                f"{some(differ[column])}"
            )
    if x == "bits":
        cases = table.drop_duplicates("case")
        if len(alike := cases[cases.duplicated("bits", keep=False)]):
            raise InputError(f"{some(alike['case'])} share a size. List one per size with --case")


def _limited(lines: Lines, named: bool) -> tuple[Lines, str]:
    """Every series that the author named, or the best few if she named none."""
    if not named:
        return keep_best(lines, "median", lowest=True)
    if len(lines) > _MOST_SERIES:
        raise InputError(
            f"--methods matches {len(lines)} series, and a figure can tell {_MOST_SERIES} apart. "
            "Add words to the names, as in 'balanced binary plain', or add --where ranks=COUNT"
        )
    return lines, ""


@styled()
def _span_chart(found: Speedups, x: str, panels: Sequence[str], named: bool) -> Chart:
    table = found.table
    if "time" not in panels:  # the axis names the baseline, which would be a line at 1
        others = (table.index != table["over"]) | (table["role"] == "parexp")
        table = table[table["implementation"].isin(table["implementation"][others])]
        table = table if len(table) else found.table
    lines, note = _limited(lines_over(table, x), named)
    row = first(table.sort_values("timing", ascending=False))
    whole = {"case": "by operand size", "exponent_bits": 0} if x == "bits" else {x: 1}
    title = heading(row | whole)
    figure, all_axes = new_figure(title, len(panels), 1.6 if panels[1:] else 1.9)
    for panel, axes in zip(panels, all_axes, strict=True):
        if panel == "time":
            scale, unit = time_unit(table["median"].min())
            draw_lines(axes, lines, x, "median", scale)
            axes.set_ylabel(f"Time per request ({unit})")
        else:
            draw_lines(axes, lines, x, "speedup")
            axes.axhline(1, color=GREY, linewidth=0.7, zorder=1)
            axes.set_ylabel(f"Speedup over {found.name}")
            note += f" Every speedup is over {found.name}.{found.note}"
        span_axis(axes)
    doubling_axis(all_axes[-1], list(table[x]))
    all_axes[-1].set_xlabel(timed_label(_SPANS[x][0], row))
    add_legend(figure)
    caption = f"{' and '.join(panels).capitalize()}: {title}.{note} {provenance(row)}"
    return Chart(f"{x} {title}", caption, figure)


def _chart(chosen: Selection, x: str, panels: Sequence[str], named: bool) -> Chart:
    table = chosen.table
    if not named and (table["schedule"] != "chain").any():
        table = table[table["schedule"] != "chain"]
    found = over_baseline(chosen.summary, table, chosen.baseline)
    if "speedup" in panels and not found.name:
        raise InputError("nothing here can be the baseline. Name one with --baseline, or --y time")
    if x == "method":
        if len(panels) > 1 or len(table) > _MOST_ROWS:
            raise InputError(
                f"--x method draws one --y and up to {_MOST_ROWS} rows. Choose with --y, --methods"
            )
        ordered = found.table if named else found.table.sort_values("median")
        if panels[0] == "time":
            return dot_chart(ordered)
        return dot_chart(ordered, found.name, found.note)
    table = table[table["schedule"] != "chain"]
    if x == "ranks":
        if not (table["ranks"] * table["threads"] > 1).any():
            raise InputError("none of these methods ran on several cores. Try --x method")
        # A serial method is the first point of its parallel forms, unless it is named.
        begins = table.index.isin(table["baseline_row"][table["schedule"] != "serial"])
        lines, note = _limited(rank_lines(table if named else table[~begins]), named)
        return rank_chart(chosen.summary, lines, chosen.baseline, panels, note)
    if table[x].nunique() < 2 or table[x].min() <= 0:
        raise InputError(f"these rows do not differ in {x}. Try --x ranks or --x method")
    return _span_chart(
        Speedups(found.table.loc[table.index], found.name, found.note), x, panels, named
    )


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
    if size:
        check_size(size)
    names = names_in(methods)
    chosen = choose(results, names, baseline, where or {})
    x = x or _usual_x(chosen.table)
    _check_one_setting(chosen.table, x)
    chart = _chart(chosen, x, panels, bool(names)).noted(busy_note(chosen.summary))
    return chart.adjust(size=size, title=title)
