"""What several launches of `make bench` say together: medians, and the range between launches."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median, multimode
from typing import NamedTuple

import pandas as pd
from ratios import ONE_CORE, Race, titles

from parexp.papers.archives import paper_folder


def rounded(number: float) -> str:
    """Two decimals below 10, one below 100, and none above."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:.{1 if number >= 9.995 else 2}f}"


class Spread(NamedTuple):
    """The median, the least and the greatest of the launches' figures."""

    median: float
    least: float
    most: float

    @classmethod
    def of(cls, figures: list[float]) -> "Spread":
        """From one figure for each launch."""
        return cls(median(figures), min(figures), max(figures))

    def __str__(self) -> str:
        return f"{rounded(self.median)} ({rounded(self.least)}–{rounded(self.most)})"


@dataclass(frozen=True)
class Result:
    """One row over all launches. What was not raced is None."""

    title: str
    simulated: bool
    launches: int
    rivals: list[str]  # each was the fastest in some launch; the most frequent is first
    microseconds: Spread
    one_core: Spread | None
    two_cores: Spread | None
    gain: Spread | None  # the parallel speedup
    shape: str | None  # `threads` or `ranks`, whichever gained more over all launches

    @property
    def against_library(self) -> bool:
        """False if the rival is another of parexp's own calls, or there is none."""
        return bool(self.rivals) and not self.rivals[0].startswith("our ")


def _result(title: str, races: list[Race]) -> Result:
    def over_rival(entry: str | None) -> Spread | None:
        ratios = [race.ratio(race.rival, entry).value for race in races if race.rival and entry]
        return Spread.of(ratios) if ratios else None

    gains = {
        shape: Spread.of([race.ratio(ONE_CORE, shape).value for race in races])
        for shape in races[0].wide_shapes
    }
    shape = max(gains, key=lambda each: gains[each].median, default=None)
    rivals = [race.rival for race in races if race.rival]
    return Result(
        title,
        races[0].simulated,
        len(races),
        list(dict.fromkeys([*multimode(rivals), *rivals])),
        Spread.of([1e6 * race.median(ONE_CORE) for race in races]),
        over_rival(ONE_CORE),
        over_rival(shape),
        gains[shape] if shape else None,
        shape,
    )


def read_results(kept: Path) -> dict[str, Result]:
    """Every row of the kept headline, by name."""
    launches = sorted(paper_folder(kept, "headline").iterdir())
    results = {}
    for name, title in titles().items():
        if races := [race for launch in launches if (race := Race.read(launch, name))]:
            results[name] = _result(title, races)
    return results


def as_csv(results: dict[str, Result]) -> str:
    """A line for each row, with every figure's median, least and greatest."""
    lines = []
    for name, result in results.items():
        line: dict[str, object] = {"row": name, "work": result.title}
        line |= {"timing": "simulated" if result.simulated else "measured"}
        line |= {"launches": result.launches, "rival": " or ".join(result.rivals)}
        line |= {"more_cores_by": result.shape}
        for figure in ("microseconds", "one_core", "two_cores", "gain"):
            spread = getattr(result, figure) or [None] * 3
            line |= dict(zip((figure, f"{figure}_least", f"{figure}_most"), spread, strict=True))
        lines.append(line)
    return pd.DataFrame(lines).to_csv(index=False, float_format="%.3f", lineterminator="\n")
