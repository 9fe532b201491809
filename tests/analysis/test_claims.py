"""Verdicts follow the records: made-up runs that agree with a paper, and ones that do not."""

import json

import pandas as pd
import pytest
from synthetic import method, write_launch

from parexp import model
from parexp.papers import PAPERS, al_somani, examine, published, verdicts
from parexp.papers import claims as judge
from parexp.papers.compare import read_claims
from parexp.papers.rules import EXPECTATION
from parexp.papers.run import place
from parexp.stats import Estimate, rows, select
from parexp.sweep import load_sweep, shipped_sweep

YES, NO, UNTESTABLE = judge.REPRODUCED, judge.NOT_REPRODUCED, judge.NOT_TESTABLE
OPEN = judge.INCONCLUSIVE


def launches(folder, contenders, count=10):
    for seed in range(count):
        write_launch(folder / f"launch-{seed}", contenders, rounds=3, seed=seed)
    return folder


def claim(study, words):
    (row,) = rows(study.claims[study.claims["claim"].str.contains(words, regex=False)])
    return row


def timed_verdicts(study):
    return set(select(study.claims, timing=["measured", "simulated"])["verdict"])


@pytest.mark.parametrize(
    ("estimate", "timing", "verdict"),
    [
        (Estimate(1.8, 1.75, 1.85), "measured", YES),
        (Estimate(1.8, 1.75, 1.85), "simulated", YES),
        (Estimate(1.5, 1.45, 1.55), "measured", NO),
        (Estimate(2.5, 2.45, 2.55), "measured", NO),
        (Estimate(1.8, 1.5, 2.1), "measured", f"{OPEN}: the interval allows"),
        (Estimate(1.8), "measured", OPEN),
        (Estimate(1.8, 1.75, 1.85), "oversubscribed", f"{UNTESTABLE}: there were more ranks"),
        (Estimate(1.5, 1.45, 1.55), "oversubscribed", f"{UNTESTABLE}: there were more ranks"),
    ],
)
def test_the_rule_for_a_timed_value(estimate, timing, verdict):
    assert judge.timed("", 1.8, judge.Finding(estimate, timing)).verdict.startswith(verdict)


@pytest.mark.parametrize("ranks", [8, 9])
def test_the_model_gives_laras_points(ranks):
    theirs = select(published("lara_partition_points"), k=ranks)["p_i"].tolist()
    assert model.balanced_points(1024, 1.14, ranks) == pytest.approx(theirs, abs=1e-7)


def test_the_model_gives_laras_counts():
    assert [model.balanced_ranks(n, 1.14) for n in (943, 944, 2600, 2601)] == [7, 8, 8, 9]
    assert model.uniform_ranks(1024) == 23
    assert model.balanced_speedup(1024, 1.14, 8) == pytest.approx(1.557, abs=5e-4)
    assert model.uniform_speedup(1024, 1.14, 23) == pytest.approx(1.496, abs=5e-4)


def test_equation_7_undercounts_only_partial_waves():
    def both(requests):
        return [al_somani.equation_7(256, requests, whole_waves=w) for w in (False, True)]

    assert [both(2), both(4), both(8)] == [[212, 380], [424, 536], [848, 848]]


@pytest.mark.parametrize("paper", PAPERS)
def test_without_records_only_arithmetic_is_decided(tmp_path, paper):
    claims = examine(paper, tmp_path).claims
    decided = ~claims["verdict"].str.startswith(f"{UNTESTABLE}: ")
    assert set(claims[decided]["timing"]) == {"computed"}
    assert set(claims[~decided]["ours"]) == {judge.NOTHING}


