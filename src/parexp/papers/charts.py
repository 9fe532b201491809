"""Our counterparts of the papers' figures, each with that paper's published points."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from parexp.figures import Chart, cut_points, optimal_ranks
from parexp.figures.baseline import usual_baseline
from parexp.figures.looks import named_style, numbered_style, published_style, serial_style
from parexp.figures.ranks import rank_chart, rank_lines
from parexp.figures.style import add_legend, doubling_axis, new_figure, styled
from parexp.papers.beside import beside_chart
from parexp.papers.evidence import published
from parexp.stats import Row, Summary, select
from parexp.stats.contender import parts
from parexp.stats.summary import NO_ROW

# The rank counts and speedups that Lara et al. state for their Figures 2 and 3.
_LARA_OPTIMA = {"uniform-gather": (23, 1.8), "balanced": (8, 1.86)}
# Series that are the best of several kernels, and so are no one method.
_PAPERS_BEST = {"2 threads": numbered_style(0), "3 threads": numbered_style(1)}
_PAPERS_BEST |= {"4 threads": numbered_style(2), "Their kernels": numbered_style(6)}
_OUR_BEST = {"Speedup over our fastest serial kernel": {"Fastest kernels": numbered_style(7)}}
_OVER_PORTABLE = "Speedup over the best portable serial product"


def _with_published(chart: Chart, note: str) -> Chart:
    """The chart with its legend made anew, after published points were added."""
    add_legend(chart.figure)
    return chart.noted(note)


@styled()
def lara_optimum(bits: int, phi: float, planned: Mapping[int, float]) -> Chart:
    """Figure 1, with the two optima that the paper states."""
    chart = optimal_ranks(phi, planned)
    for schedule, (ranks, _) in _LARA_OPTIMA.items():
        style = published_style(named_style(schedule), linestyle="", markersize=7, zorder=1.9)
        chart.figure.axes[0].plot(bits, ranks, label=f"{ranks} ranks, published", **style)
    return _with_published(chart, f"Hollow markers are the paper's optima for {bits} bits.")


@styled()
def lara_cuts(cuts: Sequence[float], title: str) -> Chart:
    """The engine's cut points, with those of the paper's section 4."""
    chart = cut_points(cuts, title)
    theirs = select(published("lara_partition_points"), k=len(cuts))["p_i"]
    style = published_style(named_style("balanced"), linestyle="", color="black")
    chart.figure.axes[0].plot(theirs, range(len(theirs)), label="published", **style)
    return _with_published(chart, "Hollow markers are the points in the paper's section 4.")


@styled()
def lara_speedups(summary: Summary, table: pd.DataFrame) -> Chart:
    """Figures 2 and 3, for rows of one machine and kind of timing."""
    serial = summary.table.loc[sorted(set(table["baseline_row"]) - {NO_ROW})]
    panels, reach = ("time", "speedup"), max(ranks for ranks, _ in _LARA_OPTIMA.values())
    chart = rank_chart(summary, rank_lines(table), usual_baseline(serial), panels, reach=reach)
    if len(chart.figure.axes) < 2:
        return chart
    axes = chart.figure.axes[1]
    for schedule, (ranks, speedup) in _LARA_OPTIMA.items():
        style = published_style(named_style(schedule), linestyle="", markersize=5.5)
        axes.plot(ranks, speedup, label=f"{schedule}, published", **style)
    note = "Hollow markers are the paper's speedups, over its own serial time on its own machine."
    return _with_published(chart, note)


@styled()
def al_somani_costs(table: pd.DataFrame, processors: int) -> Chart:
    """Table 1 at its longest scalar, from the rows of `al_somani.costs`."""
    bits = table["bits"].max()
    title = f"Doublings per request, m = {bits}, {processors} processors"
    figure, (axes,) = new_figure(title, 1, 2.1)
    for part in parts(select(table, bits=bits), ["schedule"]):
        name, batch = part["schedule"].iloc[0], part["batch"]
        styles = {"counted": named_style(name), "published": published_style(named_style(name))}
        for column, style in styles.items():
            if part[column].notna().any():
                axes.plot(batch, part[column] / batch, label=f"{name}, {column}", **style)
    doubling_axis(axes, list(table["batch"]))
    axes.set(xlabel="Batch (requests)", ylabel="Critical path (doublings)", ylim=(0, None))
    add_legend(figure)
    caption = "Table 1 by counting, with an addition as two doublings, beside the published values."
    return Chart("al-somani table 1", caption, figure)


def anagreh_speedups(caption: str, points: Iterable[Row]) -> Chart:
    """Figure 3, with a panel for each kind of scalar."""
    points = list(points)
    panels = {
        f"{series}: speedup over serial": {series: named_style("pipeline")}
        for series in dict.fromkeys(row["series"] for row in points)
    }
    return beside_chart("Anagreh's pipeline, affine coordinates", caption, points, panels)


def arruda_best(caption: str, points: Iterable[Row]) -> Chart:
    """Figure 4: the best speedup on each of the paper's two machines, and on ours."""
    theirs = {"Core i7": numbered_style(3), "i.MX6": numbered_style(4)}
    panels = {_OVER_PORTABLE: {"Their kernels": _PAPERS_BEST["Their kernels"], **theirs}}
    return beside_chart("Best speedup of one product", caption, points, panels | _OUR_BEST)


def arruda_threads(title: str, caption: str, points: Iterable[Row]) -> Chart:
    """Figure 5 or 6: the best speedup for each thread count."""
    return beside_chart(title, caption, points, {_OVER_PORTABLE: _PAPERS_BEST})


def kanniah_speedups(caption: str, points: Iterable[Row]) -> Chart:
    """Table I, with a panel for each method, since each is over its own time on one core."""
    styles = {
        "Karatsuba": serial_style("karatsuba", "binary", "affine", threads=2),
        "Montgomery": serial_style("montgomery", "ladder", "none", threads=2),
    }
    panels = {f"Speedup over {name} on 1 core": {name: styles[name]} for name in styles}
    return beside_chart("Kanniah's kP, two cores over one", caption, points, panels | _OUR_BEST)
