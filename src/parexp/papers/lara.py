"""Lara, Borges, Portugal and Nedjah (2012): one exponent in equal or balanced parts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parexp import model
from parexp.figures.looks import named_style, published_style
from parexp.figures.plans import cut_points, optimal_ranks
from parexp.figures.ranks import rank_chart, rank_lines
from parexp.figures.style import Chart, add_legend, styled
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.claims import Claim, Finding
from parexp.papers.evidence import (
    PLANNED,
    Evidence,
    Filter,
    Paper,
    most_trusted,
    published,
    why_missing,
)
from parexp.papers.trial import median_ratio
from parexp.report.tables import Table, number
from parexp.stats import Row, select
from parexp.stats.baseline import usual_baseline
from parexp.stats.contender import first, parts
from parexp.stats.intervals import Values

BITS, PHI = 1024, 1.14
LENGTHS = (16, 64, 256, BITS, 4096, 16384)
SETTING = {"workload": "modexp", "case": BITS, "kernel": "plain", "batch": 1, "threads": 1}
# The rank counts and speedups that the paper states for its Figures 2 and 3.
OPTIMA = {"uniform-gather": (23, 1.8), "balanced": (8, 1.86)}
_SERIAL: Row = {"schedule": "serial", "recoding": "binary", "ranks": 1}
_UNIFORM: Row = {"schedule": "uniform-gather", "recoding": "binary"}
_ALIKE = ("machine", "timing", "disable", "density", "exponent_bits")  # in the rows of one curve
# The schedules and the most ranks of the paper's figures.
_RANK_FIGURES = (
    ("Figure 2", ["uniform-gather", "uniform"], 64),
    ("Figure 3", [*OPTIMA, "balanced-gather"], 16),
)
_EDGES = (943, 944, 2600, 2601)
_PLAN = f"plan --json --kernel plain --phi {PHI} --bits"

Point = tuple[str, ArrayLike, ArrayLike]  # its schedule, x and y


def _methods(evidence: Evidence) -> dict[str, Row]:
    """The columns of Table 1. `balanced` stands in where the records lack the printed method."""
    printed = len(evidence.rows(**SETTING, schedule="balanced-gather"))
    balanced = _SERIAL | {"schedule": "balanced-gather" if printed else "balanced", "ranks": 8}
    return {"Sequential": _SERIAL, "No balancing": _UNIFORM | {"ranks": 23}, "Balancing": balanced}


def _table_1(statistic: str) -> dict[str, float]:
    table = select(published("lara_table1_timings"), statistic=statistic)
    return dict(zip(table["method"], table["value"], strict=True))


def _partition_points(ranks: int) -> list[float]:
    return select(published("lara_partition_points"), k=ranks)["p_i"].tolist()


def _planned(
    claim: str, theirs: list[float], ours: list[float], predicted: Sequence[float], form: str = "g"
) -> Claim:
    """A claim that the engine's plans have the published numbers, to six decimals."""
    printed, planned, modelled = (judge.listed(side, form) for side in (theirs, ours, predicted))
    if len(ours) < len(theirs):
        return judge.untestable(claim, printed, "the engine's plans are not among the records")
    holds = len(ours) == len(theirs) and bool(np.allclose(ours, theirs, rtol=0, atol=5e-7))
    return judge.untimed(claim, printed, planned, holds, modelled)


def _model_claims(evidence: Evidence) -> Iterator[Claim]:
    def ranks(*names: str) -> list[float]:
        return [evidence.plans[name]["paper_ranks"] for name in names if name in evidence.plans]

    claim = f"Eq. 6: the number of equal parts that it gives for n = {BITS}"
    yield _planned(claim, [23], ranks("uniform"), [model.uniform_ranks(BITS)])
    claim = f"Figure 1, Eq. 18: the number of parts that it gives for n = {BITS}, φ = {PHI}"
    yield _planned(claim, [8], ranks(f"bits-{BITS}"), [model.balanced_ranks(BITS, PHI)])
    claim = f"Figure 1, Eq. 15: the steps of that number, at n = {judge.listed(_EDGES)}"
    steps = ranks(*(f"bits-{n}" for n in _EDGES))
    yield _planned(claim, [7, 8, 8, 9], steps, [model.balanced_ranks(n, PHI) for n in _EDGES])
    for count in (8, 9):
        claim = f"Section 4: the {count} partition points for n = {BITS}, to six decimals"
        ours = evidence.plans.get(f"points-{count}", {}).get("points") or []
        predicted = model.balanced_points(BITS, PHI, count)
        yield _planned(claim, _partition_points(count), ours, predicted, ".2f")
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