def lara_run(folder, uniform, balanced, timing="measured", count=11, most_used=64):
    """Speedups by rank count, at φ = 1.14. Ranks beyond `most_used` of `balanced` are idle."""
    shared = {"case": 1024, "timing": timing}
    contenders = [
        method(1, **shared),
        method(1 / 1.57, schedule="chain", recoding="none", **shared),
    ]
    name = "balanced" if most_used < 64 else "balanced-gather"
    for schedule, speedups, most in (("uniform-gather", uniform, 64), (name, balanced, most_used)):
        for ranks, speedup in speedups.items():
            axes = {"schedule": schedule, "ranks": ranks, "processors": min(ranks, most)}
            contenders.append(method(1 / speedup, **axes, **shared))
    launches(folder / timing, contenders, count)
    return examine("lara", folder)


AS_PUBLISHED = ({2: 1.2, 8: 1.7, 23: 1.8, 64: 1.7}, {2: 1.4, 8: 1.86, 16: 1.8})
OTHERWISE = ({2: 1.2, 8: 1.5, 23: 1.4, 64: 1.3}, {2: 1.1, 8: 1.3, 16: 1.5})


def test_laras_claims_hold_on_the_papers_own_numbers(tmp_path):
    study = lara_run(tmp_path, *AS_PUBLISHED, "simulated")
    assert timed_verdicts(study) == {YES, claim(study, "standard deviation")["verdict"]}
    assert claim(study, "multiplication's time")["ours"].startswith("1.14 [")
    assert claim(study, "whose ceiling")["verdict"] == NO


def test_laras_claims_fail_on_other_numbers(tmp_path):
    claims = select(lara_run(tmp_path, *OTHERWISE).claims, timing="measured")
    assert list(claims["verdict"][:-1]) == [YES] + [NO] * 7


def test_oversubscribed_times_decide_nothing_and_yield_to_simulated_ones(tmp_path):
    claims = select(
        lara_run(tmp_path, *AS_PUBLISHED, "oversubscribed", 1).claims, timing="oversubscribed"
    )
    assert len(claims) == 9 and claims["verdict"].str.startswith(UNTESTABLE).all()
    row = claim(lara_run(tmp_path, *OTHERWISE, "simulated"), "balanced parts on 8")
    assert (row["timing"], row["verdict"]) == ("simulated", NO)
    row = claim(lara_run(tmp_path, *AS_PUBLISHED), "balanced parts on 8")
    assert (row["timing"], row["verdict"]) == ("measured", YES)


def test_an_optimum_needs_runs_on_both_sides(tmp_path):
    study = lara_run(tmp_path, {}, {2: 1.4, 8: 1.86}, count=1)
    assert "both sides" in claim(study, "beats 8")["verdict"]


def test_idle_ranks_do_not_test_an_optimum(tmp_path):
    study = lara_run(tmp_path, {}, {2: 1.4, 8: 1.86, 16: 1.86}, most_used=8)
    assert claim(study, "beats 8")["verdict"].endswith("in which every rank works")
    assert claim(study, "balanced parts on 8")["verdict"] == YES
    lines = study.charts()[-1].figure.axes[1].lines
    (marks,) = (line for line in lines if "idle" in line.get_label())
    assert list(marks.get_xdata()) == [16]


def test_an_optimum_is_not_compared_with_itself(tmp_path):
    row = claim(lara_run(tmp_path, {}, {2: 1.4, 7: 1.48, 8: 1.5, 16: 1.2}), "beats 8")
    assert row["verdict"] == YES
    assert row["ours"].startswith("the best other count up to 16 has a speedup of 0.98")
    assert row["ours"].endswith("; 7 to 8 ranks are within 2% of the fastest")


@pytest.mark.parametrize(("quick", "run"), [(True, "quick"), (False, "full")])
def test_verdicts_say_if_their_run_was_quick(tmp_path, quick, run):
    (tmp_path / "options.json").write_text(json.dumps({"quick": quick, "rounds": 7, "seed": 1}))
    study = examine("anagreh", tmp_path)
    assert set(study.claims["run"]) == {run}
    other = read_claims(verdicts.write_claims([study], tmp_path))
    shown = verdicts.tally([study]).to_text(), verdicts.claims_shown(study).caption, *other["ours"]
    assert {"quick run" in text for text in shown} == {quick}


