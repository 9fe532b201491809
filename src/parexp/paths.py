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


def _built(name: str) -> Path:
    built = build_dir() / name
    if built.is_file():
        return built
    remedy = (
        "This install is for analysis only: with make, mpicc and GMP present, install parexp again "
        "with `pip install --force-reinstall --no-cache-dir`"
        if project_root().parent == PACKAGE
        else f"Run `make` in {project_root()}"
    )
    raise ParexpError(f"the engine is not built: {built} is missing. {remedy}")


def engine() -> Path:
    """The `parexp-mpi` program."""
    return _built("parexp-mpi")


def library() -> Path:
    """The shared library behind the Python binding, under its SONAME."""
    return _built("libparexp.so.0")


def extension() -> Path:
    """The Python extension module, which loads the library beside it."""
    built = library().with_name("_parexp.abi3.so")
    if not built.is_file():
        raise ParexpError(
            f"the Python binding is not built: {built} is missing. It needs Python's headers "
            "(python3-dev, python3-devel or a Python module): run `make setup` in a checkout, or "
            "install them and then install parexp again"
        )
    return built
