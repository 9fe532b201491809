"""Strong and weak scaling: the papers' partitions beside the work that has no chain."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from parexp.figures.looks import named_style
from parexp.figures.series import draw_line, first, provenance, timed_label
from parexp.figures.style import (
    GREY,
    Chart,
    Drawing,
    add_legend,
    doubling_axis,
    drawn,
    new_figure,
    styled,
)
from parexp.stats import Summary
from parexp.stats.contender import parts
from parexp.stats.scaling import CHAINLESS, has_chainless_work, strong_scaling, weak_scaling

_SETTING = ("machine", "timing", "workload")


def _draw(points: pd.DataFrame, kind: str, labels: tuple[str, str], explanation: str) -> Chart:
    row = first(points)
    title = f"{kind} scaling of {row['workload'].replace('kp', 'kP')} ({row['timing']})"
    figure, (speedup, efficiency) = new_figure(title, 2, 1.85)
    for line in parts(points, ["series"]):
        head = first(line)
        style, dashes = named_style(head["kind"]), "-" if head["kind"] in CHAINLESS else "--"
        draw_line(speedup, line, "ranks", "speedup", style, ls=dashes, label=head["series"])
        draw_line(efficiency, line, "ranks", "efficiency", style, ls=dashes)
    most = int(points["ranks"].max())
    speedup.plot([1, most], [1, most], ":", color=GREY, label="ideal")
    efficiency.axhline(1, linestyle=":", color=GREY)
    if most > 4:
        ticks = [1 << power for power in range(most.bit_length())]
        speedup.set_yscale("log", base=2)
        speedup.set_yticks(ticks, [str(tick) for tick in ticks])
        speedup.yaxis.set_minor_locator(NullLocator())
    efficiency.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    efficiency.set_ylim(bottom=0)
    doubling_axis(efficiency, list(points["ranks"]))
    speedup.set_ylabel(labels[0])
    efficiency.set_ylabel(labels[1])
    efficiency.set_xlabel(timed_label("Ranks", row))
    add_legend(figure)
    return Chart(title, f"{title}. {explanation} {provenance(row)}", figure)


@styled()
def strong_figure(points: pd.DataFrame) -> Chart:
    """The rows of `strong_scaling` for one machine, kind of timing and workload."""
    labels = ("Speedup over its own\ntime on one rank (×)", "Efficiency\n(speedup ÷ ranks offered)")
    explanation = (
        "The work stays the same. Each series is over its own time on one rank, so the figure "
        "does not say which is faster. Dashed lines split one exponent or scalar, as the papers do."
    )
    return _draw(points, "Strong", labels, explanation)


@styled()
def weak_figure(points: pd.DataFrame) -> Chart:
    """The rows of `weak_scaling` for one machine, kind of timing and workload."""
    labels = (
        "Speedup over one rank\nwith all the work (×)",
        "Efficiency (1 share on 1 rank\n÷ p shares on p ranks)",
    )
    explanation = (
        "The legend names one rank's share, and p ranks get p shares. Efficiency can pass 100% "
        "where more work makes each piece cheaper, as with the terms of a product."
    )
    return _draw(points, "Weak", labels, explanation)


def scaling_drawings(summary: Summary) -> Iterator[Drawing]:
    """Figures of strong and of weak scaling, for each workload that has chainless work."""
    if not has_chainless_work(summary):
        return
    for scaling, figure in ((strong_scaling, strong_figure), (weak_scaling, weak_figure)):
        for points in parts(scaling(summary), _SETTING):
            if points["kind"].isin(CHAINLESS).any():
                yield partial(figure, points)


scaling_charts = drawn(scaling_drawings)
