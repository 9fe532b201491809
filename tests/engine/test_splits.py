"""Users' splits, in C and in Python: counted, on real ranks and over mpi4py."""

import io
import sys
import textwrap

import pandas as pd
import pytest
from support import ROOT, engine, mpirun, run

from parexp import figures
from parexp.figures.plans import timeline_drawings
from parexp.report.methods import methods_paragraphs
from parexp.stats import summarize

LARA = ROOT / "docs/examples/split.py"
COUNTS = ["processors", "doublings", "additions", "products", "squarings", "inversions", "cost"]
# Rank 0 doubles, and the others add where the scalar has a digit: signed ones where the group can.
DIGITS = """
def split(s):
    k, x, at, turn, total = s.scalar, s.base, 0, 0, s.identity()
    for position in range(s.bits + 1):
        digit = (2 - k % 4 if s.can_negate else 1) if k % 2 else 0
        k = (k - digit) // 2
        if digit:
            owner, turn = turn % s.ranks, turn + 1
            if s.rank == 0:
                x, at = s.double(x, position - at), position
            if s.rank == owner:
                term = s.receive(0) if owner else x
                total = s.add(total, term if digit > 0 else s.negate(term))
            elif s.rank == 0:
                s.send(x, owner)
    if s.rank:
        s.send(total, 0)
    for other in range(1, s.ranks if s.rank == 0 else 0):
        total = s.add(s.receive(other), total)
    return total
"""
# It multiplies a computed point, and uses the calls that Lara's partition does not.
HALVES = """
long half = s->bits / 2, length = (long)mpz_sizeinbase(s->scalar(s), 2);
parexp_element low = s->multiply(s, s->base, 0, half, 0), lifted = s->dbl(s, s->base, half);
parexp_element high = s->multiply(s, lifted, half, length > half ? length : half, 0);
parexp_element zero = s->dbl(s, s->identity(s), 5);
if (s->can_negate) zero = s->add(s, s->negate(s, s->base), s->dbl(s, s->base, 0));
return s->add(s, s->add(s, low, zero), high);
"""


def build(source, out):
    run(["cc", "-shared", "-fPIC", "-I", ROOT / "src/engine", source, "-lgmp", "-lm", "-o", out])
    return out


def in_c(folder, body):
    head = "#include <parexp_split.h>\nparexp_element parexp_split_run(parexp_split *s)"
    (folder / "mine.c").write_text(f"{head} {{ {body} }}")
    return build(folder / "mine.c", folder / "mine.so")


def in_python(folder, body):
    (folder / "mine.py").write_text(f"def split(s):\n{textwrap.indent(body, '    ')}\n")
    return folder / "mine.py"


def count(flags, *files, **options):
    return engine("count", *flags.split(), "--contender", ",".join(map(str, files)), **options)


def table(done):
    return pd.read_csv(io.StringIO(done.stdout))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("splits")
    (folder / "digits.py").write_text(DIGITS)
    lara = build(LARA.with_suffix(".c"), folder / "split.so")
    return {"c": lara, "digits": folder / "digits.py", "halves": in_c(folder, HALVES)}


@pytest.mark.parametrize(
    "work",
    [
        "modexp --bits 1024 --recoding binary --kernel plain --phi 1.14",
        "kp --curve P-256,K-163 --recoding binary,naf --phi 2 --batch 2",
    ],
)
def test_laras_partition_has_the_built_in_counts_in_both_languages(files, work):
    flags = f"{work} --schedule balanced,uniform --ranks 1,2,3,5,8,64 --rounds 3"
    counts = table(count(flags, files["c"], LARA)).query("schedule != 'uniform'")
    counts = counts.set_index(["implementation", "case", "recoding", "ranks", "rank"])[COUNTS]
    assert 5 < counts.processors.max() < 64
    for name in ("split", "split.py"):
        pd.testing.assert_frame_equal(counts.loc[name], counts.loc["parexp"], check_exact=True)


def test_a_split_that_reads_the_scalar_is_counted_by_its_digits(files):
    flags = "modexp --bits 256 --recoding binary --density 1/4 --ranks 4 --rounds 2 --phi 1"
    counts = table(count(flags, files["digits"])).query("implementation == 'digits'")
    assert list(counts.doublings[:4]) == [255, 0, 0, 0]
    assert list(counts.additions[:4]) == [15 + 3, 15, 15, 15]


