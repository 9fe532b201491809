"""What this machine offers: its cores, its MPI launcher and the engine's names."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from parexp import paths
from parexp.errors import ParexpError
from parexp.sweep.environment import for_this_machine


def run_command(
    command: Sequence[str | Path], environment: dict[str, str], timeout: float = 60
) -> subprocess.CompletedProcess[str]:
    """A command that has succeeded. Its failure is a ParexpError with what it said."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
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
    return done


def output_of(command: Sequence[str | Path], timeout: float = 60, **variables: str) -> str:
    """The standard output of a command on this machine, with some more variables set."""
    return run_command(command, for_this_machine() | variables, timeout).stdout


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


def _control_groups(proc: Path) -> Iterator[Path]:
    """The folders of this process's CPU control group and of all above it, in cgroup v1 and v2."""
    memberships = [line.split(":", 2) for line in read_setting(proc / "cgroup").splitlines()]
    for mount in read_setting(proc / "mountinfo").splitlines():
        root, point = mount.split()[3:5]
        kind, *_, options = mount.partition(" - ")[2].split()
        for _, controllers, group in memberships:
            v1 = kind == "cgroup" and "cpu" in {*options.split(",")} & {*controllers.split(",")}
            if v1 or (kind == "cgroup2" and not controllers):
                below = (
                    Path(group).relative_to(root) if Path(group).is_relative_to(root) else Path()
                )
                yield from (Path(point) / folder for folder in (below, *below.parents))


def cpu_quota(proc: Path = Path("/proc/self")) -> int | None:
    """The whole cores that the tightest CPU quota over this process pays for, if there is one."""
    quotas = []
    for group in _control_groups(proc):
        allowed, period = read_setting(group / "cpu.max").split() or [
            read_setting(group / f"cpu.cfs_{name}_us") for name in ("quota", "period")
        ]
        if allowed.isdecimal():
            quotas.append(max(1, int(allowed) // int(period)))
    return min(quotas, default=None)


def physical_cores() -> int:
    """The physical cores that this process may run on."""
    cores = {
        read_setting(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") or cpu
        for cpu in allowed_cpus()
    }
    return len(cores)


def usable_cores() -> int:
    """The physical cores that this process may use, within its affinity and CPU quota."""
    cores = physical_cores()
    return min(cores, cpu_quota() or cores)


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


def engine_listing(*flags: str) -> dict[str, Any]:
    """`parexp-mpi list --json`: schedules, recodings, kernels, coords, curves and peers."""
    return dict(json.loads(output_of([paths.engine(), "list", "--json", *flags])))
