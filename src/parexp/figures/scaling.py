"""Time and speedup against processors, operand size and batch size."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parexp import model
from parexp.figures.series import (
    Lines,
    as_auto,
    contenders,
    draw_line,
    fastest,
    first,
    heading,
    keep_best,
    methods,
    provenance,
    split_lines,
)
from parexp.figures.style import (
    COLOURS,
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
from parexp.stats import Row, Summary, rows
from parexp.stats.contender import PROBLEM, has_free_method, parts
from parexp.stats.summary import NO_ROW
from parexp.units import time_unit


def _from_baseline(summary: Summary, part: pd.DataFrame) -> pd.DataFrame:
    """A parallel series, begun at its own baseline on one processor."""
    row = first(part)
    if row["offered"] == 1 or row["baseline_row"] == NO_ROW:
        return part
    baseline = summary.table.loc[[row["baseline_row"]]].assign(offered=1)
    return pd.concat([baseline, part]) if first(baseline)["timing"] == row["timing"] else part


def _draw_limits(summary: Summary, best: Row, time: Axes, speedup: Axes, scale: float) -> None:
    """The chain and the fastest library, as seen from the fastest method's baseline."""
    count = summary.table["processors"].tolist()[best["library_row"]]
    cores = f"{count} core{'s' * (count > 1)}"
    limits = (
        ("chain_row", "chain_share", "chain limit", "-"),
        ("library_row", "library_speedup", f"{best['library']}, {cores}", "-."),
    )
    for pointer, ratio, label, dashes in limits:
        if best[pointer] != NO_ROW:
            seconds = summary.table["median"].iloc[best[pointer]]
            for axes, level in ((time, seconds * scale), (speedup, best["speedup"] / best[ratio])):
                if not math.isnan(level):
                    axes.axhline(level, color="black", ls=dashes, linewidth=0.7, label=label)


def _predicted_optimum(row: Row) -> float:
    if row["schedule"] == "uniform-gather" and row["recoding"] == "binary":
        return model.uniform_ranks(row["exponent_bits"] or row["bits"])
    return float(row["best_ranks"]) if row["threads"] == 1 and row["batch"] == 1 else math.nan


def _rank_lines(table: pd.DataFrame) -> Lines:
    """A series per method and per way of adding processors, by ranks or by threads."""
    hybrid = "ranks of " + table["threads"].astype(str) + " threads"
    growth = hybrid.where(table["ranks"] > 1, "threads").where(table["threads"] > 1, "ranks")
    return [
        (f"{label}, {first(line)['growth']}" if growth.nunique() > 1 else label, line)
        for label, line in split_lines(table.assign(growth=growth), "offered", ("growth",))
    ]


@styled()
def against_ranks(summary: Summary, table: pd.DataFrame) -> Chart:
    """Time and speedup against processors, for rows of one problem and kind of timing."""
    table = table.assign(offered=lambda t: t["ranks"] * t["threads"])
    users, table = split_lines(contenders(table), "offered"), methods(table)
    parallel = table[(table["schedule"] != "serial") | (table["threads"] > 1)]
    series = parallel
    if has_free_method(first(table)):
        series = as_auto(table[table["offered"] > 1])
    lines, note = keep_best(_rank_lines(series) + users, "median", lowest=True)
    best = fastest(parallel)
    scale, unit = time_unit(best["median"])
    figure, (time, speedup) = new_figure(heading(best), 2, 1.6)
    for index, (label, part) in enumerate(lines):
        line = _from_baseline(summary, part)
        draw_line(time, line, "offered", "median", index, scale, label=label)
        if len(contenders(part)):  # a user's code has no serial form of ours to be compared with
            continue
        draw_line(speedup, line, "offered", "speedup", index)
        if part["model_speedup"].notna().any():
            predicted = line["model_speedup"].where(line["offered"] > 1, 1.0)
            speedup.plot(line["offered"], predicted, "--", color=COLOURS[index], linewidth=0.8)
            speedup.plot([], [], "--", color=GREY, linewidth=0.8, label="model")
        if (optimum := _predicted_optimum(rows(part)[-1])) <= table["offered"].max():
            speedup.axvline(optimum, color=COLOURS[index], linestyle=":", linewidth=1)
            speedup.plot([], [], ":", color=GREY, label="predicted optimum")
    _draw_limits(summary, best, time, speedup, scale)
    time.set_ylabel(f"Time per request ({unit})")
    span_axis(time)
    speedup.set_ylabel("Speedup over serial (×)")
    speedup.set_xlabel("Ranks" if table["threads"].max() == 1 else "Processors (ranks × threads)")
    if table["offered"].max() > 16:
        doubling_axis(speedup, [1, *table["offered"]])
    else:
        speedup.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(figure)
    baseline = "parexp's fastest method" if has_free_method(best) else "the same method"
    caption = (
        f"Time and speedup against processors: {heading(best)}. Each speedup is over "
        f"{baseline} on one core. The chain and library lines belong to {best['method']}.{note} "
    )
    return Chart(f"ranks {heading(best)}", caption + provenance(best), figure)


