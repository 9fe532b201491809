"""The Python binding and its examples."""

import contextlib
import csv
import dataclasses
import gc
import itertools
import json
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gmpy2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, engine, mpirun, run

import parexp
from parexp.sweep import usable_cores

EXAMPLES = ROOT / "docs" / "examples"
TOY = {"p": 97, "a": -95, "b": gmpy2.mpz(3), "gx": "0x3", "gy": 6}


@settings(deadline=None, derandomize=True, database=None)
@given(st.integers(), st.integers(), st.integers(min_value=1))
def test_powmod_is_pow(g, e, m):
    try:
        expected = pow(g, e, m)
    except ValueError:
        with pytest.raises(ValueError, match="inverse"):
            parexp.powmod(g, e, m)
    else:
        assert parexp.powmod(g, e, m) == expected


def test_gmpy2_integers_and_numbers_too_long_for_str():
    g, m = 7**9000, 2**20000 + 1
    result = parexp.powmod(gmpy2.mpz(g), gmpy2.xmpz(3), m, kernel="Barrett", window=None)
    assert type(result) is int
    assert result == pow(g, 3, m)


def test_integers_of_every_kind_and_sign_around_each_word_boundary():
    m = 2**521 - 1
    numbers = [
        sign * (2**bits + d) for bits in (0, 63, 64, 128) for d in (-1, 0, 1) for sign in (1, -1)
    ]
    for kind in (int, gmpy2.mpz):
        assert [parexp.powmod(kind(g), 1, kind(m)) for g in numbers] == [g % m for g in numbers]
    assert parexp.powmod(np.int8(-3), np.uint64(2**64 - 1), np.int64(97)) == pow(-3, 2**64 - 1, 97)
    assert parexp.powmod(True, 5, 7) == 1
    rows = [[2, 5, 7], [3, 4, 100]]
    for batch in (rows, np.array(rows), map(iter, rows), [range(2, 9, 3), rows[1]]):
        assert parexp.powmod_batch(batch)[1] == 81


def test_a_batch_whose_requests_share_objects():
    a, b, c = 3**100, 5**90, 7**80
    requests = list(itertools.product((a, b, c), repeat=3))
    assert parexp.powmod_batch(requests) == [pow(*request) for request in requests]


def test_calls_keep_no_reference_and_no_memory():
    g, m, curve = 3**100, 2**127 - 1, parexp.get_curve("secp112r1")

    def calls():
        for _ in range(300):
            parexp.powmod(-g, 3, m)
            parexp.powmod_batch([(g, 3, m), [g, 2, m]])
            parexp.scalar_mult(curve, g, parexp.point_add(curve, curve.generator, "infinity"))
            with contextlib.suppress(ValueError):
                parexp.powmod_batch([(g, 3, m), (g, 0.5, m)])
        gc.collect()
        sys._clear_type_cache()  # which holds the names of attributes that C has looked up
        return sys.getrefcount(g), sys.getrefcount(m), sys.getallocatedblocks()

    before, after = calls(), calls()
    assert before[:2] == after[:2]
    assert after[2] < before[2] + 100


@pytest.mark.parametrize(
    "call",
    [
        lambda: parexp.scalar_mult(TOY, 2, None),
        lambda: parexp.scalar_mult(TOY, 2, point=None, format="point"),
        lambda: parexp.scalar_mult_batch([(TOY, 2), (TOY, 2, None)]),
        lambda: parexp.FixedPoint(TOY, None),
    ],
)
def test_none_is_not_taken_for_the_generator(call):
    with pytest.raises(ValueError, match=r"parexp\.INFINITY or parexp\.GENERATOR"):
        call()


