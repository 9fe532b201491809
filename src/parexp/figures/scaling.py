"""Strong and weak scaling: the papers' partitions beside the work that has no chain."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from parexp.figures.looks import named_style
from parexp.figures.series import Line, Panel, line_figure, provenance, timed_label
from parexp.figures.style import GREY, Chart, Drawing, styled
from parexp.stats import Summary
from parexp.stats.contender import first, parts, workload_label
from parexp.stats.scaling import CHAINLESS, strong_scaling, weak_scaling, worth_showing
from parexp.stats.words import workload_words

# For each kind of scaling, the labels of its two panels and the explanation in its caption.
_WORDS = {
    "Strong": (
        "Speedup over one rank",
        "Parallel efficiency",
        "The work stays the same. Each series is over its own time on one rank, so the figure does "
        "not say which is faster. Dashed lines split one exponent or scalar, as the papers do. "
        "Efficiency is the speedup per rank offered.",
    ),
    "Weak": (
        "Speedup over one rank with all the work",
        "Weak-scaling efficiency",
        "The legend names one rank's share, and p ranks get p shares. Efficiency is the time of "
        "one share on one rank over that of p shares on p ranks. It can pass 100% "
        "where more work makes each piece cheaper, as in an MSM or a multi-exponentiation.",
    ),
}


@styled()
def _figure(kind: str, points: pd.DataFrame) -> Chart:
    """The rows of `strong_scaling` or `weak_scaling` for one machine, timing and workload."""
    *labels, explanation = _WORDS[kind]
    # A size that all series share goes into the title, and not into every line of the legend.
    sizes = {series.partition(": ")[2].partition(", ")[0] for series in points["series"]}
    size = "" if len(sizes) > 1 else sizes.pop()
    lines = []
    for line in parts(points, ["series"]):
        row = first(line)
        dashes = {"linestyle": "-" if row["kind"] in CHAINLESS else "--"}
        label = row["series"].replace(f": {size}", "") if size else row["series"]
        lines.append(Line(label, line, named_style(row["kind"]) | dashes))
    name = f"{kind} scaling of {workload_label(row)} ({row['timing']})"
    subject = ", ".join(filter(None, [workload_words(row).lower(), size]))
    title = f"{kind} scaling of {subject} ({row['timing']})"
    panels = Panel(labels[0], "speedup", lines), Panel(labels[1], "efficiency", lines)
    figure = line_figure(title, "ranks", timed_label("Ranks", row), panels)
    speedup, efficiency = figure.axes
    most = int(points["ranks"].max())
    speedup.plot([1, most], [1, most], ":", color=GREY, label="ideal")
    if most > 4:
        ticks = [1 << power for power in range(most.bit_length())]
        speedup.set_yscale("log", base=2)
        speedup.set_yticks(ticks, [str(tick) for tick in ticks])
        speedup.yaxis.set_minor_locator(NullLocator())
    efficiency.set(yscale="linear", ylim=(0, None))
    efficiency.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return Chart(name, f"{title}. {explanation} {provenance(row)}", figure)


strong_figure, weak_figure = partial(_figure, "Strong"), partial(_figure, "Weak")


def scaling_drawings(summary: Summary) -> Iterator[Drawing]:
    """Figures of strong and of weak scaling, for each workload that has chainless work."""
    for scaling, figure in ((strong_scaling, strong_figure), (weak_scaling, weak_figure)):
        yield from (partial(figure, points) for points in worth_showing(scaling(summary)))
