"""How often `parexp fleet` is right on synthetic fleets: `python -m parexp.fleet.study DIR...`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from parexp.errors import Exit, ParexpError
from parexp.fleet import Survey, Verdict, assess, read_survey
from parexp.fleet.synthetic import Noise

SLOWED_SHARE = 0.01  # of the cores in a faulty fleet


@dataclass(frozen=True)
class Design:
    """The fleets that are drawn."""

    nodes: int = 200
    cores: int = 64
    block: int = 5  # consecutive slices that are drawn together
    slowdown: float = 0.1
    node_spread: float = 0.0  # the standard deviation of a factor that a node's cores share


@dataclass
class Rates:
    """Counts over as many clean fleets as faulty ones."""

    alarmed: int = 0  # clean fleets
    clean: int = 0  # cores in them
    inconclusive: int = 0
    slowed: int = 0  # cores in the faulty fleets
    found: int = 0
    missed: int = 0  # called ok; the rest are inconclusive


def _fleet(noise: Noise, design: Design, rng: np.random.Generator, slowed: list[int]) -> Survey:
    factors = np.exp(rng.normal(0, design.node_spread, (design.nodes, 1))).repeat(design.cores, 1)
    factors.flat[slowed] *= 1 + design.slowdown
    return noise.fleet(rng, factors, design.block)


def faulty_fleet(
    noise: Noise, design: Design, rng: np.random.Generator
) -> tuple[Survey, list[int]]:
    """A fleet, and the numbers of its slowed cores."""
    count = design.nodes * design.cores
    slowed = list(rng.choice(count, max(1, round(SLOWED_SHARE * count)), replace=False))
    return _fleet(noise, design, rng, slowed), slowed


def rates(noise: Noise, design: Design, fleets: int, seed: int) -> Rates:
    """Judge fleets with the default settings, and count the outcomes."""
    rng = np.random.default_rng(seed)
    counted = Rates()
    for _ in range(fleets):
        clean = assess(_fleet(noise, design, rng, []))
        counted.alarmed += clean.status() != Exit.DONE
        counted.clean += len(clean.cores)
        counted.inconclusive += int((clean.cores["verdict"] == Verdict.INCONCLUSIVE).sum())
        faulty, slowed = faulty_fleet(noise, design, rng)
        verdicts = assess(faulty).cores["verdict"].to_numpy()[slowed]
        counted.slowed += len(slowed)
        counted.found += int((verdicts == Verdict.SLOW).sum())
        counted.missed += int((verdicts == Verdict.OK).sum())
    return counted


def study(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Real surveys.")],
    fleets: Annotated[int, typer.Option(min=1, help="Clean fleets, and as many faulty.")] = 100,
    nodes: Annotated[int, typer.Option(min=1)] = Design.nodes,
    cores: Annotated[int, typer.Option(min=1, help="Per node.")] = Design.cores,
    block: Annotated[int, typer.Option(min=1, help="Slices drawn together.")] = Design.block,
    slowdown: Annotated[float, typer.Option(min=0, help="As a share.")] = Design.slowdown,
    node_spread: Annotated[
        float, typer.Option(min=0, help="Assumed deviation between sound nodes, as a share.")
    ] = Design.node_spread,
    seed: Annotated[int, typer.Option(min=0)] = 1,
) -> None:
    """Measure the detector's rates on fleets whose noise comes from real surveys."""
    design = Design(nodes, cores, block, slowdown, node_spread)
    try:
        noise = Noise.of(read_survey(*folders, repeats=True))
    except ParexpError as error:
        print(f"parexp: {error}", file=sys.stderr)
        raise typer.Exit(error.status) from None
    real = noise.survey
    print(
        f"{nodes} nodes × {cores} cores, drawn from {len(noise.rows)} runs of "
        f"{real.launches[0].manifest.get('seconds')} s on cores of {real.series['cpu_model'][0]}\n"
    )
    counted = rates(noise, design, fleets, seed)
    print("| Measure | Result |\n| --- | --- |")
    for measure, part, whole in (
        (f"Cores slowed by {slowdown:.0%}, called slow", counted.found, counted.slowed),
        (f"Cores slowed by {slowdown:.0%}, called ok", counted.missed, counted.slowed),
        ("Clean fleets with any alarm", counted.alarmed, fleets),
        ("Clean cores called inconclusive", counted.inconclusive, counted.clean),
    ):
        print(f"| {measure} | {part:,} of {whole:,} ({part / whole:.2%}) |")


if __name__ == "__main__":
    typer.run(study)
