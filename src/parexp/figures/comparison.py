"""Two runs drawn together: each method's time in both, and the ratio that `compare` judges."""

import pandas as pd
from matplotlib.figure import Figure

from parexp.errors import InputError
from parexp.figures.looks import numbered_style
from parexp.figures.style import COLOURS, GREY, Chart, fit, span_axis, styled
from parexp.stats import estimate_of, rows
from parexp.stats.compare import shared_problem
from parexp.stats.contender import first, problems, team
from parexp.stats.words import problem_words
from parexp.units import time_unit

_MOST_ROWS = 80
_VERDICTS = {
    "faster": {"color": COLOURS[2], "marker": "<"},
    "slower": {"color": COLOURS[3], "marker": ">"},
    "unchanged": {"color": "black", "marker": "D"},
    "inconclusive": {"color": GREY, "marker": "D", "markerfacecolor": "white"},
}


@styled()
def comparison_chart(
    compared: pd.DataFrame, names: tuple[str, str], threshold: float, relative: bool = False
) -> Chart:
    """The rows of `compare`, under a heading for each problem. `names` are the two runs'."""
    if len(compared) > _MOST_ROWS:
        raise InputError(
            f"--out draws up to {_MOST_ROWS} rows, and the runs share {len(compared)}. Choose some "
            "with --methods, --case or --where"
        )
    groups = problems(compared)
    count = len(compared) + len(groups)
    figure = Figure(figsize=(7, 0.9 + 0.19 * count), layout="constrained")
    figure.suptitle("The second run against the first")
    times, ratios = figure.subplots(1, 2, sharey=True)
    scale, unit = time_unit(compared[["before", "after"]].min().min())
    labels: list[str] = []
    for group in groups:
        head = shared_problem(first(group))
        heading = fit(f"{problem_words(head)} ({head['timing']})", 75, 1)
        where = times.get_yaxis_transform()
        times.text(0.01, len(labels), heading, transform=where, va="center", size=8, weight="bold")
        labels.append("")
        for row in rows(group):
            dots = [
                (times, "before", scale, -0.15, f"First: {names[0]}", numbered_style(0)),
                (times, "after", scale, 0.15, f"Second: {names[1]}", numbered_style(1)),
                (ratios, "ratio", 1, 0, row["verdict"], _VERDICTS[row["verdict"]]),
            ]
            for axes, column, factor, offset, label, style in dots:
                value, low, high = estimate_of(row, column).times(factor)
                places = [len(labels) + offset] * 3
                axes.plot([low, value, high], places, markevery=[1], lw=0.8, label=label, **style)
            labels.append(fit(", ".join(filter(None, [row["words"], team(row)])), 60, 1))
    for text in times.texts:
        text.set_in_layout(False)
    times.set_zorder(1)  # a long heading runs on over the other panel
    band = {"color": "#dddddd", "lw": 0, "zorder": 0, "label": f"within {100 * threshold:g}%"}
    ratios.axvspan(1 / (1 + threshold), 1 + threshold, **band)
    times.set_yticks(range(count), labels)
    times.set(ylim=(count - 0.4, -0.6), xlabel=f"Time per request ({unit})")
    ratios.set_xlabel("Second time over first" + ", relative to the library" * relative)
    for axes in (times, ratios):
        axes.tick_params("y", length=0)
        axes.grid(False, axis="y")
        span_axis(axes, "x")
    return Chart("comparison", "Medians of both runs and their ratio, with 95% intervals.", figure)
