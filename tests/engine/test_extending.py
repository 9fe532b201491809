"""Adds the manual's schedule and operation to a copy of the project, and takes MSM out of it."""

import csv
import shutil
import sys

import pandas as pd
import pytest
from support import ROOT, mpirun, parexp, run

from parexp import paths


def replace(file, old, new):
    text = file.read_text()
    assert text.count(old) == 1
    file.write_text(text.replace(old, new))


def add(ops, name, rows, after):
    shutil.copy(ROOT / "docs" / "examples" / f"{name}.c", (ops / rows).parent)
    replace(ops / rows, f"ROW(px_{after})", f"ROW(px_{after}) ROW(px_{name})")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The copy has the finished objects and their times, so that only the new files compile."""
    project = tmp_path_factory.mktemp("project")
    for folder in ("src/engine", "scripts/make"):
        shutil.copytree(ROOT / folder, project / folder)
    shutil.copy2(ROOT / "Makefile", project)
    for folder in ("obj", "include"):
        shutil.copytree(paths.build_dir() / folder, project / "build" / folder)
    shutil.copy2(paths.build_dir() / "flags", project / "build")
    if (ROOT / ".deps").exists():
        (project / ".deps").symlink_to(ROOT / ".deps")
    ops = project / "src/engine/ops"
    add(ops, "halving", "power/schedules/schedules.c", after="balanced")
    add(ops, "lucas", "operations.c", after="crt_power")
    shutil.rmtree(ops / "msm")
    entry_points = ["parexp_multi_powmod", "parexp_multi_scalar_mult"]
    (project / "src/engine/api/msm.c").write_text(
        "".join(f"int {name}(void);\nint {name}(void) {{ return 1; }}\n" for name in entry_points)
    )
    replace(ops / "operations.c", "ROW(px_msm)", "")
    targets = ["build/parexp-mpi", "build/libparexp.so"]
    run(["make", "-j2", "BUILD=build", *targets], cwd=project, timeout=900)
    return project / "build" / "parexp-mpi"


def test_a_new_schedule_computes_and_is_timed_and_plotted(program, tmp_path):
    edges = ROOT / "tests" / "data" / "modexp-edge.csv"
    results = mpirun(2, program, "modexp", "--schedule", "halving", "--input", edges).stdout
    with edges.open() as stream:
        assert results.split() == [case["expected"] for case in csv.DictReader(stream)]
    flags = ["--bits", 1024, "--schedule", "balanced,halving", "--rounds", 7, "--out", tmp_path]
    assert "halving" in mpirun(2, program, "bench", "modexp", *flags).stdout
    parexp("report", tmp_path)
    figures = list((tmp_path / "report").rglob("time*.svg"))
    assert any("halving" in figure.read_text() for figure in figures)


def test_a_new_operation_computes_and_is_timed(program, tmp_path):
    rows = [(2, 5, 101), (3, -(2**70), 2**127 - 1), (7, 0, 10)]
    text = "a,k,modulus\n" + "".join(f"{a},{k},{m}\n" for a, k, m in rows)
    results = mpirun(2, program, "lucas", "--input", "-", "--decimal", input=text).stdout
    assert results.split() == [str((pow(a, k, m) + pow(a, -k, m)) % m) for a, k, m in rows]
    refused = run([program, "lucas", "--a", 2, "--k", 5, "--modulus", 4], status=2)
    assert "no inverse" in refused.stderr
    flags = ["--bits", "8,256", "--batch", "1,5", "--rounds", 7, "--out", tmp_path]
    mpirun(2, program, "bench", "lucas", *flags)
    samples = pd.read_csv(tmp_path / "samples.csv")
    assert set(samples.workload) == {"lucas"}
    assert set(samples.implementation) == {"parexp"}


def test_an_operation_leaves_with_its_folder_and_its_row(program):
    for command, flag in [("kp", "--sum"), ("plan", "--terms"), ("bench", "--terms")]:
        assert flag in run([paths.engine(), command, "--help"]).stdout
        assert flag not in run([program, command, "--help"]).stdout
    assert "pippenger" not in run([program, "list"]).stdout
    assert "msm" not in run(["nm", program.with_name("libparexp.so")]).stdout


@pytest.mark.parametrize(
    ("folder", "include", "fault"),
    [
        ("ops", '"tune/race.h"', None),
        ("tune", '"ops/tasks.h"', "tune may not include ops"),
        ("arith/field", "<../../cli/command.h>", "arith may not include cli"),
        ("new", '"base/error.h"', "the folder new has no place"),
    ],
)
def test_the_layer_check(tmp_path, folder, include, fault):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "file.c").write_text(f"#include {include}\n")
    check = [sys.executable, ROOT / "scripts/checks/check_layers.py", tmp_path]
    assert (fault or "") in run(check, status=1 if fault else 0).stderr
