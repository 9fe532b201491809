"""Encoded points in Python, alone and in lists."""

import pandas as pd
import pytest
from textbook_curves import BLS12_381, BLS_GENERATOR, BN254, encodings

import parexp

CURVES = {"BLS12-381": (BLS12_381, BLS_GENERATOR), "BN254": (BN254, (1, 2))}
COUNT = 60


@pytest.fixture(scope="module")
def multiples():
    """O, G, 2G and so on, for each curve."""
    points = {name: [None] for name in CURVES}
    for name, (curve, generator) in CURVES.items():
        while len(points[name]) < COUNT:
            points[name].append(curve.add(points[name][-1], generator))
    return points


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("form", ["sec1", "compressed", "evm"])
def test_every_call_writes_and_reads_a_form(name, form, multiples):
    curve, generator = CURVES[name]
    texts = [encodings(curve, point)[form] for point in multiples[name]]
    assert parexp.scalar_mult_batch([(name, k) for k in range(COUNT)], format=form) == texts
    assert parexp.point_add(name, texts[2], bytes.fromhex(texts[3]), format=form) == texts[5]
    with parexp.FixedPoint(name, texts[2], memory=50_000) as table:
        assert table.scalar_mult_batch([0, 7], format=form) == [texts[0], texts[14]]
    total = encodings(curve, curve.multiply(sum(k * k for k in range(COUNT)), generator))[form]
    for given in (texts, map(bytes.fromhex, texts), pd.Series(map(bytearray.fromhex, texts))):
        assert parexp.multi_scalar_mult(name, range(COUNT), given, format=form) == total


def test_a_batch_may_mix_curves_and_forms(multiples):
    requests, expected = [], []
    for k in range(COUNT):
        for name, (curve, _) in CURVES.items():
            point = multiples[name][k]
            forms = [*encodings(curve, point).values(), point or (0, 0), list(point or (0, 0))]
            requests += [(name, 1, form) for form in forms]
            expected += [point] * len(forms)
    assert parexp.scalar_mult_batch(requests) == expected
    assert parexp.multi_scalar_mult("BN254", [1, 5], [(1, 2), (0, 0)]) == (1, 2)
    with pytest.raises(ValueError, match="give infinity"):
        parexp.scalar_mult("P-256", 1, (0, 0))


@pytest.mark.parametrize(
    "bad", [f"02{4:064x}", b"\x02", "02\x0003", (1, 3), (pd.NA, pd.NA)], ids=range(5)
)
def test_a_bad_point_in_a_list_has_its_index(bad):
    points = [f"02{1:064x}"] * 5000
    points[4100] = bad
    with pytest.raises(ValueError, match=r"^term 4100: ") as term:
        parexp.multi_scalar_mult("BN254", [1] * len(points), points)
    with pytest.raises(ValueError, match=r"^request 100: ") as request:
        parexp.scalar_mult_batch([("BN254", 1, point) for point in points[4000:]])
    assert (term.value.index, request.value.index) == (4100, 100)


@pytest.mark.parametrize("bad", [0, 1023, 1024, 1099])
def test_a_batch_that_is_checked_in_lanes_names_its_bad_point(bad, multiples):
    requests = [("BN254", 1, multiples["BN254"][2 + i % 50]) for i in range(1100)]
    x, y = requests[bad][2]
    for point, cause in [
        ((x, y + 1), "not on the curve"),
        ((x + BN254.modulus, y), "out of range"),
    ]:
        requests[bad] = ("BN254", 1, point)
        with pytest.raises(ValueError, match=f"^request {bad}: .*{cause}"):
            parexp.scalar_mult_batch(requests)