def crossover(sizes: "pd.Series[int]", speedups: "pd.Series[float]") -> float:
    """The size from which a speedup stays above 1, interpolated; NaN if it never crosses."""
    points = [(x, y) for x, y in zip(sizes, speedups, strict=True) if not math.isnan(y)]
    losing = [index for index, (_, speedup) in enumerate(points) if speedup <= 1]
    if not losing or losing[-1] == len(points) - 1:
        return math.nan
    (left, below), (right, above) = points[losing[-1] : losing[-1] + 2]
    return float(left * (right / left) ** ((1 - below) / (above - below)))


def draw_speedups(axes: Axes, lines: Lines, column: str, sizes: "pd.Series[int]") -> None:
    """Speedups against operand size, with the earliest crossover marked."""
    for index, (label, part) in enumerate(lines):
        draw_line(axes, part, "bits", column, index, label=label)
    axes.axhline(1, color="black", linewidth=0.7)
    crossings = [crossover(part["bits"], part[column]) for _, part in lines]
    if found := [bits for bits in crossings if not math.isnan(bits)]:
        axes.axvline(min(found), color=GREY, linestyle=":", linewidth=1)
        rounded = float(f"{min(found):.2g}")
        axes.set_title(f"crossover near {rounded:.0f} bits", loc="right", fontsize=7, pad=2)
    doubling_axis(axes, list(sizes))


def _size_lines(table: pd.DataFrame) -> Lines:
    """Series over sizes. Where `auto` changed its choice with the size, its choices are one."""
    lines = split_lines(table, "bits", ("ranks", "threads"))
    chosen = table[table["chosen"]]
    if chosen["method"].nunique() > 1:
        lines = [line for line in lines if (~line[1]["chosen"]).sum() > 1]
        lines += split_lines(as_auto(chosen), "bits", ("ranks", "threads"))
    return [line for line in lines if len(line[1]) > 1]


@styled()
def against_size(table: pd.DataFrame) -> Chart | None:
    """Speedup over both baselines against operand size, of parallel methods and users' contenders.

    None if none of them spans two sizes.
    """
    table = table[table["bits"] > 0]
    users, table = contenders(table), methods(table)
    table = table[table["ranks"] * table["threads"] > 1]
    if not (lines := _size_lines(table) + _size_lines(users)):
        return None
    table = pd.concat([table, users]) if len(users) else table
    row = first(table)
    labels = {"speedup": "Speedup over serial (×)", "library_speedup": "Over fastest library (×)"}
    columns = [column for column in labels if table[column].notna().any()]
    if not columns:
        return None
    lines, note = keep_best(lines, columns[-1], lowest=False)
    title = heading(row | {"case": "by operand size", "exponent_bits": 0})
    figure, panels = new_figure(title, len(columns), 1.6)
    for axes, column in zip(panels, columns, strict=True):
        draw_speedups(axes, lines, column, table["bits"])
        axes.set_ylabel(labels[column])
    panels[-1].set_xlabel("Operand size (bits)")
    add_legend(figure)
    caption = f"Speedup against operand size; above 1 the method wins.{note} "
    return Chart(f"size {title}", caption + provenance(row), figure)


