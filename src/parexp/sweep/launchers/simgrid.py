"""The engine under SimGrid's SMPI: real computation, on a simulated cluster."""

import fcntl
import hashlib
import math
import os
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep.folder import JOBS, Folder, write_whole
from parexp.sweep.launchers.base import Starter
from parexp.sweep.machine import output_of, usable_cores
from parexp.sweep.platforms import MESSAGE_SETTINGS, Platform, read_platform
from parexp.sweep.tasks import Shape, Task

INSTALL_HINT = "Install SimGrid (Debian: libsimgrid-dev), or load its module"


def simulator_available() -> bool:
    """Whether the simulated engine can be built and run here."""
    return all(shutil.which(program) for program in ("smpicc", "smpirun", "make"))


def _build_folder() -> Path:
    """The usual build folder or, where that is read-only, one in the user's cache."""
    usual = paths.build_dir()
    if os.access(usual if usual.exists() else usual.parent, os.W_OK):
        return usual
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "parexp" / hashlib.sha256(os.fsencode(paths.project_root())).hexdigest()[:12]


def build_simulated_engine() -> Path:
    """Brings parexp-smpi up to date with the source."""
    root, build = paths.project_root(), _build_folder()
    program = build / "parexp-smpi"
    if not program.exists():
        print("Building the engine for SimGrid.", file=sys.stderr)
    build.mkdir(parents=True, exist_ok=True)
    # make cannot take a path with spaces, and a relative one seldom has any.
    target = build.relative_to(root) if build.is_relative_to(root) else build
    make = ["make", "-s", f"-j{usable_cores()}", "-C", str(root), "simgrid", f"BUILD={target}"]
    with (build / "simgrid.lock").open("w") as lock:
        with suppress(OSError):  # Lustre, for one, can be mounted without locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        output_of(make, timeout=1800)
    return program


def simulator_settings(speed: str, own: Collection[str] = ()) -> list[str]:
    """smpirun's options, where the usual host has this speed and the platform sets those `own`."""
    defaults = {name: value for name, value in MESSAGE_SETTINGS.items() if name not in own}
    settings = defaults | {
        "smpi/simulate-computation": "no",  # the engine charges its own work
        "smpi/host-speed": speed,
        "smpi/cpu-threshold": "0",  # or else charges below a microsecond are dropped
        "smpi/wtime": "0",  # reading the clock takes no step of the simulation
        "network/model": "CM02",  # latencies as the platform states them
    }
    return [
        *(f"--cfg={name}:{value}" for name, value in settings.items()),
        "--log=root.thresh:warning",
    ]


def simulator_environment() -> dict[str, str]:
    """Where the simulated engine keeps its operations' costs and finds the libraries.

    The simulator runs a copy of the engine, which cannot find anything beside itself.
    """
    usual = {
        "PAREXP_COSTS": _build_folder() / "simulated-costs",
        "PAREXP_PEERS": paths.build_dir() / "peers",
    }
    chosen = {name: os.environ.get(name, path) for name, path in usual.items()}
    return {name: str(path and Path(path).absolute()) for name, path in chosen.items()}


def _hostfile(shape: Shape) -> str:
    return f"hosts-{shape.nodes}-{shape.ranks}"


class Simgrid(Starter):
    """smpirun splits its arguments at spaces, so every file that it reads has a relative name."""

    unsafe_in_names = r"[,\s*?\[]"

    def _read(self, nodes: int) -> Platform:
        path = Path(self.site.platform or paths.jobs_dir() / "platforms/lara.xml")
        return read_platform(path, nodes, self.site.simulated_cores_per_node)

    @cached_property
    def _platform(self) -> Platform:
        return self._read(self.site.simulated_nodes)

    def _platform_for(self, shapes: Collection[Shape]) -> Platform:
        """The site's platform, with more nodes if one of the shapes needs them."""
        nodes = max(s.nodes or math.ceil(s.ranks / self._platform.cores) for s in shapes)
        return self._read(nodes) if nodes > len(self._platform.hosts) else self._platform

    def cores(self, nodes: int) -> int:
        return self._platform.cores * (nodes or len(self._platform.hosts))

    def charged_cores(self, shape: Shape) -> int:
        return 1

    def command(self, shape: Shape) -> list[str]:
        platform = self._platform_for([shape])
        if shape.threads > 1:
            raise InputError(
                "threads cannot be simulated: SimGrid does not time work in threads, and a thread "
                "that spins would hang it. Set threads = 1, or use --launcher local or slurm"
            )
        if shape.nodes and shape.ranks > self.cores(shape.nodes):
            raise InputError(
                f"{shape} do not fit simulated nodes of {platform.cores} cores. "
                "Raise `nodes`, or set `simulated_cores_per_node` in a site file"
            )
        return [
            *("smpirun", "-quiet", "-np", str(shape.ranks)),
            *("-platform", f"{JOBS}/platform.xml", "-hostfile", f"{JOBS}/{_hostfile(shape)}"),
            *simulator_settings(platform.speed, platform.settings),
            str(_build_folder() / "parexp-smpi"),
        ]

    def environment(self) -> dict[str, str]:
        return simulator_environment() | super().environment()

    def prepare(self, folder: Folder, tasks: list[Task]) -> None:
        if not simulator_available():
            raise ParexpError(f"the simulator needs smpicc, smpirun and make. {INSTALL_HINT}")
        build_simulated_engine()
        super().prepare(folder, tasks)
        shapes = {task.shape for task in tasks}
        platform = self._platform_for(shapes)
        write_whole(folder.jobs / "platform.xml", platform.text)
        for shape in shapes:
            nodes = [
                rank * shape.nodes // shape.ranks if shape.nodes else rank // platform.cores
                for rank in range(shape.ranks)
            ]
            hosts = "".join(f"{platform.hosts[node]}\n" for node in nodes)
            write_whole(folder.jobs / _hostfile(shape), hosts)
