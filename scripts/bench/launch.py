"""One launch of `parexp-mpi bench` whose records are not kept."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from parexp import paths
from parexp.records.manifest import Manifest
from parexp.stats import summarize
from parexp.stats.summary import Summary
from parexp.sweep import child_environment
from parexp.sweep.launchers import simgrid

ENDLESS = "--precision 1e-9"  # so that only --seconds ends a case
RELEASE_TREE = paths.build_dir() / "release"  # version 0.1.0, which `make bench` builds
_simulated_engine = cache(simgrid.build_simulated_engine)


def _simulator(folder: Path, platform: str, ranks: int) -> list[str]:
    """The command for a folder that gets the platform. Ranks take its hosts, or share one node."""
    hosts = re.findall(r'<host id="(.+?)"', platform) or ["node1"] * ranks
    (folder / "platform.xml").write_text(platform)
    (folder / "hosts").write_text("\n".join([*hosts, ""]))
    command = f"smpirun -quiet -np {ranks} -platform platform.xml -hostfile hosts".split()
    settings = simgrid.simulator_settings("1Gf", re.findall(r'<prop id="(.+?)"', platform))
    return [*command, *settings, str(_simulated_engine())]


def bench(flags: str, ranks: int = 1, platform: str = "", **variables: str) -> Summary:
    """The statistics of a launch on real cores, or on a simulated platform. No library races."""
    real = ["mpirun", "-n", str(ranks), "--bind-to", "core"] * (ranks > 1) + [str(paths.engine())]
    with TemporaryDirectory() as folder:
        engine = _simulator(Path(folder), platform, ranks) if platform else real
        command = [*engine, "bench", *flags.split(), "--libraries", "none", "--out", "records"]
        environment = child_environment() | variables
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            print(f"{' '.join(command)} failed:\n{done.stderr}", file=sys.stderr)
            sys.exit(done.returncode)
        return summarize(Path(folder, "records"))


def any_manifest(ranks: int = 1) -> Manifest:
    """A manifest from here, which describes the machine, the build and the libraries."""
    return bench("modexp --bits 256 --rounds 1", ranks).run.launches[0].manifest
