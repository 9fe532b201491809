"""Methods side by side on one problem: all contenders, and recodings against coordinates."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from parexp.figures.looks import Style, method_style, named_style
from parexp.figures.plans import bare_steps
from parexp.figures.series import heading, provenance, stem, timed_label
from parexp.figures.spans import with_growing_exponent
from parexp.figures.style import GREY, Chart, Drawing, fit, new_figure, span_axis, styled
from parexp.stats import Row, Summary, estimate_of, rows, select
from parexp.stats.contender import (
    fastest,
    first,
    methods,
    nearest_usual_size,
    parts,
    problems,
    team,
    varying,
)
from parexp.stats.words import method_words, spelt, time_words
from parexp.units import time_unit

_MAX_ROWS = 16


# A summary's row, its place on the y axis, its style, and its label in the legend.
Dot = tuple[Row, float, Style, str]


@styled()
def _dot_figure(
    dots: list[Dot], labels: list[str], height: float, subject: str, baseline: str = ""
) -> Figure:
    """Each dot's time or, if a baseline is named, its speedup, on a line that is its interval."""
    row = min((dot[0] for dot in dots), key=lambda row: row["median"])
    scale, unit = time_unit(row["median"])
    column, quantity = "median", f"{time_words(row)} ({unit})"
    figure, (axes,) = new_figure(heading(row, subject), 1, 0.2 + height * len(labels))
    if baseline:
        column, quantity, scale = "speedup", f"Speedup over {baseline}", 1
        axes.axvline(1, color=GREY, linewidth=0.7, zorder=1)
    for one, place, style, label in dots:
        value, low, high = estimate_of(one, column).times(scale)
        axes.plot([low, value, high], [place] * 3, markevery=[1], lw=0.8, label=label, **style)
    axes.set_yticks(range(len(labels)), [fit(label, 34) for label in labels], linespacing=0.9)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=timed_label(quantity, row))
    span_axis(axes, "x")
    if axes.get_xscale() == "linear":
        axes.set_xlim(0, axes.get_xlim()[1] * 1.04)
    return figure


def dot_chart(table: pd.DataFrame, baseline: str = "", note: str = "") -> Chart:
    """A row per method of one problem: its time or, if a baseline is named, its speedup."""
    row, differing = fastest(table), varying(methods(table)) or ("schedule", "kernel")
    dots: list[Dot] = [(one, place, method_style(one), "") for place, one in enumerate(rows(table))]
    labels = []
    for one in rows(table):
        name = method_words(one, differing) or method_words(one)
        if one["schedule"] == "chain":
            name = f"{bare_steps(one)} alone ({method_words(one, ('kernel', 'coords'))})"
        labels.append(", ".join(filter(None, [name, team(one)])))
    what = f"Speedup over {baseline}" if baseline else "Time of each method"
    caption = f"{what}: {heading(row)}.{note} {provenance(row)}"
    figure = _dot_figure(dots, labels, 0.25, ", by method", baseline)
    return Chart(f"{'speedup' if baseline else 'time'} {stem(row)}", caption, figure)


def ranking(table: pd.DataFrame) -> Chart:
    """The contenders of one problem by time, each method at its best processor count."""
    best = table.sort_values("median").drop_duplicates("method")
    chains = best["schedule"] == "chain"
    shown = best[~chains]
    shown = shown[(shown["median"].rank() <= _MAX_ROWS) | (shown["implementation"] != "parexp")]
    note = " Each is at its best processor count."
    if len(shown) < (~chains).sum():
        note += f" The fastest {len(shown)} of {(~chains).sum()} are shown."
    # Of the chains, only that of parexp's fastest method.
    kept = [*shown.index, *methods(shown)["chain_row"][:1]] if len(shown) else best.index
    return dot_chart(best[best.index.isin(kept)], note=note)


def recodings_and_coordinates(table: pd.DataFrame) -> Chart:
    """Serial time by recoding, with a marker per coordinate system, for one problem."""
    best = methods(table).sort_values("median").drop_duplicates(["recoding", "coords"])
    row, recodings, systems = fastest(best), [*best["recoding"].unique()], sorted({*best["coords"]})
    dots = []
    for one in rows(best.sort_values("coords")):
        coords = one["coords"]
        offset = 0.7 * ((systems.index(coords) + 0.5) / len(systems) - 0.5)
        place = recodings.index(one["recoding"]) + offset
        dots.append((one, place, named_style(coords), spelt(coords).replace("none", "")))
    figure = _dot_figure(
        dots, [*map(spelt, recodings)], 0.12 + 0.035 * len(systems), ", by recoding"
    )
    caption = f"Recodings and coordinates on one core, each at its best: {heading(row)}. "
    return Chart(f"recodings {stem(row)}", caption + provenance(row), figure)


def choice_drawings(summary: Summary) -> Iterator[Drawing]:
    """For each case at its largest batch, the ranking, and the recodings if several were timed.

    Of the sizes that a figure against operand size covers, only the most usual one is ranked.
    Two batch sizes give no curve, so both are.
    """
    ranked: set[int] = set()
    for family in problems(with_growing_exponent(summary.table), across="case"):
        drawn = pd.concat(
            [methods(family[family["offered"] > 1]), select(family, role="contender")]
        )
        ranked.update(
            (nearest_usual_size(family) if drawn["bits"].nunique() > 2 else family)["row"]
        )
    for case in problems(summary.table, across="batch"):
        *smaller, part = parts(case.sort_values("batch", kind="stable"), ["batch"])
        if first(part)["row"] in ranked:
            yield from (partial(ranking, each) for each in [*smaller * (len(smaller) == 1), part])
        serial = select(part, implementation="parexp", schedule="serial", threads=1)
        if len(serial.drop_duplicates(["recoding", "coords"])) > 2:
            yield partial(recodings_and_coordinates, serial)
