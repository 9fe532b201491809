"""The rule for each kind of claim, with its reason. No rule is changed to suit a result."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from parexp.records.busy import BACKGROUND
from parexp.stats import Estimate
from parexp.stats.sequential import CONFIDENCE, fewest_values

TOLERANCE = 0.10  # of a timed value
APPROXIMATE_TOLERANCE = 0.05
OPTIMUM_TOLERANCE = 0.02
SIZE_STEP = 0.5  # from 1024 bits to 1536
COUNT_CONFIDENCE = 0.999  # for each of a claim's cells

# True, False, or None where the interval allows both.
Rule = Callable[[Estimate], bool | None]


@dataclass(frozen=True)
class Kind:
    """A kind of claim. Its name is the column `rule` of claims.csv."""

    name: str
    rule: str
    reason: str


EXACT = Kind(
    "exact",
    "Cut points, rank counts, formulas' costs and arithmetic on a paper's own tables match to the "
    "printed digit.",
    "Nothing in them is random.",
)
EXPECTATION = Kind(
    "expected count",
    f"The published count lies in the {COUNT_CONFIDENCE:.1%} interval of our mean over random "
    f"scalars, which reaches at most {APPROXIMATE_TOLERANCE:.0%} to either side. It is not "
    "reproduced if it lies three times as far out.",
    "The paper's value is a formula's exact mean, with no sampling error of its own. The gap "
    "between the two verdicts keeps chance from giving both.",
)
APPROXIMATION = Kind(
    "approximate",
    f"The whole {COUNT_CONFIDENCE:.1%} interval of our mean is within "
    f"{APPROXIMATE_TOLERANCE:.0%} of the published value.",
    "A formula that keeps only its leading terms, or a round number in words, is not meant to hold "
    "to the digit.",
)
VALUE = Kind(
    "timed value",
    f"The whole interval is within a factor of {1 + TOLERANCE} of the published value. A better "
    "result outside that band is not reproduced either.",
    "The papers print two or three digits, from one machine and with no interval.",
)
ORDER = Kind(
    "comparison",
    "The whole interval of the ratio is above 1.",
    "The paper claims only which is the better.",
)
OPTIMUM = Kind(
    "optimum",
    f"No other rank count is faster by over {OPTIMUM_TOLERANCE:.0%}.",
    "The curves are too flat for the fastest count itself to repeat.",
)
CROSSOVER = Kind(
    "crossover",
    f"The size from which threads always win is within a factor of {1 + SIZE_STEP} of the "
    "published one.",
    "The paper's sizes are about that far apart.",
)
KINDS = (EXACT, EXPECTATION, APPROXIMATION, VALUE, ORDER, OPTIMUM, CROSSOVER)

RULES = (
    "A claim is inconclusive while its interval allows both verdicts, and not testable here if the "
    "machine cannot run it. Launches differ more than rounds do, so each gives a timed claim one "
    "value, the median of its paired ratios. Ours is the median of those, with a "
    f"{CONFIDENCE:.0%} interval that holds for any distribution and wherever sampling stops. It "
    f"needs {fewest_values()} launches, and a few more where the claim takes the best of several "
    "methods. An oversubscribed launch decides nothing. Nor does a busy one, during which other "
    f"work took over {BACKGROUND} of a core beyond half of the spare cores. The papers used other "
    "hardware, so a timed claim that is not reproduced here may have held there."
)


def _between(low: float, high: float) -> Rule:
    def rule(ours: Estimate) -> bool | None:
        if low <= ours.low and ours.high <= high:
            return True
        return False if ours.high < low or ours.low > high else None

    return rule


def near(published: float, tolerance: float = TOLERANCE) -> Rule:
    """The value is the published one, within a factor of 1 + tolerance."""
    return _between(published / (1 + tolerance), published * (1 + tolerance))


def above(level: float) -> Rule:
    """The value is greater than a level."""
    return lambda ours: {1: True, -1: False, 0: None}[ours.side_of(level)]


def below(level: float) -> Rule:
    """The value is less than a level."""
    return lambda ours: {1: False, -1: True, 0: None}[ours.side_of(level)]


def approximately(published: float) -> Rule:
    """The rule APPROXIMATION."""
    slack = published * APPROXIMATE_TOLERANCE
    return _between(published - slack, published + slack)


def expected(published: float) -> Rule:
    """The rule EXPECTATION, for a count that was rounded to a whole number."""

    def rule(ours: Estimate) -> bool | None:
        gap, error = abs(ours.value - published) - 0.5, (ours.high - ours.low) / 2
        if gap <= error <= published * APPROXIMATE_TOLERANCE:
            return True
        return False if gap > 3 * error else None

    return rule


def half_digit(published: float, digits: int) -> float:
    """How far rounding to so many significant digits may have moved a value."""
    return 0.5 * 10.0 ** (math.floor(math.log10(published)) + 1 - digits)


def all_hold(answers: Iterable[bool | None]) -> bool | None:
    """One cell that fails decides a claim; otherwise one that is open leaves it open."""
    found = set(answers)
    return False if False in found else None if None in found else True
