"""Anagreh, Vainikko and Laud (2019): one processor doubles while a second adds."""

from collections.abc import Iterator
from dataclasses import replace

from parexp.figures import Chart
from parexp.figures.looks import numbered_style
from parexp.papers import claims as judge
from parexp.papers import rules
from parexp.papers.beside import beside_chart, beside_table, point
from parexp.papers.claims import Claim, Finding
from parexp.papers.evidence import Evidence, Paper, published, why_missing
from parexp.stats import Row

_CURVES = {160: "secp160r1", 256: "secp256r1", 522: "secp521r1"}
# The paper's shares of non-zero digits: the recoding that has it, the share, and a name.
_DENSITIES = {"1/3": ("naf", 1 / 3, "NAF, N = 1/3"), "1/1": ("binary", 1.0, "all ones, N = 1")}
_CAPTION = "Two processors over one, in Anagreh et al. and here."


def _figure_3() -> dict[tuple[str, int], dict[str, float]]:
    cells: dict[tuple[str, int], dict[str, float]] = {
        (d, n): {} for d in _DENSITIES for n in _CURVES
    }
    for bits, share, measure, value, _ in published("anagreh_figure3_timings").to_numpy():
        cells[share, bits][measure] = float(value.rstrip("%"))
    return cells


def speedup(evidence: Evidence, share: str, bits: int) -> Finding:
    """The pipeline on two threads or two ranks, whichever is faster, over the serial method."""
    recoding, density, _ = _DENSITIES[share]
    densities = [d for d in evidence.summary.table["density"].unique() if abs(d - density) < 0.01]
    shared = {"case": _CURVES[bits], "recoding": recoding, "coords": "affine", "batch": 1}
    sides = (
        shared | {"density": densities},
        {"schedule": "pipeline", "processors": 2},
        {"schedule": "serial", "processors": 1},
    )
    if not (found := evidence.pair(*sides)):
        return Finding(missing=why_missing({"ranks": 2}))
    additions = density * found[1]["phi"]
    return replace(evidence.speedup(*sides), model=(1 + additions) / max(1, additions))


def _claims(evidence: Evidence) -> Iterator[Claim]:
    cells = _figure_3()
    ratios = ((cell["Serial"] / cell["Parallel"], cell) for cell in cells.values())
    follow = [(round(r, 1), round(50 * r)) == (c["Speed-up"], c["Efficiency"]) for r, c in ratios]
    claim = "Figure 3: its speedups and efficiencies follow from its times"
    yield judge.consistent(claim, follow, "rows")
    for (share, bits), cell in cells.items():
        claim = f"Figure 3: speedup at {bits} bits, {_DENSITIES[share][2]}"
        yield judge.timed(claim, cell["Speed-up"], speedup(evidence, share, bits))
    claim = "Section 6: with a NAF, two processors are faster than one (256 bits)"
    yield judge.timed(claim, 1, speedup(evidence, "1/3", 256), rules.ORDER)


def _points(evidence: Evidence) -> Iterator[Row]:
    for (share, bits), cell in _figure_3().items():
        theirs = cell["Serial"] / cell["Parallel"]
        yield point(_DENSITIES[share][2], bits, theirs, speedup(evidence, share, bits))


def _charts(evidence: Evidence) -> Iterator[Chart]:
    styles = {
        f"Speedup over one core, {name}": {name: numbered_style(place)}
        for place, (_, _, name) in enumerate(_DENSITIES.values())
    }
    title = "Anagreh's pipeline, affine coordinates"
    yield beside_chart(title, _CAPTION, _points(evidence), styles).numbered("Figure 3")


PAPER = Paper(
    key="anagreh",
    title="Anagreh, Vainikko and Laud (2019)",
    notes=(
        "The pipeline runs in affine coordinates on secp160r1, secp256r1 and secp521r1, on two "
        "threads and on two ranks, and the faster counts. Unlike the printed algorithm it "
        "synchronises the two. Efficiency is half the speedup. The model is the serial cost over "
        "that of the busier processor.",
        "No NAF has more than about half of its digits non-zero, so the rows with N = 1 are run "
        "with the binary method on a scalar of all ones.",
    ),
    claims=_claims,
    charts=_charts,
    tables=lambda evidence: [beside_table("anagreh figure 3", _CAPTION, _points(evidence))],
)