def _spread_ratio(uniform: Values, balanced: Values) -> float:
    return float(uniform.std() / balanced.std()) if balanced.std() else math.nan


def _optimum(evidence: Evidence, claim: str, method: Row, predicted: int) -> Claim:
    """The best other rank count over the method's. One that leaves ranks idle repeats a smaller."""
    ranks, others = method["ranks"], {"schedule": method["schedule"], "recoding": "binary"}
    finding = Finding(missing=why_missing(method))
    if len(at_optimum := most_trusted(evidence.rows(**SETTING, **method))):
        like = SETTING | {name: first(at_optimum)[name] for name in _ALIKE}
        curve = evidence.rows(**like, **others).query("processors == ranks")
        counts = curve["ranks"].tolist()
        finding = Finding(timing=first(at_optimum)["timing"])
        if ranks in counts and min(counts) < ranks < max(counts):
            finding = evidence.speedup(like, others | {"ranks": counts}, method)
            finding = replace(finding, words=_flatness(evidence, curve, method, finding))
        else:
            why = f"no runs on both sides of {ranks} ranks in which every rank works"
            finding = replace(finding, missing=why)
    return judge.timed(claim, ranks, replace(finding, model=predicted), rules.OPTIMUM)


def _flatness(evidence: Evidence, curve: pd.DataFrame, method: Row, finding: Finding) -> str:
    """The verdict's ratio, and the other counts that the rule would have passed as well."""
    own = first(select(curve, **method))["row"]
    speedups = curve["row"].map(lambda row: evidence.summary.speedup(row, own).value)
    near = curve["ranks"][speedups * (1 + rules.OPTIMUM_TOLERANCE) >= speedups.max()]
    return (
        f"the best other count up to {curve['ranks'].max()} has a speedup of "
        f"{finding.trial and finding.trial.estimate}; {near.min()} to {near.max()} ranks are "
        f"within {rules.OPTIMUM_TOLERANCE:.0%} of the fastest"
    )


def _claims(evidence: Evidence) -> Iterator[Claim]:
    yield from _model_claims(evidence)
    sides: tuple[Filter, Filter, Filter] = SETTING, {"schedule": "chain"}, _SERIAL
    measured = found[1]["phi"] if (found := evidence.pair(*sides)) else math.nan
    claim = "Section 5: φ, a modular multiplication's time over a squaring's"
    yield judge.timed(claim, PHI, replace(evidence.speedup(*sides, _phi_of), model=measured))
    best = max(range(1, 17), key=lambda ranks: model.balanced_speedup(BITS, PHI, ranks))
    _, uniform, balanced = _methods(evidence).values()
    for figure, method, name, cut, optimum, speedup in (
        (2, uniform, "uniform-gather", "equal", model.uniform_ranks(BITS), model.uniform_speedup),
        (3, balanced, "balanced", "balanced", best, model.balanced_speedup),
    ):
        ranks, stated = OPTIMA[name]
        claim = f"Figure {figure}: no count of {name} ranks beats {ranks} by over 2%"
        yield _optimum(evidence, claim, method, optimum)
        claim = f"Figure {figure}, Table 1: speedup of {cut} parts on {ranks} ranks"
        finding = evidence.speedup(SETTING, method, _SERIAL)
        yield judge.timed(claim, stated, replace(finding, model=speedup(BITS, PHI, ranks)))
    for ranks, equal, source in ((2, 2, "Figure 3"), (8, 8, "Figure 3"), (8, 23, "Table 1")):
        ratio = model.balanced_speedup(BITS, PHI, ranks) / model.uniform_speedup(BITS, PHI, equal)
        sides = SETTING, balanced | {"ranks": ranks}, _UNIFORM | {"ranks": equal}
        claim = f"{source}: {ranks} balanced parts are faster than {equal} equal ones"
        yield judge.timed(claim, 1, replace(evidence.speedup(*sides), model=ratio), rules.ORDER)
    spreads = _table_1("Standard deviation")
    claim = "Table 1: equal parts have a larger standard deviation than balanced ones"
    sides = SETTING, balanced, uniform
    finding = replace(evidence.speedup(*sides, _spread_ratio), model=math.nan)
    if finding.timing == "simulated":
        finding = replace(finding, missing="the simulator does not model a cluster's jitter")
    yield judge.timed(claim, spreads["No balancing"] / spreads["Balancing"], finding, rules.ORDER)


