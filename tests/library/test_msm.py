"""Products and sums of many terms, from Python and the command line."""

import json
import math
import random
import sys
from pathlib import Path

import pytest
from support import ROOT, available, engine, mpirun, run
from textbook_curves import PrimeCurve, shown

import parexp


def multiple_of_generator(name, k):
    curve = parexp.get_curve(name)
    return PrimeCurve(curve.modulus, curve.a, curve.b).multiply(k, curve.generator)


def test_sums_agree_on_1_2_3_and_8_ranks():
    script = Path(__file__).with_name("msm_on_ranks.py")
    done = mpirun(
        8, sys.executable, "-m", "mpi4py", script, env={"PYTHONPATH": str(ROOT / "tests")}
    )
    assert "all agree" in done.stdout


@pytest.mark.parametrize("count", [1, 2, 3, 9, 30, 200])
def test_auto_agrees_with_pow_as_the_modulus_changes(count):
    rng = random.Random(count)
    for m in (2, 2**64, 2**255 - 19, 2**255 - 31, 2**607 - 1):
        terms = [(rng.randrange(m) | 1, rng.getrandbits(200) - 2**198) for _ in range(count)]
        expected = math.prod(pow(g, e, m) for g, e in terms) % m
        assert parexp.multi_powmod(*zip(*terms, strict=True), m) == expected
    assert (
        parexp.multi_powmod(*zip(*terms, strict=True), m, schedule="terms", threads=3) == expected
    )


@pytest.mark.parametrize("recoding", ["straus", "batched-straus", "pippenger"])
def test_every_kernel_and_coordinate_system_gives_the_same_sum(recoding):
    scalars = [3**160, -(5**90), 7, 3**160]
    expected = multiple_of_generator("P-256", sum(scalars))
    methods = [{"kernel": name} for name in available("kernels", "prime", threaded=False)]
    methods += [{"coords": name} for name in available("coords", "prime")]
    assert len(methods) > 6
    for method in [*methods, {"formulas": "generic"}]:
        points = [parexp.GENERATOR] * len(scalars)
        found = parexp.multi_scalar_mult("P-256", scalars, points, recoding=recoding, **method)
        assert found == expected, method


def test_points_come_in_every_form_and_results_can_be_passed_on():
    g = parexp.get_curve("secp256k1").generator
    octets = parexp.scalar_mult("secp256k1", 1, format="sec1")
    nothing = parexp.multi_scalar_mult("secp256k1", [5, -5], [g, g])
    points = iter([g, list(g), octets, parexp.GENERATOR, parexp.INFINITY, nothing])
    found = parexp.multi_scalar_mult("secp256k1", [2**255, -(2**300), 3, 4, 5, 6], points)
    assert nothing is None
    assert found == multiple_of_generator("secp256k1", 2**255 - 2**300 + 7)
    assert parexp.multi_scalar_mult("P-256", [], [], format="sec1") == "00"
    assert parexp.multi_powmod([2], [3], 65537, format="fixed") == "000008"


@pytest.mark.parametrize(
    ("arguments", "method", "message"),
    [
        (([2, 3], [1], 7), {}, "differ in length"),
        (([2, 3.0], [1, 1], 7), {}, "term 1: the base must be an integer"),
        (([2], [1], 0), {}, "modulus"),
        (([], [], -5), {}, "modulus"),
        (([2, 1 << 2**20], [1, 0], 7), {}, "term 1: the base"),
        (([2, 3], [-1, -1], 9), {}, "term 1: a negative exponent"),
        (([2] * 20 + [6], [-1] * 21, 9), {}, "term 20: a negative exponent"),
        (([2], [1], 7), {"schedule": "balanced"}, "use serial, terms, windows or tiles"),
        (([2], [1], 7), {"recoding": "binary"}, "use straus, batched-straus or pippenger"),
        (([2], [9], 7), {"cuts": [2]}, "takes no --cuts"),
        (([2], [1], 7), {"ranks": 2}, "needs `mpirun -n 2`"),
    ],
)
def test_a_bad_product_is_refused_with_its_cause(arguments, method, message):
    with pytest.raises(ValueError, match=message):
        parexp.multi_powmod(*arguments, **method)


def test_a_coordinate_out_of_range_and_a_method_of_sums_for_one_power_are_refused():
    curve = parexp.get_curve("bn254")
    for point in ((1 + curve.modulus, 2), (1, -2), (1, 2 + 2**256)):
        with pytest.raises(ValueError, match=r"term 1: the point's . is out of range"):
            parexp.multi_scalar_mult(curve, [1, 0], [(1, 2), point])
    with pytest.raises(ValueError, match="is for many terms"):
        parexp.powmod(2, 3, 7, recoding="pippenger")


def test_a_million_terms_take_several_rounds_in_under_a_gigabyte():
    program = """
import parexp, resource
m, count = 2**2048 - 1557, 10**6
bases = [m // 3, m // 5] * (count // 2)
expected = pow(m // 3 * (m // 5) ** 2, count // 2, m)
assert parexp.multi_powmod(bases, [1, 2] * (count // 2), m) == expected
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    kilobytes = int(run([sys.executable, "-c", program]).stdout)
    assert kilobytes < 700_000  # the rest is for a million different bases in Python


def test_the_commands_print_one_line_and_refuse_a_second_domain_by_line():
    product = ("modexp", "--input", "-", "--product", "--decimal")
    rows = "base,exponent,modulus\n4,13,497\n3,-2,497\n0,0,0x1f1\n"
    assert int(engine(*product, input=rows).stdout) == 4**13 * pow(3, -2, 497) % 497
    refused = engine(*product, input=rows + "2,2,499\n", status=2)
    assert "line 5, column 3 (modulus): the modulus differs" in refused.stderr
    assert refused.stdout == ""
    assert engine(*product, "--modulus", 1, input="base,exponent\n").stdout == "0\n"

    total = ("kp", "--input", "-", "--sum")
    rows = "curve,scalar\nP-256,5\nprime256v1,-2\n"
    found = engine(*total, "--schedule", "terms", input=rows, ranks=2).stdout
    assert found == shown(multiple_of_generator("P-256", 3)) + "\n"
    assert "line 4, column 1 (curve)" in engine(*total, input=rows + "bn254,1\n", status=2).stderr
    assert engine(*total, input="curve,scalar\n").stdout == "infinity\n"


def test_plan_covers_the_terms_and_takes_fewer_ranks_on_a_slower_network():
    def plan(*flags):
        words = ("plan", "--curve", "bls12-381", "--terms", 65536, "--json")
        return json.loads(engine(*words, *flags).stdout)

    fast, slow = plan("--bandwidth", "1e10", "--ranks", 6), plan("--bandwidth", "1e3")
    assert sum(fast["term_parts"]) == 65536
    assert len(fast["term_parts"]) * len(fast["cuts"]) == fast["ranks"] == 6
    assert fast["recoding"] == "pippenger"
    assert not fast["endomorphism"]
    assert slow["best_ranks"] == 1 < 6 < fast["best_ranks"]
    assert "a multi-exponentiation of 2 terms" in engine("plan", "--bits", 512, "--terms", 2).stdout
