"""A job that is stopped, killed or short of room goes on, and ends with the same bytes."""

import math
import os
import random
import re
import resource
import signal

import pytest
from support import engine

SEEDS = range(40) if os.environ.get("PAREXP_TEST_FULL") else range(3)
MODULUS, LONG_MODULUS = 2**255 - 19, 2**44497 - 1
ROWS = [(base, 2**200 + base, MODULUS) for base in range(2, 12_002)]
LINES = ["id,base,exponent,modulus\n", *(f"r{b},{b},{e},{m}\n" for b, e, m in ROWS)]
JOB = ("modexp", "--input", "rows.csv", "--output", "answers")
PACE = 5  # milliseconds a KiB, so that a short job has many pieces and checkpoints


@pytest.fixture(scope="module")
def powers():
    return [pow(*row) for row in ROWS]


@pytest.fixture
def answers(powers):
    return "".join(f"{power:#x}\n" for power in powers)


@pytest.fixture
def rows(here):
    (here / "rows.csv").write_text("".join(LINES))
    return here / "rows.csv"


def resumed_at(done):
    found = re.search(r"going on after ([\d,]+) rows", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


def stop(watched, *words, **options):
    done = watched(*words, pace=PACE, strike=f"0 9 {signal.SIGTERM:d}", status=5, **options)
    return int(re.search(r"stopped after ([\d,]+) rows; the same", done.stderr)[1].replace(",", ""))


@pytest.mark.parametrize("seed", SEEDS)
def test_strikes_at_random_moments_leave_the_bytes_of_an_undisturbed_run(
    seed, here, watched, powers
):
    rng = random.Random(seed)
    bad = set(rng.sample(range(1, len(LINES)), 30))
    lines = LINES
    if seed % 3 == 2:  # a long modulus makes a product's pieces short
        lines = ["id,base,exponent\n", *(f"r{base},{base},1\n" for base, *_ in ROWS)]
    lines = [f"r{i + 1},x\n" if i in bad else line for i, line in enumerate(lines)]
    (here / "rows").mkdir()
    for part in range(4):
        text = "".join([lines[0], *lines[1 + 3000 * part : 3001 + 3000 * part]])
        (here / "rows" / f"{part}.csv").write_text(text)
    job = ["modexp", "--input", "rows", "--output", "answers", "--rejects", "rejects"]
    if seed % 3 == 2:
        job += ["--product", "--modulus", hex(LONG_MODULUS)]
        product = math.prod(i + 1 for i in range(1, len(LINES)) if i not in bad)
        expected = f"{product % LONG_MODULUS:#x}\n"
    else:
        job += ["--keep", "id"]
        cells = ["error" if i in bad else hex(power) for i, power in enumerate(powers, 1)]
        expected = "id,result\n" + "".join(f"r{i},{cell}\n" for i, cell in enumerate(cells, 2))
    engine(*job)
    assert (here / "answers").read_text() == expected
    rejects = (here / "rejects").read_text()
    (here / "answers").unlink(), (here / "rejects").unlink()

    starts = []
    while not (here / "answers").exists():
        ranks = rng.choice([1, 2, 3, 5]) if starts else 1
        kind = rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGUSR1])
        strike = f"{rng.choice([0, rng.randrange(ranks)])} {rng.randrange(3, 12)} {kind:d}"
        if not starts:  # one that is sure to come before the end
            kind, strike = signal.SIGKILL, f"0 {rng.randrange(5, 10)} {signal.SIGKILL:d}"
        strike = strike if len(starts) < 6 else None
        done = watched(
            *job, ranks=ranks if ranks > 1 else None, pace=PACE, strike=strike, status=None
        )
        assert kind == signal.SIGKILL or done.returncode in (0, 5), done.stderr
        starts.append(resumed_at(done))
    assert ((here / "answers").read_text(), (here / "rejects").read_text()) == (expected, rejects)
    assert len(starts) > 1, "nothing was struck"


