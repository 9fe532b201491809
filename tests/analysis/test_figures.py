"""What the figures show, read back from their axes, for records with known true values."""

import itertools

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
    assert y_label(time) == "Time per request (ms)"
    assert drawn(time) == {"balanced": [4, 3.2], "openssl, 1 core": [2, 2]}
    assert y_label(speedup) == "Speedup over serial binary plain on 1 core"
    assert drawn(speedup) == {
        "balanced": [1, 1.25],
        "openssl, 1 core": [2, 2],
        "chain limit of plain": [1.667, 1.667],
    }


def test_two_kernels_are_drawn_over_the_library_and_with_no_chain(two_kernels):
    speedup = next(rank_charts(two_kernels)).figure.axes[1]
    assert y_label(speedup) == "Speedup over openssl on 1 core"
    assert drawn(speedup) == {
        "balanced binary plain": [0.5, 0.625],
        "pipeline window fold-fma": [2, 2.5],
        f"{MINE}, 1 core": [1.25, 1.25],
    }


def test_the_size_figure_never_puts_two_serial_baselines_in_one_panel(two_kernels):
    serial, over_library = against_size(two_kernels.table).figure.axes
    (name,) = drawn(serial)
    assert (
        y_label(serial) == f"Speedup over serial {name.partition(' ')[2].split(',')[0]} on 1 core"
    )
    assert y_label(over_library) == "Speedup over openssl on 1 core"
    assert sorted(drawn(over_library).values()) == [[0.625] * 2, [1.25] * 2, [2.5] * 2]


def test_a_kernel_gets_a_figure_of_its_own_only_beside_another_parallel_one(tmp_path):
    paper = [*usual(), method(3.5e-3, schedule="uniform", ranks=2)]
    stayed_serial = method(1e-3, ranks=2, **FAST)
    assert len(list(rank_charts(summary_of(tmp_path / "a", [*paper, stayed_serial])))) == 1
    _, own = rank_charts(summary_of(tmp_path / "b", [*paper, *fast()]))
    assert set(drawn(own.figure.axes[1])) >= {"balanced", "uniform", "chain limit of plain"}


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
    assert drawn(next(plan_charts(summary)).figure.axes[0])["balanced, as the engine plans"] == [8]


@pytest.mark.parametrize(("workload", "steps"), [("modexp", "squarings"), ("kp", "doublings")])
def test_the_cuts_figure_names_the_workloads_own_steps(workload, steps, tmp_path):
    work = {"workload": workload, "exponent_bits": 256}
    split = method(3e-3, schedule="balanced", ranks=2, **work)
    plans = [split | {"phi": 1.14, "paper_ranks": 6, "cuts": [180, 256]}]
    *_, chart = plan_charts(summary_of(tmp_path, [method(4e-3, **work), split], plans=plans))
    assert chart.figure.axes[0].get_legend_handles_labels()[1][0] == f"{steps} only"


def test_time_and_latency_have_units_of_their_own(tmp_path):
    batches = [method(5e-7, batch=n, latency=2.5e-7 * n) for n in (8000, 16000)]
    time, latency = against_batch(summary_of(tmp_path, batches).table).figure.axes
    assert y_label(latency) == "Mean latency (ms)" and [2, 4] in drawn(latency).values()
    assert y_label(time) == "Time per request (ns)" and [500, 500] in drawn(time).values()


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
    contenders = [*usual(**work), method(1e-3, schedule="uniform-gather", ranks=64, **long)]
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
            if line.get_label().startswith(name):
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
    assert y_label(axes) == "Speedup over gmp on 1 core"
    assert drawn(axes) == {MINE: [1.75, 1.75], "balanced, 2 ranks": [0.875, 0.875]}
    where = {"case": 4096, "kernel": "plain", "ranks": 2}
    (axes,) = plot(two_kernels, methods="balanced", baseline="serial", where=where).figure.axes
    assert y_label(axes) == "Speedup over serial binary plain on 1 core"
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
    assert "over gmp on 1 core" in done.stdout
    assert Image.open(out).size == pytest.approx((600, 400), abs=1)


def test_laras_figures_show_the_published_points():
    optimum, cuts, *speedups = examine("lara", ROOT / "results/reference").charts()
    assert drawn(optimum.figure.axes[0])["23 ranks, published"] == [23]
    assert cuts.figure.axes[0].lines[0].get_xdata()[0] == 652.42623896
    assert speedups
    for chart in speedups:
        points = {line.get_label(): line.get_xydata() for line in chart.figure.axes[1].lines}
        assert points["balanced, published"].tolist() == [[8, 1.86]]
        assert points["uniform-gather, published"].tolist() == [[23, 1.8]]
