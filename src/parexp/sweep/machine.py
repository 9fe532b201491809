"""What this machine offers: its cores, its MPI launcher and the engine's names."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from parexp import paths
from parexp.errors import ParexpError

# A launcher marks its ranks with one of these, and describes their job with the prefixes.
_RANK_MARKS = ("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK")
_JOB_PREFIXES = ("OMPI_", "OPAL_", "ORTE_", "PRTE_", "PMIX_", "PMI_", "HYDI_", "SLURM_STEP_")


def child_environment() -> dict[str, str]:
    """The environment in which mpirun can start, even if this process is a rank of an MPI job.

    Pass it explicitly: MPI_Init sets variables that `os.environ` does not see, and a child that
    inherited them would exit in silence.
    """
    environment = dict(os.environ)
    if any(mark in environment for mark in _RANK_MARKS):
        environment = {k: v for k, v in environment.items() if not k.startswith(_JOB_PREFIXES)}
    # The MPI of PyPI puts its programs beside Python's, where no PATH need lead.
    beside = Path(sys.executable).parent
    if not shutil.which("mpirun") and (beside / "mpirun").exists():
        environment["PATH"] = f"{environment.get('PATH', os.defpath)}{os.pathsep}{beside}"
    if os.geteuid() == 0:
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return environment


def output_of(command: Sequence[str | Path], timeout: float = 60, **variables: str) -> str:
    """A command's standard output. Its failure is a ParexpError with what it said."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=child_environment() | variables,
            timeout=timeout,
            start_new_session=True,
        )
    except OSError as error:
        raise ParexpError(f"cannot run {name}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ParexpError(f"{name} did not answer within {timeout:g} s") from None
    if done.returncode != 0:
        said = (done.stderr.strip() or done.stdout.strip())[-1500:]
        raise ParexpError(f"{name} failed: {said or f'exit status {done.returncode}'}")
    return done.stdout


def read_setting(path: str | Path) -> str:
    """A small file of /sys or /proc; empty where there is none."""
    try:
        return Path(path).read_text().strip()
    except OSError:
        return ""


def allowed_cpus() -> set[int]:
    """The hardware threads that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def narrowed_by_affinity() -> bool:
    """Whether taskset or a launcher restricts this process. mpirun's binding would escape that."""
    if not hasattr(os, "sched_setaffinity"):
        return False
    own = allowed_cpus()
    with suppress(OSError):
        os.sched_setaffinity(0, range(max(os.cpu_count() or 1, max(own) + 1)))
    widest = allowed_cpus()
    if widest != own:
        os.sched_setaffinity(0, own)
    return widest != own


def _quota() -> int | None:
    """The whole cores that a container's CPU quota pays for."""
    words = read_setting("/sys/fs/cgroup/cpu.max").split() or [
        read_setting(f"/sys/fs/cgroup/cpu/cpu.cfs_{name}_us") for name in ("quota", "period")
    ]
    return max(1, int(words[0]) // int(words[1])) if words[0].isdecimal() else None


def usable_cores() -> int:
    """The physical cores that this process may use, within its affinity and CPU quota."""
    cores = {
        read_setting(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") or cpu
        for cpu in allowed_cpus()
    }
    return min(len(cores), _quota() or len(cores))


def mpirun_version() -> str:
    """What `mpirun --version` prints."""
    try:
        return output_of(["mpirun", "--version"])
    except ParexpError as error:
        raise ParexpError(
            f"{error}. Load your MPI module, or install Open MPI (Debian: openmpi-bin)"
        ) from None


def is_open_mpi(version: str) -> bool:
    """Whether a launcher's or library's version text is Open MPI's."""
    return "Open MPI" in version or "OpenRTE" in version


def engine_listing() -> dict[str, list[dict[str, Any]]]:
    """`parexp-mpi list --json`: schedules, recodings, kernels, coords, curves and peers."""
    return dict(json.loads(output_of([paths.engine(), "list", "--json"])))