@pytest.mark.parametrize(("shift", "verdict"), [(0, YES), (1e-6, NO)])
def test_cut_points_are_the_engines(tmp_path, shift, verdict):
    points = [point + shift for point in model.balanced_points(1024, 1.14, 8)]
    (tmp_path / "planned").mkdir()
    plan = {"paper_ranks": 8, "points": points, "cuts": []}
    (tmp_path / "planned/points-8.json").write_text(json.dumps(plan))
    assert claim(examine("lara", tmp_path), "the 8 partition")["verdict"] == verdict


ARRUDA = {
    "Best seq.": {"kernel": "montgomery"},
    "Montgomery": {"kernel": "parallel-montgomery"},
    "Bipartite": {"kernel": "bipartite"},
    "2-ary Multi. v1": {"kernel": "multipartite-v1", "arity": 2},
    "2-ary Multi. v2": {"kernel": "multipartite-v2", "arity": 2},
    "4-ary Multi. v1": {"kernel": "multipartite-v1", "arity": 4},
    "4-ary Multi. v2": {"kernel": "multipartite-v2", "arity": 4},
}


@pytest.mark.parametrize(("slowdown", "verdict"), [(1, YES), (5, NO)])
def test_arrudas_table_5(tmp_path, slowdown, verdict):
    contenders = [
        method(
            row["time_us"] * (slowdown if row["threads"] > 1 else 1),
            **{"workload": "modmul", "case": row["bits"], "recoding": "none", "arity": 0},
            threads=row["threads"],
        )
        | ARRUDA[row["algorithm"]]
        for row in rows(published("arruda_table5_core_i7"))
    ]
    claims = examine("arruda", launches(tmp_path, contenders, 16)).claims
    table_5 = claims[claims["claim"].str.match("Table V[:,] (speedup|Figure)|Figure 4: the best")]
    assert list(table_5["verdict"]) == [verdict] * 13
    assert claims[claims["claim"].str.startswith("Table VI")]["verdict"].str.contains("ARM").all()


@pytest.mark.parametrize(("slowdown", "verdict"), [(1, YES), (2, NO)])
def test_anagrehs_figure_3(tmp_path, slowdown, verdict):
    curves = {160: "secp160r1", 256: "secp256r1", 522: "secp521r1"}
    contenders = []
    for row in rows(select(published("anagreh_figure3_timings"), unit="ms")):
        sparse, parallel = row["nonzero_fraction"] == "1/3", row["measure"] == "Parallel"
        axes = {"recoding": "naf", "density": 1 / 3} if sparse else {"density": 1}
        axes |= {"schedule": "pipeline", "threads": 2} if parallel else {}
        seconds = float(row["value"]) * (slowdown if parallel else 1)
        case = curves[row["key_bits"]]
        contenders.append(method(seconds, workload="kp", case=case, coords="affine", **axes))
    assert timed_verdicts(examine("anagreh", launches(tmp_path, contenders))) == {verdict}


def test_kanniahs_table_1(tmp_path):
    contenders = []
    for row in rows(published("kanniah_table1_timings")):
        threads = 2 if row["processor"] == "dual-core" else 1
        axes = {"workload": "kp", "case": f"random:{row['bits']}", "threads": threads}
        axes |= {
            "original EC multiplication": {"coords": "affine"},
            "EC + Karatsuba": {
                "coords": "affine",
                "kernel": "karatsuba" + "-serial" * (threads == 1),
            },
            "EC + Montgomery": {"recoding": "ladder", "kernel": "montgomery"},
        }[row["method"]]
        contenders.append(method(row["time_ms"], **axes))
    claims = examine("kanniah", launches(tmp_path, contenders)).claims
    one_word = [f"{UNTESTABLE}: Karatsuba cannot split one 64-bit word for a second core"] * 2
    assert list(claims["verdict"]) == one_word + [YES] * 13 + [NO]  # 47% is not near "fifty"


