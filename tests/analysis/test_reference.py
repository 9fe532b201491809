"""The committed reference run, and the notebooks on it. Nothing here depends on its times."""

import json
import shutil
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import ROOT, parexp
from synthetic import library, usual, write_launch

from parexp.errors import InputError
from parexp.papers import PAPERS, examine
from parexp.papers.verdicts import studies_in
from parexp.records.archives import unpacked

REFERENCE = ROOT / "results" / "reference"
NOTEBOOKS = ["tour", "fleet", "scaling", *PAPERS]


def test_it_is_small_finished_and_anonymous():
    kept = [f for f in REFERENCE.rglob("*") if f.suffix in (".csv", ".json", ".gz", ".zip")]
    assert sum(file.stat().st_size for file in kept) < 8e6
    manifests = [json.loads(file.read_bytes()) for file in kept if file.name == "manifest.json"]
    for archive in map(ZipFile, REFERENCE.glob("*.zip")):
        with archive:
            names = (name for name in archive.namelist() if name.endswith("manifest.json"))
            manifests += [json.loads(archive.read(name)) for name in names]
    assert manifests and all(manifest["finished"] for manifest in manifests)
    for manifest in manifests:
        assert all(rank["host"].startswith("node") for rank in manifest["ranks"])
        assert not any(word.startswith("/") for word in manifest["command"])


@pytest.mark.parametrize("paper", PAPERS)
def test_every_claim_that_two_cores_can_test_has_evidence(paper):
    claims = examine(paper, REFERENCE).claims
    lacking = claims[claims["timing"] == "none"]["verdict"]
    assert lacking.str.contains("[34] threads|FPGA|ARM|64-bit word").all()
    assert {"measured", "simulated"} & {*claims["timing"]}


def test_records_are_judged_again_without_the_engine(tmp_path):
    shutil.copytree(unpacked(REFERENCE / "anagreh"), tmp_path / "anagreh")
    parexp("reproduce", "--no-run", "--out", tmp_path, env={"PAREXP_BUILD": "/nonexistent"})
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert ",".join(claims).startswith("paper,claim,published,model,ours,timing,verdict,")
    page = (tmp_path / "report/report.html").read_text()
    assert all(claim in page for claim in claims["claim"]) and "<figure>" in page


def test_only_the_named_paper_is_judged_again(tmp_path):
    for paper in ("anagreh", "kanniah"):
        shutil.copy(REFERENCE / f"{paper}.zip", tmp_path)
    (tmp_path / "claims.csv").write_text("of both")
    said = parexp("reproduce", "anagreh", "--no-run", "--out", tmp_path).stdout
    assert "Anagreh" in said and "Kanniah" not in said
    assert set(pd.read_csv(tmp_path / "report-anagreh/claims.csv")["paper"]) == {"anagreh"}
    assert (tmp_path / "claims.csv").read_text() == "of both"
    with pytest.raises(InputError, match="no records of lara"):
        studies_in(tmp_path, ["lara"])


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def run_notebook(name, results=None):
    notebook = nbformat.read(ROOT / "analysis" / f"{name}.ipynb", as_version=4)
    (first,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    if results:
        first.source = f"RESULTS = {str(results)!r}"
    NotebookClient(notebook, timeout=300).execute(cwd=str(ROOT / "analysis"))
    outputs = outputs_of(notebook)
    assert sum("image/png" in output.get("data", {}) for output in outputs) > 1
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_as_shipped(name):
    run_notebook(name)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_committed_small_and_with_its_outputs(name):
    file = ROOT / "analysis" / f"{name}.ipynb"
    notebook = nbformat.read(file, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert any("image/png" in output.get("data", {}) for output in outputs_of(notebook))
    assert file.stat().st_size < 250e3


def test_the_tour_runs_on_records_like_the_tutorials(tmp_path):
    """They have a contender, one schedule, and neither a choice of `auto` nor a trace."""
    for case in ("512", "1024"):
        contenders = [*usual(case=case), library("mine", 9e-3, case=case)]
        write_launch(tmp_path / case, contenders, contenders=[{"name": "mine"}])
    run_notebook("tour", tmp_path)
