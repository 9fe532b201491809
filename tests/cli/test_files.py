"""--output, @FILE and standard input: no answer and no file is lost."""

import json
import os
import resource
import stat
import subprocess

import pytest
from support import engine, mpirun, run

from parexp import paths

ROWS = [(base, 65537 + base, 2**89 - 1) for base in range(2, 1002)]
REQUESTS = "base,exponent,modulus\n" + "".join(f"{b},{e},{m}\n" for b, e, m in ROWS)
ANSWERS = "".join(f"{pow(*row):#x}\n" for row in ROWS)
POWER = ("modexp", "--base", 4, "--exponent", 13, "--modulus", 497, "--decimal")
JOB = ("modexp", "--input", "requests.csv", "--output")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "requests.csv").write_text(REQUESTS)
    return tmp_path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("ranks", [None, 3])
def test_the_answers_go_to_the_file_alone(ranks, folder):
    assert engine(*JOB, "answers", ranks=ranks).stdout == ""
    assert (folder / "answers").read_text() == ANSWERS
    assert names(folder) == ["answers", "requests.csv"]


@pytest.mark.parametrize(
    ("line", "rows", "answer"),
    [
        ("modexp --modulus 497 --product", "base,exponent\n4,13\n3,2", 445 * 9 % 497),
        ("modmul --modulus 497", "a,b\n30,40", 1200 % 497),
        ("kp --curve BN254", "scalar\n1", "1,2"),
        ("kp --curve BN254 --sum", "scalar\n3\n-2", "1,2"),
    ],
)
def test_every_operation_takes_an_output(line, rows, answer, folder):
    engine(*line.split(), "--input", "-", "--decimal", "--output", "answers", input=rows)
    assert (folder / "answers").read_text() == f"{answer}\n"


def test_a_failed_write_fails_under_a_launcher(folder):
    done = engine(*JOB, "/dev/full", ranks=2, status=1)
    assert done.stderr.count("cannot write to /dev/full (No space left") == 1


@pytest.mark.parametrize(("room", "status"), [(0, 2), (5000, 1), (len(ANSWERS) - 1, 1)])
def test_a_file_without_room_leaves_the_earlier_one(room, status, folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    (folder / "answers").write_text("earlier")
    done = engine(*JOB, "answers", preexec_fn=limit, status=status)
    assert "cannot write to answers (File too large)" in done.stderr
    assert (folder / "answers").read_text() == "earlier"
    assert names(folder) == ["answers", "requests.csv"]


def test_bad_input_leaves_no_file(folder):
    (folder / "requests.csv").write_text(REQUESTS + "x,1,1")
    engine(*JOB, "answers", status=2)
    assert names(folder) == ["requests.csv"]


@pytest.mark.parametrize(
    "path", ["absent/answers", ".", "new/", "requests.csv/a", "loop", "x" * 5000]
)
def test_an_unwritable_file_is_refused_before_the_input_is_read(path, folder):
    (folder / "loop").symlink_to("loop")
    done = engine("modexp", "--input", "absent.csv", "--output", path, status=2)
    assert done.stderr.startswith("parexp-mpi: cannot write to ")
    assert names(folder) == ["loop", "requests.csv"]


def test_a_read_only_file_is_not_replaced(folder):
    (folder / "answers").write_text("earlier")
    (folder / "answers").chmod(0o444)
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = run([*plain_user, paths.engine(), *JOB, "answers"], status=2)
    assert "Permission denied" in done.stderr
    assert (folder / "answers").read_text() == "earlier"


@pytest.mark.parametrize(
    "source", ["--input requests.csv", "--input link", "--input -", "--base @link"]
)
def test_an_input_is_never_replaced(source, folder):
    (folder / "link").symlink_to("requests.csv")
    with (folder / "requests.csv").open() as rows:
        done = engine("modexp", *source.split(), "--output", "./requests.csv", stdin=rows, status=2)
    assert "--output would replace it" in done.stderr
    assert (folder / "requests.csv").read_text() == REQUESTS


def test_links_are_followed_and_a_private_file_stays_private(folder):
    (folder / "scratch").mkdir()
    (folder / "scratch" / "latest").symlink_to("run-1")
    (folder / "answers").symlink_to(folder / "scratch" / "latest")
    real = folder / "scratch" / "run-1"
    engine(*POWER, "--output", "answers")
    assert real.read_text() == "445\n"
    real.chmod(0o640)
    engine(*JOB, "answers")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (ANSWERS, 0o640)
    assert (folder / "answers").is_symlink()
    assert names(folder / "scratch") == ["latest", "run-1"]


@pytest.mark.parametrize("way", ["- >>", "/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"])
def test_an_inherited_file_is_added_to(way, folder):
    (folder / "log").write_text("earlier\n")
    run(["sh", "-c", f'"$@" --output {way}log', "sh", paths.engine(), *POWER])
    assert (folder / "log").read_text() == "earlier\n445\n"


def test_a_named_pipe_stays_one(folder):
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE, text=True) as reader:
        engine(*POWER, "--output", "pipe")
        assert reader.stdout.read() == "445\n"
    assert (folder / "pipe").is_fifo()


