"""`reproduce` launches a case until its claims are decided, here on a made-up machine."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
from support import ROOT
from synthetic import edit, method, write_launch

from parexp.errors import Exit, InputError
from parexp.papers import PAPERS, examine, passes, verdicts
from parexp.papers.compare import comparison, read_claims
from parexp.papers.run import Options, run_papers
from parexp.records import load
from parexp.stats import rows
from parexp.sweep import load_sweep
from parexp.sweep.tasks import expand

PAPER = replace(PAPERS["al-somani"], sampled={})


class Machine:
    """The new method loses at r = 2 and wins at r = 32. At r = 8 every other launch says each."""

    def __init__(self):
        self.launches, self.seeds, self.sweeps, self.other_work = Counter(), set(), 0, 0

    def run_sweep(self, sweep, out, launcher, site):
        self.sweeps += 1
        assert launcher != "simgrid" or site.environment == {"PAREXP_COSTS": ""}
        for task in expand(list(sweep.experiments), lambda _: 8):
            flags = dict(zip(task.arguments[2::2], task.arguments[3::2], strict=True))
            batch = int(flags["--batch"])
            self.launches[batch] += 1
            assert (batch, flags["--seed"]) not in self.seeds
            self.seeds.add((batch, flags["--seed"]))
            new = {2: 1.3, 8: (0.9, 1.1)[self.launches[batch] % 2]}.get(batch, 0.7)
            times = {"concurrent": new, "balanced": 1.5, "paired": 1}
            axes = {"workload": "kp", "ranks": 8, "batch": batch}
            contenders = [method(time, schedule=name, **axes) for name, time in times.items()]
            folder = write_launch(out / task.name / "attempt-1", contenders, task.rounds)
            record = {"cores": 8, "used": 8, "other_work": self.other_work}
            (folder / "load.json").write_text(json.dumps(record))
        return Exit.DONE


@pytest.fixture
def machine(monkeypatch):
    made = Machine()
    monkeypatch.setattr(passes, "run_sweep", made.run_sweep)
    monkeypatch.setattr("parexp.sweep.usable_cores", lambda: 8)
    return made


def timed_claims(out):
    claims = examine("al-somani", out).claims
    return rows(claims[claims["timing"] == "measured"])


@pytest.mark.parametrize(("launcher", "sweeps"), [("local", 12), ("slurm", 3)])
def test_only_open_claims_get_more_launches(tmp_path, machine, launcher, sweeps):
    assert run_papers([PAPER], tmp_path, Options(launcher, quick=True, launches=12)) is Exit.DONE
    assert (machine.launches, machine.sweeps) == ({2: 10, 4: 5, 8: 12, 16: 5, 32: 10}, sweeps)
    two, eight, many = timed_claims(tmp_path)
    assert (two["verdict"], many["verdict"]) == ("not reproduced", "reproduced")
    assert eight["verdict"].startswith("inconclusive: the interval allows either verdict after 12")


def test_a_busy_machine_gives_no_verdict_until_it_is_quiet(tmp_path, machine):
    machine.other_work = 1
    with pytest.warns(UserWarning, match="the machine is busy"):
        run_papers([PAPER], tmp_path, Options(quick=True, launches=15))
    assert set(machine.launches.values()) == {5}
    for claim in timed_claims(tmp_path):
        assert claim["verdict"].startswith("inconclusive: the machine was busy in 5 of 5 launches")
        assert (claim["launches_to_decide"], claim["rounds_to_decide"]) == (10, 70)
    machine.other_work = 0
    run_papers([PAPER], tmp_path, Options(quick=True, launches=15))
    claim = timed_claims(tmp_path)[0]
    assert (claim["verdict"], claim["launches"], claim["busy_launches"]) == (
        "not reproduced",
        10,
        5,
    )
    assert "in 25 of 55 launches" in verdicts.busy_notes(verdicts.studies_in(tmp_path))[0]


@pytest.mark.parametrize("budget", [{"rounds": 3}, {"minutes": 1e-9}])
def test_rounds_alone_and_a_spent_time_budget_give_one_pass(tmp_path, machine, budget):
    run_papers([PAPER], tmp_path, Options(**budget))
    assert set(machine.launches.values()) == {1}
    assert "one launch is too few; about 10 launches" in timed_claims(tmp_path)[0]["verdict"]


def test_seeds_share_no_inputs_and_no_folder(tmp_path, machine):
    for seed in (1, 2):
        run_papers([PAPER], tmp_path / str(seed), Options("simgrid", seed=seed, launches=2))
    assert len(machine.seeds) == 20
    with pytest.raises(InputError, match="--seed was 1 and is now 2"):
        run_papers([PAPER], tmp_path / "1", Options(seed=2))


def real_passes(folder, **keys):
    keys = {"workload": "modexp", "bits": 64, "ranks": 1, "rounds": 1} | keys
    return passes.Passes(PAPER, folder, {"local": load_sweep(keys).experiments}, None)


def test_a_released_sweep_is_finished_as_it_was_defined(tmp_path):
    shutil.copytree(ROOT / "tests/data/released-0.1.0/finished", tmp_path / "local")
    definition = json.loads((tmp_path / "local/sweep.json").read_text())
    del definition["experiments"]["points"]
    definition["tasks"] = {n: t for n, t in definition["tasks"].items() if n.startswith("powers")}
    (tmp_path / "local/sweep.json").write_text(json.dumps(definition))
    assert list(real_passes(tmp_path).resume()) == []
    shutil.rmtree(tmp_path / "local/powers")
    assert list(real_passes(tmp_path).resume()) == [Exit.DONE]
    assert set(load(tmp_path / "local/powers")["case"]) == {"256"}


@pytest.mark.filterwarnings("ignore:.*the run did not finish")
def test_a_case_that_fails_is_not_launched_again(tmp_path):
    failing = real_passes(tmp_path, kernel="bipartite")  # it needs two threads
    assert list(failing.launch(set(failing.owed(5)), 1, 1)) == [Exit.BAD_INPUT]
    assert failing.owed(5) == {}


def test_only_opposite_verdicts_contradict(tmp_path):
    words = ("reproduced", "not reproduced", "inconclusive: why", "not testable here: why")
    for run, column in (("a", [w for w in words for _ in words]), ("b", words * 4)):
        table = {"paper": "lara", "claim": [f"φ, {n}" for n in range(16)], "ours": "1.5"}
        (tmp_path / run).mkdir()
        pd.DataFrame(table | {"verdict": column}).to_csv(tmp_path / run / "claims.csv")
    text, _ = comparison(read_claims(tmp_path / "a"), read_claims(tmp_path / "b/claims.csv"))
    assert [line.partition(":")[0] for line in text.splitlines()[1:]] == [
        "lara, φ, 1",
        "lara, φ, 4",
    ]
    text, agreed = comparison(*[read_claims(tmp_path / "a")] * 2)
    assert agreed and text == "Both runs decided 8 claims, and contradict each other on 0."
    text, agreed = comparison(read_claims(tmp_path / "a"), read_claims(tmp_path / "b")[:2])
    assert not agreed and "14 claims are in only one" in text
    assert text.endswith("lara, φ, 1: reproduced here (1.5), not reproduced there (1.5)")
    edit(tmp_path / "a/claims.csv", ",reproduced", ",yes")
    with pytest.raises(InputError, match="'yes' is no verdict"):
        read_claims(tmp_path / "a")
