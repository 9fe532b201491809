"""What other sites' Slurm, MPI, disks and control groups do, played by mocks."""

import json
import os
import shutil
import signal

import pytest
from support import ROOT, mpirun, run

from parexp import paths
from parexp.errors import Exit, InputError, ParexpError
from parexp.sweep import (
    State,
    child_environment,
    describe_sweep,
    load_site,
    load_sweep,
    machine,
    sweep_status,
)

SRUN = 'while [[ $1 == -* ]]; do shift; done; exec "$@"'
# Notes the job's name, and answers as a site with a banner and several clusters does.
SBATCH = """
for word; do [[ $word != --job-name=* ]] || name=${word#*=}; done
echo "$name" >>"$QUEUE"
printf 'Welcome; 2 notices\\n4711;beta\\nYour budget:\\n'"""
SQUEUE = """
[[ " $* " == *" --clusters=beta "* ]] || exit 0
echo "CLUSTER: beta"
sed "s/$/|0|4711_0|${STATE:-PENDING}|None/" "$QUEUE" 2>/dev/null || true"""


@pytest.fixture
def queue(mock, work, monkeypatch):
    """The file that lists the jobs of a Slurm that runs none."""
    monkeypatch.setenv("QUEUE", str(work.folder / "queue"))
    for name, code in {"sbatch": SBATCH, "squeue": SQUEUE, "srun": SRUN}.items():
        mock(name, code)
    work.write_sweep(ranks=1, rounds=2)
    return work.folder / "queue"


def test_a_job_on_another_cluster_is_followed_there(queue, work, capsys):
    for _ in range(2):
        assert work.run("slurm", wait=False) == Exit.DONE
    assert "Submitted job 4711 on cluster beta: 1 task" in capsys.readouterr().err
    assert len(queue.read_text().split()) == 1
    assert sweep_status(work.out)[0].reason == "job 4711_0: None"


@pytest.mark.parametrize("words", [["--clusters=beta"], ["-Mbeta"]])
def test_a_job_is_found_though_sbatch_timed_out(words, queue, mock, work):
    mock("sbatch", f"{SBATCH} >/dev/null; echo 'Socket timed out' >&2; exit 1")
    work.write_site(sbatch_args=words, max_submit=1)
    with pytest.raises(ParexpError, match="timed out"):
        work.run("slurm", wait=False)
    assert work.run("slurm", wait=False) == Exit.DONE
    assert len(queue.read_text().split()) == 1


def test_a_time_out_of_squeue_is_no_empty_queue(queue, mock, work):
    work.run("slurm", wait=False)
    mock("squeue", "echo 'slurm_load_jobs error: Socket timed out on send/recv operation' >&2")
    with pytest.raises(ParexpError, match="cannot tell which jobs are queued"):
        work.run("slurm", wait=False)
    assert len(queue.read_text().split()) == 1


def test_a_damaged_record_of_a_submission_is_named(queue, work):
    work.run("slurm", wait=False)
    (work.out / "_jobs/array-1.json").write_text('[["mod')
    for command in (lambda: work.run("slurm"), lambda: sweep_status(work.out)):
        with pytest.raises(InputError, match=r"array-1\.json is damaged"):
            command()


def test_files_that_appear_late_are_waited_for(queue, mock, work, monkeypatch):
    work.run("slurm", wait=False)
    monkeypatch.setenv("STATE", "COMPLETED")
    (task,) = sweep_status(work.out)
    assert task.state is State.PENDING and "cannot be seen here yet" in task.reason

    # The job's files appear only once squeue has called it completed three times.
    monkeypatch.setenv("SCRIPT", str(work.out / "_jobs/array-2.sh"))
    appear = '[[ $(wc -l <"$QUEUE.asked") != 3 ]] || bash "$SCRIPT" 0'
    mock("squeue", f'{SQUEUE}\n[[ -e $SCRIPT ]] || exit 0; echo >>"$QUEUE.asked"; {appear}')
    assert work.run("slurm", wait=True) == Exit.DONE


