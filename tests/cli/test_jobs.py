"""File jobs: every rank reads its own pieces, and the answers are those of one reader."""

import csv
import io
import os
import pty
import random
import re
import resource
import subprocess
import sys

import pytest
from support import engine, mpirun, run

from parexp import paths

FULL = bool(os.environ.get("PAREXP_TEST_FULL"))
P, Q = 2**61 - 1, 2**89 - 1
HEADER = "base,exponent,modulus\n"
JOB = ("modexp", "--input", "rows.csv", "--decimal")
TOY = ("kp", "--curve-file", "toy.curve", "--input", "rows.csv", "--decimal")
# From a small parent, since a child's peak starts at its parent's.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
TOY_MULTIPLES = ["infinity", "3,6", "80,10", "80,87", "3,91"]


def powers(count, modulus=P * Q):
    return [(base, 65537 + base % 7, modulus) for base in range(2, count + 2)]


def text_of(rows):
    return HEADER + "".join(f"{b},{e},{m}\n" for b, e, m in rows)


def answers_to(rows):
    return "".join(f"{pow(*row)}\n" for row in rows)


def table(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(), newline="")))


@pytest.fixture
def toy(here):
    (here / "toy.curve").write_text("p = 97\na = 2\nb = 3\ngx = 3\ngy = 6")


def awkward_file(rng):
    """Returns lines that a reader who starts anywhere will misread, the answers with their notes,
    and the numbers of the bad lines."""
    lines, answers, bad = ["A title", "# note,base,exponent,modulus"], [], []
    order = ["note", "base", "exponent", "modulus"]
    while len(answers) < 2500:
        if rng.random() < 0.002:
            lines.append(",".join(order := rng.sample(order, 4)))
        lines += rng.choice([[]] * 9 + [[""], ['# an odd " quote', ",,"]])
        decoys = ["x,2,3,7", "note,modulus,base,exponent", "", "# x", "é\U0001f511" * 40]
        note = "\n".join(["n", *rng.choices(decoys, k=rng.choice([0, 3, 12, 30]))])
        row = {"base": rng.getrandbits(90), "exponent": rng.getrandbits(9), "modulus": Q}
        answer = str(pow(*row.values()))
        if rng.random() < 0.01:
            row["exponent"], answer = "1.5", "error"
            bad.append(len(lines) + 1)
        row["modulus"] = rng.choice([Q, f"{str(Q)[:12]}\\\n{str(Q)[12:]}"])
        cells = row | {"note": f'"{note}"'}
        lines += ",".join(str(cells[name]) for name in order).split("\n")
        answers.append([note, answer])
    return lines, answers, bad


@pytest.mark.parametrize(
    ("encoding", "ending", "ranks"),
    [("utf-8", "\n", 5), ("utf-8-sig", "\r\n", 2), ("utf-16", "\r\n", 7), ("utf-32", "\r", 3)],
)
def test_pieces_of_an_awkward_file_give_the_answers_of_the_whole(encoding, ending, ranks, here):
    lines, answers, bad = awkward_file(random.Random(ranks))
    (here / "rows.csv").write_bytes(ending.join(lines).encode(encoding))
    flags = ("--keep", "note", "--output", "answers", "--rejects", "rejects")
    done = engine(*JOB, *flags, ranks=ranks)
    assert table(here / "answers") == [["note", "result"], *answers]
    assert [row[:2] for row in table(here / "rejects")[1:]] == [["rows.csv", str(n)] for n in bad]
    assert f"on {ranks} ranks" in done.stderr
    assert f"{len(bad)} rejected" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2,x,7", "line 30002, column 2 (exponent): 'x'"),
        ('2,"3,7', "line 30002, column 2: the quote is never closed"),
        ("2,3,\0", "line 30002: this is not a text file"),
    ],
)
def test_the_first_bad_line_is_named_whichever_rank_reads_it(line, cause, here):
    text = text_of(powers(30_000)) + f"{line}\n" + text_of(powers(20_000)) + "y,1,1\n"
    (here / "rows.csv").write_text(text)
    done = engine(*JOB, ranks=4, status=2)
    assert (done.stdout, done.stderr.count("parexp-mpi: ")) == ("", 1)
    assert f"rows.csv: {cause}" in done.stderr


def test_a_late_bad_row_leaves_standard_output_empty(here):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**7,) * 2)

    job = ("modexp", "--input", "rows.csv", "--exponent", "1", "--modulus", hex(2**4096 - 1))
    job += ("--format", "fixed")
    text = "base\n" + "".join(f"{base}\n" for base in range(25_000))
    (here / "rows.csv").write_text(text + "x\n")
    assert engine(*job, status=2, env={"TMPDIR": str(here)}).stdout == ""
    assert not list(here.glob("parexp-*"))
    (here / "rows.csv").write_text(text)
    expected = "".join(f"{base:01024x}\n" for base in range(25_000))
    for options in ({}, {"preexec_fn": limit}):  # without room, the answers come as they are ready
        assert engine(*job, **options).stdout == expected


