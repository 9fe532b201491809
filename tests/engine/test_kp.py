"""`parexp-mpi kp` from end to end: known answers, awkward points, other curves and bad input."""

import csv
import json
import random
import shutil
from math import gcd

import pytest
from support import ROOT, engine, run, shared_file
from textbook_curves import BinaryCurve, PrimeCurve, parsed, shown

RANKS = [1, 2, 3, 8]
EDGE_CASES = ROOT / "tests" / "data" / "kp-edge.csv"

K163 = BinaryCurve(2**163 + 0xC9, 1, 1)
K163_ORDER = 0x4000000000000000000020108A2E0CC0D99F8A5EF
K233 = BinaryCurve(2**233 + 2**74 + 1, 0, 1)
K233_ORDER = 0x8000000000000000000000000000069D5BB915BCD46EFB1AD5F173ABDF


def multiples(cases, *flags, **options):
    """The engine's answers to (scalar, point) pairs, in one launch."""
    rows = "".join(f"{k},{shown(point)}\n" for k, point in cases)
    done = engine("kp", "--input", "-", *flags, input="scalar,x,y\n" + rows, **options)
    return [parsed(line) for line in done.stdout.split()]


def named_multiples(cases, *flags):
    """The same for (curve, scalar) pairs, on each curve's generator."""
    rows = "".join(f"{curve},{k}\n" for curve, k in cases)
    done = engine("kp", "--input", "-", *flags, input="curve,scalar\n" + rows)
    return [parsed(line) for line in done.stdout.split()]


def curve_file(folder, **settings):
    path = folder / "curve.txt"
    path.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    return path


def check_vectors(path, ranks):
    with path.open() as stream:
        rows = list(csv.DictReader(stream))
    lines = engine("kp", "--input", path, ranks=ranks).stdout.split()
    assert len(lines) == len(rows) > 50
    for row, line in zip(rows, lines, strict=True):
        expected = [row[key] for key in ("expected_x", "expected_y") if row[key]]
        assert line.split(",")[: len(expected)] == expected, (row["source"], row["curve"])


@pytest.mark.parametrize("ranks", RANKS)
def test_edge_cases(ranks):
    check_vectors(EDGE_CASES, ranks)


@pytest.mark.parametrize("recoding", ["ladder", "jsf"])
def test_scalars_of_many_blocks_on_a_curve_of_unknown_order(tmp_path, recoding):
    curve, point = PrimeCurve(10007, 2, 3), (3, 6)
    order, multiple = 1, point
    while multiple:
        order, multiple = order + 1, curve.add(multiple, point)
    draw = random.Random(1).getrandbits
    scalars = [draw(2**20 + 999), draw(70_000) << 200_000 | draw(50), 1 << 2**17]
    flags = ["--curve", curve_file(tmp_path, p=10007, a=2, b=3), "--recoding", recoding]
    found = multiples([(hex(k), point) for k in scalars], *flags)
    assert found == [curve.multiply(k % order, point) for k in scalars]


@pytest.mark.parametrize("ranks", RANKS)
def test_published_vectors(ranks):
    check_vectors(shared_file("vectors/kp.csv"), ranks)


def test_named_curves_are_the_published_ones():
    published = json.loads(shared_file("vectors/curves.json").read_text())
    listed = json.loads(engine("list", "--json").stdout)["curves"]
    assert {curve["name"] for curve in listed} >= set(published)
    cases, expected = [], []
    for name, entry in published.items():
        kind = PrimeCurve if entry["field"] == "prime" else BinaryCurve
        texts = [entry.get("p") or entry["polynomial"]]
        texts += [entry[key] for key in ("a", "b", "gx", "gy", "order")]
        *equation, x, y, order = (int(text, 16) for text in texts)
        for spelling in [name, name.upper(), *(alias.lower() for alias in entry["aliases"])]:
            cases += [(spelling, 1), (spelling, order + 5)]
            expected += [(x, y), kind(*equation).multiply(5, (x, y))]
    assert named_multiples(cases) == expected


@pytest.mark.parametrize(
    ("name", "curve", "order", "torsion"),
    [("K-163", K163, K163_ORDER, (0, 1)), ("K-233", K233, K233_ORDER, (1, 0))],
    ids=["cofactor 2", "cofactor 4"],
)
def test_points_outside_the_main_subgroup(name, curve, order, torsion):
    assert curve.contains(*torsion)
    outside = curve.add(named_multiples([(name, 1)])[0], torsion)
    scalars = [0, 1, 2, -3, order, 2 * order, 4 * order - 1, -(7**90)]
    cases = [(k, point) for point in (torsion, outside) for k in scalars]
    expected = [curve.multiply(k, point) for k, point in cases]
    assert expected[scalars.index(order)] is not None
    assert multiples(cases, "--curve", name) == expected
    assert multiples(cases, "--curve", name, "--recoding", "ladder") == expected
    assert multiples(cases, "--curve", name, env={"PAREXP_PORTABLE": "1"}) == expected
    for schedule in ("balanced", "pipeline"):
        flags = ["--curve", name, "--schedule", schedule, "--recoding", "glv"]
        assert multiples(cases, *flags, ranks=3) == expected


def curve_through(points):
    """The prime curve through these points, whose field they give away."""
    (x0, c0), (x1, c1), *rest = ((x, y * y - x**3) for x, y in points)
    p = gcd(*((c - c0) * (x1 - x0) - (c1 - c0) * (x - x0) for x, c in rest))
    p //= gcd(x1 - x0, c1 - c0)
    a = (c1 - c0) * pow(x1 - x0, -1, p) % p
    return PrimeCurve(p, a, (c0 - a * x0) % p)


