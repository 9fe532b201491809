"""Draws the picture of ranks against time in docs/methods.md from the engine's plans: `make docs`.

The case is that of Lara et al. (2012). Nothing is timed, so the picture is the same everywhere.
"""

import sys
from itertools import pairwise

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import parexp

BITS, PHI, DENSITY = 1024, 1.14, 0.5
PANELS = (
    ("One rank", "serial", 1),
    ("Equal parts (uniform)", "uniform", 4),
    ("Parts of equal cost (balanced)", "balanced", 4),
)
SQUARINGS, MULTIPLICATIONS = "#c6dbef", "#b5500a"


def draw_plan(axes: Axes, title: str, schedule: str, ranks: int) -> None:
    cuts = parexp.plan(BITS, phi=PHI, schedule=schedule, ranks=ranks)["cuts"]
    parts = list(pairwise([0, *cuts]))[::-1]  # rank 0 takes the top part
    for rank, (low, high) in enumerate(parts):
        cost = DENSITY * PHI * (high - low)
        axes.barh(rank, high, color=SQUARINGS, label="squarings")
        axes.barh(rank, cost, left=high, color=MULTIPLICATIONS, label="multiplications")
        axes.text(12, rank, f"bits {low} to {high - 1}", va="center", fontsize=8)
    axes.axvline(BITS, color="black", linestyle="--", linewidth=1)
    axes.set_title(title, loc="left", fontsize=10)
    axes.set_yticks(range(ranks), [f"rank {rank}" for rank in range(ranks)])
    axes.set_ylim(ranks - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)


def main(path: str) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    heights = [ranks + 0.2 for _, _, ranks in PANELS]
    panels = figure.subplots(len(PANELS), sharex=True, height_ratios=heights)
    for axes, panel in zip(panels, PANELS, strict=True):
        draw_plan(axes, *panel)
    panels[0].set_title("end of the chain", x=BITS / panels[0].get_xlim()[1], fontsize=9)
    panels[-1].set_xlabel("time, counted in squarings")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="lower right", frameon=False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    with mpl.rc_context({"font.size": 9, "svg.hashsalt": "parexp"}):
        main(sys.argv[1])
