"""The samples of a race, and the ratios that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from parexp.stats.intervals import Estimate, Values, median_interval

# parexp's own entries, with their ranks and threads. Any other entry is a rival.
ONE_CORE = "one core"
SHAPES = {ONE_CORE: (1, 1), "threads": (1, 2), "ranks": (2, 1)}


class Sample(NamedTuple):
    """One entry's seconds per request in one round. Only libraries have a version and a routine."""

    ranks: int
    entry: str
    version: str
    routine: str
    round: int
    seconds: float


@dataclass(frozen=True)
class Race:
    """The samples of one row in one launch. All its entries took turns in the same rounds."""

    samples: pd.DataFrame

    @cached_property
    def seconds(self) -> dict[str, Values]:
        """Each entry's times, in the order of the rounds."""
        table = self.samples.pivot(index="round", columns="entry", values="seconds")
        return {str(entry): np.array(table[entry], np.float64) for entry in table}

    def median(self, entry: str) -> float:
        """An entry's median time."""
        return float(np.median(self.seconds[entry]))

    def ratio(self, over: str, entry: str) -> Estimate:
        """How many times faster `entry` is: the median of the ratios within each round."""
        return median_interval(self.seconds[over] / self.seconds[entry])

    @cached_property
    def rival(self) -> str | None:
        """The fastest entry that is not one of SHAPES."""
        rivals = sorted(self.seconds.keys() - SHAPES.keys())
        return min(rivals, key=self.median, default=None)

    @property
    def wide_shapes(self) -> list[str]:
        """Those of parexp's entries that had more than one core."""
        return sorted(self.seconds.keys() & SHAPES.keys() - {ONE_CORE})

    def version(self, entry: str) -> str:
        """A library's version, or nothing."""
        return str(self.samples.loc[self.samples["entry"] == entry, "version"].iloc[0])
