"""Time and speedup against operand size, batch size and the number of terms."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from parexp.figures.baseline import FASTEST_LIBRARY, shared_serial_name, without_window
from parexp.figures.ranks import against_ranks as against_ranks
from parexp.figures.ranks import rank_charts as rank_charts
from parexp.figures.ranks import rank_drawings as rank_drawings
from parexp.figures.series import (
    Lines,
    as_auto,
    contenders,
    draw_line,
    draw_lines,
    fastest,
    first,
    heading,
    keep_best,
    line_styles,
    methods,
    provenance,
    split_lines,
    timed_label,
)
from parexp.figures.style import (
    GREY,
    Chart,
    Drawing,
    add_legend,
    doubling_axis,
    drawn,
    fit,
    new_figure,
    span_axis,
    styled,
)
from parexp.stats import Summary
from parexp.stats.contender import PROBLEM, parts
from parexp.units import time_unit


def crossover(sizes: "pd.Series[int]", speedups: "pd.Series[float]") -> float:
    """The size from which a speedup stays above 1, interpolated; NaN if it never crosses."""
    points = [(x, y) for x, y in zip(sizes, speedups, strict=True) if not math.isnan(y)]
    losing = [index for index, (_, speedup) in enumerate(points) if speedup <= 1]
    if not losing or losing[-1] == len(points) - 1:
        return math.nan
    (left, below), (right, above) = points[losing[-1] : losing[-1] + 2]
    return float(left * (right / left) ** ((1 - below) / (above - below)))


def mark_crossover(axes: Axes, lines: Lines, column: str) -> None:
    """Mark the size from which the first series wins, if at its end it clearly does."""
    axes.axhline(1, color=GREY, linewidth=0.7, zorder=1)
    found = [
        (bits, label)
        for label, part in lines
        if not math.isnan(bits := crossover(part["bits"], part[column]))
        and part[f"{column}_low"].iloc[-1] > 1
    ]
    if found:
        bits, label = min(found)
        axes.axvline(bits, color=GREY, linestyle=":", linewidth=1)
        text = f"{fit(label, 26, 1)}: crossover near {float(f'{bits:.2g}'):.0f} bits"
        axes.set_title(text, loc="right", pad=2)


def draw_speedups(axes: Axes, lines: Lines, column: str, sizes: "pd.Series[int]") -> None:
    """Speedups against operand size, with the earliest crossover marked."""
    for index, (label, part) in enumerate(lines):
        draw_line(axes, part, "bits", column, index, label=label)
    mark_crossover(axes, lines, column)
    doubling_axis(axes, list(sizes))


def lines_over(table: pd.DataFrame, x: str) -> Lines:
    """A series per method and core count. Where `auto` changed its choice along x, it is one."""
    lines = split_lines(table, x, ("ranks", "threads"))
    chosen = table[table["chosen"]]
    if chosen["method"].nunique() > 1:
        lines = [line for line in lines if (~line[1]["chosen"]).sum() >= min(2, len(line[1]))]
        lines += split_lines(as_auto(chosen), x, ("ranks", "threads"))
    return lines


def _over_serial(lines: Lines) -> tuple[Lines, str]:
    """The most series that are over one serial method, and that method's name."""
    lines = [(label, part) for label, part in lines if part["speedup"].notna().any()]
    if lines and not shared_serial_name(pd.concat([part for _, part in lines])):
        groups: dict[frozenset[str], Lines] = {}
        for line in lines:
            groups.setdefault(frozenset(line[1]["baseline"].map(without_window)), []).append(line)
        lines = max(groups.values(), key=len)
    return lines, shared_serial_name(pd.concat([part for _, part in lines])) if lines else ""


