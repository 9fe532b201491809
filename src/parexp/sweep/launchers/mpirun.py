"""The options with which each MPI's mpirun binds ranks to cores."""

import re

from parexp.sweep.machine import is_open_mpi


def binding_options(version: str, threads: int, bound: bool) -> list[str]:
    """Gives neighbouring ranks neighbouring cores, `threads` each, or leaves them all unbound.

    `version` is what `mpirun --version` prints. Left alone, a rank's threads would share one core.
    """
    if is_open_mpi(version):
        spread = ["--map-by", f"slot:PE={threads}"]
        return [*spread, "--bind-to", "core"] if bound else ["--bind-to", "none"]
    if re.search(r"(?m)^(mpiexec|mpirun|aprun) version \d", version):  # HPE's PALS
        return ["--cpu-bind", "depth", "--depth", str(threads)] if bound else ["--cpu-bind", "none"]
    if "Intel(R) MPI" in version:
        # A numbered domain counts hardware threads, so threaded ranks share the node out instead.
        domain = ["-genv", "I_MPI_PIN_DOMAIN", "core" if threads == 1 else "auto:compact"]
        order = ["-genv", "I_MPI_PIN_ORDER", "compact"]
        return [*domain, *order] if bound else ["-genv", "I_MPI_PIN", "off"]
    return ["-bind-to", f"core:{threads}" if bound else "none"]  # MPICH's Hydra
