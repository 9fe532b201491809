"""`parexp-mpi check`. Its clock is made up, so that no verdict depends on speed or load."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, engine

from parexp import paths

STORED = ROOT / "tests/data/baseline-format-1"


@pytest.fixture(scope="module")
def check(pretend):
    def verdict(*flags, status, env=None, **options):
        """The only line of output."""
        settings = pretend | (env or {})
        done = engine("check", "--seconds", 0.005, *flags, status=status, env=settings, **options)
        assert (done.stdout.count("\n"), done.stderr) == (1, "")
        return done.stdout

    return verdict


@pytest.fixture(scope="module")
def saved(check, tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "baseline"
    assert check("--save", path, status=0).startswith("saved: ")
    assert list(path.parent.iterdir()) == [path]
    return path.read_text()


@pytest.fixture
def baseline(saved, tmp_path):
    path = tmp_path / "baseline"
    path.write_text(saved)
    return path


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text(), count=1))


def test_a_sound_node_passes_with_no_path_and_leaves_no_file(check, baseline, tmp_path):
    bare = {"PATH": "", "TMPDIR": str(tmp_path), "HOME": str(tmp_path)}
    assert check("--baseline", baseline, status=0, env=bare, cwd=tmp_path).startswith("sound: ")
    assert list(tmp_path.iterdir()) == [baseline]


def test_a_baseline_from_a_windows_editor_reads_alike(check, baseline):
    baseline.write_text(baseline.read_text(), encoding="utf-8-sig", newline="\r\n")
    check("--baseline", baseline, status=0)


def test_a_slow_node_is_degraded(check, baseline):
    assert "1 of " in check("--baseline", baseline, "--inject", "slow:0:100", status=4)
    edit(baseline, r"mean = \d+", "mean = 1")
    assert re.match("degraded: .* on average", check("--baseline", baseline, status=4))


def test_missing_cores_are_degraded(check, baseline):
    first, *others = os.sched_getaffinity(0)
    if not others:
        pytest.skip("this machine has one CPU")
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, {first})}
    assert "only 1 of" in check("--baseline", baseline, status=4, **confined)


def test_lost_vector_units_are_degraded(check, baseline):
    edit(baseline, "instructions =", "instructions = avx2")
    verdict = check("--baseline", baseline, status=4, env={"PAREXP_DISABLE": "avx2"})
    assert "lacks the instructions avx2" in verdict


@pytest.mark.parametrize("changed", ["modexp-1024", r"\S+"])
def test_a_stored_baseline_outlives_its_kernels(check, saved, tmp_path, changed):
    """A release saved it. Only its description of the node is made this machine's."""
    path = tmp_path / "baseline"
    path.write_text(
        re.sub(rf"({changed}) = [a-z]\S+ (?=\d+ ns)", r"\1 = older ", STORED.read_text())
    )
    for line in re.findall(r"(?m)^(?:cpu_model|cores|cpus|instructions) = .*", saved):
        edit(path, rf"(?m)^{line.split()[0]} = .*", line)
    flags, fast = ("--baseline", path), {"PRETEND_STEP": "2000"}
    assert "save the baseline again" in check(*flags, status=0, env=fast)
    check(*flags, "--inject", "wrong:0", status=3, env=fast)
    check(*flags, status=4, env=fast | {"PRETEND_SHARE": "0.05"})
    edit(path, "instructions =", "instructions = avx2")
    assert "lacks the instr" in check(*flags, status=4, env=fast | {"PAREXP_DISABLE": "avx2"})


def test_the_workloads_that_kept_their_kernels_still_show_a_slow_node(check, baseline):
    edit(baseline, r"modexp-1024 = \S+", "modexp-1024 = older")
    check("--baseline", baseline, status=0)
    check("--baseline", baseline, status=4, env={"PRETEND_STEP": "100000"})


def test_a_node_with_a_running_process_saves_no_baseline(baseline, saved):
    """On the real clock. Any other load only makes the node busier."""
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})}
    with subprocess.Popen(["sh", "-c", "while :; do :; done"], **confined) as process:
        try:
            done = engine("check", "--save", baseline, "--seconds", 0.2, status=5, **confined)
        finally:
            process.kill()
    assert done.stdout.startswith("could not tell: the node is busy")
    assert baseline.read_text() == saved and list(baseline.parent.iterdir()) == [baseline]


def test_work_on_the_other_hardware_threads_saves_no_baseline(check, baseline, saved, topology):
    assert "busy" in check("--save", baseline, status=5, env=topology(2) | {"PRETEND_IDLE": "0.1"})
    assert baseline.read_text() == saved
    check("--save", baseline, status=0, env=topology(2) | {"PRETEND_IDLE": "0.99"})


def test_a_node_with_a_slow_core_saves_no_baseline(check, baseline, saved, topology):
    check("--save", baseline, "--inject", "slow:1:2000", status=4, env=topology(1))
    assert baseline.read_text() == saved


@pytest.mark.parametrize("fault", ["wrong:0", "library:0"])
def test_a_wrong_core_is_named_and_saves_no_baseline(check, baseline, fault):
    verdict = check("--baseline", baseline, "--inject", fault, status=3)
    assert verdict.startswith(f"wrong: CPU {min(os.sched_getaffinity(0))} ")
    before = baseline.read_text()
    check("--save", baseline, "--inject", fault, status=3)
    assert baseline.read_text() == before


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"(?s).*", "", "'format_version' is missing"),
        (r"\d ns\n$", "", "cannot be"),
        (r"format_version = 1", "format_version = 2", "format_version cannot be '2'"),
        (r"cores = \d+", "cores = 0", "cores cannot be"),
        (r"mean = \d+", "mean = nan", "mean cannot be"),
        (r"mean = \d+", "mean = 61.500", "mean cannot be"),
        (r"cpus = ", "cpus = 1\ncpus = ", "already"),
        (r"cpu_model = ", "cpu_model = Other ", "each CPU model"),
    ],
)
def test_a_baseline_that_does_not_fit_cannot_tell(check, baseline, pattern, replacement, cause):
    edit(baseline, pattern, replacement)
    verdict = check("--baseline", baseline, status=5)
    assert verdict.startswith("could not tell: ") and cause in verdict


def test_a_bad_path_cannot_tell(check, tmp_path):
    assert "cannot be opened" in check("--baseline", tmp_path / "no\nfile", status=5)
    check("--baseline", tmp_path, status=5)
    assert "cannot write" in check("--save", tmp_path / "no/folder", status=5)
    (tmp_path / "link").symlink_to("elsewhere")
    assert "not a regular file" in check("--save", tmp_path / "link", status=5)


def test_every_copy_of_a_launcher_checks_its_node(check, tmp_path):
    check("--baseline", tmp_path / "absent", status=5, env={"PMIX_RANK": "3"})


@pytest.mark.parametrize(
    "flags", ["", "--save a --baseline b", "--save a --max-slowdown 20", "--save a --inject x"]
)
def test_bad_usage_is_refused(tmp_path, flags):
    assert not engine("check", *flags.split(), status=2, cwd=tmp_path).stdout
    assert not list(tmp_path.iterdir())


def test_a_signal_cannot_tell(baseline):
    command = [paths.engine(), "check", "--seconds", "600", "--baseline", baseline]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(list(Path(f"/proc/{process.pid}/task").iterdir())) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=120)[0] == "could not tell: stopped by a signal\n"
        assert process.returncode == 5