@pytest.fixture
def waiting_job(folder):
    """A job that has claimed `answers`, and waits for its input."""
    os.mkfifo("pipe")
    command = [paths.engine(), "modexp", "--input", "pipe", "--output", "answers"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        with (folder / "pipe").open("w") as rows:  # returns once the job reads
            yield job, rows
        job.kill()


def test_a_second_job_on_one_file_is_refused(waiting_job, folder):
    job, rows = waiting_job
    assert "another job is writing" in engine(*POWER, "--output", "answers", status=2).stderr
    assert not (folder / "answers").exists()
    rows.write(REQUESTS)
    rows.close()
    assert job.wait() == 0
    assert (folder / "answers").read_text() == ANSWERS


def test_a_killed_job_leaves_no_file_and_blocks_no_other(waiting_job, folder):
    job, _ = waiting_job
    job.kill()
    job.wait()
    assert names(folder) == ["answers.parts", "pipe", "requests.csv"]
    engine(*JOB, "answers")
    assert (folder / "answers").read_text() == ANSWERS
    assert names(folder) == ["answers", "pipe", "requests.csv"]


def test_a_job_never_puts_the_draft_of_another_in_place(waiting_job, folder):
    job, rows = waiting_job
    (folder / "other").write_text("half")
    (folder / "other").replace(folder / "answers.parts" / "answers")
    rows.write(REQUESTS)
    rows.close()
    assert job.wait() == 1
    assert "another job took it over" in job.stderr.read()
    assert not (folder / "answers").exists()


P, Q = 2**61 - 1, 2**89 - 1


@pytest.mark.parametrize(
    "contents",
    [
        f"{P},{Q}".encode(),
        f"{P}\n{Q}\n".encode(),
        f"# the key\n\n{P},  # p\n\n{Q}\n\n".encode(),
        f"{P}\r\n{Q:#x}\r\n".encode("utf-16"),
        f"{P}\n{str(Q)[:20]}\\\n{str(Q)[20:]}\n".encode(),
    ],
    ids=range(5),
)
def test_numbers_and_lists_come_from_files(contents, folder):
    (folder / "factors").write_bytes(contents)
    (folder / "modulus").write_text(f"{P * Q}\n")
    line = "modexp --base 3 --exponent @- --modulus=@modulus --factors @factors --decimal"
    assert engine(*line.split(), input="65537\n").stdout == f"{pow(3, 65537, P * Q)}\n"


def test_every_rank_gets_a_list_that_only_rank_0_can_read(folder):
    (folder / "bits").write_text("64\n96\n")
    line = "bench modexp --bits @../bits --schedule uniform --ranks 2 --rounds 2 --out results"
    (folder / "0").mkdir()
    (folder / "apart" / "1").mkdir(parents=True)
    words = [paths.engine(), *line.split()]
    mpirun(1, "-wdir", folder / "0", *words, ":", "-n", 1, "-wdir", folder / "apart" / "1", *words)
    assert len(json.loads((folder / "0/results/manifest.json").read_text())["cases"]) == 2


def test_a_path_may_start_with_an_at_sign(folder):
    (folder / "requests.csv").rename("@in")
    engine("modexp", "--input", "@in", "--output", "@out")
    assert (folder / "@out").read_text() == ANSWERS


@pytest.mark.parametrize(
    ("flag", "contents", "cause"),
    [
        ("--exponent", None, "--exponent @value: cannot be opened"),
        ("--exponent", "# none\n", "--exponent @value: it is empty"),
        ("--exponent", "12\n34\n", "may be several numbers"),
        ("--exponent 3 --window", "2\n3\n", "takes one value"),
        ("--exponent 3 --factors", "7,,71\n", "empty item"),
    ],
)
def test_a_bad_value_file_is_refused_once(flag, contents, cause, folder):
    if contents:
        (folder / "value").write_text(contents)
    line = f"modexp --base 4 --modulus 497 {flag} @value"
    assert engine(*line.split(), ranks=2, status=2).stderr.count(cause) == 1


@pytest.mark.parametrize(
    "line",
    [
        "modexp --input -",
        "modexp --input /dev/stdin",
        "modexp --input /dev/fd/0",
        "modexp --base 4 --modulus 497 --exponent @-",
        "kp --scalar 1 --curve-file -",
        "kp --scalar 1 --curve /dev/stdin",
    ],
)
def test_standard_input_is_refused_under_the_launcher_of_open_mpi_5(line):
    done = engine(*line.split(), input=REQUESTS, env={"PRTE_LAUNCHED": "1"}, status=2)
    assert "save the text in a file" in done.stderr


def test_a_file_that_a_rank_opened_as_its_standard_input_is_safe(folder):
    with (folder / "requests.csv").open() as rows:
        done = engine("modexp", "--input", "-", stdin=rows, env={"PRTE_LAUNCHED": "1"})
    assert done.stdout == ANSWERS


def test_standard_input_reaches_rank_0_in_any_locale_or_is_refused():
    refused = "PRTE_LAUNCHED" in mpirun(1, "env").stdout
    done = mpirun(
        *(2, paths.engine(), "modexp", "--input", "-", "--decimal"),
        input="base,exponent,modulus\n4,13,497\n",
        env={"LC_ALL": "tr_TR.UTF-8"},
        status=2 if refused else 0,
    )
    assert done.stdout == ("" if refused else "445\n")
