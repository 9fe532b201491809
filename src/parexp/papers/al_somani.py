"""Al-Somani (2015): many requests on 8 processors, with their precomputations side by side."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from parexp.figures.looks import named_style, published_style
from parexp.figures.spans import against_batch
from parexp.figures.style import Chart, doubling_axis, new_figure, styled
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.claims import Claim
from parexp.papers.counts import mean_count
from parexp.papers.evidence import COUNTED, Evidence, Paper, published
from parexp.report.tables import Table, number
from parexp.stats import Estimate, Row, rows, select
from parexp.stats.contender import parts

PROCESSORS, ADDITION = 8, 2
LENGTHS, BATCHES = (128, 160, 200, 256), (2, 4, 8, 16, 32)
# Table 1's columns, and the schedules that they are here.
_SCHEDULES = {"*": "balanced", "**": "paired", "New": "concurrent"}
_SETTING = {"workload": "kp", "recoding": "binary", "ranks": PROCESSORS, "threads": 1}
_TIME_ROUNDING = 0.005  # Table 2 prints µs to two decimals


def equation_7(bits: int, requests: int, *, whole_waves: bool) -> float:
    """The paper's time in doublings. As printed, it charges a share of a wave that is not full."""
    part, waves = bits / PROCESSORS, requests / PROCESSORS
    precomputation = (math.ceil(waves) if whole_waves else waves) * part * (PROCESSORS - 1)
    return precomputation + requests * (part + (part / 2 + PROCESSORS - 1) * ADDITION)


def predicted_cost(schedule: str, bits: int, requests: int) -> float:
    """A batch's time in doublings, if every part has half of its bits set."""
    tree = ADDITION * math.log2(PROCESSORS)
    by_schedule: dict[str, float] = {
        "balanced": requests * (math.floor(bits / (1 - 0.5**PROCESSORS)) + tree),
        "paired": requests * (bits / PROCESSORS * (PROCESSORS + 1 + ADDITION) / 2 + tree),
        "concurrent": equation_7(bits, requests, whole_waves=True),
        "per-request": math.ceil(requests / PROCESSORS) * bits * (1 + ADDITION / 2),
    }
    return by_schedule[schedule]


def _source(bits: int, batch: int) -> str:
    """The name of a cell's counts."""
    return f"{COUNTED}/batches-{bits}-{'small' if batch < PROCESSORS else 'large'}"


def _costs(evidence: Evidence) -> pd.DataFrame:
    """Table 1 as published, by the model and as counted, with one request per processor added."""
    table = published("alsomani_table1_doublings")
    theirs = {(_SCHEDULES[r["column"]], r["m"], r["r"]): r["total_dbl"] for r in rows(table)}
    counts = rows(select(evidence.counts("batches"), **_SETTING))
    ours = {(r["schedule"], r["exponent_bits"], r["batch"]): r for r in counts}
    cells = []
    for schedule, batch, bits in product([*_SCHEDULES.values(), "per-request"], BATCHES, LENGTHS):
        key = schedule, bits, batch
        counted = mean_count(ours.get(key), "cost")
        cells.append((*key, theirs.get(key, math.nan), predicted_cost(*key), *counted))
    columns = ["schedule", "bits", "batch", "published", "model", "counted", "low", "high"]
    return pd.DataFrame(cells, columns=columns)


def _advantage(table: pd.DataFrame, batches: tuple[int, ...]) -> Claim:
    wide = select(table, batch=batches).set_index(["schedule", "bits", "batch"])

    def least(of_rivals: str, of_new: str = "") -> float:
        rival = np.minimum(*(wide[of_rivals][name] for name in ("balanced", "paired")))
        return float((rival / wide[of_new or of_rivals]["concurrent"]).min(skipna=False))

    at = f"at r = {judge.listed(batches)}"
    claim = f"Table 1: {at} the new method beats both others (least ratio)"
    theirs, predicted = (f"{least(column):.2f}" for column in ("published", "model"))
    ours = Estimate(least("counted"), least("low", "high"), least("high", "low"))
    if math.isnan(ours.value):
        return judge.untestable(claim, theirs, judge.UNCOUNTED)
    holds = rules.ORDER.holds(ours, 1)
    return judge.untimed(claim, theirs, str(ours), holds, predicted, "counted", rules.ORDER)


def _table_1_claims(evidence: Evidence) -> Iterator[Claim]:
    table = _costs(evidence)
    follow = [
        math.isclose(row["published"], equation_7(row["bits"], row["batch"], whole_waves=False))
        for row in rows(select(table, schedule="concurrent"))
    ]
    yield judge.consistent("Table 1, column New follows from Eq. 7 as printed", follow, "cells")
    for (column, schedule), batch in product(_SCHEDULES.items(), BATCHES):
        part = select(table, schedule=schedule, batch=batch)
        cells = f"Table 1, column {column} ({schedule}), r = {batch}"
        claim = f"{cells}: doublings for m = {judge.listed(LENGTHS)}"
        ours = [Estimate(row["counted"], row["low"], row["high"]) for row in rows(part)]
        sources = [_source(bits, batch) for bits in LENGTHS]
        yield judge.counted(claim, [*part["published"]], ours, [*part["model"]], sources=sources)
    yield _advantage(table, BATCHES[:1])
    yield _advantage(table, BATCHES[1:])


