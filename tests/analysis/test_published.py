"""`make reference`: its steps, and the tables that it writes. Nothing here depends on a speed."""

import json
import re
import shutil
import sys
from itertools import pairwise

import pandas as pd
import pytest
from support import ROOT

from parexp import load
from parexp.errors import InputError, ParexpError
from parexp.papers import examine
from parexp.records.archives import unpacked
from parexp.sweep import simulator_available, usable_cores

sys.path += [str(ROOT / "scripts" / folder) for folder in ("bench", "results")]
import reference_records as records
import reference_steps as steps
import reference_tables as tables

KEPT = "results/reference"
MACHINE = {
    "processor": "Acme(R) 9",
    "cores": 2,
    "virtual": False,
    "system": "Linux",
    "compiler": "gcc 1",
    "mpi": "MPI 2",
    "commit": "abc",
    "peers": [{"name": "gmp", "version": "6"}],
    "missing_peers": [],
}


@pytest.mark.skipif(not (ROOT / KEPT / records.LOG).exists(), reason="run `make reference`")
def test_the_published_tables_are_what_the_kept_records_give():
    for name, text in tables.generated(ROOT).items():
        assert (ROOT / name).read_text(encoding="utf-8") == text, "run `make reference-tables`"
    assert len(records.read_log(ROOT / KEPT)["headline"]) == steps.LAUNCHES


def finished(folder, busy=False):
    (folder / "records").mkdir(parents=True, exist_ok=True)
    facts = {"step": folder.name, "started": "2020-02-02T02", "busy": busy, "machine": MACHINE}
    (folder / records.DONE).write_text(json.dumps(facts))
    return folder


def write_launch(folder, microseconds):
    offers = {"one core": (1, 1), "threads": (1, 2), "ranks": (2, 1)}
    samples = [
        ("parexp" if entry in offers else entry, *offers.get(entry, (1, 1)), n, drift * time * 1e-6)
        for entry, time in microseconds.items()
        for n, drift in enumerate((3, 1, 0.5))
    ]
    label = {"workload": "modexp", "case": 2048, "batch": 1, "timing": "measured"}
    label |= dict.fromkeys(("schedule", "recoding", "kernel", "coords"), "none")
    table = pd.DataFrame(
        samples, columns=["implementation", "ranks", "threads", "round", "seconds"]
    )
    folder.mkdir(parents=True)
    table.assign(**label).to_csv(folder / "samples.csv", index=False, float_format="%.6e")
    (folder / "manifest.json").write_text(json.dumps({"ranks": [], "command": []}))


@pytest.fixture
def root(tmp_path):
    """Three launches in which the machine's speed drifts from round to round."""
    launches = [
        {"one core": 10, "threads": 8, "ranks": 5, "gmp": 30, "ipp": 20},
        {"one core": 10, "threads": 4, "ranks": 8, "gmp": 40, "ipp": 50},
        {"one core": 20, "threads": 20, "ranks": 10, "gmp": 90, "ipp": 60},
    ]
    folders = []
    for number, times in enumerate(launches, 1):
        rows = {"modexp-2048": times, "portable-2048": {"one core": 10, "gmp": 4 + number}}
        folders.append(finished(tmp_path / f"work/headline-{number}", busy=number == 2))
        for row, entries in rows.items():
            write_launch(folders[-1] / "records" / row / "task", entries)
    records.keep("headline", folders, tmp_path / KEPT)
    (tmp_path / "docs").mkdir()
    for page in tables.PAGES:
        shutil.copy(ROOT / page, tmp_path / page)
    return tmp_path


def test_a_cell_is_the_median_and_range_of_the_launches(root):
    before = (root / tables.RESULTS).read_text(encoding="utf-8")
    tables.write_tables(root)
    readme, page = ((root / name).read_text(encoding="utf-8") for name in tables.PAGES)
    # Each launch's fastest library counts. Ranks gained more over all, so all launches use them.
    assert "| modexp 2048 | ipp | 3.00 | 5.00 |" in readme
    assert "| modexp 2048 | ipp/gmp | 10.0 | 3.00 (2.00–4.00) | 2.00 (1.25–2.00) |" in page
    assert "only <!--modexp-2048.gain-->2.00<!----> times" in readme
    for text in (readme, page):
        assert re.search(r"\| modexp 2048, portable C \| gmp \|.* 0\.60 ", text)
        assert "busy with other work during headline-2" in text
    assert page.partition("<!-- /targets -->")[2] == before.partition("<!-- /targets -->")[2]
    line = pd.read_csv(root / tables.EVERY_ROW, index_col="row").loc["modexp-2048"]
    assert (line["gain_least"], line["more_cores_by"], line["launches"]) == (1.25, "ranks", 3)
    assert tables.generated(root)[tables.RESULTS] == page


