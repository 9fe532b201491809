"""What a launcher decides, and the job script that all of them run."""

import shlex
from abc import ABC, abstractmethod
from pathlib import Path

from parexp import paths
from parexp.sweep.folder import JOBS, Folder, write_whole
from parexp.sweep.site import Site
from parexp.sweep.tasks import Shape, Task

_LIBRARIES = ("launch.sh", "task.sh")


class Starter(ABC):
    """Turns a shape into the command that starts the engine."""

    def __init__(self, site: Site) -> None:
        self.site = site

    @abstractmethod
    def cores(self, nodes: int) -> int:
        """The cores of so many nodes; with 0, those that a sweep gets by default."""

    @abstractmethod
    def command(self, shape: Shape) -> list[str]:
        """The launcher, its options and the engine. Refuses a shape that it cannot start."""

    def charged_cores(self, shape: Shape) -> int:
        """The real cores that a task keeps from other work."""
        return shape.cores

    def environment(self) -> dict[str, str]:
        """Variables that the script exports."""
        return dict(self.site.environment)

    def files(self, shapes: set[Shape]) -> dict[str, str]:
        """What the scripts read from the jobs folder, by name."""
        return {name: (paths.jobs_dir() / "lib" / name).read_text() for name in _LIBRARIES}

    def prepare(self, folder: Folder, tasks: list[Task]) -> None:
        """Puts in place all that the scripts need."""
        for name, text in self.files({task.shape for task in tasks}).items():
            write_whole(folder.jobs / name, text)

    def script(self, out: Path, name: str, elements: list[list[Task]]) -> str:
        """A script that runs one list of tasks, chosen by the array index or its argument.

        The tasks have one shape. Every word that came from a file or the user is quoted.
        """
        shape = elements[0][0].shape
        lines = [
            "#!/usr/bin/env bash",
            f"# {shape}",
            f"cd -- {shlex.quote(str(out))} || exit 1",
            *(f"source {JOBS}/{library} || exit 1" for library in _LIBRARIES),
            *(f"load_module {shlex.quote(module)}" for module in self.site.modules),
            *(f"export {key}={shlex.quote(text)}" for key, text in self.environment().items()),
            f"px_command=({shlex.join(self.command(shape))})",
            f"px_timeout={self.site.timeout}",
            "px_element=${1:-$SLURM_ARRAY_TASK_ID}",
            f"px_job={name}_$px_element",
            "case $px_element in",
        ]
        for number, tasks in enumerate(elements):
            lines.append(f"{number})")
            for task in tasks:
                budget = ["rounds", task.rounds] if task.rounds else ["seconds", task.seconds]
                words = ["run_task", task.name, *map(str, budget), *task.arguments]
                lines.append(f"    {shlex.join(words)}")
            lines.append("    ;;")
        return "\n".join([*lines, "esac", 'exit "$px_status"', ""])


def mpirun_binding(open_mpi: bool, threads: int, bound: bool) -> list[str]:
    """Gives each rank `threads` cores of its own. Left alone, a rank's threads would share one."""
    if not open_mpi:
        return ["-bind-to", f"core:{threads}" if bound else "none"]
    if bound:
        return ["--map-by", f"slot:PE={threads}", "--bind-to", "core"]
    return ["--bind-to", "none"]