def test_an_upgrade_leaves_a_queued_job_its_own_code(queue, work, monkeypatch, tmp_path):
    work.run("slurm", wait=False)
    shutil.copytree(paths.jobs_dir(), tmp_path / "jobs")
    (tmp_path / "jobs/lib/task.sh").write_text("exit 9\n")
    monkeypatch.setattr(paths, "jobs_dir", lambda: tmp_path / "jobs")
    queue.unlink()
    work.run("slurm", wait=False)
    run(["bash", work.out / "_jobs/array-1.sh", 0])


def script_for(site, tmp_path, launcher="slurm", **keys):
    sweep = load_sweep({"workload": "modexp", "bits": 64, "ranks": 2} | keys)
    return describe_sweep(sweep, tmp_path / "out", launcher, load_site(site))


@pytest.mark.parametrize(
    ("site", "expected"),
    [
        ({}, "block:block"),
        ({"distribution": "cyclic"}, "cyclic"),
        ({"sbatch_args": "--distribution=cyclic"}, "cyclic"),
        ({"launcher_args": ["-m", "cyclic"]}, "cyclic"),
        ({"environment": {"SLURM_DISTRIBUTION": "cyclic"}}, "cyclic"),
        ({"distribution": ""}, None),
        ({"launcher": "mpirun", "launcher_args": ["-mca", "pml", "ucx"]}, "block:block"),
    ],
)
def test_neighbouring_ranks_share_a_socket_unless_the_site_says_otherwise(
    site, expected, mock, tmp_path
):
    mock("sinfo", "exit 1")
    for line in script_for(site, tmp_path).splitlines():
        if line.startswith(("# sbatch", "px_command=(srun")):
            given = {w.partition("=")[2] for w in line.split() if w.startswith("--distribution=")}
            assert given == ({expected} - {None})


@pytest.mark.parametrize(
    ("node", "cores"),
    [
        ("CoresPerSocket=32 CPUTot=128 Sockets=2 CoreSpecCount=4 ThreadsPerCore=2", 60),
        ("CoresPerSocket=32 CPUEfctv=124 CPUTot=128 Sockets=2 CPUSpecList=0-3", 62),
        ("CoresPerSocket=32 CPUEfctv=64 CPUTot=64 Sockets=2 ThreadsPerCore=2", 64),
    ],
)
def test_reserved_cores_are_not_counted(node, cores, mock, tmp_path):
    mock("sinfo", "echo 'batch*|n1'")
    mock("scontrol", f"echo 'NodeName=n1 {node} Comment=was Sockets=9'")
    assert f"--ntasks={cores} " in script_for({}, tmp_path, ranks="cores")
    assert f"--ntasks={cores} " in run_shipped("nodes", "128", mock, tmp_path)


def run_shipped(name, tasks_per_node, mock, tmp_path):
    """What a shipped script gives srun, in a job that lacks SLURM_NTASKS."""
    mock("srun", 'echo "$@"')
    job = {"JOB_ID": "1", "JOB_NODELIST": "n1", "TASKS_PER_NODE": tasks_per_node}
    variables = {f"SLURM_{key}": value for key, value in job.items()} | {"PAREXP_HOME": str(ROOT)}
    return run(["bash", ROOT / f"jobs/{name}.sbatch"], env=variables, cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["modexp", "kp"])
def test_a_shipped_script_counts_its_tasks_without_slurm_ntasks(name, mock, tmp_path):
    said = run_shipped(name, "16(x2),8", mock, tmp_path)
    assert "--ranks 1..40 " in said and "--distribution=block:block" in said


