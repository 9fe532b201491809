"""Arrays, Series and machine words, checked against Python's pow."""

import itertools
import random
import sys
import tracemalloc

import gmpy2
import numpy as np
import pandas as pd
import pytest
from support import mpirun, run
from textbook_curves import PrimeCurve

import parexp

BIG = 2**127 - 1
WAYS = [{}, {"threads": -1, "verify": 0.3}, {"kernel": "plain"}]


def expected(g, e, m):
    """An array of Python's integers."""
    power = np.frompyfunc(lambda *numbers: pow(*map(int, numbers)), 3, 1)
    return power(*(np.asarray(x, dtype=object) for x in (g, e, m)))


def assert_powers(g, e, m, dtype, **options):
    found = parexp.powmod(g, e, m, **options)
    assert type(found) is np.ndarray and found.dtype == dtype
    wanted = expected(g, e, m)
    assert found.shape == wanted.shape and found.tolist() == wanted.tolist()


def test_single_words_around_every_edge():
    edges = [0, 1, 2, 3, 6, 2**32, 2**63 - 1, 2**63, 3 << 62, 2**64 - 2, 2**64 - 1, 2**64]
    requests = list(itertools.product(edges, edges, edges[1:]))
    wanted = [pow(*request) for request in requests]
    assert [parexp.powmod(*request) for request in requests] == wanted
    assert parexp.powmod_batch(requests) == wanted
    words = [request for request in requests if max(request) < 2**64]
    assert parexp.powmod_batch(words) == [pow(*request) for request in words]
    assert parexp.powmod_batch(np.array(words, np.uint64)) == [pow(*request) for request in words]


@pytest.mark.parametrize("options", WAYS)
def test_words_of_either_sign_broadcast(options):
    rng = np.random.default_rng(1)
    g, e, m = rng.integers(1, 2**64, (3, 60), np.uint64)
    assert_powers(g, e, m, np.uint64, **options)
    assert_powers(g[:6, None], e[::-7], m[:24].reshape(4, 1, 6).T[:, :1, :1], np.uint64, **options)
    assert_powers(g.astype(">u8"), 65537, np.asfortranarray(m.reshape(60, 1)[:3]), "u8", **options)
    unaligned = np.frombuffer(b"\0" + g.tobytes(), np.uint64, offset=1)
    assert_powers(unaligned, e, m[:1], np.uint64, **options)
    signed = np.array([-(2**63), -5, -1, 1, 2**63 - 1])
    assert_powers(signed[:, None], signed, 2**61 - 1, np.int64, **options)
    assert_powers(signed[:, None], signed, 2**64 - 59, np.uint64, **options)
    assert_powers(signed, -1, 1, np.int64, **options)
    assert_powers(np.int8([-127, -3, 7]), np.int16([[-1], [0], [3]]), 1000, np.int64, **options)
    assert_powers(np.array([True, False]), [[0], [2]], range(5, 7), np.int64, **options)


def test_long_numbers_beside_words():
    words = np.array([0, 3, 2**64 - 1], np.uint64)
    assert_powers(words, words, 2**64, np.uint64)
    assert_powers(words, BIG, 1000, np.uint64)
    assert_powers(-BIG, words, words + (words == 0), np.uint64)
    assert_powers(3, words, BIG, object)
    assert_powers([-1, 2**63 + 1], 3, 1001, object)
    assert_powers(np.array([gmpy2.mpz(BIG), np.int8(-2), 5], object), words, [[7], [BIG]], object)
    assert_powers([gmpy2.mpz(5), gmpy2.mpz(6)], 3, 1001, np.int64)
    assert_powers([gmpy2.mpz(-1), gmpy2.mpz(2**63 + 1), gmpy2.mpz(BIG)], 3, BIG, object)
    assert_powers([gmpy2.mpz(-1), gmpy2.mpz(2**63 + 1)], 3, BIG, object)
    assert_powers(words, 2753, 3233, np.uint64, factors=[61, 53])
    assert parexp.powmod(2, 3, np.array([5, 65537]), format="fixed").tolist() == ["03", "000008"]
    assert parexp.powmod(2, [1, 3], 257, format="fixed").tolist() == ["0002", "0008"]
    assert parexp.powmod(np.array(2), 3, 5) == 3


