"""Checks of what a trustworthy measurement needs, each with its remedy."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from parexp import __version__, paths
from parexp.errors import ParexpError
from parexp.sweep import machine
from parexp.sweep.launchers.local import Local
from parexp.sweep.launchers.simgrid import INSTALL_HINT, simulator_available
from parexp.sweep.settings import suggestion
from parexp.sweep.site import Site
from parexp.sweep.tasks import Shape

_SLOW_CLOCKS = ("hpet", "acpi_pm", "jiffies", "refined-jiffies")
_REBUILD = "Load the modules that you will run with, then `make clean setup`"


@dataclass(frozen=True)
class Finding:
    """A `problem` keeps parexp from running. A `warning` makes its timings worse or fewer."""

    check: str
    level: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""


def check_build() -> Iterator[Finding]:
    try:
        engine = paths.engine()
        version = machine.output_of([engine, "--version"]).strip().splitlines()[0]
        peers = [peer["name"] for peer in machine.engine_listing()["peers"]]
        missing = machine.output_of([engine, "list", "--missing-peers"]).splitlines()
    except ParexpError as error:
        yield Finding("build", "problem", str(error), _REBUILD)
        return
    if __version__ in version:
        yield Finding("build", "ok", f"{version} at {engine}")
    else:
        yield Finding("build", "problem", f"{version} beside parexp {__version__}", _REBUILD)
    yield from judge_peers(peers, missing)


def judge_peers(peers: list[str], missing: list[str]) -> Iterator[Finding]:
    """Looks at the libraries that the engine lists, and at the stronger ones that it lacks."""
    if absent := [name for name in ("openssl", "libsecp256k1") if name not in peers]:
        remedy = "Install libssl-dev and libsecp256k1-dev, then `make`"
        yield Finding("peers", "warning", f"built without {' and '.join(absent)}", remedy)
    else:
        yield Finding("peers", "ok", ", ".join(peers))
    if missing:
        detail = f"stronger on this processor, and not installed: {'; '.join(missing)}"
        remedy = f"Run `make peers` in {paths.project_root()}"
        yield Finding("stronger peers", "warning", detail, remedy)


def _trial(site: Site, ranks: int) -> Any:
    """The manifest of one round, launched as a local sweep would launch it."""
    local = Local(site if site.launcher == "mpirun" else Site(binding=site.binding))
    with tempfile.TemporaryDirectory() as folder:
        bench = ["bench", "modexp", "--bits", "256", "--rounds", "1", "--out", folder]
        machine.output_of([*local.command(Shape(0, ranks, 1)), *bench], 60, **local.environment())
        return json.loads((Path(folder) / "manifest.json").read_bytes())


def judge_match(launcher: str, library: str) -> Finding:
    """Compares the version texts of mpirun and of the engine's MPI library."""
    first = launcher.strip().splitlines()[0]
    detail = f"{first}; the engine uses {library.split(',')[0]}"
    if machine.is_open_mpi(launcher) != machine.is_open_mpi(library):
        return Finding("launcher", "problem", detail, _REBUILD)
    releases = {tuple(re.findall(r"\d+\.\d+", text)[:1]) for text in (launcher, library)}
    if len(releases) > 1:
        return Finding("launcher", "warning", f"the versions differ: {detail}", _REBUILD)
    return Finding("launcher", "ok", detail)


def judge_binding(bindings: list[str]) -> Finding:
    """Looks at the CPUs that a trial's ranks were given."""
    if len(set(bindings)) == len(bindings):
        return Finding("binding", "ok", f"ranks got the CPUs {' and '.join(bindings)}")
    remedy = 'Use binding = "cores", and run outside taskset; a container needs --cpuset-cpus'
    return Finding("binding", "warning", f"ranks share the CPUs {bindings[0]}", remedy)


def check_launcher(site: Site) -> Iterator[Finding]:
    try:
        version = machine.mpirun_version()
    except ParexpError as error:
        under_srun = shutil.which("srun") and site.launcher == "srun"
        remedy = "Local sweeps need the mpirun of the MPI that the engine was built with"
        yield Finding("launcher", "warning" if under_srun else "problem", str(error), remedy)
        return
    try:
        manifest = _trial(site, ranks=2)
    except (ParexpError, OSError) as error:
        remedy = f"mpirun and mpicc must come from one MPI. {_REBUILD}"
        yield Finding("launcher", "problem", f"a trial on two ranks failed: {error}", remedy)
        return
    yield judge_match(version, manifest["mpi"])
    if machine.usable_cores() > 1:
        yield judge_binding([str(rank["binding"]) for rank in manifest["ranks"]])


