"""What the figures show, read back from their axes, for records with known true values."""

import itertools
import re

import numpy as np
import pytest
from PIL import Image
from support import ROOT
from synthetic import library, method, usual, write_launch
from typer.testing import CliRunner

from parexp import figures
from parexp.cli import build_app
from parexp.errors import InputError
from parexp.figures import plot, ranking
from parexp.figures.plans import plan_drawings
from parexp.figures.ranks import against_ranks, rank_drawings
from parexp.figures.spans import against_batch, against_size
from parexp.figures.style import styled
from parexp.papers import examine
from parexp.stats import summarize

FAST = {"kernel": "fold-fma", "recoding": "window"}
MINE = "my method"


def summary_of(folder, *launches, **keys):
    for index, contenders in enumerate(launches):
        write_launch(folder / str(index), contenders, rounds=8, noise=0, **keys)
    return summarize(folder)


def rank_charts(summary):
    return figures.drawn(rank_drawings(summary))


def plan_charts(summary):
    return figures.drawn(plan_drawings(summary))


def drawn(axes):
    """Each labelled line's heights."""
    lines = {line.get_label(): np.round(line.get_ydata(), 3).tolist() for line in axes.lines}
    return {label: heights for label, heights in lines.items() if not label.startswith("_")}


def y_label(axes):
    return axes.get_ylabel().replace("\n", " ")


def fast(scale=1.0, **axes):
    """Serial 1 ms, a pipeline 0.8 ms and the chain 0.5 ms, on a faster kernel than `usual`."""
    return [
        method(1e-3 * scale, **FAST, **axes),
        method(0.8e-3 * scale, schedule="pipeline", ranks=2, **FAST, **axes),
        method(0.5e-3 * scale, schedule="chain", recoding="none", kernel="fold-fma", **axes),
    ]


@pytest.fixture(scope="module")
def two_kernels(tmp_path_factory):
    """Two sizes, with a user's contender at 1.6 ms. Everything is 8 times slower at the larger."""
    launches = [
        [
            *usual(scale, case=case),
            *fast(scale, case=case),
            library(MINE, 1.6e-3 * scale, case=case),
        ]
        for case, scale in (("2048", 1), ("4096", 8))
    ]
    return summary_of(tmp_path_factory.mktemp("two"), *launches, contenders=[{"name": MINE}])


def test_one_kernel_is_drawn_over_its_serial_form_and_with_its_chain(tmp_path):
    summary = summary_of(tmp_path, usual())
    time, speedup = against_ranks(summary, summary.table).figure.axes
    assert y_label(time) == "Time per exponentiation (ms)"
    assert drawn(time) == {"balanced": [4, 3.2], "OpenSSL, one core": [2, 2]}
    assert y_label(speedup) == "Speedup over the binary method (plain kernel) on one core"
    assert drawn(speedup) == {
        "balanced": [1, 1.25],
        "OpenSSL, one core": [2, 2],
        "chain limit (plain kernel)": [1.667, 1.667],
    }


def test_two_kernels_are_drawn_over_the_library_and_with_no_chain(two_kernels):
    speedup = next(rank_charts(two_kernels)).figure.axes[1]
    assert y_label(speedup) == "Speedup over OpenSSL on one core"
    assert drawn(speedup) == {
        "balanced (binary, plain kernel)": [0.5, 0.625],
        "pipeline (sliding-window, fold-fma kernel)": [2, 2.5],
        f"{MINE}, one core": [1.25, 1.25],
    }


def test_the_size_figure_never_puts_two_serial_baselines_in_one_panel(two_kernels):
    serial, over_library = against_size(two_kernels.table).figure.axes
    (name,) = drawn(serial)
    recoding, kernel = re.findall(r"\((.*), (.*)\)", name)[0]
    assert y_label(serial) == f"Speedup over the {recoding} method ({kernel}) on one core"
    assert y_label(over_library) == "Speedup over OpenSSL on one core"
    assert sorted(drawn(over_library).values()) == [[0.625] * 2, [1.25] * 2, [2.5] * 2]


def test_one_kernel_can_be_chosen_and_then_has_its_chain(two_kernels):
    chart = plot(two_kernels, where={"kernel": "plain", "case": 2048}, baseline="serial")
    assert set(drawn(chart.figure.axes[0])) >= {"balanced", "chain limit (plain kernel)"}


