"""One launch of `parexp-mpi bench` whose records are not kept."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from parexp import paths
from parexp.records.manifest import Manifest
from parexp.stats import summarize
from parexp.stats.summary import Summary
from parexp.sweep import child_environment
from parexp.sweep.launchers.simgrid import build_simulated_engine, simulator_settings

ENDLESS = "--precision 1e-9"  # so that only --seconds ends a case


def real(ranks: int) -> list[str]:
    """The command that starts the engine on so many cores."""
    return ["mpirun", "-n", str(ranks), "--bind-to", "core"] * (ranks > 1) + [str(paths.engine())]


def simulated(
    folder: Path, platform: str, hosts: str, own_settings: Sequence[str] = ()
) -> list[str]:
    """The command that starts two simulated ranks in a folder, which gets the platform's files."""
    (folder / "platform.xml").write_text(platform)
    (folder / "hosts").write_text(hosts)
    command = ["smpirun", "-quiet", "-np", "2", "-platform", "platform.xml", "-hostfile", "hosts"]
    return [*command, *simulator_settings("1Gf", own_settings), str(build_simulated_engine())]


def bench(
    engine: Sequence[str], flags: str, folder: Path | None = None, **variables: str
) -> Summary:
    """The statistics of a launch in a folder. No library races."""
    with TemporaryDirectory(dir=folder) as out:
        near = Path(out).name if folder else out  # smpirun splits its arguments at spaces
        command = [*engine, "bench", *flags.split(), "--libraries", "none", "--out", near]
        environment = child_environment() | variables
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            print(f"{' '.join(command)} failed:\n{done.stderr}", file=sys.stderr)
            sys.exit(done.returncode)
        return summarize(out)


def any_manifest() -> Manifest:
    """A manifest from here, which describes the machine, the build and the libraries."""
    return bench(real(1), "modmul --bits 64 --rounds 1").run.launches[0].manifest
