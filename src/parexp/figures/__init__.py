"""Figures from a summary. Each is a `Chart`, which saves itself as PDF, SVG and PNG."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from parexp.figures.authors import plot
from parexp.figures.choices import choice_drawings, ranking
from parexp.figures.plans import plan_drawings, timeline_drawings
from parexp.figures.ranks import rank_drawings
from parexp.figures.scaling import scaling_drawings, strong_figure, weak_figure
from parexp.figures.spans import amount_drawings, size_drawings
from parexp.figures.style import Chart, Drawing, drawn
from parexp.stats import Summary

__all__ = ["Chart", "drawn", "plot", "ranking", "strong_figure", "weak_figure"]


def size_charts(summary: Summary) -> Iterator[Chart]:
    """Speedup against operand size, for each kind of work that ran at several sizes."""
    return drawn(size_drawings(summary))


def timeline_charts(summary: Summary) -> Iterator[Chart]:
    """Each rank's activity in the operations that `bench --trace` recorded."""
    return drawn(timeline_drawings(summary))


def _if_it_has_a_curve(draw: Drawing) -> Chart | None:
    """A line through two points says no more than the two rows of a ranking."""
    if chart := draw():
        lines = (line for axes in chart.figure.axes for line in axes.lines)
        return chart if any(np.size(line.get_xdata()) > 2 for line in lines) else None
    return None


def all_drawings(summary: Summary) -> Iterator[Drawing]:
    """The figures of a report: those in which a run has something to show."""
    for drawings in (scaling_drawings, size_drawings, rank_drawings, amount_drawings):
        yield from (partial(_if_it_has_a_curve, draw) for draw in drawings(summary))
    for drawings in (choice_drawings, plan_drawings, timeline_drawings):
        yield from drawings(summary)
