"""Fixtures for the tests that need a real Slurm or the simulator."""

import gc
import os
import shutil
import tempfile
import time
from dataclasses import dataclass

import pytest
from support import ROOT, run, srun_plugin

from parexp.sweep import simulator_available

PRIVATE_SLURM = ROOT / "scripts" / "private-slurm"

# Only the tests that ask for them see the optional peers, which a machine may or may not have.
os.environ["PAREXP_PEERS"] = ""
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin in every process that is started
gc.set_threshold(100_000)  # as the `parexp` command does


def unavailable(reason):
    """Skips the test, except in CI, where everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@dataclass
class Cluster:
    """node1 to node4, of four pretended CPUs each, in the partition `private`."""

    folder: str

    def command(self, *words):
        return [str(word) for word in (PRIVATE_SLURM, "run", self.folder, *words)]

    def run(self, *words, env=None, **options):
        """Runs a command that can reach the cluster. Takes the options of `support.run`."""
        return run(self.command(*words), env={"PAREXP_MPI": srun_plugin()} | (env or {}), **options)

    def until(self, condition, timeout=180):
        """Returns once squeue's output meets the condition."""
        deadline = time.monotonic() + timeout
        while not condition(queued := self.run("squeue", "--noheader").stdout):
            assert time.monotonic() < deadline, queued
            time.sleep(0.2)

    def wait(self, timeout=180):
        """Returns once the queue is empty."""
        self.until(lambda queued: not queued, timeout)

    def batch(self, *words, **options):
        """Submits a job and waits for it. Returns its id and exit status."""
        job = self.run("sbatch", "--parsable", *words, **options).stdout.strip()
        self.wait()
        shown = self.run("scontrol", "show", "job", job).stdout
        status, signal = shown.split(" ExitCode=")[1].split()[0].split(":")
        return job, int(status) or -int(signal)


@pytest.fixture(scope="session")
def running_cluster():
    checked = run([PRIVATE_SLURM, "check"], status=None)
    if checked.returncode != 0:
        unavailable(checked.stderr.strip())
    folder = tempfile.mkdtemp(prefix="slurm-", dir="/tmp")  # a socket's path must be short
    try:
        run([PRIVATE_SLURM, "start", folder, 4, 4], env={"PRIVATE_SLURM_OWNER": str(os.getpid())})
        yield Cluster(folder)
    finally:
        run([PRIVATE_SLURM, "stop", folder])
        shutil.rmtree(folder)


@pytest.fixture
def slurm(running_cluster):
    """A private Slurm with an empty queue."""
    yield running_cluster
    running_cluster.run("scancel", "--partition=private")
    running_cluster.wait()


@pytest.fixture
def namespaces():
    """The command that runs another as root of its own user and mount namespaces."""
    command = ["unshare", "--map-root-user", "--mount"]
    if run([*command, "true"], status=None).returncode != 0:
        unavailable("this system allows no user and mount namespaces")
    return command


@pytest.fixture
def simulator():
    """Stands for SimGrid being installed."""
    if not simulator_available():
        unavailable("SimGrid is not installed (Debian: libsimgrid-dev)")
