"""Fixed bases, many terms and CRT in the summary, the figures, the findings and the advice."""

import pytest
from support import parexp
from synthetic import library, method, usual, write_launch

from parexp import advise
from parexp.errors import InputError
from parexp.figures import drawn
from parexp.figures.ranks import against_ranks
from parexp.figures.scaling import scaling_drawings
from parexp.figures.spans import amount_drawings
from parexp.report.choose import tabulate
from parexp.report.findings import findings
from parexp.report.layout import fixed_base_tables
from parexp.stats import select, summarize
from parexp.stats.scaling import strong_scaling, weak_scaling

FIXED, TERMS, PRIMES = {"fixed_base": 1}, {"terms": 100}, {"primes": 2}


def summary_of(folder, *launches, **keys):
    for index, contenders in enumerate(launches):
        write_launch(folder / str(index), contenders, rounds=8, noise=0, **keys)
    return summarize(folder)


def split(seconds, ranks, **axes):
    return method(seconds, **{"schedule": "other", "recoding": "other", "ranks": ranks} | axes)


def points(table, column):
    found = {}
    for kind, ranks, value in table[["kind", "ranks", column]].to_numpy():
        found.setdefault(kind, {})[ranks] = round(value, 3)
    return found


def test_kinds_of_work_are_never_pooled_or_compared(tmp_path):
    kinds = [
        {"fixed_base": 0, "terms": 1, "primes": 0} | work for work in ({}, FIXED, TERMS, PRIMES)
    ]
    rows = [method(seconds, **work) for seconds, work in enumerate(kinds, 1)]
    table = summary_of(tmp_path, [*rows, library("gmp", 8, **kinds[0])]).table
    own = select(table, role="parexp").sort_values("median")
    assert list(own["median"]) == [1, 2, 3, 4]
    assert list(own["library"]) == ["gmp", "", "", ""]


def test_a_pairing_curve_s_size_is_not_its_embedding_degree(tmp_path):
    curves = [method(1, workload="kp", case=name) for name in ("bls12-381", "bn254")]
    assert list(summary_of(tmp_path, curves).table["bits"]) == [254, 381]


def test_each_series_is_over_its_own_time_on_one_rank(tmp_path):
    summary = summary_of(
        tmp_path,
        [*usual(), method(1e-3, kernel="quick")],
        [method(8, **FIXED), split(5, 2, **FIXED), split(2, 8, **FIXED)],
        [method(60, **TERMS), split(30, 2, **TERMS), split(20, 4, **TERMS)],
        [method(50, kernel="luckier", **TERMS)],
        [method(6, terms=9), split(1, 2, terms=9)],
        [method(3, **PRIMES), method(2, kernel="quick", **PRIMES), split(1, 4, **PRIMES)],
    )
    assert points(strong_scaling(summary), "speedup") == {
        "balanced": {1: 1, 2: 1.25},
        "fixed_base": {1: 1, 2: 1.6, 8: 4},
        "terms": {1: 1, 2: 2, 4: 3},
        "primes": {1: 1, 4: 2},
    }
    assert points(strong_scaling(summary), "efficiency")["terms"] == {1: 1, 2: 1, 4: 0.75}
    (chart,) = drawn(scaling_drawings(summary))
    top, bottom = chart.figure.axes
    assert "over one rank" in top.get_ylabel().replace("\n", " ")
    assert [list(line.get_ydata()) for line in (top.lines[2], bottom.lines[2])] == [
        [1, 2, 3],
        [1, 1, 0.75],
    ]


