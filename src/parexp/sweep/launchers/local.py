"""mpirun on this machine."""

import os
import shutil
import warnings
from functools import cached_property

from parexp import paths
from parexp.errors import InputError
from parexp.sweep import machine
from parexp.sweep.folder import Folder
from parexp.sweep.launchers.base import Starter
from parexp.sweep.launchers.mpirun import binding_options
from parexp.sweep.tasks import Shape, Task


class Local(Starter):
    """Binds each rank to its own cores where there are enough."""

    @cached_property
    def _version(self) -> str:
        return machine.mpirun_version()

    @property
    def _open_mpi(self) -> bool:
        return machine.is_open_mpi(self._version)

    @cached_property
    def _cores(self) -> int:
        return machine.usable_cores()

    def cores(self, nodes: int) -> int:
        return self._cores

    def charged_cores(self, shape: Shape) -> int:
        return min(shape.cores, self._cores)

    def command(self, shape: Shape) -> list[str]:
        if shape.nodes > 1:
            raise InputError(
                f"the local launcher has one node, and the sweep asks for {shape.nodes}. "
                "Use --launcher slurm or simgrid, or remove `nodes`"
            )
        fits = shape.cores <= self._cores
        bound = fits and self.site.binding == "cores" and not machine.narrowed_by_affinity()
        options = binding_options(self._version, shape.threads, bound)
        if self._open_mpi and not bound:
            options.append("--oversubscribe")
        engine = str(paths.engine())
        return ["mpirun", "-n", str(shape.ranks), *options, *self.site.launcher_args, engine]

    def environment(self) -> dict[str, str]:
        defaults = {}
        if self._open_mpi and not self.site.launcher_args:
            # One node needs no ssh, and no search for a network unless the site has chosen one.
            chosen = (*os.environ, *self.site.environment)
            if not any(name.startswith(("OMPI_MCA_pml", "OMPI_MCA_mtl")) for name in chosen):
                defaults["OMPI_MCA_pml"] = "ob1"
            if not shutil.which("ssh"):
                defaults["OMPI_MCA_plm_rsh_agent"] = "false"
        return {k: v for k, v in defaults.items() if k not in os.environ} | super().environment()

    def prepare(self, folder: Folder, tasks: list[Task]) -> None:
        most = max(task.shape.cores for task in tasks)
        if most > self._cores:
            warnings.warn(
                f"the sweep uses up to {most} cores and this machine offers {self._cores}. Methods "
                "that need more are marked oversubscribed; --launcher simgrid simulates more ranks",
                stacklevel=1,
            )
        super().prepare(folder, tasks)
