"""Points and curve files on the command line."""

import base64
import json
import re
import shutil

import pytest
from support import engine, run, shared_file
from textbook_curves import PrimeCurve

# On y^2 = x^3 + 2x + 3 over GF(97), (3, 6) has order 5 and its double is (80, 10).
TOY = {"field": "prime", "bits": 7, "p": "0x61", "a": 2, "b": "3", "gx": 3, "gy": 6}
LINES = "".join(f"{key} = {value}\n" for key, value in TOY.items())
TWICE = "80,10\n"


def double(tmp_path, contents, *flags, **options):
    path = tmp_path / "toy.curve"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return engine("kp", "--curve", path, "--scalar", 2, "--decimal", *flags, **options)


@pytest.mark.parametrize(
    "contents",
    [
        json.dumps(TOY),
        json.dumps({"toy": {**TOY, "order": 5, "cofactor": 20, "aliases": ["t"]}}, indent=1),
        json.dumps({**TOY, "order": None, "note": 'a "b" é'}, indent="\t").encode("utf-16"),
        "// mine\n" + json.dumps(TOY).replace("}", ",}"),
        LINES,
        LINES.upper().replace("\n", " # so\r\n\r\n").encode("utf-8-sig"),
        "My curve\n[toy]\n" + LINES.replace("0x61", '"97"').replace(" =", ":"),
        "p=97\na=-95\nb=3\ngenerator=04:03:\n  06",
        LINES.replace("0x61", "9\\\n7") + "name = C:\\20240101\\\ngenerator = 3,6",
    ],
    ids=range(9),
)
def test_every_form_of_a_curve_file_reads_alike(contents, tmp_path):
    assert double(tmp_path, contents).stdout == TWICE


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("p = 91\na = 2\nb = 3", "composite"),
        ("p = 97\na = 0\nb = 0", "singular"),
        ("p = 97\na = 2", "no 'b'"),
        ("p = 97\na = 2\nb = 3", "no generator"),
        (LINES.replace("gy = 6", "gy = 7"), "generator"),
        (LINES.replace("0x61", "9.7E+1"), "line 3 (p): '9.7E+1' is in scientific notation"),
        (LINES.replace("bits = 7", "bits = 8"), "line 2 (bits): the field has 7 bits"),
        (LINES + "a = 5", "line 8: 'a' was given on line 4"),
        (LINES + "order 5", "line 8: 'order 5' is not a setting"),
        (LINES + "order = 7", "order is wrong"),
        (LINES + "form = Montgomery", "line 8 (form): parexp does not compute on"),
        ("-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==", "this is PEM"),
        ("p = 00000000\\\n97\na = 2\nb = x", "line 4 (b)"),
        ("p = 97\na = 2\nb = 00000003\\\n", "line 3 (b): '00000003\\' ends in a backslash"),
        (LINES + "generator = 80,10", "line 8 (generator): it differs from gx and gy"),
        (LINES + "polynomial = 0x13", "polynomial too"),
        ("polynomial = 0x13\npolynomial_exponents = 4, 3, 0\na = 1\nb = 1", "they differ"),
        (json.dumps({"one": TOY, "two": TOY}), "keep each value once"),
        (json.dumps(TOY, indent=1).replace('"3",', '"3"'), "line 7: the JSON needs a comma"),
        (json.dumps(TOY)[:-1], "the JSON ends"),
        ('{"a":' * 10000, "nests deeper"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_bad_curve_file_is_refused_with_the_cause(contents, cause, tmp_path):
    assert cause in double(tmp_path, contents, status=2).stderr


def test_every_form_of_a_point_reads_alike(tmp_path):
    for point in ("3,6", " (0x3, 6) ", "040306", "0x0203", "06:03:06", "Generator"):
        assert double(tmp_path, LINES, "--point", point).stdout == TWICE
    for point in ("Infinity", "00"):
        assert double(tmp_path, LINES, "--point", point).stdout == "infinity\n"


def test_rows_take_coordinates_a_point_or_the_generator(tmp_path):
    (tmp_path / "toy.curve").write_text(LINES)
    rows = "curve,scalar,x,y,point\ntoy,2,3,6,\n,-3,,,generator\n"
    rows += 'toy.curve,2,,,"3,6"\nP-256,2,infinity,,\n'
    flags = ("kp", "--input", "-", "--curve-file", "toy.curve", "--decimal")
    assert engine(*flags, input=rows, cwd=tmp_path).stdout == 3 * TWICE + "infinity\n"
    for row, cause in [
        ("3,,", "4 (y): the value is empty"),
        ("3,6,0203", "5 (point): x and y"),
        ("generator,infinity,", "3 (x): x and y name two points"),
    ]:
        done = engine(*flags, input=f"{rows}toy,2,{row}", cwd=tmp_path, status=2)
        assert f"standard input: line 6, column {cause}" in done.stderr


def on_toy(tmp_path, rows, *flags, **options):
    (tmp_path / "toy.curve").write_text(LINES)
    flags = ("--curve-file", tmp_path / "toy.curve", "--input", "-", "--decimal", *flags)
    return engine("kp", *flags, input=rows, **options)


@pytest.mark.parametrize(
    "rows",
    [
        "scalar,point\n1,generator\n1,",
        "scalar,point\n1,generator\n1",
        'scalar,point\n1,generator\n1," "',
        "scalar,x,y\n1,generator,\n1,,",
        "scalar,x,y\n1,generator,generator\n1",
        "scalar,x\n1,generator\n1,",
    ],
    ids=range(6),
)
def test_a_blank_point_is_not_the_generator(rows, tmp_path):
    done = on_toy(tmp_path, rows, "--sum", status=2)
    assert re.search("line 3, column 2 .*: the point is empty", done.stderr)
    assert on_toy(tmp_path, rows.rpartition("\n")[0], "--sum").stdout == "3,6\n"


@pytest.mark.parametrize(
    ("names", "cells", "blamed"),
    [
        ("px,py", "80,10", "px, with py"),
        ("X1,Y1", "8.0E+01,1.0E+01", "X1, with Y1"),
        ("id,u,v", "a,80,10", "u"),
        ("P", '"(80, 10)"', "P"),
        ("key", "04500a", "key"),
        ("index,day,note", "1001,2,row1", None),
    ],
)
def test_a_short_point_in_another_column_is_noticed(names, cells, blamed, tmp_path):
    rows = f"scalar,{names}\n1,{cells}"
    done = on_toy(tmp_path, rows, status=2 if blamed else 0)
    assert f"({blamed}) could hold one" in done.stderr if blamed else done.stdout == "3,6\n"
    assert on_toy(tmp_path, rows, "--point", "generator").stdout == "3,6\n"


def test_a_point_above_its_header_is_no_title(tmp_path):
    done = on_toy(tmp_path, "04500a\npoint\n040306", "--scalar", 1, status=2)
    assert "line 1: '04500a' is a request" in done.stderr


# 379G on P-256, whose x has a leading zero byte.
X = "005543894af3d00ed7d740abdbd75c96b06877b787db5f70eea78b90a8d7c00a"
Y = "bb4c85a3d8ea29efaafa24406912dd84d5b14dc32bf656ef6c6bd58a5d943f92"
DER = "3059301306072a8648ce3d020106082a8648ce3d03010703420004" + X + Y
BASE64 = base64.b64encode(bytes.fromhex(DER)).decode()


def test_points_print_at_full_width_and_read_back():
    rows = f"scalar,point\n379,generator\n0,generator\n1,{X}{Y}\n1,04{X}{Y}\n"
    flags = ("kp", "--curve", "P-256", "--input", "-", "--format")
    for form, point, infinity in [("sec1", f"04{X}{Y}", "00"), ("fixed", f"{X},{Y}", "infinity")]:
        assert engine(*flags, form, input=rows).stdout.split() == [point, infinity, point, point]


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        (X, "look like x alone"),
        (DER, "look like a key in DER"),
        (BASE64, "looks like a key in PEM"),
        (f"-----BEGIN PUBLIC KEY-----\n{BASE64}\n-----END PUBLIC KEY-----", "key in PEM"),
        (f"4{X}{Y}", "lost a leading zero"),
        (f"04{X[2:]}{Y}", "were read as X and then Y"),
    ],
    ids=range(6),
)
def test_a_key_in_another_form_is_named(point, cause):
    done = engine("kp", "--curve", "P-256", "--scalar", 2, "--point", point, status=2)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("names", "cells", "blamed"),
    [
        ("px,py", f"0x{X},0x{Y}", "column 2 (px, with py)"),
        ("u,v", f"{X},{X}", "column 2 (u)"),
        ("id,public key", f"7,04{X}{Y}", "column 3 (public key)"),
        ("key", BASE64, "column 2 (key)"),
        ("id,note", "17,run 3", None),
        ("uuid,time", "123e4567-e89b-12d3-a456-426614174000,2024-01-01T10:00:00Z", None),
        ("expected,point", f"04{X}{Y},generator", None),
    ],
    ids=range(7),
)
def test_the_generator_never_replaces_a_point(names, cells, blamed):
    rows = f"scalar,{names}\n" + f"379,{cells}\n" * 2
    flags = ("kp", "--curve", "P-256", "--input", "-", "--format", "sec1")
    done = engine(*flags, input=rows, status=2 if blamed else 0)
    assert done.stdout.split() == ([] if blamed else [f"04{X}{Y}"] * 2)
    assert (
        f"line 2: no column gives the point, but {blamed}" in done.stderr
        if blamed
        else not done.stderr
    )


