"""Fixed bases from Python and from the command line."""

import copy
import csv
import json
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gmpy2
import numpy as np
import pytest
from division_clock import engine_on_division_clock, engine_on_ticking_clock
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, engine, mpirun, run
from textbook_curves import PrimeCurve

import parexp


@settings(deadline=None, derandomize=True, database=None, max_examples=40)
@given(st.integers(), st.integers(min_value=1), st.lists(st.integers()), st.integers(1, 130))
def test_a_fixed_base_is_pow(g, m, exponents, bits):
    with parexp.FixedBase(g, m, exponent_bits=bits, requests=100) as table:
        try:
            expected = [pow(g, e, m) for e in exponents]
        except ValueError:
            with pytest.raises(ValueError, match="inverse"):
                table.powmod_batch(exponents)
        else:
            assert table.powmod_batch(iter(exponents)) == expected
            assert [table.powmod(e) for e in exponents] == expected


def test_a_fixed_point_takes_every_form_of_point_and_result():
    curve = parexp.get_curve("P-256")
    textbook = PrimeCurve(curve.modulus, curve.a, curve.b)
    point = textbook.multiply(7, curve.generator)
    assert parexp.FixedPoint("P-256").scalar_mult(gmpy2.mpz(7)) == point
    with parexp.FixedPoint(curve, "04{:064x}{:064x}".format(*point), memory=50_000) as table:
        assert table.info["bytes"] <= 50_000
        scalars = [0, -1, curve.order + 2, 2**255 + 12345]
        assert table.scalar_mult_batch(scalars) == [textbook.multiply(k, point) for k in scalars]
        assert table.scalar_mult(1, format="fixed") == "{:064x},{:064x}".format(*point)
    assert parexp.FixedPoint(curve, parexp.INFINITY, requests=5).scalar_mult(9) is None


def test_threads_split_a_table_and_share_one():
    rng, m = random.Random(1), 2**607 - 1
    exponents = [rng.getrandbits(300) for _ in range(40)]
    expected = [pow(5, e, m) for e in exponents]
    for split in ("bits", "requests"):
        with parexp.FixedBase(5, m, 300, threads=3, split=split, requests=40) as table:
            assert table.info["slices"] * table.info["copies"] == 3
            assert table.powmod_batch(exponents) == expected
    with parexp.FixedBase(5, m, 300) as table, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(table.powmod, exponents)) == expected


def test_mistakes_are_named():
    table = parexp.FixedBase(2, 9)
    for call, words in (
        (lambda: parexp.FixedBase(2, 0), "modulus"),
        (lambda: parexp.FixedBase(2.0, 9), "base must be an integer"),
        (lambda: parexp.FixedBase(None, None), "None"),
        (lambda: parexp.FixedBase(2, 9, 0), "exponent_bits must be at least 1"),
        (lambda: parexp.FixedBase(2, 9, 2**70), "at most"),
        (lambda: parexp.FixedBase(2, 9, memroy=1), "nearest is 'memory'"),
        (lambda: parexp.FixedPoint("P-256", (1, 2)), "not on the curve"),
        (lambda: parexp.set_table_memory(-1), "0 or more"),
        (lambda: table.powmod("3"), "exponent must be an integer"),
        (lambda: table.powmod_batch(3), "a list of exponents"),
        (lambda: (table.close(), table.close(), table.powmod(3)), "closed"),
    ):
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(ValueError, match="closed"):
        copy.copy(table).powmod(3)


def test_a_copy_outlives_its_table():
    with parexp.FixedBase(4, 497) as table:
        copies = [copy.copy(table), copy.deepcopy(table), pickle.loads(pickle.dumps(table))]
        assert copies[0].powmod(13) == 445
    assert [each.powmod(13) for each in copies] == [445] * 3
    assert copies[1].powmod(np.array([13, -1])).tolist() == [445, pow(4, -1, 497)]
    assert copies[2].info == table.info


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_process_pool_builds_each_table_once(start, tmp_path):
    (tmp_path / "pool.py").write_text("""
import multiprocessing, sys, parexp
from functools import partial
from parexp.binding.extension import extension
opened = []
real_open = extension().table_open
extension().table_open = lambda *arguments: opened.append(1) or real_open(*arguments)
def builds():
    return len(opened)
if __name__ == "__main__":
    m, curve = 2**521 - 1, parexp.get_curve("BLS12-381", subgroup="check")
    powers, multiples = parexp.FixedBase(3, m, 16, threads=2), parexp.FixedPoint(curve, requests=9)
    opened.clear()
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        assert pool.map(powers.powmod, range(9), 1) == [3**e for e in range(9)]
        for each in (curve, parexp.get_curve("K-163"), parexp.get_curve("random:40")):
            assert pool.apply(parexp.get_curve, [each]) == each
        points = pool.map(partial(parexp.scalar_mult, curve, format="compressed"), range(9), 1)
        assert pool.map(partial(multiples.scalar_mult, format="compressed"), range(9), 1) == points
        assert points == [parexp.scalar_mult(curve, k, format="compressed") for k in range(9)]
        print(pool.apply(builds))
        bases, prepared = parexp.PreparedBases([2, 3], m), parexp.PreparedPoints(curve, points[1:3])
        assert pool.map(bases.multi_powmod, [[1, 2], [3, 0]]) == [18, 8]
        sums = pool.map(partial(prepared.multi_scalar_mult, format="compressed"), [[1, 2], [2, 3]])
        assert sums == [points[5], points[8]]
""")
    done = run([sys.executable, tmp_path / "pool.py", start], timeout=120)
    assert int(done.stdout) == (1 if start == "fork" else 2)  # threads do not survive a fork


