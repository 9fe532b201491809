"""Which cores and nodes are slow.

Interference only ever adds time, so a core's own speed shows in its fastest requests: its floor.
A floor counts against a core only if several slices agree on it, and only beyond the wander: how
far above its floor a typical core's typical slice lies, as turbo clocks drift.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parexp.fleet.peers import changes, compare
from parexp.fleet.records import UNRECORDED, Floats, Survey
from parexp.fleet.verdict import Rule, Verdict, first_that_applies

LIKE = ["cpu_model", "workload", "kernel"]
FEWEST_SLICES = 8
AGREEING_SLICES = 5
STEADY = 0.03  # how far those may lie above the floor, beside the wander


def _floor(
    fastest: Floats, cores: pd.Series, agreeing: int | NDArray[np.int64], tolerance: float | Floats
) -> tuple[Floats, pd.Series]:
    """Each row's floor, and whether that many slices agree on it.

    Interference touches every workload, so half of a core's workloads must agree on theirs.
    """
    padded = np.pad(fastest, [(0, 0), (0, AGREEING_SLICES)], constant_values=np.nan)
    ordered = np.sort(padded, axis=1)
    last = ordered[np.arange(len(ordered)), agreeing - 1]
    steady = pd.Series(last <= ordered[:, 0] * (1 + tolerance), cores.index)
    return ordered[:, 0], steady & (steady.groupby(cores).transform("mean") >= 0.5)


def measure(survey: Survey) -> pd.DataFrame:
    """The series with their times per request, which are NaN where they must not be judged."""
    series = survey.series
    count = series["slices"].to_numpy()
    usable = (series["timing"] == "measured").to_numpy() & (count >= FEWEST_SLICES)
    fastest = np.where(usable[:, None], survey.slices["fastest"], np.nan)
    late = np.where(np.arange(fastest.shape[1]) >= count[:, None] // 2, fastest, np.nan)
    ordered = np.sort(fastest, axis=1)
    own = ordered[np.arange(len(ordered)), count // 2] / ordered[:, 0] - 1
    wander = series[LIKE].assign(own=own).groupby(LIKE)["own"].transform("median").to_numpy(float)
    floor, steady = _floor(fastest, series["core"], AGREEING_SLICES, STEADY + wander)
    # Interference lasts half a survey far more often than a whole one, so this test is stricter.
    late_floor, late_steady = _floor(late, series["core"], count // 4 + 2, STEADY)
    return series.assign(
        floor=floor,
        alone=series["alone"].where(usable),
        wander=wander,
        steady=steady,
        late_floor=late_floor,
        late_steady=late_steady,
        delivered=np.nansum(survey.slices["mean"], axis=1) / np.where(usable, count, np.nan),
    )


def _least(table: pd.DataFrame, min_effect: float, wanders: int = 1) -> pd.Series:
    """The excess beyond which drift cannot have made up the effect."""
    return (1 + min_effect) * (1 + table["wander"]) ** wanders - 1


def _slow(series: pd.DataFrame, value: str, fleet: pd.DataFrame, min_effect: float) -> pd.Series:
    # Cores of one node scatter less than nodes do, which makes theirs the sharper comparison.
    usual = series.groupby(["host", *LIKE])[value].transform("median")
    neighbours = compare(series.assign(share=series[value] / usual), LIKE, "share")
    stands_out = fleet["outlier"] | (neighbours["outlier"] & (neighbours["excess"] > min_effect))
    return stands_out & (fleet["excess"] > min_effect)


def _has_no_peers(table: pd.DataFrame, subject: str) -> pd.Series:
    """The rows of a core or node that nothing can be compared with, in any workload.

    A reference from another engine may lack some workloads or kernels, and serves for the rest.
    """
    lone = table["excess"].isna() & table["change"].isna()
    return lone.groupby(table[subject]).transform("all")


def _with_cause(table: pd.DataFrame, slow: pd.Series, excess: str, reason: str) -> list[Rule]:
    """Rules for the slow rows, which add the cause if the cores were also timed one at a time."""
    itself = table["alone_excess"] > table[excess] / 2
    recovers = table["alone_excess"].notna() & ~itself
    heat = reason + "; not when run alone, so suspect the cooling or power limit"
    return [
        (slow & itself, Verdict.SLOW, reason + "; {alone_excess:.1%} when run alone, so not heat"),
        (slow & recovers & (table["socket"] >= 0), Verdict.SLOW, heat + " of socket {socket}"),
        (slow & recovers, Verdict.SLOW, heat),
        (slow, Verdict.SLOW, reason),
    ]


def judge_cores(
    series: pd.DataFrame,
    baseline: pd.DataFrame | None,
    earlier: pd.DataFrame | None,
    min_effect: float,
) -> pd.DataFrame:
    """A verdict and reason for each row of `measure`.

    `baseline` stands in for the peers, and `earlier` has the same cores in an earlier survey.
    """
    whole, late, delivered, alone = (
        compare(series, LIKE, value, baseline)
        for value in ("floor", "late_floor", "delivered", "alone")
    )
    least = _least(series, min_effect)
    change, got_slower = changes(series, earlier, ["host", "cpu"], LIKE, least)
    table = series.join(whole).assign(
        late=late["excess"],
        lost=delivered["excess"],
        alone_excess=alone["excess"],
        change=change,
    )
    beyond = whole["excess"] > min_effect
    faded = _slow(series, "late_floor", late, min_effect)
    throttled = faded & series["late_steady"] & (late["excess"] > _least(series, min_effect, 2))
    clear = series["steady"] & (whole["excess"] > least)
    slow = _slow(series, "floor", whole, min_effect) & clear
    declined = series["steady"] & got_slower
    later = "{late:.1%} slower in {workload} in the second half"
    slower = "{excess:.1%} slower than {peers:,} peers in {workload}"
    changed = "{change:.1%} slower in {workload} than in the earlier survey"
    unsure = Verdict.INCONCLUSIVE
    rules: list[Rule] = [
        (series["slices"] == 0, Verdict.NOT_TESTED, "it started, but reported no timings"),
        (series["timing"] != "measured", unsure, "its timings are {timing}"),
        (series["floor"].isna(), unsure, "only {slices} slices were timed"),
        (_has_no_peers(table, "core"), unsure, "too few peers of its CPU model; give --baseline"),
        *_with_cause(table, slow, "excess", slower),
        *_with_cause(table, throttled, "late", "throttled: " + later),
        (declined, Verdict.SLOW, changed),
        (beyond & series["steady"], unsure, slower + ", but drift or scatter may explain it"),
        (beyond, unsure, "noisy: at best " + slower + ", and never steady"),
        (faded, unsure, "noisy or throttled: at best " + later),
        (change > min_effect, unsure, changed + ", but noise or drift may explain it"),
        (
            delivered["outlier"] & (delivered["excess"] > min_effect),
            unsure,
            "noisy: it can match its peers, but took {lost:.0%} longer on average in {workload}",
        ),
        (
            alone["outlier"] & (alone["excess"] > least),
            unsure,
            "{alone_excess:.1%} slower in {workload} only when run alone; check its turbo settings",
        ),
    ]
    judged = first_that_applies(table, rules)
    worst = judged["excess"].mask(throttled, judged[["excess", "late"]].max(axis=1))
    return judged.assign(excess=worst.mask(declined, np.fmax(worst, change)))


def judge_instructions(survey: Survey, references: list[Survey]) -> pd.DataFrame:
    """A verdict and reason per series, for a core that lacks instructions that its model has.

    Such a core runs other kernels than its peers, so no comparison of speeds would find it.
    """
    columns = ["cpu_model", "instructions"]
    kinds = pd.concat([one.series[columns] for one in (survey, *references)]).drop_duplicates()
    not_sets = ("none", UNRECORDED)
    of_model = kinds.groupby("cpu_model")["instructions"].agg(" ".join)
    lacking = {
        (model, names): " ".join(sorted({*of_model[model].split()} - {*names.split(), *not_sets}))
        for model, names in kinds[kinds["instructions"] != UNRECORDED].itertuples(index=False)
    }
    own = survey.series[columns].itertuples(index=False)
    series = survey.series.assign(lacking=[lacking.get(kind, "") for kind in own])
    reason = "lacks the instructions {lacking}, which its CPU model has"
    return first_that_applies(series, [(series["lacking"] != "", Verdict.SLOW, reason)])


def _per_node(series: pd.DataFrame) -> pd.DataFrame:
    grouped = series.groupby(["host", *LIKE], as_index=False)
    return grouped.agg(
        floor=("floor", "median"),
        alone=("alone", "median"),
        steady=("steady", "mean"),
        wander=("wander", "max"),
    )


def judge_nodes(
    series: pd.DataFrame,
    baseline: pd.DataFrame | None,
    earlier: pd.DataFrame | None,
    min_effect: float,
) -> pd.DataFrame:
    """A verdict and reason per node and workload, for its median core. See `judge_cores`."""
    nodes = _per_node(series)
    peers, past = (None if other is None else _per_node(other) for other in (baseline, earlier))
    nodes = nodes.join(compare(nodes, LIKE, "floor", peers)).assign(
        alone_excess=compare(nodes, LIKE, "alone", peers)["excess"],
        change=changes(nodes, past, ["host"], LIKE, min_effect)[0],
        socket=-1,
    )
    beyond = nodes["excess"] > min_effect
    clear = (nodes["steady"] > 0.5) & (nodes["excess"] > _least(nodes, min_effect))
    slower = "its median core is {excess:.1%} slower than on {peers:,} other nodes in {workload}"
    unsure = Verdict.INCONCLUSIVE
    rules: list[Rule] = [
        (nodes["floor"].isna(), unsure, "none of its cores has timings that can be judged"),
        (_has_no_peers(nodes, "host"), unsure, "too few nodes of its CPU model; give --baseline"),
        *_with_cause(nodes, clear & nodes["outlier"], "excess", slower),
        (beyond, unsure, slower + ", but noise or their scatter may explain it"),
    ]
    return first_that_applies(nodes, rules)
