"""Help, listings, flags and exit statuses of parexp-mpi."""

import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from support import MPI_ENVIRONMENT, ROOT, engine, mpirun, on_mpich

import parexp
from parexp import paths

COMMANDS = ["modexp", "kp", "modmul", "plan", "bench", "count", "nodes", "check", "list"]
POWER = "modexp --base 4 --exponent 13 --modulus 497"


def messages(done):
    return [line for line in done.stderr.splitlines() if line.startswith("parexp-mpi: ")]


def test_the_overview_names_every_command():
    listed = re.findall(r"^  (\w+) +[A-Z]", engine("--help").stdout, re.M)
    assert sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_uses_known_flags(command):
    page = engine(command, "--help").stdout
    flags, example = page.split("Example:")
    assert f"parexp-mpi {command}" in example
    assert set(re.findall(r"--[a-z-]+", example)) <= set(re.findall(r"^  (--[a-z-]+)", flags, re.M))
    assert max(map(len, page.splitlines())) <= 100
    assert engine("help", command).stdout == engine(command, "-h").stdout == page
    assert engine(command, "--version").stdout == f"parexp-mpi {parexp.__version__}\n"


def test_the_versions_agree():
    assert f'version = "{parexp.__version__}"' in (ROOT / "pyproject.toml").read_text()
    assert f"\nversion: {parexp.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_list_has_the_same_names_as_text_and_as_json():
    listing = json.loads(engine("list", "--json").stdout)
    assert list(listing) == ["schedules", "recodings", "kernels", "coords", "curves", "peers"]
    names = [entry["name"] for entries in listing.values() for entry in entries]
    assert names == re.findall(r"^  (\S+)", engine("list").stdout, re.M)
    assert {"balanced", "wnaf", "bipartite", "jacobian", "gmp", "cuts", "pippenger"} <= set(names)
    curve = next(entry for entry in listing["curves"] if "K-163" in entry["aliases"])
    assert (curve["name"], curve["field"], curve["bits"]) == ("sect163k1", "binary", 163)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "a command must come first"),
        ("modxp", "the nearest is modexp"),
        ("modexp --base 4 --exponent 13", "--modulus is missing"),
        ("modexp --base 4 --exp 13", "the nearest is --exponent"),
        ("modexp --base --exponent 13", "--base needs a value"),
        ("modexp 4 13 497", "belongs to no flag"),
        (f"{POWER} --base 5", "--base is given twice"),
        (f"{POWER} --decimal=yes", "--decimal takes no value"),
        (f"{POWER} --schedule balansed", "balanced"),
        (f"{POWER} --schedule serial,balanced", "--schedule takes one value"),
        (f"{POWER} --recoding naf", "naf"),
        (
            f"{POWER} --window 99",
            "--window: '99' does not fit here; give a whole number from 1 to 12",
        ),
        (f"{POWER} --threads 0", "--threads"),
        (f"{POWER} --formulas quick", "tuned or generic"),
        (f"{POWER} --input rows.csv", "both give the whole request"),
        ("modexp --base 4 --exponent 13 --modulus 0", "--modulus: "),
        ("modexp --base 4 --exponent -1 --modulus 6", "--exponent: .*inverse"),
        ("modexp --input absent.csv", "absent.csv: cannot be opened"),
        ("kp --curve secp256r2 --scalar 1", "--curve: .*secp256r1"),
        ("kp --curve absent.json --scalar 1", "absent.json: cannot be opened"),
        ("kp --curve P-256 --scalar 1 --point 1,2", "--point: .*curve"),
        ("kp --curve P-256 --scalar 1 --point 1,2,3", "two coordinates"),
        ("kp --curve P-256 --scalar 1 --point 041", "not a point"),
        ("plan", "exactly one of --bits"),
        ("plan --bits 1048577", "from 1 to 1048576"),
        ("plan --bits 64 --phi 1,14", "decimal point"),
        ("plan --bits 64 --phi nan", "--phi"),
        ("plan --bits 64 --density 1/0", "--density"),
        ("bench", "the workload is missing"),
        ("bench rsa", "unknown workload"),
        ("bench modexp --bits 64, 128", "belongs to no flag"),
        ("bench modexp --bits 64,,128", "empty item"),
        ("bench modexp --bits 2,048", "a number such as 2,048"),
        ("bench modexp --ranks 4..2", "--ranks"),
        ("bench modexp --bits 1..1000000", "limit of 4096 values"),
        ("bench modexp --ranks 1..4096 --threads 1..64", "limit of 65536 methods"),
        ("bench modexp --precision 5", "--precision"),
        ("bench modexp --curve P-256", "--curve is for kp"),
        ("bench kp --bits 256", "random:BITS"),
        ("count modmul", "modexp or kp"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(line, cause, tmp_path):
    done = engine(*shlex.split(line), status=2, cwd=tmp_path)
    assert re.fullmatch(f"parexp-mpi: .*{cause}.*\n", done.stderr)
    assert not done.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ["modexp --bass 4", f"{POWER} --recoding naf", "count modmul"])
