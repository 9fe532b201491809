"""Time and speedup against the number of ranks or threads, for one problem."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parexp.figures.baseline import (
    Baseline,
    Speedups,
    over_baseline,
    ratio,
    usual_baseline,
    without_window,
)
from parexp.figures.looks import Style
from parexp.figures.plans import predicted_optimum
from parexp.figures.series import (
    Lines,
    as_auto,
    contenders,
    draw_line,
    fastest,
    first,
    heading,
    keep_best,
    line_styles,
    methods,
    provenance,
    split_lines,
    timed_label,
)
from parexp.figures.style import (
    GREY,
    Chart,
    Drawing,
    add_legend,
    doubling_axis,
    drawn,
    new_figure,
    span_axis,
    styled,
)
from parexp.stats import Summary, rows, select
from parexp.stats.contender import PROBLEM, has_free_method, parts
from parexp.stats.scaling import kind_of
from parexp.stats.summary import NO_ROW
from parexp.units import time_unit

_MODEL: Style = {"linestyle": ":", "linewidth": 0.9}


def _offered(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(offered=table["ranks"] * table["threads"])


def _parallel(table: pd.DataFrame) -> pd.DataFrame:
    """parexp's rows that split their work, or would if they had the cores."""
    table = methods(table)
    return table[(table["schedule"] != "serial") | (table["threads"] > 1)]


def rank_lines(table: pd.DataFrame) -> Lines:
    """A series per method and per way of adding processors, by ranks or by threads."""
    table = _offered(table)
    ours = methods(table)
    if len(ours) and has_free_method(first(ours)):
        ours = as_auto(ours[ours["offered"] > 1]) if (ours["offered"] > 1).any() else ours
    lines = []
    for part in (ours, table[table["role"] != "parexp"]):
        hybrid = "ranks of " + part["threads"].astype(str) + " threads"
        growth = hybrid.where(part["ranks"] > 1, "threads").where(part["threads"] > 1, "ranks")
        for label, line in split_lines(part.assign(growth=growth), "offered", ("growth",)):
            alone = line["offered"].max() == 1
            ending = "1 core" if alone else line["growth"].iloc[0] * (growth.nunique() > 1)
            lines.append((f"{label}, {ending}" if ending else label, line))
    return lines


def _from_one_core(summary: Summary, part: pd.DataFrame) -> pd.DataFrame:
    """A parallel series, begun at its own serial form."""
    row = first(part)
    if row["offered"] == 1 or row["baseline_row"] == NO_ROW:
        return part
    serial = summary.table.loc[[row["baseline_row"]]].assign(offered=1)
    return pd.concat([serial, part]) if serial["timing"].iloc[0] == row["timing"] else part


def _draw(axes: Axes, line: pd.DataFrame, y: str, style: Style, scale: float, label: str) -> None:
    """A series. One that only ran on one core is a level line, to compare the others with."""
    if line["offered"].max() > 1:
        draw_line(axes, line, "offered", y, style, scale, label=label)
    else:
        level: Style = {"linewidth": 0.7, "linestyle": "-.", "markevery": [0], "clip_on": False}
        axes.axhline(line[y].iloc[0] * scale, 0.045, label=label, **(style | level))


def _draw_model(summary: Summary, axes: Axes, line: pd.DataFrame, style: Style) -> None:
    """The plan predicts a speedup over the method's own serial form, so it is scaled by that."""
    predicted = [
        row["model_speedup"] * ratio(summary, row["baseline_row"], row["over"])[0].value
        if NO_ROW not in (row["baseline_row"], row["over"])
        else math.nan
        for row in rows(
            line.assign(model_speedup=line["model_speedup"].where(line["offered"] > 1, 1))
        )
    ]
    if sum(not math.isnan(value) for value in predicted) > 1:
        axes.plot(line["offered"], predicted, color=style["color"], **_MODEL)
        axes.plot([], [], color=GREY, label="model", **_MODEL)


def _draw_chain(summary: Summary, axes: Axes, shown: pd.DataFrame) -> str:
    """The chain limit, if it binds all of parexp's methods in the panel. Returns a note."""
    ours = methods(shown)
    chains = set(ours["chain_row"])
    if not chains - {NO_ROW} or kind_of(row := first(ours)) != "single" or row["over"] == NO_ROW:
        return ""
    if len(chains) > 1:
        return " No chain limit is drawn, because these methods do not share one."
    level = ratio(summary, chain := chains.pop(), row["over"])[0].value
    kernel = str(summary.table["method"].iloc[chain]).removeprefix("chain ")
    axes.axhline(level, color="black", linewidth=0.9, label=f"chain limit of {kernel}")
    bare = "doublings" if row["workload"] == "kp" else "squarings"
    return f" The chain limit is the speed of the bare {bare}."


def _draw_optima(axes: Axes, lines: Lines, reach: int) -> str:
    """A line at each predicted optimum that the axis reaches. Returns a note on all of them."""
    optima: dict[int, list[str]] = {}
    for label, part in lines:
        if ranks := predicted_optimum(part):
            optima.setdefault(ranks, []).append(label)
    said = {ranks: f"{ranks} for {' and '.join(labels)}" for ranks, labels in optima.items()}
    for ranks in filter(lambda ranks: ranks <= reach, said):
        dashed: Style = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (8, 3)), "zorder": 1}
        axes.axvline(ranks, label="predicted optimum", **dashed)
        axes.text(
            ranks, 0.08, f"{ranks} ", transform=axes.get_xaxis_transform(), ha="right", size=8
        )
    return f" Lara's formulas put the best rank count at {', '.join(said.values())}." * bool(said)


