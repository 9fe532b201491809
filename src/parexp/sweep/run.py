"""Running a sweep, or what is missing of it, with one of the launchers."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from parexp.errors import Exit, InputError, ParexpError
from parexp.sweep import values
from parexp.sweep.attempts import attempts_of, tail
from parexp.sweep.environment import for_this_machine
from parexp.sweep.folder import Folder, write_whole
from parexp.sweep.launchers.base import Starter
from parexp.sweep.launchers.local import Local
from parexp.sweep.launchers.simgrid import Simgrid
from parexp.sweep.launchers.slurm import Slurm, arrays_for
from parexp.sweep.load import LoadMeter
from parexp.sweep.names import Names
from parexp.sweep.progress import Bar, duration
from parexp.sweep.queue import elements_by_task
from parexp.sweep.remainder import remainder_of, set_aside_damage
from parexp.sweep.site import Site
from parexp.sweep.spec import Sweep
from parexp.sweep.status import State, exit_status, is_unseen, status_lines, statuses
from parexp.sweep.tasks import Task, expand

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
# The paragraph with which `bench` explains its columns.
_LEGEND = re.compile(r"\n\* auto's choice\.(?:.+\n)+")
NFS_DELAY = 70  # seconds; by default NFS trusts what it knows of a folder for 60
LAUNCHERS: dict[str, type[Starter]] = {"local": Local, "slurm": Slurm, "simgrid": Simgrid}


class _Plan:
    """A sweep as tasks for one launcher. Making it checks everything, and writes nothing."""

    def __init__(self, sweep: Sweep, out: str | Path, launcher: str, site: Site | None) -> None:
        try:
            launcher = values.choice(launcher, LAUNCHERS)
        except ValueError as error:
            raise InputError(f"launcher: {error}") from None
        self.folder, self.starter = Folder(Path(out).resolve()), LAUNCHERS[launcher](site or Site())
        self.names = names = Names(sweep, self.starter.unsafe_in_names)
        self.tasks = expand(names.experiments, self.starter.cores)
        for shape in sorted({task.shape for task in self.tasks}):
            self.starter.command(shape)
        # All that decides what is measured, as it reads back from JSON. The site is no part of it.
        definition = {
            "launcher": launcher,
            "experiments": {e.name: e.model_dump(exclude_defaults=True) for e in names.experiments},
            "tasks": {t.name: {"arguments": t.arguments, **asdict(t.shape)} for t in self.tasks},
        }
        self.definition = json.loads(json.dumps(definition))

    def idle(self, tasks: list[Task]) -> Iterator[Task]:
        """Those that are not in the queue, each with what is left of it and ready for a script."""
        elements = elements_by_task(self.folder) if self.folder.holds(self.definition) else {}
        for task in tasks:
            if not (task.name in elements and elements[task.name].active):
                left = remainder_of(self.folder.path / task.name, task.rounds, task.seconds)
                words = tuple(self.names.as_typed.get(word, word) for word in task.arguments)
                yield replace(task, arguments=words, left=left)

    def prepare(self, tasks: list[Task]) -> list[Task]:
        """Readies the folder for those of the tasks that have work left. Needs the lock."""
        idle = list(self.idle(tasks))
        for task in (task for task in idle if task.left.faults):
            _say("\n".join(task.left.faults))
            for file in set_aside_damage(self.folder.path / task.name):
                _say(f"The file as it was is kept as {file}")
        if missing := [task for task in idle if task.left]:
            self.starter.prepare(self.folder, missing)
            for name, data in self.names.copies.items():
                write_whole(self.folder.path / name, data)
        self.folder.claim(self.definition)
        return missing


def _say(text: str) -> None:
    with suppress(OSError):  # the terminal may have gone
        print(text, file=sys.stderr)


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Collects the signals that ask for a stop, apart from those that nohup has silenced."""
    received: list[int] = []
    main = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, lambda number, _frame: received.append(number))
        for number in _STOP_SIGNALS
        if main and (number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN)
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _run_task(plan: _Plan, task: Task, lock: int, stops: list[int], bar: Bar) -> int:
    """Runs one task's script in its own session, so that Ctrl-C stops it at the end of a round."""
    script = plan.folder.jobs / "local.sh"
    write_whole(script, plan.starter.script(plan.folder.path, "local", [[task]]))
    folder = plan.folder.path / task.name
    earlier, meter = len(attempts_of(folder)), LoadMeter()
    process = subprocess.Popen(
        ["bash", script, "0"],
        stdin=subprocess.DEVNULL,
        env=for_this_machine(),
        pass_fds=[lock],
        start_new_session=True,
    )
    ended = threading.Thread(target=process.wait)  # Popen.wait(timeout) would poll beside the ranks
    ended.start()
    started, passed_on = time.monotonic(), 0
    while ended.is_alive():
        ended.join(0.5)
        bar.running(task, folder, time.monotonic() - started)
        if len(stops) > passed_on:
            passed_on = len(stops)
            process.send_signal(signal.SIGUSR1 if passed_on == 1 else signal.SIGUSR2)
            _say("Stopping after this round. Interrupt again to stop at once.")
    made = [attempt.path for attempt in attempts_of(folder)[earlier:]]
    meter.record(made, plan.starter.charged_cores(task.shape))
    return process.returncode


