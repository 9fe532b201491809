"""Figures from a summary. Each is a `Chart`, which saves itself as PDF, SVG and PNG."""

from collections.abc import Iterator

from parexp.figures.authors import plot
from parexp.figures.choices import choice_drawings, ranking
from parexp.figures.plans import plan_drawings, timeline_drawings
from parexp.figures.ranks import rank_drawings
from parexp.figures.scaling import scaling_drawings, strong_figure, weak_figure
from parexp.figures.spans import amount_drawings, size_drawings
from parexp.figures.style import Chart, Drawing, drawn
from parexp.stats import Summary

__all__ = ["Chart", "drawn", "plot", "ranking", "strong_figure", "weak_figure"]


def all_drawings(summary: Summary) -> Iterator[Drawing]:
    """Every figure that a run has the data for."""
    speeds = (scaling_drawings, size_drawings, rank_drawings, amount_drawings, choice_drawings)
    for drawings in (*speeds, plan_drawings, timeline_drawings):
        yield from drawings(summary)