def test_a_file_cannot_pass_for_a_standard_curve(tmp_path):
    path = tmp_path / "secp256r1.json"
    path.write_text(json.dumps(TOY))
    plan = json.loads(engine("plan", "--curve-file", path, "--phi", 1, "--json").stdout)
    assert plan["curve"] == "secp256r1-custom"


def multiples(names, scalar, **options):
    rows = "curve\n" + "\n".join(names)
    return engine(
        "kp", "--scalar", scalar, "--input", "-", "--format=sec1", input=rows, **options
    ).stdout.split()


def test_each_library_s_spelling_gives_the_curve():
    spellings = {
        "secp256r1": ["P256", "NIST P-256", "NIST256p", "nistP256", "p_256", "ansix9p256r1"],
        "secp521r1": ["NIST521p", "ansip521r1"],
        "secp256k1": ["K-256", "P-256K", "SECP256k1"],
        "sect163k1": ["K163", "NIST K-163", "ansit163k1"],
        "brainpoolP256r1": ["brainpool256r1", "BRAINPOOLP256r1", "BP-256"],
        "SM2": ["sm2", "sm2p256v1"],
        "bls12-381": ["BLS12_381"],
    }
    main = [name for name, others in spellings.items() for _ in others]
    assert multiples([other for others in spellings.values() for other in others], 7) == multiples(
        main, 7
    )


