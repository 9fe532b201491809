"""A sweep's progress and time left: a bar on a terminal, otherwise a line for each task."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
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


class Bar:
    """Weighs tasks by their estimates, and scales what is left by the pace so far."""

    def __init__(self, display: Progress, tasks: list[Task]) -> None:
        self._display = display
        self._count = len(tasks)
        self._total = sum(task.estimate for task in tasks)
        self._ended: set[str] = set()
        self._done = 0.0
        self._started = time.monotonic()
        self._row = display.add_task("starting", total=self._total, left="")

    def _show(self, name: str, done: float) -> str:
        pace = (time.monotonic() - self._started + 1) / (done + 1)
        left = f"about {duration(max(0, self._total - done) * pace)} left"
        self._display.update(self._row, description=name, completed=done, left=left, refresh=True)
        return left

    def running(self, task: Task, folder: Path, elapsed: float) -> None:
        if not self._display.disable:
            rounds = sum(attempt.progress for attempt in attempts_of(folder))
            share = rounds / task.rounds if task.rounds else elapsed / task.estimate
            self._show(task.name, self._done + task.estimate * min(share, 1))

    def ended(self, task: Task) -> None:
        if task.name in self._ended:
            return
        self._ended.add(task.name)
        self._done += task.estimate
        left = self._show(task.name, self._done)
        if self._display.disable:
            print(f"[{len(self._ended)}/{self._count}] {task.name}, {left}", file=sys.stderr)


@contextmanager
def progress_bar(tasks: list[Task]) -> Iterator[Bar]:
    """The bar is redrawn only when told, so that it takes no time from the ranks."""
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as display:
        yield Bar(display, tasks)