@pytest.mark.parametrize(
    "labelled", [pd.DataFrame([[13, 3, 5]]), {3: 0, 6: 0}, {3, 6}, frozenset({3, 6, 7})], ids=type
)
def test_a_container_is_never_read_as_its_labels(labelled):
    numbers = list(labelled)
    for call in (
        lambda: parexp.powmod_batch(labelled),
        lambda: parexp.powmod_batch([(2, 3, 5), labelled]),
        lambda: parexp.powmod(2, 3, 18, factors=labelled),
        lambda: parexp.plan(64, cuts=labelled),
        lambda: parexp.scalar_mult(TOY, 2, labelled),
        lambda: parexp.scalar_mult_batch(labelled),
        lambda: parexp.scalar_mult_batch([labelled]),
        lambda: parexp.point_add(TOY, (3, 6), labelled),
        lambda: parexp.multi_powmod(labelled, numbers, 497),
        lambda: parexp.multi_powmod(numbers, labelled, 497),
        lambda: parexp.multi_scalar_mult(TOY, labelled, [(3, 6)] * len(numbers)),
        lambda: parexp.multi_scalar_mult(TOY, numbers, labelled),
        lambda: parexp.multi_scalar_mult(TOY, [1], [labelled]),
        lambda: parexp.FixedBase(4, 497).powmod_batch(labelled),
        lambda: parexp.FixedPoint(TOY).scalar_mult_batch(labelled),
        lambda: parexp.FixedPoint(TOY, labelled),
    ):
        with pytest.raises(TypeError, match=f"not a {type(labelled).__name__}; .*pass") as caught:
            call()
        assert isinstance(caught.value, ValueError)


def test_a_frames_columns_and_rows_and_a_dicts_views_are_read():
    frame = pd.DataFrame({"g": [4, 2], "e": [13, 10], "m": [497, 1001]}, index=[7, 9])
    assert parexp.powmod_batch(frame.itertuples(index=False)) == [445, 23]
    assert parexp.multi_powmod(frame.g, frame.e, 497) == 4**13 * 2**10 % 497
    terms = {4: 13, 3: 2}
    assert parexp.multi_powmod(terms.keys(), terms.values(), 497) == 29


def test_points_can_be_chained():
    assert parexp.scalar_mult(TOY, 5) is None
    for form in ("point", "sec1"):
        assert parexp.scalar_mult(TOY, 2, parexp.scalar_mult(TOY, 5, format=form)) is None
        assert parexp.scalar_mult(TOY, 2, parexp.scalar_mult(TOY, 6, format=form)) == (80, 10)
        assert (
            parexp.scalar_mult(TOY, 2, parexp.point_add(TOY, (3, 6), (3, 91), format=form)) is None
        )


@pytest.mark.parametrize("form", ["fixed", "sec1", "compressed"])
def test_formats_are_the_command_lines(form):
    multiples = [("P-256", 379), ("P-256", 0), ("K-163", 1), ("P-521", 1)]
    powers = [(2, 3, 65537), (0, 1, 255), (5, 1, 1)]
    for command, header, requests, function in [
        ("kp", "curve,scalar", multiples, parexp.scalar_mult_batch),
        ("modexp", "base,exponent,modulus", powers, parexp.powmod_batch),
    ]:
        rows = "\n".join([header, *(",".join(map(str, request)) for request in requests)])
        printed = engine(command, "--input", "-", "--format", form, input=rows).stdout
        assert function(requests, format=form) == printed.split()
    assert parexp.powmod(2, 3, 65537, format=form) == "000008"


def test_the_edge_vectors_as_one_batch():
    with (ROOT / "tests" / "data" / "kp-edge.csv").open() as file:
        rows = list(csv.DictReader(file))

    def pair(x, y):
        return None if x == "infinity" else (int(x, 0), int(y, 0))

    requests = ((row["curve"], int(row["scalar"], 0), pair(row["x"], row["y"])) for row in rows)
    expected = [pair(row["expected_x"], row["expected_y"]) for row in rows]
    assert parexp.scalar_mult_batch(requests) == expected


def test_curves_and_points_in_every_form(tmp_path):
    path = tmp_path / "toy.curve"
    path.write_text("p = 97\na = 2\nb = 3\ngx = 3\ngy = 6\n")
    for curve in (TOY, path, str(path), pickle.loads(pickle.dumps(parexp.get_curve(TOY)))):
        for point in (parexp.GENERATOR, (3, 6), [3, gmpy2.mpz(6)], b"\x02\x03", "040306"):
            assert parexp.scalar_mult(curve, 2, point) == (80, 10)
    assert parexp.scalar_mult(TOY, 2, parexp.INFINITY) is None
    assert parexp.point_add(TOY, (3, 6), (3, 6)) == parexp.point_add(TOY, None, (80, 10))
    path.write_text("p = 97\na = 2\nb = 3\ngx = 80\ngy = 10\n")
    assert parexp.scalar_mult(path, 1) == (80, 10)


