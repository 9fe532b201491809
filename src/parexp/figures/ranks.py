"""Time and speedup against the number of ranks or threads, for one problem."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parexp.figures.looks import Style
from parexp.figures.plans import bare_steps, predicted_optimum
from parexp.figures.series import (
    Line,
    Panel,
    as_auto,
    heading,
    keep_best,
    line_figure,
    points_of,
    provenance,
    split_lines,
    stem,
    timed_label,
)
from parexp.figures.style import GREY, Chart, Drawing, doubling_axis, styled
from parexp.records.work import is_replanned, kind_of
from parexp.stats import Summary, rows, select
from parexp.stats.baseline import Baseline, over_baseline, usual_baseline
from parexp.stats.contender import (
    fastest,
    first,
    methods,
    no_chains,
    parts,
    problems,
    without_window,
)
from parexp.stats.summary import NO_ROW
from parexp.stats.words import method_words, time_words

_MODEL: Style = {"linestyle": ":", "linewidth": 0.9}
_OPTIMUM: Style = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (8, 3)), "zorder": 1}


def _parallel(table: pd.DataFrame) -> pd.DataFrame:
    """parexp's rows that split their work, or would if they had the cores."""
    table = methods(table)
    return table[(table["schedule"] != "serial") | (table["threads"] > 1)]


def rank_lines(table: pd.DataFrame) -> list[Line]:
    """A series per method and per way of adding processors, by ranks or by threads."""
    ours = methods(table)
    if len(several := ours[ours["offered"] > 1]) and is_replanned(first(ours)):
        ours = as_auto(several)
    lines = []
    for part in (ours, table[table["role"] != "parexp"]):
        hybrid = "ranks of " + part["threads"].astype(str) + " threads"
        growth = hybrid.where(part["ranks"] > 1, "threads").where(part["threads"] > 1, "ranks")
        for label, points, style in split_lines(part.assign(growth=growth), "offered", ["growth"]):
            alone = points["offered"].max() == 1
            ending = "one core" if alone else points["growth"].iloc[0] * (growth.nunique() > 1)
            lines.append(Line(f"{label}, {ending}" if ending else label, points, style))
    return lines


def _from_one_core(summary: Summary, points: pd.DataFrame) -> pd.DataFrame:
    """A parallel series, begun at its own serial form."""
    row = first(points)
    serial = select(summary.named_in([row["baseline_row"]]), timing=row["timing"])
    return pd.concat([serial, points]) if len(serial) and row["offered"] > 1 else points


def _draw_model(summary: Summary, axes: Axes, line: Line) -> None:
    """The plan predicts a speedup over the method's own serial form, so it is scaled by that."""
    predicted = {
        row["offered"]: summary.ratio(row["baseline_row"], row["over"])[0].value
        * (row["model_speedup"] if row["offered"] > 1 else 1)
        for row in rows(line.points)
        if NO_ROW not in (row["baseline_row"], row["over"])
    }
    if sum(map(math.isfinite, predicted.values())) > 1:
        axes.plot(list(predicted), list(predicted.values()), color=line.style["color"], **_MODEL)
        axes.plot([], [], color=GREY, label="model", **_MODEL)


def _draw_chain(summary: Summary, axes: Axes, shown: pd.DataFrame) -> str:
    """The chain limit, if it binds all of parexp's methods in the panel. Returns a note."""
    ours = methods(shown)
    chains = set(ours["chain_row"])
    if not chains - {NO_ROW} or kind_of(row := first(ours)) != "single" or row["over"] == NO_ROW:
        return ""
    if len(chains) > 1:
        return " No chain limit is drawn, because these methods do not share one."
    level = summary.ratio(chain := chains.pop(), row["over"])[0].value
    kernel = method_words(summary.rows[chain], ("kernel", "coords"))
    axes.axhline(level, color="black", linewidth=0.9, label=f"chain limit ({kernel})")
    return f" The chain limit is the speed of the critical path of {bare_steps(row)} alone."


