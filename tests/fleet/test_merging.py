"""Separate launches, damaged ones, and host lists."""

import random

import pytest
from fleets import on, slowed, write_launch

from parexp.errors import InputError
from parexp.fleet import Verdict, assess, hostlist, read_survey


@pytest.fixture
def three(tmp_path):
    for host in ("n1", "n2", "n3"):
        write_launch(tmp_path / host, [f"{host}.example.org"], started="2025-01-01T00:00:00Z")
    return tmp_path


def test_launches_merge_and_a_dead_node_costs_only_itself(three):
    write_launch(three / "n4", ["n4"], stretch=slowed(1.2, "n4", 1))
    (three / "expected.txt").write_text("n[1-5]\n")
    result = assess(read_survey(three, three / "n1"))
    assert len(result.cores) == 16
    assert (result.suspects, result.hosts(Verdict.NOT_TESTED)) == (["n4"], ["n5"])


def test_an_older_generation_of_one_model_name_is_not_called_slow(tmp_path):
    for host, model in (("n1", 2), ("n2", 2), ("n3", 2), ("n4", 1)):
        ranks = [{"rank": r, "host": host, "cpu_generation": f"model {model}"} for r in range(4)]
        write_launch(tmp_path / host, [host], stretch=slowed(1.3, "n4"), ranks=ranks)
    survey = read_survey(tmp_path)
    assert survey.series["cpu_model"].nunique() == 2 and not assess(survey).suspects


def test_nothing_but_expectations_is_all_not_tested(tmp_path):
    (tmp_path / "expected.txt").write_text("n[1-2]\n")
    result = assess(read_survey(tmp_path))
    assert (result.hosts(Verdict.NOT_TESTED), result.status()) == (["n1", "n2"], 5)


def test_a_later_survey_clears_slow_but_not_wrong(three):
    write_launch(three / "old", ["n1.example.org"], stretch=lambda *_: 2, started="2024")
    assert assess(read_survey(three)).status() == 0
    host = "n2.example.org"
    write_launch(three / "older", [host], edit=on(host, 0, wrong=1), started="2023")
    result = assess(read_survey(three))
    assert (result.suspects, len(result.cores)) == (["n2"], 12)


def test_a_later_survey_does_not_clear_a_node_that_was_outvoted(three):
    host = "n2.example.org"
    write_launch(three / "older", [host], edit=on(host, digest="x02"), started="2023")
    result = assess(read_survey(three))
    assert (result.suspects, result.status()) == (["n2"], 3)


@pytest.mark.parametrize("name", ["manifest.json", "cores.csv", "slices.csv", "links.csv"])
@pytest.mark.parametrize("damage", ["garbage", "missing"])
def test_a_damaged_launch_is_a_gap(three, name, damage):
    path = write_launch(three / "n4", ["n4"]) / name
    path.write_bytes(b"\x89PNG\n\x00,1\n") if damage == "garbage" else path.unlink()
    result = assess(read_survey(three))
    assert (result.status(), result.hosts(Verdict.OK)[:3]) == (5, ["n1", "n2", "n3"])
    assert name in result.survey.gaps[0]


@pytest.mark.parametrize("kept", [0, 1])
def test_a_launch_that_died_early_is_not_tested(three, kept):
    folder = write_launch(three / "n4", ["n4"], finished=False)
    for name in ("slices.csv", "cores.csv")[: 2 - kept]:
        (folder / name).write_text((folder / name).read_text().partition("\n")[0] + "\n")
    result = assess(read_survey(three))
    assert (result.hosts(Verdict.NOT_TESTED), result.status()) == (["n4"], 5)


def test_a_saved_wrong_result_counts_without_its_slices(three):
    (three / "n2/slices.csv").unlink()
    with (three / "n2/wrong.csv").open("a") as file:
        file.write("1,modexp-1024,parexp,input.csv,n2,1,again,none,-1,none\n")
    result = assess(read_survey(three))
    assert (result.suspects, result.status()) == (["n2"], 3)
    assert len(result.findings[0].advice) == 2


def test_a_folder_without_a_survey_is_refused(tmp_path):
    with pytest.raises(InputError, match="no survey below"):
        read_survey(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        read_survey(tmp_path / "absent")


def test_host_lists_are_slurms():
    hosts = ["a", "n8", "n9", "n10", "n011", "n012", "r1n1", "r2n1", "x-ib"]
    assert hostlist.expand("a,n[8-10,011-012] r[1-2]n1 # a remark\nx-ib,a") == hosts
    assert hostlist.compress(["n003", "n001", "n002", "n007", "login"]) == "login,n[001-003,007]"


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("n[098-101]", "n098 n099 n100 n101"),
        ("n[08-100]", " ".join(f"n{number:02}" for number in range(8, 101))),
        ("n0[9-10]", "n09 n010"),
        ("n[1-2][3-4]0", "n130 n140 n230 n240"),
        ("n[0-1]", "n0 n1"),
    ],
)
def test_slurm_s_ranges_may_grow_wider_and_touch_digits(text, hosts):
    assert hostlist.expand(text) == hosts.split()


def test_only_the_last_number_is_folded_as_slurm_requires():
    assert hostlist.compress(["n1b", "n2b", "r1n1", "r1n2", "r2n1"]) == "n1b,n2b,r1n[1-2],r2n1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_expected_hosts_read_alike_from_windows(tmp_path, encoding):
    (tmp_path / "expected.txt").write_text("n[1-2] # é\nm\n", encoding, newline="\r\n")
    assert read_survey(tmp_path).expected == ["m", "n1", "n2"]


def test_host_lists_read_back():
    rng = random.Random(1)
    for _ in range(200):
        numbers = [f"{rng.randrange(14):0{rng.randrange(4)}}" for _ in range(12)] + [""]
        hosts = {
            rng.choice(["n", "r1n"]) + number + rng.choice(["", "", "b"]) for number in numbers
        }
        assert set(hostlist.expand(hostlist.compress(hosts))) == hosts


@pytest.mark.parametrize(
    "text", ["n[1-", "n[]", "n[3-1]", "n[1-9999][1-9999]", "n$1", "n[a]", "@all", "a!b"]
)
def test_bad_host_lists_are_refused(text):
    with pytest.raises(InputError):
        hostlist.expand(text)
