"""`subgroup`, from Python and the command line, against textbook arithmetic."""

import pickle
import random

import pytest
from support import engine
from textbook_curves import BinaryCurve, PrimeCurve, parsed, shown

import parexp
from parexp.records import load

BLS = "bls12-381"


def textbook(name):
    curve = parexp.get_curve(name)
    return curve, (BinaryCurve if curve.binary else PrimeCurve)(curve.modulus, curve.a, curve.b)


def walk(plain, first, count):
    points = [first]
    while len(points) < count:
        points.append(plain.add(points[-1], first))
    return points


def outsiders(name):
    """A point of large order, one whose order divides the cofactor, and that plus the generator."""
    curve, plain = textbook(name)
    for x in range(2, 99):
        try:
            octets = b"\2" + x.to_bytes((curve.bits + 7) // 8, "big")
            point = parexp.point_add(curve, octets, None)
        except ValueError:
            continue
        if small := plain.multiply(curve.order, point):
            return [point, small, plain.add(small, curve.generator)]
    raise AssertionError(name)


@pytest.mark.parametrize("name", [BLS, "secp112r2", "sect113r1"])
def test_a_check_names_the_first_point_outside(name):
    curve, plain = textbook(name)
    inside = [*walk(plain, curve.generator, 20), parexp.INFINITY]
    for index, bad in zip((0, 9, 20), outsiders(name), strict=True):
        points = [*inside[:index], bad, bad, *inside[index:]]
        with pytest.raises(ValueError, match=f"request {index}: .*outside the generator's"):
            parexp.scalar_mult_batch([(curve, 0, p) for p in points], subgroup="check")
        with pytest.raises(ValueError, match=f"term {index}: .*outside"):
            parexp.multi_scalar_mult(curve, [0] * len(points), points, subgroup="check")
        sums = [([1, 2], [inside[1], p]) for p in points]
        with pytest.raises(ValueError, match=f"request {index}: term 1: .*outside"):
            parexp.multi_scalar_mult_batch(curve, sums, subgroup="check")
        with pytest.raises(ValueError, match="outside"):
            parexp.scalar_mult(curve, 1, bad, subgroup="check")
    with pytest.raises(ValueError, match="outside"):
        parexp.FixedPoint(curve, bad, subgroup="check")
    with pytest.raises(ValueError, match="outside"):
        parexp.point_add(curve, inside[1], bad, subgroup="check")
    assert parexp.point_add(curve, inside[1], inside[2], subgroup="check") == inside[4]


@pytest.mark.parametrize(
    ("p", "a", "b", "order", "cofactor"),
    [
        (37, 0, 3, 13, 3),
        (727, 0, 7, 241, 3),
        (101, 0, 1, 17, 6),
        (41, 0, 1, 7, 6),
        (97, 2, 3, 5, 20),
    ],
)
def test_every_point_of_a_small_curve(p, a, b, order, cofactor):
    plain = PrimeCurve(p, a, b)
    roots = {y * y % p: y for y in range(p)}
    points = [(x, roots[s]) for x in range(p) if (s := (x**3 + a * x + b) % p) in roots]
    keys = {"p": p, "a": a, "b": b, "order": order, "cofactor": cofactor}
    if cofactor % order == 0:
        with pytest.raises(ValueError, match="cannot be checked"):
            parexp.get_curve(keys, subgroup="check")
        return
    curve = parexp.get_curve(keys, subgroup="check")
    for point in points:
        if plain.multiply(order, point):
            with pytest.raises(ValueError, match="outside"):
                parexp.scalar_mult(curve, 1000, point)
        else:
            assert parexp.scalar_mult(curve, 1000, point) == plain.multiply(1000, point)


def test_no_call_inherits_the_assumption():
    curve, plain = textbook(BLS)
    n, rng = curve.order, random.Random(1)
    scalars = [rng.randrange(n), -rng.randrange(n), n - 1, n, n + 1, 0, 3 * n + 5, 2**128 - 1]
    good, bad = plain.multiply(7, curve.generator), outsiders(BLS)[0]
    expected = {point: [plain.multiply(k, point) for k in scalars] for point in (good, bad)}
    totals = {point: plain.multiply(sum(scalars), point) for point in expected}
    for subgroup, point in [("assume", good), (None, bad), ("check", good), ("any", bad)]:
        found = [parexp.scalar_mult(BLS, k, point, subgroup=subgroup) for k in scalars]
        assert found == expected[point]
        assert (
            parexp.scalar_mult_batch([(BLS, k, point) for k in scalars], subgroup=subgroup) == found
        )
        assert (
            parexp.multi_scalar_mult(BLS, scalars, [point] * 8, subgroup=subgroup) == totals[point]
        )
    assumed = pickle.loads(pickle.dumps(parexp.get_curve(BLS, subgroup="assume")))
    assert assumed.subgroup == "assume"
    requests = [(c, k, p) for k in scalars for c, p in ((assumed, good), (curve, bad))]
    assert parexp.scalar_mult_batch(requests)[1::2] == expected[bad]
    assert parexp.scalar_mult(assumed, scalars[0], good, recoding="glv") == expected[good][0]
    with pytest.raises(ValueError, match="glv"):
        parexp.scalar_mult(curve, scalars[0], good, recoding="glv")


@pytest.mark.parametrize(("ranks", "flags"), [(1, []), (3, []), (2, ["--sum"])])
def test_a_file_is_refused_by_line(tmp_path, ranks, flags):
    curve, plain = textbook(BLS)
    points, path = walk(plain, curve.generator, 40), tmp_path / "points.csv"
    path.write_text("scalar,x,y\n\n" + "".join(f"{curve.order + 1},{shown(p)}\n" for p in points))
    command = ["kp", "--curve", BLS, "--input", path, "--subgroup", "check", *flags]
    found = [parsed(line) for line in engine(*command, ranks=ranks).stdout.split()]
    assert found == ([plain.multiply(820, curve.generator)] if flags else points)
    path.write_text(path.read_text() + "1,0,2\n")  # of order 3
    refusal = engine(*command, ranks=ranks, status=2).stderr
    assert "line 43" in refusal
    assert "outside the generator's subgroup" in refusal


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("kp --curve bn254 --scalar 1 --subgroup yes", "write check, assume or any"),
        ("kp --curve random:64 --scalar 1 --subgroup check", "no prime order is known"),
        (f"kp --curve {BLS} --scalar 1 --point 0,2 --subgroup check", "outside the generator's"),
        ("plan --bits 64 --subgroup check", "is for curves"),
        ("bench modexp --subgroup check", "is for kp"),
    ],
)
def test_bad_usage(command, cause):
    assert cause in engine(*command.split(), status=2).stderr


def test_records_keep_the_word(tmp_path):
    for word in ("any", "check", "assume"):
        flags = f"--curve {BLS} --rounds 1 --libraries none --against singly --subgroup {word}"
        engine("bench", "kp", *flags.split(), "--out", tmp_path / word)
        assert set(load(tmp_path / word)["subgroup"]) == {word}