@pytest.mark.parametrize("options", WAYS)
def test_empty_arrays(options):
    assert_powers(np.array([]), 3, 5, np.int64, **options)
    assert_powers(np.zeros((0, 3), np.uint64), [1, 2, 3], 5, np.uint64, **options)
    assert_powers([], 3, BIG, object, **options)
    assert parexp.powmod(pd.Series([], dtype="Int64"), 3, 5, **options).empty


def test_a_series_keeps_its_index_and_what_is_missing():
    frame = pd.DataFrame({"g": [4, 2, 3], "e": [13, 10, -1]}, index=["b", "a", "b"])

    def check(found, values, dtype, name):
        pd.testing.assert_series_equal(found, pd.Series(values, frame.index, dtype, name))

    check(parexp.powmod(frame.g, frame.e, 497), [445, 30, 166], "int64", None)
    check(parexp.powmod(frame.g, [1, 2, 3], BIG), [4, 4, 27], object, "g")
    check(parexp.powmod(frame.g.astype("category"), 2, 7), [2, 4, 2], "int64", "g")
    holed = pd.Series([2**64 - 1, None, 10], frame.index, "UInt64", "m")
    check(parexp.powmod(-1, 1, holed), [2**64 - 2, None, 9], "UInt64", "m")
    check(parexp.powmod(holed, 1, BIG), [2**64 - 1, pd.NA, 10], object, "m")
    check(parexp.FixedBase(2, 7).powmod(holed), [1, None, 2], "UInt64", "m")
    masked = np.ma.array([0, 5, 7], mask=[True, False, False])
    check(parexp.powmod(frame.g, 1, masked), [None, 2, 3], "Int64", "g")
    found = parexp.powmod(np.ma.array([[2], [0]], mask=[[False], [True]]), -1, masked)
    assert found.tolist() == [[None, 3, 4], [None] * 3]


@pytest.mark.parametrize(
    ("operands", "cause", "index"),
    [
        ((np.array([2.0, 3.0]), 3, 5), "base must hold integers, not float64", None),
        ((2, pd.Series([1, None]), 5), "Int64 if some are missing", None),
        ((2, 3, np.array(["5"])), "modulus must hold integers", None),
        ((np.arange(2), 3.0, 5), "exponent must be an integer, not float", None),
        ((np.arange(2), 3, None), "modulus must be an integer", None),
        (([1, 2.5], 3, 5), "base must be an integer, not float", 1),
        ((pd.Series([BIG, None]), 3, 5), "not NoneType", 1),
        (([1, [2, 3]], 3, 5), "not list", 1),
        ((np.arange(2), np.arange(3), 5), r"base \(2,\), exponent \(3,\)", None),
        ((pd.Series([1, 2]), pd.Series([1, 2], [1, 0]), 5), "indexes differ", None),
        ((pd.Series([1, 2]), [[1], [2]], 5), "to_numpy", None),
        ((pd.DataFrame([[1]]), 3, 5), "pass one column", None),
        ((2, 3, [[5, 7], [0, -1]]), "request 2: the modulus must be at least 1", 2),
        ((2, 3, np.int8([5, -5])), "at least 1", 1),
        (([5, 7, -6], -1, 9), "no inverse", 2),
        ((0, [-1], 9), "no inverse", 0),
    ],
)
def test_what_has_no_answer_is_refused(operands, cause, index):
    for options in WAYS:
        with pytest.raises(ValueError, match=cause) as caught:
            parexp.powmod(*operands, **options)
        assert caught.value.index == index


def test_words_never_become_python_integers():
    g = np.arange(2**40, 2**40 + 5000)
    table = parexp.FixedBase(3, 2**61 - 1)
    made = []

    class Watched(np.ndarray):
        def __iter__(self):
            made.append(self)
            return super().__iter__()

    assert parexp.multi_powmod(g.view(Watched), g.view(Watched), 1) == 0 and not made
    assert table.powmod(g).tolist() == table.powmod_batch(g.view(Watched)) and not made
    tracemalloc.start()
    parexp.powmod(g, g, g)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * g.nbytes