def test_a_curve_describes_itself():
    curve = parexp.get_curve("k-163")
    assert (curve.name, curve.binary, curve.bits, curve.cofactor) == ("sect163k1", True, 163, 2)
    assert parexp.scalar_mult(curve, curve.order + 1) == curve.generator
    assert dataclasses.asdict(curve)["bits"] == 163
    assert parexp.get_curve("random:40") != parexp.get_curve("random:40", seed=2)


def test_a_curve_keeps_its_name(tmp_path):
    name = 'кривая é "曲线" 😀'
    assert pickle.loads(pickle.dumps(parexp.get_curve({**TOY, "name": name}))).name == name
    lines = "p = 97\na = 2\nb = 3\n"
    (tmp_path / "wide").write_text(f"name = {name}\n{lines}", encoding="utf-16")
    assert parexp.get_curve(tmp_path / "wide").name == name
    (tmp_path / "caf\udce9").write_text(lines)
    assert parexp.get_curve(tmp_path / "caf\udce9").name == "caf-"


def test_a_plan_is_the_command_lines():
    plan = parexp.plan(1024, 1.14, kernel="plain")
    printed = engine("plan", "--bits", 1024, "--phi", 1.14, "--kernel", "plain", "--json").stdout
    printed = json.loads(printed)
    assert plan.keys() == printed.keys()
    for key in plan.keys() - {"doubling_seconds", "predicted_seconds"}:
        assert plan[key] == pytest.approx(printed[key]), key
    assert plan.paper_ranks == 8
    assert parexp.plan(curve="P-256", ranks=3, message_seconds=0).ranks == 3


def test_calibration_is_reused():
    first, second = (parexp.plan(640) for _ in range(2))
    assert first.phi_measured
    assert first.doubling_seconds == second.doubling_seconds


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: parexp.powmod(2, 3, 0), "modulus"),
        (lambda: parexp.powmod("2", 3, 5), "base must be an integer"),
        (lambda: parexp.powmod(2**1048576, 2, 5), "1048576"),
        (lambda: parexp.powmod(2, 1 << 2**31, 5), "2147483648"),
        (lambda: parexp.powmod(2, 3, 5, format="point"), "fixed, sec1"),
        (lambda: parexp.scalar_mult("P-256", 1.5), "scalar must be an integer"),
        (lambda: parexp.scalar_mult("P-256", 1, (1, 2, 3)), "a point"),
        (lambda: parexp.powmod(2, 3, 5, "world"), "communicator"),
        (lambda: parexp.powmod(2, 3, 5, shedule="serial"), "nearest is 'schedule'"),
        (lambda: parexp.powmod(2, 3, 5, kernel="montgomry"), "montgomery"),
        (lambda: parexp.powmod(2, 3, 5, threads=2**32 + 1), "threads"),
        (lambda: parexp.powmod(2, 3, 5, verify=5), "share from 0 to 1"),
        (lambda: parexp.powmod(2, 3, 5, verify="some"), "share from 0 to 1"),
        (lambda: parexp.powmod(2, 3, 5, threads=-2), "-1 for every core"),
        (lambda: parexp.powmod_batch([(2, 3, 5), (2, 3)]), "base, exponent, modulus"),
        (lambda: parexp.powmod_batch([(2, 3, 5), (2, 3, -5)]), "request 1"),
        (lambda: parexp.scalar_mult("P-256\0", 1), "zero bytes"),
        (lambda: parexp.scalar_mult("P-256", 1, 5), "a point"),
        (lambda: parexp.scalar_mult("P-256", 1, "\ud800"), "point"),
        (lambda: parexp.scalar_mult({**TOY, "p": 91}, 1), "composite"),
        (lambda: parexp.plan(1024, 1.14, cuts=[900, 600]), "cut"),
        (lambda: parexp.powmod(2, 3, 5, cuts=[-1]), "cuts"),
        (lambda: parexp.powmod(2, 3, 5, cuts="600,900"), "list of cuts"),
        (lambda: parexp.plan(0), "bits"),
        (lambda: parexp.plan(2**64 + 64), "bits"),
        (lambda: parexp.plan(64, float("inf")), "phi"),
        (lambda: parexp.plan(64, 0), "phi"),
    ],
)
def test_bad_input_is_a_value_error_and_prints_nothing(call, cause, capfd):
    with pytest.raises(ValueError, match=cause):
        call()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("good", [0, 1, 70])
