"""Which rounds of a sweep's task exist. Resuming, `status` and analysis all rest on this account.

A task is one case, measured over one or more attempts. A round counts if all its contenders can be
read, and only in the first attempt that has it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.records import older
from parexp.records.columns import SAMPLES
from parexp.records.manifest import Launch, NewerFormatError, entries, read_manifest
from parexp.records.table import read_rows

_NO_SAMPLES = pd.DataFrame(columns=list(SAMPLES))


@dataclass
class Attempt:
    """One attempt's share of a task's rounds."""

    launch: Launch
    samples: pd.DataFrame  # the rows that count, indexed by their line in samples.csv
    faults: list[str] = field(default_factory=list)  # each names a file

    @property
    def rounds(self) -> set[int]:
        return set(self.samples["round"].unique().tolist())

    @property
    def described(self) -> bool:
        """Whether its manifest can be read. Otherwise its samples come from an unknown machine."""
        return bool(self.launch.manifest)

    @property
    def recorded(self) -> range:
        """The rounds that the manifest says were written; none if the launch was killed."""
        first = self.launch.flag("first-round")
        start = int(first) if first.isdecimal() else 0
        count = next((case.get("rounds") for case in entries(self.launch.manifest, "cases")), 0)
        return range(start, start + (count if isinstance(count, int) else 0))

    def keep(self, wanted: "pd.Series[bool]", why: str) -> None:
        """Leaves out the other rows, and says why."""
        if not wanted.all():
            rounds = _describe(_runs(self.samples["round"][~wanted].tolist()))
            self.faults.append(f"{self.launch.folder / 'samples.csv'}: {rounds} left out ({why})")
            self.samples = self.samples[wanted]


@dataclass(frozen=True)
class Account:
    """A task's attempts, oldest first."""

    folder: Path
    attempts: list[Attempt]

    @property
    def rounds(self) -> set[int]:
        """The rounds that need not be measured again."""
        return {n for attempt in self.attempts if attempt.described for n in attempt.rounds}

    @property
    def reached(self) -> int:
        """The round after the last one that is known to have been measured."""
        ends = [attempt.recorded.stop for attempt in self.attempts if attempt.recorded]
        return max([*ends, 1 + max(self.rounds, default=-1)])

    @property
    def concluded(self) -> bool:
        """Whether an attempt without a fixed number of rounds reached its precision or its time."""
        launches = (attempt.launch for attempt in self.attempts if attempt.recorded)
        return any(launch.finished and not launch.flag("rounds") for launch in launches)

    @property
    def faults(self) -> list[str]:
        """What is damaged or lost. A loss that a later attempt made good is no fault."""
        faults = [fault for attempt in self.attempts for fault in attempt.faults]
        held = {number for attempt in self.attempts for number in attempt.rounds}
        for attempt in self.attempts:
            if not attempt.faults and (lost := gaps_in(held, attempt.recorded)):
                faults.append(f"{attempt.launch.folder / 'samples.csv'}: {_describe(lost)} lost")
        if not faults and (lost := gaps_in(held, range(self.reached))):
            faults.append(f"{self.folder}: no attempt's samples.csv has {_describe(lost)}")
        return faults


def _runs(rounds: Iterable[int]) -> list[range]:
    """Numbers as ranges of consecutive ones."""
    runs: list[range] = []
    for number in sorted(set(rounds)):
        start = runs.pop().start if runs and runs[-1].stop == number else number
        runs.append(range(start, number + 1))
    return runs


def gaps_in(rounds: Iterable[int], wanted: range) -> list[range]:
    """The stretches of the wanted rounds that are not among the given ones."""
    held = _runs(number for number in rounds if number in wanted)
    starts = [wanted.start, *(run.stop for run in held)]
    stops = [*(run.start for run in held), wanted.stop]
    return [gap for gap in map(range, starts, stops) if gap]


def _describe(runs: list[range]) -> str:
    """Such as `round 3` or `rounds 0-26, 40`."""
    words = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:5]]
    noun = "round" if sum(map(len, runs)) == 1 else "rounds"
    return f"{noun} {', '.join(words)}{' and more' * (len(runs) > 5)}"


def attempt_folders(task: Path) -> list[Path]:
    """A task's attempts, oldest first."""
    found = (path for path in task.glob("attempt-*") if path.is_dir())
    return sorted(found, key=lambda path: (len(path.name), path.name))


def is_attempt(folder: Path) -> bool:
    """Whether a sweep made this folder, even if it was copied out of the sweep's."""
    marks = (folder / "job", folder / "../../../sweep.json")
    return folder.name.startswith("attempt-") and any(mark.is_file() for mark in marks)


def _open_attempt(folder: Path) -> Attempt:
    files = {path.name for path in folder.iterdir()}
    manifest, manifest_fault = {}, f"{folder / 'manifest.json'} is missing or empty"
    try:
        if "manifest.json" in files and (folder / "manifest.json").stat().st_size:
            manifest = read_manifest(folder / "manifest.json")
    except NewerFormatError:
        raise
    except InputError as error:
        manifest_fault = str(error).removesuffix(". Copy it again")
    attempt = Attempt(Launch(folder, folder.name, manifest), _NO_SAMPLES)
    try:
        if "samples.csv" in files:
            finished = attempt.described and attempt.launch.finished
            attempt.samples, attempt.faults = read_rows(folder / "samples.csv", SAMPLES, finished)
    except InputError as error:
        attempt.faults = [str(error)]
    if not attempt.described and len(attempt.samples):
        attempt.faults.append(f"{manifest_fault}, so the machine of its samples is unknown")
    return attempt


def _keep_whole_rounds(attempt: Attempt) -> None:
    if attempt.samples["seconds"].duplicated().any():
        attempt.keep(~attempt.samples.duplicated(), "the second copy of a row")
    rounds = attempt.samples["round"]
    whole = attempt.launch.manifest.get("rows_per_round")
    whole = whole or older.rows_per_round(rounds, attempt.recorded)
    sizes = rounds.groupby(rounds).transform("size")
    attempt.keep(sizes == whole, "not every contender has exactly one row")


def account_for(task: Path) -> Account:
    """Reads all of a task's attempts."""
    attempts = [_open_attempt(folder) for folder in attempt_folders(task)]
    counted: set[int] = set()
    for attempt in sorted(attempts, key=lambda attempt: not attempt.described):
        if len(attempt.samples):
            _keep_whole_rounds(attempt)
            attempt.keep(~attempt.samples["round"].isin(counted), "also in another attempt")
            counted |= attempt.rounds
    return Account(task, attempts)
