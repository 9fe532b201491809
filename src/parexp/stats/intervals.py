"""95% intervals for medians of positive values: times, and ratios of times."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Values = NDArray[np.float64]
Labels = NDArray[np.int64]

_TAIL = 0.025


def interval_columns(name: str) -> tuple[str, str, str]:
    """The columns of a value and of its interval's ends."""
    return name, f"{name}_low", f"{name}_high"


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are NaN with fewer than six samples."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.low):
            return f"{self.value:#.3g}".rstrip(".")
        value, low, high = (f"{number:#.3g}".rstrip(".") for number in self)
        return f"{value} [{low}, {high}]"

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(end * factor for end in self))

    def as_columns(self, name: str) -> dict[str, float]:
        """The value and its ends, under the names that a summary gives them."""
        return dict(zip(interval_columns(name), self, strict=True))

    def side_of(self, level: float, margin: float = 0.0) -> int:
        """1 or -1 if the whole interval is above or below a level by a relative margin, else 0."""
        return int(self.low > level * (1 + margin)) - int(self.high < level / (1 + margin))


@cache
def _lower_rank(count: int) -> int:
    """The largest r with P(Binomial(count, 1/2) < r) <= 2.5%; 0 if even the extremes miss it."""
    rank = max(0, int(count / 2 - math.sqrt(count)) - 1)
    while special.bdtr(rank, count, 0.5) <= _TAIL:
        rank += 1
    return rank


def order_interval(values: Values, rank: int) -> Estimate:
    """The median, from the rank-th least value to the rank-th greatest; no interval for rank 0."""
    if not (count := len(values)):
        return Estimate(math.nan)
    ordered = np.sort(values)
    median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    ends = (ordered[rank - 1], ordered[-rank]) if rank else ()
    return Estimate(*map(float, (median, *ends)))


def median_interval(values: Values) -> Estimate:
    """The median between two order statistics, which holds for any distribution.

    Resampling n values puts their median at or below the r-th with a binomial probability, so
    this is also the percentile bootstrap's interval, with every resample counted and its ends
    rounded outward.
    """
    return order_interval(values, _lower_rank(len(values)))


def _launch_medians(values: Values, launches: Labels) -> Values:
    if not len(values) or launches.min() == launches.max():
        return np.empty(0)
    return np.array([np.median(values[launches == launch]) for launch in np.unique(launches)])


def time_interval(values: Values, launches: Labels) -> Estimate:
    """The pooled median, with an interval that also takes in the launches' own medians."""
    pooled, medians = median_interval(values), _launch_medians(values, launches)
    if not len(medians) or math.isnan(pooled.low):
        return pooled
    between = median_interval(medians)
    low, high = between[1:] if not math.isnan(between.low) else (medians.min(), medians.max())
    return Estimate(pooled.value, min(pooled.low, float(low)), max(pooled.high, float(high)))


def launch_interval(values: Values, launches: Labels) -> Estimate:
    """The pooled median, with an interval for what a further launch would share with these.

    Rounds of one launch share its placement and memory layout, so they are not independent. The
    bootstrap's error over rounds is joined by the error over whole launches, which is studentised
    because resampling two or three launches would understate it badly.
    """
    pooled, logs = median_interval(values), np.log(_launch_medians(values, launches))
    if not len(logs) or math.isnan(pooled.low):
        return pooled
    between = special.stdtrit(len(logs) - 1, 1 - _TAIL) * logs.std(ddof=1) / math.sqrt(len(logs))
    within = math.log(pooled.high / pooled.low) / 2
    width = math.hypot(between, within)
    low, high = math.exp(logs.mean() - width), math.exp(logs.mean() + width)
    return Estimate(pooled.value, min(pooled.low, low), max(pooled.high, high))


def quotient(top: Estimate, bottom: Estimate) -> Estimate:
    """The ratio of two independent estimates."""
    value = top.value / bottom.value
    down = math.hypot(math.log(top.value / top.low), math.log(bottom.high / bottom.value))
    up = math.hypot(math.log(top.high / top.value), math.log(bottom.value / bottom.low))
    return Estimate(value, value * math.exp(-down), value * math.exp(up))
