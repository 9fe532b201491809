"""Intervals on data with a known median, and summaries of records with known speedups."""

import math
import warnings

import numpy as np
import pytest
from scipy import stats
from synthetic import library, method, usual, write_launch

import parexp
from parexp.errors import InputError
from parexp.records import RecordWarning
from parexp.stats import rows, select, summarize
from parexp.stats.compare import compare
from parexp.stats.intervals import launch_interval, median_interval, quotient

TRIALS = 1000
# Three standard errors below 95%.
LEAST_COVERAGE = 0.95 - 3 * math.sqrt(0.95 * 0.05 / TRIALS)


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def only(summary, **wanted):
    (row,) = rows(select(summary.table, **wanted))
    return row


@pytest.mark.parametrize("count", [6, 7, 10, 31, 100, 1001])
def test_the_median_interval_is_scipys(count):
    values = np.random.default_rng(count).lognormal(size=count)
    expected = stats.quantile_test(values).confidence_interval(0.95)
    assert median_interval(values) == (np.median(values), expected.low, expected.high)


def test_five_samples_have_no_interval_and_decide_nothing():
    estimate = median_interval(np.arange(10.0, 15.0))
    assert estimate.value == 12 and math.isnan(estimate.low) and estimate.side_of(1) == 0


def test_the_interval_is_that_of_a_bootstrap_by_resampling():
    rng = np.random.default_rng(1)
    values = np.sort(rng.lognormal(size=201))
    resampled = np.quantile(np.median(rng.choice(values, (20000, 201)), axis=1), [0.025, 0.975])
    ranks = np.searchsorted(values, median_interval(values)[1:])
    assert np.abs(ranks - np.searchsorted(values, resampled)).max() <= 1


@pytest.mark.parametrize("shape", [stats.lognorm(1), stats.pareto(1), stats.uniform(1, 2)])
@pytest.mark.parametrize("count", [10, 200])
def test_median_coverage_on_skewed_times(shape, count):
    draws = shape.rvs((TRIALS, count), random_state=2)
    assert LEAST_COVERAGE < coverage(map(median_interval, draws), shape.median()) < 0.995


@pytest.mark.parametrize("launches", [2, 3, 10])
@pytest.mark.parametrize("effect", [0, 0.05])
def test_coverage_when_launches_differ(launches, effect):
    rng = np.random.default_rng(3)
    labels = np.repeat(np.arange(launches), 40)
    offsets = rng.normal(0, effect, (TRIALS, launches))[:, labels]
    draws = 1.3 * np.exp(offsets + 0.02 * rng.standard_t(3, offsets.shape))
    assert coverage((launch_interval(draw, labels) for draw in draws), 1.3) > LEAST_COVERAGE
    if effect:
        assert coverage(map(median_interval, draws), 1.3) < 0.7


def test_coverage_of_a_quotient():
    draws = np.random.default_rng(4).lognormal(0, 0.3, (TRIALS, 2, 50))
    ratios = (quotient(median_interval(2 * top), median_interval(bottom)) for top, bottom in draws)
    assert LEAST_COVERAGE < coverage(ratios, 2) < 0.995


def test_a_summary_has_the_known_values(tmp_path):
    summary = summarize(write_launch(tmp_path, usual()))
    row = only(summary, schedule="balanced")
    times = select(parexp.load(tmp_path), schedule="balanced")["seconds"]
    assert [row[name] for name in ("median", "min", "mean", "std", "p99")] == pytest.approx(
        [times.median(), times.min(), times.mean(), times.std(), times.quantile(0.99)]
    )
    expected = {"speedup": 1.25, "library_speedup": 0.625, "chain_share": 0.75, "efficiency": 0.625}
    expected |= {"karp_flatt": 0.6, "processors_time2": 2 * 3.2e-3**2}
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=0.01)
    assert (row["library"], row["baseline"]) == ("openssl", "serial binary plain")


def test_pairing_cancels_drift_even_with_rows_missing_and_shuffled(tmp_path):
    file = write_launch(tmp_path, usual(), rounds=60, drift=0.5) / "samples.csv"
    header, *lines = file.read_text().splitlines(keepends=True)
    file.write_text(header + "".join(np.random.default_rng(5).permutation(lines)[:240]))
    row = only(summarize(tmp_path), schedule="balanced")
    assert 1.245 < row["speedup_low"] < row["speedup_high"] < 1.255
    assert row["median_high"] / row["median_low"] > 1.1


