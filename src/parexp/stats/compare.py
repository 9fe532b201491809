"""Whether each contender of one run is faster, slower or unchanged in another."""

from collections.abc import Container
from operator import itemgetter

import numpy as np
import pandas as pd

from parexp.errors import InputError
from parexp.records.manifest import warn
from parexp.records.work import Row
from parexp.stats.contender import KEY, PROBLEM
from parexp.stats.intervals import Estimate, launch_interval, quotient
from parexp.stats.summary import NO_ROW, Summary, estimate_of
from parexp.stats.words import method_words

_STRETCHES = 6
_AUTO_KEY = (*PROBLEM, "timing", "ranks", "threads", "nodes")


def _level(summary: Summary, index: int, library: int) -> Estimate:
    """A row's time, or its time as a multiple of a library's, with the drift that the run shows."""
    series = summary.series[index]
    if library != NO_ROW:
        series = series.over(summary.series[library])
    count = len(series.values)
    if count >= 2 * _STRETCHES and series.launches[0] == series.launches[-1]:
        # Nothing pairs two runs, so drift matters: stretches of a lone launch stand for launches.
        return launch_interval(series.values, np.arange(count) * _STRETCHES // count)
    return series.estimate()


def _match(before: list[Row], after: list[Row]) -> dict[int, int]:
    """Pairs of rows with the same name, then of the rows that `auto` chose, whatever it chose."""
    # Where each run has one machine, or one choice of instruction sets, those are what is compared.
    ignored = [
        column
        for column in ("machine", "disable")
        if all(len({row[column] for row in side}) == 1 for side in (before, after))
    ]
    old, new = dict(enumerate(before)), dict(enumerate(after))
    pairs: dict[int, int] = {}
    for key in (KEY, _AUTO_KEY):
        name = itemgetter(*(column for column in key if column not in ignored))
        left, right = ({name(row): index for index, row in side.items()} for side in (old, new))
        pairs |= {left[shared]: right[shared] for shared in left.keys() & right.keys()}
        taken = set(pairs.values())
        old = {index: row for index, row in old.items() if row["chosen"] and index not in pairs}
        new = {index: row for index, row in new.items() if row["chosen"] and index not in taken}
    return dict(sorted(pairs.items()))


def _refuse_disjoint(before: list[Row], after: list[Row]) -> None:
    for column, what in (("timing", "kind of timing"), ("case", "case"), ("method", "method")):
        left, right = (sorted({row[column] for row in side}) for side in (before, after))
        if not set(left) & set(right):
            raise InputError(
                f"the runs have no {what} in common ({', '.join(left[:4])} against "
                f"{', '.join(right[:4])}). Compare runs of the same command"
            )
    raise InputError("the runs have no contender in common. Compare runs of the same command")


def _warn_about(table: pd.DataFrame, unmatched: tuple[int, int], libraries: set[str]) -> None:
    if any(unmatched):
        warn("{} contenders are only in the first run and {} only in the second".format(*unmatched))
    changed = table["verdict"].isin(["faster", "slower"])
    if libraries & {
        *table["implementation"][changed & (table["machine"] == table["machine_after"])]
    }:
        warn(
            "a library's time changed too, so the machine's speed may have: --relative compares "
            "times as multiples of the library's in the same round"
        )


def _verdict(ratio: Estimate, threshold: float) -> str:
    if 1 / (1 + threshold) <= ratio.low and ratio.high <= 1 + threshold:
        return "unchanged"
    return ("faster", "inconclusive", "slower")[ratio.side_of(1, threshold) + 1]


def shared_problem(row: Row) -> Row:
    """A row of `compare` without the instruction sets that only one run had turned off."""
    return row if row["disable"] == row["disable_after"] else row | {"disable": "none"}


def compare(
    before: Summary,
    after: Summary,
    threshold: float = 0.02,
    relative: bool = False,
    only: Container[int] | None = None,
) -> pd.DataFrame:
    """A row per shared contender. `ratio` is the second run's time over the first's.

    The verdict is `faster` or `slower` only if the whole interval is beyond the threshold, and
    `unchanged` only if all of it is within. With `relative`, times are first divided by those of
    the first run's fastest library. `only` has the first run's rows to compare.
    """
    for name, curve in before.run.curve_ids.items():
        if after.run.curve_ids.get(name, curve) != curve:
            raise InputError(
                f"the runs measured different curves under the name {name!r}. Compare runs of the "
                "same curve"
            )
    pairs = _match(before.rows, after.rows)
    if not pairs:
        _refuse_disjoint(before.rows, after.rows)
    if not (wanted := {old: new for old, new in pairs.items() if only is None or old in only}):
        raise InputError("the second run has none of the chosen rows. Choose others")
    compared = []
    for left, right in wanted.items():
        old, new = before.rows[left], after.rows[right]
        library = old["library_row"] if relative else NO_ROW
        if relative and library not in pairs:
            continue
        ratio = quotient(
            _level(after, right, pairs.get(library, NO_ROW)), _level(before, left, library)
        )
        method, words = old["method"], method_words(old)
        if method != new["method"]:
            method, words = f"auto: {method}, then {new['method']}", "auto"
        compared.append(
            {name: old[name] for name in KEY}
            | {"machine_after": new["machine"], "disable_after": new["disable"]}
            | {"method": method, "words": words}
            | estimate_of(old, "median").as_columns("before")
            | estimate_of(new, "median").as_columns("after")
            | {**ratio.as_columns("ratio"), "verdict": _verdict(ratio, threshold)}
        )
    if not compared:
        raise InputError("--relative needs a library that both runs timed. Compare without it")
    table = pd.DataFrame(compared)
    libraries = {str(row["implementation"]) for row in before.rows if row["role"] == "library"}
    _warn_about(table, (len(before.rows) - len(pairs), len(after.rows) - len(pairs)), libraries)
    return table