def check_cores() -> Iterator[Finding]:
    cores, load = machine.usable_cores(), os.getloadavg()[0]
    detail = f"{cores} usable of {os.cpu_count()} hardware threads"
    if cores > 1:
        yield Finding("cores", "ok", detail)
    else:
        remedy = "A speedup needs two. Allow more CPUs, or use --launcher simgrid"
        yield Finding("cores", "warning", detail, remedy)
    if load > max(1, cores / 4):
        remedy = "Stop other work, or measure on an exclusive node"
        yield Finding("load", "warning", f"the load average is {load:.1f}", remedy)
    else:
        yield Finding("load", "ok", f"the load average is {load:.1f}")


def check_clock(system: Path = Path("/sys/devices/system")) -> Iterator[Finding]:
    setting = system / "clocksource/clocksource0/current_clocksource"
    source = machine.read_setting(setting)
    if source in _SLOW_CLOCKS:
        remedy = f"If the processor's counter is stable, as root: echo tsc > {setting}"
        yield Finding("clock", "warning", f"the source {source} is slow or coarse", remedy)
    else:
        yield Finding("clock", "ok", f"the source is {source or 'not shown'}")


def check_governor(system: Path = Path("/sys/devices/system")) -> Iterator[Finding]:
    files = system.glob("cpu/cpu[0-9]*/cpufreq/scaling_governor")
    governors = {machine.read_setting(file) for file in files}
    if scaling := sorted(governors - {"performance"}):
        remedy = "As root: cpupower frequency-set -g performance. On Slurm: --cpu-freq=Performance"
        yield Finding("governor", "warning", f"{', '.join(scaling)} varies the speed", remedy)
    else:
        yield Finding("governor", "ok", "performance" if governors else "not shown by this machine")


def _slurm_faults(site: Site) -> Iterator[tuple[str, str]]:
    partitions = machine.output_of(["sinfo", "--noheader", "--all", "--format=%R"], 20).split()
    for name in filter(None, site.partition.split(",")):
        if name not in partitions:
            yield f"there is no partition {name!r}", suggestion(name, partitions)
    if site.launcher == "srun":
        offered = machine.output_of(["sh", "-c", "srun --mpi=list 2>&1"], 20)
        if site.mpi not in re.findall(r"\w+", offered):
            yield f"srun lacks --mpi={site.mpi}", 'Set launcher = "mpirun" in the site file'


def check_slurm(site: Site | None) -> Iterator[Finding]:
    """Slurm is a must only when a site file names a partition or account."""
    needed = site is not None and bool(site.partition or site.account)
    if not shutil.which("sbatch"):
        if needed:
            yield Finding("slurm", "problem", "sbatch is missing", "Run this on a login node")
        else:
            yield Finding("slurm", "ok", "not installed; only --launcher slurm needs it")
        return
    try:
        faults = list(_slurm_faults(site or Site()))
    except ParexpError as error:
        remedy = "Only --launcher slurm needs it. Check SLURM_CONF, or try scripts/private-slurm"
        faults = [(f"no controller answers: {str(error).splitlines()[-1]}", remedy)]
    for detail, remedy in faults:
        yield Finding("slurm", "problem" if needed else "warning", detail, remedy)
    if not faults:
        yield Finding("slurm", "ok", "the controller answers, and the launcher is offered")


def check_simulator() -> Iterator[Finding]:
    if simulator_available():
        yield Finding("simulator", "ok", "SimGrid is installed")
    else:
        yield Finding("simulator", "warning", "--launcher simgrid will not work", INSTALL_HINT)


def examine(site: Site | None = None) -> Iterator[Finding]:
    """Every finding, as it is made. The launcher is tried only on a sound build."""
    build = list(check_build())
    yield from build
    checks: list[Callable[[], Iterator[Finding]]] = [check_cores, check_clock, check_governor]
    if build[0].level == "ok":
        checks.append(lambda: check_launcher(site or Site()))
    for check in (*checks, lambda: check_slurm(site), check_simulator):
        yield from check()