def test_weak_scaling_follows_the_work_per_rank_and_says_that_it_is_simulated(tmp_path):
    def launch(ranks, alone, together, **work):
        work["timing"] = "simulated"
        return [method(alone, **work), *[split(together, ranks, **work)] * (ranks > 1)]

    summary = summary_of(
        tmp_path,
        *(launch(p, 3 * p, seconds, terms=10 * p) for p, seconds in ((1, 3), (2, 4), (8, 6))),
        launch(4, 90, 9, terms=30),
        *(launch(p, 2, seconds, batch=4 * p, **FIXED) for p, seconds in ((1, 2), (4, 0.625))),
    )
    table = weak_scaling(summary)
    assert points(table, "speedup") == {"terms": {1: 1, 2: 1.5, 8: 4}, "fixed_base": {1: 1, 4: 3.2}}
    assert points(table, "efficiency") == {
        "terms": {1: 1, 2: 0.75, 8: 0.5},
        "fixed_base": {1: 1, 4: 0.8},
    }
    for chart in drawn(scaling_drawings(summary)):
        assert chart.figure.axes[1].get_xlabel() == "Ranks (simulated)"
    assert not findings(summary)
    _, chart = drawn(amount_drawings(summary))
    assert list(chart.figure.axes[0].lines[0].get_ydata()) == pytest.approx([300, 300, 3000, 300])


@pytest.mark.parametrize(
    ("work", "gain", "flags"),
    [
        (FIXED, 4, "modexp --input"),
        (TERMS, 400, "--product --input"),
        (PRIMES, 4, "--factors P1,P2"),
    ],
)
def test_the_advice_says_what_the_work_and_more_cores_bought(tmp_path, work, gain, flags):
    pair = method(1.25, schedule="other", ranks=2, **work)
    table = {"fixed_base": True, "table_seconds": 60, "table_bytes": 3 << 20, "repaid_after": 10}
    summary = summary_of(
        tmp_path,
        [method(8), library("gmp", 0.1)],
        [method(2, **work), pair, library("gmp", 5, **work)],
        plans=[method(0) | table],
    )
    given = advise.advise(summary)
    assert (given.answer, given.as_json()["work_speedup"]) == ("yes", pytest.approx(gain))
    assert "2 cores are 1.60 times as fast as one, an efficiency of 80%" in str(given)
    assert flags in str(given)
    assert ("3 MiB to hold, and should pay from 10 requests on" in str(given)) == (work is FIXED)
    assert len(fixed_base_tables(summary)) == (work is FIXED)
    speedup = against_ranks(summary, select(summary.table, **work)).figure.axes[1]
    assert list(speedup.lines[0].get_ydata()) == [1, 1.6]


@pytest.mark.parametrize(
    ("workload", "work", "message"),
    [
        ("modexp", FIXED | TERMS, "--fixed-base and --terms are different"),
        ("kp", PRIMES, "--primes is not for kp"),
        ("modmul", FIXED, "--fixed-base is not for modmul"),
        ("kp", {"terms": 0}, "--terms 0 is not from 1"),
    ],
)
def test_advice_on_impossible_work_is_refused(workload, work, message):
    with pytest.raises(InputError, match=message):
        advise.kind_of_work(workload, **work)


@pytest.mark.parametrize(
    ("work", "label"),
    [
        (TERMS, "modexp 2048 bits, multi-exponentiation of 100 terms"),
        (TERMS | {"workload": "kp", "case": "bn254"}, "kP bn254, MSM of 100 terms"),
        (FIXED | {"batch": 4}, "modexp 2048 bits, fixed base, batch 4"),
        (PRIMES, "modexp 2048 bits, CRT over 2 primes"),
    ],
)
def test_each_kind_of_work_has_its_usual_name(work, label, tmp_path):
    assert tabulate(summary_of(tmp_path, [method(1, **work)])).caption.startswith(f"{label},")


def test_a_report_writes_only_the_formats_asked_for(tmp_path):
    write_launch(tmp_path, usual(), 6)
    assert "there is no 'jpg'" in parexp("report", tmp_path, "--formats", "jpg", status=2).stderr
    parexp("report", tmp_path, "--formats", "PNG")
    assert [file.suffix for file in (tmp_path / "report/figures").iterdir()] == [".png"]
    assert (tmp_path / "report/report.html").read_text().count("image/svg") == 1
