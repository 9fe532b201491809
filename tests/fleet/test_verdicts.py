"""Verdicts on surveys with known faults."""

from itertools import combinations

import numpy as np
import pytest
from fleets import SLICES, on, slowed, write_launch

from parexp.errors import InputError
from parexp.fleet import assess, read_survey

HOSTS = [f"n{number}" for number in range(1, 7)]


@pytest.fixture
def judge(tmp_path):
    def written_and_judged(hosts=HOSTS, cores=4, settings=None, **faults):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        return assess(read_survey(write_launch(folder, hosts, cores, **faults)), **(settings or {}))

    return written_and_judged


def found(result):
    return [(finding.verdict.label, finding.subject) for finding in result.findings]


def test_a_clean_fleet_is_ok(judge):
    result = judge()
    assert (found(result), result.suspects, result.status(strict=True)) == ([], [], 0)


def test_a_slow_core_is_named_if_it_passes_the_least_effect(judge):
    result = judge(stretch=slowed(1.08, "n3", 2))
    assert found(result) == [("slow", "n3 CPU 2 (rank 10)")]
    assert (result.suspects, result.status()) == (["n3"], 4)
    assert result.findings[0].size == pytest.approx(0.08, abs=0.005)
    assert not found(judge(stretch=slowed(1.04, "n3", 2)))
    assert judge(stretch=slowed(1.04, "n3", 2), settings={"min_effect": 0.03}).status() == 4


def test_a_slow_node_does_not_flood_the_findings(judge):
    result = judge(stretch=slowed(1.2, "n2"))
    assert sorted(found(result)) == [("slow", "n2"), ("slow", "n2, all 4 cores")]


def test_a_slow_core_stands_out_within_its_node_when_nodes_scatter(judge):
    def stretch(host, cpu):
        return (1 + 0.015 * (HOSTS.index(host) - 2.5)) * (1.1 if (host, cpu) == ("n3", 0) else 1)

    assert found(judge(stretch=stretch)) == [("slow", "n3 CPU 0 (rank 8)")]


def test_a_gap_within_the_clocks_drift_is_inconclusive(judge):
    def drifting(factor):
        return lambda *place: np.linspace(1, 1.06, SLICES) * slowed(factor, "n1", 0)(*place)

    assert found(judge(stretch=drifting(1.07))) == [("inconclusive", "n1 CPU 0 (rank 0)")]
    assert found(judge(stretch=drifting(1.1))) == [("slow", "n1 CPU 0 (rank 0)")]


def test_throttling_is_slow(judge):
    result = judge(stretch=slowed(np.where(np.arange(SLICES) < 6, 1, 1.3), "n1", 0))
    assert found(result) == [("slow", "n1 CPU 0 (rank 0)")]
    assert "throttled" in result.findings[0].reason


@pytest.mark.parametrize(
    "fault",
    [
        {"stretch": slowed(np.linspace(1.1, 2, SLICES), "n1", 1)},
        {"stretch": slowed(np.linspace(1, 1.5, SLICES), "n1", 1)},
        {"edit": on("n1", 1, busy=2)},
        {"edit": on("n1", 1, timing="oversubscribed"), "stretch": slowed(2, "n1", 1)},
        {"edit": on("n1", 1, timing="simulated"), "stretch": slowed(2, "n1", 1)},
        {"edit": on("n1", 1, cpu_model="Model B"), "stretch": slowed(2, "n1", 1)},
        {"edit": on("n1", 1, kernel="portable"), "stretch": slowed(2, "n1", 1)},
    ],
)
def test_noise_and_lack_of_peers_are_inconclusive(judge, fault):
    result = judge(**fault)
    assert ("inconclusive", "n1 CPU 1 (rank 1)") in found(result)
    assert (result.suspects, result.status(), result.status(strict=True)) == ([], 0, 5)


@pytest.mark.parametrize("timing", ["oversubscribed", "simulated"])
def test_a_survey_in_which_no_core_can_be_judged_is_incomplete(judge, timing):
    result = judge(edit=lambda row: row.update(timing=timing))
    assert (result.suspects, result.status()) == ([], 5)


