"""Time and speedup against operand size, batch size and the number of terms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from parexp.figures.series import (
    X_LABELS,
    Line,
    Panel,
    as_auto,
    heading,
    keep_best,
    line_figure,
    points_of,
    provenance,
    split_lines,
    stem,
    timed_label,
)
from parexp.figures.style import GREY, Chart, Drawing, fit, styled
from parexp.records.work import is_replanned
from parexp.stats import Summary, select
from parexp.stats.baseline import FASTEST_LIBRARY, FASTEST_SERIAL
from parexp.stats.contender import first, methods, no_chains, problems, without_window
from parexp.stats.intervals import interval_columns
from parexp.stats.words import library_words, serial_words, time_words


def crossover(sizes: "pd.Series[int]", speedups: "pd.Series[float]") -> float:
    """The size from which a speedup stays above 1, interpolated; NaN if it never crosses."""
    points = [(x, y) for x, y in zip(sizes, speedups, strict=True) if not math.isnan(y)]
    losing = [index for index, (_, speedup) in enumerate(points) if speedup <= 1]
    if not losing or losing[-1] == len(points) - 1:
        return math.nan
    (left, below), (right, above) = points[losing[-1] : losing[-1] + 2]
    return float(left * (right / left) ** ((1 - below) / (above - below)))


def mark_crossover(axes: Axes, panel: Panel) -> None:
    """Mark the size from which the first series wins, if at its end it clearly does."""
    found = [
        (bits, label)
        for label, points, _ in panel.lines
        if first(points.tail(1)).get(f"{panel.column}_low", 0) > 1
        and not math.isnan(bits := crossover(points["bits"], points[panel.column]))
    ]
    if found:
        bits, label = min(found)
        axes.axvline(bits, color=GREY, linestyle=":", linewidth=1)
        text = f"{fit(label, 26, 1)}: crossover near {float(f'{bits:.2g}'):.0f} bits"
        axes.set_title(text, loc="right", pad=2)


def lines_over(table: pd.DataFrame, x: str) -> list[Line]:
    """A series per method and core count. Where `auto` changed its choice along x, it is one."""
    lines = split_lines(table, x)
    chosen = table[table["chosen"]]
    if chosen["method"].nunique() > 1:
        lines = [one for one in lines if (~one.points["chosen"]).sum() >= min(2, len(one.points))]
        lines += split_lines(as_auto(chosen), x)
    return lines


@styled()
def span_chart(x: str, panels: Sequence[Panel], caption: str) -> Chart:
    """Panels against one of X_LABELS. TITLE in the caption stands for the figure's title."""
    row = first(points_of(panels[-1].lines).sort_values("timing", ascending=False))
    whole = {"case": "by operand size", "exponent_bits": 0} if x == "bits" else {x: 1}
    subject = {"batch": ", by batch size", "terms": ", by number of terms"}.get(x, "")
    title = heading(row | whole, subject)
    figure = line_figure(title, x, timed_label(X_LABELS[x], row), panels)
    return Chart(
        f"{x} {stem(row | whole)}",
        f"{caption.replace('TITLE', title, 1)} {provenance(row)}",
        figure,
    )


def _shared_serial_name(table: pd.DataFrame) -> str:
    """What the column `speedup` is over, if that is one method for each case; otherwise empty."""
    table = table[table["baseline"] != ""]
    names = table["baseline"].map(without_window)
    if names.nunique() == 1 and not is_replanned(first(table)):
        return serial_words(first(table))
    if is_replanned(first(table)):
        return FASTEST_SERIAL
    if table["chosen"].all():
        return "the same method"
    return "the serial method" if (names.groupby(table["case"]).nunique() == 1).all() else ""


