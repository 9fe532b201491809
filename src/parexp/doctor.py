"""Checks of what a trustworthy measurement needs, each with its remedy."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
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


def _judged(check: str, sound: object, detail: str, remedy: str) -> Finding:
    """One that is ok or a warning."""
    return Finding(check, "ok", detail) if sound else Finding(check, "warning", detail, remedy)


def check_build() -> Finding:
    try:
        version = machine.output_of([paths.engine(), "--version"]).strip().splitlines()[0]
    except ParexpError as error:
        return Finding("build", "problem", str(error), _REBUILD)
    if __version__ not in version:
        return Finding("build", "problem", f"{version} beside parexp {__version__}", _REBUILD)
    return Finding("build", "ok", f"{version} at {paths.engine()}")


def judge_libraries(listed: list[str], missing: list[str]) -> Iterator[Finding]:
    """Looks at the libraries that the engine lists, and at the stronger ones that it lacks."""
    absent = " and ".join(name for name in ("openssl", "libsecp256k1") if name not in listed)
    detail = f"built without {absent}" if absent else ", ".join(listed)
    remedy = "Install libssl-dev and libsecp256k1-dev, then `make`"
    yield _judged("libraries", not absent, detail, remedy)
    if missing:
        detail = f"stronger on this processor, and not installed: {'; '.join(missing)}"
        remedy = f"Run `make peers` in {paths.project_root()}"
        yield Finding("stronger libraries", "warning", detail, remedy)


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
    differ = "the versions differ: " * (len(releases) > 1)
    return _judged("launcher", not differ, differ + detail, _REBUILD)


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
    remedy = "A speedup needs two. Allow more CPUs, or use --launcher simgrid"
    yield _judged(
        "cores", cores > 1, f"{cores} usable of {os.cpu_count()} hardware threads", remedy
    )
    remedy = "Stop other work, or measure on an exclusive node"
    yield _judged("load", load <= max(1, cores / 4), f"the load average is {load:.1f}", remedy)


def check_clock(system: Path = Path("/sys/devices/system")) -> Iterator[Finding]:
    """The clock's source, and the governors that set the processor's own."""
    setting = system / "clocksource/clocksource0/current_clocksource"
    source = machine.read_setting(setting)
    slow = ", which is slow or coarse" * (source in _SLOW_CLOCKS)
    remedy = f"If the processor's counter is stable, as root: echo tsc > {setting}"
    yield _judged("clock", not slow, f"the source is {source or 'not shown'}{slow}", remedy)
    governors = set(
        map(machine.read_setting, system.glob("cpu/cpu[0-9]*/cpufreq/scaling_governor"))
    )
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


def check_slurm(site: Site) -> Iterator[Finding]:
    """Slurm is a must only when a site file names a partition or account."""
    needed = site.partition or site.account
    if not shutil.which("sbatch"):
        if needed:
            yield Finding("slurm", "problem", "sbatch is missing", "Run this on a login node")
        else:
            yield Finding("slurm", "ok", "not installed; only --launcher slurm needs it")
        return
    try:
        faults = list(_slurm_faults(site))
    except ParexpError as error:
        remedy = "Only --launcher slurm needs it. Check SLURM_CONF, or try scripts/private-slurm"
        faults = [(f"no controller answers: {str(error).splitlines()[-1]}", remedy)]
    for detail, remedy in faults:
        yield Finding("slurm", "problem" if needed else "warning", detail, remedy)
    if not faults:
        yield Finding("slurm", "ok", "the controller answers, and the launcher is offered")


def examine(site: Site) -> Iterator[Finding]:
    """Every finding, as it is made. The libraries and the launcher need a sound build."""
    yield (build := check_build())
    if build.level == "ok":
        listed = [library["name"] for library in machine.offer("peers")]
        yield from judge_libraries(listed, machine.missing_libraries())
    yield from check_cores()
    yield from check_clock()
    yield from check_launcher(site) if build.level == "ok" else ()
    yield from check_slurm(site)
    found = simulator_available()
    detail = "SimGrid is installed" if found else "--launcher simgrid will not work"
    yield _judged("simulator", found, detail, INSTALL_HINT)