def test_every_rank_exits_alike_and_one_speaks(line):
    done = mpirun(3, "sh", "-c", '"$@"; echo status $?', "sh", paths.engine(), *line.split())
    assert done.stdout == "status 2\n" * 3
    assert len(messages(done)) == 1


def test_help_is_printed_once_under_a_launcher():
    assert engine("--help", ranks=2).stdout == engine("--help").stdout


@pytest.mark.parametrize("line", [POWER, "list", "--help"])
def test_a_failed_write_is_a_failure(line):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([paths.engine(), *line.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"cannot write to standard output" in done.stderr


def test_plans_go_to_standard_error_and_only_when_asked():
    assert engine(*POWER.split()).stderr == ""
    done = engine(*POWER.split(), "--verbose", "--schedule=Serial")
    assert done.stdout == f"{pow(4, 13, 497):#x}\n"
    assert "serial" in done.stderr


def test_a_plan_reads_as_text_and_takes_shares_in_any_form():
    assert re.search(r"paper ranks +8,", engine("plan", "--bits", 1024, "--phi", 1.14).stdout)
    for share in ("0.25", "1/4", "25%"):
        done = engine("plan", "--curve", "p-256", "--phi", 1.5, "--density", share, "--json")
        assert json.loads(done.stdout)["density"] == 0.25


def test_count_crosses_its_lists_without_a_launcher():
    line = "count modexp --bits 64,64 --schedule balanced --recoding binary,naf --ranks 2..3,40"
    done = engine(*line.split(), "--kernel", "plain", "--phi", 1, "--rounds", 1)
    header, *rows = (line.split(",") for line in done.stdout.splitlines())
    critical = [row for row in rows if row[header.index("rank")] == "critical"]
    assert [row[header.index("ranks")] for row in critical] == ["2", "3", "40"]
    assert len(messages(done)) == 1
    assert "and 2 like it" in done.stderr


def test_the_closing_table_names_baselines_and_fits_a_wide_terminal(tmp_path):
    done = engine("bench", "kp", "--batch", "1,2", "--rounds", 7, "--out", tmp_path)
    single, batched = done.stdout.split("kp, secp256r1, batches of 2: 7 rounds")
    assert re.search(r"vs serial +vs \w+ +chain +timing", single)
    assert re.search(r"^\* .* 1x1 +1 +[\d.]+ [mu]s +[\d.]+% .*% +measured$", single, re.M)
    assert "per sec" in batched
    assert "parexp is not constant-time" in batched
    assert max(map(len, done.stdout.splitlines())) <= 125
    assert "\r" not in done.stderr


def test_the_table_of_products_labels_its_model(tmp_path):
    line = "bench modmul --bits 128 --kernel bipartite --threads 2 --rounds 7 --out"
    table = engine(*line.split(), tmp_path).stdout
    assert re.search(r"bipartite +1x2 +2 .*% +[\d.]+x +(measured|oversubscribed)", table)
    assert "counted critical path, not a measurement" in table
    assert "crossover" in table


@pytest.mark.parametrize("launcher", [[], ["mpirun", "-n", "1"]])
def test_progress_shows_on_a_terminal(launcher, tmp_path):
    if launcher and on_mpich():
        pytest.skip("a rank cannot see the terminal behind MPICH's launcher")
    screen, terminal = pty.openpty()
    line = ["bench", "modexp", "--bits", "128", "--rounds", "3", "--out", tmp_path]
    subprocess.run(
        [*launcher, paths.engine(), *line],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env={**os.environ, **MPI_ENVIRONMENT},
        check=True,
        timeout=60,
    )
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"\r\[[# ]+\] +\d+% modexp 128", shown)
