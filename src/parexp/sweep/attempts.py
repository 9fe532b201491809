"""What jobs/lib/task.sh leaves behind: one folder for each attempt at a task."""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from parexp.errors import Exit
from parexp.records.account import attempt_folders
from parexp.records.manifest import Launch

_TAIL_BYTES = 1 << 16
# What launchers and Slurm print, and what it means.
_SYMPTOMS = (
    (r"DUE TO TIME LIMIT", "the time limit was reached"),
    (r"DUE TO (JOB REQUEUE|PREEMPTION)", "the job was requeued or preempted"),
    (r"DUE TO NODE FAILURE", "a node failed"),
    (r"oom[-_]kill|Out Of Memory", "it ran out of memory"),
    (r"\*\*\* JOB .* CANCELLED AT", "the job was cancelled"),
    (r"(?m)^parexp(?:-mpi)?: (?!warning|skipped|recording)(.+)", r"\1"),
    (r"exited on signal \d+ \((.+)\)", r"a rank was ended by a signal (\1)"),
    (r"task \d+: (Killed|Segmentation fault|Bus error)", r"a rank was ended by a signal (\1)"),
    (r"EXIT STRING: (.+) \(signal \d+\)", r"a rank was ended by a signal (\1)"),
)


def tail(path: Path) -> str:
    """The end of a text file; empty if there is none."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def refresh(folder: Path) -> None:
    """Opens a folder, which makes NFS forget that a name in it did not exist when last asked."""
    with suppress(OSError):
        os.scandir(folder).close()


def symptom(log: str) -> str:
    """The cause that a log names, if it is a known one."""
    for pattern, meaning in _SYMPTOMS:
        if found := re.search(pattern, log):
            return found.expand(meaning)
    return ""


@dataclass(frozen=True)
class Attempt:
    """`outcome` is done, stopped, hung or failed, or empty while running and after a kill."""

    path: Path
    outcome: str
    status: int = 0
    seconds: int = 0

    @property
    def log(self) -> Path:
        return self.path / "log"

    @property
    def job(self) -> str:
        """The Slurm array element that made it, as SCRIPT_INDEX."""
        return tail(self.path / "job").strip()

    def _manifest(self) -> dict[str, object]:
        try:
            return dict(json.loads((self.path / "manifest.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    @property
    def progress(self) -> int:
        """How many rounds the engine has reported so far."""
        rounds = tail(self.path / "progress").strip()
        return int(rounds) if rounds.isdecimal() else 0

    def is_untouched_run_of(self, rounds: int) -> bool:
        """Whether it ran a whole task, and its records still have the checksums that they had then.

        `rounds` is the task's, or 0 for a timed one.
        """
        try:
            sums = "".join(
                f"{hashlib.sha256((self.path / name).read_bytes()).hexdigest()}  {name}\n"
                for name in ("manifest.json", "samples.csv")
            )
        except OSError:
            return False
        launch = Launch(self.path, self.path.name, self._manifest())
        whole = launch.flag("first-round") == "0" and launch.flag("rounds") == str(rounds or "")
        return whole and tail(self.path / "checksums") == sums

    def reason(self, job_log: str = "") -> str:
        """Why it did not finish."""
        log = tail(self.log)
        if self.outcome == "stopped":
            usual = ", as Slurm sends before the time limit" if self.job.startswith("array") else ""
            return symptom(job_log) or f"it was asked to stop by a signal{usual}"
        if self.outcome == "hung":
            return "it hung: no sample came within the time-out (the site file's `timeout`)"
        output = tail(self.path / "table.txt")  # MPICH's launcher reports a crash there
        if cause := self._manifest().get("error") or symptom(job_log + log + output):
            return str(cause)
        if shutil.disk_usage(self.path).free < _TAIL_BYTES:
            return "the disk is full"
        if not self.outcome:
            return "it was killed, or its machine went down"
        said = next((line for line in log.splitlines() if line.strip("-= ")), "")
        if self.status == Exit.DONE:
            return f"the launcher reported success, but the run did not finish. {said}".strip()
        return f"exit status {self.status}. {said}".strip()


def attempts_of(task_folder: Path) -> list[Attempt]:
    """A task's attempts, oldest first."""
    for folder in (task_folder.parent.parent, task_folder.parent):
        refresh(folder)
    attempts = []
    for path in attempt_folders(task_folder):
        refresh(path)
        found = re.search(r"(\w+) (\d+) (\d+)\s", tail(path / "outcome"))
        outcome = (found[1], int(found[2]), int(found[3])) if found else ("", 0, 0)
        attempts.append(Attempt(path, *outcome))
    return attempts