def _compared(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of parexp's methods and of users' contenders."""
    return table[(table["role"] != "library") & (table["schedule"] != "chain")]


@styled()
def against_batch(table: pd.DataFrame) -> Chart:
    """Time per request and latency against the number of requests, for one case."""
    table = _compared(table)
    lines, note = keep_best(
        split_lines(table, "batch", ("ranks", "threads")), "median", lowest=True
    )
    row = fastest(table) | {"batch": 1}
    scale, unit = time_unit(row["median"])
    labels = {"median": "Time per request", "latency": "Mean latency"}
    columns = [column for column in labels if table[column].notna().any()]
    figure, panels = new_figure(heading(row), len(columns), 1.6)
    for axes, column in zip(panels, columns, strict=True):
        for index, (label, part) in enumerate(lines):
            draw_line(axes, part, "batch", column, index, scale, label=label)
        axes.set_ylabel(f"{labels[column]} ({unit})")
        span_axis(axes)
    doubling_axis(panels[-1], list(table["batch"]))
    panels[-1].set_xlabel("Batch (requests)")
    add_legend(figure)
    caption = f"Batch scaling: {heading(row)}.{note} "
    return Chart(f"batch {heading(row)}", caption + provenance(row), figure)


@styled()
def against_terms(table: pd.DataFrame) -> Chart:
    """Time per term against the number of terms, for one case, libraries included."""
    times = ("median", "median_low", "median_high")
    table = as_auto(table.assign(**{name: table[name] / table["terms"] for name in times}))
    lines, note = keep_best(
        split_lines(table, "terms", ("ranks", "threads")), "median", lowest=True
    )
    row = fastest(table) | {"terms": 1}
    scale, unit = time_unit(row["median"])
    figure, (axes,) = new_figure(heading(row))
    for index, (label, part) in enumerate(lines):
        draw_line(axes, part, "terms", "median", index, scale, label=label)
    axes.set(xlabel="Terms", ylabel=f"Time per term ({unit})")
    span_axis(axes)
    doubling_axis(axes, list(table["terms"]))
    add_legend(figure)
    caption = f"Time per term of a product or sum: {heading(row)}.{note} "
    return Chart(f"terms {heading(row)}", caption + provenance(row), figure)


def rank_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per problem that ran in parallel. Of several batch sizes, the largest is drawn."""
    table = _compared(summary.table)
    for case in parts(table, [*PROBLEM[:-1], "timing"]):
        for part in parts(case[case["batch"].isin([1, case["batch"].max()])], ["batch"]):
            parallel = methods(part[(part["schedule"] != "serial") | (part["threads"] > 1)])
            if (parallel["ranks"] * parallel["threads"] > 1).any():
                yield partial(against_ranks, summary, part)


def size_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per workload that was run at several sizes."""
    table = summary.table
    # A fixed short exponent is another experiment than one that grows with the operands.
    short = table["exponent_bits"].where((table["exponent_bits"] - table["bits"]).abs() > 8, 0)
    keys = ["timing", *(name for name in PROBLEM if name != "case")]
    for part in parts(table.assign(exponent_bits=short), keys):
        if part["bits"].nunique() > 1:
            yield partial(against_size, part)


def batch_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per case that was run at several batch sizes."""
    for part in parts(_compared(summary.table), [*PROBLEM[:-1], "timing"]):
        if part["batch"].nunique() > 1:
            yield partial(against_batch, part)


def term_drawings(summary: Summary) -> Iterator[Drawing]:
    """A figure per case that was run with several numbers of terms."""
    table = summary.table[summary.table["schedule"] != "chain"]
    keys = [name for name in (*PROBLEM, "timing") if name != "terms"]
    for part in parts(table[table["terms"] > 1], keys):
        if part["terms"].nunique() > 1:
            yield partial(against_terms, part)


rank_charts = drawn(rank_drawings)
size_charts = drawn(size_drawings)
batch_charts = drawn(batch_drawings)
term_charts = drawn(term_drawings)
