"""scripts/make/step, which gives `make run` and `make test` one line per step."""

import os
import pty
import select
import subprocess

import pytest
from support import ROOT, run

OUTPUT = ["  cc a.c", "[  PASSED  ] 3 test(s).", "== 5 passed in 0.12s ==", "going on without x"]


def step(folder, status=0, lines=OUTPUT, **variables):
    command = ["sh", "-c", f'printf "%s\\n" "$@" >&2; exit {status}', "sh", *lines]
    return run(
        [ROOT / "scripts/make/step", folder / "new logs/a.log", "Testing 100%", *command],
        status=status,
        env={"CI": "", "V": ""} | variables,
    )


@pytest.mark.parametrize(("variables", "hidden"), [({}, 2), ({"CI": "1"}, 1), ({"V": "1"}, 0)])
def test_the_log_has_everything_and_the_screen_what_was_asked_for(tmp_path, variables, hidden):
    shown = step(tmp_path, **variables).stdout
    assert [line for line in OUTPUT if line in shown] == OUTPUT[hidden:]
    assert shown.splitlines()[-1].startswith("Testing 100%: done in")
    assert (tmp_path / "new logs/a.log").read_text().splitlines() == OUTPUT


@pytest.mark.parametrize(("ci", "first"), [("", "75"), ("true", "0")])
def test_a_failure_keeps_its_status_and_names_the_log(tmp_path, ci, first):
    said = step(tmp_path, 7, range(100), CI=ci).stderr.splitlines()
    assert (said[0], said[-2]) == (first, "99")
    assert "FAILED" in said[-1] and said[-1].endswith(str(tmp_path / "new logs/a.log"))


def test_a_terminal_sees_the_latest_progress_while_the_command_is_silent(tmp_path):
    """The command waits in the middle of a line until the terminal has shown the line before."""
    script = "echo '  cc a.c'; echo '  cc b.c'; printf 'going on'; read -r _; echo ' without x'"
    ours, theirs = pty.openpty()
    command = [ROOT / "scripts/make/step", tmp_path / "log", "Building", "sh", "-c", script]
    environment = os.environ | {"V": ""}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=theirs, env=environment
    ) as process:

        def wait_for(words):
            shown = b""
            while words not in shown:
                assert select.select([ours], [], [], 60)[0] and len(shown) < 2000, shown
                shown += os.read(ours, 1000)

        wait_for(b" s, cc b.c")
        process.stdin.close()
        wait_for(b"  going on without x\r\n")
    os.close(ours)
    os.close(theirs)
