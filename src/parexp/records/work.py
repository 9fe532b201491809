"""The kinds of work beside a plain request. Each is a column of the records, and one row here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Work:
    """What the analysis knows of one kind of work."""

    plain: int  # the column's value for a plain request
    labels: Mapping[str, str]  # for each workload that has it; {n} is the column's value
    procedure: str  # how it is timed, for the methods paragraph
    advantage: str  # a sentence that sets it against {plain} requests, by a {ratio} in words
    flags: Callable[[Row], list[str]]  # those of `parexp-mpi` that ask for it
    replanned: bool = False  # its method may change with the rank count


KINDS = {
    "fixed_base": Work(
        plain=0,
        labels={"modexp": "fixed base", "kp": "fixed point"},
        procedure="With a fixed base, the table was built before the clock started.",
        advantage="With its table built, one core is {ratio} with a plain {plain}.",
        flags=lambda row: [],
        replanned=True,
    ),
    "terms": Work(
        plain=1,
        labels={"modexp": "multi-exponentiation of {n} terms", "kp": "MSM of {n} terms"},
        procedure=(
            "A multi-exponentiation or a multi-scalar multiplication (MSM) counts as one request. "
            "Any prepared points or bases, and any rank-local terms, were on their ranks before "
            "the clock started."
        ),
        advantage="Taking the terms together, one core is {ratio} a batch of separate {plain}s.",
        flags=lambda row: ["--sum" if row["workload"] == "kp" else "--product"],
        replanned=True,
    ),
    "primes": Work(
        plain=0,
        labels={"modexp": "CRT over {n} prime{plural}"},
        procedure=(
            "Under CRT the factors were checked before the clock started, and each library "
            "computed the same smaller powers as a batch. Given an RSA key, OpenSSL made its "
            "RSA call."
        ),
        advantage="Knowing the factors, one core is {ratio} without them.",
        flags=lambda row: ["--factors", ",".join(f"P{n + 1}" for n in range(row["primes"]))],
    ),
}
PLAIN = {name: work.plain for name, work in KINDS.items()}
# Where the terms of a sum may be before the clock starts: each a column of 0 or 1, and its words.
FORMS = {"prepared": "prepared", "local": "rank-local"}


def kind_of(row: Row) -> str:
    """The row's key in KINDS; for plain requests, `batch` or `single`."""
    plain = PLAIN | {"batch": 1}
    return next((name for name in plain if row[name] != plain[name]), "single")


def work_label(row: Row) -> str:
    """The kind of work in a few words; nothing for plain requests."""
    if (kind := kind_of(row)) not in KINDS:
        return ""
    label = KINDS[kind].labels.get(row["workload"], f"{kind} {{n}}")
    amount = [str(row[kind]), *(words for name, words in FORMS.items() if row.get(name))]
    return label.format(n=" ".join(amount), plural="s" * (row[kind] > 1))


def is_replanned(row: Row) -> bool:
    """Whether a row's method may change with the rank count, and so has no one serial form."""
    return (kind := kind_of(row)) in KINDS and KINDS[kind].replanned
