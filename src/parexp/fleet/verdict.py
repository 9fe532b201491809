"""The five verdicts, and a finding that carries one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd


class Verdict(IntEnum):
    """From best to worst."""

    OK = 0
    INCONCLUSIVE = 1
    NOT_TESTED = 2
    SLOW = 3
    WRONG = 4

    @property
    def label(self) -> str:
        """The verdict as every output spells it."""
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Finding:
    """A core, node or link that is not ok."""

    verdict: Verdict
    subject: str
    reason: str
    size: float = 0  # orders the findings of one verdict
    advice: tuple[str, ...] = ()


# Where it applies, the verdict, and a reason whose fields are columns of the table.
Rule = tuple[Any, Verdict, str]


def first_that_applies(table: pd.DataFrame, rules: Sequence[Rule]) -> pd.DataFrame:
    """The table with the `verdict` and `reason` of each row's first rule; ok if none applies."""
    chosen = np.select([np.asarray(rule[0], bool) for rule in rules], range(len(rules)), -1)
    verdicts = np.array([*(rule[1] for rule in rules), Verdict.OK])
    reasons = np.full(len(table), "", dtype=object)
    flagged = np.flatnonzero(chosen >= 0)
    for position, row in zip(flagged, table.iloc[flagged].to_dict("records"), strict=True):
        reasons[position] = rules[chosen[position]][2].format_map(row)
    return table.assign(verdict=verdicts[chosen], reason=reasons)


def worst_per(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The row with the worst verdict for each key, and among those with the greatest `excess`."""
    ordered = table.sort_values(["verdict", "excess"], ascending=False, kind="stable")
    return ordered.drop_duplicates(keys).set_index(keys).sort_index()