def test_a_split_that_reads_the_scalar_gets_it_whole(files):
    flags = "kp --curve secp256k1,B-163 --schedule serial --ranks 2 --rounds 1"
    counts = table(count(flags, files["digits"], files["halves"])).query("schedule == 'split'")
    assert counts.groupby("implementation").case.nunique().to_dict() == {"digits": 2, "mine": 2}
    assert "glv" not in set(counts.recoding)
    assert "reads the scalar" in count(f"{flags} --recoding glv", files["digits"]).stderr


def test_on_real_ranks_a_split_has_its_own_baseline_a_line_and_a_timeline(files, tmp_path):
    flags = "kp --curve P-256 --schedule balanced --recoding naf --ranks 3 --libraries none --trace"
    flags += f" --rounds 6 --contender {files['c']},{files['digits']}"
    done = engine("bench", *flags.split(), "--out", tmp_path, ranks=3)
    summary = summarize(tmp_path)
    splits = summary.table.query("schedule == 'split'")
    assert sorted(zip(splits.implementation, splits.ranks, strict=True)) == [
        (name, ranks) for name in ("digits", "split") for ranks in (1, 3)
    ]
    for row in splits.itertuples():
        baseline = summary.rows[row.baseline_row]
        assert (baseline["implementation"], baseline["ranks"]) == (row.implementation, 1)
        assert row.efficiency == pytest.approx(row.speedup / row.ranks)
        line = next(
            words
            for words in map(str.split, done.stdout.splitlines())
            if words[:1] == [row.implementation] and f"{row.ranks}x1" in words
        )
        assert float(line[-4].rstrip("x")) == pytest.approx(row.speedup, abs=0.011)
    assert "not its own decisions" in methods_paragraphs(summary)[-1]
    drawn = {drawing().name.split()[1] for drawing in timeline_drawings(summary)}
    assert drawn == {"balanced", "digits", "split"}
    axes = figures.plot(summary, methods="split,digits,balanced", baseline="serial").figure.axes[0]
    assert {"split", "digits", "balanced"} <= set(axes.get_legend_handles_labels()[1])


@pytest.mark.parametrize(
    ("work", "ranks"),
    [
        ("modexp --bits 16,34000 --exponent-bits 24 --batch 1,3 --moduli shared,distinct", 3),
        ("kp --curve K-163 --batch 2 --threads 2 --kernel gf2m", None),
    ],
)
def test_chains_batches_long_messages_and_threads_give_right_results(files, tmp_path, work, ranks):
    flags = f"{work} --schedule serial --ranks {ranks or 1} --libraries none --rounds 2"
    contenders = ",".join(map(str, files.values()))
    engine("bench", *flags.split(), "--contender", contenders, "--out", tmp_path, ranks=ranks)
    samples = pd.read_csv(tmp_path / "samples.csv").query("schedule == 'split'")
    assert samples.groupby("implementation").processors.max().to_dict() == {
        **dict.fromkeys(("split", "digits", "mine"), ranks or 2)
    }


def test_other_work_is_skipped_with_the_reason(tmp_path):
    flags = ["modexp", "--bits", 128, "--terms", 4, "--rounds", 1, "--libraries", "none"]
    done = engine("bench", *flags, "--contender", LARA, "--out", tmp_path)
    assert "a split computes only a plain power or kP" in done.stderr


