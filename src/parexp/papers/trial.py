"""A timed claim's evidence, launch by launch: its interval now, and the launches that it lacks."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from parexp.papers.rules import Rule
from parexp.stats import Estimate
from parexp.stats.intervals import Values
from parexp.stats.samples import Series
from parexp.stats.sequential import fewest_values, median_sequence

FARTHEST_FORECAST = 1000  # launches

# One launch's ratio, from the baseline's times and ours in the same rounds.
Statistic = Callable[[Values, Values], float]


def median_ratio(baseline: Values, ours: Values) -> float:
    """The speedup, paired within rounds."""
    return float(statistics.median(baseline / ours))


def case_of(launch: str) -> str:
    """What the launches of one case share in their names: LAUNCHER/EXPERIMENT/CASE."""
    return re.sub(r"/launch-\d+_", "/", "/".join(launch.split("/")[-4:-1]))


@dataclass(frozen=True)
class Ratios:
    """One method's ratio over another in each quiet launch."""

    values: Values
    busy: int  # launches left out
    rounds: int  # in a typical launch
    cases: frozenset[str]


@dataclass(frozen=True)
class Trial:
    """`interval(more, family)` takes the arguments of `median_sequence`."""

    interval: Callable[[int, int], Estimate]
    ratios: tuple[Ratios, ...]  # those that more launches would help
    family: int = 1  # how many intervals it rests on

    @property
    def estimate(self) -> Estimate:
        """The value and its interval, from the launches so far."""
        return self.interval(0, 1)

    @property
    def weakest(self) -> Ratios:
        """The ratios with the fewest quiet launches."""
        return min(self.ratios, key=lambda ratios: len(ratios.values))

    @property
    def cases(self) -> frozenset[str]:
        """What to launch again."""
        return frozenset(case for ratios in self.ratios for case in ratios.cases)

    def launches_to_decide(self, rule: Rule, published: float) -> int | None:
        """The quiet launches in all that would decide, if they fall as these did."""
        done = len(self.weakest.values)
        if not done:
            return fewest_values(self.family)
        total = done + 1
        while total <= FARTHEST_FORECAST:
            if rule.holds(self.interval(total - done, 1), published) is not None:
                return total
            total += max(1, total // 16)
        return None


def best_of(table: Sequence[Sequence[Ratios]]) -> Trial:
    """The best method's ratio over the best baseline, given a row of ratios for each method.

    Which are the best is itself uncertain, so all the pairs share the chance of error.
    """
    pairs = tuple(ratios for row in table for ratios in row)

    def interval(more: int, family: int) -> Estimate:
        each = [
            [median_sequence(r.values, family * len(pairs), more) for r in row] for row in table
        ]
        return Estimate(*np.max([np.min(row, axis=0) for row in each], axis=0).tolist())

    return Trial(interval, pairs, len(pairs))


def by_launch(ours: Series, baseline: Series, statistic: Statistic) -> dict[int, tuple[float, int]]:
    """Each launch's ratio, and the number of rounds that the two shared in it."""
    _, mine, theirs = np.intersect1d(ours.rounds, baseline.rounds, return_indices=True)
    launches, found = ours.launches[mine], {}
    for launch in np.unique(launches).tolist():
        own = launches == launch
        ratio = statistic(baseline.values[theirs[own]], ours.values[mine[own]])
        found[launch] = ratio, int(own.sum())
    return found
