"""Tables I to III of Arruda et al. (2014), by counting the operations of real multiplications."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.claims import Claim
from parexp.papers.counts import mean_count
from parexp.papers.evidence import COUNTED, Evidence, published
from parexp.report.tables import Table, number
from parexp.stats import Estimate, rows, select
from parexp.stats.contender import parts

LENGTH, WINDOW = 521, 4
_RECODINGS = {"Binary": "binary", "NAF": "naf", "w-NAF": "wnaf", "MOF": "mof", "w-MOF": "wmof"}
_FORMULAS = {
    "n - 1": LENGTH - 1,
    "n": LENGTH,
    "n + 1": LENGTH + 1,
    "(n - 1)/2": (LENGTH - 1) / 2,
    "n/3": LENGTH / 3,
    "n/(w + 1)": LENGTH / (WINDOW + 1),
}
_SYSTEMS = {
    "A": "affine",
    "P": "projective",
    "J": "jacobian",
    "J^c": "chudnovsky",
    "J^m": "modified-jacobian",
}
_LETTERS = {"I": "inversions", "M": "products", "S": "squarings"}
_WORDS = _LETTERS | {"M": "multiplications"}
_OPERATIONS = {"Inversion": "I", "Multiply": "M", "Square": "S"}
# The paper's scalars have exactly n bits, which the engine draws only on a longer curve. The
# textbook formulas take the same operations on every curve.
_LONGER = {
    192: "secp224r1",
    224: "secp256r1",
    256: "secp384r1",
    384: "secp521r1",
    521: "random:528",
}

_COUNT = "count kp --schedule serial --ranks 1 --formulas generic --phi 1"
_BINARY = f"{_COUNT} --recoding binary --coords {','.join(_SYSTEMS.values())}"
SAMPLED = {
    f"{COUNTED}/recodings": (
        f"{_COUNT} --curve {_LONGER[LENGTH]} --exponent-bits {LENGTH} --coords jacobian "
        f"--window {WINDOW} --rounds 20 --recoding {','.join(_RECODINGS.values())}"
    ),
    **{
        f"{COUNTED}/totals-{bits}": f"{_BINARY} --curve {curve} --exponent-bits {bits} --rounds 10"
        for bits, curve in _LONGER.items()
    },
}
# Three scalars give three equations for a doubling, an addition and the final conversion.
UNTIMED = {
    f"{COUNTED}/steps-{bits}-{share}.csv": (
        f"{_BINARY} --curve secp256r1 --exponent-bits {bits} --density 1/{share} --rounds 1"
    )
    for bits, share in ((64, 4), (128, 4), (128, 2))
}


def _table_1(evidence: Evidence) -> Iterator[Claim]:
    counts = {row["recoding"]: row for row in rows(evidence.counts("recodings"))}
    for part in parts(published("arruda_table1_representations"), ["representation"]):
        name, formulas = part["representation"].iloc[0], part["count"].tolist()
        ours = counts.get(_RECODINGS[name])
        yield judge.counted(
            f"Table I: {name} takes {formulas[0]} doublings and {formulas[1]} additions "
            f"(n = {LENGTH}{f', w = {WINDOW}' * name.startswith('w')})",
            [_FORMULAS[formula] for formula in formulas],
            [mean_count(ours, column) for column in ("doublings", "additions")],
            sources=[f"{COUNTED}/recodings"] * 2,
        )


def _published_steps(system: str) -> list[dict[str, float]]:
    """The cost of a doubling, then of an addition."""
    costs = select(published("arruda_table2_point_costs"), system=system)["cost"]
    terms = (re.findall(r"(\d*)([IMS])", cost) for cost in costs)
    return [{letter: float(count or 1) for count, letter in found} for found in terms]


def _spelled(steps: list[dict[str, float]]) -> str:
    return "; ".join(" + ".join(f"{n:g}{letter}" for letter, n in s.items() if n) for s in steps)


def _counted_steps(evidence: Evidence) -> dict[str, list[dict[str, float]]]:
    """By coordinates, the costs of a doubling, an addition and the final conversion."""
    steps = {}
    for part in parts(evidence.counts("steps"), ["coords"]):
        unknowns = part[["doublings", "additions"]].assign(conversion=1).to_numpy(float)
        if np.linalg.matrix_rank(unknowns) == 3:
            totals = part[list(_LETTERS.values())].to_numpy(float)
            solved = np.linalg.lstsq(unknowns, totals, rcond=None)[0].round(2)
            steps[part["coords"].iloc[0]] = [dict(zip(_LETTERS, s, strict=True)) for s in solved]
    return steps


def _table_2(evidence: Evidence) -> Iterator[Claim]:
    steps = _counted_steps(evidence)
    for system, coords in _SYSTEMS.items():
        claim = f"Table II: a doubling and an addition in {coords} coordinates"
        theirs = _spelled(_published_steps(system))
        if coords in steps:
            ours = _spelled(steps[coords][:2])
            yield judge.untimed(claim, theirs, ours, ours == theirs, kind="counted")
        else:
            yield judge.untestable(claim, theirs, judge.UNCOUNTED)


def _totals(evidence: Evidence) -> pd.DataFrame:
    """Table III as published, from Table II's costs, and as counted less the final conversion."""
    counts = {(r["coords"], r["exponent_bits"]): r for r in rows(evidence.counts("totals"))}
    steps, cells = _counted_steps(evidence), []
    for row in rows(published("arruda_table3_operation_counts")):
        coords, bits, letter = _SYSTEMS[row["system"]], row["bits"], _OPERATIONS[row["operation"]]
        doubling, addition = (step[letter] for step in _published_steps(row["system"]))
        model = (bits - 1) * doubling + math.ceil((bits - 1) / 2 * addition)
        conversion = steps[coords][2][letter] if coords in steps else math.nan
        whole = mean_count(counts.get((coords, bits)), _LETTERS[letter])
        mean = Estimate(*(end - conversion for end in whole))
        cells.append((coords, _WORDS[letter], bits, row["count"], model, mean))
    return pd.DataFrame(
        cells, columns=["coords", "operation", "bits", "published", "model", "counted"]
    )


