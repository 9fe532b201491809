"""What parexp 0.1.0 (commit 3b41cb8) wrote or read still opens, and its sweeps resume.

The files in data/released-0.1.0 are that release's own output, with its install path changed to
/opt/parexp and without the job scripts and closing tables. Never write them again with a later one.
"""

import csv
import json
import shutil
import warnings
from collections import Counter

import pandas as pd
import pytest
from support import ROOT, engine, run

import parexp
from parexp.errors import Exit
from parexp.fleet import Verdict, assess, read_survey
from parexp.records import read_run
from parexp.stats import summarize
from parexp.sweep import State, load_site, load_sweep, run_sweep, sweep_status

RELEASED = ROOT / "tests/data/released-0.1.0"
pytestmark = pytest.mark.filterwarnings("error::parexp.records.RecordWarning")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "copy")


def rows(folder, name="samples.csv"):
    paths = sorted(folder.rglob(name))
    return [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.csv")}


def test_a_record_opens_whole():
    record = read_run(RELEASED / "record")
    for name in ("samples", "counts", "trace"):
        assert len(getattr(record, name)) == len(rows(RELEASED / "record", f"{name}.csv")) > 0
    written = sorted(float(row["seconds"]) for row in rows(RELEASED / "record"))
    assert sorted(parexp.load(RELEASED / "record")["seconds"]) == written


def test_a_record_has_the_summary_that_it_had():
    then = pd.read_csv(RELEASED / "record-summary.csv", dtype={"case": str})
    now = summarize(RELEASED / "record").public
    assert set(then) <= set(now)
    names = ["case", "method", "ranks", "samples"]
    assert now[names].to_numpy().tolist() == then[names].to_numpy().tolist()
    for column in ("median", "speedup", "library_speedup", "chain_share", "predicted_seconds"):
        assert list(now[column]) == pytest.approx(list(then[column]), rel=1e-5, nan_ok=True)


def test_a_survey_opens_whole():
    result = assess(read_survey(RELEASED / "survey"))
    assert list(result.cores["verdict"]) == [Verdict.INCONCLUSIVE] * 2
    requests = sum(int(row["requests"]) for row in rows(RELEASED / "survey", "slices.csv"))
    assert result.cores["requests"].sum() == requests
    assert (list(result.nodes["cores"]), result.suspects) == ([2], [])


def test_a_finished_sweep_stays_finished(copy):
    out = copy / "finished"
    before = contents(out)
    assert [task.state for task in sweep_status(out)] == [State.DONE] * 2
    assert run_sweep(load_sweep(copy / "finished.toml"), out) == Exit.DONE
    assert contents(out) == before
    assert len(parexp.load(out)) == len(rows(out))


def test_an_interrupted_sweep_resumes(copy):
    out = copy / "interrupted"
    before = contents(out)
    assert [task.state for task in sweep_status(out)] == [State.STOPPED, State.PENDING]
    assert run_sweep(load_sweep(copy / "interrupted.toml"), out) == Exit.DONE
    assert before.items() <= contents(out).items()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the first attempt did not finish
        samples = parexp.load(out)
    assert set(samples["case"]) == {"curve", "128"}
    chain = samples[(samples["workload"] == "kp") & (samples["schedule"] == "chain")]
    assert Counter(chain["round"]) == Counter(range(5))
    second = json.loads(next(out.glob("points/*/attempt-2/manifest.json")).read_text())
    assert second["cases"][0]["rounds"] == 3


def test_a_site_file_means_what_it_meant():
    meant = {
        "partition": "compute",
        "account": "my-project",
        "time_limit": 90,
        "exclusive": False,
        "cores_per_node": 64,
        "max_submit": 50,
        "sbatch_args": ("--mem=4G",),
        "mpi": "pmi2",
        "modules": ("gcc", "openmpi"),
        "binding": "none",
        "launcher_args": ("--distribution=cyclic",),
        "timeout": 900,
        "environment": {"OMPI_MCA_pml": "ucx"},
    }
    assert load_site(RELEASED / "site.toml").model_dump(exclude_defaults=True) == meant


def test_a_curve_file_gives_the_answer_that_it_gave():
    done = engine("kp", "--curve", RELEASED / "curve.txt", "--scalar", 123456789)
    assert done.stdout == "0x22d907b14e59530,0x1cb398e3e40ee68c\n"


def test_compiled_programs_and_contenders_keep_their_structs():
    """A caller allocates these. The engine allocates a parexp_work, so that one may grow."""
    sizes = {
        "error": 1028,
        "method": 56,
        "power": 32,
        "curve_info": 80,
        "point": 40,
        "multiple": 32,
        "table_options": 80,
        "table_info": 88,
        "query": 112,
        "plan": 184,
    }
    facts = [f"sizeof(parexp_{name}) == {size}" for name, size in sizes.items()]
    facts += ["_Alignof(parexp_error) == 4", "offsetof(parexp_work, factor_count) == 152"]
    facts += ["offsetof(parexp_contender, close) == 72"]
    lines = ['#include "parexp.h"', '#include "parexp_contender.h"']
    lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    run(["cc", "-fsyntax-only", "-I", ROOT / "src/engine", "-xc", "-"], input="\n".join(lines))
