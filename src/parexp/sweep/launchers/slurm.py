"""Slurm job arrays, one for each shape of allocation."""

import math
from dataclasses import dataclass
from functools import cached_property

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep import machine, queue
from parexp.sweep.folder import JOBS, Folder, write_whole
from parexp.sweep.launchers.base import Starter, mpirun_binding
from parexp.sweep.tasks import Shape, Task

MAX_ELEMENTS = 1000  # Slurm's default MaxArraySize is 1001


@dataclass(frozen=True)
class Array:
    """Tasks of one shape. Each element runs its own, one after another."""

    name: str
    elements: list[list[Task]]

    @property
    def tasks(self) -> list[Task]:
        return [task for tasks in self.elements for task in tasks]


def arrays_for(tasks: list[Task], room: int | None, first_number: int) -> list[Array]:
    """Packs tasks into at most `room` elements. With less room than shapes, some are left out."""
    groups: dict[Shape, list[Task]] = {}
    for task in tasks:
        groups.setdefault(task.shape, []).append(task)
    sizes = {shape: min(len(group), MAX_ELEMENTS) for shape, group in groups.items()}
    while room is not None and sum(sizes.values()) > max(room, 0):
        sizes[max(reversed(sizes), key=sizes.__getitem__)] -= 1
    packed = [
        [groups[shape][i::size] for i in range(size)] for shape, size in sizes.items() if size
    ]
    return [Array(f"array-{n}", elements) for n, elements in enumerate(packed, first_number)]


class Slurm(Starter):
    """Options go on sbatch's command line, where no text needs Slurm's own quoting."""

    @cached_property
    def _cores_per_node(self) -> int:
        """The site's figure, or the physical cores of the partition's smallest node."""
        if self.site.cores_per_node:
            return self.site.cores_per_node
        wanted = self.site.partition.split(",")
        try:
            table = machine.output_of(["sinfo", "--noheader", "--exact", "--format=%P %X %Y"])
            return min(
                int(sockets) * int(cores)
                for name, sockets, cores in map(str.split, table.splitlines())
                if name.rstrip("*") in wanted or (wanted == [""] and name.endswith("*"))
            )
        except (ParexpError, ValueError):
            raise InputError(
                "sinfo does not tell how many cores the partition's nodes have. Check `partition` "
                "or set `cores_per_node` in the site file, or give ranks as numbers"
            ) from None

    def cores(self, nodes: int) -> int:
        return self._cores_per_node * (nodes or 1)

    def _nodes(self, shape: Shape) -> int:
        """0 leaves it to Slurm."""
        per_node = self.site.cores_per_node // shape.threads
        if self.site.cores_per_node and shape.ranks > per_node * (shape.nodes or shape.ranks):
            raise InputError(
                f"{shape} do not fit nodes of {self.site.cores_per_node} cores. "
                "Raise nodes, or lower ranks or threads"
            )
        return shape.nodes or (math.ceil(shape.ranks / per_node) if per_node else 0)

    def charged_cores(self, shape: Shape) -> int:
        if not self.site.exclusive:
            return shape.cores
        try:
            per_node = self._cores_per_node
        except InputError:
            return shape.cores
        return per_node * (self._nodes(shape) or math.ceil(shape.cores / per_node))

    def command(self, shape: Shape) -> list[str]:
        site, bound = self.site, self.site.binding == "cores"
        self._nodes(shape)
        if site.launcher == "mpirun":
            open_mpi = machine.is_open_mpi(machine.mpirun_version())
            words = ["mpirun", "-n", str(shape.ranks)]
            words += mpirun_binding(open_mpi, shape.threads, bound)
        else:
            words = ["srun", f"--mpi={site.mpi}", "--kill-on-bad-exit=1"]
            words += [f"--ntasks={shape.ranks}", f"--cpus-per-task={shape.threads}"]
            words.append(f"--cpu-bind={site.binding}")
        return [*words, *site.launcher_args, str(paths.engine())]

    def sbatch(self, folder: Folder, array: Array, job_name: str) -> list[str]:
        """The command that submits an array."""
        site, shape = self.site, array.elements[0][0].shape
        longest = max(sum(task.estimate for task in tasks) for tasks in array.elements)
        minutes = site.time_limit or 10 + math.ceil(3 * longest / 60)
        nodes = self._nodes(shape)
        options = {
            "job-name": job_name,
            "array": f"0-{len(array.elements) - 1}",
            "nodes": nodes,
            "ntasks": shape.ranks,
            "ntasks-per-node": nodes and shape.ranks % nodes == 0 and shape.ranks // nodes,
            "cpus-per-task": shape.threads,
            "threads-per-core": 1,
            "time": minutes,
            "signal": f"B:USR1@{min(120, minutes * 10)}",
            "chdir": folder.path,
            "output": f"{JOBS}/{array.name}_%a.log",
            "open-mode": "append",
            **site.model_dump(include={"partition", "account", "qos", "constraint", "reservation"}),
        }
        return [
            *("sbatch", "--parsable"),
            *(f"--{key}={value}" for key, value in options.items() if value),
            *["--exclusive"] * site.exclusive,
            *site.sbatch_args,
            str(folder.jobs / f"{array.name}.sh"),
        ]

    def next_arrays(self, folder: Folder, tasks: list[Task]) -> list[Array]:
        """As many of the tasks as the submission limit has room for."""
        room = self.site.max_submit - queue.own_job_count() if self.site.max_submit else None
        return arrays_for(tasks, room, len(queue.submissions(folder)) + 1)

    def submit(self, folder: Folder, array: Array) -> str:
        """Returns the job's id."""
        script = self.script(folder.path, array.name, array.elements)
        write_whole(folder.jobs / f"{array.name}.sh", script)
        names = [[task.name for task in tasks] for tasks in array.elements]
        queue.record_submission(folder, array.name, names)
        command = self.sbatch(folder, array, queue.job_name(folder, array.name))
        try:
            return machine.output_of(command, timeout=300).strip().split(";")[0]
        except ParexpError as error:
            raise ParexpError(
                f"{error}\nCheck the site file (partition, account, time_limit, max_submit) and "
                "that the cluster has room for "
                f"{array.elements[0][0].shape}; then give the same command again"
            ) from None
