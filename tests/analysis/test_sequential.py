"""The intervals of timed claims keep their promise under any stopping rule, by simulation."""

import math

import numpy as np
import pytest
from scipy import stats

from parexp.papers.rules import COUNT_CONFIDENCE, EXPECTATION, ORDER
from parexp.papers.trial import Ratios, best_of
from parexp.stats import Estimate
from parexp.stats.intervals import median_interval
from parexp.stats.sequential import fewest_values, median_sequence

LAUNCHES = 60


def ranks(interval):
    """Which order statistic is the lower end after each launch; 0 if there is no interval."""
    ends = [interval(np.arange(1.0, count + 1)) for count in range(1, LAUNCHES + 1)]
    assert all(math.isnan(e.low) or e.low + e.high == 2 * e.value for e in ends)
    return np.nan_to_num([end.low for end in ends])


def first_verdicts(interval, share_above, runs=20000):
    """Of runs that stop at their first verdict, the shares that say above a limit, and below it."""
    over = np.cumsum(np.random.default_rng(1).random((runs, LAUNCHES)) < share_above, axis=1)
    lower = ranks(interval)
    said = (np.arange(1, LAUNCHES + 1) - over < lower).astype(int) - (over < lower)
    first = said[np.arange(runs), np.argmax(said != 0, axis=1)]
    return np.mean(first == 1), np.mean(first == -1)


def test_stopping_at_the_first_verdict_errs_in_at_most_1_percent():
    assert 0.005 < sum(first_verdicts(median_sequence, 0.5)) <= 0.01
    assert sum(first_verdicts(median_interval, 0.5)) > 0.15  # an ordinary 95% interval


def test_two_runs_of_fifty_claims_seldom_contradict_wherever_the_truth_lies():
    shares = (first_verdicts(median_sequence, share) for share in (0.5, 0.52, 0.55, 0.6, 0.7))
    assert 50 * max(2 * yes * no for yes, no in shares) < 0.005


def test_a_clear_claim_is_decided():
    assert first_verdicts(median_sequence, 0.85)[0] > 0.99
    assert [fewest_values(family) for family in (1, 2)] == [9, 10]


def test_launches_in_two_clusters_are_covered_at_every_look():
    rng, misses = np.random.default_rng(2), 0
    median = math.exp(0.01 * stats.norm.ppf(0.5 / 0.7))
    for _ in range(300):
        values = np.where(rng.random(40) < 0.7, 1, 1.7) * np.exp(rng.normal(0, 0.01, 40))
        misses += any(median_sequence(values[:n]).side_of(median) for n in range(9, 41))
    assert misses <= stats.binom.ppf(0.999, 300, 0.01)


def trial(*methods):
    return best_of([[Ratios(np.array(v, float), 0, 7, frozenset()) for v in m] for m in methods])


def test_the_best_of_many_equal_methods_is_not_called_faster():
    rng = np.random.default_rng(3)
    found = (trial(*np.exp(rng.normal(0, 0.1, (20, 1, 20)))).estimate for _ in range(200))
    assert sum(estimate.low > 1 for estimate in found) <= stats.binom.ppf(0.999, 200, 0.005)


def test_the_best_method_is_taken_over_the_best_baseline():
    assert trial([[3] * 12, [1.5] * 12], [[4] * 12, [2] * 12]).estimate == (2, 2, 2)


@pytest.mark.parametrize("values", [[1.2] * 8 + [0.9] * 2, [1.2] * 7 + [0.9] * 3])
def test_the_forecast_is_met_by_more_launches_of_the_same_kind(values):
    needed = trial([values]).launches_to_decide(ORDER, 1)
    assert ORDER.holds(trial([values * math.ceil(needed / 10 + 1)]).estimate, 1) is True
    assert ORDER.holds(trial([values * (needed // 10 - 1)]).estimate, 1) is None


def test_a_claim_on_its_limit_has_no_forecast():
    assert trial([[0.9, 1.1] * 5]).launches_to_decide(ORDER, 1) is None


@pytest.mark.parametrize("bias", [0, 4, 7, 10])
def test_sampling_error_seldom_gives_an_expected_count_both_verdicts(bias):
    sets = np.random.default_rng(4).normal(10000 + 10 * bias, 10 * math.sqrt(10), (3000, 10))
    errors = stats.t.ppf((1 + COUNT_CONFIDENCE) / 2, 9) * stats.sem(sets, axis=1)
    means = (Estimate(m, m - e, m + e) for m, e in zip(sets.mean(axis=1), errors, strict=True))
    answers = [EXPECTATION.holds(mean, 10000) for mean in means]
    yes, no = (answers.count(answer) / len(answers) for answer in (True, False))
    assert 2 * yes * no < 0.005 and (bias or yes > 0.995)
