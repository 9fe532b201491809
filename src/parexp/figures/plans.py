"""What the planner decided, and what one traced operation then did."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parexp import model
from parexp.figures.looks import named_style
from parexp.figures.series import heading, stem
from parexp.figures.style import COLOURS, Chart, Drawing, new_figure, styled
from parexp.records.work import PLAIN
from parexp.stats import Row, Summary, rows, select
from parexp.stats.contender import KEY, case_label, first, method_label, methods, parts
from parexp.stats.words import method_words, problem_words, serial_words, team_words
from parexp.units import time_unit

_PARTITIONS = ("balanced", "balanced-gather", "uniform", "uniform-gather")
_ACTIVITIES: dict[str, dict[str, Any]] = {
    "compute": {"facecolor": COLOURS[0], "linewidth": 0},
    "wait": {"facecolor": "white", "edgecolor": "#888888", "hatch": "/////", "linewidth": 0},
    "message": {"facecolor": COLOURS[4], "linewidth": 0},
}


def bare_steps(row: Row) -> str:
    """The operations of a row's critical path."""
    return "doublings" if row["workload"] == "kp" else "squarings"


def predicted_optimum(table: pd.DataFrame) -> int:
    """The rank count that Lara's formulas give for the rows of one method; 0 if they give none.

    Every figure takes its optimum from here. φ is measured anew in each launch, hence a median.
    """
    split = select(table, schedule=_PARTITIONS, threads=1, batch=1, **PLAIN)
    counts = split["paper_ranks"].dropna()
    return int(statistics.median_low(counts)) if len(counts) else 0


@styled()
def optimal_ranks(
    phi: float, planned: Mapping[int, float], density: float = 0.5, method: str = "binary method"
) -> Chart:
    """The model's best rank count against the exponent's length, beside the engine's by length."""
    lengths = np.unique(np.linspace(8, 1.05 * max([4096, *planned]), 1200).astype(int))
    figure, (axes,) = new_figure(f"Model of the {method}, φ = {phi:.2f}")
    style = named_style("balanced")
    steps = [model.balanced_ranks(bits, phi, density) for bits in lengths]
    axes.step(lengths, steps, where="post", color=style["color"], label="Lara's formula")
    if planned:
        axes.plot(list(planned), list(planned.values()), ls="", label="parexp's planner", **style)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Exponent length n (bits)", ylabel="Optimal number of ranks k")
    caption = (
        f"The optimal number of balanced parts in the model of Lara et al. (2012) at "
        f"φ = {phi:.2f}, with {density:.0%} of the digits non-zero. Messages cost nothing in it."
    )
    return Chart(f"optimal ranks phi {phi:.2f}", caption, figure)


def _rank_axis(axes: Axes, count: int) -> None:
    axes.set_ylim(count - 0.5, -0.5)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(False, axis="y")


@styled()
def cut_points(cuts: Sequence[float], name: str, title: str, steps: str = "squarings") -> Chart:
    """Which digits each part takes, and the bare `steps` that lift it into place."""
    ends = np.array([cut for cut in cuts if cut > 0], dtype=float)
    starts, places = np.concatenate([[0], ends[:-1]]), np.arange(len(ends))
    figure, (axes,) = new_figure(title, 1, min(3.0, 0.7 + 0.15 * len(ends)))
    axes.barh(places, starts, color="#cccccc", label=f"{steps} only")
    axes.barh(places, ends - starts, left=starts, color=COLOURS[0], label="its own digits")
    if len(ends) <= 16:
        for place, end in enumerate(ends):
            axes.annotate(f"  {end:.0f}", (end, place), va="center", fontsize=8)
    _rank_axis(axes, len(ends))
    axes.set(xlabel="Position in the exponent (bits)", ylabel="Part", xlim=(0, ends[-1] * 1.14))
    return Chart(f"cuts {name}", f"Cut points as planned: {name}.", figure)


@styled()
def timeline(trace: pd.DataFrame) -> Chart:
    """Each rank's activity in one operation, from the rows of trace.csv for one contender."""
    row = first(trace)
    scale, unit = time_unit(trace["end"].max())
    count = int(trace["rank"].max()) + 1
    figure, (axes,) = new_figure(
        heading(row, f", {method_words(row, ['schedule'])}"), 1, min(3.2, 0.9 + 0.17 * count)
    )
    for activity, style in _ACTIVITIES.items():
        for spans in parts(select(trace, activity=activity), ["rank"]):
            bars = np.column_stack([spans["start"], spans["end"] - spans["start"]]) * scale
            axes.broken_barh(
                bars.tolist(), (first(spans)["rank"] - 0.35, 0.7), label=activity, **style
            )
    # Most messages are too short to see, so each also gets a tick above its bar.
    sent = trace[trace["activity"] == "message"]
    top = sent["rank"] - 0.35
    axes.vlines(sent["start"] * scale, top - 0.12, top, color=COLOURS[4], linewidth=0.6)
    _rank_axis(axes, count)
    axes.set(xlabel=f"Time since rank 0 began ({unit})", ylabel="Rank")
    caption = (
        f"One traced operation, apart from the timed samples: {heading(row)}, "
        f"{method_words(row)}, {team_words(row)}, on {row['machine']}."
    )
    return Chart(f"timeline {method_label(row, ['schedule'])} {stem(row)}", caption, figure)


def plan_drawings(summary: Summary) -> Iterator[Drawing]:
    """Where the balanced partition was asked for, its optimal rank counts and its finest cuts."""
    table = select(methods(summary.table), **PLAIN)
    split = table[(table["schedule"] == "balanced") & (table["phi"] > 0) & ~table["chosen"]]
    for part in parts(split, ["machine", "workload"]):
        # One method is drawn: the paper's if it ran, on the kernel that ran most.
        alike = parts(part, ["timing", "recoding", "kernel", "coords", "density"])
        one = max(alike, key=lambda t: (t["recoding"].iloc[0] == "binary", len(t)))
        lengths = parts(one[one["exponent_bits"] > 0], ["exponent_bits"])
        points = {first(t)["exponent_bits"]: n for t in lengths if (n := predicted_optimum(t))}
        # The formulas take the digits of the whole exponent, whose window is the serial form's.
        serial = summary.named_in(one["baseline_row"])
        density = float((serial if len(serial) else one)["digit_density"].median())
        phi, method = float(one["phi"].median()), serial_words(first(one)).removeprefix("the ")
        yield partial(optimal_ranks, phi, points, density if density > 0 else 0.5, method)
        row = max(rows(part), key=lambda row: len(row["part_ends"]))
        if len(row["part_ends"]) > 2:
            name = f"{case_label(row)}, {row['recoding']}, φ = {row['phi']:.2f}"
            title = f"{problem_words(row)}: balanced parts at φ = {row['phi']:.2f}"
            yield partial(cut_points, row["part_ends"], name, title, bare_steps(row))


def timeline_drawings(summary: Summary) -> Iterator[Drawing]:
    """A timeline per traced parallel schedule: of each workload's last case, on the most ranks."""
    trace = summary.run.trace
    trace = trace[trace["processors"] > 1]
    for part in parts(trace, ["machine", "workload", "timing", "implementation", "schedule"]):
        widest = part[part["processors"] == part["processors"].max()]
        yield partial(timeline, parts(widest, [*KEY, "launch"])[-1])
