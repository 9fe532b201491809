"""Telling users' own curves apart, which may share a name, by the `curve_id` of each."""

import hashlib
import os
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from parexp.records.manifest import Launch, entries

_CONSONANTS = "bcdfghjkmnpqrstv"


def _path_ids(launch: Launch) -> dict[str, str]:
    """An id for each case that came from a curve file, made from the file's path."""
    lists = (launch.flag(flag) for flag in ("curve", "curve-file"))
    given = [word for words in lists if words for word in words.split(",")]
    cases = dict.fromkeys(str(plan.get("case")) for plan in entries(launch.manifest, "plans"))
    ids = {}
    for case, word in zip(cases, given, strict=True) if len(cases) == len(given) else ():
        if "/" in word or "." in word:
            digest = hashlib.sha256(os.path.normpath(word).encode(errors="replace")).digest()
            ids[case] = "".join(_CONSONANTS[byte % 16] for byte in digest[:10])
    return ids


def _cases_of(table: pd.DataFrame) -> list[tuple[str, str]]:
    """The distinct pairs of `case` and `curve_id`. Only samples have the second column."""
    if "curve_id" not in table:
        return [(case, "") for case in table["case"].unique()]
    return list(table[["case", "curve_id"]].drop_duplicates().itertuples(index=False, name=None))


class CaseNames:
    """The names of a run's cases. Where different curves share one, each gets its id added."""

    def __init__(self, samples: list[tuple[Launch, pd.DataFrame]]) -> None:
        # A manifest knows a name best, since a spreadsheet may have lost some of its letters.
        self._typed: dict[tuple[str, str], str] = {}
        # Records of version 0.1.0 have no curve_id, so a curve file's path stands in for it.
        self._planned: dict[tuple[str, str], str] = {}
        # A resumed sweep has both kinds of record, and then the path leads to the real id.
        self._real: dict[str, str] = {}
        for launch, _ in samples:
            paths = _path_ids(launch)
            for plan in entries(launch.manifest, "plans"):
                case, curve_id = str(plan.get("case")), plan.get("curve_id")
                found = paths.get(case, "") if curve_id is None else str(curve_id)
                self._planned[launch.name, case], self._typed[launch.name, found] = found, case
                if curve_id and case in paths:
                    self._real[paths[case]] = found
        self._ids: dict[str, set[str]] = defaultdict(set)
        for launch, table in samples:
            for case, curve_id in _cases_of(table):
                name, found = self._identify(launch, case, curve_id)
                self._ids[name].add(found)

    def _identify(self, launch: Launch, case: str, curve_id: str) -> tuple[str, str]:
        if curve_id:
            return self._typed.get((launch.name, curve_id), case), curve_id
        planned = self._planned.get((launch.name, case), "")
        return case, self._real.get(planned, planned)

    def _name(self, launch: Launch, case: str, curve_id: str) -> str:
        name, found = self._identify(launch, case, curve_id)
        return f"{name} [{found}]" if found and len(self._ids[name]) > 1 else name

    def in_table(self, launch: Launch, table: pd.DataFrame) -> "pd.Series[str]":
        """The `case` column for one of a launch's tables."""
        column = table["case"]
        for case, curve_id in _cases_of(table):
            if (name := self._name(launch, case, curve_id)) != case:
                own = (table["case"] == case) & (table.get("curve_id", "") == curve_id)
                column = column.astype(object).mask(own, name)
        return column

    def in_manifest(self, launch: Launch) -> Launch:
        """The launch with the same names in its plans."""
        plans = [
            plan | {"case": self._name(launch, str(plan.get("case")), "")}
            for plan in entries(launch.manifest, "plans")
        ]
        return replace(launch, manifest=launch.manifest | {"plans": plans}) if plans else launch
