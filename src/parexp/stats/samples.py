"""One contender's times in the order of their rounds, and how two contenders are paired."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parexp.records.work import Row
from parexp.stats.contender import KEY, rows
from parexp.stats.intervals import Estimate, Labels, Values, launch_interval


@dataclass(frozen=True)
class Series:
    """Positive values in the order of their rounds."""

    values: Values
    launches: Labels
    rounds: Labels  # numbered through all launches

    def over(self, other: "Series") -> "Series":
        """These values divided by the other's, in the rounds that both took part in."""
        if np.array_equal(self.rounds, other.rounds):
            return Series(self.values / other.values, self.launches, self.rounds)
        rounds, mine, theirs = np.intersect1d(self.rounds, other.rounds, return_indices=True)
        return Series(self.values[mine] / other.values[theirs], self.launches[mine], rounds)

    def estimate(self) -> Estimate:
        """The median, with an interval that respects launches."""
        return launch_interval(self.values, self.launches)


def split_contenders(samples: pd.DataFrame) -> list[tuple[Row, Series]]:
    """Each contender's name, with its usual processor count and latency, and its times."""
    groups = samples.groupby(list(KEY), observed=True, sort=False)
    contender = groups.ngroup().to_numpy()
    launch = pd.factorize(samples["launch"])[0].astype(np.int64)
    numbers, distinct = pd.factorize(samples["round"], sort=True)
    rounds = launch * len(distinct) + numbers
    order = np.lexsort((rounds, contender))
    starts = np.flatnonzero(np.diff(contender[order], prepend=-1))
    names = samples.iloc[order[starts]][list(KEY)].assign(
        processors=groups["processors"].median().round().astype(int).to_numpy(),
        latency=groups["latency"].median().to_numpy(),
    )
    seconds = samples["seconds"].to_numpy()
    parts = np.split(order, starts[1:]) if len(order) else []
    return [
        (name, Series(seconds[part], launch[part], rounds[part]))
        for name, part in zip(rows(names), parts, strict=True)
    ]
