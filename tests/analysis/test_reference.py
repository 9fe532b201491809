"""The committed reference run, and the notebooks on it. Nothing here depends on its times."""

import json
import shutil
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import ROOT, parexp

from parexp.papers import PAPERS, examine
from parexp.papers.archives import paper_folder

REFERENCE = ROOT / "results" / "reference"


def test_it_is_small_finished_and_anonymous():
    kept = [f for f in REFERENCE.rglob("*") if f.suffix in (".csv", ".json", ".gz", ".zip")]
    assert sum(file.stat().st_size for file in kept) < 6e6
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
    assert lacking.str.contains("[34] threads|FPGA|ARM").all()
    assert {"measured", "simulated"} & {*claims["timing"]}


def test_records_are_judged_again_without_the_engine(tmp_path):
    shutil.copytree(paper_folder(REFERENCE, "anagreh"), tmp_path / "anagreh")
    parexp("reproduce", "--no-run", "--out", tmp_path, env={"PAREXP_BUILD": "/nonexistent"})
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert ",".join(claims).startswith("paper,claim,published,model,ours,timing,verdict,")
    page = (tmp_path / "report/report.html").read_text()
    assert all(claim in page for claim in claims["claim"]) and "<figure>" in page


@pytest.mark.parametrize("name", ["tour", "fleet", "scaling", *PAPERS])
def test_a_notebook_runs_as_shipped(name):
    notebook = nbformat.read(ROOT / "analysis" / f"{name}.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in code) == 1
    NotebookClient(notebook, timeout=300).execute(cwd=str(ROOT / "analysis"))
    outputs = [output for cell in code for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
