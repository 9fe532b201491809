"""The README's figure: parexp's speed over the fastest library's, on one core and on two."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from parexp.figures.style import Chart, styled

# The results' column, the legend's words, the offset within a row, and the look.
SERIES: tuple[tuple[str, str, float, dict[str, Any]], ...] = (
    ("one_core", "parexp on one core", -0.17, {"color": "#0072B2", "marker": "o"}),
    ("two_cores", "parexp on two cores", 0.17, {"color": "#D55E00", "marker": "s", "mfc": "white"}),
)


@styled()
def speedup_figure(results: pd.DataFrame, processor: str) -> bytes:
    """As SVG. Each row is one kind of work, and each bar the range between launches."""
    figure = Figure(figsize=(7, 1.3 + 0.25 * len(results)), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(results))
    for column, label, offset, look in SERIES:
        middle = results[column]
        reach = [middle - results[f"{column}_least"], results[f"{column}_most"] - middle]
        axes.errorbar(middle, places + offset, xerr=reach, ls="none", ms=4.5, label=label, **look)
    axes.axvline(1, color="black", linewidth=0.9, label="the fastest library, on one core")
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_locator(NullLocator())
    labels = results["work"] + " (" + results["rival"].str.partition(" or ")[0] + ")"
    axes.set_yticks(places, labels, fontsize=8)
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xlabel(
        "Speed over the library named in brackets (logarithmic)\n"
        f"Median and range of {results['launches'].iloc[0]} launches"
    )
    figure.suptitle(f"parexp against the fastest library\n{processor}")
    figure.legend(loc="outside lower center", ncols=3, fontsize=8)
    return Chart("speedup", "", figure).render("svg")
