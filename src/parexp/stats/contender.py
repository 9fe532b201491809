"""The rows of a summary, one per contender: choosing among them, and naming them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from parexp.records.columns import CONTENDER
from parexp.records.work import FORMS, PLAIN, Row, work_label

# Samples are pooled only if all of these agree. `processors` follows from the plan, which may
# differ a little between launches.
KEY = ("machine", "timing", *(name for name in CONTENDER if name != "processors"), "nodes")
# Contenders that agree on these were given the same work.
PROBLEM = (
    *("machine", "workload", "case", "exponent_bits", "density", "moduli"),
    *("bases", "exponent", "disable", "subgroup", *PLAIN, *FORMS, "batch"),
)
METHOD = ("schedule", "cuts", "recoding", "window", "kernel", "arity", "coords", "formulas")
NOT_APPLICABLE = ("none", "tuned", 0)  # the values of an axis that go without saying


def rows(table: pd.DataFrame) -> list[Row]:
    """A table's rows as dictionaries."""
    names = [str(name) for name in table.columns]
    return [dict(zip(names, values, strict=True)) for values in table.to_numpy(object).tolist()]


def first(table: pd.DataFrame) -> Row:
    """A table's first row."""
    return rows(table.head(1))[0]


def fastest(table: pd.DataFrame) -> Row:
    """The row with the least median time."""
    return first(table.sort_values("median"))


def parts(table: pd.DataFrame, columns: Sequence[str]) -> list[pd.DataFrame]:
    """The table split by some columns, in the order of their first rows."""
    return [part for _, part in table.groupby(list(columns), sort=False)]


def problems(table: pd.DataFrame, across: str = "") -> list[pd.DataFrame]:
    """The table split by problem and kind of timing, but not by the column `across`."""
    return parts(table, [name for name in (*PROBLEM, "timing") if name != across])


def select(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows whose columns have the given values; a list or tuple allows any of its own."""
    keep = np.ones(len(table), bool)
    for name, value in wanted.items():
        allowed = value if isinstance(value, list | tuple) else [value]
        keep &= table[name].isin(map(str, allowed) if name == "case" else allowed).to_numpy()
    return table[keep]


def no_chains(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that compute a result, which the bare chain of squarings does not."""
    return table[table["schedule"] != "chain"]


def methods(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of parexp's methods, without libraries and chains."""
    return no_chains(select(table, implementation="parexp"))


def nearest_usual_size(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose size is nearest to the one that is most used in practice."""
    sizes = table["bits"].tolist()
    usual = 256 if first(table)["workload"] == "kp" else 2048
    return select(table, bits=min(sizes, key=lambda bits: abs(bits - usual)))


def varying(table: pd.DataFrame, axes: Sequence[str] = METHOD) -> tuple[str, ...]:
    """The axes on which a table's rows differ."""
    return tuple(axis for axis in axes if table[axis].nunique() > 1)


def case_bits(case: str, exponent_bits: int = 0) -> int:
    """The operands' size: the case itself, or the size in a curve's name."""
    digits = re.search(r"\d{2,7}|^\d$", case.removeprefix("bls12-"))  # 12 is its embedding degree
    return int(digits[0]) if digits else exponent_bits


def method_label(row: Row, axes: Sequence[str] = METHOD) -> str:
    """A method in a few words, from the given axes."""
    name = [] if row["implementation"] == "parexp" else [str(row["implementation"])]
    if name:  # of others' code, only a split runs on parexp's arithmetic
        axes = [axis for axis in axes if axis != "schedule" and row["schedule"] == "split"]
    forms = {"window": "w={}", "arity": "{}-ary"}
    words = row | {"cuts": row["cuts"].replace("_", ",")}
    shown = (forms.get(a, "{}").format(words[a]) for a in axes if row[a] not in NOT_APPLICABLE)
    return " ".join([*name, *shown])


def without_window(method: str) -> str:
    """A method's label without the window width, which the planner varies with the size."""
    return re.sub(r" w=\d+", "", method)


def library_label(row: Row) -> str:
    """The name and version of the library that a summary's row is compared with."""
    return f"{row['library']} {row['library_version']}".strip()


def team(row: Row, counts: Sequence[str] = ("ranks", "threads", "nodes")) -> str:
    """The processors that a row was offered, in words; nothing for one."""
    return ", ".join(f"{row[name]} {name}" for name in counts if row[name] > 1)


def workload_label(row: Row) -> str:
    return str(row["workload"]).replace("kp", "kP")


def case_label(row: Row) -> str:
    """The problem in a few words."""
    case, exponent = str(row["case"]), row["exponent_bits"]
    length = exponent and abs(exponent - case_bits(case)) > 8 and f"{exponent}-bit exponent"
    details = (
        f"{workload_label(row)} {case}" + " bits" * case.isdecimal(),
        {"random": length, "private": "RSA key"}.get(row["exponent"], f"e={row['exponent']}"),
        work_label(row),
        row["density"] and f"density {row['density']:.3g}",
        row["batch"] > 1 and f"batch {row['batch']}",
        {"distinct": "distinct moduli", "special": "special modulus"}.get(row["moduli"]),
        row["bases"] == "shared" and "shared base",
        {"check": "subgroup checked", "assume": "subgroup assumed"}.get(row["subgroup"]),
        {"none": "", "all": "portable C"}.get(row["disable"], f"without {row['disable'].upper()}"),
    )
    return ", ".join(filter(None, details))
