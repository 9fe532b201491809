"""Jobs on a real, private Slurm."""

import json
import sys

import pytest
from support import ROOT

from parexp import paths
from parexp.sweep.launchers.slurm import arrays_for
from parexp.sweep.tasks import Shape, Task

SLURM = ("--launcher", "slurm")
ENDLESS = 10**7


def status(slurm, work, expected):
    command = [sys.executable, "-m", "parexp", "status", work.out, "--json"]
    return json.loads(slurm.run(*command, status=expected).stdout)


def hosts(manifest):
    return {rank["host"] for rank in manifest["ranks"]}


@pytest.mark.parametrize(
    ("workload", "allocation", "flags", "ranks", "threads"),
    [
        ("modexp", "--nodes=2 --ntasks-per-node=1", "--bits 256", 2, 1),
        ("kp", "--ntasks-per-node=2", "--curve=secp160r1", 2, 1),
        ("modmul", "--cpus-per-task=2", "--bits 256", 1, 2),
    ],
    ids=["modexp", "kp", "modmul"],
)
def test_a_shipped_script_runs_with_plain_sbatch(
    workload, allocation, flags, ranks, threads, slurm, work
):
    words = [*allocation.split(), ROOT / f"jobs/{workload}.sbatch", *flags.split(), "--rounds", 2]
    environment = {"PAREXP_HOME": str(ROOT), "PAREXP_BUILD": str(paths.build_dir())}
    job, exit_status = slurm.batch(*words, cwd=work.folder, env=environment)
    assert exit_status == 0, (work.folder / f"slurm-{job}.out").read_text()
    work.out = work.folder / f"results/{workload}-{job}"
    (manifest,) = work.manifests()
    assert manifest["finished"]
    assert len(hosts(manifest)) == (2 if "--nodes=2" in allocation else 1)
    assert max(int(row["ranks"]) for row in work.rows()) == ranks
    assert max(int(row["threads"]) for row in work.rows()) == threads


def test_an_array_sweep_on_one_node_and_two(slurm, work):
    work.write_sweep(bits=[256, 320], nodes=[1, 2], rounds=2)
    work.write_site(partition="private", account="x; touch gotcha", time_limit="10:00")
    said = slurm.run(*work.command(*SLURM, "--wait")).stderr
    assert said.count("Submitted job") == 2
    assert [len(hosts(manifest)) for manifest in work.manifests()] == [1, 2, 1, 2]
    for task in status(slurm, work, 0):
        work.assert_each_round_once(2, task["name"])
    assert "Submitted" not in slurm.run(*work.command(*SLURM)).stderr


def test_a_submission_limit_is_kept_and_queued_tasks_are_not_submitted_twice(slurm, work):
    work.write_sweep(bits=[256, 320], nodes=[1, 2], rounds=1)
    work.write_site(max_submit=1, sbatch_args=["--hold"])
    for _ in range(2):
        assert "exceed max_submit" in slurm.run(*work.command(*SLURM), status=5).stderr
        assert len(slurm.run("squeue", "--noheader", "--array").stdout.splitlines()) == 1
    reasons = [task["reason"].split(": ")[-1] for task in status(slurm, work, 5)]
    assert reasons == ["JobHeldUser", "not started"] * 2

    slurm.run("scancel", "--partition=private")
    slurm.wait()
    work.write_site(max_submit=1, launcher="mpirun", binding="none")
    slurm.run(*work.command(*SLURM, "--wait"))
    assert [len(hosts(manifest)) for manifest in work.manifests()] == [1, 2, 1, 2]


def test_a_signalled_sweep_resumes_with_no_sample_lost_or_doubled(slurm, work):
    rounds = 100
    work.write_sweep(bits=2048, ranks=1, rounds=rounds)
    slurm.run(*work.command(*SLURM))
    work.await_rows()
    slurm.run("scancel", "--batch", "--signal=USR1", "--partition=private")  # as a time limit does
    slurm.wait()
    assert status(slurm, work, 5)[0]["state"] == "stopped"
    kept = work.rows()
    assert int(kept[-1]["round"]) < rounds - 1

    slurm.run(*work.command(*SLURM, "--wait"))
    assert work.rows()[: len(kept)] == kept
    work.assert_each_round_once(rounds)


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_requeued_job_goes_on_and_a_cancelled_one_says_so(launcher, slurm, work):
    work.write_sweep(nodes=2, rounds=ENDLESS)
    work.write_site(launcher=launcher, binding="none")
    slurm.run(*work.command(*SLURM))
    work.await_rows()
    (task,) = status(slurm, work, 5)
    assert task["state"] == "running"
    job = task["reason"].split()[1]
    if launcher == "srun":
        slurm.run("scontrol", "requeue", job)
        slurm.until(lambda queued: " PD " in queued)
        kept = len(work.rows())
        slurm.run("scontrol", "update", f"jobid={job}", "StartTime=now")
        work.await_rows(more_than=kept)
    slurm.run("scancel", job)
    slurm.wait()
    (task,) = status(slurm, work, 5)
    assert (task["state"], task["reason"]) == ("stopped", "the job was cancelled")
    work.assert_each_round_once(1 + int(work.rows()[-1]["round"]))


def test_failures_come_with_their_reason_and_log(slurm, work):
    work.write_sweep(rounds=1)
    work.write_site(partition="privat")
    assert "invalid partition" in slurm.run(*work.command(*SLURM), status=1).stderr
    doctor = slurm.run(sys.executable, "-m", "parexp", "doctor", *work.site, status=1)
    assert "Did you mean 'private'?" in doctor.stdout

    work.write_site(mpi="none")  # starts separate one-rank processes
    slurm.run(*work.command(*SLURM, "--wait"), status=None)
    (task,) = status(slurm, work, None)
    assert task["state"] == "failed"
    assert task["log"].endswith("attempt-1/log")
    assert "--mpi=pmix" in task["reason"]


@pytest.mark.parametrize("room", [None, 100, 4, 2, 1, 0, -3])
def test_packing_keeps_the_limit_and_takes_each_task_once(room):
    tasks = [Task(f"t{n}", Shape(0, 1 + n % 2, 1), (), 1, 1, 1) for n in range(7)]
    arrays = arrays_for(tasks, room, 1)
    packed = [task.name for array in arrays for task in array.tasks]
    assert sum(len(array.elements) for array in arrays) == (
        7 if room is None else min(7, max(room, 0))
    )
    assert len(set(packed)) == len(packed) == {1: 4, 0: 0, -3: 0}.get(room, 7)
    assert all(len({task.shape for task in array.tasks}) == 1 for array in arrays)