def write_counts(folder, name, costs):
    """Al-Somani's column * at r = 2, a set for each factor on the published values."""
    (folder / "counted").mkdir(exist_ok=True)
    for number, factor in enumerate(costs, 1):
        axes = {
            "workload": "kp",
            "schedule": "balanced",
            "ranks": 8,
            "batch": 2,
            "rank": "critical",
        }
        table = [
            method(1, **axes, exponent_bits=bits, cost=cost * factor)
            for bits, cost in zip(al_somani.LENGTHS, (268, 332, 412, 530), strict=True)
        ]
        pd.DataFrame(table).to_csv(folder / "counted" / name.format(number), index=False)


@pytest.mark.parametrize(
    ("factors", "verdict"),
    [
        ([1.03, 1.031] * 5, YES),
        ([1.06, 1.061] * 5, NO),
        ([0.94, 0.941] * 5, NO),
        ([1.03, 1.05] * 5, f"{OPEN}: the interval allows either verdict; about 4 times as many"),
    ],
)
def test_an_approximate_count_is_within_5_percent(tmp_path, factors, verdict):
    write_counts(tmp_path, "batches-set-{}.csv", factors)
    study = examine("al-somani", tmp_path)
    assert claim(study, "(balanced), r = 2:")["verdict"].startswith(verdict)
    again = {name for found in study.paper.claims(study.evidence) for name in found.cases}
    assert len(again) == (4 if verdict.startswith(OPEN) else 0) and again <= {*study.paper.sampled}


@pytest.mark.parametrize(("factor", "verdict"), [(1.03, OPEN), (1.5, NO)])
def test_a_released_mean_has_no_sets_and_decides_only_a_wide_gap(tmp_path, factor, verdict):
    write_counts(tmp_path, "batches-128.csv", [factor])
    assert claim(examine("al-somani", tmp_path), "(balanced), r = 2:")["verdict"].startswith(
        verdict
    )


@pytest.mark.parametrize(
    ("ours", "error", "verdict"),
    [
        (1004, 5, YES),
        (1008, 5, OPEN),
        (1016, 5, NO),
        (1000, 60, OPEN),
        (1000.5, 0, YES),
        (1001, 0, NO),
    ],
)
def test_an_expected_count_is_within_sampling_error(ours, error, verdict):
    mean = Estimate(ours, ours - error, ours + error)
    assert judge.counted("", [1000], [mean], rule=EXPECTATION).verdict.startswith(verdict)


def test_at2_allows_for_the_rounding_of_the_printed_time(tmp_path, monkeypatch):
    table = published("alsomani_table2_at2")
    assert claim(examine("al-somani", tmp_path), "AT²")["verdict"] == YES
    table.loc[0, "at2"] = 2.04e7  # 15020 × 36.77² is 2.031e7
    monkeypatch.setattr(al_somani, "published", lambda n: table if "at2" in n else published(n))
    assert claim(examine("al-somani", tmp_path), "AT²")["ours"] == "35 cells"


def placed(paper, launcher, cores):
    experiments = list(load_sweep(shipped_sweep(paper)).experiments)
    return {
        where: {(e.ranks.split(",")[-1], e.threads) for e in listed}
        for where, listed in place(experiments, launcher, cores).items()
    }


LARA = {("1..64", "1"), ("23", "1")}


def test_missing_cores_are_simulated_and_never_oversubscribed():
    assert placed("lara", "local", 2) == {"local": {("2", "1")}, "simgrid": LARA}
    assert placed("lara", "local", 64) == {"local": {("64", "1"), ("23", "1")}}
    assert placed("lara", "simgrid", 64) == {"simgrid": LARA}
    assert placed("lara", "slurm", 2) == {"slurm": LARA}
    assert placed("al-somani", "local", 4) == {"simgrid": {("8", "1")}}
    assert placed("anagreh", "local", 1) == {"simgrid": {("2", "1")}}
    assert placed("arruda", "simgrid", 3) == {"local": {("1", "1,2,3"), ("1", "1")}}
