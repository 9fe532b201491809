"""What a launcher decides, and the job script that all of them run."""

import hashlib
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from parexp import paths
from parexp.sweep.folder import JOBS, Folder, write_whole
from parexp.sweep.site import Site
from parexp.sweep.tasks import Shape, Task


def _libraries() -> dict[str, str]:
    """The scripts' shared code. Its names hold a digest, so queued jobs survive an upgrade."""
    copies = {}
    for name in ("launch", "task"):
        text = (paths.jobs_dir() / "lib" / f"{name}.sh").read_text()
        copies[f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.sh"] = text
    return copies


def _task_lines(task: Task) -> Iterator[str]:
    left = task.left
    yield shlex.join(["begin_task", task.name, str(left.next_attempt), *task.arguments])
    for gap in left.gaps:
        yield f"measure_rounds {gap.start} {len(gap)}"
    if left.seconds:
        seconds = f"{left.seconds:.9f}".rstrip("0").rstrip(".")  # bash reads no exponent
        yield f"measure_seconds {left.next_round} {seconds}"


class Starter(ABC):
    """Turns a shape into the command that starts the engine."""

    # What a file's name cannot hold on its way to the engine, whose lists have commas.
    unsafe_in_names = ","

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

    def prepare(self, folder: Folder, tasks: list[Task]) -> None:
        """Puts in place all that the scripts need."""
        for name, text in _libraries().items():
            write_whole(folder.jobs / name, text)

    def script(self, out: Path, name: str, elements: list[list[Task]]) -> str:
        """A script that runs one list of tasks of one shape, chosen by array index or argument.

        Every word that came from a file or the user is quoted.
        """
        shape = elements[0][0].shape
        lines = [
            "#!/usr/bin/env bash",
            f"# {shape}",
            f"cd -- {shlex.quote(str(out))} || exit 1",
            *(f"source {JOBS}/{library} || exit 1" for library in _libraries()),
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
            lines += [f"    {line}" for task in tasks for line in _task_lines(task)]
            lines.append("    ;;")
        return "\n".join([*lines, "esac", 'exit "$px_status"', ""])
