"""The rule for each kind of claim, with its reason. No rule is changed to suit a result."""

from collections.abc import Callable
from dataclasses import dataclass

from parexp.records.busy import BACKGROUND
from parexp.stats import Estimate
from parexp.stats.sequential import CONFIDENCE, fewest_values

TOLERANCE = 0.10  # of a timed value
COUNT_TOLERANCE = 0.05
OPTIMUM_TOLERANCE = 0.02
SIZE_STEP = 0.5  # from 1024 bits to 1536
COUNT_CONFIDENCE = 0.999  # for each of a claim's cells


@dataclass(frozen=True)
class Rule:
    """The rule for a kind of claim. Its name is the column `rule` of claims.csv."""

    name: str
    text: str
    reason: str
    # Whether our estimate bears out the published value; None where its interval allows both.
    holds: Callable[[Estimate, float], bool | None]


def _between(ours: Estimate, low: float, high: float) -> bool | None:
    if low <= ours.low and ours.high <= high:
        return True
    return False if ours.high < low or ours.low > high else None


def _expected(ours: Estimate, published: float) -> bool | None:
    """The published count was rounded to a whole number."""
    gap, error = abs(ours.value - published) - 0.5, (ours.high - ours.low) / 2
    if gap <= error <= published * COUNT_TOLERANCE:
        return True
    return False if gap > 3 * error else None


EXACT = Rule(
    "exact",
    "Cut points, rank counts, formulas' costs and arithmetic on a paper's own tables match to the "
    "printed digit.",
    "Nothing in them is random.",
    lambda ours, theirs: ours.value == theirs,
)
EXPECTATION = Rule(
    "expected count",
    f"The published count lies in the {COUNT_CONFIDENCE:.1%} interval of our mean over random "
    f"scalars, which reaches at most {COUNT_TOLERANCE:.0%} to either side. It is not "
    "reproduced if it lies three times as far out.",
    "The paper's value is a formula's exact mean, with no sampling error of its own. The gap "
    "between the two verdicts keeps chance from giving both.",
    _expected,
)
APPROXIMATION = Rule(
    "approximate",
    f"The whole {COUNT_CONFIDENCE:.1%} interval of our mean is within "
    f"{COUNT_TOLERANCE:.0%} of the published value.",
    "A formula that keeps only its leading terms, or a round number in words, is not meant to hold "
    "to the digit.",
    lambda ours, x: _between(ours, x * (1 - COUNT_TOLERANCE), x * (1 + COUNT_TOLERANCE)),
)
VALUE = Rule(
    "timed value",
    f"The whole interval is within a factor of {1 + TOLERANCE} of the published value. A better "
    "result outside that band is not reproduced either.",
    "The papers print two or three digits, from one machine and with no interval.",
    lambda ours, theirs: _between(ours, theirs / (1 + TOLERANCE), theirs * (1 + TOLERANCE)),
)
ORDER = Rule(
    "comparison",
    "The whole interval of the ratio is above 1.",
    "The paper claims only which is the better.",
    lambda ours, _: {1: True, -1: False}.get(ours.side_of(1)),
)
OPTIMUM = Rule(
    "optimum",
    f"No other rank count, with every rank at work, is faster by over {OPTIMUM_TOLERANCE:.0%}.",
    "The curves are too flat for the fastest count itself to repeat.",
    lambda ours, _: {1: False, -1: True}.get(ours.side_of(1 + OPTIMUM_TOLERANCE)),
)
CROSSOVER = Rule(
    "crossover",
    f"The size from which threads always win is within a factor of {1 + SIZE_STEP} of the "
    "published one.",
    "The paper's sizes are about that far apart.",
    lambda ours, theirs: _between(ours, theirs / (1 + SIZE_STEP), theirs * (1 + SIZE_STEP)),
)
RULES = (EXACT, EXPECTATION, APPROXIMATION, VALUE, ORDER, OPTIMUM, CROSSOVER)

PROCEDURE = (
    "A claim is inconclusive while its interval allows both verdicts, and not testable here if the "
    "machine cannot run it. Launches differ more than rounds do, so each gives a timed claim one "
    "value, the median of its paired ratios. Ours is the median of those, with a "
    f"{CONFIDENCE:.0%} interval that holds for any distribution and wherever sampling stops. It "
    f"needs {fewest_values()} launches, and a few more where the claim takes the best of several "
    "methods. An oversubscribed launch decides nothing. Nor does a busy one, during which other "
    f"work took over {BACKGROUND} of a core beyond half of the spare cores. The papers used other "
    "hardware, so a timed claim that is not reproduced here may have held there."
)
