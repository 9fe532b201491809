"""Methods side by side on one problem: all contenders, and recodings against coordinates."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from parexp.figures.looks import Style, method_style, named_style
from parexp.figures.series import heading, provenance, timed_label
from parexp.figures.style import (
    GREY,
    Chart,
    Drawing,
    add_legend,
    fit,
    new_figure,
    span_axis,
    styled,
)
from parexp.stats import Estimate, Summary, estimate_of, rows, select
from parexp.stats.contender import fastest, method_label, methods, parts, problems, team, varying
from parexp.units import time_unit

_MAX_ROWS = 16


def _label_rows(axes: Axes, labels: list[str], quantity: str) -> None:
    axes.set_yticks(range(len(labels)), [fit(label, 34) for label in labels], linespacing=0.9)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlabel(quantity)
    span_axis(axes, "x")
    if axes.get_xscale() == "linear":
        axes.set_xlim(0, axes.get_xlim()[1] * 1.04)


def _draw_dot(axes: Axes, value: Estimate, place: float, style: Style, label: str = "") -> None:
    """A value and its interval, as one line that has a marker in its middle."""
    points = [value.low, value.value, value.high]
    axes.plot(points, [place] * 3, markevery=[1], linewidth=0.8, label=label, **style)


@styled()
def dot_chart(table: pd.DataFrame, baseline: str = "", note: str = "") -> Chart:
    """A row per method of one problem: its time or, if a baseline is named, its speedup."""
    row = fastest(table)
    scale, unit = time_unit(row["median"])
    column, quantity = "median", f"Time per request ({unit})"
    if baseline:
        column, quantity, scale = "speedup", f"Speedup over {baseline}", 1
    figure, (axes,) = new_figure(heading(row), 1, 0.2 + 0.25 * len(table))
    differing = varying(methods(table)) or ("schedule", "kernel")
    labels = []
    for place, one in enumerate(rows(table)):
        _draw_dot(axes, estimate_of(one, column).times(scale), place, method_style(one))
        name = method_label(one, differing)
        if one["schedule"] == "chain":
            name = one["method"].replace("chain", "chain limit of", 1)
        labels.append(", ".join(filter(None, [name or one["method"], team(one)])))
    if baseline:
        axes.axvline(1, color=GREY, linewidth=0.7, zorder=1)
    _label_rows(axes, labels, timed_label(quantity, row))
    what = f"Speedup over {baseline}" if baseline else "Time of each method"
    caption = f"{what}: {heading(row)}.{note} {provenance(row)}"
    return Chart(f"{'speedup' if baseline else 'time'} {heading(row)}", caption, figure)


def ranking(table: pd.DataFrame) -> Chart:
    """The contenders of one problem by time, each method at its best processor count."""
    best = table.sort_values("median").drop_duplicates("method")
    chains = best["schedule"] == "chain"
    shown = best[~chains]
    shown = shown[(shown["median"].rank() <= _MAX_ROWS) | (shown["implementation"] != "parexp")]
    note = " Each is at its best processor count."
    if len(shown) < (~chains).sum():
        note += f" The fastest {len(shown)} of {(~chains).sum()} are shown."
    # Of the chains, only that of parexp's fastest method.
    kept = [*shown.index, *methods(shown)["chain_row"][:1]] if len(shown) else best.index
    return dot_chart(best[best.index.isin(kept)], note=note)


@styled()
def recodings_and_coordinates(table: pd.DataFrame) -> Chart:
    """Serial time by recoding, with a marker per coordinate system, for one problem."""
    best = methods(table).sort_values("median").drop_duplicates(["recoding", "coords"])
    recodings = list(best["recoding"].unique())
    row = fastest(best)
    scale, unit = time_unit(row["median"])
    systems = parts(best.sort_values("coords"), ["coords"])
    figure, (axes,) = new_figure(
        heading(row), 1, 0.2 + len(recodings) * (0.12 + 0.035 * len(systems))
    )
    for index, part in enumerate(systems):
        offset = 0.7 * ((index + 0.5) / len(systems) - 0.5)
        for one in rows(part):
            place = recodings.index(one["recoding"]) + offset
            style, label = named_style(one["coords"]), one["coords"].replace("none", "")
            _draw_dot(axes, estimate_of(one, "median").times(scale), place, style, label)
    _label_rows(axes, recodings, timed_label(f"Time per request ({unit})", row))
    add_legend(figure)
    caption = f"Recodings and coordinates on one core, each at its best: {heading(row)}. "
    return Chart(f"recodings {heading(row)}", caption + provenance(row), figure)


def choice_drawings(summary: Summary) -> Iterator[Drawing]:
    """For each case at its largest batch, the ranking, and the recodings if several were timed."""
    for case in problems(summary.table, across="batch"):
        part = case[case["batch"] == case["batch"].max()]
        yield partial(ranking, part)
        serial = select(part, implementation="parexp", schedule="serial", threads=1)
        if len(serial.drop_duplicates(["recoding", "coords"])) > 2:
            yield partial(recodings_and_coordinates, serial)
