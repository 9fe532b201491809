"""Figures from a summary. Each is a `Chart`, which saves itself as PDF, SVG and PNG."""

from collections.abc import Iterator

from parexp.figures.choices import choice_charts, ranking, recodings_and_coordinates
from parexp.figures.plans import cut_points, optimal_ranks, plan_charts, timeline, timeline_charts
from parexp.figures.scaling import (
    against_batch,
    against_ranks,
    against_size,
    batch_charts,
    rank_charts,
    size_charts,
)
from parexp.figures.style import Chart
from parexp.stats import Summary

__all__ = [
    "Chart",
    "against_batch",
    "against_ranks",
    "against_size",
    "all_charts",
    "batch_charts",
    "choice_charts",
    "cut_points",
    "optimal_ranks",
    "plan_charts",
    "rank_charts",
    "ranking",
    "recodings_and_coordinates",
    "size_charts",
    "timeline",
    "timeline_charts",
]


def all_charts(summary: Summary) -> Iterator[Chart]:
    """Every figure that a run has the data for."""
    kinds = (size_charts, rank_charts, batch_charts, choice_charts, plan_charts, timeline_charts)
    for charts in kinds:
        yield from charts(summary)
