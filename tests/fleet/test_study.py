"""The study of detection rates. Its real figures are in docs/results.md."""

import sys

import numpy as np
import pytest
from fleets import SLICES, write_launch
from support import ROOT, run

from parexp.errors import InputError
from parexp.fleet import read_survey
from parexp.fleet.study import Design, rates
from parexp.fleet.synthetic import Noise

REAL = ROOT / "results" / "survey"


def test_full_fleets_meet_the_rates_under_bursts_of_interference(tmp_path):
    rng = np.random.default_rng(1)

    def bursts(*_seat):
        disturbed = (rng.random(SLICES // 5) < 0.7).repeat(5) & (np.arange(SLICES) % 5 < 3)
        return rng.uniform(1, 1.03, SLICES) * np.where(disturbed, rng.uniform(1.2, 1.5, SLICES), 1)

    noise = Noise.of(read_survey(write_launch(tmp_path / "a", ["n1"], 32, stretch=bursts)))
    counted = rates(noise, Design(), fleets=1, seed=1)
    assert (counted.alarmed, counted.clean, counted.slowed) == (0, 12800, 128)
    assert counted.found >= 0.99 * counted.slowed
    assert rates(noise, Design(20, 16, slowdown=0.02), fleets=2, seed=1).found == 0


def test_synthetic_cores_are_runs_of_real_slices():
    noise = Noise.of(read_survey(REAL, repeats=True))
    drawn = noise.fleet(np.random.default_rng(1), np.ones((2, 3)), block=5).slices["mean"]
    real = noise.survey.slices["mean"][noise.rows]
    blocks = {
        np.roll(core, -at, 1)[:, :5].tobytes() for core in real for at in range(core.shape[1])
    }
    for core in drawn.reshape(6, *real.shape[1:]):
        assert core[:, :5].tobytes() in blocks and core[:, 5:10].tobytes() in blocks


def test_the_study_runs_on_the_shipped_survey():
    small = ("--fleets", 2, "--nodes", 10, "--cores", 10, "--slowdown", 1)
    printed = run([sys.executable, "-m", "parexp.fleet.study", REAL, *small]).stdout
    assert "| Cores slowed by 100%, called ok | 0 of 2 (0.00%) |" in printed


def test_injected_surveys_are_no_source_of_noise(tmp_path):
    folder = write_launch(tmp_path / "a", ["n1"], injected=[{"kind": "slow", "rank": 0}])
    with pytest.raises(InputError, match="no injected faults"):
        Noise.of(read_survey(folder))
