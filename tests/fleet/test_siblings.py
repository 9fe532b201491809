"""Two hardware threads of one core are not two cores."""

import csv
import os

import pytest
from support import engine

BENCH = ("bench", "modexp", "--bits", 64, "--rounds", 1, "--schedule", "balanced")


@pytest.mark.parametrize(("per_core", "label"), [(1, "measured"), (2, "oversubscribed")])
@pytest.mark.parametrize(
    ("ranks", "flags"),
    [(2, BENCH), (None, (*BENCH, "--threads", 2)), (2, ("nodes", "--seconds", 0.01))],
)
def test_their_times_are_labelled(topology, tmp_path, per_core, label, ranks, flags):
    two_cpus = {"preexec_fn": lambda: os.sched_setaffinity(0, {0, 1})}
    engine(*flags, "--out", tmp_path, ranks=ranks, env=topology(per_core), **two_cpus)
    with (tmp_path / ("cores.csv" if "nodes" in flags else "samples.csv")).open() as file:
        rows = list(csv.DictReader(file))
    alone = [row for row in rows if row.get("ranks") == row.get("threads") == "1"]
    assert {row["timing"] for row in rows if row not in alone} == {label}
    assert all(row["timing"] == "measured" for row in alone)
