"""Where each task of a sweep stands, from its folder and the queue."""

import warnings
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from parexp.errors import Exit, ParexpError
from parexp.sweep.attempts import Attempt, attempts_of, refresh, symptom
from parexp.sweep.folder import Folder, budget_of
from parexp.sweep.queue import Element, elements_by_task
from parexp.sweep.remainder import Remainder, remainder_of
from parexp.text import printable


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


def is_unseen(folder: Folder, name: str, element: Element | None) -> bool:
    """Whether a job has run its script to the end, but this machine cannot see that yet.

    NFS may hide a new file from other machines for a minute.
    """
    if element is None or element.state not in ("COMPLETED", "FAILED"):
        return False
    own = [
        attempt for attempt in attempts_of(folder.path / name) if attempt.job == element.log.stem
    ]
    if own:
        return not own[-1].outcome
    refresh(folder.jobs)
    return element.state == "COMPLETED" or not element.log.exists()


def _never_reached(name: str, element: Element) -> TaskStatus:
    """The task's job has ended without an attempt at it."""
    log = element.output()
    if "parexp: cannot" in log or element.state in ("NODE_FAIL", "BOOT_FAIL"):
        reason = symptom(log) or f"job {element.job} ended as {element.state}"
        return TaskStatus(name, State.FAILED, Exit.FAILED, reason, element.log)
    if not element.log.exists() and element.state == "FAILED":
        reason = "the job could not write its log. Put --out on a disk that the nodes share"
        return TaskStatus(name, State.FAILED, Exit.FAILED, reason)
    reason = symptom(log) or "its job was refused or ended before it began, or its folder is gone"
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
    if element and element.state == "COMPLETED" and not (last and last.outcome):
        reason = f"job {element.job} has completed, but its files cannot be seen here yet"
        return TaskStatus(name, State.PENDING, reason=reason)
    if last and last.outcome == "done":
        return TaskStatus(name, State.STOPPED, reason="some of its rounds are missing")
    if last:
        return _after_attempt(name, last, element)
    if element:
        return _never_reached(name, element)
    return TaskStatus(name, State.PENDING, reason="not started")


def _task_status(
    folder: Folder, name: str, left: Remainder, element: Element | None, busy: bool
) -> TaskStatus:
    """One task's status. A wrong result is never forgotten, even if a later attempt finished."""
    attempts = attempts_of(folder.path / name)
    last = attempts[-1] if attempts else None
    if left:
        status = _unfinished(name, last, element, busy)
    else:
        running = busy or (element is not None and element.active)
        ended_badly = last is not None and last.outcome != "done" and not running
        reason = f"after its last round, {last.reason()}" if last and ended_badly else ""
        status = TaskStatus(name, State.DONE, Exit.DONE, reason)
    if left.faults and status.state is not State.RUNNING:
        faults = (fault.replace(f"{folder.path / name}/", "") for fault in left.faults)
        status = replace(status, reason="; ".join(filter(None, [status.reason, *faults])))
    for attempt in attempts:
        if attempt.status == Exit.WRONG:
            reason = f"{attempt.path.name} detected a wrong result: {attempt.reason()}"
            return TaskStatus(name, status.state, Exit.WRONG, reason, attempt.log)
    return status


def statuses(folder: Folder, elements: dict[str, Element], busy: bool = False) -> list[TaskStatus]:
    """Every task's status. Ask the queue first: a job that has left it has written all it will."""
    definition, found = folder.definition(), []
    refresh(folder.jobs)
    for name in definition["tasks"]:
        left = remainder_of(folder.path / name, *budget_of(definition, name))
        found.append(_task_status(folder, name, left, elements.get(name), busy))
    return found


def sweep_status(out: str | Path) -> list[TaskStatus]:
    """The status of every task of the sweep in a folder."""
    folder = Folder(Path(out))
    on_slurm = folder.definition()["launcher"] == "slurm"
    try:
        elements = elements_by_task(folder)
    except ParexpError as error:
        elements = elements_by_task(folder, ask=False)
        warnings.warn(f"{error}. Queued and running tasks show as stopped or failed", stacklevel=1)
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
        lines.append(f"{task.state.value:8} {task.name:{width}}  {printable(task.reason)}".rstrip())
        if task.log:
            lines.append(f"{'':8} log: {task.log}")
    count = Counter(task.state for task in tasks)
    return [*lines, ", ".join(f"{count[state]} {state.value}" for state in State)]
