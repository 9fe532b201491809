"""Surveys on real ranks. Nothing here depends on how fast they run."""

import csv
import json
import os
import resource
import shlex
import signal
import subprocess
import time

import pytest
from support import MPI_ENVIRONMENT, ROOT, engine, mpirun, on_mpich, run

from parexp import paths
from parexp.fleet import Verdict, assess, read_survey

WORKLOADS = 6


def survey(out, *flags, ranks=None, **options):
    return engine("nodes", "--seconds", 0.05, "--out", out, *flags, ranks=ranks, **options)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def wrong_ranks(folder):
    cores = assess(read_survey(folder)).cores
    return list(cores["rank"][cores["verdict"] == Verdict.WRONG])


def test_a_clean_survey_is_whole_and_never_wrong(tmp_path):
    survey(tmp_path, ranks=3)
    described = manifest(tmp_path)
    assert (described["workload"], described["finished"], described["injected"]) == (
        "nodes",
        True,
        [],
    )
    cores = rows(tmp_path / "cores.csv")
    assert len(cores) == 3 * WORKLOADS and len({core["digest"] for core in cores}) == WORKLOADS
    assert all(core["witnesses"] == "2" for core in cores)
    assert all(float(core["phi"]) > 0 for core in cores if "lanes" not in core["kernel"])
    assert {int(core["cpu"]) for core in cores} <= os.sched_getaffinity(0)
    assert len(rows(tmp_path / "slices.csv")) == len(cores) * described["slices"]
    assert not wrong_ranks(tmp_path) and not rows(tmp_path / "wrong.csv")


@pytest.mark.parametrize(
    ("ranks", "faults", "guilty"),
    [
        (2, "wrong:1", [1]),
        (3, "wrong:0", [0]),
        (2, "library:0", [0]),
        (3, "wrong:0,library:0", [0]),
        (3, "wrong:0,wrong:2", [0, 2]),
    ],
)
def test_wrong_results_are_attributed(tmp_path, ranks, faults, guilty):
    done = survey(tmp_path, "--inject", faults, ranks=ranks, status=3)
    assert f"wrong result on rank {guilty[0]}" in done.stderr
    described = manifest(tmp_path)
    assert len(described.pop("injected")) == faults.count(":")
    (tmp_path / "manifest.json").write_text(json.dumps(described | {"command": []}))
    assert wrong_ranks(tmp_path) == guilty


def test_two_cores_in_a_tie_are_both_suspects(tmp_path):
    done = survey(tmp_path, "--inject", "wrong:0,library:0", ranks=2, status=3)
    assert "at least three cores" in done.stderr
    assert wrong_ranks(tmp_path) == [0, 1]


def test_a_wrong_result_replays(tmp_path):
    out = tmp_path / "it's a survey"
    survey(out, "--inject", "wrong:1", ranks=2, status=3)
    saved = rows(out / "wrong.csv")
    assert len(saved) == WORKLOADS
    for row in saved:
        request, *copies = rows(out / row["file"])
        assert copies == [request] * (7 if row["workload"].startswith("batch") else 0)
        assert request["got"] != request["expected"]
        if "modulus" in request:
            operands = (int(request[name], 16) for name in ("base", "exponent", "modulus"))
            assert int(request["expected"], 16) == pow(*operands)
        replayed = run(shlex.split(row["command"]), cwd=out).stdout.split()
        assert replayed == [request["expected"]] * (1 + len(copies))
    assert saved[0]["cpu"] != saved[0]["other_cpu"]
    advice = assess(read_survey(out)).findings[0].advice
    expected = rows(out / saved[0]["file"])[0]["expected"]
    assert run(["sh", "-c", advice[1].split(": ", 1)[1]]).stdout.strip() == expected