def test_a_bad_request_has_its_index(good):
    table = parexp.FixedBase(6, 9)
    powers = [(2, 3, 0), (6, -1, 9), (2, 0.5, 7), (2, 3), 5, (2, 1 << 2**20, 1 << 2**20)]
    multiples = [(TOY, 1, (1, 1)), (TOY, 1, "04"), ("P-255", 1), (TOY, "1"), (TOY, 1, None), ()]
    for call, sound, faults in (
        (parexp.powmod_batch, (2, 3, 5), powers),
        (lambda rows: parexp.powmod_batch(rows, factors=[3, 5]), (2, 3, 15), [(3, -1, 15)]),
        (parexp.scalar_mult_batch, (TOY, 2), multiples),
        (table.powmod_batch, 2, [-1, None]),
        (lambda exponents: parexp.multi_powmod([6] * len(exponents), exponents, 9), 1, [-1, 0.5]),
        (lambda ps: parexp.multi_scalar_mult(TOY, [1] * len(ps), ps), (3, 6), [(1, 1), "04"]),
    ):
        for fault in faults:
            with pytest.raises(ValueError) as caught:
                call([sound] * good + [fault] + [sound] * good)
            assert pickle.loads(pickle.dumps(caught.value)).index == good, fault
    with pytest.raises(ValueError) as caught:
        parexp.powmod_batch([(2, 3, 5)], kernel="none such")
    assert caught.value.index is None


def test_every_core_means_those_that_the_process_may_use():
    script = """
import os, sys, warnings, parexp
warnings.simplefilter("error")
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
rows = [(g, 2**200 + g, 2**521 - 1) for g in range(64)]
assert parexp.powmod_batch(rows, threads=-1, schedule="per-request") == [pow(*r) for r in rows]
table = parexp.FixedBase(3, 2**521 - 1, threads=-1, split="bits")
assert table.powmod(5) == 243
print(len(os.listdir("/proc/self/task")), table.info["slices"])
"""
    for cores in range(1, min(usable_cores(), 2) + 1):
        assert run([sys.executable, "-c", script, cores]).stdout == f"{cores} {cores}\n"


def power_on_two_threads(g):
    return parexp.powmod(g, 65537, 2**521 - 1, kernel="bipartite", threads=2)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
def test_threads_and_forked_children_may_call():
    expected = [pow(g, 65537, 2**521 - 1) for g in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(power_on_two_threads, range(8))) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(power_on_two_threads, range(8)).get(60) == expected


def test_ctrl_c_stops_a_long_call_while_other_threads_compute():
    # Each long call would take many minutes. The timer's own call must not wait for it.
    script = """
import os, signal, threading, parexp
signal.signal(signal.SIGINT, signal.default_int_handler)
def compute_and_interrupt():
    print(parexp.powmod(4, 13, 497))
    os.kill(os.getpid(), signal.SIGINT)
e, m = 2**2**24 - 1, 2**20000 - 3
for call in (lambda: parexp.powmod(3, e, m), lambda: parexp.powmod_batch([(3, e, m), (5, e, m)])):
    try:
        threading.Timer(0.2, compute_and_interrupt).start()
        call()
    except KeyboardInterrupt:
        print(parexp.powmod(2, 3, 5))
"""
    assert run([sys.executable, "-c", script], timeout=120).stdout.split() == ["445", "3"] * 2


def test_ctrl_c_stops_the_checks_of_a_curve():
    # A check that ran to its end would refuse the order, and that error would be the context.
    script = """
import signal, parexp
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
p = 2**11213 - 1
try:
    parexp.get_curve({"p": p, "a": 1, "b": 1, "gx": 0, "gy": 1, "order": p})
except KeyboardInterrupt as error:
    print(error.__context__, parexp.get_curve("random:64").bits)
"""
    assert run([sys.executable, "-c", script]).stdout == "None 64\n"


