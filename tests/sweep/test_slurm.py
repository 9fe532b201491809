"""Jobs on a real, private Slurm."""

import csv
import json
import os
import shlex
import sys

import pytest
from support import ROOT, on_mpich, run, srun_plugin

from parexp import paths
from parexp.sweep.launchers.slurm import arrays_for
from parexp.sweep.tasks import Shape, Task

SLURM = ("--launcher", "slurm")
ENDLESS = 10**7
# What a job inherits when it is submitted from a step of another.
OUTER_JOB = {
    f"SLURM_{name}": "1"
    for name in ("JOB_ID", "STEP_ID", "NTASKS", "NTASKS_PER_NODE", "MEM_PER_NODE", "MEM_PER_CPU")
}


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
    job, exit_status = slurm.batch(*words, cwd=work.folder, env=environment | OUTER_JOB)
    assert exit_status == 0, (work.folder / f"slurm-{job}.out").read_text()
    work.out = work.folder / f"results/{workload}-{job}"
    (manifest,) = work.manifests()
    assert manifest["finished"]
    assert len(hosts(manifest)) == (2 if "--nodes=2" in allocation else 1)
    assert max(int(row["ranks"]) for row in work.rows()) == ranks
    assert max(int(row["threads"]) for row in work.rows()) == threads


# MPI_Init and MPI_Finalize end with the same barrier, but only the second can be entered late.
LATECOMER = """
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        sleep(1);
        fclose(fopen("arrived", "w"));
    }
    MPI_Finalize();
    printf("rank %d %s\\n", rank, access("arrived", F_OK) == 0 ? "waited" : "left early");
    return 0;
}
"""


@pytest.mark.skipif(on_mpich(), reason="MPICH does not start through PMIx")
def test_the_launchers_barrier_holds_a_rank_until_the_other_node_arrives(slurm, tmp_path):
    (tmp_path / "late.c").write_text(LATECOMER)
    run(["mpicc", "late.c", "-o", "parexp-mpi"], cwd=tmp_path)
    words = ["--nodes=2", "--ntasks-per-node=1", "--output=log", ROOT / "jobs/modexp.sbatch"]
    slurm.batch(*words, cwd=tmp_path, env={"PAREXP_HOME": str(ROOT), "PAREXP_BUILD": str(tmp_path)})
    assert {"rank 0 waited", "rank 1 waited"} <= set((tmp_path / "log").read_text().splitlines())


def test_a_survey_takes_every_usable_core_whatever_job_submitted_it(slurm, tmp_path):
    words = ["--nodes=1", f"--output={tmp_path}/log", "jobs/nodes.sbatch", tmp_path]
    (tmp_path / "parexp-mpi").write_text(
        '#!/bin/sh\necho "rank $SLURM_PROCID with $(nproc) CPUs"\n'
    )
    (tmp_path / "parexp-mpi").chmod(0o755)
    slurm.batch(*words, cwd=ROOT, env=OUTER_JOB | {"PAREXP_BUILD": str(tmp_path)})
    expected = [f"rank {rank} with {len(os.sched_getaffinity(0))} CPUs" for rank in range(4)]
    assert sorted((tmp_path / "log").read_text().splitlines()) == expected


def test_cores_are_those_that_slurm_does_not_reserve(slurm, work):
    work.write_sweep(ranks="cores")
    shown = slurm.run(*work.command(*SLURM, "--dry-run"), env={"SINFO_PARTITION": "other"}).stdout
    assert "--ntasks=4 " in shown


def test_an_array_sweep_on_one_node_and_two(slurm, work):
    work.write_sweep(bits=[256, 320], nodes=[1, 2], rounds=2)
    network = {"pml": "ob1", "btl": "self,vader,tcp", "btl_tcp_if_include": "lo"}
    work.write_cluster_site(
        partition="private",
        account="x; touch gotcha",
        time_limit="10:00",
        sbatch_args=["--export=NONE", "--job-name=mine"],
        launcher_args=["/bin/sh", "-c", 'echo "$SLURM_DISTRIBUTION $OMPI_MCA_pml" >&2; "$0" "$@"'],
    )
    with work.site[1].open("a") as site:
        for name, value in (network | {"mpi_yield_when_idle": "1"}).items():
            print(f'environment.OMPI_MCA_{name} = "{value}"', file=site)
    said = slurm.run(*work.command(*SLURM, "--wait")).stderr
    assert said.count("Submitted job") == 2
    assert [len(hosts(manifest)) for manifest in work.manifests()] == [1, 2, 1, 2]
    for task in status(slurm, work, 0):
        work.assert_each_round_once(2, task["name"])
        assert "block:block ob1" in (work.out / task["name"] / "attempt-1/log").read_text()
    assert "Submitted" not in slurm.run(*work.command(*SLURM)).stderr


