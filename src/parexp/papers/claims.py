"""A published claim, and the rules that turn evidence into its verdict."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from parexp.stats import Estimate

REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
NOT_TESTABLE = "not testable here"
NOTHING = "–"

TOLERANCE = 0.10

RULES = (
    f"A timed value is reproduced if its whole 95% interval is within {TOLERANCE:.0%} of the "
    "published one, and not reproduced if the whole interval is outside that band, whether better "
    "or worse. A claim that one method is faster needs the whole interval above 1. An interval "
    "that straddles a limit decides nothing, and neither does an oversubscribed time. A counted "
    f"value must be within {TOLERANCE:.0%}. Computed means arithmetic, with no clock. The "
    "papers used other hardware, so a timed claim that is not reproduced here may have held there."
)


@dataclass(frozen=True)
class Finding:
    """A timed value with its kind of timing, or why there is none."""

    estimate: Estimate = Estimate(math.nan)  # noqa: RUF009 (it is a tuple)
    timing: str = "none"
    missing: str = ""
    model: float = math.nan


@dataclass(frozen=True)
class Claim:
    """One row of claims.csv, without its paper."""

    claim: str
    published: str
    model: str
    ours: str
    timing: str
    verdict: str


# True, False, or None where the interval allows both.
Rule = Callable[[Estimate], bool | None]


def near(published: float, tolerance: float = TOLERANCE) -> Rule:
    """The value is the published one, within a factor of 1 + tolerance."""
    low, high = published / (1 + tolerance), published * (1 + tolerance)

    def rule(ours: Estimate) -> bool | None:
        if low <= ours.low and ours.high <= high:
            return True
        return False if ours.high < low or ours.low > high else None

    return rule


def above(level: float) -> Rule:
    """The value is greater than a level."""
    return lambda ours: {1: True, -1: False, 0: None}[ours.side_of(level)]


def below(level: float) -> Rule:
    """The value is less than a level."""
    return lambda ours: {1: False, -1: True, 0: None}[ours.side_of(level)]


def _timed_verdict(finding: Finding, rule: Rule) -> str:
    if finding.missing:
        return f"{NOT_TESTABLE}: {finding.missing}"
    if finding.timing == "oversubscribed":
        return f"{NOT_TESTABLE}: there were more ranks or threads than cores"
    if math.isnan(finding.estimate.low):
        return f"{NOT_TESTABLE}: too few rounds for an interval"
    holds = rule(finding.estimate)
    if holds is None:
        return f"{NOT_TESTABLE}: the interval allows either verdict"
    return REPRODUCED if holds else NOT_REPRODUCED


def timed(
    claim: str, published: str, finding: Finding, rule: Rule, model: str = "", ours: str = ""
) -> Claim:
    """A claim judged on times. `model` and `ours` replace the finding's own numbers."""
    known = not math.isnan(finding.estimate.value)
    model = model or (NOTHING if math.isnan(finding.model) else f"{finding.model:.2f}")
    ours = (ours or str(finding.estimate)) if known else NOTHING
    return Claim(claim, published, model, ours, finding.timing, _timed_verdict(finding, rule))


def timed_value(claim: str, published: float, finding: Finding, model: str = "") -> Claim:
    """A claim that a timed ratio has a published value."""
    return timed(claim, f"{published:.3g}", finding, near(published), model)


def untimed(
    claim: str, published: str, ours: str, holds: bool, model: str = NOTHING, kind: str = "computed"
) -> Claim:
    """A claim judged by arithmetic, or by counting."""
    return Claim(claim, published, model, ours, kind, REPRODUCED if holds else NOT_REPRODUCED)


def untestable(claim: str, published: str, why: str, model: str = NOTHING) -> Claim:
    """A claim for which there is no evidence."""
    return Claim(claim, published, model, NOTHING, "none", f"{NOT_TESTABLE}: {why}")


def listed(values: Sequence[float], form: str = ".4g") -> str:
    """Numbers with commas between them."""
    return ", ".join(format(value, form) for value in values)


def deviation(ours: Sequence[float], published: Sequence[float]) -> float:
    """The largest relative difference; NaN if a value is missing."""
    gaps = [abs(mine / theirs - 1) for mine, theirs in zip(ours, published, strict=True)]
    return math.nan if any(map(math.isnan, gaps)) else max(gaps)


def counted(
    claim: str, published: Sequence[float], ours: Sequence[float], model: Sequence[float] = ()
) -> Claim:
    """A claim about operation counts, all of which must agree."""
    gap, predicted = deviation(ours, published), listed(model) or NOTHING
    if math.isnan(gap):
        return untestable(claim, listed(published), "the operations were not counted", predicted)
    holds = gap <= TOLERANCE
    return untimed(claim, listed(published), listed(ours), holds, predicted, "counted")


def claims_table(paper: str, claims: Sequence[Claim]) -> pd.DataFrame:
    """Claims as the rows of claims.csv."""
    return pd.DataFrame([{"paper": paper, **asdict(claim)} for claim in claims])
