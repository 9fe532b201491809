"""What this machine offers: its cores, its MPI launcher and the engine's names."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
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


def narrowed_by_affinity() -> bool:
    """Whether taskset or a launcher restricts this process. mpirun's binding would escape that."""
    own = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, range(max(os.cpu_count() or 1, max(own) + 1)))
    widest = os.sched_getaffinity(0)
    if widest != own:
        os.sched_setaffinity(0, own)
    return widest != own


def _control_groups(proc: Path, mounts: Path) -> Iterator[Path]:
    """The folders of this process's CPU control group and of all above it, in cgroup v1 and v2."""
    for line in read_setting(proc / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            top, below = mounts / ("cpu" if controllers else ""), Path(group).parts[1:]
            while below and not top.joinpath(*below).exists():
                below = below[1:]  # a container's mount may start at its own group
            yield from (top.joinpath(*below[:depth]) for depth in range(len(below) + 1))


def cpu_quota(proc: Path = Path("/proc/self"), mounts: Path = Path("/sys/fs/cgroup")) -> int | None:
    """The whole cores that the tightest CPU quota over this process pays for, if there is one."""
    quotas = []
    for group in _control_groups(proc, mounts):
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
        for cpu in os.sched_getaffinity(0)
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


def binding_options(version: str, threads: int, bound: bool) -> list[str]:
    """Gives neighbouring ranks neighbouring cores, `threads` each, or leaves them all unbound.

    `version` is what `mpirun --version` prints. Left alone, a rank's threads would share one core.
    """
    if is_open_mpi(version):
        spread = ["--map-by", f"slot:PE={threads}"]
        return [*spread, "--bind-to", "core"] if bound else ["--bind-to", "none"]
    if re.search(r"(?m)^(mpiexec|mpirun|aprun) version \d", version):  # HPE's PALS
        return ["--cpu-bind", "depth", "--depth", str(threads)] if bound else ["--cpu-bind", "none"]
    if "Intel(R) MPI" in version:
        # A numbered domain counts hardware threads, so threaded ranks share the node out instead.
        domain = ["-genv", "I_MPI_PIN_DOMAIN", "core" if threads == 1 else "auto:compact"]
        order = ["-genv", "I_MPI_PIN_ORDER", "compact"]
        return [*domain, *order] if bound else ["-genv", "I_MPI_PIN", "off"]
    return ["-bind-to", f"core:{threads}" if bound else "none"]  # MPICH's Hydra


@cache
def _listing(engine: Path) -> Any:
    return json.loads(output_of([engine, "list", "--json", "--all"]))


def offer(key: str) -> Any:
    """A part of the engine's listing, such as its `limits`, or its names for `split`.

    The engine is asked when a sweep is first checked, so analysis needs none.
    """
    return _listing(paths.engine())[key]


def missing_libraries() -> list[str]:
    """The optional libraries that would be stronger rivals here."""
    return output_of([paths.engine(), "list", "--missing-peers"]).splitlines()
