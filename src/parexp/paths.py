"""Where the engine and the shipped job files are, in a checkout or an installed package."""

import os
from pathlib import Path

from parexp.errors import ParexpError

PACKAGE = Path(__file__).resolve().parent


def project_root() -> Path:
    """The folder that holds jobs/ and the engine's source and Makefile."""
    installed = PACKAGE / "_project"
    return installed if installed.is_dir() else PACKAGE.parents[1]


def jobs_dir() -> Path:
    """The shipped sbatch scripts, sweep and site files and simulated platforms."""
    return project_root() / "jobs"


def build_dir() -> Path:
    """The folder of `parexp-mpi` and `libparexp.so`; PAREXP_BUILD overrides it."""
    return Path(os.environ.get("PAREXP_BUILD") or project_root() / "build").resolve()


def engine() -> Path:
    """The `parexp-mpi` program."""
    built = build_dir() / "parexp-mpi"
    if built.is_file():
        return built
    raise ParexpError(
        f"the engine is not built: {built} is missing. Run `make` in a checkout, or install "
        "parexp again with mpicc and GMP present"
    )
