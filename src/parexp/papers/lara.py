"""Lara, Borges, Portugal and Nedjah (2012): one exponent in equal or balanced parts."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from parexp import model
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.claims import Claim, Finding
from parexp.papers.evidence import PLANNED, Evidence, Paper, most_trusted, published, why_missing
from parexp.papers.lara_charts import BITS, LENGTHS, PHI, SETTING, charts, partition_points
from parexp.papers.trial import median_ratio
from parexp.report.tables import Table, number
from parexp.stats import Row, select
from parexp.stats.contender import fastest, first
from parexp.stats.intervals import Values

_SERIAL = {"schedule": "serial", "recoding": "binary", "ranks": 1}
_UNIFORM = {"schedule": "uniform-gather", "recoding": "binary"}
_BALANCED = {"schedule": "balanced", "recoding": "binary"}
# The columns of Table 1.
_METHODS: dict[str, Row] = {
    "Sequential": _SERIAL,
    "No balancing": _UNIFORM | {"ranks": 23},
    "Balancing": _BALANCED | {"ranks": 8},
}
_EDGES = (943, 944, 2600, 2601)
_PLAN = f"plan --json --kernel plain --phi {PHI} --bits"
_UNPLANNED = "the engine's plans are not among the records"


def _table_1(statistic: str) -> dict[str, float]:
    table = select(published("lara_table1_timings"), statistic=statistic)
    return dict(zip(table["method"], table["value"], strict=True))


def _rank_count(
    evidence: Evidence, claim: str, expected: dict[str, int], predicted: list[int]
) -> Claim:
    theirs = list(expected.values())
    if expected.keys() - evidence.plans.keys():
        return judge.untestable(claim, judge.listed(theirs), _UNPLANNED)
    ours = [evidence.plans[name]["paper_ranks"] for name in expected]
    lists = (judge.listed(theirs), judge.listed(ours))
    return judge.untimed(claim, *lists, ours == theirs, judge.listed(predicted))


def _cut_points(evidence: Evidence, ranks: int) -> Claim:
    claim = f"Section 4: the {ranks} partition points for n = {BITS}, to six decimals"
    theirs = partition_points(ranks)
    ours = evidence.plans.get(f"points-{ranks}", {}).get("points")
    if not ours:
        return judge.untestable(claim, judge.listed(theirs, ".2f"), _UNPLANNED)
    holds = len(ours) == ranks and bool(np.allclose(ours, theirs, rtol=0, atol=5e-7))
    predicted = judge.listed(model.balanced_points(BITS, PHI, ranks), ".2f")
    lists = (judge.listed(theirs, ".2f"), judge.listed(ours, ".2f"))
    return judge.untimed(claim, *lists, holds, predicted)


def _model_claims(evidence: Evidence) -> Iterator[Claim]:
    claim = f"Eq. 6: the best number of equal parts for n = {BITS}"
    yield _rank_count(evidence, claim, {"uniform": 23}, [model.uniform_ranks(BITS)])
    claim = f"Figure 1, Eq. 18: the best number of balanced parts for n = {BITS}, φ = {PHI}"
    yield _rank_count(evidence, claim, {f"bits-{BITS}": 8}, [model.balanced_ranks(BITS, PHI)])
    claim = f"Figure 1, Eq. 15: the steps of that number, at n = {judge.listed(_EDGES)}"
    steps = {f"bits-{bits}": ranks for bits, ranks in zip(_EDGES, (7, 8, 8, 9), strict=True)}
    yield _rank_count(evidence, claim, steps, [model.balanced_ranks(n, PHI) for n in _EDGES])
    yield from (_cut_points(evidence, ranks) for ranks in (8, 9))
    ceiling = model.ceiling(PHI)
    claim = "Section 5: the speedup 1.86 agrees with the model, whose ceiling is 1 + φ/2"
    yield judge.untimed(claim, "1.86", f"at most {ceiling:.2f}", ceiling >= 1.86, f"{ceiling:.2f}")
    medians = _table_1("Median")
    saved = 1 - medians["Balancing"] / medians["Sequential"]
    claim = "Section 5: the time saved, by Table 1's own medians"
    holds = round(100 * saved) == 55
    yield judge.untimed(claim, "55%", f"{saved:.0%}", holds, f"at most {1 - 1 / ceiling:.0%}")


def _phi_of(serial: Values, chain: Values) -> float:
    """With half the bits set, the serial time is 1 + φ/2 times that of the bare chain."""
    return 2 * (median_ratio(serial, chain) - 1)


def _phi(evidence: Evidence) -> Claim:
    claim = "Section 5: φ, a product's time over a squaring's"
    serial = most_trusted(evidence.rows(**SETTING, **_SERIAL).dropna(subset="chain_share"))
    if serial.empty:
        return judge.timed_value(claim, PHI, Finding(missing=why_missing({})))
    row = first(serial)
    trial = evidence.trial(row, SETTING, {"schedule": "chain"}, _SERIAL, _phi_of)
    finding = Finding(timing=row["timing"], model=row["phi"], trial=trial)
    return judge.timed_value(claim, PHI, finding)


def _optimum(evidence: Evidence, figure: int, column: str, predicted: int) -> Claim:
    method = _METHODS[column]
    ranks, others = method["ranks"], {"schedule": method["schedule"], "recoding": "binary"}
    claim = f"Figure {figure}: no count of {others['schedule']} ranks beats {ranks} by over 2%"
    at_optimum = most_trusted(evidence.rows(**SETTING, **method))
    finding, ours = Finding(missing=why_missing(method)), ""
    if len(at_optimum):
        row = first(at_optimum)
        like = {name: row[name] for name in ("machine", "timing", "density", "exponent_bits")}
        curve = evidence.rows(**SETTING, **others, **like)
        trial = evidence.trial(row, SETTING, others, method)
        finding = Finding(timing=row["timing"], trial=trial)
        ours = f"fastest at {fastest(curve)['ranks']}, by {trial.estimate}" if trial else ""
        if not curve["ranks"].min() < row["ranks"] < curve["ranks"].max():
            finding = replace(finding, missing=f"no runs on both sides of {ranks} ranks")
    rule = rules.below(1 + rules.OPTIMUM_TOLERANCE)
    return judge.timed(claim, str(ranks), finding, rule, str(predicted), ours, rules.OPTIMUM)


def _spread_ratio(uniform: Values, balanced: Values) -> float:
    return float(uniform.std() / balanced.std()) if balanced.std() else math.nan


def _spread(evidence: Evidence) -> Finding:
    sides = SETTING, _METHODS["Balancing"], _METHODS["No balancing"]
    if not (found := evidence.pair(*sides)):
        return Finding(missing=why_missing(_METHODS["No balancing"]))
    timing = found[0]["timing"]
    why = "the simulator does not model a cluster's jitter" if timing == "simulated" else ""
    trial = evidence.trial(found[0], *sides, _spread_ratio)
    return Finding(timing=timing, missing=why, trial=trial)


def _claims(evidence: Evidence) -> Iterator[Claim]:
    yield from _model_claims(evidence)
    best = max(range(1, 17), key=lambda ranks: model.balanced_speedup(BITS, PHI, ranks))
    yield _phi(evidence)
    for figure, column, cut, stated, optimum, speedup in (
        (2, "No balancing", "equal", 1.8, model.uniform_ranks(BITS), model.uniform_speedup),
        (3, "Balancing", "balanced", 1.86, best, model.balanced_speedup),
    ):
        yield _optimum(evidence, figure, column, optimum)
        ranks = _METHODS[column]["ranks"]
        claim = f"Figure {figure}, Table 1: speedup of {cut} parts on {ranks} ranks"
        finding = evidence.speedup(SETTING, _METHODS[column], _SERIAL)
        yield judge.timed_value(claim, stated, finding, f"{speedup(BITS, PHI, ranks):.2f}")
    for ranks, equal, source in ((2, 2, "Figure 3"), (8, 8, "Figure 3"), (8, 23, "Table 1")):
        ratio = model.balanced_speedup(BITS, PHI, ranks) / model.uniform_speedup(BITS, PHI, equal)
        finding = evidence.speedup(
            SETTING, _BALANCED | {"ranks": ranks}, _UNIFORM | {"ranks": equal}
        )
        if finding.missing:
            finding = Finding(missing=why_missing({"ranks": equal}))
        claim = f"{source}: {ranks} balanced parts are faster than {equal} equal ones"
        yield judge.timed(claim, "above 1", finding, rules.above(1), f"{ratio:.2f}")
    spreads = _table_1("Standard deviation")
    claim = "Table 1: equal parts have a larger standard deviation than balanced ones"
    theirs = f"{spreads['No balancing'] / spreads['Balancing']:.2f}"
    yield judge.timed(claim, theirs, _spread(evidence), rules.above(1))


def _tables(evidence: Evidence) -> Iterator[Table]:
    columns = {"Arithmetic average": "mean", "Median": "median", "Standard deviation": "std"}
    found = evidence.pair(SETTING, _METHODS["No balancing"], _SERIAL)
    like = {name: found[0][name] for name in ("machine", "timing", "density")} if found else {}
    cells = []
    for name, method in _METHODS.items():
        ours = most_trusted(evidence.rows(**SETTING, **method, **like))
        row = first(ours) if len(ours) else {}
        cells.append({"Method": name, "Our timing": row.get("timing", "none")})
        for statistic, column in columns.items():
            cells[-1][f"{column.capitalize()}, published"] = number(_table_1(statistic)[name], 4)
            cells[-1][f"{column.capitalize()}, ours"] = number(row.get(column, math.nan) * 1e6, 4)
    caption = "Table 1 of Lara et al. beside ours: µs on 1, 23 and 8 ranks."
    yield Table("lara table 1", caption, pd.DataFrame(cells), 2)


PAPER = Paper(
    key="lara",
    title="Lara, Borges, Portugal and Nedjah (2012)",
    notes=(
        "A 1024-bit exponent with half of its bits set is split over MPI ranks, by the binary "
        "method on GMP's multiplication and division. The schedule uniform-gather is the paper's "
        "Algorithm 2; uniform hides the final multiplications behind the squarings.",
        f"All squarings stay in sequence, so the model bounds every speedup by 1 + φ/2. That is "
        f"{model.ceiling(PHI):.2f} at the paper's φ, which is below the published 1.8 and 1.86. "
        "The model's speedups here count the multiplications that combine the parts.",
    ),
    claims=_claims,
    charts=charts,
    tables=_tables,
    quick={"ranks": {"ranks": "1..4,6..8,12,16,23,32"}},
    untimed={
        **{f"{PLANNED}/bits-{n}.json": f"{_PLAN} {n}" for n in (*LENGTHS, *_EDGES)},
        **{f"{PLANNED}/points-{k}.json": f"{_PLAN} {BITS} --ranks {k}" for k in (8, 9)},
        f"{PLANNED}/uniform.json": f"{_PLAN} {BITS} --schedule uniform-gather",
    },
)