def test_a_submission_limit_is_kept_and_queued_tasks_are_not_submitted_twice(slurm, work):
    work.write_sweep(bits=[256, 320], nodes=[1, 2], rounds=1)
    work.write_site(max_submit=1, sbatch_args=["--hold"])
    for filters in ({}, {"SQUEUE_PARTITION": "other", "SQUEUE_USERS": "nobody"}):
        assert "exceed max_submit" in slurm.run(*work.command(*SLURM), status=5, env=filters).stderr
        assert len(slurm.run("squeue", "--noheader", "--array").stdout.splitlines()) == 1
    reasons = [task["reason"].split(": ")[-1] for task in status(slurm, work, 5)]
    assert reasons == ["JobHeldUser", "not started"] * 2

    slurm.run("scancel", "--partition=private")
    slurm.wait()
    work.write_site(max_submit=1, launcher="mpirun", binding="none")
    slurm.run(*work.command(*SLURM, "--wait"))
    assert [len(hosts(manifest)) for manifest in work.manifests()] == [1, 2, 1, 2]


def running_job(slurm, work):
    """The id of the sweep's one job, once that has written some rounds."""
    work.await_rounds(3)
    (task,) = status(slurm, work, 5)
    assert task["state"] == "running"
    return task["reason"].split()[1]


def test_a_requeued_job_goes_on_and_stops_before_its_time_limit(slurm, work):
    work.write_sweep(nodes=2, rounds=ENDLESS)
    work.write_cluster_site()
    slurm.run(*work.command(*SLURM))
    job = running_job(slurm, work)
    slurm.run("scontrol", "requeue", job)
    slurm.until(lambda queued: " PD " in queued)
    kept = work.rows()
    # slurmd kills a job that starts again within the second in which it revoked its credential.
    slurm.run("scontrol", "update", f"jobid={job}", "StartTime=now+2")
    work.await_rows(more_than=len(kept))
    slurm.run("scancel", "--batch", "--signal=USR1", job)  # as a time limit does
    slurm.wait()
    (task,) = status(slurm, work, 5)
    assert task["state"] == "stopped" and "before the time limit" in task["reason"]
    assert work.rows()[: len(kept)] == kept
    work.assert_each_round_once(1 + int(work.rows()[-1]["round"]))


# It crawls from the fourth round of the first attempt on, so that the test can cancel it in time.
CONTENDER = """
#include <gmp.h>
#include <stdio.h>
#include <unistd.h>

void parexp_contender_powmod(mpz_ptr r, mpz_srcptr g, mpz_srcptr e, mpz_srcptr m) {
    int rounds = 0;
    FILE *progress = fopen("modexp/bits-256_nodes-2/attempt-1/progress", "r");
    if (progress && fscanf(progress, "%d", &rounds) == 1 && rounds >= 3 &&
        access("modexp/bits-256_nodes-2/attempt-2", F_OK) != 0) {
        sleep(5);
    }
    if (progress) {
        fclose(progress);
    }
    mpz_powm(r, g, e, m);
}
"""


def test_a_race_submitted_from_a_job_is_cancelled_resumed_and_reported(slurm, work):
    def submit_from_a_job(launcher):
        work.write_cluster_site(launcher=launcher, binding="none", sbatch_args=["--mem-per-cpu=10"])
        step = shlex.join(["srun", *work.command(*SLURM)])
        slurm.run("sbatch", "-n1", "--mem=100", f"--output={work.folder}/log", f"--wrap={step}")

    (work.folder / "mine.c").write_text(CONTENDER)
    run(["cc", "-shared", "-fPIC", "mine.c", "-o", "mine.so", "-lgmp"], cwd=work.folder)
    work.write_sweep(nodes=2, rounds=30, contender="mine.so")
    submit_from_a_job("mpirun")
    slurm.run("scancel", running_job(slurm, work))
    slurm.wait()
    (task,) = status(slurm, work, 5)
    assert (task["state"], task["reason"]) == ("stopped", "the job was cancelled")
    kept = work.rows()

    submit_from_a_job("srun")
    slurm.wait()
    assert work.rows()[: len(kept)] == kept
    work.assert_each_round_once(30)
    assert slurm.run(sys.executable, "-m", "parexp", "report", work.out).stderr == ""
    with (work.out / "report/summary.csv").open() as file:
        reported = {(row["implementation"], row["samples"]) for row in csv.DictReader(file)}
    assert ("mine", "30") in reported and {samples for _, samples in reported} == {"30"}
    assert "two ranks on different nodes." in (work.out / "report/methods.txt").read_text()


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
    assert f"--mpi={srun_plugin()}" in task["reason"]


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
