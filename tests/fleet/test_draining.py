"""jobs/health-check on a private Slurm."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support import ROOT, engine, run

from parexp import paths

SCRIPT = ROOT / "jobs/health-check"
WRONG, SLOW = "--inject wrong:0", "--inject slow:0:100"


@pytest.fixture
def settings(pretend, tmp_path):
    """The script's environment, for a check of a sound node that has these flags."""
    engine("check", "--seconds", 0.005, "--save", tmp_path / "baseline", env=pretend)
    return lambda flags="": (
        pretend
        | {
            "PAREXP_ENGINE": str(paths.engine()),
            "PAREXP_BASELINE": str(tmp_path / "baseline"),
            "PAREXP_CHECK_FLAGS": f"--seconds 0.005 {flags}",
        }
    )


class Node:
    """One node of a cluster, as its administrator sees it."""

    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name

    def update(self, *changes, **options):
        self.cluster.run("scontrol", "update", f"NodeName={self.name}", *changes, **options)

    def state(self):
        shown = self.cluster.run("scontrol", "show", "node", self.name).stdout
        return set(re.search(r" State=(\S+)", shown)[1].split("+"))

    def reason(self):
        return self.cluster.run("sinfo", "-h", "-n", self.name, "--format=%E").stdout.strip()

    def check(self, env, *flags, status):
        """Runs the script, and returns the node's reason."""
        self.cluster.run(SCRIPT, *flags, status=status, env=env | {"SLURMD_NODENAME": self.name})
        return self.reason()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def node(slurm):
    fourth = Node(slurm, "node4")
    yield fourth
    fourth.update("State=RESUME", status=None)
    until(lambda: fourth.state() == {"IDLE"})


def test_only_an_idle_faulty_node_is_drained(slurm, node, settings):
    assert node.check(settings(), status=0) == "none"
    assert node.check(settings(WRONG), "--no-drain", status=3) == "none"
    job = slurm.run("sbatch", "--parsable", "-w", "node4", "-o", "/dev/null", "--wrap=sleep 600")
    slurm.until(lambda queued: " R " in queued)
    assert node.check(settings(WRONG), status=0) == "none"
    slurm.run("scancel", job.stdout.strip())
    slurm.wait()
    assert node.check(settings(WRONG), status=3).startswith("parexp: wrong: CPU")
    assert "DRAIN" in node.state()


def test_a_verdict_yields_only_to_a_worse_one(node, settings):
    broken = settings() | {"PAREXP_ENGINE": "/absent"}
    for env, status, reason in [
        (broken, 5, "could not tell"),
        (settings(SLOW), 4, "degraded"),
        (broken, 5, "degraded"),
        (settings(WRONG), 3, "wrong"),
        (settings(SLOW), 4, "wrong"),
        (broken, 5, "wrong"),
        (settings(), 0, "wrong"),
    ]:
        assert node.check(env, status=status).startswith(f"parexp: {reason}: ")
        assert "DRAIN" in node.state()


@pytest.mark.parametrize(
    ("state", "reason", "kept"),
    [
        ("DOWN", "Not responding", False),
        ("DOWN", "Node unexpectedly rebooted", False),
        ("DRAIN", "Kill task failed", False),
        ("DRAIN", "new fan", True),
        ("DOWN", "new fan [ask Kim] * $x", True),
    ],
)
def test_any_faulty_node_is_drained_but_a_person_s_reason_stays(
    node, settings, state, reason, kept
):
    node.update(f"State={state}", f"Reason={reason}")
    assert node.check(settings(WRONG), status=3).startswith(reason if kept else "parexp: wrong")
    assert "DRAIN" in node.state() and (node.reason() == reason) == kept


def failing(folder, program, when):
    """A PATH on which the program fails where the shell condition holds."""
    (folder / program).write_text(
        f'#!/bin/sh\necho >>{folder}/calls\n{when} && exit 1\nexec {shutil.which(program)} "$@"\n'
    )
    (folder / program).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize("program", ["squeue", "scontrol"])
@pytest.mark.parametrize("answers", [0, 1])
def test_no_answer_from_slurm_is_not_an_idle_node(node, settings, tmp_path, program, answers):
    env = settings(SLOW) | failing(
        tmp_path, program, f"[ $(wc -l <{tmp_path}/calls) -gt {answers} ]"
    )
    assert node.check(env, status=5) == "none"
    assert node.check(env, "--no-drain", status=0) == "none"


def test_a_wrong_result_drains_although_a_later_question_fails(node, settings, tmp_path):
    env = settings(WRONG) | failing(tmp_path, "squeue", f"[ $(wc -l <{tmp_path}/calls) -gt 1 ]")
    assert node.check(env, status=3).startswith("parexp: wrong")


def test_a_failure_to_drain_is_reported(slurm, settings, tmp_path):
    env = settings(WRONG) | failing(tmp_path, "scontrol", '[ "$1" = update ]')
    done = slurm.run(SCRIPT, status=3, env=env | {"SLURMD_NODENAME": "node4"})
    assert "could not drain node4" in done.stderr


@pytest.fixture
def lone_node(running_cluster):
    """The node of another cluster, whose daemon a test may end."""
    script, folder = ROOT / "scripts/private-slurm", tempfile.mkdtemp(prefix="slurm-", dir="/tmp")
    try:
        run([script, "start", folder, 1, 1], env={"PRIVATE_SLURM_OWNER": str(os.getpid())})
        yield Node(type(running_cluster)(folder), "node1")
    finally:
        run([script, "stop", folder])
        shutil.rmtree(folder)


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def end_slurmd(folder):
    (first,) = children((folder / "keeper.pid").read_text().strip())
    (pid,) = (one for one in children(first) if Path(f"/proc/{one}/comm").read_text() == "slurmd\n")
    os.kill(int(pid), signal.SIGKILL)
    until(lambda: pid not in children(first))


@pytest.mark.parametrize("absence", ["outage", "reboot"])
def test_a_miscomputing_node_that_comes_back_stays_out(lone_node, settings, tmp_path, absence):
    """slurmd runs the script as it starts, and then registers, which ends the state DOWN."""
    cluster, folder = lone_node.cluster, Path(lone_node.cluster.folder)
    configuration = folder / "slurm.conf"
    if absence == "reboot":
        configuration.write_text(configuration.read_text() + "RebootProgram=/bin/true\n")
        cluster.run("scontrol", "reconfigure")
        cluster.run("scontrol", "reboot", "ASAP", "nextstate=RESUME", "node1")
        until(lambda: "REBOOT_ISSUED" in lone_node.state())
    end_slurmd(folder)
    if absence == "outage":
        lone_node.update("State=DOWN", "Reason=Not responding")
    program = tmp_path / "health-check"
    exports = " ".join(f"'{name}={value}'" for name, value in settings(WRONG).items())
    program.write_text(f"#!/bin/sh\nexec env {exports} SLURM_CONF={configuration} {SCRIPT}\n")
    program.chmod(0o755)
    with configuration.open("a") as file:
        file.write(f"HealthCheckProgram={program}\nHealthCheckInterval=3600\n")
    slurmd = [shutil.which("slurmd", path="/usr/sbin:/sbin") or "slurmd", "-D", "-N", "node1"]
    just_booted = ["-b"] * (absence == "reboot")
    with subprocess.Popen(cluster.command(*slurmd, *just_booted)) as daemon:
        try:
            until(lambda: not lone_node.state() & {"DOWN", "NOT_RESPONDING"})
            assert lone_node.state() == {"IDLE", "DRAIN"}
            assert lone_node.reason().startswith("parexp: wrong")
        finally:
            daemon.kill()
