"""Telling users' own curves apart, which may share a name, by the `curve_id` of each."""

from collections import defaultdict

import pandas as pd

from parexp.records import older
from parexp.records.manifest import Launch, entries


class CaseNames:
    """The names of a run's cases. Where different curves share one, each gets its id added."""

    def __init__(self, launches: list[Launch], samples: pd.DataFrame) -> None:
        # Only samples have the id. For other tables it is that of the case's plans.
        self._planned = older.curve_ids(launches)
        # A manifest knows a name best, since a spreadsheet may have lost some of its letters.
        self._typed: dict[tuple[str, str], str] = {}
        for launch in launches:
            for plan in entries(launch.manifest, "plans"):
                if curve_id := str(plan.get("curve_id") or ""):
                    self._typed[launch.name, curve_id] = case = str(plan.get("case"))
                    self._planned[launch.name, case] = curve_id
        self._ids: dict[str, set[str]] = defaultdict(set)
        for key in samples[["launch", "case", "curve_id"]].drop_duplicates().to_numpy():
            name, found = self._identify(*key)
            self._ids[name].add(found)

    def _identify(self, launch: str, case: str, curve_id: str) -> tuple[str, str]:
        name = self._typed.get((launch, curve_id), case)
        return name, curve_id or self._planned.get((launch, case), "")

    def name(self, launch: str, case: str, curve_id: str = "") -> str:
        """What the run calls one launch's case."""
        name, found = self._identify(launch, case, curve_id)
        return f"{name} [{found}]" if found and len(self._ids[name]) > 1 else name
