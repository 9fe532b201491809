"""The README's figure: time and speedup against ranks, for partitions and for work that scales."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from parexp.figures.style import COLOURS, GREY, Chart, styled
from parexp.stats import select, summarize

# The experiment of the sweep `strong`, the rows to take of it, the legend's words and the marker.
SERIES: tuple[tuple[str, dict[str, object], str, str], ...] = (
    ("partitions", {"schedule": "uniform"}, "One power, equal parts", "s"),
    ("partitions", {"schedule": "balanced"}, "One power, φ-balanced parts", "o"),
    ("product", {"chosen": True}, "Multi-exponentiation of 4,096 terms", "^"),
)


@styled()
def ranks_figure(strong: Path) -> bytes:
    """As SVG, from the sweep's simulated records."""
    figure = Figure(figsize=(8, 2.9), layout="constrained")
    time, near, far = figure.subplots(1, 3, sharex=True)
    for (experiment, wanted, label, marker), colour in zip(SERIES, COLOURS, strict=False):
        rows = select(summarize(strong / experiment).table, **wanted).sort_values("ranks")
        ranks, seconds = rows["ranks"], rows["median"]
        look = {"color": colour, "marker": marker}
        time.plot(ranks, 1e3 * seconds, label=label, **look)
        for axes in (far, near) if experiment == "partitions" else (far,):
            axes.plot(ranks, seconds.iloc[0] / seconds, **look)
        idle = rows["processors"] < ranks
        if experiment == "partitions" and idle.any():
            near.plot(ranks[idle], (seconds.iloc[0] / seconds)[idle], "kx", label="Some ranks idle")
    far.plot(ranks, ranks, color=GREY, linestyle=":", label="Ideal speedup")
    time.set(xscale="log", yscale="log", ylabel="Time (ms)")
    near.set(ylabel="Speedup of one power")
    far.set(yscale="log", ylabel="Speedup")
    far.set_yticks(ranks, map(str, ranks))
    time.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    time.yaxis.set_major_formatter("{x:g}")
    for axes in (time, near, far):
        axes.set_xticks(ranks, map(str, ranks))
        axes.set_xlabel("Simulated ranks")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside lower center", ncols=5)
    return Chart("ranks", "", figure).render("svg")
