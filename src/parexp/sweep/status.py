"""Where each task of a sweep stands, from its folder and the queue."""

import warnings
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from parexp.errors import Exit, ParexpError
from parexp.sweep.attempts import Attempt, attempts_of, symptom
from parexp.sweep.folder import Folder
from parexp.sweep.queue import Element, elements_by_task


class State(str, Enum):
    """A stopped task was interrupted and a failed one broke. Both keep their samples."""

    DONE = "done"
    RUNNING = "running"
    PENDING = "pending"
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True)
class TaskStatus:
    """`exit` is what this task alone would make the sweep's exit status."""

    name: str
    state: State
    exit: Exit = Exit.INCOMPLETE
    reason: str = ""
    log: Path | None = None


def _after_attempt(name: str, attempt: Attempt, element: Element | None) -> TaskStatus:
    job_log = element.output() if element else ""
    reason = attempt.reason(job_log)
    ended_by_slurm = element is not None and element.state in ("CANCELLED", "TIMEOUT", "PREEMPTED")
    if attempt.outcome == "stopped" or (not attempt.outcome and ended_by_slurm):
        return TaskStatus(name, State.STOPPED, Exit.INCOMPLETE, reason, attempt.log)
    refused = attempt.outcome == "failed" and attempt.status == Exit.BAD_INPUT
    status = Exit.BAD_INPUT if refused else Exit.FAILED
    return TaskStatus(name, State.FAILED, status, reason, attempt.log)


def _never_reached(name: str, element: Element) -> TaskStatus:
    """The task's job has ended without an attempt at it."""
    log = element.output()
    if "parexp: cannot" in log or element.state in ("NODE_FAIL", "BOOT_FAIL"):
        reason = symptom(log) or f"job {element.job} ended as {element.state}"
        return TaskStatus(name, State.FAILED, Exit.FAILED, reason, element.log)
    if not element.log.exists() and element.state == "FAILED":
        reason = "the job could not write its log. Put --out on a disk that the nodes share"
        return TaskStatus(name, State.FAILED, Exit.FAILED, reason)
    reason = symptom(log) or "its job was refused, cancelled or over before it began"
    return TaskStatus(name, State.STOPPED, reason=reason, log=element.log if log else None)


def _unfinished(name: str, last: Attempt | None, element: Element | None, busy: bool) -> TaskStatus:
    if element and last and last.job != element.log.stem:
        last = None  # an earlier submission's
    started = last if last and not last.outcome else None
    if element and element.active:
        if started and element.state != "PENDING":
            return TaskStatus(name, State.RUNNING, reason=f"job {element.job}", log=started.log)
        why = element.reason if element.state == "PENDING" else element.state.lower()
        return TaskStatus(name, State.PENDING, reason=f"job {element.job}: {why}")
    if started and busy:
        return TaskStatus(name, State.RUNNING, log=started.log)
    if last:
        return _after_attempt(name, last, element)
    if element:
        return _never_reached(name, element)
    return TaskStatus(name, State.PENDING, reason="not started")


def task_status(folder: Folder, name: str, element: Element | None, busy: bool) -> TaskStatus:
    """One task's status. A wrong result is never forgotten, even if a later attempt finished."""
    attempts = attempts_of(folder.path / name)
    if any(attempt.finished() for attempt in attempts):
        status = TaskStatus(name, State.DONE, Exit.DONE)
    else:
        status = _unfinished(name, attempts[-1] if attempts else None, element, busy)
    for attempt in attempts:
        if attempt.status == Exit.WRONG:
            reason = f"{attempt.path.name} detected a wrong result: {attempt.reason()}"
            return TaskStatus(name, status.state, Exit.WRONG, reason, attempt.log)
    return status


def statuses(folder: Folder, elements: dict[str, Element], busy: bool = False) -> list[TaskStatus]:
    """Every task's status. Ask the queue first: a job that has left it has written all it will."""
    names = folder.definition()["tasks"]
    return [task_status(folder, name, elements.get(name), busy) for name in names]


def sweep_status(out: str | Path) -> list[TaskStatus]:
    """The status of every task of the sweep in a folder."""
    folder = Folder(Path(out))
    on_slurm = folder.definition()["launcher"] == "slurm"
    try:
        elements = elements_by_task(folder)
    except ParexpError as error:
        warnings.warn(f"{error}. Queued and running tasks show as stopped or failed", stacklevel=1)
        elements = elements_by_task(folder, ask=False)
    return statuses(folder, elements, busy=not on_slurm and folder.busy())


def exit_status(tasks: list[TaskStatus]) -> Exit:
    """The gravest of the tasks' statuses."""
    order = (Exit.DONE, Exit.INCOMPLETE, Exit.FAILED, Exit.BAD_INPUT, Exit.WRONG)
    return max((task.exit for task in tasks), key=order.index, default=Exit.DONE)


def status_lines(tasks: list[TaskStatus], shown: list[TaskStatus]) -> list[str]:
    """The shown tasks with their reasons and logs, then a count of all."""
    width = max((len(task.name) for task in shown), default=0)
    lines = []
    for task in shown:
        reason = "".join(c if c.isprintable() else " " for c in task.reason)
        lines.append(f"{task.state.value:8} {task.name:{width}}  {reason}".rstrip())
        if task.log:
            lines.append(f"{'':8} log: {task.log}")
    count = Counter(task.state for task in tasks)
    return [*lines, ", ".join(f"{count[state]} {state.value}" for state in State)]
