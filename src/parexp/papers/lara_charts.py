"""Our counterparts of the figures of Lara et al. (2012), each with the published points."""

from collections.abc import Iterator

import pandas as pd

from parexp import model
from parexp.figures.looks import named_style, published_style
from parexp.figures.plans import cut_points, optimal_ranks
from parexp.figures.ranks import rank_chart, rank_lines
from parexp.figures.style import Chart, add_legend, styled
from parexp.papers.evidence import Evidence, published
from parexp.stats import select
from parexp.stats.baseline import usual_baseline
from parexp.stats.contender import parts

BITS, PHI = 1024, 1.14
LENGTHS = (16, 64, 256, BITS, 4096, 16384)
SETTING = {"workload": "modexp", "case": BITS, "kernel": "plain", "batch": 1, "threads": 1}
# The rank counts and speedups that the paper states for its Figures 2 and 3.
OPTIMA = {"uniform-gather": (23, 1.8), "balanced": (8, 1.86)}


def partition_points(ranks: int) -> list[float]:
    """Those of the paper's section 4."""
    return select(published("lara_partition_points"), k=ranks)["p_i"].tolist()


@styled()
def _optimum(evidence: Evidence) -> Chart:
    """Figure 1, with the two optima that the paper states."""
    plans = {n: evidence.plans.get(f"bits-{n}") for n in LENGTHS}
    chart = optimal_ranks(PHI, {n: plan["paper_ranks"] for n, plan in plans.items() if plan})
    for schedule, (ranks, _) in OPTIMA.items():
        style = published_style(named_style(schedule), linestyle="", markersize=7, zorder=1.9)
        chart.figure.axes[0].plot(BITS, ranks, label=f"{ranks} ranks, published", **style)
    add_legend(chart.figure)
    return chart.noted(f"Hollow markers are the paper's optima for {BITS} bits.")


@styled()
def _cuts(evidence: Evidence) -> Chart:
    cuts = evidence.plans.get("points-8", {}).get("cuts") or model.balanced_points(BITS, PHI, 8)
    chart = cut_points(cuts, f"{BITS} bits on 8 ranks, φ = {PHI}")
    style = published_style(named_style("balanced"), linestyle="", color="black")
    chart.figure.axes[0].plot(partition_points(8), range(8), label="published", **style)
    add_legend(chart.figure)
    return chart.noted("Hollow markers are the points in the paper's section 4.")


@styled()
def _speedups(evidence: Evidence, table: pd.DataFrame) -> Chart:
    """Figures 2 and 3, for rows of one machine and kind of timing."""
    serial = usual_baseline(evidence.summary.named_in(table["baseline_row"]))
    panels, reach = ("time", "speedup"), max(ranks for ranks, _ in OPTIMA.values())
    chart = rank_chart(evidence.summary, rank_lines(table), serial, panels, reach=reach)
    if len(chart.figure.axes) < 2:
        return chart
    for schedule, (ranks, speedup) in OPTIMA.items():
        style = published_style(named_style(schedule), linestyle="", markersize=5.5)
        chart.figure.axes[1].plot(ranks, speedup, label=f"{schedule}, published", **style)
    add_legend(chart.figure)
    return chart.noted(
        "Hollow markers are the paper's speedups, over its own serial time on its own machine."
    )


def charts(evidence: Evidence) -> Iterator[Chart]:
    yield from (_optimum(evidence), _cuts(evidence))
    table = evidence.rows(**SETTING, recoding="binary")
    for part in parts(table[table["ranks"] > 1], ["machine", "timing", "density", "exponent_bits"]):
        yield _speedups(evidence, part)
