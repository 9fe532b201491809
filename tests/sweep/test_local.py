"""Sweeps under a real mpirun: complete, interrupted, broken and resumed."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support import ROOT, mpirun, parexp, run

from parexp.errors import Exit, InputError
from parexp.stats import select, summarize
from parexp.sweep import (
    State,
    describe_sweep,
    load_site,
    load_sweep,
    run_sweep,
    sweep_status,
    usable_cores,
)

ENDLESS = 10**7
TASK = "modexp/bits-256"


def ranks_of(process):
    """The engine's processes among those that descend from ours."""
    found, parents = [], [process.pid]
    while parents:
        pid = parents.pop()
        with suppress(OSError):
            found += [pid] * (Path(f"/proc/{pid}/comm").read_text() == "parexp-mpi\n")
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                parents += map(int, children.read_text().split())
    return found


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_a_sweep_runs_once_and_refuses_to_change(work):
    work.write_sweep(bits=[256, 320], rounds=3)
    done = run(work.command())
    assert "balanced" in done.stdout
    assert done.stdout.count("RxT used") == 2 and done.stdout.count("RxT: ranks x threads") == 1
    assert "2 done" in parexp("status", work.out).stdout
    for task in (TASK, "modexp/bits-320"):
        work.assert_each_round_once(3, task)
    if usable_cores() > 1:
        assert len({rank["binding"] for rank in work.manifests()[0]["ranks"]}) == 2
        assert all(isinstance(rank["socket"], int) for rank in work.manifests()[0]["ranks"])

    before = work.rows()
    assert work.run() == Exit.DONE
    work.write_sweep(bits=[256, 320], rounds=4)
    assert "rounds was 3 and is now 4" in run(work.command(), status=2).stderr
    assert work.rows() == before


