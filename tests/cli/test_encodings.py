"""Points as octets: SEC 1, Zcash's forms, EIP-196 and EIP-2537."""

import pytest
from support import engine
from textbook_curves import BLS12_381, BLS_GENERATOR, BN254, encodings

GX, GY = (f"{c:096x}" for c in BLS_GENERATOR)
PAD = "0" * 32


def kp(curve, rows, *flags, **options):
    return engine("kp", "--curve", curve, "--input", "-", *flags, input=rows, **options)


def multiples(curve, generator, count):
    """O, G, 2G and so on."""
    points = [None]
    while len(points) < count:
        points.append(curve.add(points[-1], generator))
    return points


def test_the_published_generator_of_bls12_381():
    published = "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aef"
    written = kp("BLS12-381", "scalar\n1\n-1\n0", "--format", "compressed").stdout.split()
    assert written[0].startswith(published)
    assert written[1:] == ["b" + written[0][1:], "c" + "0" * 95]


@pytest.mark.parametrize(
    ("name", "curve", "generator"),
    [("BLS12-381", BLS12_381, BLS_GENERATOR), ("BN254", BN254, (1, 2))],
)
def test_every_form_is_written_and_read(name, curve, generator):
    points = multiples(curve, generator, 70)
    forms = [encodings(curve, point) for point in points]
    scalars = "scalar\n" + "\n".join(map(str, range(len(points))))
    for form in ("sec1", "compressed", "evm"):
        assert kp(name, scalars, "--format", form).stdout.split() == [f[form] for f in forms]
    cells = [
        style(text) for f in forms for text in f.values() for style in (str.upper, "0x{}".format)
    ]
    plain = [f"{p[0]},{p[1]}" if p else "infinity" for p in points for _ in 2 * [*forms[0]]]
    assert (
        kp(name, "point\n" + "\n".join(cells), "--scalar", 1, "--decimal").stdout.split() == plain
    )


@pytest.mark.parametrize("name", ["P-256", "P-224", "P-521", "secp256k1", "K-163", "random:40"])
def test_compressed_points_read_back(name):
    scalars = "scalar\n" + "\n".join(map(str, range(40)))
    whole, short = (kp(name, scalars, "--format", form).stdout for form in ("sec1", "compressed"))
    assert kp(name, "point\n" + short, "--scalar", 1, "--format", "sec1").stdout == whole
    assert {line[:2] for line in short.split()} == {"00", "02", "03"}
    assert all(a[2:].startswith(b[2:]) for a, b in zip(whole.split(), short.split(), strict=True))


def test_zeros_are_infinity_only_where_the_evm_says_so():
    rows = 'scalar,x,y,point\n1,,,generator\n5,0,0,\n7,,,"0,0"'
    assert kp("BN254", rows, "--sum").stdout == "0x1,0x2\n"
    assert kp("BLS12-381", rows, "--sum", "--format", "sec1").stdout == f"04{GX}{GY}\n"
    refusal = kp("P-256", rows, "--sum", status=2).stderr
    assert "line 3, column 2 (x): the point is not on" in refusal
    assert "give infinity" in refusal


def test_a_curve_is_known_by_its_equation(tmp_path):
    for b, status in [(4, 0), (5, 2)]:
        (tmp_path / "mine").write_text(f"p = {BLS12_381.modulus}\na = 0\nb = {b}")
        kp(tmp_path / "mine", f"scalar,point\n1,9{GX[1:]}", status=status)


@pytest.mark.parametrize(
    ("name", "point", "cause"),
    [
        ("BLS12-381", GX, "may be x alone"),
        ("BLS12-381", "4" + "0" * 95, "top bit is clear"),
        ("BLS12-381", "e" + "0" * 95, "third bit"),
        ("BLS12-381", "c" + "0" * 94 + "1", "infinity must be"),
        ("BLS12-381", "d" + "0" * 95, "infinity must be"),
        ("BLS12-381", f"{BLS12_381.modulus | 1 << 383:x}", "x is out of range"),
        ("BLS12-381", "8" + "0" * 94 + "1", "no y fits"),
        ("BLS12-381", f"9{GX[1:]}{GY}", "G2"),
        ("BLS12-381", f"3{GX[1:]}{GY}", "third bit"),
        ("BLS12-381", "4" + "0" * 190 + "1", "infinity must be"),
        ("BLS12-381", "0" * 192, "infinity must be"),
        ("BLS12-381", f"{GX}8{GY[1:]}", "y is out of range"),
        ("BLS12-381", f"{PAD[1:]}1{GX}{PAD}{GY}", "16 zero octets"),
        ("BLS12-381", f"{PAD}{GX}1{PAD[1:]}{GY}", "16 zero octets"),
        ("BLS12-381", f"{PAD}{GX}{PAD}{GX}", "not on the curve"),
        ("BLS12-381", f"{GX}{PAD}{GY}", "leading zeros"),
        ("BLS12-381", f"{PAD}{GX}" * 4, "G2"),
        ("BLS12-381", f"30{GX[2:]}" * 4, "G2"),
        ("BN254", "8" + "0" * 62 + "1", "each library marks"),
        ("BN254", f"{1:064x}{BN254.modulus + 2:064x}", "y is out of range"),
        ("BN254", f"{1:064x}" * 4, "G2"),
        ("BN254", f"9{GX[1:]}", "points of BLS12-381 have this length"),
        ("P-256", f"{PAD}{GX}{PAD}{GY}", "points of BLS12-381 have this length"),
        ("P-256", "0" * 128, "give infinity"),
    ],
    ids=range(24),
)
def test_a_doubtful_encoding_is_refused_with_its_cause(name, point, cause):
    assert cause in engine("kp", "--curve", name, "--scalar", 1, "--point", point, status=2).stderr


def test_only_two_curves_have_the_format_evm():
    assert "is for BN254 and BLS12-381" in kp("P-256", "scalar\n1", "--format=evm", status=2).stderr


@pytest.mark.parametrize("bad", [0, 700, 1023, 1024, 1499])
def test_the_first_bad_point_of_many_is_named(bad):
    rows = [f"1,02{1:064x},,", "1,,1,2"] * 750 + ["1,,1,3", "x,,1,2"]
    rows[bad] = "1,,1,1" if bad % 2 else f"1,02{4:064x},,"
    done = kp("BN254", "scalar,point,x,y\n" + "\n".join(rows), status=2)
    assert f"line {bad + 2}, column {2 + bad % 2} " in done.stderr
    assert "not on the curve" in done.stderr