def test_the_chain_does_not_limit_a_batch(tmp_path):
    summary = summary_of(tmp_path, usual(batch=8))
    assert "chain" not in str(drawn(against_ranks(summary, summary.table).figure.axes[1]))


@pytest.mark.parametrize(("most", "lines"), [(2, []), (12, [8])])
def test_every_figure_has_the_same_predicted_optimum(most, lines, tmp_path):
    length = {"exponent_bits": 2048}
    split = [method(3e-3, schedule="balanced", ranks=n, **length) for n in {2, most}]
    plans = [row | {"phi": 1.14, "paper_ranks": 8, "best_ranks": 2} for row in split]
    summary = summary_of(tmp_path, [method(4e-3, **length), *split], plans=plans)
    (chart,) = rank_charts(summary)
    marks = [line for line in chart.figure.axes[1].lines if "optimum" in line.get_label()]
    assert [line.get_xdata()[0] for line in marks] == lines and "8 for balanced" in chart.caption
    assert drawn(next(plan_charts(summary)).figure.axes[0])["parexp's planner"] == [8]


@pytest.mark.parametrize(("workload", "steps"), [("modexp", "squarings"), ("kp", "doublings")])
def test_the_cuts_figure_names_the_workloads_own_steps(workload, steps, tmp_path):
    work = {"workload": workload, "exponent_bits": 256}
    split = method(3e-3, schedule="balanced", ranks=2, **work)
    plans = [split | {"phi": 1.14, "paper_ranks": 6, "cuts": [180, 240, 256]}]
    *_, chart = plan_charts(summary_of(tmp_path, [method(4e-3, **work), split], plans=plans))
    assert chart.figure.axes[0].get_legend_handles_labels()[1][0] == f"{steps} only"


def test_time_and_latency_have_units_of_their_own(tmp_path):
    batches = [method(5e-7, batch=n, latency=2.5e-7 * n) for n in (8000, 16000)]
    time, latency = against_batch(summary_of(tmp_path, batches).table).figure.axes
    assert y_label(latency) == "Mean latency (ms)" and [2, 4] in drawn(latency).values()
    assert y_label(time) == "Time per exponentiation (ns)" and [500, 500] in drawn(time).values()


def test_the_model_compares_predictions_of_one_launch(tmp_path):
    for name, slowness, contenders in (("a", 2, usual()[:1]), ("b", 1, usual()[:2])):
        plans = [row | {"predicted_seconds": slowness * row["seconds"]} for row in contenders]
        write_launch(tmp_path / name, contenders, rounds=8, noise=0, plans=plans)
    lines = plot(tmp_path).figure.axes[0].lines
    model = next(line for line in lines if line.get_linestyle() == ":")
    assert list(model.get_ydata()) == pytest.approx([1, 1.25])


def test_saving_a_figure_in_other_formats_does_not_change_it(two_kernels, tmp_path):
    alone = next(rank_charts(two_kernels)).render("png")
    files = next(rank_charts(two_kernels)).save(tmp_path)
    assert list(files) == ["pdf", "svg", "png"] and files["png"].read_bytes() == alone


@styled()
def test_nothing_leaves_a_figure_of_a_report(tmp_path):
    work = {"terms": 4096, "exponent_bits": 256, "timing": "simulated"}
    long = {"kernel": "parallel-montgomery", "recoding": "complementary", **work}
    wide = [method(1e-3, schedule="uniform-gather", ranks=n, **long) for n in (8, 32, 64)]
    contenders = [*usual(**work), *wide]
    charts = list(figures.drawn(figures.all_drawings(summary_of(tmp_path, contenders))))
    assert len(charts) == 3
    for chart in charts:
        chart.render("svg")
        box, (width, height) = chart.figure.get_tightbbox(), chart.figure.get_size_inches()
        assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= width and box.y1 <= height


def test_a_label_keeps_its_own_line_breaks(two_kernels):
    chart = plot(two_kernels, methods="balanced")
    chart.figure.axes[0].set_xlabel("Size\n(bits)")
    chart.render("svg")
    assert chart.figure.axes[0].get_xlabel() == "Size\n(bits)"


def test_a_busy_machine_is_named_in_the_caption(tmp_path):
    write_launch(tmp_path, usual())
    assert "busy" not in plot(tmp_path).caption
    (tmp_path / "load.json").write_text('{"cores": 2, "used": 2, "other_work": 1.5}')
    assert "busy with other work in 1 of 1 launches" in plot(tmp_path).caption


