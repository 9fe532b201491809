"""Tables I to III of Arruda et al. (2014), by counting the operations of real multiplications."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from parexp.papers import claims as judge
from parexp.papers.claims import Claim
from parexp.papers.evidence import COUNTED, Evidence, published
from parexp.report.tables import Table, number
from parexp.stats import rows, select
from parexp.stats.contender import case_bits, parts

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
_OPERATIONS = {"Inversion": "I", "Multiply": "M", "Square": "S"}
_UNCOUNTED = "the operations were not counted"

_COUNT = "count kp --schedule serial --ranks 1 --formulas generic --phi 1"
_BINARY = f"{_COUNT} --recoding binary --coords {','.join(_SYSTEMS.values())}"
UNTIMED = {
    f"{COUNTED}/recodings.csv": (
        f"{_COUNT} --curve secp521r1 --coords jacobian --window {WINDOW} --rounds 100 "
        f"--recoding {','.join(_RECODINGS.values())}"
    ),
    f"{COUNTED}/totals.csv": (
        f"{_BINARY} --curve secp192r1,secp224r1,secp256r1,secp384r1,secp521r1 --rounds 50"
    ),
    # Three scalars give three equations for a doubling, an addition and the final conversion.
    **{
        f"{COUNTED}/steps-{bits}-{share}.csv": (
            f"{_BINARY} --curve secp256r1 --exponent-bits {bits} --density 1/{share} --rounds 1"
        )
        for bits, share in ((64, 4), (128, 4), (128, 2))
    },
}


def _table_1(evidence: Evidence) -> Iterator[Claim]:
    counts = evidence.counts("recodings")
    for part in parts(published("arruda_table1_representations"), ["representation"]):
        name, formulas = part["representation"].iloc[0], part["count"].tolist()
        ours = select(counts, recoding=_RECODINGS[name])
        yield judge.counted(
            f"Table I: {name} takes {formulas[0]} doublings and {formulas[1]} additions "
            f"(n = {LENGTH}{f', w = {WINDOW}' * name.startswith('w')})",
            [_FORMULAS[formula] for formula in formulas],
            [ours[column].mean() for column in ("doublings", "additions")],
        )


def _published_steps(system: str) -> list[dict[str, float]]:
    """The cost of a doubling, then of an addition."""
    costs = select(published("arruda_table2_point_costs"), system=system)["cost"]
    terms = (re.findall(r"(\d*)([IMS])", cost) for cost in costs)
    return [{letter: float(count or 1) for count, letter in found} for found in terms]


def _spelled(steps: list[dict[str, float]]) -> str:
    return "; ".join(" + ".join(f"{n:g}{letter}" for letter, n in s.items() if n) for s in steps)


def _table_2(evidence: Evidence) -> Iterator[Claim]:
    counts = evidence.counts("steps")
    for system, coords in _SYSTEMS.items():
        claim = f"Table II: a doubling and an addition in {coords} coordinates"
        theirs, part = _spelled(_published_steps(system)), select(counts, coords=coords)
        unknowns = part[["doublings", "additions"]].assign(conversion=1).to_numpy(float)
        if len(part) < 3 or np.linalg.matrix_rank(unknowns) < 3:
            yield judge.untestable(claim, theirs, _UNCOUNTED)
            continue
        totals = part[list(_LETTERS.values())].to_numpy(float)
        solved = np.linalg.lstsq(unknowns, totals, rcond=None)[0][:2].round(2)
        ours = _spelled([dict(zip(_LETTERS, step, strict=True)) for step in solved])
        yield judge.untimed(claim, theirs, ours, ours == theirs, kind="counted")


def totals(evidence: Evidence) -> pd.DataFrame:
    """Table III as published, from Table II's costs, and as counted."""
    counts = {(r["coords"], case_bits(r["case"])): r for r in rows(evidence.counts("totals"))}
    cells = []
    for row in rows(published("arruda_table3_operation_counts")):
        coords, bits, letter = _SYSTEMS[row["system"]], row["bits"], _OPERATIONS[row["operation"]]
        doubling, addition = (step[letter] for step in _published_steps(row["system"]))
        model = (bits - 1) * doubling + math.ceil((bits - 1) / 2 * addition)
        ours = counts.get((coords, bits), {}).get(_LETTERS[letter], math.nan)
        cells.append((coords, _LETTERS[letter], bits, row["count"], model, ours))
    return pd.DataFrame(
        cells, columns=["coords", "operation", "bits", "published", "model", "counted"]
    )


def _table_3(evidence: Evidence) -> Iterator[Claim]:
    table = totals(evidence)
    for part in parts(table, ["coords", "operation"]):
        row = rows(part)[0]
        claim = f"Table III: {row['operation']} in {row['coords']} coordinates, 192 to 521 bits"
        yield judge.counted(claim, *(part[c].tolist() for c in ("published", "counted", "model")))
    sums = table.groupby(["operation", "coords"])[["model", "counted"]].sum(min_count=1)
    ratios = sums.loc["products"] / sums.loc["squarings"]
    yield judge.counted(
        f"Conclusion: about two products per squaring ({', '.join(ratios.index)})",
        [2] * len(ratios),
        *(
            np.round(np.asarray(ratios[column], float), 2).tolist()
            for column in ("counted", "model")
        ),
    )


def count_claims(evidence: Evidence) -> Iterator[Claim]:
    """The claims of Tables I to III."""
    for table in (_table_1, _table_2, _table_3):
        yield from table(evidence)


def totals_table(evidence: Evidence) -> Table:
    """Table III beside our counts."""
    table = totals(evidence)
    table["counted"] = table["counted"].map(lambda value: number(value, 4))
    table["published"] = table["published"].map("{:g}".format)
    table["model"] = table["model"].map("{:g}".format)
    caption = "Table III of Arruda et al. beside our counts, which include the final conversion."
    return Table("arruda table 3", caption, table.rename(columns=str.capitalize), 2)