def test_arrays_of_scalars_and_points():
    curve = parexp.get_curve("secp112r1")
    textbook = PrimeCurve(curve.modulus, curve.a, curve.b)
    k = pd.Series([3, -2, 0], [7, 8, 9])
    points = [textbook.multiply(n, curve.generator) for n in k]
    for found in (parexp.scalar_mult(curve, k), parexp.FixedPoint(curve).scalar_mult(k)):
        assert found.tolist() == points and found.index.equals(k.index)
    texts = parexp.scalar_mult(curve, k, format="compressed")
    squares = [textbook.multiply(n * n, curve.generator) for n in k]
    assert parexp.scalar_mult(curve, k, texts).tolist() == squares
    assert parexp.scalar_mult(curve, [[1], [3]], points[:2]).tolist()[0] == points[:2]
    assert parexp.scalar_mult(curve, [3], np.array(points[0])).tolist() == squares[:1]
    with pytest.raises(ValueError, match="not on the curve") as caught:
        parexp.scalar_mult(curve, 2, [points[0], (1, 1)])
    assert caught.value.index == 1


def test_a_sum_takes_arrays():
    rng = random.Random(1)
    g, e = (np.array([rng.getrandbits(63) - 2**62 for _ in range(9)]) for _ in range(2))
    product = np.prod(expected(g, e, BIG)) % BIG
    assert parexp.multi_powmod(pd.Series(g), e, BIG) == product
    assert parexp.multi_powmod_batch([(g, e), (g[:1], [1])], BIG) == [product, int(g[0]) % BIG]


def test_arrays_on_ranks():
    script = """
import numpy as np, pandas as pd, parexp, pytest
from mpi4py import MPI
comm = MPI.COMM_WORLD
g = pd.Series([2, 3, 4], list("abc"))
for m in (497, 2**521 - 1):
    for operands in ((g, 99, m), (None,) * 3 if comm.rank else (g, 99, m)):
        found = parexp.powmod(*operands, comm, verify=1)
        assert found.to_dict() == {label: pow(x, 99, m) for label, x in g.items()}
    with pytest.raises(ValueError, match="rank 1 asks"):
        parexp.powmod(g + comm.rank, 99, m, comm)
with pytest.raises(ValueError, match="hold integers"):
    parexp.powmod(g if comm.rank else g / 2, 3, 5, comm)
with pytest.raises(ValueError, match="inverse") as caught:
    parexp.powmod(g, -1, 9, comm)
assert caught.value.index == 1
table = parexp.FixedBase(3, 497, comm=comm)
assert table.powmod(None if comm.rank else g).tolist() == [9, 27, 81]
"""
    mpirun(2, sys.executable, "-m", "mpi4py", "-c", script)


def test_verify_notices_a_reference_that_disagrees(tmp_path):
    (tmp_path / "wrong.c").write_text(
        "void __gmpz_powm(int *r) { r[1] = 0; } /* the power is 0 */\n"
    )
    run(["mpicc", "-shared", "-fPIC", tmp_path / "wrong.c", "-o", tmp_path / "wrong.so"])
    script = """
import numpy as np, parexp
from parexp.errors import WrongResultError
def caught(call, **options):
    try:
        call(**options)
    except WrongResultError as error:
        return [error.index]
    return []
e, m = np.arange(200), 2**127 - 1
table = parexp.FixedBase(3, m)
for call in (
    lambda **options: parexp.powmod(3, e, 497, **options),
    lambda **options: parexp.powmod(3, e, m, **options),
    lambda **options: parexp.powmod_batch([(3, 5, 7)] * 200, **options),
    lambda **options: parexp.multi_powmod(e + 1, e, m, **options),
    lambda **options: table.powmod_batch(e, **options),
):
    assert caught(call, verify="all") == [0]
    assert caught(call) == caught(call, verify=0) == []
    assert caught(call, verify=0.1) and caught(call, verify="10%")
for modulus in (497, m):
    single = lambda: parexp.powmod(3, 5, modulus, verify=0.1)
    assert sum(len(caught(single)) for _ in range(50)) == 5
"""
    run([sys.executable, "-c", script], env={"LD_PRELOAD": str(tmp_path / "wrong.so")})