def _run_here(plan: _Plan, tables: bool) -> bool:
    """Returns whether a script failed, even one that a full disk kept from saying so."""
    failed = False
    legends: dict[str, None] = {}
    with plan.folder.locked() as lock:
        missing = plan.prepare(plan.tasks)
        with _stop_requests() as stops, Bar(missing) as bar:
            for task in missing:
                if stops:
                    break
                status = _run_task(plan, task, lock, stops, bar)
                failed |= status not in (Exit.DONE, Exit.INCOMPLETE) and not stops
                bar.ended(task)
                for attempt in attempts_of(plan.folder.path / task.name)[-1:] if tables else ():
                    text = tail(attempt.path / "table.txt")
                    legends |= dict.fromkeys(_LEGEND.findall(text))
                    print(_LEGEND.sub("", text), end="", flush=True)
    print(*legends, sep="", end="", flush=True)
    return failed


def _submit(plan: _Plan, slurm: Slurm, wanted: list[Task]) -> list[Task]:
    """Submits what is still missing of the wanted tasks. Returns those that found no room."""
    with plan.folder.locked():
        missing = plan.prepare(wanted)
        arrays = slurm.next_arrays(plan.folder, missing)
        for array in arrays:
            job = slurm.submit(plan.folder, array)
            _say(f"Submitted job {job}: {len(array.tasks)} task(s) of {array.tasks[0].shape}")
    waiting = {task.name for task in missing} - {t.name for array in arrays for t in array.tasks}
    return [task for task in wanted if task.name in waiting]


def _await_queue(plan: _Plan, slurm: Slurm, left: list[Task]) -> None:
    """Polls ever more slowly, and submits the tasks that are left as room comes."""
    started = answered = working = time.monotonic()
    with _stop_requests() as stops, Bar(plan.tasks) as bar:
        while not stops:
            try:
                elements = elements_by_task(plan.folder)
                answered = time.monotonic()
            except ParexpError:
                if time.monotonic() - answered > 600:  # a controller may restart meanwhile
                    raise
            else:
                busy = {name for name in elements if elements[name].active} | {t.name for t in left}
                for task in plan.tasks:
                    if task.name not in busy:
                        bar.ended(task)
                working = time.monotonic() if busy else working
                unseen = (is_unseen(plan.folder, name, elements[name]) for name in elements)
                if not busy and (time.monotonic() - working > NFS_DELAY or not any(unseen)):
                    return
                left = _submit(plan, slurm, left) if left else left
            until = time.monotonic() + min(30, 0.5 + (time.monotonic() - started) / 20)
            while not stops and time.monotonic() < until:
                time.sleep(0.25)
    _say("No longer waiting. The jobs go on; scancel ends them.")


def _conclude(plan: _Plan, failed: bool = False) -> Exit:
    tasks = statuses(plan.folder, elements_by_task(plan.folder))
    notable = [task for task in tasks if task.reason and task.state is not State.PENDING]
    _say("\n".join(status_lines(tasks, notable)))
    status = exit_status(tasks)
    if any(task.state is not State.DONE for task in tasks):
        _say("Finished samples are kept. The same command again runs what is missing.")
    return Exit.FAILED if failed and status in (Exit.DONE, Exit.INCOMPLETE) else status


def run_sweep(
    sweep: Sweep,
    out: str | Path,
    launcher: str = "local",
    site: Site | None = None,
    *,
    wait: bool = True,
    tables: bool = False,
) -> Exit:
    """Runs what `out` lacks of a sweep. Progress and failures go to standard error.

    Without `wait`, Slurm jobs are only submitted, and DONE says that all were. `tables` prints
    each local or simulated launch's closing table. Ctrl-C returns INCOMPLETE.
    """
    plan = _Plan(sweep, out, launcher, site)
    if not isinstance(plan.starter, Slurm):
        return _conclude(plan, _run_here(plan, tables))
    if not shutil.which("sbatch"):
        raise ParexpError("sbatch is not on the PATH. Run this on a login node of the cluster")
    left = _submit(plan, plan.starter, plan.tasks)
    if wait:
        _await_queue(plan, plan.starter, left)
    elif left:
        _say(f"{len(left)} task(s) exceed max_submit. Give the same command later, or add --wait.")
        return Exit.INCOMPLETE
    elif any(element.active for element in elements_by_task(plan.folder).values()):
        _say(f"Follow it with: parexp status {shlex.quote(str(out))}")
        return Exit.DONE
    return _conclude(plan)


def describe_sweep(
    sweep: Sweep, out: str | Path, launcher: str = "local", site: Site | None = None
) -> str:
    """The scripts that `run_sweep` would run, and their estimated cost. Writes nothing."""
    plan = _Plan(sweep, out, launcher, site)
    starter, missing = plan.starter, [task for task in plan.idle(plan.tasks) if task.left]
    parts = []
    for array in arrays_for(missing, starter.site.max_submit or None, 1):
        if isinstance(starter, Slurm):
            parts.append(f"# {shlex.join(starter.sbatch(plan.folder, array, 'parexp'))}")
        parts.append(starter.script(plan.folder.path, array.name, array.elements))
    seconds = sum(task.estimate for task in missing)
    hours = sum(task.estimate * starter.charged_cores(task.shape) for task in missing) / 3600
    parts.append(
        f"{len(missing)} of {len(plan.tasks)} task(s) to run: about {duration(seconds)} one after "
        f"another, an estimated {hours:.3g} core-hours"
    )
    return "\n".join(parts)
