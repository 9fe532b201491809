"""A published claim, and its verdict by one of the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from parexp.papers import rules
from parexp.papers.rules import Kind, Rule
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

_OPEN = "the interval allows either verdict"


@dataclass(frozen=True)
class Finding:
    """A timed value with its kind of timing, or why there is none.

    `estimate` describes all the rounds, for figures. A verdict rests on `trial`, if there is one.
    """

    estimate: Estimate = Estimate(math.nan)  # noqa: RUF009 (it is a tuple)
    timing: str = "none"
    missing: str = ""
    model: float = math.nan
    trial: Trial | None = None


@dataclass(frozen=True)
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


def _verdict(holds: bool | None, why_open: str = _OPEN) -> str:
    if holds is None:
        return f"{INCONCLUSIVE}: {why_open}"
    return REPRODUCED if holds else NOT_REPRODUCED


def _undecided(claim: Claim, trial: Trial, rule: Rule) -> Claim:
    """The claim with what would decide it."""
    quiet, busy = len(trial.weakest.values), trial.weakest.busy
    why = f"{_OPEN} after {quiet} launches"
    if math.isnan(trial.estimate.low):
        why = "one launch is too few" if quiet == 1 else f"{quiet} launches are too few"
    if busy:
        why = f"the machine was busy in {busy} of {busy + quiet} launches, which give no verdict"
    launches = trial.launches_to_decide(rule)
    rounds = launches and launches * trial.weakest.rounds
    noun = "quiet launches" if busy else "launches"
    outlook = f"about {launches} {noun} ({rounds} rounds) would decide"
    if not launches:
        outlook = f"even {FARTHEST_FORECAST} {noun} may not decide"
    return replace(
        claim,
        verdict=_verdict(None, f"{why}; {outlook}"),
        launches_to_decide=launches,
        rounds_to_decide=rounds,
        cases=trial.cases,
    )


def timed(
    claim: str,
    published: str,
    finding: Finding,
    rule: Rule,
    model: str = "",
    ours: str = "",
    kind: Kind = rules.ORDER,
) -> Claim:
    """A claim judged on times. `model` and `ours` replace the finding's own numbers."""
    trial = finding.trial
    estimate = trial.estimate if trial else finding.estimate
    model = model or (NOTHING if math.isnan(finding.model) else f"{finding.model:.2f}")
    ours = NOTHING if math.isnan(estimate.value) else ours or str(estimate)
    holds = rule(estimate)
    row = Claim(claim, published, model, ours, finding.timing, _verdict(holds), kind.name)
    if trial:
        row = replace(row, launches=len(trial.weakest.values), busy_launches=trial.weakest.busy)
    if finding.missing or finding.timing == "oversubscribed":
        why = finding.missing or "there were more ranks or threads than cores"
        return replace(row, verdict=f"{NOT_TESTABLE}: {why}")
    return _undecided(row, trial, rule) if trial and holds is None else row


def timed_value(claim: str, published: float, finding: Finding, model: str = "") -> Claim:
    """A claim that a timed ratio has a published value."""
    return timed(claim, f"{published:.3g}", finding, rules.near(published), model, kind=rules.VALUE)


def untimed(
    claim: str,
    published: str,
    ours: str,
    holds: bool | None,
    model: str = NOTHING,
    kind: str = "computed",
    rule: Kind = rules.EXACT,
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


def _more_scalars(tests: list[Rule], means: Sequence[Estimate]) -> str:
    """What would decide a claim about counts, whose errors shrink with the root of the scalars."""
    for factor in (2, 4, 8, 16, 32, 64, 128):
        narrowed = (
            Estimate(*(mean.value + (end - mean.value) / math.sqrt(factor) for end in mean))
            for mean in means
        )
        answers = (test(mean) for test, mean in zip(tests, narrowed, strict=True))
        if rules.all_hold(answers) is not None:
            return f"about {factor} times as many scalars would decide"
    return f"even {factor} times as many scalars may not decide"


def counted(
    claim: str,
    published: Sequence[float],
    means: Sequence[Estimate],
    model: Sequence[float] = (),
    kind: Kind = rules.APPROXIMATION,
    sources: Sequence[str] = (),
) -> Claim:
    """A claim about mean operation counts, all of which must agree.

    `sources` has each count's key in `Paper.sampled`.
    """
    values, predicted = [mean.value for mean in means], listed(model) or NOTHING
    if any(map(math.isnan, values)):
        return untestable(claim, listed(published), UNCOUNTED, predicted)
    exact = kind is rules.EXPECTATION
    tests = [rules.expected(value) if exact else rules.approximately(value) for value in published]
    answers = [test(mean) for test, mean in zip(tests, means, strict=True)]
    holds = rules.all_hold(answers)
    again = frozenset(s for s, a in zip(sources, answers, strict=False) if a is holds is None)
    error = max(mean.high / mean.value - 1 for mean in means)
    text = listed(values) + (f" (±{error:.1%})" if error else "")
    verdict = _verdict(holds, f"{_OPEN}; {_more_scalars(tests, means)}")
    return Claim(
        claim, listed(published), predicted, text, "counted", verdict, kind.name, cases=again
    )
