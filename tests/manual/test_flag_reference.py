"""The list of flags in docs/reference.md is what the two programs say today."""

import re
import subprocess
import sys

import pytest
from support import ROOT, engine

from parexp.cli import build_app

PAGE = (ROOT / "docs" / "reference.md").read_text("utf-8")


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    """The page after the generator has filled in a copy whose flags were all removed."""
    copy = tmp_path_factory.mktemp("manual") / "reference.md"
    copy.write_text(re.sub(r"(?s)(<!-- flags.*?-->).*(<!-- /flags -->)", r"\1\2", PAGE), "utf-8")
    subprocess.run([sys.executable, ROOT / "scripts/docs/flag_reference.py", copy], check=True)
    return copy.read_text("utf-8")


def test_the_page_is_current(rewritten):
    assert rewritten == PAGE, "run `make docs`"


@pytest.mark.parametrize("command", ["kp", "plan", "bench", "check"])
def test_a_commands_own_and_shared_flags_are_those_of_its_help(rewritten, command):
    section = rewritten.split("### parexp-mpi\n")[1].split("### parexp\n")[0]
    listed = ["--help", "--version"]
    for heading, flags in re.findall(r"^\*\*(.*?)\*\*.*\n\n((?:- .*\n)+)", section, re.M):
        if re.search(rf"`{command}\b", heading):
            listed += re.findall(r"^- `(--[a-z-]+)", flags, re.M)
    in_help = re.findall(r"^  (--[a-z-]+)", engine(command, "--help").stdout, re.M)
    assert sorted(listed) == sorted(in_help)


def test_every_python_command_is_listed(rewritten):
    listed = re.findall(r"^\*\*`(\w+)", rewritten.split("### parexp\n")[1], re.M)
    assert listed == [command.callback.__name__ for command in build_app().registered_commands]
