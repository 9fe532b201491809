"""Methods and problems as an author would name them, for figures and prose.

Tables keep the identifiers, which are what the flags take.
"""

from collections.abc import Sequence

from parexp.records.work import Row, work_label
from parexp.stats.contender import METHOD, NOT_APPLICABLE, case_label, team

_LIBRARIES = {"gmp": "GMP", "openssl": "OpenSSL", "aws-lc": "AWS-LC", "flint": "FLINT"}
_LIBRARIES |= {"ipp": "Intel IPP"}
_SPELLINGS = {
    **{"window": "sliding-window", "wnaf": "wNAF", "wmof": "wMOF", "dbns": "double-base"},
    **{name: name.upper() for name in ("naf", "mof", "jsf", "glv")},
    **{name: name.capitalize() for name in ("jacobian", "chudnovsky", "karatsuba", "barrett")},
    **{"montgomery": "Montgomery", "modified-jacobian": "modified Jacobian"},
    **{"lopez-dahab": "López-Dahab"},
}
_FORMS = {"window": "w = {}", "arity": "{}-ary", "kernel": "{} kernel", "cuts": "at {}"}
_FORMS |= {"formulas": "{} formulas"}
# Each workload's name, that of one request, and that of one request of many terms.
_WORKLOADS = {
    "modexp": ("Modular exponentiation", "exponentiation", "multi-exponentiation"),
    "kp": ("Scalar multiplication", "scalar multiplication", "MSM"),
    "modmul": ("Modular multiplication", "multiplication", ""),
}


def library_words(name: object) -> str:
    """A library's name as its makers spell it."""
    return _LIBRARIES.get(str(name), str(name))


def spelt(value: object) -> str:
    """A recoding, a kernel or a coordinate system."""
    return _SPELLINGS.get(str(value), str(value))


def method_words(row: Row, axes: Sequence[str] = METHOD) -> str:
    """A method by the given axes: `balanced (binary, plain kernel)`."""
    name = str(row["schedule"]) * ("schedule" in axes)
    if row["implementation"] != "parexp":
        if row["schedule"] != "split":  # of others' code, only a split runs on parexp's arithmetic
            return library_words(row["implementation"])
        name = row["implementation"]
    values = row | {"cuts": row["cuts"].replace("_", ", ")}
    details = ", ".join(
        _FORMS.get(axis, "{}").format(spelt(values[axis]))
        for axis in axes
        if axis != "schedule" and row[axis] not in NOT_APPLICABLE
    )
    return f"{name} ({details})" if name and details else name or details


def serial_words(row: Row) -> str:
    """A row's method on one core, as a baseline: `the binary method (plain kernel)`."""
    arithmetic = method_words(row | {"implementation": "parexp"}, ("kernel", "coords"))
    if row["recoding"] == "none":
        return f"the {arithmetic}"
    return f"the {spelt(row['recoding'])} method ({arithmetic})"


def baseline_words(row: Row) -> str:
    """What a speedup is over."""
    if row["implementation"] == "parexp" and row["schedule"] == "serial":
        return serial_words(row)
    return method_words(row, ("schedule", "recoding", "kernel"))


def team_words(row: Row) -> str:
    """The processors that a row was offered."""
    return team(row) or "one core"


def workload_words(row: Row) -> str:
    """The start of a title."""
    return _WORKLOADS.get(row["workload"], [str(row["workload"])])[0]


def problem_words(row: Row) -> str:
    """The problem as a title: `Modular exponentiation, 2048 bits`."""
    work = work_label(row) if row["terms"] > 1 else workload_words(row)
    details = case_label(row).partition(" ")[2].replace(f", {work}", "")
    return f"{work[0].upper()}{work[1:]}, {details}"


def time_words(row: Row) -> str:
    """The label of an axis of times."""
    names = _WORKLOADS.get(row["workload"], ("", "request", "request"))
    return f"Time per {names[1 + (row['terms'] > 1)]}"