@pytest.mark.parametrize(
    ("version", "options"),
    [
        ("mpirun (Open MPI) 4.1.4", "--map-by slot:PE=1 --bind-to core"),
        ("HYDRA build details:", "-bind-to core:1"),
        ("mpiexec version 1.8.0 revision 5", "--cpu-bind depth --depth 1"),
        ("Intel(R) MPI Library for Linux* OS", "-genv I_MPI_PIN_DOMAIN core"),
    ],
)
def test_each_mpirun_gets_its_own_binding_options(version, options, mock, tmp_path):
    mock("mpirun", f"echo '{version}'")
    mock("sinfo", "exit 1")
    assert f"mpirun -n 2 {options} " in script_for({"launcher": "mpirun"}, tmp_path)


@pytest.mark.parametrize("command", ["bench", "nodes"])
def test_a_launcher_that_passes_on_no_signal_is_stopped_in_good_order(command, mock, work):
    mock("deaf", '"$@" & wait $!')
    flags = "modexp --bits 64 --rounds 10000000" if command == "bench" else "--seconds 900"
    script = f'cd "$1"; source "$PAREXP_HOME/jobs/lib/launch.sh"; run_engine {command} {flags}'
    variables = [f"PAREXP_HOME={ROOT}", "PAREXP_LAUNCHER=deaf"]
    job = work.start(["env", *variables, "bash", "-c", f"{script} --out out", "-", work.folder])
    assert any("recording to" in line for line in job.stderr)
    job.send_signal(signal.SIGUSR1)
    assert job.wait(180) == Exit.INCOMPLETE
    assert "signal" in json.loads((work.folder / "out/manifest.json").read_text())["error"]
    assert not list(work.folder.glob(".parexp-stop*"))


SITE = {"OPAL_PREFIX": "/opt/mpi", "OMPI_MCA_mtl": "ofi", "PMIX_MCA_psec": "none", "PRTE_MCA_a": ""}


@pytest.mark.parametrize(
    "rank",
    [
        "OMPI_COMM_WORLD_RANK",
        "PMIX_RANK",
        "PMI_RANK",
        "PALS_RANKID",
        "ALPS_APP_PE",
        "SLURM_STEP_ID",
    ],
)
def test_a_rank_hands_on_the_settings_of_its_site_but_not_its_rank(rank, monkeypatch):
    for name, value in (SITE | {rank: "0"}).items():
        monkeypatch.setenv(name, value)
    assert SITE.items() <= child_environment().items()
    assert rank not in child_environment()


def test_nothing_that_names_a_real_launch_is_handed_on(monkeypatch):
    said = mpirun(1, "env", "-0").stdout
    for name, _, value in (entry.partition("=") for entry in said.split("\0") if entry):
        monkeypatch.setenv(name, value)
    job = os.environ.get("PMIX_NAMESPACE") or os.environ["PMI_FD"]
    addresses = {name for name, value in child_environment().items() if "tcp://" in value}
    assert not addresses and (len(job) < 5 or job not in str(child_environment()))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("root", "limited"), [("/", "slurm"), ("/", "slurm/job"), ("/slurm", "")])
def test_a_quota_is_found_on_any_control_group_above(version, root, limited, tmp_path):
    mounts = tmp_path / "mounts"
    mount, controllers = (mounts, "") if version == 2 else (mounts / "cpu", "cpu,cpuacct")
    (mount / "slurm/job".removeprefix(root[1:]).lstrip("/")).mkdir(parents=True)
    (tmp_path / "cgroup").write_text(f"5:memory:/other\n4:{controllers}:/slurm/job\n")
    (mount / "cpu.max").write_text("max 100000\n" if version == 2 else "")
    assert machine.cpu_quota(tmp_path, mounts) is None
    if version == 2:
        (mount / limited / "cpu.max").write_text("350000 100000\n")
    else:
        (mount / limited / "cpu.cfs_quota_us").write_text("350000\n")
        (mount / limited / "cpu.cfs_period_us").write_text("100000\n")
    assert machine.cpu_quota(tmp_path, mounts) == 3