def test_a_page_without_its_markers_is_refused_and_left_alone(root):
    (root / tables.README).write_text(text := "<!-- ratios -->\nMy own words\n")
    with pytest.raises(InputError, match="lacks the lines <!-- ratios -->"):
        tables.write_tables(root)
    assert (root / tables.README).read_text() == text


def test_kept_records_name_no_host_or_path_and_give_the_same_verdicts(tmp_path):
    source = finished(tmp_path / "papers") / "records"
    whole = unpacked(ROOT / KEPT / "anagreh")
    launch = min(whole.rglob("manifest.json")).parent
    shutil.copytree(launch, source / "anagreh" / launch.relative_to(whole))
    file = min(source.rglob("manifest.json"))
    manifest = json.loads(file.read_bytes())
    manifest["command"][0] = "/home/user/parexp-mpi"
    for rank in manifest["ranks"]:
        rank["host"] = rank["slurm_node"] = "private-host"
    file.write_text(json.dumps(manifest))
    records.keep("papers", [source.parent], tmp_path / "kept")
    kept = examine("anagreh", tmp_path / "kept")
    text = (kept.evidence.folder / file.relative_to(source / "anagreh")).read_text()
    assert "private-host" not in text and "/home/user" not in text
    pd.testing.assert_frame_equal(kept.claims, examine("anagreh", source).claims)
    assert "measured" in set(kept.claims["timing"])
    (tmp_path / "kept/anagreh.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"anagreh\.zip is damaged"):
        examine("anagreh", tmp_path / "kept")


def test_no_two_launches_of_the_tour_follow_each_other(tmp_path):
    parts = [step.part for step in steps.plan(list(steps.PARTS), smoke=False)]
    assert parts.count("tour") == steps.LAUNCHES and ("tour", "tour") not in pairwise(parts)
    folders = [finished(tmp_path / f"tour-{number}") for number in (1, 2)]
    for folder in folders:
        write_launch(folder / "records/ranks/bits-2048/attempt-1", {"one core": 1})
    records.keep("tour", folders, tmp_path / "kept")
    assert load(tmp_path / "kept/tour")["launch"].nunique() == 2


def test_the_claims_that_the_tables_quote_exist(tmp_path):
    for paper, (claim, _) in tables.CENTRAL_CLAIMS.items():
        assert claim in set(examine(paper, tmp_path).claims["claim"])


@pytest.mark.skipif(usable_cores() < 2 or not simulator_available(), reason="needs both")
def test_a_failed_step_stops_no_other_and_is_the_only_one_to_run_again(tmp_path):
    def step(name, status):
        code = f"print({name!r}, file=open({str(tmp_path / 'ran')!r}, 'a')); exit({status})"
        return steps.Step(name, name, ("-c", code))

    work = tmp_path / "work"
    assert steps.measure([step("a", 0), step("b", 1), step("c", 0)], work, True) == ["b"]
    assert steps.measure([step("a", 0), step("b", 0), step("c", 0)], work, True) == []
    with pytest.raises(ParexpError, match="wrong result"):
        steps.measure([step("d", 3), step("e", 0)], work, True)
    assert (tmp_path / "ran").read_text().split() == ["a", "b", "c", "b", "d"]


def test_a_busy_machine_is_refused(monkeypatch):
    load = {"cores": 2, "used": 2, "other_work": 1.0}

    def record(_meter, attempts, _used):
        (attempts[0] / "load.json").write_text(json.dumps(load))

    monkeypatch.setattr(steps.LoadMeter, "record", record)
    with pytest.raises(ParexpError, match=r"the machine is busy: other work takes 1\.0"):
        steps.await_quiet(0)
    load["other_work"] = 0.1
    steps.await_quiet(0)
