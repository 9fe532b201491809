"""What is left to do of a task, by the account of its records that the analysis uses too."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from parexp.records.account import account_for, gaps_in
from parexp.records.columns import SAMPLES
from parexp.records.table import only_lines
from parexp.sweep.attempts import attempts_of
from parexp.sweep.folder import next_number, write_whole

SET_ASIDE = ".damaged"


@dataclass(frozen=True)
class Remainder:
    """Rounds to measure by number, and then seconds to measure for from `next_round` on."""

    gaps: tuple[range, ...] = ()
    seconds: float = 0
    next_round: int = 0
    next_attempt: int = 1
    faults: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.gaps or self.seconds)


def remainder_of(folder: Path, rounds: int, seconds: float) -> Remainder:
    """What a task's folder lacks of so many rounds or, if that is 0, of so many seconds."""
    attempts = attempts_of(folder)
    if not attempts:
        return Remainder((range(rounds),)) if rounds else Remainder(seconds=seconds)
    if len(attempts) == 1 and attempts[0].is_untouched_run_of(rounds):
        return Remainder()  # the usual case, found without parsing the samples
    account = account_for(folder)
    end = rounds or account.reached
    gaps = tuple(gaps_in(account.rounds, range(end)))
    left = 0.0
    if not rounds and not account.concluded:
        measured = {attempt.launch.folder for attempt in account.attempts if attempt.recorded}
        spent = sum(attempt.seconds for attempt in attempts if attempt.path in measured)
        left = max(seconds - spent, min(seconds, 1))
    return Remainder(gaps, left, end, next_number(folder, "attempt"), tuple(account.faults))


def _spare_name(file: Path) -> Path:
    while (file := file.with_name(file.name + SET_ASIDE)).exists():
        pass
    return file


def set_aside_damage(folder: Path) -> list[Path]:
    """Leaves only what counts in an idle task's records. Returns where the originals are now."""
    kept = []
    for attempt in account_for(folder).attempts:
        samples = attempt.launch.folder / "samples.csv"
        if attempt.faults and not attempt.described:
            files = [*attempt.launch.folder.glob("*.csv"), *samples.parent.glob("manifest.json")]
            kept += [file.rename(_spare_name(file)) for file in files]
        elif attempt.faults and len(attempt.samples):
            kept.append(shutil.copyfile(samples, _spare_name(samples)))
            write_whole(samples, only_lines(samples, SAMPLES, attempt.samples.index))
        elif attempt.faults:
            kept.append(samples.rename(_spare_name(samples)))
    return kept
