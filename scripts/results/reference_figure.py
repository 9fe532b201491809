"""The README's figure: parexp's speed over the fastest library's, on one core and on two."""

from typing import Any

from launches import Result
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from parexp.figures.style import Chart, styled

# The attribute of a result, the legend's words, the offset within a row, and the look.
SERIES: tuple[tuple[str, str, float, dict[str, Any]], ...] = (
    ("one_core", "parexp on one core", -0.17, {"color": "#0072B2", "marker": "o"}),
    ("two_cores", "parexp on two cores", 0.17, {"color": "#D55E00", "marker": "s", "mfc": "white"}),
)


def speedup_figure(results: list[Result], processor: str) -> bytes:
    """As SVG. Each row is one kind of work, and each bar the range between launches."""
    with styled():
        figure = Figure(figsize=(7, 1.3 + 0.25 * len(results)), layout="constrained")
        axes = figure.subplots()
        for attribute, label, offset, look in SERIES:
            spreads = {y: s for y, each in enumerate(results) if (s := getattr(each, attribute))}
            axes.errorbar(
                [s.median for s in spreads.values()],
                [y + offset for y in spreads],
                xerr=[
                    [s.median - s.least for s in spreads.values()],
                    [s.most - s.median for s in spreads.values()],
                ],
                linestyle="none",
                markersize=4.5,
                label=label,
                **look,
            )
        axes.axvline(1, color="black", linewidth=0.9, label="the fastest library, on one core")
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
        axes.xaxis.set_minor_locator(NullLocator())
        labels = [f"{each.title} ({each.rivals[0]})" for each in results]
        axes.set_yticks(range(len(results)), labels, fontsize=8)
        axes.set_ylim(len(results) - 0.5, -0.5)
        axes.set_xlabel(
            "Speed over the library named in brackets (logarithmic)\n"
            f"Median and range of {results[0].launches} launches"
        )
        figure.suptitle(f"parexp against the fastest library\n{processor}")
        figure.legend(loc="outside lower center", ncols=3, fontsize=8)
    return Chart("speedup", "", figure).render("svg")
