"""jobs/batch.sbatch, as `make install` leaves it, on a real Slurm."""

import os
import time

import pytest
from support import ROOT, run

from parexp import paths

FILES, ROWS, MODULUS = 150, 400, 2**127 - 1
ANSWERS = "".join(f"{pow(base, 3, MODULUS):#x}\n" for base in range(FILES * ROWS))


@pytest.fixture
def submit(slurm, watched, here):
    """Submits a job whose first run would take minutes. Returns its id once it has a checkpoint."""
    run(["make", "-C", ROOT, "install-jobs", f"PREFIX={here}"], env={"MAKEFLAGS": ""})
    for folder in ("bin", "rows"):
        (here / folder).mkdir()
    slow = f"LD_PRELOAD={watched.library} WATCH_PACE=5 WATCH_SLOW_DISK=1"
    (here / "bin/parexp-mpi").write_text(f'#!/bin/sh\n{slow} exec {paths.engine()} "$@"\n')
    (here / "bin/parexp-mpi").chmod(0o755)
    for file in range(FILES):
        lines = (
            f"{'x' * 99},{base},3,{MODULUS}\n" for base in range(file * ROWS, (file + 1) * ROWS)
        )
        (here / f"rows/{file:03}.csv").write_text("".join(["id,base,exponent,modulus\n", *lines]))

    def submitted(*flags):
        words = ["sbatch", "--parsable", "--nodes=2", "--ntasks-per-node=1", "--output=log", *flags]
        words += ["share/parexp/jobs/batch.sbatch", "modexp", "--input=rows", "--output", "answers"]
        environment = {"PATH": f"{here}/bin:{os.environ['PATH']}", "PAREXP_BUILD": ""}
        job = slurm.run(*words, env=environment).stdout.strip()
        slurm.until(lambda queued: not queued or (here / "answers.parts/checkpoint").exists())
        return job

    return submitted


def check_finished(slurm, here, job):
    log = (here / "log").read_text()
    assert "requeues itself" in log and "going on after" in log, log
    assert (here / "answers").read_text() == ANSWERS
    assert "JobState=COMPLETED" in slurm.run("scontrol", "show", "job", job).stdout


def test_a_job_that_is_warned_of_its_limit_requeues_itself_and_finishes(submit, slurm, here):
    job = submit()
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    slurm.until(lambda queued: " PD " in queued or not queued)
    while slurm.run(
        "squeue", "--noheader", "--states=PD"
    ).stdout:  # Slurm would hold it two minutes
        time.sleep(3)  # the nodes refuse a job in the seconds in which they revoked it
        slurm.run("scontrol", "update", f"jobid={job}", "StartTime=now", status=None)
    slurm.wait()
    check_finished(slurm, here, job)


def test_a_cancelled_job_stays_cancelled_and_keeps_its_work(submit, slurm, here):
    slurm.run("scancel", submit())
    slurm.wait(60)
    assert "requeues itself" not in (here / "log").read_text()
    assert (here / "answers.parts/checkpoint").exists() and not (here / "answers").exists()


@pytest.mark.skipif(not os.environ.get("PAREXP_TEST_FULL"), reason="it waits for some minutes")
def test_a_job_outlives_a_real_time_limit_by_itself(submit, slurm, here):
    job = submit("--time=1")
    slurm.wait(600)
    check_finished(slurm, here, job)
