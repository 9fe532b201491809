"""A sweep's progress and time left: a bar on a terminal, otherwise a line for each task."""

import sys
import time
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from parexp.sweep.attempts import attempts_of
from parexp.sweep.tasks import Task


def duration(seconds: float) -> str:
    """A time as people would round it."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Bar(Progress):
    """Weighs tasks by their estimates, and scales what is left by the pace so far.

    It is redrawn only when told, so that it takes no time from the ranks.
    """

    def __init__(self, tasks: list[Task]) -> None:
        console = Console(stderr=True)
        super().__init__(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            disable=not console.is_terminal,
        )
        self._count, self._total = len(tasks), sum(task.estimate for task in tasks)
        self._ended: dict[str, float] = {}
        self._started = time.monotonic()
        self._row = self.add_task("starting", total=self._total, left="")

    def _show(self, name: str, under_way: float = 0) -> str:
        done = sum(self._ended.values()) + under_way
        pace = (time.monotonic() - self._started + 1) / (done + 1)
        left = f"about {duration(max(0, self._total - done) * pace)} left"
        self.update(self._row, description=name, completed=done, left=left, refresh=True)
        return left

    def running(self, task: Task, folder: Path, elapsed: float) -> None:
        if not self.disable:
            rounds = sum(attempt.progress for attempt in attempts_of(folder))
            share = rounds / task.rounds if task.rounds else elapsed / task.estimate
            self._show(task.name, task.estimate * min(share, 1))

    def ended(self, task: Task) -> None:
        if task.name not in self._ended:
            self._ended[task.name] = task.estimate
            left = self._show(task.name)
            if self.disable:
                print(f"[{len(self._ended)}/{self._count}] {task.name}, {left}", file=sys.stderr)
