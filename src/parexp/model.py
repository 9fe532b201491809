"""The cost model of Lara et al. (2012), in units of one squaring or doubling.

It is written apart from the engine's planner, so that each checks the other. `bits` is the
exponent's length, `phi` the cost of a multiplication and `density` the share of non-zero digits.
"""

import math


def _decay(phi: float, density: float) -> float:
    """λ: each balanced part's length over that of the part below it."""
    return density * phi / (1 + density * phi)


def ceiling(phi: float, density: float = 0.5) -> float:
    """The speedup with free multiplications, which no split of one exponent can pass."""
    return 1 + density * phi


def balanced_ranks(bits: int, phi: float, density: float = 0.5) -> int:
    """The most ranks for which the last balanced part is longer than half a bit (their Eq. 15)."""
    decay = _decay(phi, density)
    return max(1, math.ceil(-math.log(decay + 2 * bits * (1 - decay), decay)))


def uniform_ranks(bits: int) -> int:
    """The best number of equal parts (their Eq. 6)."""
    return max(1, round(math.sqrt(bits / 2)))


def balanced_points(bits: int, phi: float, ranks: int, density: float = 0.5) -> list[float]:
    """The upper ends of the parts that cost the same (their Eq. 13)."""
    decay = _decay(phi, density)
    return [bits * (1 - decay**part) / (1 - decay**ranks) for part in range(1, ranks + 1)]


def balanced_speedup(bits: int, phi: float, ranks: int, density: float = 0.5) -> float:
    """The speedup of balanced parts, with the multiplications that join them counted."""
    serial = bits * ceiling(phi, density)
    first = balanced_points(bits, phi, ranks, density)[0]
    return serial / (first * ceiling(phi, density) + (ranks - 1) * phi)


def uniform_speedup(bits: int, phi: float, ranks: int) -> float:
    """The speedup of equal parts under the binary method (their Eq. 4)."""
    return bits * ceiling(phi) / (bits + (bits / (2 * ranks) + ranks - 1) * phi)