def test_a_rank_gets_a_core_for_each_thread(work):
    if usable_cores() < 2:
        pytest.skip("needs two cores")
    work.write_sweep(ranks=1, threads=2, rounds=1, schedule="serial", kernel="bipartite")
    assert work.run() == Exit.DONE
    assert {row["timing"] for row in work.rows() if row["threads"] == "2"} == {"measured"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"schedule": "ballanced"}, "Did you mean 'balanced'"),
        ({"bits": [1024, 512], "cuts": 512}, "512 is out of range for an exponent of 512 bits"),
        ({"nodes": 2}, "the local launcher has one node"),
        ({"workload": "kp", "curve": "secp265r1"}, "unknown curve 'secp265r1'"),
        ({"workload": "kp", "curve": "random:3"}, "random:BITS takes"),
        ({"workload": "kp", "curve": "absent.json"}, "absent.json"),
    ],
)
def test_what_cannot_run_is_refused_before_anything_is_written(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run_sweep(load_sweep({"workload": "modexp", "ranks": 2} | keys), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_different_cuts_are_never_pooled(work):
    work.write_sweep(cuts=[[100], [200]], schedule=["cuts", "uniform"], ranks=None, rounds=2)
    assert work.run() == Exit.DONE
    own = select(summarize(work.out).table, schedule="cuts")
    assert list(own["method"]) == ["cuts 100 binary plain", "cuts 200 binary plain"]
    assert list(own["samples"]) == [2, 2]
    assert list(own["part_ends"]) == [[100, 256], [200, 256]]


def test_ctrl_c_stops_in_good_order_and_a_second_sweep_is_kept_out(work):
    work.write_sweep(bits=[256, 320], rounds=ENDLESS)
    process = work.start(work.command())
    work.await_rows()
    assert [task.state for task in sweep_status(work.out)] == [State.RUNNING, State.PENDING]
    with pytest.raises(InputError, match="another sweep is running"):
        work.run()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == Exit.INCOMPLETE
    assert work.manifests()[0]["cases"][0]["stopped_by"] == "signal"
    shown = json.loads(parexp("status", work.out, "--json", status=5).stdout)
    assert [task["state"] for task in shown] == ["stopped", "pending"]


def test_a_killed_rank_fails_the_sweep_and_the_next_run_goes_on_from_there(work):
    work.write_sweep(rounds=ENDLESS)
    process = work.start(work.command())
    work.await_rows()
    os.kill(ranks_of(process)[-1], signal.SIGKILL)
    assert process.wait(60) == Exit.FAILED
    (task,) = sweep_status(work.out)
    assert task.state == State.FAILED
    assert "ended by a signal" in task.reason
    assert task.log.is_file()

    process = work.start(work.command())
    work.await_rows(more_than=len(work.rows()))
    process.terminate()
    assert process.wait(60) == Exit.INCOMPLETE
    work.assert_each_round_once(1 + max(int(row["round"]) for row in work.rows()))


def test_a_hung_launch_is_ended_and_recorded(work):
    work.write_sweep(rounds=1)
    work.write_site(timeout=2, launcher_args=["sh", "-c", "echo $$ >>ranks; kill -STOP $$"])
    work.out.mkdir()
    (work.out / "ranks").touch()
    assert work.run() == Exit.FAILED
    assert "it hung" in sweep_status(work.out)[0].reason
    assert not any(map(alive, (work.out / "ranks").read_text().split()))


@pytest.mark.parametrize(("lost_lines", "lost_bytes"), [(0, 0), (0, 9), (2, 0), (2, 9)])
def test_a_round_that_a_crash_tore_is_measured_again(lost_lines, lost_bytes, work, quick_mpirun):
    work.write_sweep(rounds=3, ranks=1)
    assert work.run() == Exit.DONE
    attempt = work.out / TASK / "attempt-1"
    lines = (attempt / "samples.csv").read_text().splitlines(keepends=True)
    text = "".join(lines[: len(lines) - lost_lines])
    (attempt / "samples.csv").write_text(text[: len(text) - lost_bytes])
    (attempt / "manifest.json").write_text(json.dumps(work.manifests()[0] | {"finished": False}))
    (attempt / "outcome").unlink()
    assert "killed" in sweep_status(work.out)[0].reason

    assert work.run() == Exit.DONE
    work.assert_each_round_once(3)
    assert len(work.rows(f"{TASK}/attempt-2")) == (
        len(lines) // 3 if lost_lines + lost_bytes else 0
    )


def test_a_launch_that_fails_after_its_last_round_is_reported_but_not_repeated(work, mock):
    unfinish = """sed -i 's/"finished": true/"finished": false/' */*/attempt-1/manifest.json"""
    mock("mpirun", f'[[ $1 != --version ]] || exit 0; shift 4; "$@"; {unfinish}; exit 9')
    work.write_sweep(rounds=2, ranks=1)
    assert [work.run(), work.run()] == [Exit.FAILED, Exit.DONE]
    assert sweep_status(work.out)[0].reason.startswith("after its last round, exit status 9")
    work.assert_each_round_once(2)


def test_a_wrong_result_is_remembered_after_a_clean_attempt(work, quick_mpirun):
    work.write_sweep(rounds=1, ranks=1)
    assert work.run() == Exit.DONE
    (work.out / TASK / "attempt-1").rename(work.out / TASK / "attempt-2")
    (work.out / TASK / "attempt-1").mkdir()
    (work.out / TASK / "attempt-1/outcome").write_text("failed 3 1\n")
    assert work.run() == Exit.WRONG


def test_a_job_of_one_task_lends_all_its_cores_to_a_local_sweep(work, monkeypatch):
    job = {"JOBID": "7", "JOB_ID": "7", "JOB_NUM_NODES": "1", "NTASKS": "1", "TASKS_PER_NODE": "1"}
    for name, value in (job | {"NODELIST": os.uname().nodename}).items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    work.write_sweep(rounds=1)
    assert work.run() == Exit.DONE
    assert (len(work.manifests()[0]["ranks"]), work.manifests()[0]["slurm_job"]) == (2, "7")


def test_a_full_disk_fails_the_sweep_and_keeps_whole_rounds(namespaces, work):
    work.write_sweep(rounds=ENDLESS, ranks=1)
    work.out.mkdir()
    script = 'mount -t tmpfs -o size=128k none "$0" || exit 9; "$@"; s=$?; cp -r "$0" kept; exit $s'
    command = [*namespaces, "sh", "-c", script, work.out]
    failed = run([*command, *work.command()], status=1, cwd=work.folder)
    assert "disk is full" in failed.stderr or "No space left" in failed.stderr
    work.out = work.folder / "kept"
    work.assert_each_round_once(1 + int(work.rows()[-1]["round"]))


def test_text_from_a_site_file_stays_text(work):
    nasty = "a'b\"; touch gotcha; $(touch gotcha) `touch gotcha` \\"
    work.write_sweep(rounds=1, ranks=1)
    work.write_site(modules=[nasty])
    stand_in = {"BASH_FUNC_module%%": '() { printf "%s" "$2" >module-name; false; }'}
    assert "cannot load the module" in run(work.command(), status=1, env=stand_in).stderr
    assert (work.out / "module-name").read_text() == nasty

    site = load_site({"environment": {"SLURM_JOB_ID": nasty}})
    assert run_sweep(load_sweep(work.folder / "sweep.toml"), work.out, site=site) == Exit.DONE
    assert work.manifests()[0]["slurm_job"] == nasty


def test_a_dry_run_shows_scripts_and_core_hours_and_writes_nothing(tmp_path):
    loaded = load_sweep({"workload": "modexp", "bits": [64, 128], "ranks": 24, "seconds": 899})
    site = load_site({"cores_per_node": 16, "account": "a b", "max_submit": 1})
    shown = describe_sweep(loaded, tmp_path / "out", "slurm", site)
    for text in ("--nodes=2", "--array=0-0", "'--account=a b'", "--exclusive", "srun --mpi=pmix"):
        assert text in shown
    assert "16 core-hours" in shown  # two tasks of 15 minutes, on two whole nodes
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("file", sorted((ROOT / "jobs/sweeps").iterdir()), ids=lambda f: f.stem)
def test_the_shipped_sweeps_are_valid(file, tmp_path):
    assert "core-hours" in describe_sweep(load_sweep(file), tmp_path)


def test_a_terminal_gets_a_bar_with_the_time_left(work):
    work.write_sweep(rounds=2, ranks=1)
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(work.command(), stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert b"100%" in shown
    assert b" s left" in shown


@pytest.mark.parametrize("launched", [False, True])
def test_a_process_that_has_started_mpi_can_run_a_sweep(launched, work):
    pytest.importorskip("mpi4py")
    work.write_sweep(rounds=1)
    code = (
        "import sys; from mpi4py import MPI; from parexp.sweep import load_sweep, run_sweep;"
        "sys.exit(run_sweep(load_sweep(sys.argv[1]), sys.argv[2]))"
    )
    command = [sys.executable, "-c", code, work.folder / "sweep.toml", work.out]
    mpirun(1, *command) if launched else run(command)
    assert len(work.manifests()[0]["ranks"]) == 2
