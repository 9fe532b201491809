"""The hatchling hook that builds the engine and puts it, with its source, into the wheel.

PAREXP_ENGINE=yes insists on the engine and PAREXP_ENGINE=no leaves it out. Otherwise it is built
wherever make, mpicc and GMP are found. PAREXP_BUILD names a finished build to take instead.
"""

import atexit
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROJECT = "parexp/_project"
# The job files, and what `make` needs to build the engine again, for SimGrid.
CARRIED = ("Makefile", "jobs", "scripts/make", "src/engine", "src/extension")
COMMIT_FILE = "scripts/make/commit.mk"
LIBRARY, EXTENSION = "libparexp.so.0", "_parexp.abi3.so"
PROBE = "#include <mpi.h>\n#include <gmp.h>\nint main(void) { return !gmp_version; }\n"


def missing_tool() -> str | None:
    """What the engine's build would lack here."""
    compiler = shlex.split(os.environ.get("MPICC") or "mpicc")
    for tool in ("make", compiler[0]):
        if not shutil.which(tool):
            return tool
    flags = shlex.split(" ".join(os.environ.get(v, "") for v in ("CPPFLAGS", "CFLAGS", "LDFLAGS")))
    command = [*compiler, "-x", "c", "-", "-o", os.devnull, *flags, "-lgmp"]
    probe = subprocess.run(command, input=PROBE, text=True, capture_output=True)
    return f"a working C compiler and GMP ({probe.stderr.strip()})" if probe.returncode else None


def engine_wanted() -> bool:
    """Whether this wheel gets the engine."""
    choice = os.environ.get("PAREXP_ENGINE", "")
    if choice not in ("", "yes", "no"):
        sys.exit(f"parexp: PAREXP_ENGINE is {choice!r}; set it to yes or no")
    if choice == "no":
        return False
    missing = None if os.environ.get("PAREXP_BUILD") else missing_tool()
    if missing and choice == "yes":
        sys.exit(f"parexp: the engine needs {missing}; install it, or load its module")
    if missing:
        print(f"parexp: building for analysis only, for want of {missing}", file=sys.stderr)
    return not missing


class EngineHook(BuildHookInterface):  # type: ignore[type-arg]
    """An editable install builds nothing: it uses the checkout's own build folder."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="parexp-build-"))
        atexit.register(shutil.rmtree, self.scratch)
        if version == "editable":
            return
        included = build_data["force_include"]
        if self.target_name == "sdist":
            self.record_commit(included, COMMIT_FILE)
            return
        included.update({str(Path(self.root, part)): f"{PROJECT}/{part}" for part in CARRIED})
        self.record_commit(included, f"{PROJECT}/{COMMIT_FILE}")
        if engine_wanted():
            built = self.build_engine()
            names = ["parexp-mpi", LIBRARY, EXTENSION]
            if not (built / EXTENSION).is_file():
                print("parexp: leaving out the binding, for want of Python.h", file=sys.stderr)
                names.remove(EXTENSION)
            for name in names:
                included[str(built / name)] = f"{PROJECT}/build/{name}"
            build_data["shared_scripts"][str(built / "parexp-mpi")] = "parexp-mpi"
            # For C programs: CMake looks in the prefixes of PATH, and so in an active environment.
            install = ["make", "install-cmake", "install-jobs", f"DESTDIR={self.scratch}"]
            places = ["BINDIR=/bin", "LIBDIR=/lib", "INCLUDEDIR=/include"]
            subprocess.run([*install, *places], cwd=self.root, check=True)
            shutil.copy(built / LIBRARY, self.scratch / "lib")
            for folder in ("lib", "share"):
                build_data["shared_data"][str(self.scratch / folder)] = folder
            # The wheel suits only this kind of machine, but installs on any Python.
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def record_commit(self, included: dict[str, str], destination: str) -> None:
        """Let a build outside the repository still name its commit in the records."""
        if not (Path(self.root, ".git").exists() and shutil.which("git")):
            return
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude", "*"]
        commit = subprocess.run(describe, cwd=self.root, text=True, capture_output=True).stdout
        if commit:
            (self.scratch / "commit.mk").write_text(f"COMMIT := {commit}")
            included[str(self.scratch / "commit.mk")] = destination

    def build_engine(self) -> Path:
        """The folder that holds the program, the library and the extension module."""
        if finished := os.environ.get("PAREXP_BUILD"):
            return Path(finished).resolve()
        jobs = min(os.cpu_count() or 1, 8)
        command = ["make", f"-j{jobs}", f"BUILD={self.scratch}", f"PYTHON={sys.executable}", "all"]
        if subprocess.run(command, cwd=self.root).returncode:
            sys.exit("parexp: the engine did not build; PAREXP_ENGINE=no installs without it")
        return self.scratch
