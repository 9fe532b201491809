"""Runs one row of `make bench`, by whichever program can time it."""

import csv
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import python_races
from headline_rows import Row
from samples import ONE_CORE, SHAPES, Sample

import parexp
from parexp import paths
from parexp.sweep import child_environment, load_sweep, run_sweep, simulator_available

SINGLES = "our single requests"
SIMULATED_ROUNDS = 3  # the simulated clock has no noise, so only the inputs vary


def _output(row: Row, command: Sequence[object]) -> str:
    done = subprocess.run(
        [str(word) for word in command],
        env=child_environment() | row.environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        print(f"{done.stderr}the row {row.name} failed", file=sys.stderr)
        sys.exit(done.returncode)
    return done.stdout


def _recorded(folder: str) -> list[Sample]:
    """The samples that `parexp-mpi bench` wrote below a folder."""
    versions = {
        peer["name"]: peer["version"]
        for launch in parexp.records.read_run(folder).launches
        for peer in launch.manifest["peers"]
    }
    columns = ["ranks", "implementation", "round", "seconds"]
    return [
        Sample(ranks, ONE_CORE if ranks == 1 else "ranks", "", "", round_, seconds)
        if name == "parexp"
        else Sample(ranks, name, versions[name], "", round_, seconds)
        for ranks, name, round_, seconds in parexp.load(folder)[columns].itertuples(index=False)
    ]


def _build(row: Row, label: str, shape: str, library: Path, calls: str) -> str:
    """A build of parexp as an entry of race/main.c."""
    ranks, threads = SHAPES[shape]
    method = f"{row.schedule if ranks > 1 else 'serial'}:binary:plain" if row.schedule else "::"
    return f"{label}:{ranks}:{threads}:{calls}:{method}:{library}"


@dataclass(frozen=True)
class Races:
    """How to race. A row lasts `seconds`, or longer if its `rounds` need that."""

    seconds: float
    rounds: int
    seed: int
    two_cores: bool
    peers: list[str]
    other_build: Path | None = None  # races in place of the peers

    def run(self, row: Row) -> list[Sample]:
        """Every sample of a row; none if it needs SimGrid and that is missing."""
        if row.simulated:
            return self._simulated(row) if simulator_available() else []
        if row.python:
            return python_races.race(row, self.seconds, self.rounds, self.seed)
        return self._by_bench(row) if row.terms > 1 else self._by_calls(row)

    def _shapes(self, row: Row) -> list[str]:
        """Two ranks come first, as race/main.c asks."""
        if not (self.two_cores and row.two_cores):
            return [ONE_CORE]
        on_threads = ["threads"] if row.threads and not row.schedule else []
        return ["ranks", *on_threads, ONE_CORE]

    def _by_calls(self, row: Row) -> list[Sample]:
        shapes = self._shapes(row)
        builds = {"": paths.library()} | ({"other ": self.other_build} if self.other_build else {})
        entries = [
            _build(row, prefix + shape, shape, library, row.calls)
            for shape in shapes
            for prefix, library in builds.items()
        ]
        if row.against_singles:
            entries.append(_build(row, SINGLES, ONE_CORE, paths.library(), "single"))
        elif not self.other_build:
            entries += [peer for peer in self.peers if row.peers is None or peer in row.peers]
        ranks = SHAPES[shapes[0]][0]
        launcher = ["mpirun", "-n", "2", "--bind-to", "none"] if ranks > 1 else []
        command = [*launcher, paths.build_dir() / "race", ranks, self.seed, self.seconds]
        command += [self.rounds, row.case, row.exponent, row.batch, row.variant, *entries]
        lines = csv.reader(_output(row, command).splitlines())
        return [
            Sample(2 if entry.endswith("ranks") else 1, entry, version, routine, int(n), float(s))
            for entry, version, routine, n, s in lines
        ]

    def _by_bench(self, row: Row) -> list[Sample]:
        ranks = SHAPES[self._shapes(row)[0]][0]
        launcher = ["mpirun", "-n", "2", "--bind-to", "core"] if ranks > 1 else []
        rounds = max(self.rounds, round(self.seconds))  # one takes about a second
        flags = ["--curve", row.case, "--terms", row.terms, "--ranks", f"1..{ranks}"]
        flags += ["--rounds", rounds, "--seed", self.seed]
        with TemporaryDirectory() as folder:
            _output(row, [*launcher, paths.engine(), "bench", "kp", *flags, "--out", folder])
            return _recorded(folder)

    def _simulated(self, row: Row) -> list[Sample]:
        rounds = min(self.rounds, SIMULATED_ROUNDS)
        sweep = load_sweep({"rounds": rounds, "seed": self.seed, **(row.simulated or {})})
        no_optional_peers = mock.patch.dict(os.environ, PAREXP_PEERS="")
        with TemporaryDirectory() as folder, redirect_stdout(sys.stderr), no_optional_peers:
            if status := run_sweep(sweep, Path(folder), "simgrid"):
                sys.exit(status)
            return [sample for sample in _recorded(folder) if sample.entry in SHAPES]