@styled()
def _with_published(chart: Chart, points: Mapping[str, Point], note: str, **look: object) -> Chart:
    """A figure with the paper's points in its last panel, by their labels."""
    for label, (schedule, x, y) in points.items():
        style = published_style(named_style(schedule), linestyle="", **look)
        chart.figure.axes[-1].plot(x, y, label=label, **style)
    add_legend(chart.figure)
    return chart.noted(f"Hollow markers are {note}.")


def _charts(evidence: Evidence) -> Iterator[Chart]:
    """Figure 1, the cuts of section 4, and Figures 2 and 3 for each machine and kind of timing."""
    lengths = (n for n in LENGTHS if n <= 4 * BITS)  # a longer axis would squeeze the steps
    planned = {n: p["paper_ranks"] for n in lengths if (p := evidence.plans.get(f"bits-{n}"))}
    points: dict[str, Point] = {"published": ("balanced", BITS, OPTIMA["balanced"][0])}
    chart, note = optimal_ranks(PHI, planned), f"the paper's optimum for {BITS} bits"
    yield _with_published(chart, points, note, markersize=7, zorder=1.9).numbered("Figure 1")

    cuts = evidence.plans.get("points-8", {}).get("cuts") or model.balanced_points(BITS, PHI, 8)
    name = f"{BITS} bits on 8 ranks, φ = {PHI}"
    chart = cut_points(cuts, name, f"Balanced parts of {name}")
    points = {"published": ("balanced", _partition_points(8), range(8))}
    yield _with_published(chart, points, "its points", color="black").numbered("Section 4")

    table, summary = evidence.rows(**SETTING, recoding="binary"), evidence.summary
    note = "the paper's speedups, over its own serial time on its own machine"
    for figure, schedules, most in _RANK_FIGURES:
        shown = select(table[table["ranks"].between(2, most)], schedule=schedules)
        stated = (s for s in schedules if s in OPTIMA and OPTIMA[s][0] <= most)
        points = {f"{schedule}, published": (schedule, *OPTIMA[schedule]) for schedule in stated}
        every = parts(shown, _ALIKE)
        # Two real cores give no curve, so they are drawn only if nothing was simulated.
        for part in [part for part in every if part["ranks"].nunique() > 1] or every:
            serial = usual_baseline(summary.named_in(part["baseline_row"]))
            chart = rank_chart(summary, rank_lines(part), serial, ("time", "speedup"), reach=most)
            if len(chart.figure.axes) > 1:
                chart = _with_published(chart, points, note, markersize=5.5)
            yield chart.numbered(figure)


def _tables(evidence: Evidence) -> Iterator[Table]:
    columns = {"Arithmetic average": "mean", "Median": "median", "Standard deviation": "std"}
    methods = _methods(evidence)
    found = evidence.pair(SETTING, methods["No balancing"], _SERIAL)
    like = {name: found[0][name] for name in _ALIKE} if found else {}
    cells = []
    for name, method in methods.items():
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
        "method on GMP's multiplication and division. The schedules uniform-gather and "
        "balanced-gather are the paper's Algorithm 2, with equal and with balanced parts. Past "
        "about 8 ranks some balanced parts are empty, but their ranks still square, as printed. "
        "The schedule balanced leaves those ranks idle, and uniform hides the final "
        "multiplications behind the squarings.",
        f"All squarings stay in sequence, so the model bounds every speedup by 1 + φ/2. That is "
        f"{model.ceiling(PHI):.2f} at the paper's φ, which is below the published 1.8 and 1.86. "
        "The model's speedups here count the multiplications that combine the parts.",
    ),
    claims=_claims,
    charts=_charts,
    tables=_tables,
    quick={"ranks": {"ranks": "1,2,4,8,16,23,32,64"}, "balancing": {"ranks": "1..4,6..9,12,16,23"}},
    untimed={
        **{f"{PLANNED}/bits-{n}.json": f"{_PLAN} {n}" for n in (*LENGTHS, *_EDGES)},
        **{f"{PLANNED}/points-{k}.json": f"{_PLAN} {BITS} --ranks {k}" for k in (8, 9)},
        f"{PLANNED}/uniform.json": f"{_PLAN} {BITS} --schedule uniform-gather",
    },
)