@pytest.mark.parametrize(
    ("cores", "changes", "reason"),
    [
        (1, {"node_cores": 64}, "only 1 of 64 cores reported"),
        (4, {"physical_core": 0}, "only 1 of 4 cores reported"),
        (1, {"node_cores": 0}, "only one of its cores reported"),
    ],
)
def test_part_of_a_node_does_not_pass_for_all_of_it(judge, cores, changes, reason):
    result = judge(cores=cores, edit=on("n2", **changes))
    assert (found(result), result.status()) == ([("not tested", "n2")], 5)
    assert result.findings[0].reason.startswith(reason)
    assert judge(HOSTS, cores, {"cores_per_node": 1}, edit=on("n2", **changes)).status() == 0


def test_two_nodes_cannot_tell_which_is_off(judge):
    result = judge(HOSTS[:2], stretch=slowed(1.3, "n2"))
    assert {verdict for verdict, _ in found(result)} == {"inconclusive"}


def test_a_baseline_stands_in_for_peers(judge, tmp_path):
    settings = {"baseline": read_survey(write_launch(tmp_path / "earlier", ["n1"], 2))}
    assert judge(["n1"], 2, stretch=slowed(1.1, "n1")).status() == 5
    assert judge(["n1"], 2, settings, stretch=slowed(1.1, "n1")).suspects == ["n1"]
    assert not found(judge(["n1"], 1, settings))


def test_a_baseline_without_real_timings_is_refused(judge, tmp_path):
    earlier = write_launch(tmp_path / "earlier", ["n1"], edit=on("n1", timing="simulated"))
    with pytest.raises(InputError, match="baseline has no timings"):
        judge(settings={"baseline": read_survey(earlier)})


def test_the_mark_of_an_injection_decides_nothing(judge):
    result = judge(injected=[{"kind": "wrong", "rank": 1}, {"kind": "slow", "rank": 2}])
    assert not found(result)
    assert "injected faults: wrong:1, slow:2" in result.notes[0]


def test_wrong_comes_first_even_where_timings_do_not_count(judge):
    result = judge(edit=on("n5", 3, wrong=2, timing="oversubscribed"), stretch=slowed(3, "n1", 0))
    assert found(result) == [("wrong", "n5 CPU 3 (rank 19)"), ("slow", "n1 CPU 0 (rank 0)")]
    assert (result.suspects, result.status()) == (["n1", "n5"], 3)
    assert result.findings[0].reason == "wrong results: 4, in modexp-1024, kp-secp256r1"


def test_a_node_that_agrees_only_with_itself_is_outvoted(judge):
    assert judge(edit=on("n1", digest="x02")).suspects == ["n1"]
    assert judge(HOSTS[:2], edit=on("n1", digest="x02")).suspects == ["n1", "n2"]


def test_a_lone_core_does_not_vouch_for_itself(judge, tmp_path):
    other_inputs = read_survey(write_launch(tmp_path / "earlier", ["n1"], 2, seed=2))
    result = judge(["n1"], 1, {"baseline": other_inputs})
    assert [finding.reason for finding in result.findings] == [
        "no other core confirmed its answers"
    ]


def test_absent_nodes_and_cores_are_not_tested(judge):
    result = judge(settings={"expected": ["n1.example.org", "n7"]})
    assert (found(result), result.suspects, result.status()) == ([("not tested", "n7")], [], 5)
    assert judge(settings={"cores_per_node": 4}).status() == 0
    assert len(found(judge(settings={"cores_per_node": 5}))) == len(HOSTS)


def test_a_slow_link_is_told_from_a_slow_adapter(judge):
    links = {pair: 1e-6 + i * 1e-8 for i, pair in enumerate(combinations(HOSTS, 2))}
    assert not found(judge(links=links))
    cable = judge(links=links | {("n2", "n4"): 4e-6})
    assert (found(cable), cable.suspects) == ([("slow", "link n2 – n4")], ["n2", "n4"])
    adapter = judge(links=links | {pair: 4e-6 for pair in links if "n4" in pair})
    assert (found(adapter), adapter.suspects, adapter.status()) == ([("slow", "n4")], ["n4"], 4)


