"""Cutting a summary's table into series, and drawing them in panels over one x axis."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parexp.figures.looks import Style, method_style
from parexp.figures.style import GREY, doubling_axis, new_figure, span_axis
from parexp.stats import Row, select
from parexp.stats.contender import METHOD, case_label, first, parts, team, varying
from parexp.stats.words import method_words, problem_words
from parexp.units import time_unit

_MOST_SERIES = 6
_DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1)), (0, (6, 1, 1, 1)), (0, (3, 3)), (0, (9, 1, 2, 1)))
_LEVEL: Style = {"linewidth": 0.7, "linestyle": "-.", "markevery": [0], "clip_on": False}
_BESIDE: Style = {"textcoords": "offset points", "ha": "right", "va": "center", "size": 7}
_IDLE: Style = {"linestyle": "", "marker": "x", "markersize": 4.5, "color": "black", "zorder": 3}
_IN_VIEW = 1.25
X_LABELS = {
    "bits": "Operand size (bits)",
    "batch": "Requests in a batch",
    "terms": "Number of terms",
}


class Line(NamedTuple):
    """One series."""

    label: str
    points: pd.DataFrame
    style: Style


class Panel(NamedTuple):
    """One column of some series: `median` or `latency`, which get a unit, or else a ratio."""

    label: str
    column: str
    lines: list[Line]


def stem(row: Row) -> str:
    """The problem and the kind of timing, for a file's name."""
    return f"{case_label(row)} ({row['timing']})"


def heading(row: Row, subject: str = "") -> str:
    """A figure's title: the problem, what is shown of it, and the kind of timing."""
    return f"{problem_words(row)}{subject} ({row['timing']})"


def provenance(row: Row) -> str:
    """The end of a caption."""
    return f"Medians with 95% intervals; {row['timing']} on {row['machine']}."


def timed_label(label: str, row: Row) -> str:
    """An axis label that says if times were not measured, since a title may be left off."""
    if (timing := row["timing"]) == "measured":
        return label
    return f"{label}, {timing}" if label.endswith(")") else f"{label} ({timing})"


def as_auto(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `auto` as the method of each row that it chose, so that they form a series."""
    blank: Row = {"schedule": "auto", "window": 0, "arity": 0}
    blank |= dict.fromkeys(("recoding", "kernel", "coords"), "none")
    return table.assign(**{axis: table[axis].mask(table["chosen"], blank[axis]) for axis in blank})


def split_lines(
    table: pd.DataFrame, x: str, fixed: Sequence[str] = ("ranks", "threads")
) -> list[Line]:
    """A labelled series per method, in order of x. A window that `auto` varied splits none."""
    if table.empty:
        return []
    axes = [axis for axis in METHOD if axis != "window"]
    if table.duplicated(["implementation", *axes, *fixed, x]).any():
        axes = list(METHOD)
    usual = "kernel" if first(table)["workload"] == "modmul" else "schedule"
    ours = (table["implementation"] == "parexp") | (table["schedule"] == "split")
    shown = varying(table[ours], axes) or (usual,)
    # The same ranks on more nodes are another series, and not a slower copy to leave out.
    spread = ["nodes"] * bool(
        (table.groupby(["implementation", *axes, *fixed, x])["nodes"].nunique() > 1).any()
    )
    lines = []
    for part in parts(table, ["implementation", *axes, *fixed, *spread]):
        # Where `auto` chose differently in some launches, its usual choice stands for it.
        usual_first = part.sort_values([x, "launches", "median"], ascending=[True, False, True])
        points = usual_first.drop_duplicates(x)
        row = first(points.tail(1))
        words = [method_words(row, shown)]
        if "ranks" in fixed:
            words.append(team(row, fixed) or "one core" * (row["schedule"] == "auto"))
        words += [team(row, spread) or "one node"] * len(spread)
        lines.append(Line(", ".join(filter(None, words)), points, method_style(row)))
    return lines


def points_of(lines: Iterable[Line]) -> pd.DataFrame:
    """The rows of all the series."""
    return pd.concat([line.points for line in lines])


def keep_best(lines: list[Line], column: str = "median") -> tuple[list[Line], str]:
    """As many series as can be told apart, and a sentence for the caption if some are left out.

    The best have the least median, or the greatest ratio. Users' contenders are kept before them.
    """
    if len(lines) <= _MOST_SERIES:
        return lines, ""
    sign = 1 if column == "median" else -1
    best = [
        (select(points, role="contender").empty, (sign * points[column].fillna(0)).min())
        for _, points, _ in lines
    ]
    kept = sorted(sorted(range(len(lines)), key=best.__getitem__)[:_MOST_SERIES])
    which = "The best" if all(own for own, _ in best) else "Only"
    return [lines[i] for i in kept], f" {which} {_MOST_SERIES} of {len(lines)} methods are shown."


def _draw(axes: Axes, line: Line, x: str, y: str, scale: float) -> None:
    """One series, with a bar for each interval."""
    label, points, style = line
    places, values = points[x].to_numpy(float), points[y].to_numpy(float) * scale
    if x == "offered" and places.max() == 1:  # a level line, to compare the others with
        axes.axhline(values[0], 0.045, label=label, **(style | _LEVEL))
        return
    axes.plot(places, values, label=label, **style)
    if x in ("offered", "ranks") and (idle := points["processors"] < points[x]).any():
        axes.plot(places[idle], values[idle], label="some ranks or threads idle", **_IDLE)
    if f"{y}_low" in points:
        low, high = (points[f"{y}_{end}"].to_numpy(float) * scale for end in ("low", "high"))
        # One very wide interval runs off the axes, instead of flattening every line.
        limits = axes.dataLim.frozen()
        axes.vlines(places, low, high, colors=style["color"], linewidths=0.6, alpha=0.7)
        axes.dataLim.set(limits)
        for end in (low, high):
            near = end.clip(values / _IN_VIEW, values * _IN_VIEW)
            axes.update_datalim(np.column_stack([places, near]))
    if len(points) == 1 and x in X_LABELS and "threads" in points:
        # A lone point has no dashes to tell it from the same method on other core counts.
        size = team(first(points), ("ranks", "threads"))
        axes.annotate(size, (places[0], values[0]), (-5, 0), **_BESIDE)


def line_figure(title: str, x: str, x_label: str, panels: Sequence[Panel]) -> Figure:
    """Panels of series against the column x, as yet without a legend."""
    figure, all_axes = new_figure(title, len(panels), 1.6 if panels[1:] else 1.9)
    # Series that share a marker get different dashes, for greyscale.
    dashes: dict[object, Iterator[object]] = defaultdict(lambda: cycle(_DASHES))
    styles: dict[str, Style] = {}
    for panel in sorted(panels, key=lambda panel: -len(panel.lines)):
        for label, _, style in (line for line in panel.lines if line.label not in styles):
            styles[label] = {"linestyle": next(dashes[style["marker"]])} | style
    for axes, (label, column, lines) in zip(all_axes, panels, strict=True):
        timed = column in ("median", "latency")
        scale, unit = time_unit(points_of(lines)[column].min()) if timed else (1, "")
        for line in lines:
            _draw(axes, line._replace(style=styles[line.label]), x, column, scale)
        if not timed:
            axes.axhline(1, color=GREY, linewidth=0.6, zorder=1)
        axes.set_ylabel(f"{label} ({unit})" if timed else label)
        span_axis(axes)
    if x != "offered":
        doubling_axis(all_axes[-1], [v for p in panels for line in p.lines for v in line.points[x]])
    all_axes[-1].set_xlabel(x_label)
    return figure
