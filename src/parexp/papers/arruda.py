"""Arruda, Venturini and Sakata (2014): one modular multiplication on up to four threads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from parexp.figures import Chart
from parexp.figures.choices import recodings_and_coordinates
from parexp.figures.looks import numbered_style
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.arruda_counts import SAMPLED, UNTIMED, count_claims, totals_table
from parexp.papers.beside import OUR_BEST, beside_chart, beside_table, point
from parexp.papers.claims import Claim, Finding
from parexp.papers.evidence import Evidence, Filter, Paper, most_trusted, published
from parexp.papers.trial import Trial
from parexp.report.tables import Table
from parexp.stats import Estimate, Row, select

SIZES = (128, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096)
THREADS = (2, 3, 4)
CORE_I7, BOARD = "arruda_table5_core_i7", "arruda_table6_imx6quad"
_ALGORITHMS: dict[str, Filter] = {
    "Montgomery": {"kernel": "parallel-montgomery"},
    "Bipartite": {"kernel": "bipartite"},
    **{
        f"{arity}-ary Multi. v{version}": {"kernel": f"multipartite-v{version}", "arity": arity}
        for arity in (2, 4)
        for version in (1, 2)
    },
}
_THEIR_KERNELS = {"kernel": sorted({str(method["kernel"]) for method in _ALGORITHMS.values()})}
_BEST_SEQUENTIAL = {"kernel": ["plain", "montgomery"], "threads": 1}


def _theirs(table: str, bits: int, **wanted: object) -> float:
    """The published speedup of the fastest parallel row that matches."""
    times = select(published(table), bits=bits)
    parallel = select(times[times["threads"] > 1], **wanted)
    return float(select(times, threads=1)["time_us"].min() / parallel["time_us"].min())


def _ours(
    evidence: Evidence, bits: int, method: Filter, over: Filter = _BEST_SEQUENTIAL
) -> Finding:
    shared = {"workload": "modmul", "case": bits, "schedule": "serial", "ranks": 1, "batch": 1}
    return evidence.speedup(shared | {"implementation": "parexp"}, method, over)


def _best(evidence: Evidence, bits: int, threads: int) -> Finding:
    return _ours(evidence, bits, {**_THEIR_KERNELS, "threads": threads})


def _wins_from(speedups: Sequence[float]) -> float:
    """The least size from which every speedup is above 1; infinite if there is none."""
    sizes = (bits for index, bits in enumerate(SIZES) if min(speedups[index:]) > 1)
    return next(sizes, math.inf)


def _crossover(trials: list[Trial]) -> Trial:
    """The size from which threads win, given each size's trial."""

    def interval(more: int, family: int) -> Estimate:
        speedups = np.array([trial.interval(more, family * len(trials)) for trial in trials])
        value, latest, earliest = (
            math.nan if np.isnan(column).any() else _wins_from(column) for column in speedups.T
        )
        return Estimate(value, earliest, latest)

    unsettled = [trial for trial in trials if not trial.interval(0, len(trials)).side_of(1)]
    ratios = tuple(ratios for trial in unsettled or trials for ratios in trial.ratios)
    return Trial(interval, ratios, len(trials) * trials[0].family)


def _our_crossover(evidence: Evidence, threads: int) -> Finding:
    found = [_best(evidence, bits, threads) for bits in SIZES]
    if lacking := [f for f in found if not (f.trial and f.timing == "measured")]:
        return replace(lacking[0], model=math.nan, words=judge.NOTHING)
    trial = _crossover([f.trial for f in found if f.trial])
    sizes = (size for size in trial.estimate if not math.isnan(size))
    words = [f"above {SIZES[-1]}" if math.isinf(size) else f"{size:g}" for size in sizes]
    ours = "{} [{}, {}]".format(*words) if len(words) == 3 else "".join(words)
    return Finding(timing="measured", trial=trial, words=ours)


def _their_crossover(table: str, **wanted: object) -> float:
    return _wins_from([_theirs(table, bits, **wanted) for bits in SIZES])


def _core_i7_claims(evidence: Evidence) -> Iterator[Claim]:
    largest = SIZES[-1]
    for threads, name in published(CORE_I7).query("threads > 1 and bits == 128").to_numpy()[:, :2]:
        yield judge.timed(
            f"Table V: speedup of {name} on {threads} threads, {largest} bits",
            _theirs(CORE_I7, largest, threads=threads, algorithm=name),
            _ours(evidence, largest, {**_ALGORITHMS[name], "threads": threads}),
        )
    for threads in THREADS:
        claim = f"Table V, Figure 5: bits from which {threads} threads win, within one size"
        theirs, ours = _their_crossover(CORE_I7, threads=threads), _our_crossover(evidence, threads)
        yield judge.timed(claim, theirs, ours, rules.CROSSOVER)
    names = ("Bipartite", "Montgomery")
    bipartite, montgomery = ({**_ALGORITHMS[name], "threads": 2} for name in names)
    speedups = [_theirs(CORE_I7, largest, threads=2, algorithm=name) for name in names]
    claim = f"Table V: on 2 threads bipartite beats parallel Montgomery, {largest} bits"
    finding = _ours(evidence, largest, bipartite, montgomery)
    yield judge.timed(claim, speedups[0] / speedups[1], finding, rules.ORDER)
    every = _ours(evidence, largest, {**_THEIR_KERNELS, "threads": list(THREADS)})
    every = replace(every, missing=_best(evidence, largest, THREADS[-1]).missing)
    claim = f"Figure 4: the best speedup on up to 4 threads, {largest} bits"
    yield judge.timed(claim, _theirs(CORE_I7, largest), every)


