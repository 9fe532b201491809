"""Slurm job arrays, one for each shape of allocation."""

import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep import machine, queue
from parexp.sweep.environment import outside_slurm_job
from parexp.sweep.folder import JOBS, Folder, next_number, write_whole
from parexp.sweep.launchers.base import Starter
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


def _option(words: Sequence[str], long: str, short: str) -> str:
    """The last value that these arguments give one of Slurm's options; empty if there is none."""
    values = re.findall(rf"(?m)^(?:--(?:{long})[=\n]|-{short}\s?)(.+)", "\n".join(words))
    return str(values[-1]) if values else ""


def _usable_cores(node: str) -> int:
    """The physical cores in a line of `scontrol show node`, less those kept for the system."""
    counts = {key: int(count) for key, count in reversed(re.findall(r" (\w+)=(\d+)\b", node))}
    cores = counts["Sockets"] * counts["CoresPerSocket"]
    if "CPUEfctv" in counts:  # since Slurm 22.05; it covers CpuSpecList too
        return cores * counts["CPUEfctv"] // counts["CPUTot"]
    return cores - counts.get("CoreSpecCount", 0)


class Slurm(Starter):
    """Options go on sbatch's command line, where no text needs Slurm's own quoting."""

    @property
    def clusters(self) -> str:
        """Where sbatch will send jobs; empty for this cluster."""
        usual = os.environ.get("SLURM_CLUSTERS") or os.environ.get("SBATCH_CLUSTERS", "")
        return _option(self.site.sbatch_args, "clusters?", "M") or usual

    @property
    def _distribution(self) -> str:
        """An option among the site's arguments, or Slurm's variable for it, outranks the key."""
        site, variables = self.site, outside_slurm_job()
        srun_args = site.launcher_args if site.launcher == "srun" else ()
        given = _option([*site.sbatch_args, *srun_args], "distribution", "m")
        if "distribution" not in site.model_fields_set:
            for name in ("SBATCH_DISTRIBUTION", "SLURM_DISTRIBUTION"):
                given = given or site.environment.get(name) or variables.get(name, "")
        return given or site.distribution

    def _node_cores(self, cluster: str) -> list[int]:
        """The usable cores of each of the partition's nodes."""
        chosen = _option(self.site.sbatch_args, "partition", "p") or self.site.partition
        wanted = (chosen or os.environ.get("SBATCH_PARTITION", "")).split(",")
        listing = queue.ask_slurm("sinfo", cluster, "--noheader", "--all", "--format=%P|%N")
        nodes = [
            hosts
            for name, _, hosts in (line.partition("|") for line in listing)
            if hosts and (name.rstrip("*") in wanted or (wanted == [""] and name.endswith("*")))
        ]
        show = ("--all", "--oneliner", "show", "node", ",".join(nodes))
        lines = queue.ask_slurm("scontrol", cluster, *show) if nodes else []
        return [_usable_cores(line) for line in lines if line.startswith("NodeName=")]

    @cached_property
    def _cores_per_node(self) -> int:
        """The site's figure, or the usable cores of the partition's smallest node."""
        if self.site.cores_per_node:
            return self.site.cores_per_node
        try:
            return min(n for cluster in self.clusters.split(",") for n in self._node_cores(cluster))
        except (ParexpError, ValueError, LookupError):
            raise InputError(
                "Slurm does not tell how many cores the partition's nodes have. Check `partition` "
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
            words = ["mpirun", "-n", str(shape.ranks)]
            words += machine.binding_options(machine.mpirun_version(), shape.threads, bound)
        else:
            words = ["srun", f"--mpi={site.mpi}", "--kill-on-bad-exit=1"]
            words += [f"--ntasks={shape.ranks}", f"--cpus-per-task={shape.threads}"]
            words.append(f"--cpu-bind={site.binding}")
            words += [f"--distribution={self._distribution}"] * bool(self._distribution)
        return [*words, *site.launcher_args, str(paths.engine())]

    def sbatch(self, folder: Folder, array: Array, job_name: str) -> list[str]:
        """The command that submits an array."""
        site, shape = self.site, array.elements[0][0].shape
        longest = max(sum(task.estimate for task in tasks) for tasks in array.elements)
        minutes = site.time_limit or 10 + math.ceil(3 * longest / 60)
        nodes = self._nodes(shape)
        options = {
            "nodes": nodes,
            "ntasks": shape.ranks,
            "ntasks-per-node": nodes and shape.ranks % nodes == 0 and shape.ranks // nodes,
            "cpus-per-task": shape.threads,
            "threads-per-core": 1,
            "distribution": self._distribution,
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
            # These come last and so prevail, because the jobs are found again by them.
            *(f"--job-name={job_name}", f"--array=0-{len(array.elements) - 1}"),
            str(folder.jobs / f"{array.name}.sh"),
        ]

    def next_arrays(self, folder: Folder, tasks: list[Task]) -> list[Array]:
        """As many of the tasks as the submission limit has room for."""
        limit = self.site.max_submit
        room = limit - queue.own_job_count(self.clusters) if limit else None
        return arrays_for(tasks, room, next_number(folder.jobs, "array"))

    def submit(self, folder: Folder, array: Array) -> str:
        """Returns the job's id, and its cluster if that is another."""
        # Before sbatch: the script, where squeue must look, and which tasks each element runs.
        stem = folder.jobs / array.name
        write_whole(stem.with_suffix(".sh"), self.script(folder.path, array.name, array.elements))
        write_whole(stem.with_suffix(".clusters"), self.clusters + "\n")
        names = [[task.name for task in tasks] for tasks in array.elements]
        write_whole(stem.with_suffix(".json"), json.dumps(names))
        command = self.sbatch(folder, array, queue.job_name(folder, array.name))
        environment = outside_slurm_job()
        environment.pop("SBATCH_WAIT", None)
        try:
            said = machine.run_command(command, environment, timeout=300).stdout
        except ParexpError as error:
            raise ParexpError(
                f"{error}\nCheck the site file (partition, account, time_limit, max_submit) and "
                "that the cluster has room for "
                f"{array.elements[0][0].shape}; then give the same command again"
            ) from None
        # A site's wrapper or plug-in may print lines of its own.
        answers = re.findall(r"(?m)^(?:Submitted batch job )?(\d+)(?:;(\S+))?\s*$", said)
        job, cluster = answers[-1] if answers else (queue.job_name(folder, array.name), "")
        if cluster:
            write_whole(stem.with_suffix(".clusters"), cluster + "\n")
        return f"{job} on cluster {cluster}" if cluster else str(job)
