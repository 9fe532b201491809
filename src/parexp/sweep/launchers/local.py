"""mpirun on this machine."""

import os
import shutil
import warnings

from parexp import paths
from parexp.errors import InputError
from parexp.sweep import machine
from parexp.sweep.folder import Folder
from parexp.sweep.launchers.base import Starter
from parexp.sweep.site import Site
from parexp.sweep.tasks import Shape, Task


class Local(Starter):
    """Binds each rank to its own cores where there are enough."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._cores, self._version = machine.usable_cores(), machine.mpirun_version()
        self._open_mpi = machine.is_open_mpi(self._version)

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
        options = machine.binding_options(self._version, shape.threads, bound)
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
            if not shutil.which("ssh") and "OMPI_MCA_plm_rsh_agent" not in chosen:
                defaults["OMPI_MCA_plm_rsh_agent"] = "false"
        return defaults | super().environment()

    def prepare(self, folder: Folder, tasks: list[Task]) -> None:
        most = max(task.shape.cores for task in tasks)
        if most > self._cores:
            warnings.warn(
                f"the sweep uses up to {most} cores and this machine offers {self._cores}. Methods "
                "that need more are marked oversubscribed; --launcher simgrid simulates more ranks",
                stacklevel=1,
            )
        super().prepare(folder, tasks)
