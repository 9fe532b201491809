"""The columns of the engine's CSV records, as docs/reference.md defines them."""

from dataclasses import dataclass
from typing import Literal

from parexp.records.work import FORMS, PLAIN


@dataclass(frozen=True)
class Column:
    """How to read one column. Without a default it is required."""

    kind: Literal["text", "count", "real", "duration"]
    default: str | int | float | None = None
    choices: tuple[str, ...] = ()
    least: int = 0
    pattern: str = "(?s).+"  # of a text without choices


Schema = dict[str, Column]

CONTENDER: Schema = {
    "workload": Column("text", pattern="[a-z0-9_-]+"),
    "case": Column("text"),
    "implementation": Column("text"),
    "schedule": Column("text"),
    "recoding": Column("text"),
    "kernel": Column("text"),
    "coords": Column("text"),
    "ranks": Column("count", least=1),
    "threads": Column("count", least=1),
    "batch": Column("count", least=1),
    "window": Column("count", 0),
    "arity": Column("count", 0),
    "formulas": Column("text", "tuned"),
    "exponent_bits": Column("count", 0),
    "density": Column("real", 0.0),
    "processors": Column("count", 0),
    "moduli": Column("text", "shared", choices=("shared", "distinct", "special")),
    "cuts": Column("text", "none", pattern="none|[0-9]+(_[0-9]+)*"),
    **{name: Column("count", plain, least=plain) for name, plain in PLAIN.items()},
    "bases": Column("text", "distinct", choices=("distinct", "shared")),
    "exponent": Column("text", "random", pattern="random|private|[0-9]+"),
    "disable": Column("text", "none", pattern="[a-z0-9+]+"),
    "subgroup": Column("text", "any", choices=("any", "check", "assume")),
    **dict.fromkeys(FORMS, Column("count", 0)),
}

# An empty cell in one of these means that the axis does not apply.
AXES = ("schedule", "recoding", "kernel", "coords", "formulas", "cuts")

_UNKNOWN = Column("real", float("nan"))
TIMING = Column("text", choices=("measured", "oversubscribed", "simulated"))

SAMPLES: Schema = {
    **CONTENDER,
    "round": Column("count"),
    "seconds": Column("duration"),
    "timing": TIMING,
    "latency": _UNKNOWN,
    "throughput": _UNKNOWN,
    "repeat": Column("count", 1),
    # Empty but for a user's own curve. Loading adds it to `case` where two curves share a name.
    "curve_id": Column("text", "", pattern="([a-z]{10})?"),
}

OPERATIONS = ("doublings", "additions", "products", "squarings", "inversions")

COUNTS: Schema = {
    **CONTENDER,
    "rank": Column("text"),
    **dict.fromkeys((*OPERATIONS, "phi", "cost"), _UNKNOWN),
}

TRACE: Schema = {
    **CONTENDER,
    "rank": Column("count"),
    "activity": Column("text", choices=("compute", "wait", "message")),
    "start": Column("real"),
    "end": Column("real"),
    "timing": TIMING,
}
