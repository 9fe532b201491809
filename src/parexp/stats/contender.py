"""One method's samples on one case, machine and kind of timing, and how two are paired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parexp.records.columns import CONTENDER
from parexp.stats.intervals import Estimate, Labels, Values, launch_interval

Row = dict[str, Any]

# Samples are pooled only if all of these agree. `processors` follows from the plan, which may
# differ a little between launches.
KEY = ("machine", "timing", *(name for name in CONTENDER if name != "processors"), "nodes")
# The kinds of work, with the values that they have for a plain power or multiple.
PLAIN = {"fixed_base": 0, "terms": 1, "primes": 0}
# Contenders that agree on these were given the same work.
PROBLEM = ("machine", "workload", "case", "exponent_bits", "density", "moduli", *PLAIN, "batch")
# Released tables lack these columns, so they come last in those that programs read.
ADDED = ("moduli", "cuts", *PLAIN)
METHOD = ("schedule", "cuts", "recoding", "window", "kernel", "arity", "coords", "formulas")


def rows(table: pd.DataFrame) -> list[Row]:
    """A table's rows as dictionaries."""
    names = [str(name) for name in table.columns]
    return [dict(zip(names, values, strict=True)) for values in table.to_numpy(object).tolist()]


def parts(table: pd.DataFrame, columns: Sequence[str]) -> list[pd.DataFrame]:
    """The table split by some columns, in the order of their first rows."""
    return [part for _, part in table.groupby(list(columns), sort=False)] if columns else [table]


def select(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows whose columns have the given values; a list or tuple allows any of its own."""
    keep = np.ones(len(table), bool)
    for name, value in wanted.items():
        allowed = value if isinstance(value, list | tuple) else [value]
        keep &= (
            table[name].isin([str(v) for v in allowed] if name == "case" else allowed).to_numpy()
        )
    return table[keep]


def case_bits(case: str, exponent_bits: int = 0) -> int:
    """The operands' size: the case itself, or the size in a curve's name."""
    digits = re.search(r"\d{2,7}|^\d$", case.removeprefix("bls12-"))  # 12 is its embedding degree
    return int(digits[0]) if digits else exponent_bits


def method_label(row: Row, axes: tuple[str, ...] = METHOD) -> str:
    """A method in a few words, from the given axes."""
    if row["implementation"] != "parexp":
        return str(row["implementation"])
    forms = {"window": "w={}", "arity": "{}-ary"}
    silent = ("none", "tuned", 0)
    words = row | {"cuts": row.get("cuts", "none").replace("_", ",")}
    return " ".join(forms.get(a, "{}").format(words[a]) for a in axes if words[a] not in silent)


def library_label(row: Row) -> str:
    """The name and version of the library that a summary's row is compared with."""
    return f"{row['library']} {row['library_version']}".strip()


def work_label(row: Row) -> str:
    """The kind of work in a few words; nothing for a plain power or multiple."""
    if row.get("fixed_base"):
        return "fixed point" if row["workload"] == "kp" else "fixed base"
    if row.get("terms", 1) > 1:
        return f"{'sum' if row['workload'] == 'kp' else 'product'} of {row['terms']} terms"
    if primes := row.get("primes"):
        return f"CRT over {primes} prime{'s' * (primes > 1)}"
    return ""


def has_free_method(row: Row) -> bool:
    """Whether a row is of a fixed base or of many terms, whose plan may change with the ranks."""
    return bool(row["fixed_base"] or row["terms"] > 1)


def case_label(row: Row) -> str:
    """The problem in a few words."""
    case = str(row["case"])
    parts = [
        f"{row['workload'].replace('kp', 'kP')} {case}" + (" bits" if case.isdecimal() else "")
    ]
    if row["exponent_bits"] and abs(row["exponent_bits"] - case_bits(case)) > 8:
        parts.append(f"{row['exponent_bits']}-bit exponent")
    if work := work_label(row):
        parts.append(work)
    if row["density"]:
        parts.append(f"density {row['density']:.3g}")
    if row.get("batch", 1) > 1:
        parts.append(f"batch {row['batch']}")
    if row.get("moduli") == "distinct":
        parts.append("distinct moduli")
    return ", ".join(parts)


@dataclass(frozen=True)
class Series:
    """Positive values in the order of their rounds."""

    values: Values
    launches: Labels
    rounds: Labels  # numbered through all launches

    def over(self, other: "Series") -> "Series":
        """These values divided by the other's, in the rounds that both took part in."""
        if np.array_equal(self.rounds, other.rounds):
            return Series(self.values / other.values, self.launches, self.rounds)
        rounds, mine, theirs = np.intersect1d(self.rounds, other.rounds, return_indices=True)
        return Series(self.values[mine] / other.values[theirs], self.launches[mine], rounds)

    def estimate(self) -> Estimate:
        """The median, with an interval that respects launches."""
        return launch_interval(self.values, self.launches)


def split_contenders(samples: pd.DataFrame) -> list[tuple[Row, Series]]:
    """Each contender's name, with its usual processor count and latency, and its times."""
    groups = samples.groupby(list(KEY), observed=True, sort=False)
    contender = groups.ngroup().to_numpy()
    launch = pd.factorize(samples["launch"])[0].astype(np.int64)
    numbers, distinct = pd.factorize(samples["round"], sort=True)
    rounds = launch * len(distinct) + numbers
    order = np.lexsort((rounds, contender))
    starts = np.flatnonzero(np.diff(contender[order], prepend=-1))
    names = samples.iloc[order[starts]][list(KEY)].assign(
        processors=groups["processors"].median().round().astype(int).to_numpy(),
        latency=groups["latency"].median().to_numpy(),
    )
    seconds = samples["seconds"].to_numpy()
    parts = np.split(order, starts[1:]) if len(order) else []
    return [
        (name, Series(seconds[part], launch[part], rounds[part]))
        for name, part in zip(rows(names), parts, strict=True)
    ]