def test_a_method_looks_the_same_in_every_figure(two_kernels):
    names = ["pipeline", "balanced", MINE, "gmp"]
    charts = [
        plot(two_kernels, methods=names),
        plot(two_kernels, methods=names[::-1], where={"case": 2048}),
        plot(two_kernels, methods=names[1:], y="time"),
        next(rank_charts(two_kernels)),
        against_size(two_kernels.table),
    ]
    looks = {name: set() for name in names}
    for chart, name in itertools.product(charts, names):
        for line in (line for axes in chart.figure.axes for line in axes.lines):
            if line.get_label().lower().startswith(name):
                looks[name].add((line.get_color(), line.get_marker()))
    assert all(len(found) == 1 for found in looks.values())
    dots = ranking(two_kernels.table[two_kernels.table["case"] == "2048"]).figure.axes[0].lines
    assert set.union(*looks.values()) <= {(dot.get_color(), dot.get_marker()) for dot in dots}
    assert len({marker for ((_, marker),) in looks.values()}) == len(names)


def test_series_that_share_a_marker_differ_in_their_dashes(tmp_path):
    split = [method(1, schedule="balanced", ranks=2, kernel=k) for k in ("plain", "barrett")]
    (axes,) = plot(summary_of(tmp_path, split), y="time").figure.axes
    assert [line.is_dashed() for line in axes.lines] == [False, True]


def test_an_author_chooses_methods_and_baseline(two_kernels):
    (axes,) = plot(
        two_kernels, methods=f"{MINE.upper()}, plain balanced", baseline="gmp"
    ).figure.axes
    assert y_label(axes) == "Speedup over GMP on one core"
    assert drawn(axes) == {MINE: [1.75, 1.75], "balanced, 2 ranks": [0.875, 0.875]}
    where = {"case": 4096, "kernel": "plain", "ranks": 2}
    (axes,) = plot(two_kernels, methods="balanced", baseline="serial", where=where).figure.axes
    assert y_label(axes) == "Speedup over the binary method (plain kernel) on one core"
    assert drawn(axes)["balanced"] == [1, 1.25]


def test_a_baseline_from_another_launch_is_said_to_be(tmp_path):
    chart = plot(summary_of(tmp_path, usual()[:2], [library("gmp", 2e-3)]), methods="balanced")
    assert drawn(chart.figure.axes[0]) == {"balanced": [0.5, 0.625]}
    assert "separate launches" in chart.caption


def test_with_no_title_the_axis_still_says_that_times_are_simulated(tmp_path):
    chart = plot(summary_of(tmp_path, usual(timing="simulated")), title="")
    assert not chart.figure.texts[0].get_visible()
    assert chart.figure.axes[0].get_xlabel() == "Ranks (simulated)"


@pytest.mark.parametrize("size", [(2.2, 2.6), (3.5, 2.2), (7, 2)])
@styled()
def test_nothing_leaves_a_figure_of_a_chosen_size(size, two_kernels):
    figure = plot(two_kernels, methods=["balanced", "pipeline", MINE], size=size).figure
    box = figure.get_tightbbox()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= size[0] and box.y1 <= size[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "balansed"}, "no method is named 'balansed'. These were timed: gmp, openssl"),
        ({"baseline": "flint"}, "--baseline: no method is named 'flint'"),
        ({"x": "ranks"}, "differ in case. Add --case VALUE with one of 2048, 4096"),
        ({"x": "rank"}, "Did you mean 'ranks'"),
        ({"x": "batch", "where": {"case": 2048}}, "do not differ in batch"),
        ({"y": ""}, "--y: there is no ''"),
        ({"where": {"kernal": "plain"}}, "Did you mean 'kernel'"),
        ({"where": {"case": 512}}, "no row has case '512'. Choose from 2048, 4096"),
        ({"where": {"ranks": "two"}}, "no row has ranks 'two'"),
        ({"size": (350, 240)}, "1.5 to 20 inches"),
        ({"size": (1.5, 1.5), "y": "time,speedup"}, "leave no room"),
    ],
)
def test_a_wrong_choice_names_its_cause(options, message, two_kernels):
    with pytest.raises(InputError, match=message):
        plot(two_kernels, **options)