def test_a_warning_names_the_callers_line():
    script = """
import os, parexp
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
parexp.powmod(3, 65537, 2**521 - 1, kernel="bipartite", threads=2)
"""
    if os.cpu_count() == 1:
        pytest.skip("a process can be bound to fewer cores only where there are several")
    warned = run([sys.executable, "-c", script]).stderr
    assert warned.startswith("<string>:4: RuntimeWarning: this rank is bound to 1 core")


def test_an_exponent_of_16_million_bits_takes_little_memory():
    script = """
import random, re, parexp
e, p = random.Random(1).getrandbits(16_000_000), 2**61 - 1
assert parexp.powmod(3, e, p) == pow(3, e % (p - 1), p)
print(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1])
"""
    assert int(run([sys.executable, "-c", script]).stdout) < 100_000


def test_cuts_last_for_one_call():
    assert parexp.plan(1024, 1.14, cuts=np.array([600, 900])).cuts[:-1] == [600, 900]
    assert parexp.plan(1024, 1.14).ranks == 8


def test_no_mpi_starts_without_a_communicator():
    script = """
import ctypes, sys, parexp
from parexp import paths
assert parexp.powmod(4, 13, 497) == 445
started = ctypes.c_int(1)
ctypes.CDLL(paths.library()).MPI_Initialized(ctypes.byref(started))
assert not started.value and not {"mpi4py", "numpy"} & set(sys.modules)
"""
    assert run([sys.executable, "-c", script]).stderr == ""


def test_the_modules_that_the_manual_names_need_no_import_of_their_own():
    names = "errors.WrongResultError", "sweep.run_sweep", "stats.summarize", "figures.plot"
    script = "import parexp" + "".join(f"; parexp.{name}" for name in names)
    assert run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("vendor", ["MPICH", "Open MPI"])
def test_another_mpi_is_reported_as_a_mismatch(vendor):
    script = f"""
from mpi4py import MPI
import parexp
MPI.get_vendor = lambda: ({vendor!r}, (0, 1, 0))
MPI.Get_library_version = lambda: "{vendor} v0.1.0, another build"
parexp.powmod(2, 3, 5, MPI.COMM_WORLD)
"""
    done = mpirun(1, sys.executable, "-c", script, status=1)
    assert f"MPI mismatch: mpi4py runs on {vendor} v0.1.0" in done.stderr


def test_a_thread_or_a_child_that_may_not_call_mpi_is_refused():
    script = """
import mpi4py, os, pytest, parexp
from concurrent.futures import ThreadPoolExecutor
mpi4py.rc.thread_level = "funneled"
from mpi4py import MPI
with pytest.raises(ValueError, match="MPI_THREAD_MULTIPLE"):
    ThreadPoolExecutor().submit(parexp.powmod, 2, 3, 5, MPI.COMM_WORLD).result()
table = parexp.FixedBase(4, 497, comm=MPI.COMM_WORLD)
if os.fork() == 0:
    with pytest.raises(ValueError, match="forked child"):
        table.powmod(13)
    os._exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
assert table.powmod(13) == 445
"""
    mpirun(2, sys.executable, "-c", script, timeout=120)


def test_collective_calls_on_three_ranks():
    done = mpirun(3, sys.executable, "-m", "mpi4py", Path(__file__).with_name("on_ranks.py"))
    assert done.stdout.count("MPI is not running") == 3


def test_the_examples():
    assert mpirun(2, sys.executable, EXAMPLES / "diffie_hellman.py").stdout.count("agree") == 1
    assert run([sys.executable, EXAMPLES / "elgamal.py"]).stdout == "meet at the cluster\n"
    assert run([sys.executable, EXAMPLES / "paillier.py"]).stdout.endswith(" is 52800\n")
    said = run([sys.executable, EXAMPLES / "pedersen.py"]).stdout.splitlines()
    assert [line.split()[-1] for line in said] == ["True", "False", "True"]