def _table_3(evidence: Evidence) -> Iterator[Claim]:
    table = _totals(evidence)
    for (system, operation), part in table.groupby(["coords", "operation"], sort=False):
        claim = f"Table III: {operation} in {system} coordinates, 192 to 521 bits"
        theirs, ours, model = ([*part[column]] for column in ("published", "counted", "model"))
        sources = [f"{COUNTED}/totals-{bits}" for bits in part["bits"]]
        yield judge.counted(claim, theirs, ours, model, rules.EXPECTATION, sources)
    systems, ratios, models = sorted(_SYSTEMS.values()), [], []
    for coords in systems:
        sides = [select(table, coords=coords, operation=o) for o in (_WORDS["M"], _WORDS["S"])]
        top, bottom = (Estimate(*np.sum(side["counted"].tolist(), axis=0)) for side in sides)
        ratios.append(
            Estimate(top.value / bottom.value, top.low / bottom.high, top.high / bottom.low)
        )
        models.append(round(sides[0]["model"].sum() / sides[1]["model"].sum(), 2))
    claim = f"Conclusion: about two multiplications per squaring ({', '.join(systems)})"
    yield judge.counted(claim, [2] * len(systems), ratios, models)


def count_claims(evidence: Evidence) -> Iterator[Claim]:
    """The claims of Tables I to III."""
    for table in (_table_1, _table_2, _table_3):
        yield from table(evidence)


def totals_table(evidence: Evidence) -> Table:
    """Table III beside our counts."""
    table = _totals(evidence)
    table["counted"] = [number(mean.value, 4) for mean in table["counted"]]
    table[["published", "model"]] = table[["published", "model"]].map("{:g}".format)
    caption = "Table III of Arruda et al. beside our counts, without the final conversion."
    return Table("arruda table 3", caption, table.rename(columns=str.capitalize), 2)
