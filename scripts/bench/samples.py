"""The samples of a race, and the ratios that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from parexp.stats.intervals import Estimate, median_interval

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

    def seconds(self, entry: str) -> "pd.Series[float]":
        """An entry's times, by round."""
        return self.samples[self.samples["entry"] == entry].set_index("round")["seconds"]

    def ratio(self, over: str, entry: str) -> Estimate:
        """How many times faster `entry` is: the median of the ratios within each round."""
        return median_interval(np.array(self.seconds(over) / self.seconds(entry), np.float64))

    @cached_property
    def rival(self) -> str | None:
        """The fastest entry that is not one of SHAPES."""
        rivals = sorted(set(self.samples["entry"]) - SHAPES.keys())
        return min(rivals, key=lambda entry: self.seconds(entry).median(), default=None)

    @property
    def wide_shapes(self) -> list[str]:
        """Those of parexp's entries that had more than one core."""
        return sorted(set(self.samples["entry"]) & SHAPES.keys() - {ONE_CORE})

    def version(self, entry: str) -> str:
        """A library's version, or nothing."""
        return str(self.samples.loc[self.samples["entry"] == entry, "version"].iloc[0])