@styled()
def against_size(table: pd.DataFrame) -> Chart | None:
    """Speedup over both baselines against operand size, of parallel methods and users' contenders.

    None if none of them spans two sizes.
    """
    table = table[table["bits"] > 0]
    users, table = contenders(table), methods(table)
    table = table[table["ranks"] * table["threads"] > 1]
    lines = [
        line for part in (table, users) for line in lines_over(part, "bits") if line[1][1:].size
    ]
    if not lines:
        return None
    table = pd.concat([part for _, part in lines])
    row, libraries = first(table), sorted(set(table["library"]) - {""})
    lines, note = keep_best(lines, "library_speedup" if libraries else "speedup", lowest=False)
    panels = []
    alike, serial = _over_serial(lines)
    if serial:
        panels.append((alike, "speedup", f"{serial} on 1 core"))
        note += f" Only the methods whose serial form is {serial} are drawn over it." * (
            len(alike) < len(lines)
        )
    if libraries:
        name = FASTEST_LIBRARY if libraries[1:] else libraries[0]
        on = "as many cores" if row["batch"] > 1 or row["primes"] else "1 core"
        panels.append((lines, "library_speedup", f"{name} on {on}"))
        note += f" The fastest library is {' or '.join(libraries)}."
    if not panels:
        return None
    if table["case"].nunique() > table["bits"].nunique():
        note += " Of several curves of one size, each method has its fastest."
    title = heading(row | {"case": "by operand size", "exponent_bits": 0})
    figure, all_axes = new_figure(title, len(panels), 1.6)
    for axes, (shown, column, name) in zip(all_axes, panels, strict=True):
        styles = dict(zip((id(part) for _, part in lines), line_styles(lines), strict=True))
        for label, part in shown:
            draw_line(axes, part, "bits", column, styles[id(part)], label=label)
        mark_crossover(axes, shown, column)
        axes.set_ylabel(f"Speedup over {name}")
        span_axis(axes)
    doubling_axis(all_axes[-1], list(table["bits"]))
    all_axes[-1].set_xlabel(timed_label("Operand size (bits)", row))
    add_legend(figure)
    caption = f"Speedup against operand size; above 1 the method wins.{note} "
    return Chart(f"size {title}", caption + provenance(row), figure)


def _compared(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of parexp's methods and of users' contenders."""
    return table[(table["role"] != "library") & (table["schedule"] != "chain")]


@styled()
def against_batch(table: pd.DataFrame) -> Chart:
    """Time per request and latency against the number of requests, for one case."""
    table = _compared(table)
    lines, note = keep_best(
        split_lines(table, "batch", ("ranks", "threads")), "median", lowest=True
    )
    row = fastest(table) | {"batch": 1}
    labels = {"median": "Time per request", "latency": "Mean latency"}
    columns = [column for column in labels if table[column].notna().any()]
    figure, panels = new_figure(heading(row), len(columns), 1.6)
    for axes, column in zip(panels, columns, strict=True):
        scale, unit = time_unit(table[column].min())
        draw_lines(axes, lines, "batch", column, scale)
        axes.set_ylabel(f"{labels[column]} ({unit})")
        span_axis(axes)
    doubling_axis(panels[-1], list(table["batch"]))
    panels[-1].set_xlabel(timed_label("Batch (requests)", row))
    add_legend(figure)
    caption = f"Batch scaling: {heading(row)}.{note} "
    return Chart(f"batch {heading(row)}", caption + provenance(row), figure)


@styled()
def against_terms(table: pd.DataFrame) -> Chart:
    """Time per term against the number of terms, for one case, libraries included."""
    times = ("median", "median_low", "median_high")
    table = as_auto(table.assign(**{name: table[name] / table["terms"] for name in times}))
    lines, note = keep_best(
        split_lines(table, "terms", ("ranks", "threads")), "median", lowest=True
    )
    row = fastest(table) | {"terms": 1}
    scale, unit = time_unit(row["median"])
    figure, (axes,) = new_figure(heading(row))
    draw_lines(axes, lines, "terms", "median", scale)
    axes.set(xlabel=timed_label("Terms", row), ylabel=f"Time per term ({unit})")
    span_axis(axes)
    doubling_axis(axes, list(table["terms"]))
    add_legend(figure)
    caption = f"Time per term of a product or sum: {heading(row)}.{note} "
    return Chart(f"terms {heading(row)}", caption + provenance(row), figure)


def growing_exponent(table: pd.DataFrame) -> "pd.Series[int]":
    """Each row's exponent length, or 0 where that is the operands' and so grows with them."""
    return table["exponent_bits"].where((table["exponent_bits"] - table["bits"]).abs() > 8, 0)


def size_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per workload that was run at several sizes."""
    table = summary.table
    # A fixed short exponent is another experiment than one that grows with the operands.
    keys = ["timing", *(name for name in PROBLEM if name != "case")]
    for part in parts(table.assign(exponent_bits=growing_exponent(table)), keys):
        if part["bits"].nunique() > 1:
            yield partial(against_size, part)


def batch_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per case that was run at several batch sizes."""
    for part in parts(_compared(summary.table), [*PROBLEM[:-1], "timing"]):
        if part["batch"].nunique() > 1:
            yield partial(against_batch, part)


def term_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per case that was run with several numbers of terms."""
    table = summary.table[summary.table["schedule"] != "chain"]
    keys = [name for name in (*PROBLEM, "timing") if name != "terms"]
    for part in parts(table[table["terms"] > 1], keys):
        if part["terms"].nunique() > 1:
            yield partial(against_terms, part)


size_charts = drawn(size_drawings)
batch_charts = drawn(batch_drawings)
term_charts = drawn(term_drawings)
