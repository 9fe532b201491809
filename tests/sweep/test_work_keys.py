"""The keys `fixed_base`, `terms`, `primes` and `per_rank`."""

import pytest

from parexp.errors import InputError
from parexp.stats import select, summarize
from parexp.sweep import load_sweep
from parexp.sweep.tasks import expand

AUTO = {"schedule": None, "recoding": None, "kernel": None}


def tasks(**keys):
    sweep = load_sweep({"workload": "modexp", "bits": 256, "ranks": 1} | keys)
    found = expand(list(sweep.experiments), lambda _nodes: 6)
    return {task.name.removeprefix("modexp/bits-256"): task for task in found}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"fixed-base": "Yes"}, {"_fixed_base-1": "--fixed-base"}),
        ({"terms": "2..8:x2"}, {f"_terms-{n}": f"--terms {n} " for n in (2, 4, 8)}),
        ({"primes": [3, "0x2"]}, {"_primes-2": "--primes 2 ", "_primes-3": "--primes 3 "}),
        (
            {"terms": 10, "per_rank": "terms", "ranks": "2..cores:x2"},
            {f"_terms-{n}0_ranks-{n}": f"--terms {n}0 --ranks {n} " for n in (2, 4, 6)},
        ),
    ],
)
def test_each_value_has_a_launch(keys, expected):
    found = tasks(**keys)
    assert list(found) == list(expected)
    assert all(expected[name] in " ".join(found[name].arguments) for name in found)


def test_a_fixed_base_can_be_raced_against_none():
    without, fixed = tasks(fixed_base=[True, False]).values()
    assert fixed.arguments == (*without.arguments, "--fixed-base")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fixed_base": True, "terms": 4}, "fixed_base and terms are different kinds"),
        ({"primes": 2, "moduli": "distinct"}, "primes and moduli are different kinds"),
        ({"workload": "kp", "bits": None, "primes": 2}, "primes does not apply"),
        ({"workload": "modmul", "terms": 2}, "terms does not apply"),
        ({"fixed_base": "maybe"}, "neither true nor false"),
        ({"terms": 0}, "Give 1 to 4194304"),
        ({"primes": 11}, "11 primes need bits from 264"),
        ({"terms": 1 << 20, "batch": 8}, "batch × terms reaches 8388608"),
        ({"per_rank": "terms"}, "set that to one rank's share"),
        ({"per_rank": "bits"}, "'bits' is not known"),
        ({"per_rank": "batch", "batch": 1 << 16, "ranks": 2}, "batch reaches 131072"),
    ],
)
def test_work_that_cannot_run_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        tasks(**keys)


def test_prime_counts_are_never_pooled_and_a_lost_one_is_measured_again(work):
    work.write_sweep(**AUTO, primes=[2, 3], ranks=1, rounds=2)
    assert work.run() == 0
    (work.out / "modexp/bits-256_primes-3/attempt-1/samples.csv").write_text("")
    assert work.run() == 0
    table = select(summarize(work.out).table, chosen=True)
    assert table[["primes", "samples"]].to_numpy().tolist() == [[2, 2], [3, 2]]
