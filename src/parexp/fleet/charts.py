"""Figures of an assessment: the heat map, speed over time and the links' latency."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, PercentFormatter

from parexp.figures.looks import numbered_style
from parexp.figures.style import COLOURS, GREY, Chart, fit, new_figure, styled
from parexp.fleet.assessment import CORE_NAME, Assessment
from parexp.fleet.speed import LIKE
from parexp.fleet.verdict import Verdict

NODES_PER_MAP = 50
MOST_MAPS = 6
MOST_TRACED = 4
# From fast to slow. Only the slow side gets dark, so that the map also reads in greyscale.
_SHADES = ("#bcd9ec", "#d5e7f2", "#eaf1f5", "#f7f7f7", "#f7b799", "#c94741", "#67001f")
_HALO = [withStroke(linewidth=1.8, foreground="white")]
_MARKS: dict[Verdict, dict[str, Any]] = {
    Verdict.WRONG: {"marker": "X", "s": 34, "facecolor": "black", "edgecolor": "white", "lw": 0.4},
    Verdict.SLOW: {"marker": "o", "s": 34, "facecolor": "none", "edgecolor": "black", "lw": 0.8}
    | {"path_effects": _HALO},
    Verdict.INCONCLUSIVE: {"marker": ".", "s": 7, "facecolor": "black", "lw": 0},
}


def _label_nodes(axes: Axes, nodes: pd.DataFrame, suspects: set[str]) -> None:
    """Where not every name fits, those of the suspects are kept."""
    step = ceil(len(nodes) / NODES_PER_MAP)
    hosts = list(nodes["host"])
    rows = sorted({row for row, host in enumerate(hosts) if host in suspects})
    near = {row + offset for row in rows for offset in range(1 - step, step)}
    rows += [row for row in range(0, len(hosts), step) if row not in near]
    axes.set_yticks(rows, [fit(hosts[row], 24) for row in rows])
    axes.tick_params("y", labelsize=6 if len(nodes) > 25 else 8, length=0)
    for row, label in zip(rows, axes.get_yticklabels(), strict=True):
        if hosts[row] in suspects:
            label.set(color=COLOURS[1], fontweight="bold")


@styled()
def _heat_map(result: Assessment, nodes: pd.DataFrame, cpus: pd.Index, name: str) -> Chart:
    cores = result.cores[result.cores["host"].isin(nodes["host"])]
    row = pd.Index(nodes["host"]).get_indexer(pd.Index(cores["host"]))
    column = cpus.get_indexer(pd.Index(cores["cpu"]))
    excess = np.full((len(nodes), max(1, len(cpus))), np.nan)
    excess[row, column] = cores["excess"]
    title = " to ".join(dict.fromkeys(nodes["host"].iloc[[0, -1]]))
    figure, (axes,) = new_figure(title, height=0.8 + 0.085 * min(len(nodes), NODES_PER_MAP))
    reach = 3 * max(result.min_effect, 0.01)
    colours = LinearSegmentedColormap.from_list("excess", _SHADES).with_extremes(bad="#b5b5b5")
    image = axes.imshow(
        excess, colours, aspect="auto", interpolation="none", vmin=-reach, vmax=reach
    )
    for verdict, mark in _MARKS.items():
        if (marked := (cores["verdict"] == verdict).to_numpy()).any():
            axes.scatter(column[marked], row[marked], label=verdict.label, clip_on=False, **mark)
    ticks = range(0, len(cpus), max(1, ceil(len(cpus) / 8)))
    axes.set_xticks(ticks, [str(cpus[tick]) for tick in ticks])
    axes.set_xlabel("CPU")
    axes.grid(False)
    _label_nodes(axes, nodes, set(result.suspects))
    scale = figure.colorbar(
        image, location="bottom", extend="both", aspect=40, pad=0.02, format=PercentFormatter(1, 0)
    )
    scale.set_label("Time over its peers' median")
    caption = (
        f"The cores of {title}, each in its worst workload. Grey was not tested or not compared."
    )
    return Chart(name, caption, figure)


def heat_maps(result: Assessment) -> Iterator[Chart]:
    """A cell per core and a row per node, over as many figures as keep it legible."""
    cpus = pd.Index(sorted(set(result.cores["cpu"])))
    size = max(NODES_PER_MAP, ceil(len(result.nodes) / MOST_MAPS))
    for number, first in enumerate(range(0, len(result.nodes), size), 1):
        yield _heat_map(result, result.nodes.iloc[first : first + size], cpus, f"heat map {number}")


@styled()
def speed_over_time(result: Assessment) -> list[Chart]:
    """A figure per CPU model and workload."""
    start, micros = result.survey.slices["start"], result.survey.slices["fastest"] * 1e6
    charts: list[Chart] = []
    timed = result.series[result.series["slices"] > 0]
    for (model, workload, kernel, timing), like in timed.groupby([*LIKE, "timing"]):
        figure, (axes,) = new_figure(f"{workload} on {model}, {timing}")
        band = pd.DataFrame(micros[like.index]).quantile([0.05, 0.95]).to_numpy()
        times = pd.DataFrame(start[like.index]).median().to_numpy()
        axes.fill_between(times, *band, color=GREY, alpha=0.25, lw=0, label="90% of the cores")
        worst = like.sort_values(["verdict", "excess"], ascending=False)
        # Each node's worst comes first, so that one slow node does not take every line.
        worst = worst.iloc[np.argsort(worst.groupby("host").cumcount(), kind="stable")]
        for index, row in enumerate(worst.index[:MOST_TRACED]):
            label = CORE_NAME.format_map(dict(like.loc[row]))
            axes.plot(start[row], micros[row], label=label, **numbered_style(index))
        axes.set(xlabel="Time into the survey (s)", ylabel="Fastest request (µs)")
        caption = f"{workload} with the kernel {kernel} over time, on the worst cores."
        name = f"over time {len(charts) + 1}"
        charts.append(Chart(name, caption + " Throttling shows as a rise.", figure))
    return charts


@styled()
def latency(result: Assessment) -> list[Chart]:
    """A figure per kind of timing; none if no link was measured."""
    charts = []
    for timing, links in result.survey.links.groupby("timing"):
        figure, (axes,) = new_figure(f"Latency between nodes, {timing}")
        for index, (size, sized) in enumerate(links.groupby("bytes")):
            micros = np.sort(sized["fastest"].to_numpy()) * 1e6
            places, style = np.arange(len(micros)) + 1, numbered_style(index)
            axes.plot(places, micros, label=f"{size} bytes", markevery=[0, -1], **style)
        axes.set(xlabel="Links, from the fastest", ylabel="One way (µs)", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        charts.append(Chart(f"latency {timing}", "Half of each link's fastest round trip.", figure))
    return charts
