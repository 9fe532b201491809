"""What the Python tests share: running the two commands, and finding the public vectors."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from parexp import paths

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("PAREXP_SHARED", ROOT.parent / "shared"))

MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def run(command, *, status=0, env=None, timeout=300, **options):
    """Run a command, check its exit status (unless None) and return the finished process."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=timeout,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert status is None or done.returncode == status, (done.returncode, done.stderr[-3000:])
    return done


def mpirun(ranks, *command, env=None, **options):
    return run(["mpirun", "-n", ranks, *command], env={**MPI_ENVIRONMENT, **(env or {})}, **options)


def engine(*arguments, ranks=None, **options):
    """Run parexp-mpi alone, or under a real mpirun."""
    if ranks is None:
        return run([paths.engine(), *arguments], **options)
    if options.get("input") is None:
        return mpirun(ranks, paths.engine(), *arguments, **options)
    # Not every launcher can be trusted with standard input, so the text goes in a file.
    with tempfile.NamedTemporaryFile("w") as file:
        print(options.pop("input"), end="", file=file, flush=True)
        words = [file.name if word == "-" else word for word in arguments]
        return mpirun(ranks, paths.engine(), *words, **options)


@cache
def _listing():
    return json.loads(engine("list", "--json").stdout)


def available(key, on=None, threaded=None):
    """Names from `parexp-mpi list` that this processor can run, on one kind of group if given."""
    return [
        item["name"]
        for item in _listing()[key]
        if item.get("available", True)
        and not item.get("special")
        and (on is None or on in item["kinds"])
        and (threaded is None or threaded == bool(item["threads"]))
    ]


def available_lanes():
    """The kernels that compute several requests at once on this processor."""
    kernels = _listing()["kernels"]
    return [k["name"] for k in kernels if k["available"] and k["name"].startswith("lanes-")]


@cache
def on_mpich():
    return "HYDRA" in run(["mpirun", "--version"]).stdout


def srun_plugin():
    """What a site gives as srun's --mpi for the MPI on the path."""
    return "pmi2" if on_mpich() else "pmix"


def parexp(*arguments, **options):
    return run([sys.executable, "-m", "parexp", *arguments], **options)


def shared_file(name):
    """A file of the public vectors; skips the test where that folder is absent."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"the public data {name} is not beside the checkout")
    return path