def test_each_row_gets_its_own_baseline(tmp_path):
    contenders = [
        method(8, recoding="window", window=4),
        method(6, recoding="window", window=5),
        method(3, recoding="window", window=5, kernel="montgomery"),
        method(4, recoding="window", window=4, schedule="balanced", ranks=2),
        method(4, recoding="window", window=3, schedule="pipeline", ranks=2),
        method(2, recoding="window", window=5, kernel="bipartite", threads=2),
        method(1, schedule="uniform", ranks=2),
    ]
    table = summarize(write_launch(tmp_path, contenders, noise=0)).table.query("processors == 2")
    speedups = dict(zip(table["schedule"], table["speedup"], strict=True))
    expected = {"balanced": 2, "pipeline": 1.5, "serial": 1.5, "uniform": math.nan}
    assert speedups == pytest.approx(expected, nan_ok=True)


def test_only_like_launches_are_pooled(tmp_path):
    write_launch(tmp_path / "a", usual(), commit="1")
    write_launch(tmp_path / "b", usual(), commit="1", seed=2)
    write_launch(tmp_path / "other-cpu", usual(2), cpu="Model B")
    write_launch(tmp_path / "other-build", usual(3), commit="2")
    write_launch(tmp_path / "simulated", usual(4, timing="simulated"))
    write_launch(tmp_path / "crowded", usual(5, timing="oversubscribed"), commit="1")
    table = select(summarize(tmp_path).table, schedule="balanced")
    scales = (table["median"] / 3.2e-3).round()
    assert dict(zip(scales, table["launches"], strict=True)) == {1: 2, 2: 1, 3: 1, 4: 1, 5: 1}
    assert list(table["speedup"]) == pytest.approx([1.25] * 5, rel=0.01)


def test_plans_give_the_models_speedup(tmp_path):
    serial, split, *_ = contenders = usual()
    plans = [serial | {"predicted_seconds": 3}, split | {"predicted_seconds": 2, "chosen": True}]
    row = only(summarize(write_launch(tmp_path, contenders, plans=plans)), schedule="balanced")
    assert (row["model_speedup"], row["chosen"]) == (1.5, True)


def compared(tmp_path, before, after, relative=False, **options):
    first = summarize(write_launch(tmp_path / "first", before, **options))
    second = summarize(write_launch(tmp_path / "second", after, seed=2, **options))
    return compare(first, second, relative=relative)


@pytest.mark.parametrize(
    ("ratio", "noise", "verdict"),
    [
        (0.9, 0.01, "faster"),
        (1.1, 0.01, "slower"),
        (1.0, 0.01, "unchanged"),
        (1.01, 0.0001, "unchanged"),
        (1.02, 0.01, "inconclusive"),
        (1.0, 0.2, "inconclusive"),
        (1.1, 0.5, "inconclusive"),
    ],
)
def test_compare_verdicts(tmp_path, ratio, noise, verdict):
    (row,) = rows(compared(tmp_path, [method(1)], [method(ratio)], noise=noise))
    assert row["verdict"] == verdict and row["ratio_low"] < ratio < row["ratio_high"]


def test_compare_notices_and_cancels_a_slower_machine(tmp_path):
    with pytest.warns(RecordWarning, match="--relative"):
        assert set(compared(tmp_path, usual(), usual(1.5))["verdict"]) == {"slower"}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert set(compared(tmp_path, usual(), usual(1.5), True)["verdict"]) == {"unchanged"}


def test_compare_matches_what_auto_chose(tmp_path):
    runs = []
    for kernel, seconds in (("plain", 2), ("montgomery", 1)):
        contenders = [method(seconds, kernel=kernel), library("gmp", 1)]
        plans = [contenders[0] | {"chosen": True}]
        runs.append(summarize(write_launch(tmp_path / kernel, contenders, plans=plans)))
    assert list(compare(*runs)["verdict"]) == ["unchanged", "faster"]


def test_compare_refuses_unlike_timings(tmp_path):
    with pytest.raises(InputError, match="no kind of timing in common"):
        compared(tmp_path, usual(), usual(timing="simulated"))