@pytest.mark.parametrize("bits", [32, 64, 97, 522])
def test_random_curves(bits):
    name = f"random:{bits}"
    scalars = [*range(1, 25), -(3**bits), 2**bits - 1]
    points = named_multiples([(name, k) for k in scalars], "--seed", 7)
    curve = curve_through(points)
    assert curve.modulus.bit_length() == bits
    assert pow(2, curve.modulus - 1, curve.modulus) == 1
    assert points == [curve.multiply(k, points[0]) for k in scalars]
    shared = engine("kp", "--curve", name, "--scalar", scalars[-1], "--seed", 7, ranks=2)
    assert parsed(shared.stdout) == points[-1]
    assert named_multiples([(name, 1)], "--seed", 8) != points[:1]


@pytest.mark.parametrize(
    "curve",
    [PrimeCurve(23, 1, 0), PrimeCurve(31, 0, 1), BinaryCurve(0x13, 8, 9), BinaryCurve(0x25, 0, 1)],
    ids=str,
)
def test_every_multiple_on_a_tiny_curve(tmp_path, curve):
    size = curve.modulus if isinstance(curve, PrimeCurve) else 2 ** (curve.modulus.bit_length() - 1)
    key = "p" if isinstance(curve, PrimeCurve) else "polynomial"
    path = curve_file(tmp_path, **{key: curve.modulus}, a=curve.a, b=curve.b)
    points = [(x, y) for x in range(size) for y in range(size) if curve.contains(x, y)]
    cases = [(k, point) for point in points for k in range(-2, len(points) + 3)]
    expected = [curve.multiply(k, point) for k, point in cases]
    assert multiples(cases, "--curve-file", path, ranks=2) == expected


@pytest.mark.parametrize("modulus", [2**64 + 0x1B, 2**131 + 0x10D, 2**163 + 0xC9])
def test_a_binary_curve_of_ones_own(tmp_path, modulus):
    draw = random.Random(modulus)
    a, x, y = (draw.getrandbits(modulus.bit_length() - 1) for _ in range(3))
    curve = BinaryCurve(modulus, a, 0)
    curve.b = curve.times(y, x ^ y) ^ curve.times(curve.times(x, x), x ^ a)
    path = curve_file(tmp_path, polynomial=modulus, a=a, b=curve.b)
    cases = [(k, (x, y)) for k in (3, -draw.getrandbits(100), draw.getrandbits(400))]
    expected = [curve.multiply(k, point) for k, point in cases]
    assert multiples(cases, "--curve-file", path) == expected
    assert multiples(cases, "--curve-file", path, "--schedule", "balanced", ranks=3) == expected


@pytest.mark.skipif(not shutil.which("openssl"), reason="the openssl command is not installed")
@pytest.mark.parametrize("name", ["secp224r1", "secp521r1", "sect163r2", "sect283k1"])
@pytest.mark.parametrize("form", ["compressed", "hybrid"])
def test_octets_written_by_openssl(name, form):
    command = ["openssl", "ecparam", "-name", name, "-param_enc", "explicit", "-conv_form", form]
    done = run([*command, "-text", "-noout"], status=None)
    if done.returncode != 0:
        pytest.skip(f"this OpenSSL lacks {name}")
    listing = done.stdout.split(f"Generator ({form}):")[1].split("Order")[0]
    octets = "".join(listing.replace(":", " ").split())
    found = engine("kp", "--curve", name, "--scalar", 1, "--point", octets)
    assert [parsed(found.stdout)] == named_multiples([(name, 1)])


def refusal(*flags, **options):
    done = engine("kp", "--scalar", 5, *flags, status=2, **options)
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--curve secp256r2", "similar names, are secp256r1"),
        ("--curve random:8", "32 to 4096"),
        ("--curve P-256 --point 1,2", "not on the curve secp256r1"),
        ("--curve K-163 --point 1,2", "not on the curve sect163k1"),
        (f"--curve K-163 --point {2**163},1", "x is out of range"),
        ("--curve P-192 --point 02" + "00" * 23 + "01", "not on the curve"),
        ("--curve P-256 --point 02" + "ab" * 31, "33 octets"),
        ("--curve K-163 --kernel plain", "does not work on binary curves"),
        ("--curve K-163 --coords jacobian", "does not work on binary curves"),
        ("--curve P-256 --coords lopez-dahab", "does not work on prime curves"),
    ],
)
def test_bad_flags(flags, cause):
    assert cause in refusal(*flags.split())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"p": 91, "a": 2, "b": 3}, "composite"),
        ({"p": 97, "a": -3, "b": 2}, "singular"),
        ({"polynomial": 0x15, "a": 1, "b": 1}, "reducible"),
        ({"p": 97, "a": 2, "b": 3, "gx": 3, "gy": 7}, "generator: the point is not on"),
        ({"p": 97, "a": 2, "b": 3, "gx": 3, "gy": 6, "order": 4}, "the order is wrong"),
        ({"p": 97, "a": 2, "b": 3, "order": 5, "cofactor": 19}, "the cofactor is wrong"),
    ],
)
def test_bad_curves(tmp_path, settings, cause):
    message = refusal("--curve-file", curve_file(tmp_path, **settings))
    assert cause in message
    assert "curve.txt" in message


def test_a_bad_point_is_reported_once():
    assert refusal("--curve", "B-163", "--point", "1,2", ranks=3).count("not on the curve") == 1
