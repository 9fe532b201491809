"""The rows and the baseline that an author names, for a figure or a table."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from parexp.errors import InputError
from parexp.records import PathLike
from parexp.stats.baseline import FASTEST_LIBRARY, Baseline, usual_baseline
from parexp.stats.contender import METHOD, PROBLEM, no_chains, without_window
from parexp.stats.summary import COLUMNS, Summary, summarize
from parexp.sweep.settings import suggestion

_MOST_NAMED = 12

# Several names, or text with commas between them.
Names = str | Iterable[object]


def names_in(names: object) -> list[str]:
    """One value, several, or text with commas, as a list of words."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    words = map(str, names) if several else str(names).split(",")  # type: ignore[call-overload]
    return list(dict.fromkeys(filter(None, map(str.strip, words))))


def one_of(what: str, name: str, known: Collection[str]) -> str:
    """A known name, in any letter case."""
    if (word := name.strip().lower()) not in known:
        raise InputError(f"{what}: there is no {name[:80]!r}. {suggestion(word, known)}")
    return word


def some(values: Iterable[object]) -> str:
    """The first few distinct values, for a message."""
    words = list(dict.fromkeys(map(str, values)))
    return ", ".join(words[:_MOST_NAMED] + ["…"] * (len(words) > _MOST_NAMED))


def _words(text: str) -> set[str]:
    return set(re.split(r"[\s,]+", text.lower()))


def _named(table: pd.DataFrame, name: str, flag: str) -> pd.DataFrame:
    """The rows of a library or contender, or of parexp's methods that have all of these words."""
    labels = table["method"] + table["chosen"].map({True: " auto", False: ""})
    for matches in (
        table["implementation"].str.lower() == name.lower(),
        (table["role"] == "library") & (name.lower() == "library"),
        [_words(name) <= _words(label) for label in labels],
    ):
        if len(found := table[matches] if "chain" in _words(name) else no_chains(table[matches])):
            return found
    known = some(table["method"].map(without_window))
    raise InputError(f"{flag}: no method is named {name[:80]!r}. These were timed: {known}")


def _equal(column: "pd.Series[Any]", word: str) -> "pd.Series[bool]":
    if pd.api.types.is_numeric_dtype(column):
        value = {"true": "1", "false": "0"}.get(word.lower(), word)
        return (column.astype(float) - pd.to_numeric(value, errors="coerce")).abs() < 5e-4
    return column.astype(str).str.lower() == word.lower()


def _filtered(table: pd.DataFrame, where: Mapping[str, object]) -> pd.DataFrame:
    """The rows with the given values. Others' code has no kernel, nor a library a rank count."""
    for key, value in where.items():
        column = one_of("--where", key, COLUMNS)
        keep = pd.Series(False, table.index)
        whole = _equal(table[column], str(value)).any()  # a machine's name may have commas
        for word in [str(value)] if whole else names_in(value) or [""]:
            if not (found := _equal(table[column], word)).any():
                raise InputError(
                    f"no row has {column} {word[:80]!r}. Choose from {some(table[column])}"
                )
            keep |= found
        if column in METHOD:
            keep |= (table["role"] != "parexp") & (
                (table["schedule"] != "split") | (column == "schedule")
            )
        elif column in ("ranks", "threads", "processors"):
            keep |= (table["role"] == "library") & (table[column] == 1)
        table = table[keep]
    return table


def choose(
    results: Summary | PathLike, methods: Names, baseline: str | None, where: Mapping[str, object]
) -> tuple[Summary, pd.DataFrame, Baseline]:
    """The rows that have the values in `where`, in the order of the named methods, or of any."""
    summary = results if isinstance(results, Summary) else summarize(results)
    filtered = table = _filtered(summary.table, where)
    if names := names_in(methods):
        table = pd.concat(_named(filtered, n, "--methods") for n in names).drop_duplicates("row")
    problems = pd.MultiIndex.from_frame(summary.table[list(PROBLEM)])
    rivals = summary.table[problems.isin(problems[table.index])]
    if not (name := (baseline or "").strip()):
        return summary, table, usual_baseline(rivals)
    # `where` narrows the baseline too, unless it would leave none, as ranks=2 would of `serial`.
    candidates = _named(rivals, name, "--baseline")
    for key in where:
        column = key.strip().lower()
        if len(narrowed := candidates[candidates[column].isin(filtered[column])]):
            candidates = narrowed
    general = FASTEST_LIBRARY if name.lower() == "library" else f"the fastest {name}"
    return summary, table, Baseline(candidates, general)