def test_files_come_in_their_order_and_a_folder_by_name(here):
    rows = powers(3000)
    (here / "parts" / "older").mkdir(parents=True)
    (here / "parts" / ".listing").write_text("no rows")
    for i in range(100):
        (here / "parts" / f"{i:02}.csv").write_text(text_of(rows[10 * i : 10 * i + 10]).rstrip())
        (here / f"{100 - i}.csv").write_text(text_of(rows[1000 + 20 * i : 1020 + 20 * i]))
    (here / "parts" / "50a.csv").write_text(HEADER)
    named = [f"--input={100 - i}.csv" for i in range(100)]
    assert engine("modexp", "--decimal", "--input", "parts", *named).stdout == answers_to(rows)
    engine("modexp", "--decimal", "--input", "parts/", *named, "--output", "answers", ranks=3)
    assert (here / "answers").read_text() == answers_to(rows)
    (here / "parts" / "77.csv").write_text("")
    done = engine("modexp", "--input", "parts", "--output", "answers", status=2)
    assert "parts/77.csv: there is no header" in done.stderr
    assert "has no files" in engine("modexp", "--input", "parts/older", status=2).stderr


def test_a_large_job_is_spread_for_every_operation_and_without_a_file(here, toy):
    rows = powers(25_000)
    (here / "rows.csv").write_text(text_of(rows))
    product = 1
    for row in rows:
        product = product * pow(*row) % (P * Q)
    (here / "factors").write_text(f"{P}\n{Q}\n")
    for flags, expected in [
        (("--factors", "@factors"), answers_to(rows)),
        (("--product",), f"{product}\n"),
    ]:
        done = engine(*JOB, *flags, ranks=3)
        assert (done.stdout, "25,000 rows in" in done.stderr) == (expected, True)
    (here / "rows.csv").write_text("scalar\n" + "".join(f"{k}\n" for k in range(1003)))
    engine(*TOY, "--sum", "--output", "sum", ranks=3)
    assert (here / "sum").read_text() == TOY_MULTIPLES[sum(range(1003)) % 5] + "\n"


def test_a_few_long_requests_are_still_split(here):
    (here / "rows.csv").write_text(text_of(rows := [(3, 2**900 - 5, Q), (5, 3**600, Q)]))
    done = engine(*JOB, "--output", "answers", "--schedule", "balanced", "--verbose", ranks=3)
    assert (here / "answers").read_text() == answers_to(rows)
    assert re.search(r"schedule balanced.* [23] ranks x 1", done.stderr)


@pytest.mark.parametrize("hidden", ["rows.csv", "answers"])
def test_a_job_needs_no_shared_disk(hidden, here):
    (here / "apart" / "answers.parts").mkdir(parents=True)
    (here / "apart" / "answers.parts" / "answers").write_text("")
    (here / "apart" / "rows.csv").write_text(text_of(powers(25_000, P * Q + 2)))
    (here / "rows.csv").write_text(text_of(rows := powers(25_000)))
    files = [name if name == hidden else here / name for name in ("rows.csv", "answers")]
    words = [paths.engine(), "modexp", "--decimal", "--input", files[0], "--output", files[1]]
    done = mpirun(1, "-wdir", here, *words, ":", "-n", 1, "-wdir", here / "apart", *words)
    assert (here / "answers").read_text() == answers_to(rows)
    assert "which a shared disk would spare it" in done.stderr


def test_kept_cells_stay_as_they_came(here, toy):
    ids = ["007", " x ", '"a;b ""c"""', "1,5", "O\u2019Neil \u2013 2", '="01"', "-3", ""]
    lines = [f"{k};{name};b{k}\n" for k, name in enumerate(ids)]
    (here / "rows.csv").write_text("scalar;ID;batch\n" + "".join(lines), encoding="utf-8")
    engine(*TOY, "--keep", "batch,id", "--output", "answers")
    names = [name if name[:1] != '"' else 'a;b "c"' for name in ids]
    points = [(point + ",").split(",")[:2] for point in TOY_MULTIPLES * 2]
    assert table(here / "answers") == [
        ["batch", "id", "x", "y"],
        *([f"b{k}", name, *points[k]] for k, name in enumerate(names)),
    ]
    shown = engine(*TOY[:-1], "--keep", "batch", "--format", "sec1").stdout
    assert shown.startswith("batch,result\nb0,00\nb1,040306\n")
    assert "no column of that name" in engine(*TOY, "--keep", "name", status=2).stderr
    assert "only one" in engine(*TOY, "--keep", "id", "--sum", status=2).stderr