def _draw_optima(axes: Axes, lines: list[Line], reach: int) -> str:
    """A line at each predicted optimum that the axis reaches. Returns a note on all of them."""
    optima: dict[int, list[str]] = {}
    for label, points, _ in lines:
        if ranks := predicted_optimum(points):
            optima.setdefault(ranks, []).append(label)
    for ranks in (ranks for ranks in optima if ranks <= reach):
        axes.axvline(ranks, label="predicted optimum", **_OPTIMUM)
        axes.text(
            ranks, 0.08, f"{ranks} ", transform=axes.get_xaxis_transform(), ha="right", size=8
        )
    said = ", ".join(f"{ranks} for {' and '.join(labels)}" for ranks, labels in optima.items())
    return said and f" Lara's formulas put the best rank count at {said}."


@styled()
def rank_chart(
    summary: Summary,
    lines: list[Line],
    baseline: Baseline,
    panels: Sequence[str],
    note: str = "",
    reach: int = 1,
) -> Chart:
    """The given series in a panel for each of `time` and `speedup` that is named.

    The x axis goes as far as `reach`, or further if more cores ran.
    """
    whole = [line._replace(points=_from_one_core(summary, line.points)) for line in lines]
    found = over_baseline(summary, points_of(whole), baseline)
    ratios = found.table.drop_duplicates("row")
    whole = [line._replace(points=ratios.loc[line.points.index]) for line in whole]
    # The axis names the baseline, which would be a line at 1.
    others = [line for line in whole if (line.points["row"] != line.points["over"]).any()]
    shown = {"time": Panel(time_words(first(ratios)), "median", whole)}
    if found.name:
        shown["speedup"] = Panel(f"Speedup over {found.name}", "speedup", others)
    panels = [panel for panel in panels if panel in shown]
    reach = max(reach, int(ratios["offered"].max()))
    best = fastest(select(ratios, offered=ratios["offered"].max()))
    counted = timed_label(
        "Ranks" if ratios["threads"].max() == 1 else "Cores (ranks × threads)", best
    )
    figure = line_figure(heading(best), "offered", counted, [shown[panel] for panel in panels])
    if "speedup" in panels:
        axes = figure.axes[panels.index("speedup")]
        for line in others:
            _draw_model(summary, axes, line)
        note += f" Every speedup is over {found.name}.{found.note}"
        note += _draw_chain(summary, axes, ratios) + _draw_optima(axes, lines, reach)
    axes = figure.axes[-1]
    if reach > 16:
        doubling_axis(axes, [1 << power for power in range(reach.bit_length())])
    elif len(counts := sorted({1, *ratios["offered"]})) <= 8:
        axes.set_xticks(counts)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    caption = f"{' and '.join(panels).capitalize()} against processors: {heading(best)}.{note} "
    return Chart(f"ranks {stem(best)}", caption + provenance(best), figure)


def against_ranks(summary: Summary, table: pd.DataFrame) -> Chart:
    """Time and speedup against processors, for rows of one problem and kind of timing.

    The baseline is the methods' serial form if they share one, and otherwise the fastest library.
    """
    ours = methods(table) if is_replanned(first(table)) else _parallel(table)
    shown = pd.concat([ours, select(table, role="contender")])
    lines, note = keep_best(rank_lines(shown))
    serial = summary.named_in(methods(points_of(lines))["baseline_row"])
    if len(libraries := summary.named_in(shown["library_row"])):
        lines += rank_lines(select(libraries, implementation=fastest(libraries)["implementation"]))
    one_form = serial["method"].map(without_window).nunique() == 1
    baseline = usual_baseline(serial if one_form else pd.concat([libraries, serial]))
    return rank_chart(summary, lines, baseline, ("time", "speedup"), note)


def rank_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per problem that ran in parallel. Of several batch sizes, the largest is drawn."""
    table = no_chains(summary.table[summary.table["role"] != "library"])
    for case in problems(table, across="batch"):
        for part in parts(case[case["batch"].isin([1, case["batch"].max()])], ["batch"]):
            if len(_parallel(part[part["offered"] > 1])):
                yield partial(against_ranks, summary, part)