def test_a_slowed_rank_is_slower_but_never_slow_on_a_shared_core(pretend, tmp_path):
    one_cpu = {min(os.sched_getaffinity(0))}
    flags = ("--inject", "slow:2:900")
    survey(
        tmp_path, *flags, ranks=3, env=pretend, preexec_fn=lambda: os.sched_setaffinity(0, one_cpu)
    )
    merged = read_survey(tmp_path)
    fastest = merged.slices["fastest"].min(axis=1).reshape(3, WORKLOADS)
    assert list(fastest[2] / fastest[0]) == pytest.approx([10] * WORKLOADS, rel=0.11)
    cores = assess(merged).cores
    assert set(cores["timing"]) == {"oversubscribed"}
    assert set(cores["verdict"]) == {Verdict.INCONCLUSIVE}


def test_one_rank_does_not_pass_for_a_whole_node(topology, tmp_path):
    def judged(name, *flags):
        done = survey(tmp_path / name, *flags, env=topology(1))
        return done.stderr, assess(read_survey(tmp_path / name), baseline=sound)

    cores = os.cpu_count()
    survey(tmp_path / "sound", ranks=2, env=topology(1))
    sound = read_survey(tmp_path / "sound")
    said, result = judged("part")
    assert result.status() == 5 and f"only 1 of the {cores} physical cores" in said
    assert result.findings[0].reason.startswith(f"only 1 of {cores} cores reported")
    assert judged("whole", "--reserved-cores", cores - 1)[1].status(strict=True) == 0


def test_cores_take_turns_before_they_run_together(tmp_path):
    survey(tmp_path, "--one-at-a-time", 0.01, "--inject", "wrong:1", ranks=3, status=3)
    alone = rows(tmp_path / "alone.csv")
    assert len(alone) == 3 * WORKLOADS and all(int(row["requests"]) > 0 for row in alone)
    assert {row["rank"] for row in alone if row["wrong"] != "0"} == {"1"}
    assert len(rows(tmp_path / "wrong.csv")) == WORKLOADS
    merged = read_survey(tmp_path)
    assert list(merged.series["alone"]) == [float(row["fastest"]) for row in alone]
    (tmp_path / "alone.csv").unlink()
    assert "alone.csv" in read_survey(tmp_path).gaps[0]


def test_a_node_has_its_name_in_slurm(tmp_path):
    (tmp_path / "expected.txt").write_text("rack1.n[7-8]\n")
    job = {"SLURMD_NODENAME": "rack1.n7", "SLURM_JOB_ID": "1"}
    survey(tmp_path, "--inject", "wrong:0", env=job, status=3)
    result = assess(read_survey(tmp_path))
    assert (result.suspects, result.hosts(Verdict.NOT_TESTED)) == (["rack1.n7"], ["rack1.n8"])
    assert "--nodelist=rack1.n7 " in rows(tmp_path / "wrong.csv")[0]["command"]


def test_a_node_s_name_is_no_formula_in_a_spreadsheet(tmp_path):
    name = '=SUM(1,"2")'
    survey(tmp_path, "--inject", "wrong:0", env={"SLURMD_NODENAME": name}, status=3)
    for table in ("cores.csv", "wrong.csv"):
        assert {row["host"] for row in rows(tmp_path / table)} == {f"'{name}"}
    assert assess(read_survey(tmp_path)).suspects == [name]


def test_a_released_survey_agrees_with_today_s_answers(tmp_path):
    released = ROOT / "tests/data/released-0.1.0/survey"
    survey(tmp_path, "--seed", manifest(released)["seed"])
    digests = [{row["digest"] for row in rows(one / "cores.csv")} for one in (released, tmp_path)]
    assert digests[0] <= digests[1]


def test_a_core_without_vector_units_agrees_with_the_others_but_is_slow(tmp_path):
    flags = ("nodes", "--seconds", 0.05, "--out", tmp_path)
    disabled = ("env", "PAREXP_DISABLE=avx2", paths.engine())
    mpirun(1, paths.engine(), *flags, ":", "-n", 1, *disabled, *flags)
    result = assess(read_survey(tmp_path))
    has_vectors = "avx2" in result.series["instructions"][0]
    assert list(result.cores["verdict"] >= Verdict.SLOW) == [False, has_vectors]
    assert not wrong_ranks(tmp_path)


