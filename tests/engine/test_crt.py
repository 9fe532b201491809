"""Powers by the Chinese remainder theorem, against Python's own `pow`."""

import json
import math
import random

import gmpy2
import pandas as pd
import pytest
from support import engine

import parexp


def prime(rng, bits):
    return int(gmpy2.next_prime(rng.getrandbits(bits) | 1 << bits - 1))


def requests(rng, factors, count):
    """With bases that share a factor with the modulus, and exponents around its multiplicity."""
    modulus = math.prod(factors)
    for _ in range(count):
        base = rng.randrange(-modulus, 2 * modulus) * rng.choice([1, 1, 0, *factors])
        exponent = rng.choice([0, 1, 2, 3, factors[0] - 1, rng.getrandbits(modulus.bit_length())])
        invertible = math.gcd(base, modulus) == 1
        yield base, exponent * rng.choice([1, -1] if invertible else [1]), modulus


def factor_lists():
    rng = random.Random(15)
    p, q, r = prime(rng, 300), prime(rng, 300), prime(rng, 70)
    return [
        [2],
        [2, 2, 2, 3, 3],
        [p, q],
        [p, q, p, q],
        [r, p, 2, r, r, q],
        [p],
        [prime(rng, 40) for _ in range(11)],
    ]


@pytest.mark.parametrize("factors", factor_lists())
def test_powers_from_python(factors):
    rows = list(requests(random.Random(len(factors)), factors, 60))
    assert parexp.powmod_batch(rows, factors=factors) == [pow(*row) for row in rows]
    for row in rows[:20]:
        assert parexp.powmod(*row, factors=factors) == pow(*row)


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [(1, []), (2, []), (3, ["--schedule", "balanced"]), (8, []), (8, ["--schedule", "grouped"])],
)
def test_powers_on_ranks(ranks, flags):
    factors = factor_lists()[3 if flags else 4]
    rows = list(requests(random.Random(ranks), factors, 21))
    text = "base,exponent,modulus\n" + "".join(f"{g},{e},{m}\n" for g, e, m in rows)
    listed = ",".join(map(hex, factors))
    done = engine("modexp", "--input", "-", "--factors", listed, *flags, input=text, ranks=ranks)
    assert [int(line, 16) for line in done.stdout.split()] == [pow(*row) for row in rows]


@pytest.mark.parametrize(
    ("modulus", "factors", "cause"),
    [
        (45, [3, 5], "do not multiply"),
        (15, [3, 5, 5], "do not multiply"),
        (45, [9, 5], "factor 1 is not prime"),
        (3 * 561, [3, 561], "factor 2 is not prime"),
        (15, [1, 3, 5], "factor 1 is not prime"),
        (15, [-3, -5], "factor 1 is not prime"),
        (2**20_000 + 1, [2**20_000 + 1], "limit is 16384"),
    ],
    ids=range(7),
)
def test_wrong_factors_are_refused(modulus, factors, cause):
    with pytest.raises(ValueError, match=cause):
        parexp.powmod(2, 5, modulus, factors=factors)
    flags = ["--modulus", hex(modulus), f"--factors={','.join(map(hex, factors))}"]
    assert cause in engine("modexp", "--base", 2, "--exponent", 5, *flags, status=2).stderr


def test_known_factors_are_not_taken_for_another_modulus():
    assert parexp.powmod(2, 5, 15, factors=[3, 5]) == 2
    with pytest.raises(ValueError, match="request 1: the factors do not multiply"):
        parexp.powmod_batch([(2, 5, 15), (2, 5, 21)], factors=[3, 5])
    with pytest.raises(ValueError, match="empty"):
        parexp.powmod(2, 5, 15, factors=[])
    text = "base,exponent,modulus\n2,5,15\n2,5,21\n"
    done = engine("modexp", "--input", "-", "--factors", "3,5", input=text, status=2)
    assert "line 3: the factors do not multiply" in done.stderr


def test_bench_checks_each_count_of_primes(tmp_path):
    flags = ["--bits", 513, "--primes", "2,3", "--batch", "1,9", "--schedule", "auto,grouped"]
    engine("bench", "modexp", *flags, "--ranks", 4, "--rounds", 2, "--out", tmp_path, ranks=4)
    samples = pd.read_csv(tmp_path / "samples.csv")
    for _, rows in samples.groupby(["primes", "batch"]):
        assert {"serial", "grouped"} <= set(rows.schedule)
        assert {"parexp", "gmp"} <= set(rows.implementation)
    assert set(samples.primes) == {2, 3}


def test_plan_gives_each_prime_its_ranks():
    flags = ["plan", "--bits", 3072, "--primes", 3, "--message-seconds", 0, "--json"]
    plan = json.loads(engine(*flags, "--ranks", 3).stdout)
    assert (plan["schedule"], plan["ranks"], plan["part_bits"]) == ("per-request", 3, 1024)
    assert plan["predicted_speedup"] == pytest.approx(3)
    assert json.loads(engine(*flags).stdout)["schedule"] == "grouped"
    assert "--bits from 72" in engine("plan", "--bits", 64, "--primes", 3, status=2).stderr
