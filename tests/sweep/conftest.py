"""Writing sweep files, and running a sweep in the background."""

import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter

import pytest
from support import srun_plugin

from parexp.sweep import load_site, load_sweep, run_sweep


class Workspace:
    """A sweep file, a site file and an --out folder, at paths that need quoting."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "it's $(touch gotcha) 100%"
        self.site = []
        self.processes = []

    def _write(self, name, keys):
        path = self.folder / name
        given = ((key, value) for key, value in keys.items() if value is not None)
        path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in given))
        return path

    def write_sweep(self, **keys):
        usual = {"workload": "modexp", "bits": 256, "schedule": "balanced", "ranks": [1, 2]}
        self._write("sweep.toml", usual | {"recoding": "binary", "kernel": "plain"} | keys)

    def write_site(self, **keys):
        self.site = ["--site", self._write("site.toml", keys)]

    def write_cluster_site(self, **keys):
        """A site whose jobs really start."""
        self.write_site(mpi=srun_plugin(), **keys)

    def command(self, *more):
        sweep = ["sweep", self.folder / "sweep.toml", "--out", self.out, *self.site, *more]
        return [sys.executable, "-m", "parexp", *map(str, sweep)]

    def run(self, launcher="local", **options):
        """Runs the sweep in this process, and returns its exit status."""
        site = load_site(self.site[1]) if self.site else None
        return run_sweep(
            load_sweep(self.folder / "sweep.toml"), self.out, launcher, site, **options
        )

    def start(self, command):
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        self.processes.append(process)
        return process

    def rows(self, task=""):
        rows = []
        for path in sorted((self.out / task).rglob("samples.csv")):
            rows += csv.DictReader(path.read_text().splitlines())
        return rows

    def await_rows(self, more_than=0):
        deadline = time.monotonic() + 180
        while len(self.rows()) <= more_than:
            assert time.monotonic() < deadline, "no sample came"
            time.sleep(0.02)

    def await_rounds(self, count):
        """Returns once the last of so many rounds has begun to arrive."""
        while len({row["round"] for row in self.rows()}) < count:
            self.await_rows(more_than=len(self.rows()))

    def assert_each_round_once(self, rounds, task=""):
        counts = Counter(int(row["round"]) for row in self.rows(task))
        assert sorted(counts) == list(range(rounds))
        assert len(set(counts.values())) == 1, counts

    def manifests(self):
        return [json.loads(path.read_text()) for path in sorted(self.out.rglob("manifest.json"))]


@pytest.fixture
def work(tmp_path):
    workspace = Workspace(tmp_path)
    yield workspace
    for process in workspace.processes:
        process.terminate()
        process.communicate(timeout=60)
    assert not list(tmp_path.rglob("gotcha"))


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """`mock(name, code)` puts a bash script first on the PATH."""
    folder = tmp_path / "mocks"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def write(name, code):
        (folder / name).write_text(f"#!/usr/bin/env bash\n{code}\n")
        (folder / name).chmod(0o755)

    return write


@pytest.fixture
def quick_mpirun(mock):
    """An mpirun that starts one rank at once, behind the command in $BEFORE if there is one."""
    mock("mpirun", '[[ $1 == --version ]] && echo HYDRA && exit; shift 4; exec $BEFORE "$@"')
