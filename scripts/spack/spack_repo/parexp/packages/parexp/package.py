"""The Spack package of parexp's engine. It has not been run under Spack itself.

Spack runs on Pythons as old as 3.6, which is why some annotations are in quotes.
"""

from pathlib import Path

from spack.package import Executable, depends_on, license, variant, version
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Parexp(MakefilePackage):
    """Modular exponentiation and elliptic-curve kP split across processors, and measured: the
    program parexp-mpi, with its cluster survey and health check, and the C library."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the checkout that holds this file

    license("MIT")
    version("main", branch="main")

    variant("openssl", default=True, description="Race OpenSSL, and check answers against it")

    depends_on("c", type="build")
    depends_on("gmp")
    depends_on("mpi")
    depends_on("openssl", when="+openssl")

    sanity_check_is_file = ("bin/parexp-mpi", "lib/libparexp.so.0", "include/parexp.h")
    sanity_check_is_dir = ("lib/cmake/parexp",)

    @property
    def build_targets(self) -> "list[str]":
        """Every peer is named, so that the Makefile picks up no library of the system's."""
        return [
            f"MPICC={self.spec['mpi'].mpicc}",
            f"OPENSSL={'yes' if self.spec.satisfies('+openssl') else 'no'}",
            "SECP256K1=no",
        ]

    @property
    def install_targets(self) -> "list[str]":
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]

    def check(self) -> None:
        """Replaces Spack's `make test`, which would install system packages."""
        Executable("build/parexp-mpi")("check", "--seconds", "0.1", "--save", "build/baseline")