def test_a_very_wide_name_does_not_stop_a_report(tmp_path):
    summary = summary_of(tmp_path, [*usual(), library("W" * 60, 1e-3)])
    assert ranking(summary.table).render("svg").startswith(b"<?xml")


def test_kinds_of_timing_never_share_a_figure(tmp_path):
    with pytest.raises(InputError, match="--where timing=VALUE with one of measured, simulated"):
        plot(summary_of(tmp_path, usual(), usual(timing="simulated")))


def test_the_command_writes_one_figure_of_the_given_size(tmp_path):
    out = tmp_path / "new folder" / "one.PNG"
    flags = ["--methods", "balanced", "--baseline", "gmp", "--size", "7.62 x 5.08cm", "--no-title"]
    folder = str(write_launch(tmp_path, usual()))
    done = CliRunner().invoke(build_app(), ["figure", folder, "--out", str(out), *flags])
    assert "over GMP on one core" in done.stdout
    assert Image.open(out).size == pytest.approx((600, 400), abs=1)


def test_laras_figures_have_the_papers_numbers_and_show_its_points():
    study = examine("lara", ROOT / "results/reference")
    (staircase,) = study.charts("Figure 1")[0].figure.axes
    assert (staircase.get_xscale(), staircase.get_yscale()) == ("linear", "linear")
    assert drawn(staircase)["published"] == [8] and staircase.get_ylim()[1] < 10
    assert study.charts("Section 4")[0].figure.axes[0].lines[0].get_xdata()[0] == 652.42623896
    for number, name, point in (("2", "uniform-gather", [23, 1.8]), ("3", "balanced", [8, 1.86])):
        chart = study.charts(f"Figure {number}")[0]
        points = {line.get_label(): line.get_xydata() for line in chart.figure.axes[1].lines}
        assert points[f"{name}, published"].tolist() == [point]
        assert f"Figure {number}" in chart.figure.texts[0].get_text()


def test_a_name_that_starts_with_an_underscore_is_in_the_legend(tmp_path):
    contenders = [*usual(), library("_fast", 1e-3)]
    chart = plot(write_launch(tmp_path, contenders, contenders=[{"name": "_fast"}]))
    labels = [text.get_text() for text in chart.figure.legends[0].get_texts()]
    assert [label for label in labels if label.startswith("_")] == ["_fast, one core"]


@pytest.mark.parametrize(("counts", "kinds"), [([2], "size time"), ([2, 4], "size ranks time")])
def test_a_report_has_no_lines_of_two_points_and_no_title_twice(counts, kinds, tmp_path):
    launches = [
        [*usual(case=case)[::2], *fast(case=case)[::2]]
        + [row | {"ranks": n} for row in (usual(case=case)[1], fast(case=case)[1]) for n in counts]
        for case in ("1024", "2048", "4096")
    ]
    charts = list(figures.drawn(figures.all_drawings(summary_of(tmp_path, *launches))))
    names = [chart.name.split()[0] for chart in charts]
    assert [*dict.fromkeys(names)] == kinds.split() and names.count("time") == 1
    assert len({chart.figure.texts[0].get_text() for chart in charts}) == len(charts)


def test_no_slower_run_is_silently_left_out(tmp_path):
    with pytest.raises(InputError, match="--where disable=VALUE with one of ifma, none"):
        plot(summary_of(tmp_path / "sets", usual(disable="none"), usual(2, disable="ifma")))
    for scale, hosts in ((1, "aa"), (2, "ab")):
        ranks = [{"host": host, "cpu_model": "Model A"} for host in hosts]
        write_launch(tmp_path / "nodes" / hosts, usual(scale)[1:2], noise=0, ranks=ranks)
    (axes,) = plot(tmp_path / "nodes", y="time").figure.axes
    assert drawn(axes) == {"balanced, one node": [3.2], "balanced, 2 nodes": [6.4]}


def test_generations_of_one_model_name_are_told_apart(tmp_path):
    for scale, generation in ((1, "family 26, model 2"), (2, "family 23, model 49")):
        ranks = [{"host": "a", "cpu_model": "EPYC", "cpu_generation": generation}]
        write_launch(tmp_path / str(scale), usual(scale), noise=0, ranks=ranks)
    with pytest.raises(InputError, match="differ in machine"):
        plot(tmp_path)
    chart = plot(tmp_path, y="time", where={"machine": "EPYC (family 23, model 49)"})
    assert drawn(chart.figure.axes[0])["balanced"] == [8, 6.4]
