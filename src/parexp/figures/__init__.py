"""Figures from a summary. Each is a `Chart`, which saves itself as PDF, SVG and PNG."""

from collections.abc import Iterator

from parexp.figures import choices, efficiency, plans, ranks, scaling
from parexp.figures.authors import plot
from parexp.figures.choices import choice_charts, ranking, recodings_and_coordinates
from parexp.figures.efficiency import scaling_charts, strong_figure, weak_figure
from parexp.figures.plans import cut_points, optimal_ranks, plan_charts, timeline, timeline_charts
from parexp.figures.ranks import against_ranks, rank_charts
from parexp.figures.scaling import (
    against_batch,
    against_size,
    against_terms,
    batch_charts,
    size_charts,
    term_charts,
)
from parexp.figures.style import Chart, Drawing, drawn
from parexp.stats import Summary

__all__ = [
    "Chart",
    "against_batch",
    "against_ranks",
    "against_size",
    "against_terms",
    "all_charts",
    "all_drawings",
    "batch_charts",
    "choice_charts",
    "cut_points",
    "optimal_ranks",
    "plan_charts",
    "plot",
    "rank_charts",
    "ranking",
    "recodings_and_coordinates",
    "scaling_charts",
    "size_charts",
    "strong_figure",
    "term_charts",
    "timeline",
    "timeline_charts",
    "weak_figure",
]


def all_drawings(summary: Summary) -> Iterator[Drawing]:
    """Every figure that a run has the data for."""
    for drawings in (
        efficiency.scaling_drawings,
        scaling.size_drawings,
        ranks.rank_drawings,
        scaling.batch_drawings,
        scaling.term_drawings,
        choices.choice_drawings,
        plans.plan_drawings,
        plans.timeline_drawings,
    ):
        yield from drawings(summary)


all_charts = drawn(all_drawings)