EXCHANGE = "if s.ranks > 1:\n    s.send(s.base, s.rank ^ 1)\n    s.receive(s.rank ^ 1)\n"
WHOLE = "return s.multiply(s.base, 0, s.bits)"


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (EXCHANGE + WHOLE, 1, "rank 0 waits to send to rank 1; rank 1 waits to send to rank 0"),
        (f"s.rank and s.send(s.base, 0)\n{WHOLE}", 1, "to send to rank 0, which has ended"),
        (f"s.rank and s.receive(0)\n{WHOLE}", 1, "rank 1 waits to receive from rank 0, which"),
        (f"s.send(s.base, s.rank + 1)\n{WHOLE}", 1, "rank 1: line 2: ValueError: 2 is not another"),
        (f"1 / (1 - s.rank)\n{WHOLE}", 1, "on 2 ranks: rank 1: line 2: ZeroDivisionError"),
        ("return s.add(s.base, 1)", 1, "1 is no element"),
        ("return s.multiply(s.base, 0, s.bits / 2)", 1, "line 2: TypeError"),
        ("return s.negate(s.base)", 1, "can_negate"),
        ("print('only this')", 1, "rank 0 must return the result"),
        ("import os\nos.abort()", 1, "Python has crashed"),
        ("return s.base +", 2, "SyntaxError"),
        (f"{WHOLE[:-1]} - 1)", 3, "wrong result: mine"),
        ("s->receive(s, !s->rank); return s->base;", 1, "rank 1 waits to receive from rank 0; "),
        ("s->send(s, s->base, -1); return s->base;", 1, "rank 0: it sends to rank -1"),
        ("return s->multiply(s, s->base, 9, 8, 0);", 1, "the bits from 9 to 8"),
        ("for (;;) s->dbl(s, s->base, -1);", 1, "it doubles -1 times"),
        ("return s->add(s, s->base, (parexp_element){2});", 1, "no element of this rank"),
        ("return (parexp_element){0};", 1, "it returns no element"),
        ("return *(parexp_element *)0;", 1, "contender mine crashed with a segmentation fault"),
    ],
)
def test_a_mistake_is_named(tmp_path, body, status, message):
    file = (in_c if body.endswith(";") else in_python)(tmp_path, body)
    flags = "modexp --bits 128 --schedule serial --kernel plain --ranks 2 --phi 1"
    done = count(flags, file, status=status)
    assert message in done.stderr
    assert "only this" not in done.stdout


def test_a_deadlock_on_real_ranks_ends_the_run_and_keeps_the_finished_rounds(tmp_path):
    late = "split.calls = getattr(split, 'calls', 0) + (s.scalar >= 0 and s.rank == 1)\n"
    file = in_python(tmp_path, late + EXCHANGE.replace("s.ranks > 1", "split.calls > 14") + WHOLE)
    flags = ["modexp", "--bits", 128, "--schedule", "serial", "--ranks", 2, "--rounds", 100]
    done = engine("bench", *flags, "--contender", file, "--out", tmp_path / "o", ranks=2, status=1)
    assert "contender mine on 2 ranks: deadlock" in done.stderr
    assert len(pd.read_csv(tmp_path / "o/samples.csv")) > 0


def test_a_missing_interpreter_or_function_is_refused(tmp_path):
    absent = {"PAREXP_PYTHON": str(tmp_path / "python")}
    assert "name a Python 3 in PAREXP_PYTHON" in count("kp", LARA, env=absent, status=2).stderr
    (tmp_path / "empty.py").touch()
    assert "def split(s)" in count("kp", tmp_path / "empty.py", status=2).stderr


ON_RANKS = """
import runpy, sys, pytest, parexp
from mpi4py import MPI
from parexp.errors import ParexpError
comm, m = MPI.COMM_WORLD, 2**89 - 1
for file in sys.argv[1:]:
    split = runpy.run_path(file)["split"]
    for e in (0, 1, -5, 3**70):
        assert parexp.run_split(split, comm, e, 7, modulus=m) == pow(7, e, m)
    curve = parexp.get_curve("K-163")
    assert parexp.run_split(split, comm, curve.order, curve=curve) is None
    assert parexp.run_split(split, comm, curve.order + 1, curve=curve) == curve.generator
for wrong, message in [
    (lambda s: s.receive((s.rank + 1) % 3), "rank 2 waits to receive from rank 0"),
    (lambda s: s.rank == 2 and s.send(s.base, 3) or s.base, "3 is not another rank"),
    (lambda s: s.base, "wrong result"),
]:
    with pytest.raises((ParexpError, ValueError), match=message):
        parexp.run_split(wrong, comm, 5, 7, modulus=m)
"""


def test_a_split_runs_over_mpi4py(files):
    pytest.importorskip("mpi4py")
    mpirun(3, sys.executable, "-m", "mpi4py", "-c", ON_RANKS, LARA, files["digits"])
