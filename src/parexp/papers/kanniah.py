"""Kanniah and Samsudin (2007): Karatsuba's and Montgomery's methods on one core and on two."""

from collections.abc import Iterator

from parexp.figures import Chart
from parexp.figures.looks import serial_style
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.beside import OUR_BEST, beside_chart, beside_table, point
from parexp.papers.claims import Claim, Finding
from parexp.papers.evidence import Evidence, Filter, Paper, published
from parexp.stats import Estimate, Row, rows

SIZES = (32, 64, 96, 128, 160, 192)
WORD_BITS = 64
_AFFINE = {"recoding": "binary", "coords": "affine"}
_LADDER = {"recoding": "ladder", "kernel": "montgomery"}
_ORIGINAL = ("original EC multiplication", "unstated")
# Table I's columns, by method and processor.
_COLUMNS: dict[tuple[str, str], Filter] = {
    _ORIGINAL: _AFFINE | {"kernel": "plain", "threads": 1},
    ("EC + Karatsuba", "single-core"): _AFFINE | {"kernel": "karatsuba-serial", "threads": 1},
    ("EC + Karatsuba", "dual-core"): _AFFINE | {"kernel": "karatsuba", "threads": 2},
    ("EC + Montgomery", "single-core"): _LADDER | {"threads": 1},
    ("EC + Montgomery", "dual-core"): _LADDER | {"threads": 2},
}
_METHODS = ("EC + Karatsuba", "EC + Montgomery")
_CAPTION = "Two cores over one, in Kanniah and Samsudin and here."

Column = tuple[str, str]


def _setting(bits: int) -> Filter:
    ours = {"workload": "kp", "implementation": "parexp", "schedule": "serial"}
    return {**ours, "bits": bits, "ranks": 1, "batch": 1}


def _ratio(evidence: Evidence, bits: int, column: Column, over: Column) -> tuple[float, Finding]:
    """One column's speedup over another, as published and as ours."""
    table = rows(published("kanniah_table1_timings"))
    times = {(r["method"], r["processor"]): r["time_ms"] for r in table if r["bits"] == bits}
    ours = evidence.speedup(_setting(bits), _COLUMNS[column], _COLUMNS[over])
    if _COLUMNS[column]["kernel"] == "karatsuba" and bits <= WORD_BITS:
        ours = Finding(missing=f"Karatsuba cannot split one {WORD_BITS}-bit word for a second core")
    return times[over] / times[column], ours


def _two_cores(evidence: Evidence) -> Iterator[tuple[str, int, float, Finding]]:
    for method in _METHODS:
        for bits in SIZES:
            theirs, ours = _ratio(evidence, bits, (method, "dual-core"), (method, "single-core"))
            yield method, bits, theirs, ours


def _claims(evidence: Evidence) -> Iterator[Claim]:
    speedups = []
    for method, bits, theirs, ours in _two_cores(evidence):
        speedups.append(theirs)
        yield judge.timed(f"Table I: {method}, two cores over one, {bits} bits", theirs, ours)
    karatsuba, montgomery = ((method, "single-core") for method in _METHODS)
    for column, over in ((karatsuba, _ORIGINAL), (montgomery, _ORIGINAL), (montgomery, karatsuba)):
        theirs, ours = _ratio(evidence, SIZES[-1], column, over)
        claim = f"Table I: on one core {column[0]} is faster than {over[0]}, {SIZES[-1]} bits"
        yield judge.timed(claim, theirs, ours, rules.ORDER)
    saved = 1 - 1 / max(speedups)
    claim = "Conclusion: the most time that a second core saves, by Table I's own times"
    holds = rules.APPROXIMATION.holds(Estimate(saved, saved, saved), 0.5)
    yield judge.untimed(claim, "50%", f"{saved:.0%}", holds, rule=rules.APPROXIMATION)


def _points(evidence: Evidence) -> Iterator[Row]:
    for method, bits, theirs, ours in _two_cores(evidence):
        yield point(method.removeprefix("EC + "), bits, theirs, ours)
    for bits in SIZES:
        best = evidence.speedup(_setting(bits), {"processors": 2}, {"processors": 1})
        yield point("Fastest kernels", bits, ours=best)


def _charts(evidence: Evidence) -> Iterator[Chart]:
    """A panel for each method, since each is over its own time on one core."""
    styles = {
        "Karatsuba": serial_style("karatsuba", "binary", "affine", threads=2),
        "Montgomery": serial_style("montgomery", "ladder", "none", threads=2),
    }
    panels = {
        f"Speedup over {name} on one core": {name: styles[name]} for name in styles
    } | OUR_BEST
    yield beside_chart(
        "Kanniah's kP, two cores over one", _CAPTION, _points(evidence), panels
    ).numbered("Table I")


PAPER = Paper(
    key="kanniah",
    title="Kanniah and Samsudin (2007)",
    notes=(
        "The paper names neither its curves nor how the work is split, so this is a "
        "reconstruction on random prime curves. The original is the binary method in affine "
        "coordinates on GMP's multiplication and division. Karatsuba is the same with Karatsuba's "
        "three half-size multiplications, on one thread or shared by two. Montgomery is the ladder "
        "on Montgomery multiplication, with its addition and doubling on one thread or on two.",
        "The paper's times are milliseconds and ours microseconds, so a hand-over between cores "
        "weighs far more here. Fastest kernels compares the best two-thread method that was timed "
        "with the best one-thread method.",
    ),
    claims=_claims,
    charts=_charts,
    tables=lambda evidence: [beside_table("kanniah table 1", _CAPTION, _points(evidence))],
)
