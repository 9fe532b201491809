"""Methods side by side on one problem: all contenders, and recodings against coordinates."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from parexp.figures.series import contenders, fastest, heading, methods, provenance, team, varying
from parexp.figures.style import (
    Chart,
    Drawing,
    add_legend,
    drawn,
    fit,
    new_figure,
    series_style,
    span_axis,
    styled,
)
from parexp.stats import Summary, method_label, rows, select
from parexp.stats.contender import PROBLEM, parts
from parexp.units import time_unit

_MAX_ROWS = 16


def _draw_times(axes: Axes, part: pd.DataFrame, scale: float, index: int, label: str) -> None:
    """Each row's median and interval, at the height in its column `place`."""
    style = series_style(index)
    low, high = part["median_low"] * scale, part["median_high"] * scale
    axes.hlines(part["place"], low, high, color=style["color"])
    axes.plot(part["median"] * scale, part["place"], linestyle="", label=label, **style)


def _label_times(axes: Axes, labels: list[str], unit: str) -> None:
    axes.set_yticks(range(len(labels)), [fit(label, 30) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlabel(f"Time per request ({unit})")
    span_axis(axes, "x")
    if axes.get_xscale() == "linear":
        axes.set_xlim(0, axes.get_xlim()[1] * 1.04)


@styled()
def ranking(table: pd.DataFrame) -> Chart:
    """The contenders of one problem by time, each method at its best processor count."""
    best = table.sort_values("median").drop_duplicates("method")
    best = best.drop(select(best, schedule="chain").index[1:])
    shown = best[(best["median"].rank() <= _MAX_ROWS) | (best["implementation"] != "parexp")]
    shown = shown.assign(place=range(len(shown)))
    row = fastest(shown)
    scale, unit = time_unit(row["median"])
    figure, (axes,) = new_figure(heading(row), 1, 0.3 + 0.25 * len(shown))
    roles = {
        "parexp": methods(shown),
        "library": select(shown, role="library"),
        "chain limit": shown[shown["schedule"] == "chain"],
        "contender": contenders(shown),
    }
    for index, (label, part) in enumerate(roles.items()):
        if len(part):
            _draw_times(axes, part, scale, index, label)
    differing = varying(shown[shown["implementation"] == "parexp"]) or ("schedule", "kernel")
    labels = [", ".join(filter(None, [method_label(r, differing), team(r)])) for r in rows(shown)]
    _label_times(axes, labels, unit)
    add_legend(figure)
    note = f" The fastest {len(shown)} of {len(best)} are shown." if len(shown) < len(best) else ""
    caption = f"Time of each method at its best processor count: {heading(row)}.{note} "
    return Chart(f"time {heading(row)}", caption + provenance(row), figure)


@styled()
def recodings_and_coordinates(table: pd.DataFrame) -> Chart:
    """Serial time by recoding, with a marker per coordinate system, for one problem."""
    best = methods(table).sort_values("median").drop_duplicates(["recoding", "coords"])
    recodings = list(best["recoding"].unique())
    row = fastest(best)
    scale, unit = time_unit(row["median"])
    systems = parts(best.sort_values("coords"), ["coords"])
    figure, (axes,) = new_figure(
        heading(row), 1, 0.4 + len(recodings) * (0.15 + 0.05 * len(systems))
    )
    for index, part in enumerate(systems):
        offset = 0.7 * ((index + 0.5) / len(systems) - 0.5)
        places = [recodings.index(recoding) + offset for recoding in part["recoding"]]
        label = str(part["coords"].iloc[0]).replace("none", "")
        _draw_times(axes, part.assign(place=places), scale, index, label)
    _label_times(axes, recodings, unit)
    add_legend(figure)
    caption = f"Recodings and coordinates on one core, each at its best: {heading(row)}. "
    return Chart(f"recodings {heading(row)}", caption + provenance(row), figure)


def choice_drawings(summary: Summary) -> Iterator[Drawing]:
    """For each case at its largest batch, the ranking, and the recodings if several were timed."""
    for case in parts(summary.table, [*PROBLEM[:-1], "timing"]):
        part = case[case["batch"] == case["batch"].max()]
        yield partial(ranking, part)
        serial = select(part, implementation="parexp", schedule="serial", threads=1)
        if len(serial.drop_duplicates(["recoding", "coords"])) > 2:
            yield partial(recodings_and_coordinates, serial)


choice_charts = drawn(choice_drawings)