def test_each_instruction_set_is_used_and_gives_the_same_answers(tmp_path):
    settings = [{}, {"PAREXP_DISABLE": "ifma"}, {"PAREXP_PORTABLE": "1"}]
    for number, setting in enumerate(settings):
        survey(tmp_path / str(number), env=setting)
    best, no_ifma, portable = (rows(tmp_path / f"{number}/cores.csv") for number in range(3))
    kernels = "montgomery barrett fixed gf2m barrett montgomery"
    assert [row["kernel"] for row in portable] == kernels.split()
    for cores, needs, wanted in (
        (best, "ifma", {"fold-ifma", "lanes-ifma"}),
        (no_ifma, "avx2", {"fold-fma", "lanes-avx2"}),
    ):
        assert (wanted <= {row["kernel"] for row in cores}) == (needs in cores[0]["instructions"])
        assert [row["digest"] for row in cores] == [row["digest"] for row in portable]


@pytest.mark.parametrize("flags", [("--inject", "wrong:2"), ("--seconds", "0")])
def test_bad_usage_is_refused_once_before_anything_is_written(tmp_path, flags):
    done = engine("nodes", "--out", tmp_path / "out", *flags, ranks=2, status=2)
    assert done.stderr.count(flags[0]) == 1 and not (tmp_path / "out").exists()


def test_a_signal_keeps_what_was_measured(tmp_path):
    command = ["mpirun", "-n", "2", paths.engine(), "nodes", "--seconds", "900", "--out", tmp_path]
    with subprocess.Popen(command, env=os.environ | MPI_ENVIRONMENT) as launcher:
        try:
            deadline = time.monotonic() + 120
            while not ((tmp_path / "cores.csv").exists() and rows(tmp_path / "cores.csv")):
                assert time.monotonic() < deadline and launcher.poll() is None
                time.sleep(0.05)
            launcher.send_signal(signal.SIGUSR1)
            # Once it has passed a signal on, MPICH's launcher often loses its ranks' status.
            assert launcher.wait(120) in ((0, 5) if on_mpich() else (5,))
        finally:
            launcher.terminate()
    assert "signal" in manifest(tmp_path)["error"]
    result = assess(read_survey(tmp_path))
    assert result.status() == 5 and (result.cores["requests"] > 0).all()


def test_a_size_limit_leaves_whole_rows(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    assert "ulimit -f" in survey(tmp_path, status=1, preexec_fn=limit).stderr
    assert (tmp_path / "slices.csv").read_text().endswith("\n")
    assert assess(read_survey(tmp_path)).status() == 5


def test_one_slurm_job_surveys_cores_and_links(slurm, tmp_path):
    flags = ("--seconds", 0.05, "--inject", "wrong:5")
    log = f"--output={tmp_path}/log"
    _, status = slurm.batch("--nodes=3", log, "jobs/nodes.sbatch", tmp_path, *flags, cwd=ROOT)
    assert status == 3, (tmp_path / "log").read_text()
    result = assess(read_survey(tmp_path))
    assert list(result.nodes["cores"]) == [4, 4, 4]
    assert (wrong_ranks(tmp_path), result.suspects) == ([5], ["node2"])
    assert len(result.links) == 3 and len(result.survey.links) == 3 * 3
    saved = rows(tmp_path / "wrong.csv")[0]
    replayed = slurm.run(*shlex.split(saved["command"]), cwd=tmp_path)
    assert "--nodelist=node2" in saved["command"]
    assert replayed.stdout.strip() == rows(tmp_path / saved["file"])[0]["expected"]


def test_jobs_per_node_merge_and_a_refused_node_is_not_tested(slurm, tmp_path):
    script = ROOT / "jobs/survey-each-node"
    slurm.run(script, "node[1-2,9]", tmp_path, "--ntasks=2", "--", "--seconds", 0.05, status=5)
    slurm.wait()
    result = assess(read_survey(tmp_path), cores_per_node=1)
    assert [launch.flag("reserved-cores") for launch in result.survey.launches] == ["1", "1"]
    assert list(result.nodes["cores"]) == [2, 2, 0]
    assert (result.hosts(Verdict.NOT_TESTED), result.hosts(Verdict.WRONG)) == (["node9"], [])
