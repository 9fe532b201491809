"""Writing sweep files, and running a sweep in the background."""

import csv
import json
import subprocess
import sys
import time
from collections import Counter

import pytest


class Workspace:
    """A sweep file, a site file and an --out folder, at paths that need quoting."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "it's $(touch gotcha) 100%"
        self.site = []
        self.processes = []

    def _write(self, name, keys):
        path = self.folder / name
        path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
        return path

    def write_sweep(self, **keys):
        usual = {"workload": "modexp", "bits": 256, "schedule": "balanced", "ranks": [1, 2]}
        self._write("sweep.toml", usual | {"recoding": "binary", "kernel": "plain"} | keys)

    def write_site(self, **keys):
        self.site = ["--site", self._write("site.toml", keys)]

    def command(self, *more):
        sweep = ["sweep", self.folder / "sweep.toml", "--out", self.out, *self.site, *more]
        return [sys.executable, "-m", "parexp", *map(str, sweep)]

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
        deadline = time.monotonic() + 60
        while len(self.rows()) <= more_than:
            assert time.monotonic() < deadline, "no sample came"
            time.sleep(0.02)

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