def test_a_table_may_be_closed_after_mpi_has_ended():
    script = """
import pickle, parexp, pytest
from mpi4py import MPI
with parexp.FixedBase(4, 497, comm=MPI.COMM_WORLD, split="bits") as table:
    assert table.powmod(13) == 445
    with pytest.raises(TypeError, match="communicator cannot be copied or pickled"):
        pickle.dumps(table)
    MPI.Finalize()
"""
    mpirun(2, sys.executable, "-c", script)


# A table, and a call on it that would take many minutes.
LONG_CALL = """
import os, signal, threading, time, parexp, pytest
m = 2**9689 - 1
table = parexp.FixedBase(3, m, 16, requests=10)
def long_call():
    table.powmod((1 << 2**26) - 1)
"""


def test_a_forked_child_uses_tables_that_are_idle_busy_or_have_threads():
    script = """
tables = [table, parexp.FixedBase(3, m, 16), parexp.FixedBase(3, m, 16, threads=2, split="bits")]
threading.Thread(target=long_call, daemon=True).start()
time.sleep(0.3)
if os.fork() == 0:
    signal.alarm(30)
    for each in tables:
        with each:
            print(each.powmod(5), *each.powmod_batch([2]), flush=True)
    os._exit(0)
os.wait()
os._exit(0)
"""
    assert run([sys.executable, "-c", LONG_CALL + script]).stdout == "243 9\n" * 3


def test_a_signal_handler_may_close_the_table_whose_call_it_interrupts():
    script = """
def handle(*_):
    with pytest.raises(Exception, match="signal handler"):
        table.powmod(1)
    table.close()
    raise TimeoutError
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 1)
with pytest.raises(TimeoutError):
    long_call()
with pytest.raises(ValueError, match="closed"):
    table.powmod(1)
assert parexp.powmod(4, 13, 497) == 445
"""
    run([sys.executable, "-c", LONG_CALL + script], timeout=60)


def test_tables_on_1_2_3_and_8_ranks():
    script = Path(__file__).with_name("fixed_base_on_ranks.py")
    done = mpirun(8, sys.executable, "-m", "mpi4py", script, env={"PYTHONPATH": ROOT / "tests"})
    assert done.stdout == "all agree\n"


def test_rows_that_share_a_base_get_a_table_unless_told_otherwise(tmp_path):
    rng, m = random.Random(2), 2**1279 - 1
    exponents = [rng.getrandbits(160) for _ in range(200)]
    rows = "exponent\n" + "".join(f"{e}\n" for e in exponents)
    command = ("modexp", "--base", 3, "--modulus", m, "--input", "-", "--decimal", "--verbose")
    command = (*engine_on_ticking_clock(tmp_path), *command)
    for flags, has_table in (((), True), (("--table-memory", 0), False), (("--window", 4), False)):
        done = run([*command, *flags], input=rows)
        assert list(map(int, done.stdout.split())) == [pow(3, e, m) for e in exponents]
        assert ("table for" in done.stderr) == has_table


def test_plan_prints_a_table(tmp_path):
    command = ("plan", "--fixed-base", "--bits", 2048, "--table-memory", 0.5, "--ranks", 4)
    flags = ("--split", "bits", "--kernel", "plain", "--json")
    plan = json.loads(run([*engine_on_division_clock(tmp_path), *command, *flags]).stdout)
    assert plan["ranks"] == plan["slices"] == 4
    assert plan["teeth"] * plan["spacing"] * plan["blocks"] >= 512
    assert 0 < plan["table_bytes"] <= 2**19
    assert plan["predicted_seconds"] < plan["predicted_seconds_without_table"]
    assert "bgmw: teeth 5" in engine(*command, "--table", "bgmw", "--teeth", 5).stdout
    assert "needs --fixed-base" in engine("plan", "--bits", 64, "--teeth", 3, status=2).stderr


def test_bench_times_a_table_apart(tmp_path):
    flags = ("--bits", 512, "--fixed-base", "--batch", "1,9", "--rounds", 2, "--out", tmp_path)
    done = engine("bench", "modexp", *flags, "--split", "bits", "--teeth", 5, ranks=2)
    assert "its table took" in done.stdout
    with next(tmp_path.rglob("samples.csv")).open() as samples:
        ours = [row for row in csv.DictReader(samples) if row["implementation"] == "parexp"]
    assert {(row["schedule"], row["processors"], row["window"]) for row in ours} == {
        ("serial", "1", "5"),
        ("bits", "2", "5"),
    }
    plans = json.loads(next(tmp_path.rglob("manifest.json")).read_text())["plans"]
    assert len(plans) == 4
    assert all(plan["table_seconds"] > 0 and plan["table_bytes"] > 0 for plan in plans)


def test_bases_that_follow_points_at_infinity_are_not_taken_for_one_base():
    modulus = 2**2203 - 1
    rows = [(3 + i, 2**255 + i, modulus) for i in range(256)]
    assert parexp.scalar_mult_batch([("P-256", 5, parexp.INFINITY)] * 256) == [None] * 256
    assert parexp.powmod_batch(rows) == [pow(*row) for row in rows]
    for base in (3, 5):
        rows = [(base, *row[1:]) for row in rows]
        assert parexp.powmod_batch(rows) == [pow(*row) for row in rows]