def _board_claims(evidence: Evidence) -> Iterator[Claim]:
    """Table VI is about a machine on which parexp does not run, so our values decide nothing."""
    why = "it needs a 32-bit ARM board"
    claim = "Table VI, Figure 6: bits from which 3 threads win on the i.MX6, within one size"
    finding = replace(_our_crossover(evidence, 3), missing=why)
    yield judge.timed(claim, _their_crossover(BOARD, threads=3), finding, rules.CROSSOVER)
    claim = "Table VI, Figure 6: the best speedup on 2 threads of the i.MX6, 512 bits"
    finding = replace(_best(evidence, 512, 2), missing=why)
    yield judge.timed(claim, _theirs(BOARD, 512, threads=2), finding)
    starts = [_their_crossover(CORE_I7), _their_crossover(BOARD)]
    claim = "Figure 4: the crossovers on the Core i7 and the i.MX6 follow from Tables V and VI"
    yield judge.untimed(claim, "768, 384", judge.listed(starts), starts == [768, 384])


def _claims(evidence: Evidence) -> Iterator[Claim]:
    yield from count_claims(evidence)
    shared = {"case": "secp256r1", "schedule": "serial", "recoding": "binary", "processors": 1}
    finding = evidence.speedup(
        shared | {"formulas": "generic"}, {"coords": "projective"}, {"coords": "affine"}
    )
    claim = "Conclusion: projective coordinates are faster than affine ones (secp256r1)"
    yield judge.timed(claim, 1, finding, rules.ORDER)
    yield from _core_i7_claims(evidence)
    yield from _board_claims(evidence)


def _points(evidence: Evidence, table: str) -> Iterator[Row]:
    for threads in THREADS:
        for bits in SIZES:
            theirs = _theirs(table, bits, threads=threads)
            yield point(f"{threads} threads", bits, theirs, _best(evidence, bits, threads))


def _best_points(evidence: Evidence) -> Iterator[Row]:
    threaded = {"processors": list(THREADS)}
    for bits in SIZES:
        yield point(
            "The paper's kernels", bits, ours=_ours(evidence, bits, _THEIR_KERNELS | threaded)
        )
        yield point("Fastest kernels", bits, ours=_ours(evidence, bits, threaded, {"threads": 1}))
        yield point("Core i7", bits, _theirs(CORE_I7, bits))
        yield point("i.MX6", bits, _theirs(BOARD, bits))


def _charts(evidence: Evidence) -> Iterator[Chart]:
    over = "Speedup over the best portable serial kernel"
    # These series are the best of several kernels, and so have no one method's style.
    places = {"The paper's kernels": 6, "Core i7": 3, "i.MX6": 4}
    panels = {over: {name: numbered_style(place) for name, place in places.items()}} | OUR_BEST
    caption = "The best speedup on as many threads as were run, up to 4."
    yield beside_chart(
        "Best speedup of modular multiplication", caption, _best_points(evidence), panels
    ).numbered("Figure 4")
    panels = {over: {f"{count} threads": numbered_style(count - 2) for count in THREADS}}
    for figure, table, name in ((5, CORE_I7, "Core i7"), (6, BOARD, "i.MX6")):
        caption = "The best of the paper's kernels for each thread count."
        title = f"Modular multiplication, beside the published {name}"
        yield beside_chart(title, caption, _points(evidence, table), panels).numbered(
            f"Figure {figure}"
        )
    choices = most_trusted(evidence.rows(case="secp256r1", schedule="serial", formulas="generic"))
    if len(choices := select(choices, implementation="parexp", processors=1, batch=1)):
        yield recodings_and_coordinates(choices).numbered("Tables I to III")


def _tables(evidence: Evidence) -> Iterator[Table]:
    yield totals_table(evidence)
    for numeral, table in (("V", CORE_I7), ("VI", BOARD)):
        caption = f"The best speedups in Table {numeral} of Arruda et al., beside ours."
        yield beside_table(f"arruda table {numeral}", caption, _points(evidence, table))


PAPER = Paper(
    key="arruda",
    title="Arruda, Venturini and Sakata (2014)",
    notes=(
        "Tables I to III are tested by counting the operations of real multiplications with the "
        "textbook formulas. Table II's costs are solved from the counts of three scalars. Table "
        "III is the exact mean for scalars of full length, without the conversion to affine "
        "coordinates. The paper itself calls Table I approximate.",
        "Speedups are over the portable Montgomery or GMP multiplication, as in the paper, but "
        "come from paired medians where the paper takes minima. Fastest kernels compares the best "
        "threaded kernel that was timed with the best serial one. The multipartite kernels follow "
        "the paper's prose, in which v1 has one phase and v2 two; its tables behave as if the "
        "labels were swapped. The model counts limb multiplications on the critical path.",
    ),
    claims=_claims,
    charts=_charts,
    tables=_tables,
    quick={"coordinates": {"curve": "secp256r1"}},
    untimed=UNTIMED,
    sampled=SAMPLED,
)