def test_a_stop_keeps_its_rows_and_they_are_not_computed_again(rows, watched, answers):
    kept = stop(watched, *JOB)
    assert 0 < kept < len(ROWS) and not rows.with_name("answers").exists()
    done = engine(*JOB, "--verify", "all", "--kernel", "plain", ranks=2)
    assert (resumed_at(done), rows.with_name("answers").read_text()) == (kept, answers)
    assert f"12,000 rows, the last {len(ROWS) - kept:,} in" in done.stderr
    assert sorted(path.name for path in rows.parent.iterdir()) == ["answers", "rows.csv"]


def test_a_trivial_first_row_does_not_make_the_first_piece_long(rows, watched):
    rows.write_text("".join([LINES[0], "toy,2,0,3\n", *LINES[1:]]))
    assert 0 < stop(watched, *JOB) < 2000


def test_a_pipe_resumes_if_it_brings_the_same_rows(rows, watched, answers):
    job, text = ("modexp", "--input", "-", "--output", "answers"), rows.read_text()
    kept = stop(watched, *job, input=text)
    assert "input changed" in engine(*job, input=text.replace("r2,2,", "r2,3,"), status=2).stderr
    assert resumed_at(engine(*job, input=text)) == kept > 0
    assert rows.with_name("answers").read_text() == answers


def test_a_changed_input_or_command_is_refused_and_loses_nothing(rows, watched, answers):
    kept = stop(watched, *JOB)
    for flags in (["--decimal"], ["--keep", "id"], ["--product"]):
        assert "command" in engine(*JOB, *flags, status=2).stderr
    assert "unknown" in engine(*JOB, "--format", "none", status=2).stderr
    before = rows.stat()
    rows.write_text("".join(LINES).replace("r11999,11999", "r11999,11998"))
    os.utime(rows, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "the input changed" in engine(*JOB, status=2).stderr
    rows.write_text("".join(LINES))
    assert resumed_at(engine(*JOB)) == kept
    assert rows.with_name("answers").read_text() == answers


def test_a_blank_line_that_moves_the_rows_of_later_files_is_a_change(rows, watched):
    first = rows.with_name("first.csv")
    first.write_text("".join(LINES[:3]))
    job = ("modexp", "--input", first, *JOB[1:])
    stop(watched, *job)
    first.write_text("".join(LINES[:3]) + "\n")
    assert "the input changed" in engine(*job, status=2).stderr


@pytest.mark.parametrize("part", ["checkpoint", "answers"])
def test_damaged_work_is_done_again(part, rows, watched, answers):
    stop(watched, *JOB)
    os.truncate(f"answers.parts/{part}", 20)
    assert "is damaged" in engine(*JOB).stderr
    assert rows.with_name("answers").read_text() == answers


def test_a_job_goes_on_once_there_is_room(rows, watched, answers):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(answers) - 100,) * 2)

    assert "File too large" in watched(*JOB, pace=PACE, preexec_fn=limit, status=1).stderr
    assert resumed_at(engine(*JOB, ranks=3)) > 0
    assert rows.with_name("answers").read_text() == answers


@pytest.mark.parametrize("remedy", ["mend", "reject"])
def test_a_late_bad_row_costs_no_earlier_work(remedy, rows, watched, answers):
    rows.write_text("".join([*LINES, "last,x,1,7\n"]))
    assert "rows are kept" in watched(*JOB, pace=PACE, status=2).stderr
    if remedy == "mend":
        rows.write_text("".join([*LINES, "last,5,1,7\n"]))
    done = engine(*JOB, *["--rejects", "rejects"] * (remedy == "reject"))
    assert resumed_at(done) > 0
    assert rows.with_name("answers").read_text() == answers + {"mend": "0x5\n"}.get(
        remedy, "error\n"
    )


def test_a_wrong_result_discards_all_that_its_core_may_have_computed(rows, watched):
    stop(watched, *JOB)
    engine(*JOB, "--inject", "wrong:0", status=3)
    assert list(rows.parent.iterdir()) == [rows]