def _follows(row: Row) -> bool:
    """Whether a time that rounds to the printed one gives the printed AT², of three digits."""
    times = (row["time_us"] + side * _TIME_ROUNDING for side in (-1, 1))
    low, high = (row["area_slices"] * (row["r"] * time) ** 2 for time in times)
    slack = 0.5 * 10 ** (math.floor(math.log10(row["at2"])) - 2)
    return bool(low - slack <= row["at2"] <= high + slack)


def _claims(evidence: Evidence) -> Iterator[Claim]:
    yield from _table_1_claims(evidence)
    for batch in (2, 8, 32):
        shared, rivals = _SETTING | {"batch": batch}, {"schedule": ["balanced", "paired"]}
        finding = evidence.speedup(shared, {"schedule": "concurrent"}, rivals)
        claim = f"Discussion: at r = {batch} the new method takes less time than both others"
        yield judge.timed(claim, 1, finding, rules.ORDER)
    table = published("alsomani_table2_at2")
    claim = "Table 2: AT² follows from its areas and times, to the printed digits"
    yield judge.consistent(claim, [_follows(row) for row in rows(table)], "cells")
    new = table[table["reference"].str.startswith("New")].iloc[0]
    theirs = f"{new['area_slices']} slices, {new['time_us']} µs"
    yield judge.untestable("Table 2: the new design's area and time", theirs, "it needs an FPGA")


@styled()
def _cost_chart(table: pd.DataFrame) -> Chart:
    """Table 1 at its longest scalar."""
    title = f"Critical path, m = {LENGTHS[-1]}, on {PROCESSORS} processors"
    figure, (axes,) = new_figure(title, 1, 2.1)
    for part in parts(select(table, bits=LENGTHS[-1]), ["schedule"]):
        name, batch = part["schedule"].iloc[0], part["batch"]
        styles = {"counted": named_style(name), "published": published_style(named_style(name))}
        for column, style in styles.items():
            if part[column].notna().any():
                axes.plot(batch, part[column] / batch, label=f"{name}, {column}", **style)
    doubling_axis(axes, BATCHES)
    axes.set(xlabel="Requests in a batch", ylabel="Doublings per request", ylim=(0, None))
    caption = "Table 1 by counting, with an addition as two doublings, beside the published values."
    return Chart("al-somani table 1", caption, figure)


def _charts(evidence: Evidence) -> Iterator[Chart]:
    yield _cost_chart(_costs(evidence)).numbered("Figure 1")
    for part in parts(evidence.rows(**_SETTING), ["machine", "timing", "disable", "case"]):
        yield against_batch(part).numbered("Table 1")


def _tables(evidence: Evidence) -> Iterator[Table]:
    table = _costs(evidence).drop(columns=["low", "high"])
    costs = ["published", "model", "counted"]
    table[costs] = table[costs].map(number, digits=4)
    table.columns = pd.Index(["Schedule", "m", "r", "Published", "Model", "Counted"])
    yield Table("al-somani table 1", "Al-Somani's Table 1 beside ours, in doublings.", table)


PAPER = Paper(
    key="al-somani",
    title="Al-Somani (2015)",
    notes=(
        "Table 1 is tested by counting the point operations on the longest dependent path of real "
        "runs on random scalars, with an addition as two doublings. A count waits for the heaviest "
        "part, where the model takes the mean one, but it also overlaps successive requests. "
        "The paper's formulas are approximate in that way, and are judged as such.",
        "Eq. 7 charges r/u of a precomputation that takes its full time for even one request, so "
        "it undercounts batches smaller than u. The model here charges it in full. The schedule "
        "paired is a reconstruction of the mapping in column **, and per-request, one whole "
        "request per processor, is a baseline that the paper does not consider.",
    ),
    claims=_claims,
    charts=_charts,
    tables=_tables,
    # A large batch is itself a mean over many scalars, so it needs fewer rounds.
    sampled={
        _source(bits, batches[0]): (
            f"count kp --curve secp256r1 --exponent-bits {bits} --recoding binary "
            f"--schedule balanced,paired,concurrent,per-request --ranks {PROCESSORS} "
            f"--batch {','.join(map(str, batches))} --rounds {rounds} --phi {ADDITION}"
        )
        for bits in LENGTHS
        for batches, rounds in ((BATCHES[:2], 12), (BATCHES[2:], 2))
    },
)