def _draw_speedups(
    summary: Summary, axes: Axes, lines: Lines, whole: list[pd.DataFrame], found: Speedups
) -> str:
    styles = line_styles(lines)
    for (label, _), line, style in zip(lines, whole, styles, strict=True):
        if list(line.index) != list(line["over"]):  # the axis names the baseline
            _draw(axes, line, "speedup", style, 1, label)
            _draw_model(summary, axes, line, style)
    axes.axhline(1, color=GREY, linewidth=0.5, zorder=1)
    axes.set_ylabel(f"Speedup over {found.name}")
    note = f" Every speedup is over {found.name}.{found.note}"
    note += _draw_chain(summary, axes, found.table)
    span_axis(axes)
    return note


@styled()
def rank_chart(
    summary: Summary,
    lines: Lines,
    baseline: Baseline,
    panels: Sequence[str],
    note: str = "",
    reach: int = 1,
) -> Chart:
    """The given series in a panel for each of `time` and `speedup` that is named.

    The x axis goes as far as `reach`, or further if more cores ran.
    """
    whole = [_from_one_core(summary, part) for _, part in lines]
    found = over_baseline(summary, pd.concat(whole), baseline)
    ends = [0, *pd.Series(map(len, whole)).cumsum()]
    whole = [found.table.iloc[start:end] for start, end in pairwise(ends)]
    panels = [panel for panel in panels if panel == "time" or found.name]
    reach = max(reach, int(found.table["offered"].max()))
    best = fastest(found.table[found.table["offered"] == found.table["offered"].max()])
    figure, all_axes = new_figure(heading(best), len(panels), 1.6 if panels[1:] else 1.9)
    for panel, axes in zip(panels, all_axes, strict=True):
        if panel == "speedup":
            note += _draw_speedups(summary, axes, lines, whole, found)
            note += _draw_optima(axes, lines, reach)
            continue
        scale, unit = time_unit(best["median"])
        for (label, _), line, style in zip(lines, whole, line_styles(lines), strict=True):
            _draw(axes, line, "median", style, scale, label)
        axes.set_ylabel(f"Time per request ({unit})")
        span_axis(axes)
    axes = all_axes[-1]
    counted = "Ranks" if found.table["threads"].max() == 1 else "Cores: ranks × threads"
    axes.set_xlabel(timed_label(counted, best))
    if reach > 16:
        doubling_axis(axes, [1 << power for power in range(reach.bit_length())])
    elif len(counts := sorted({1, *found.table["offered"]})) <= 8:
        axes.set_xticks(counts)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(figure)
    caption = f"{' and '.join(panels).capitalize()} against processors: {heading(best)}.{note} "
    return Chart(f"ranks {heading(best)}", caption + provenance(best), figure)


def against_ranks(summary: Summary, table: pd.DataFrame) -> Chart:
    """Time and speedup against processors, for rows of one problem and kind of timing.

    The baseline is the methods' serial form if they share one, and otherwise the fastest library.
    """
    ours = methods(table) if has_free_method(first(table)) else _parallel(table)
    shown = pd.concat([ours, contenders(table)])
    lines, note = keep_best(rank_lines(shown), "median", lowest=True)
    ours = methods(pd.concat([part for _, part in lines]))
    libraries = summary.table.loc[sorted(set(shown["library_row"]) - {NO_ROW})]
    if len(libraries):
        name = fastest(libraries)["implementation"]
        lines += rank_lines(select(libraries, implementation=name))
    serial = summary.table.loc[sorted(set(ours["baseline_row"]) - {NO_ROW})]
    one_form = serial["method"].map(without_window).nunique() == 1
    baseline = usual_baseline(serial if one_form else pd.concat([libraries, serial]))
    return rank_chart(summary, lines, baseline, ("time", "speedup"), note)


def _of_one_kernel(summary: Summary, table: pd.DataFrame) -> Chart:
    chart = against_ranks(summary, table)
    return Chart(f"{chart.name} {table['kernel'].iloc[0]}", chart.caption, chart.figure)


def rank_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per problem that ran in parallel. Of several batch sizes, the largest is drawn.

    Where kernels differ, each that ran several times also gets a figure, with its chain limit.
    """
    table = summary.table[summary.table["role"] != "library"]
    for case in parts(table[table["schedule"] != "chain"], [*PROBLEM[:-1], "timing"]):
        for part in parts(case[case["batch"].isin([1, case["batch"].max()])], ["batch"]):
            parallel = _parallel(part[part["ranks"] * part["threads"] > 1])
            if len(parallel):
                yield partial(against_ranks, summary, part)
            if parallel["chain_row"].nunique() > 1 and kind_of(first(part)) == "single":
                for alike in parts(parallel, ["chain_row"]):
                    if len(alike) > 1 and alike["chain_row"].iloc[0] != NO_ROW:
                        yield partial(_of_one_kernel, summary, alike)


rank_charts = drawn(rank_drawings)
