"""What `parexp fleet` prints and writes."""

import json
from datetime import datetime, timezone
from itertools import combinations
from xml.etree import ElementTree

import pytest
from fleets import on, slowed, write_launch
from prometheus_client.parser import text_string_to_metric_families
from support import parexp
from typer.testing import CliRunner

from parexp.cli import build_app
from parexp.errors import InputError

HOSTS = ["n01", "n02", "n03", "n04"]


def fleet(*arguments):
    return CliRunner().invoke(build_app(), ["fleet", *map(str, arguments)])


def test_every_output_tells_the_same_story(tmp_path):
    def edit(row):
        on("n03", 1, wrong=1)(row)
        row["cpu_model"] = "<b>Model</b> $x^2$"

    links = dict.fromkeys(combinations(HOSTS, 2), 1e-6)
    folder = write_launch(
        tmp_path / "a", HOSTS, edit=edit, stretch=slowed(1.2, "n02", 0), links=links
    )
    lines = parexp("fleet", folder, "--expect", "n[01-05]", status=3).stdout.splitlines()
    assert [line.split()[:4] for line in lines[:2]] == [
        ["wrong", "n03", "CPU", "1"],
        ["slow", "n02", "CPU", "0"],
    ]
    assert lines[-2:] == ["Not tested: n05", "Suspects: n[02-03]"]

    written = json.loads((folder / "fleet/fleet.json").read_text())
    assert (written["verdict"], written["status"], written["suspects"]) == ("wrong", 3, "n[02-03]")
    assert [node["verdict"] for node in written["nodes"]] == [
        "ok",
        "slow",
        "wrong",
        "ok",
        "not tested",
    ]
    slow = written["cores"][4]
    assert (slow["host"], slow["cpu"], slow["verdict"]) == ("n02", 0, "slow")
    assert slow["workloads"][0]["floor"] == pytest.approx(7.2e-5, rel=0.01)

    assert 'parexp_fleet_node_verdict{node="n03"} 4' in (folder / "fleet/fleet.prom").read_text()

    suites = ElementTree.parse(folder / "fleet/junit.xml").getroot()
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["27", "4", "1"]
    failed = [case.get("name") for case in suites.iterfind(".//testcase[failure]")]
    assert failed == ["n02", "n02 CPU 0 (rank 4)", "n03", "n03 CPU 1 (rank 9)"]

    page = (folder / "fleet/report.html").read_text()
    assert "Suspects: n[02-03]" in page and "heat-map-1" in page
    assert "&lt;b&gt;Model" in page and "<b>" not in page


@pytest.mark.parametrize(("effect", "status"), [("25%", 0), ("25", 0), ("0.25", 0), ("0.25%", 4)])
def test_the_least_effect_is_a_percentage_or_a_share(tmp_path, effect, status):
    folder = write_launch(tmp_path / "a", HOSTS, stretch=slowed(1.2, "n02", 0))
    done = fleet(folder, "--min-effect", effect, "--json", "--no-files")
    assert (done.exit_code, json.loads(done.stdout)["status"]) == (status, status)


@pytest.mark.parametrize("effect", ["0", "-5%", "nan", "inf", "five"])
def test_a_bad_effect_is_refused(tmp_path, effect):
    refusal = fleet(tmp_path, "--min-effect", effect).exception
    assert isinstance(refusal, InputError) and "--min-effect" in str(refusal)


def test_a_bad_node_outranks_a_failure_to_write(tmp_path):
    folder = write_launch(tmp_path / "a", HOSTS, stretch=slowed(1.2, "n02", 0))
    done = fleet(folder, "--out", folder / "cores.csv")
    assert done.exit_code == 4 and "cannot write" in done.output


def test_a_page_is_written_when_no_node_reported(tmp_path):
    (tmp_path / "expected.txt").write_text("n[1-3]\n")
    assert fleet(tmp_path).exit_code == 5
    assert "Not tested: n[1-3]" in (tmp_path / "fleet/report.html").read_text()


def test_json_and_prometheus_carry_the_verdicts_and_the_time(tmp_path):
    hosts = [*HOSTS[:3], 'odd"\\name']
    write_launch(
        tmp_path / "a", hosts, stretch=slowed(1.2, "n02", 0), started="2025-03-01T12:00:00Z"
    )
    write_launch(tmp_path / "b", ["n09"], started="2025-03-02T00:00:00Z")
    began = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    flags = ("--no-files", "--expect", "n10")
    written = json.loads(fleet(tmp_path, "--json", *flags).stdout)
    assert written["time"] == "2025-03-02T00:00:00Z" and written["judged"] >= began
    times = {node["host"]: node["time"] for node in written["nodes"]}
    assert (times["n01"], times["n10"]) == ("2025-03-01T12:00:00Z", None)

    done = fleet(tmp_path, "--prometheus", *flags)
    metrics = {
        (sample.name.removeprefix("parexp_fleet_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(done.stdout)
        for sample in family.samples
    }
    assert done.exit_code == metrics["status",] == 4
    assert [metrics["node_verdict", host] for host in [*hosts, "n10"]] == [0, 3, 0, 0, 2]
    assert metrics["core_excess_ratio", "0", "n02"] == pytest.approx(0.2, abs=0.01)
    assert metrics["verdicts", "core", "slow"] == 1
    assert metrics["node_survey_timestamp_seconds", "n01"] == 1740830400
    assert ("node_excess_ratio", "n10") not in metrics
    assert isinstance(fleet(tmp_path, "--json", "--prometheus").exception, InputError)
