"""Prepared points and bases, and rank-local terms, from Python and the command line."""

import json
import math
import multiprocessing
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, available, engine, mpirun, run
from textbook_curves import PrimeCurve

import parexp


def test_prepared_and_local_terms_agree_on_1_2_3_and_8_ranks():
    script = Path(__file__).with_name("prepared_on_ranks.py")
    done = mpirun(
        8, sys.executable, "-m", "mpi4py", script, env={"PYTHONPATH": str(ROOT / "tests")}
    )
    assert "all agree" in done.stdout


@pytest.mark.parametrize("name", ["P-256", "secp256k1", "bls12-381"])
def test_every_kernel_window_and_budget_gives_the_same_sum(name):
    curve, rng = parexp.get_curve(name, subgroup="assume"), random.Random(name)
    bits = curve.order.bit_length()
    logarithms = [rng.choice((1, -1, 0, rng.getrandbits(bits))) for _ in range(40)]
    points = parexp.scalar_mult_batch([(curve, k) for k in logarithms])
    scalars = [2**bits - 1, 1 - 2**bits, 2**bits, -(2**bits), curve.order, -1, 3**500]
    scalars += [rng.getrandbits(bits + 1) - 2**bits for _ in logarithms[len(scalars) :]]
    total = sum(k * log for k, log in zip(scalars, logarithms, strict=True)) % curve.order
    expected = PrimeCurve(curve.modulus, curve.a, curve.b).multiply(total, curve.generator)
    methods = [{"kernel": kernel} for kernel in available("kernels", "prime", threaded=False)]
    methods += [{"window": 1, "memory": 1}, {"window": 12}, {"schedule": "terms", "threads": 3}]
    methods += [{"exponent_bits": each, "requests": 1} for each in (1, 63, 64, bits, 10**6)]
    methods += [{"requests": 30, "memory": None, "window": each} for each in (3, 8)]
    for method in methods:
        prepared = parexp.PreparedPoints(curve, points, **{"memory": 60_000} | method)
        assert prepared.multi_scalar_mult(scalars) == expected, method
    assert parexp.multi_scalar_mult(curve, scalars, points, recoding="pippenger") == expected


def test_the_copies_keep_to_the_budget():
    m, rng = 2**521 - 1, random.Random(1)
    bases, exponents = ([rng.getrandbits(200) for _ in range(100)] for _ in range(2))
    expected = math.prod(pow(g, e, m) for g, e in zip(bases, exponents, strict=True)) % m
    copies = []
    for memory in (1, 50_000, None):
        with parexp.PreparedBases(bases, m, 200, memory=memory, requests=10**9) as prepared:
            assert prepared.multi_powmod(exponents) == expected
            assert prepared.info["copies"] == 1 or prepared.info["bytes"] <= (memory or 2**28)
            copies.append(prepared.info["copies"])
    assert 1 == copies[0] < copies[1] < copies[2]
    with pytest.raises(ValueError, match="closed"):
        prepared.multi_powmod(exponents)


def test_a_long_batch_on_few_bases_is_one_of_short_sums():
    m, rng = 2**255 - 19, random.Random(2)
    lists = [[rng.getrandbits(300) - 2**299, rng.getrandbits(64)] for _ in range(300)]
    prepared = parexp.PreparedBases([3, m + 5], m, 64)
    assert prepared.multi_powmod_batch(lists) == [pow(3, a, m) * pow(5, b, m) % m for a, b in lists]
    with pytest.raises(ValueError, match=r"^request 300: term 1: .*no inverse"):
        parexp.PreparedBases([3, m], m).multi_powmod_batch([*lists, [1, -1]])


def test_bad_input_is_refused_by_its_place():
    g = parexp.GENERATOR
    with pytest.raises(ValueError, match=r"^term 1: the point is not on the curve"):
        parexp.PreparedPoints("P-256", [g, (1, 2)])
    with pytest.raises(ValueError, match=r"^term 2: .* outside the generator's subgroup"):
        parexp.PreparedPoints("bls12-381", [g, None, (0, 2)], subgroup="check")
    for options, text in (
        ({"m": 0}, "modulus"),
        ({"schedule": "windows"}, "use terms"),
        ({"recoding": "straus"}, "use pippenger"),
        ({"exponent_bits": 2**40}, "the limit is"),
        ({"memry": 1}, "the nearest is 'memory'"),
        ({"local": True, "ranks": 1}, "leave out `ranks`"),
    ):
        with pytest.raises(ValueError, match=text):
            parexp.PreparedBases([2, 3], **{"m": 9} | options)
    prepared = parexp.PreparedBases([2, 3], 9)
    for bad, text in (([1], "1 exponents are given for 2"), ([1, -1], "term 1: .*no inverse")):
        with pytest.raises(ValueError, match=f"^request 2: {text}") as caught:
            prepared.multi_powmod_batch([[1, 1], [-1, 0], bad])
        assert caught.value.index == 2
    assert prepared.multi_powmod([-1, 0], format="fixed") == parexp.powmod(5, 1, 9, format="fixed")


def test_a_set_goes_to_a_pool_takes_arrays_and_is_verified():
    curve = parexp.get_curve("bls12-381")
    plain = PrimeCurve(curve.modulus, curve.a, curve.b)
    prepared = parexp.PreparedPoints(
        curve, [curve.generator, None, curve.generator], subgroup="check"
    )
    lists = np.array([[1, 9, 2], [-7, 0, 3], [2**62, 1, 2**62]])
    expected = [plain.multiply(k, curve.generator) for k in (3, -4, 2**63)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(prepared.multi_scalar_mult, lists.tolist()) == expected
    assert prepared.multi_scalar_mult_batch(lists, verify=1) == expected
    assert prepared.multi_scalar_mult(lists[1], verify=1) == expected[1]


def test_plan_knows_that_less_travels():
    def plan(*flags):
        words = ("plan", "--curve", "bls12-381", "--terms", 65536, "--bandwidth", "1e8", "--json")
        return json.loads(engine(*words, "--ranks", 16, *flags).stdout)

    plain, prepared, local = plan(), plan("--prepared"), plan("--local")
    assert plain["best_ranks"] < local["best_ranks"]
    assert plain["predicted_seconds"] > prepared["predicted_seconds"]
    assert set(local["term_parts"]) == {4096}
    assert prepared["copies"] > 1
    assert 0 < prepared["table_bytes"] <= 2**28
    assert "repaid after" in engine("plan", "--bits", 512, "--terms", 99, "--prepared").stdout
    assert "--local needs --terms" in engine("plan", "--bits", 512, "--local", status=2).stderr


def test_the_kzg_example():
    said = run([sys.executable, ROOT / "docs" / "examples" / "kzg.py"]).stdout.splitlines()
    assert [line.split()[-1] for line in said] == ["True", "False"]