def test_the_pass_of_one_core_at_a_time_tells_a_slow_core_from_a_hot_socket(judge):
    def hot(host, cpu):
        return 1.2 if host == "n2" and cpu >= 2 else slowed(1.2, "n5", 0)(host, cpu)

    reasons = {
        finding.subject: finding.reason
        for finding in judge(stretch=hot, alone=slowed(1.2, "n5", 0)).findings
    }
    assert reasons["n2 CPU 3 (rank 7)"].endswith("cooling or power limit of socket 1")
    assert reasons["n2"].endswith("cooling or power limit")
    assert reasons["n5 CPU 0 (rank 16)"].endswith("20.0% when run alone, so not heat")
    assert found(judge(alone=slowed(1.2, "n5", 0))) == [("inconclusive", "n5 CPU 0 (rank 16)")]


def test_a_node_that_lost_its_vector_units_is_slow_but_another_model_is_not(judge):
    lost = {"instructions": "adx", "kernel": "portable"}
    result = judge(edit=on("n4", **lost))
    assert (result.suspects, result.status()) == (["n4"], 4)
    assert "lacks the instructions avx2 ifma" in result.findings[0].reason
    assert judge(edit=on("n4", cpu_model="Model B", **lost)).suspects == []
    assert judge(edit=on("n4", instructions="unrecorded")).status(strict=True) == 0


def test_each_core_is_compared_with_its_own_past(judge, tmp_path):
    """n3 was the best node, and now is like the others."""
    before = write_launch(tmp_path / "before", HOSTS, stretch=slowed(0.9, "n3"))
    settings = {"earlier": read_survey(before)}
    assert not found(judge())
    result = judge(settings=settings)
    assert (found(result), result.status()) == ([("slow", "n3, all 4 cores")], 4)
    assert result.findings[0].size == pytest.approx(0.111, abs=0.005)
    assert not found(judge(settings=settings, stretch=slowed(0.9, "n3")))
    assert judge(settings=settings, stretch=lambda *_: 1.1).suspects == HOSTS


def test_changes_that_scatter_widely_are_inconclusive(judge, tmp_path):
    def scattered(host, cpu):
        return 1 + 0.03 * (HOSTS.index(host) - 2.5)

    before = write_launch(tmp_path / "before", HOSTS, stretch=scattered)
    result = judge(settings={"earlier": read_survey(before)})
    assert found(result) == [("inconclusive", "n1, all 4 cores")]


def test_its_own_past_serves_a_node_without_peers_and_shows_what_it_lost(judge, tmp_path):
    links = {("n1", "n2"): 1e-6}
    before = write_launch(tmp_path / "before", ["n1", "n2"], 2, links=links)
    settings = {"earlier": read_survey(before)}
    assert not found(judge(["n1", "n2"], 2, settings, links=links))
    slower = judge(["n1", "n2"], 2, settings, links={("n2", "n1"): 2e-6})
    assert found(slower) == [("slow", "link n1 – n2")]
    assert judge(["n1"], 2, settings, edit=on("n1", instructions="adx")).suspects == ["n1"]
    result = judge(["n1"], 1, settings)
    assert (found(result), result.status()) == ([("not tested", "n1")], 5)
    assert "Only in the earlier survey: n2; see --expect" in result.notes


@pytest.mark.parametrize("role", ["baseline", "earlier"])
def test_a_reference_from_an_engine_with_fewer_workloads_still_serves(judge, tmp_path, role):
    before = write_launch(tmp_path / "before", ["n1"], 2)
    lines = (before / "cores.csv").read_text().splitlines(keepends=True)
    (before / "cores.csv").write_text("".join(line for line in lines if "kp-" not in line))
    result = judge(["n1"], 2, {role: read_survey(before)})
    assert result.status(strict=True) == 0
    assert any("kp-secp256r1" in note for note in result.notes)


@pytest.mark.parametrize("role", ["baseline", "earlier"])
def test_a_reference_from_an_engine_with_another_kernel_judges_the_rest(judge, tmp_path, role):
    def older(row):
        row["kernel"] = "older" if row["workload"] == "kp-secp256r1" else row["kernel"]

    settings = {role: read_survey(write_launch(tmp_path / "before", ["n1"], 2, edit=older))}
    result = judge(["n1"], 2, settings)
    assert result.status(strict=True) == 0
    assert any("no times of kp-secp256r1" in note for note in result.notes)
    assert judge(["n1"], 2, settings, stretch=slowed(1.2, "n1")).suspects == ["n1"]
