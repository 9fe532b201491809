"""The job arrays that a sweep has submitted, and what squeue says of them. Needs no sacct."""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from parexp.errors import InputError, ParexpError
from parexp.sweep.attempts import tail
from parexp.sweep.environment import outside_slurm_job
from parexp.sweep.folder import Folder
from parexp.sweep.machine import run_command

_ENDED = {
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "PREEMPTED"),
    *("OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE", "REVOKED", ""),
}
# With --clusters, Slurm's commands report these and still exit with 0.
_NO_ANSWER = re.compile(
    r"(?im)^.*(slurm_load_\w+|timed out|unable to contact|can't be reached|connection refused).*$"
)


@dataclass(frozen=True)
class Element:
    """One element of a job array. Its state is empty once Slurm has forgotten it."""

    log: Path
    job: str = ""
    state: str = ""
    reason: str = ""

    @property
    def active(self) -> bool:
        return self.state not in _ENDED

    def output(self) -> str:
        """The end of its log, since the last requeue."""
        return tail(self.log).rpartition("Restarted by Slurm\n")[2]


def ask_slurm(program: str, clusters: str, *options: str) -> list[str]:
    """The lines that squeue, sinfo or scontrol prints, free of the user's filters and formats."""
    environment = {
        name: value
        for name, value in outside_slurm_job().items()
        if not name.startswith(("SQUEUE_", "SINFO_", "SCONTROL_", "SLURM_CLUSTERS"))
    }
    where = [f"--clusters={clusters}"] * bool(clusters)
    done = run_command([program, *where, *options], environment)
    if complaint := _NO_ANSWER.search(done.stderr):
        raise ParexpError(f"{program} failed: {complaint[0]}")
    return done.stdout.splitlines()


def job_name(folder: Folder, script: str) -> str:
    """Jobs are found by name, so one is known even if its submitter died before noting its id."""
    return f"parexp-{folder.definition()['id']}-{script}"


def _elements_of(record: Path) -> list[list[str]]:
    try:
        return [[str(task) for task in tasks] for tasks in json.loads(record.read_bytes())]
    except (ValueError, TypeError):
        raise InputError(f"{record} is damaged. Remove it once its job has ended") from None


def _squeue(clusters: str, *options: str) -> list[list[str]]:
    """Each job's name, array index, id, state and reason. Banners and headings are left out."""
    form = ("--noheader", "--array", "--all", "--format=%j|%K|%i|%T|%r")
    try:
        lines = ask_slurm("squeue", clusters, *form, *options)
    except ParexpError as error:
        raise ParexpError(f"cannot tell which jobs are queued: {error}") from None
    return [line.split("|", 4) for line in lines if line.count("|") >= 4]


def own_job_count(clusters: str) -> int:
    """How many jobs count against this user's submission limit."""
    return len(_squeue(clusters, f"--user={os.getuid()}"))


def elements_by_task(folder: Folder, ask: bool = True) -> dict[str, Element]:
    """The element that each task was last submitted in. Only `ask` gives them their states."""
    found = sorted(folder.jobs.glob("array-*.json"), key=lambda p: (len(p.name), p.name))
    records = {job_name(folder, record.stem): record for record in found}
    names_by_clusters = defaultdict(list)
    for name, record in records.items() if ask else ():
        names_by_clusters[tail(record.with_suffix(".clusters")).strip()].append(name)
    queued = {
        (name, index): fields
        for clusters, names in names_by_clusters.items()
        for name, index, *fields in _squeue(clusters, "--states=all", f"--name={','.join(names)}")
    }
    elements: dict[str, Element] = {}
    for name, record in records.items():
        for number, tasks in enumerate(_elements_of(record)):
            log = folder.jobs / f"{record.stem}_{number}.log"
            elements |= dict.fromkeys(tasks, Element(log, *queued.get((name, str(number)), ())))
    return elements
