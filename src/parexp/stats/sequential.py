"""Intervals for a median that stay valid however often they are looked at.

An ordinary interval errs far more often than it promises if sampling stops as soon as it gives an
answer. These are confidence sequences: the chance that any of the intervals after 1, 2, 3, ...
values misses the median is at most 1 - CONFIDENCE. They lie between order statistics, so they hold
for any distribution, and launches on a shared host often fall into two clusters.
"""

import math
from functools import cache

import numpy as np

from parexp.stats.intervals import Estimate, Values, order_interval

CONFIDENCE = 0.99
# Of the chance of error, the first n values may use up the share n / (n + _HALF_SPENT_AT).
_HALF_SPENT_AT = 12
_HORIZON = 1024


@cache
def _ranks(family: int, horizon: int) -> list[int]:
    """By the number of values, the order statistic that is the lower end; 0 if none will do.

    The r-th least value is above the median if fewer than r are below it, and that number is a
    fair coin's walk. `paths` has the chance of each number among the walks that have never erred.
    """
    tail = (1 - CONFIDENCE) / 2 / family
    paths, spent, ranks = np.ones(1), 0.0, [0]
    for count in range(1, horizon + 1):
        paths = np.convolve(paths, [0.5, 0.5])
        allowed = tail * count / (count + _HALF_SPENT_AT) - spent
        rank = int(np.searchsorted(np.cumsum(paths), allowed, side="right"))
        spent += paths[:rank].sum()
        paths[:rank] = 0
        ranks.append(rank)
    return ranks


def fewest_values(family: int = 1) -> int:
    """How many values the first interval needs."""
    return _ranks(family, _HORIZON).index(1)


def median_sequence(values: Values, family: int = 1, more: int = 0) -> Estimate:
    """The median of independent values, with an interval whose ends are NaN if they are too few.

    A `family` of intervals shares the chance of error. With `more`, this is a forecast of the
    interval after that many further values, if they fall as these did.
    """
    count = max(1, len(values) + more)
    rank = _ranks(family, _HORIZON * math.ceil(count / _HORIZON))[count]
    return order_interval(values, math.ceil(rank * len(values) / count))
