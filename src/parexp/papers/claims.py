"""A published claim, and its verdict by one of the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from parexp.papers import rules
from parexp.papers.rules import Rule
from parexp.papers.trial import FARTHEST_FORECAST, Trial
from parexp.stats import Estimate

REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable here"
VERDICTS = (REPRODUCED, NOT_REPRODUCED, NOT_TESTABLE, INCONCLUSIVE)
NOTHING = "–"
UNCOUNTED = "the operations were not counted"
LAUNCH_COLUMNS = ("launches", "busy_launches", "launches_to_decide", "rounds_to_decide")
QUICK_NOTE = (
    "A quick run (--quick) has fewer rank counts, curves and rounds than a full one, so quote the "
    "verdicts of a full run."
)

_OPEN = "the interval allows either verdict"
_FACTORS = (2, 4, 8, 16, 32, 64, 128)  # on the scalars, in a forecast


@dataclass(frozen=True)
class Finding:
    """A timed value with its kind of timing, or why there is none.

    `estimate` describes all the rounds, for figures. A verdict rests on `trial`, if there is one.
    `words` stand for the value in claims.csv, where it is no ratio.
    """

    estimate: Estimate = Estimate(math.nan)  # noqa: RUF009 (it is a tuple)
    timing: str = "none"
    missing: str = ""
    model: float = math.nan
    trial: Trial | None = None
    words: str = ""


@dataclass
class Claim:
    """One row of claims.csv, without its paper, and the `cases` to sample again for a verdict."""

    claim: str
    published: str
    model: str
    ours: str
    timing: str
    verdict: str
    rule: str = NOTHING
    launches: int | None = None
    busy_launches: int | None = None
    launches_to_decide: int | None = None
    rounds_to_decide: int | None = None
    cases: frozenset[str] = frozenset()


def marked(text: str, run: str) -> str:
    """A title or a value, which says if it is from a quick run."""
    return f"{text}, quick run" if run == "quick" else text


def _verdict(holds: bool | None, why_open: str = _OPEN) -> str:
    if holds is None:
        return f"{INCONCLUSIVE}: {why_open}"
    return REPRODUCED if holds else NOT_REPRODUCED


def _leave_open(claim: Claim, trial: Trial, launches: int | None) -> None:
    """Say why a trial has not decided, and that so many launches in all would."""
    quiet, busy = len(trial.weakest.values), trial.weakest.busy
    why = f"{_OPEN} after {quiet} launches"
    if math.isnan(trial.estimate.low):
        why = "one launch is too few" if quiet == 1 else f"{quiet} launches are too few"
    if busy:
        why = f"the machine was busy in {busy} of {busy + quiet} launches, which give no verdict"
    noun = "quiet launches" if busy else "launches"
    outlook = f"even {FARTHEST_FORECAST} {noun} may not decide"
    if launches:
        claim.launches_to_decide, claim.rounds_to_decide = launches, launches * trial.weakest.rounds
        outlook = f"about {launches} {noun} ({claim.rounds_to_decide} rounds) would decide"
    claim.verdict, claim.cases = _verdict(None, f"{why}; {outlook}"), trial.cases


def timed(claim: str, published: float, finding: Finding, rule: Rule = rules.VALUE) -> Claim:
    """A claim judged on times. A comparison for which the paper has no ratio is published as 1."""
    trial = finding.trial
    estimate = trial.estimate if trial else finding.estimate
    theirs = format(published, ".3g" if rule is rules.VALUE else "g")
    if rule is rules.ORDER:
        theirs = "above 1" if published == 1 else f"{published:.2f}"
    form = "g" if rule is rules.OPTIMUM else ".2f"
    model = NOTHING if math.isnan(finding.model) else format(finding.model, form)
    ours = NOTHING if math.isnan(estimate.value) else finding.words or str(estimate)
    holds = rule.holds(estimate, published)
    row = Claim(claim, theirs, model, ours, finding.timing, _verdict(holds), rule.name)
    if trial:
        row.launches, row.busy_launches = len(trial.weakest.values), trial.weakest.busy
    if finding.missing or finding.timing == "oversubscribed":
        why = finding.missing or "there were more ranks or threads than cores"
        row.verdict = f"{NOT_TESTABLE}: {why}"
    elif trial and holds is None:
        _leave_open(row, trial, trial.launches_to_decide(rule, published))
    return row


def untimed(
    claim: str,
    published: str,
    ours: str,
    holds: bool | None,
    model: str = NOTHING,
    kind: str = "computed",
    rule: Rule = rules.EXACT,
) -> Claim:
    """A claim judged by arithmetic, or by counting."""
    return Claim(claim, published, model, ours, kind, _verdict(holds), rule.name)


def consistent(claim: str, follow: Sequence[bool], noun: str) -> Claim:
    """A claim that each row or cell of a paper's table follows from its others."""
    return untimed(claim, f"{len(follow)} {noun}", f"{sum(follow)} {noun}", all(follow))


def untestable(claim: str, published: str, why: str, model: str = NOTHING) -> Claim:
    """A claim for which there is no evidence."""
    return Claim(claim, published, model, NOTHING, "none", f"{NOT_TESTABLE}: {why}")


def listed(values: Sequence[float], form: str = ".4g") -> str:
    """Numbers with commas between them."""
    return ", ".join(format(value, form) for value in values)


def _all_hold(
    rule: Rule, means: Sequence[Estimate], published: Sequence[float], factor: int = 1
) -> bool | None:
    """The answer with `factor` times as many scalars, whose root shrinks the errors.

    One count that fails decides a claim; otherwise one that is open leaves it open.
    """
    narrowed = (Estimate(*(m.value + (end - m.value) / factor**0.5 for end in m)) for m in means)
    answers = set(map(rule.holds, narrowed, published))
    return False if False in answers else None if None in answers else True


def counted(
    claim: str,
    published: Sequence[float],
    means: Sequence[Estimate],
    model: Sequence[float] = (),
    rule: Rule = rules.APPROXIMATION,
    sources: Sequence[str] = (),
) -> Claim:
    """A claim about mean operation counts, all of which must agree.

    `sources` has each count's key in `Paper.sampled`.
    """
    values, predicted = [mean.value for mean in means], listed(model) or NOTHING
    if any(map(math.isnan, values)):
        return untestable(claim, listed(published), UNCOUNTED, predicted)
    error = max(mean.high / mean.value - 1 for mean in means)
    ours = listed(values) + (f" (±{error:.1%})" if error else "")
    holds = _all_hold(rule, means, published)
    row = untimed(claim, listed(published), ours, holds, predicted, "counted", rule)
    if holds is None:
        enough = [n for n in _FACTORS if _all_hold(rule, means, published, n) is not None]
        outlook = "about {} times as many scalars would decide"
        if not enough:
            outlook = "even {} times as many scalars may not decide"
        row.verdict += "; " + outlook.format(min(enough, default=_FACTORS[-1]))
        cells = zip(sources, map(rule.holds, means, published), strict=False)
        row.cases = frozenset(source for source, answer in cells if answer is None)
    return row
