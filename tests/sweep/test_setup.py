"""What scripts/setup asks of the package manager, which is a stand-in here."""

import os
import shutil

import pytest
from support import ROOT, run


@pytest.fixture
def checkout(tmp_path):
    """A copy of the set-up scripts, whose apt-get, sudo and pip only note their arguments."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    programs = {
        "bin/apt-get": 'echo "$*" >>apt.log',
        "bin/sudo": 'shift; exec "$@"',
        ".venv/bin/python": 'echo "$*" >>pip.log',
        ".venv/bin/pip": "",
        ".venv/bin/parexp": "",
    }
    for name, body in programs.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    return tmp_path


def set_up(checkout, *goals, status=0, **variables):
    path = f"{checkout}/bin:{os.environ['PATH']}"
    environment = {"PATH": path, "VENV": ".venv", **variables}
    return run([checkout / "scripts/setup", *goals], status=status, env=environment)


def test_no_system_package_is_touched_and_pip_runs_only_after_a_change(checkout):
    set_up(checkout)
    set_up(checkout)
    assert not (checkout / "apt.log").exists()
    assert (checkout / "pip.log").read_text().count("install") == 1
    with (checkout / "pyproject.toml").open("a") as file:
        file.write("\n")
    set_up(checkout)
    assert (checkout / "pip.log").read_text().count("install") == 2


def test_make_setup_installs_mpi4py_or_goes_on_without_it(checkout):
    set_up(checkout)
    assert (checkout / "pip.log").read_text().endswith(" .[mpi]\n")
    for stamp in checkout.glob(".venv/.parexp-*"):
        stamp.unlink()
    with (checkout / ".venv/bin/python").open("a") as pip:
        pip.write('case "$*" in *mpi*) exit 1;; esac\n')
    assert "going on without mpi4py" in set_up(checkout).stderr
    assert [stamp.name for stamp in checkout.glob(".venv/.parexp-*")] == [".parexp-base"]


@pytest.mark.parametrize(
    ("failing", "lost", "kept"), [("mpi", "mpi4py", "notebooks"), ("notebooks", "the note", "mpi")]
)
def test_make_run_goes_on_without_only_the_extra_that_fails(checkout, failing, lost, kept):
    with (checkout / ".venv/bin/python").open("a") as pip:
        pip.write(f'case "$*" in *{failing}*) exit 1;; esac\n')
    said = set_up(checkout, "run").stderr
    assert f"going on without {lost}" in said and said.count("going on without") == 1
    installed = {stamp.name for stamp in checkout.glob(".venv/.parexp-*")}
    assert installed == {".parexp-base", f".parexp-{kept}"}


def test_only_make_notebook_installs_jupyterlab(checkout):
    set_up(checkout, "run")
    assert "lab" not in (checkout / "pip.log").read_text()
    set_up(checkout, "lab")
    assert (checkout / "pip.log").read_text().endswith(" .[lab]\n")


def test_what_is_missing_is_asked_for_with_the_peers_and_then_named(checkout):
    for header in ("gmp.h", "secp256k1.h"):
        (checkout / header).write_text("#error missing\n")
    said = set_up(checkout, status=1, CPPFLAGS=f"-I{checkout}").stderr
    asked = (checkout / "apt.log").read_text()
    assert "libgmp-dev" in asked
    assert "libsecp256k1-dev" in asked
    assert "openmpi" not in asked
    assert "sudo apt-get install libgmp-dev\n" in said


def test_python_s_headers_are_asked_for_but_not_required(checkout):
    (checkout / "Python.h").write_text("#error missing\n")
    said = set_up(checkout, CPPFLAGS=f"-I{checkout}").stderr
    assert "libpython3." in (checkout / "apt.log").read_text()
    assert "going on without libpython3." in said


def test_a_wrong_variable_is_named_and_installs_nothing(checkout):
    for name in ("MPICC", "PYTHON"):
        assert f"{name} is absent" in set_up(checkout, status=1, **{name: "absent"}).stderr
    assert not (checkout / "apt.log").exists()
