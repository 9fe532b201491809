"""A sweep's folder: its definition, its lock and the scripts that were run in it."""

import fcntl
import json
import os
import re
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parexp.errors import InputError
from parexp.sweep.spec import Experiment

FORMAT_VERSION = 1
DEFINITION = "sweep.json"
JOBS = "_jobs"  # no experiment's name starts with an underscore


def write_whole(path: Path, contents: str | bytes) -> None:
    """Replaces a file so that a reader, or a full disk, never leaves half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(exist_ok=True)
        draft.write_bytes(os.fsencode(contents))
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(f"cannot write {path}: {error.strerror}") from None


def next_number(folder: Path, noun: str) -> int:
    """One more than the highest N among the names in a folder that start with NOUN-N."""
    numbers = (re.match(rf"{noun}-([0-9]+)", path.name) for path in folder.glob(f"{noun}-*"))
    return 1 + max((int(number[1]) for number in numbers if number), default=0)


def budget_of(definition: Any, task: str) -> tuple[int, float]:
    """A task's rounds, or 0, and its seconds."""
    keys = definition["experiments"][task.partition("/")[0]]
    usual = Experiment.model_fields["seconds"].default
    return int(keys.get("rounds", 0)), float(keys.get("seconds", usual))


def _difference(old: Any, new: Any) -> str | None:
    if old["launcher"] != new["launcher"]:
        return f"its launcher was {old['launcher']} and is now {new['launcher']}"
    before, after = old["experiments"], new["experiments"]
    if before.keys() != after.keys():
        return f"its experiments were {', '.join(before)} and are now {', '.join(after)}"
    for name in after:
        for key in before[name] | after[name]:
            was, now = (table[name].get(key, "not set") for table in (before, after))
            if was != now:
                return f"in experiment {name}, {key} was {was} and is now {now}"
    if old["tasks"] != new["tasks"]:
        return "the number of cores, and so of ranks or threads, is not what it was"
    return None


@dataclass(frozen=True)
class Folder:
    """The --out folder of a sweep."""

    path: Path

    @property
    def jobs(self) -> Path:
        return self.path / JOBS

    def definition(self) -> Any:
        """What `claim` wrote."""
        file = self.path / DEFINITION
        try:
            definition = json.loads(file.read_bytes())
            if (version := definition["format_version"]) == FORMAT_VERSION:
                # An incomplete definition raises here, and not in the middle of a later use.
                _ = definition["id"], definition["launcher"]
                _ = [budget_of(definition, task) for task in definition["tasks"]]
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{self.path} holds no sweep ({DEFINITION} is missing). "
                "Give the folder that was the sweep's --out"
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{file} is damaged. Restore it, or use a new folder") from None
        if version != FORMAT_VERSION:
            raise InputError(f"{file} has format version {version}. Upgrade parexp to read it")
        return definition

    def holds(self, definition: Any) -> bool:
        """Whether this sweep was started here. Refuses a folder that holds another."""
        if not (self.path / DEFINITION).exists():
            for name in definition["tasks"]:
                if (self.path / name).exists():
                    raise InputError(
                        f"{self.path / name} holds results of an unknown sweep, since "
                        f"{self.path / DEFINITION} is missing. Restore it, or give a new --out"
                    )
            return False
        if change := _difference(self.definition(), definition):
            raise InputError(
                f"{self.path} holds a different sweep: {change}. "
                "Give a new --out, or undo the change to resume"
            )
        return True

    def claim(self, definition: Any) -> None:
        """Records the sweep, unless it is here already. Needs the lock."""
        if not self.holds(definition):
            marked = {"id": uuid.uuid4().hex[:12], "format_version": FORMAT_VERSION, **definition}
            write_whole(self.path / DEFINITION, json.dumps(marked, indent=1) + "\n")

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Keeps other sweeps out, for as long as any process has the descriptor that it yields."""
        try:
            self.jobs.mkdir(parents=True, exist_ok=True)
            lock = (self.jobs / "lock").open("a")
        except OSError as error:
            raise InputError(
                f"cannot write to {self.path}: {error.strerror}. Give another --out"
            ) from None
        with lock:
            self._acquire(lock.fileno())
            yield lock.fileno()

    def _acquire(self, descriptor: int) -> None:
        for _ in range(10):  # `busy` holds the lock for a moment
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.1)
            except OSError:
                problem = f"{self.path} cannot be locked, so run one sweep at a time in it"
                return warnings.warn(problem, stacklevel=1)
        raise InputError(
            f"another sweep is running in {self.path}. Wait for it, or give a new --out"
        )

    def busy(self) -> bool:
        """Whether a sweep holds the lock."""
        try:
            with (self.jobs / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False
