"""`parexp-mpi check`. The baselines' times are edited, so that no verdict depends on speed."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, engine

from parexp import paths


def check(*flags, status, **options):
    """The verdict, which is the only line of output."""
    done = engine("check", "--seconds", 0.005, *flags, status=status, **options)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
    return done.stdout


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "baseline"
    assert check("--save", path, status=0).startswith("saved: ")
    assert list(path.parent.iterdir()) == [path]
    return path.read_text()


@pytest.fixture
def lenient(saved, tmp_path):
    path = tmp_path / "baseline"
    path.write_text(re.sub(r"\d+ ns", "1000000000 ns", saved))
    return path


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text(), count=1))


def test_a_sound_node_passes_with_no_path_and_leaves_no_file(lenient, tmp_path):
    bare = {"PATH": "", "TMPDIR": str(tmp_path), "HOME": str(tmp_path)}
    assert check("--baseline", lenient, status=0, env=bare, cwd=tmp_path).startswith("sound: ")
    assert list(tmp_path.iterdir()) == [lenient]


def test_a_baseline_from_a_windows_editor_reads_alike(lenient):
    lenient.write_text(lenient.read_text(), encoding="utf-8-sig", newline="\r\n")
    check("--baseline", lenient, status=0)


def test_a_slow_node_is_degraded(lenient):
    edit(lenient, r"mean = \d+", "mean = 1")
    assert re.match("degraded: .* on average", check("--baseline", lenient, status=4))


def test_missing_cores_are_degraded(lenient):
    first, *others = os.sched_getaffinity(0)
    if not others:
        pytest.skip("this machine has one CPU")
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, {first})}
    assert "only 1 of" in check("--baseline", lenient, status=4, **confined)


def test_lost_vector_units_are_degraded(lenient):
    edit(lenient, "instructions =", "instructions = avx2")
    verdict = check("--baseline", lenient, status=4, env={"PAREXP_DISABLE": "avx2"})
    assert "lacks the instructions avx2" in verdict


@pytest.mark.parametrize("fault", ["wrong:0", "library:0"])
def test_a_wrong_core_is_named_and_saves_no_baseline(lenient, fault):
    verdict = check("--baseline", lenient, "--inject", fault, status=3)
    assert verdict.startswith(f"wrong: CPU {min(os.sched_getaffinity(0))} ")
    before = lenient.read_text()
    check("--save", lenient, "--inject", fault, status=3)
    assert lenient.read_text() == before


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"(?s).*", "", "'format_version' is missing"),
        (r"0 ns\n$", "", "cannot be"),
        (r"format_version = 1", "format_version = 2", "format_version cannot be '2'"),
        (r"cores = \d+", "cores = 0", "cores cannot be"),
        (r"mean = \d+", "mean = nan", "mean cannot be"),
        (r"mean = \d+", "mean = 61.500", "mean cannot be"),
        (r"cpus = ", "cpus = 1\ncpus = ", "already"),
        (r"cpu_model = ", "cpu_model = Other ", "each CPU model"),
        (r"modexp-1024 = \S+", "modexp-1024 = older", "the kernel older"),
    ],
)
def test_a_baseline_that_does_not_fit_cannot_tell(lenient, pattern, replacement, cause):
    edit(lenient, pattern, replacement)
    verdict = check("--baseline", lenient, status=5)
    assert verdict.startswith("could not tell: ") and cause in verdict


def test_a_bad_path_cannot_tell(tmp_path):
    assert "cannot be opened" in check("--baseline", tmp_path / "no\nfile", status=5)
    check("--baseline", tmp_path, status=5)
    assert "cannot write" in check("--save", tmp_path / "no/folder", status=5)
    (tmp_path / "link").symlink_to("elsewhere")
    assert "not a regular file" in check("--save", tmp_path / "link", status=5)


def test_every_copy_of_a_launcher_checks_its_node(tmp_path):
    check("--baseline", tmp_path / "absent", status=5, env={"PMIX_RANK": "3"})


@pytest.mark.parametrize(
    "flags", ["", "--save a --baseline b", "--save a --max-slowdown 20", "--save a --inject x"]
)
def test_bad_usage_is_refused(tmp_path, flags):
    assert not engine("check", *flags.split(), status=2, cwd=tmp_path).stdout
    assert not list(tmp_path.iterdir())


def test_a_signal_cannot_tell(lenient):
    command = [paths.engine(), "check", "--seconds", "600", "--baseline", lenient]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(list(Path(f"/proc/{process.pid}/task").iterdir())) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=120)[0] == "could not tell: stopped by a signal\n"
        assert process.returncode == 5


def test_the_slurm_script_drains_only_an_idle_faulty_node(slurm, lenient):
    def script(*flags, status, program=None, faults=""):
        settings = {
            "SLURMD_NODENAME": "node4",
            "PAREXP_ENGINE": program or str(paths.engine()),
            "PAREXP_BASELINE": str(lenient),
            "PAREXP_CHECK_FLAGS": f"--seconds 0.005 {faults}",
        }
        slurm.run(ROOT / "jobs/health-check", *flags, status=status, env=settings)
        return slurm.run("sinfo", "--noheader", "--nodes=node4", "--format=%E").stdout.strip()

    wrong = "--inject wrong:0"
    assert script(status=0) == script("--no-drain", status=3, faults=wrong) == "none"
    job = slurm.run("sbatch", "--parsable", "-w", "node4", "-o", "/dev/null", "--wrap=sleep 600")
    slurm.until(lambda queued: " R " in queued)
    assert script(status=0, faults=wrong) == "none"
    slurm.run("scancel", job.stdout.strip())
    slurm.wait()
    try:
        assert script(status=3, faults=wrong).startswith("parexp: wrong: CPU")
        assert script(status=5, program="/absent").startswith("parexp: could not tell")
        slurm.run("scontrol", "update", "NodeName=node4", "State=DRAIN", "Reason=new fan")
        assert script(status=3, faults=wrong) == "new fan"
    finally:
        slurm.run("scontrol", "update", "NodeName=node4", "State=UNDRAIN")