def _over_serial(lines: list[Line]) -> tuple[list[Line], str]:
    """The most series that are over one serial method, and that method's name."""
    if not (lines := [line for line in lines if line.points["speedup"].notna().any()]):
        return [], ""
    if not _shared_serial_name(points_of(lines)):
        forms = [set(line.points["baseline"].map(without_window)) for line in lines]
        usual = max(forms, key=forms.count)
        lines = [line for line, form in zip(lines, forms, strict=True) if form == usual]
    return lines, _shared_serial_name(points_of(lines))


@styled()
def against_size(table: pd.DataFrame) -> Chart | None:
    """Speedup over both baselines against operand size, of parallel methods and users' contenders.

    None if none of them spans two sizes.
    """
    table = table[table["bits"] > 0]
    sides = methods(table[table["offered"] > 1]), select(table, role="contender")
    lines = [line for side in sides for line in lines_over(side, "bits") if len(line.points) > 1]
    if not lines:
        return None
    table = points_of(lines)
    row, libraries = first(table), sorted(set(table["library"]) - {""})
    lines, note = keep_best(lines, "library_speedup" if libraries else "speedup")
    panels = []
    alike, serial = _over_serial(lines)
    if serial:
        panels.append(Panel(f"Speedup over {serial} on one core", "speedup", alike))
        if len(alike) < len(lines):
            note += f" Only the methods whose serial form is {serial} are drawn over it."
    if libraries:
        name = FASTEST_LIBRARY if libraries[1:] else library_words(libraries[0])
        # Under CRT a library gets the smaller powers as a batch.
        on = "as many cores" if row["batch"] > 1 or row["primes"] else "one core"
        panels.append(Panel(f"Speedup over {name} on {on}", "library_speedup", lines))
        note += f" The fastest library is {' or '.join(map(library_words, libraries))}."
    if not panels:
        return None
    if table["case"].nunique() > table["bits"].nunique():
        note += " Of several curves of one size, each method has its fastest."
    caption = f"Speedup against operand size; above 1 the method wins.{note}"
    chart = span_chart("bits", panels, caption)
    for axes, panel in zip(chart.figure.axes, panels, strict=True):
        mark_crossover(axes, panel)
    return replace(chart, name=chart.name.replace("bits", "size", 1))


def against_batch(table: pd.DataFrame) -> Chart:
    """Time per request and latency against the number of requests, for one case."""
    table = no_chains(table[table["role"] != "library"])
    lines, note = keep_best(split_lines(table, "batch"))
    panels = [
        Panel(time_words(first(table)), "median", lines),
        Panel("Mean latency", "latency", lines),
    ]
    known = [panel for panel in panels if table[panel.column].notna().any()]
    return span_chart("batch", known, f"Batch scaling: TITLE.{note}")


def against_terms(table: pd.DataFrame) -> Chart:
    """Time per term against the number of terms, for one case, libraries included."""
    times = {name: table[name] / table["terms"] for name in interval_columns("median")}
    lines, note = keep_best(split_lines(as_auto(table.assign(**times)), "terms"))
    work = "an MSM" if first(table)["workload"] == "kp" else "a multi-exponentiation"
    panel = Panel("Time per term", "median", lines)
    return span_chart("terms", [panel], f"Time per term of {work}: TITLE.{note}")


def with_growing_exponent(table: pd.DataFrame) -> pd.DataFrame:
    """The table with 0 for each exponent length that is the operands', and so grows with them."""
    length = table["exponent_bits"]
    return table.assign(exponent_bits=length.where((length - table["bits"]).abs() > 8, 0))


def size_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per workload that was run at several sizes."""
    # A fixed short exponent is another experiment than one that grows with the operands.
    for part in problems(with_growing_exponent(summary.table), across="case"):
        if part["bits"].nunique() > 1:
            yield partial(against_size, part)


def amount_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per case that was run at several batch sizes, or with several numbers of terms."""
    table = no_chains(summary.table)
    for x, figure, among in (
        ("batch", against_batch, table["role"] != "library"),
        ("terms", against_terms, table["terms"] > 1),
    ):
        yield from (partial(figure, p) for p in problems(table[among], x) if p[x].nunique() > 1)
