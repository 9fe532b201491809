"""Cutting a summary's table into figures and series, and drawing one series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from parexp.figures.looks import Style, method_style, told_apart
from parexp.figures.style import MAX_SERIES, series_style
from parexp.records.busy import was_busy
from parexp.stats import Row, Summary, case_label, method_label, rows
from parexp.stats.contender import METHOD, parts

_IN_VIEW = 1.25
_BESIDE: Style = {"ha": "right", "va": "center", "size": 7}

Lines = list[tuple[str, pd.DataFrame]]


def first(table: pd.DataFrame) -> Row:
    """A table's first row."""
    return rows(table.head(1))[0]


def fastest(table: pd.DataFrame) -> Row:
    """The row with the least median time."""
    return first(table.sort_values("median"))


def methods(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of parexp's methods, without libraries and chains."""
    return table[(table["implementation"] == "parexp") & (table["schedule"] != "chain")]


def contenders(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of users' own code."""
    return table[table["role"] == "contender"]


def as_auto(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `auto` as the method of each row that it chose, so that they form a series."""
    blank: Row = {"schedule": "auto", "window": 0, "arity": 0}
    blank |= dict.fromkeys(("recoding", "kernel", "coords"), "none")
    return table.assign(**{axis: table[axis].mask(table["chosen"], blank[axis]) for axis in blank})


def heading(row: Row) -> str:
    """A figure's title: the problem and the kind of timing."""
    return f"{case_label(row)} ({row['timing']})"


def provenance(row: Row) -> str:
    """The end of a caption."""
    return f"Medians with 95% intervals; {row['timing']} on {row['machine']}."


def busy_note(summary: Summary) -> str:
    """A sentence for a caption if other work ran beside some launches; otherwise nothing."""
    launches = summary.run.launches
    busy = sum(was_busy(launch.folder) for launch in launches)
    return f" The machine was busy with other work in {busy} of {len(launches)} launches." * (
        busy > 0
    )


def timed_label(label: str, row: Row) -> str:
    """An axis label that says if times were not measured, since a title may be left off."""
    if (timing := row["timing"]) == "measured":
        return label
    return f"{label}, {timing}" if label.endswith(")") else f"{label} ({timing})"


def varying(table: pd.DataFrame, axes: Sequence[str] = METHOD) -> tuple[str, ...]:
    """The axes on which a table's rows differ."""
    return tuple(axis for axis in axes if table[axis].nunique() > 1)


def team(row: Row) -> str:
    """The processors that a row was offered, in words; nothing for one."""
    counts = [f"{row[name]} {name}" for name in ("ranks", "threads", "nodes") if row[name] > 1]
    return ", ".join(counts)


def cores(row: Row) -> str:
    """As `team`, with words for one core too."""
    return team(row) or "1 core"


def split_lines(table: pd.DataFrame, x: str, fixed: Sequence[str] = ()) -> Lines:
    """A labelled series per method, in order of x. A window that `auto` varied splits none."""
    if table.empty:
        return []
    axes = [axis for axis in METHOD if axis != "window"]
    if table.duplicated(["implementation", *axes, *fixed, x]).any():
        axes = list(METHOD)
    shown = varying(table[table["implementation"] == "parexp"], axes) or (
        ("kernel",) if first(table)["workload"] == "modmul" else ("schedule",)
    )
    lines = []
    for part in parts(table, ["implementation", *axes, *fixed]):
        row = first(part)
        size = team(row | {name: 1 for name in ("ranks", "threads", "nodes") if name not in fixed})
        if "ranks" in fixed and row["schedule"] == "auto":
            size = size or "1 core"
        label = ", ".join(filter(None, [method_label(row, shown), size]))
        lines.append((label, part.sort_values([x, "median"]).drop_duplicates(x)))
    return lines


def keep_best(lines: Lines, column: str, *, lowest: bool) -> tuple[Lines, str]:
    """As many series as can be told apart, and a sentence for the caption if some are left out.

    Users' contenders are kept before any other.
    """
    best = [
        (contenders(part).empty, part[column].min() if lowest else -part[column].fillna(0).max())
        for _, part in lines
    ]
    kept = sorted(sorted(range(len(lines)), key=best.__getitem__)[:MAX_SERIES])
    which = "The best" if all(own for own, _ in best) else "Only"
    note = f" {which} {MAX_SERIES} of {len(lines)} methods are shown." if lines[MAX_SERIES:] else ""
    return [lines[index] for index in kept], note


def line_styles(lines: Lines) -> list[Style]:
    """The style of each series' method."""
    return told_apart(method_style(first(part.tail(1))) for _, part in lines)


def draw_lines(axes: Axes, lines: Lines, x: str, y: str, scale: float = 1) -> None:
    """Labelled series, each in its method's style."""
    for (label, part), style in zip(lines, line_styles(lines), strict=True):
        draw_line(axes, part, x, y, style, scale, label=label)
        if len(part) == 1 and (size := team(row := first(part) | {"nodes": 1})):
            # A lone point has no dashes to tell it from the same method on other core counts.
            place = (row[x], row[y] * scale)
            axes.annotate(size, place, (-5, 0), textcoords="offset points", **_BESIDE)


def draw_line(
    axes: Axes,
    part: pd.DataFrame,
    x: str,
    y: str,
    index: int | Style,
    scale: float = 1,
    **options: Any,
) -> None:
    """One series with a bar for each interval. `index` is its style, or its place in the figure."""
    style = series_style(index) if isinstance(index, int) else index
    places, values = part[x].to_numpy(float), part[y].to_numpy(float) * scale
    axes.plot(places, values, **(style | options))
    if f"{y}_low" in part:
        ends = [part[f"{y}_{end}"].to_numpy(float) * scale for end in ("low", "high")]
        bars = np.stack([np.column_stack([places, end]) for end in ends], axis=1)
        collection = LineCollection(list(bars), colors=style["color"], linewidths=0.6, alpha=0.7)
        # One very wide interval runs off the axes, instead of flattening every line.
        axes.add_collection(collection, autolim=False)
        for end in ends:
            near = end.clip(values / _IN_VIEW, values * _IN_VIEW)
            axes.update_datalim(np.column_stack([places, near]))