@pytest.mark.skipif(not shutil.which("openssl"), reason="the openssl command is not installed")
def test_every_name_that_openssl_shares_gives_its_public_key():
    listing = run(["openssl", "ecparam", "-list_curves"]).stdout
    shared = r"sec[pt]\w+|prime(?:192|256)v1|brainpool\w+|SM2|wap\S+wtls(?:[3467]|1[012])"
    rows, keys = ["curve,scalar"], []
    for name in re.findall(rf"^ +({shared}) *:", listing, re.M):
        command = ["openssl", "genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{name}", "-text"]
        parts = re.search(r"priv:(.*)pub:(.*)ASN1", run(command).stdout, re.S).groups()
        private, public = (re.sub(r"[\s:]", "", part) for part in parts)
        rows.append(f"{name},0x{private}")
        keys.append(public)
    assert len(keys) >= 4
    assert (
        engine("kp", "--input", "-", "--format=sec1", input="\n".join(rows)).stdout.split() == keys
    )


def test_the_pairing_curves_follow_from_their_seeds():
    u, z = 4965661367192848881, -0xD201000000010000
    bn = 36 * u**4 + 36 * u**3 + 24 * u**2 + 6 * u + 1
    order = z**4 - z**2 + 1
    for name, curve, n, x in [
        ("bn254", PrimeCurve(bn, 0, 3), bn - 6 * u**2, "0x1,0x2"),
        ("bls12-381", PrimeCurve((z - 1) ** 2 * order // 3 + z, 0, 4), order, "0x17f1d3a73197d794"),
    ]:
        lines = engine(
            "kp", "--curve", name, "--input", "-", input=f"scalar\n1\n{n - 3**99}"
        ).stdout
        generator, multiple = (tuple(int(c, 16) for c in line.split(",")) for line in lines.split())
        assert lines.startswith(x)
        assert multiple == curve.multiply(-(3**99), generator)


def test_a_name_means_the_curve_whatever_files_there_are(tmp_path):
    names = ["p256", "P-256", "sm2", "bn254", "bls12-381", "brainpoolP256r1", "random:40"]
    for name in [*names, "mine"]:
        (tmp_path / name).write_text(LINES)
    assert multiples(names, 1, cwd=tmp_path) == multiples(names, 1)
    assert multiples(["./p256", "./bn254", "mine"], 1, cwd=tmp_path) == ["040306"] * 3
    assert engine("kp", "--curve", "bn254", "--scalar", 1, cwd=tmp_path).stdout == "0x1,0x2\n"
    plan = engine("plan", "--curve", "bn254", "--phi", 1, "--json", cwd=tmp_path).stdout
    assert json.loads(plan)["bits"] == 254


def test_a_name_in_json_may_have_escapes(tmp_path):
    for written, name in [("Größe € \U0001f511", "Größe € \U0001f511"), ("a\ud800b\0", "a?b?")]:
        (tmp_path / "toy.json").write_text(json.dumps({**TOY, "name": written}))
        plan = engine("plan", "--curve", tmp_path / "toy.json", "--phi", 1, "--json").stdout
        assert json.loads(plan)["curve"] == name


def test_the_seed_decides_a_random_curve():
    flags = ("kp", "--curve", "random:40", "--scalar", 3)
    usual, first, second = (
        engine(*flags, *seed).stdout for seed in ([], ["--seed=1"], ["--seed=2"])
    )
    assert usual == first != second


@pytest.mark.parametrize("name", ["secp256k1", "sect163k1"])
def test_a_published_entry_is_its_named_curve(name, tmp_path):
    entry = json.loads(shared_file("vectors/curves.json").read_text())[name]
    named = engine("kp", "--curve", name, "--scalar", 2, "--decimal").stdout
    assert double(tmp_path, json.dumps(entry)).stdout == named


@pytest.mark.skipif(not shutil.which("openssl"), reason="the openssl command is not installed")
@pytest.mark.parametrize("name", ["secp256k1", "prime256v1", "sect163k1"])
def test_openssl_listing_is_a_curve_file(name, tmp_path):
    listing = run(["openssl", "ecparam", "-name", name, "-param_enc", "explicit", "-text"]).stdout
    named = engine("kp", "--curve", name, "--scalar", 2, "--decimal").stdout
    assert double(tmp_path, listing, "--hex").stdout == named