def test_each_kind_of_bad_row_is_rejected_in_its_place(here, toy):
    lines = ["a,,1,3,6", "b,,x,3,6", "c,,1,3,7", "d,P-255,1,3,6", "e,P-255,1,3,6", "f,,2,3,6"]
    lines += ["#7,,1,3,6", "g,,1,3,6,9", "Total,,1,3,6", "h,,4,3,6", "Grand total,,1,3,6"]
    (here / "rows.csv").write_text("\n".join(["id,curve,scalar,x,y", *lines]))
    expected = ["3,6", *["error"] * 4, "80,10", *["error"] * 3, "3,91", "error"]
    assert engine(*TOY, "--rejects", "rejects").stdout.split() == expected
    header, *rejects = table(here / "rejects")
    assert header == ["file", "line", "cause"]
    assert [int(row[1]) for row in rejects] == [3, 4, 5, 6, 8, 9, 10, 12]
    assert rejects[1][2].startswith("column 4 (x): the point is not on the curve")
    assert engine(*TOY, "--rejects", "rejects", "--sum").stdout == TOY_MULTIPLES[7 % 5] + "\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--modulus x --rejects rejects", "--modulus: 'x'"),
        ("--modulus 7 --rejects rows.csv", "--rejects would replace it"),
        ("--modulus 7 --rejects same --output same", "give it another file"),
        ("--modulus 7 --verify 5", "from 0 to 1"),
    ],
)
def test_a_bad_flag_is_no_fault_of_the_rows(flags, cause, here):
    (here / "rows.csv").write_text("base,exponent\n2,3\n")
    assert cause in engine(*JOB, *flags.split(), status=2).stderr
    assert [path.name for path in here.iterdir()] == ["rows.csv"]


@pytest.mark.parametrize("flags", [(), ("--product",)])
def test_a_wrong_rank_is_caught_under_the_defaults(flags, here):
    (here / "rows.csv").write_text(text_of(powers(4000)))
    job = (*JOB, *flags, "--output", "answers")
    done = engine(*job, "--inject", "wrong:2", ranks=4, status=3)
    named = re.search(r"rows.csv: .*line (\d+): on host (\S+), CPU \d+, rank 2: wrong", done.stderr)
    assert (1 < int(named[1]) <= 4001, named[2]) == (True, os.uname().nodename)
    assert [path.name for path in here.iterdir()] == ["rows.csv"]


@pytest.mark.parametrize(("share", "count"), [("0", "0"), ("1%", "40"), ("all", "4,000")])
@pytest.mark.parametrize("flags", [(), ("--product",)])
def test_the_closing_line_counts_the_share_that_was_verified(share, count, flags, here):
    (here / "rows.csv").write_text(text_of(powers(4000)))
    done = engine(*JOB, *flags, "--output", "answers", "--verify", share)
    assert re.search(rf"4,000 rows in .* a second; {count} verified; .*computing \d+%", done.stderr)


def test_progress_is_a_line_in_a_log_and_a_bar_on_a_terminal(here, watched):
    (here / "rows.csv").write_text(text_of(powers(20_000)))
    job = (*JOB, "--output", "answers")
    progress = r"\d+%:? [\d,]+ rows, [\d,.]+ a second, .* left"
    assert re.search(rf"(?m)^parexp-mpi: {progress}$", watched(*job, pace=50).stderr)
    screen, terminal = pty.openpty()
    redirect = f'exec "$0" "$@" 2>{os.ttyname(terminal)}'
    library = watched.library
    with subprocess.Popen(
        ["sh", "-c", redirect, paths.engine(), *job],
        env=os.environ | {"LD_PRELOAD": library, "WATCH_PACE": "5"},
    ):
        shown = b""
        while b"verified" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert re.search(rf"\r\[#* *\] +{progress}", shown.decode())


def test_rank_0_of_64_carries_no_rows(here, watched):
    count, modulus = 64_000, hex(2**1279 - 1)
    bases = [f"{modulus[:-5]}{i:05x}" for i in range(count)]
    (here / "rows.csv").write_text(HEADER + "".join(f"{base},1,{modulus}\n" for base in bases))
    job = ("modexp", "--input", "rows.csv", "--kernel", "plain", "--output", "answers")
    watched(*job, ranks=64, traffic="traffic", env={"PAREXP_TRANSPORT": "messages"})
    assert (here / "answers").read_text().split() == bases
    messages, carried, read, written = map(int, (here / "traffic").read_text().split())
    size = (here / "rows.csv").stat().st_size
    print(f"{messages} messages of {carried} bytes; read {read} and wrote {written} of {size}")
    assert 0 < messages < count / 10
    assert carried < size / 25
    assert read < size / 2 and written < size / 4


@pytest.mark.parametrize("count", [10**6, 10**7] if FULL else [10**6])
@pytest.mark.parametrize("way", ["--output answers", "--product", "", "--input -"])
def test_memory_stays_under_100_mb(count, way, here):
    if not FULL and way in ("", "--input -"):
        pytest.skip("only with PAREXP_TEST_FULL=1")
    (here / "rows.csv").write_text("base\n" + f"{2**120 + 1:#x}\n{2**121 + 1:#x}\n" * (count // 2))
    flags = f"modexp --exponent 3 --modulus {2**127 - 1} {way}".split()
    flags += [] if "--input" in way else ["--input", "rows.csv"]
    with (here / "rows.csv").open() as rows:
        done = run([sys.executable, "-c", PEAK, paths.engine(), *flags], stdin=rows)
    assert 1024 * int(done.stdout) < 100e6
