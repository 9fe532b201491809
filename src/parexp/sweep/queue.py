"""The job arrays that a sweep has submitted, and what squeue says of them. Needs no sacct."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from parexp.errors import ParexpError
from parexp.sweep.attempts import tail
from parexp.sweep.folder import Folder, write_whole
from parexp.sweep.machine import output_of

_ENDED = {
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "PREEMPTED"),
    *("OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE", "REVOKED", ""),
}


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


def job_name(folder: Folder, script: str) -> str:
    """Jobs are found by name, so one is known even if its submitter died before noting its id."""
    return f"parexp-{folder.definition()['id']}-{script}"


def record_submission(folder: Folder, script: str, elements: list[list[str]]) -> Path:
    """Notes which tasks each element runs. Call it before sbatch."""
    record = folder.jobs / f"{script}.json"
    write_whole(record, json.dumps(elements))
    return record


def submissions(folder: Folder) -> list[Path]:
    """The records of submitted arrays, oldest first."""
    return sorted(folder.jobs.glob("array-*.json"), key=lambda p: (len(p.name), p.name))


def _squeue(*options: str) -> list[str]:
    try:
        return output_of(["squeue", "--noheader", "--array", "--all", *options]).splitlines()
    except ParexpError as error:
        raise ParexpError(f"cannot tell which jobs are queued: {error}") from None


def own_job_count() -> int:
    """How many jobs count against this user's submission limit."""
    return len(_squeue(f"--user={os.getuid()}", "--format=%i"))


def elements_by_task(folder: Folder, ask: bool = True) -> dict[str, Element]:
    """The element that each task was last submitted in. Without `ask`, all count as forgotten."""
    records = {job_name(folder, record.stem): record for record in submissions(folder)}
    queued = {}
    if records and ask:
        options = ("--states=all", f"--name={','.join(records)}", "--format=%j|%K|%i|%T|%r")
        for line in _squeue(*options):
            name, index, *fields = line.split("|", 4)
            queued[name, index] = fields
    elements: dict[str, Element] = {}
    for name, record in records.items():
        for number, tasks in enumerate(json.loads(record.read_bytes())):
            log = folder.jobs / f"{record.stem}_{number}.log"
            elements |= dict.fromkeys(tasks, Element(log, *queued.get((name, str(number)), ())))
    return elements
