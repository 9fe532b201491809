"""Rewrites the list of flags in docs/reference.md from the two programs' help: `make docs`."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import typer

from parexp import paths
from parexp.cli import build_app

BEGIN = "<!-- flags: written by `make docs` -->"
END = "<!-- /flags -->"
IN_EVERY_COMMAND = ("--help", "--version")


class Command(NamedTuple):
    usage: str  # its name, and then its operands
    summary: str
    flags: dict[str, str]  # each one's meaning by its spelling, as in `--bits N`


def one_line(text: str) -> str:
    return " ".join(text.split())


def engine_help(*command: str) -> str:
    return subprocess.check_output([paths.engine(), *command, "--help"], text=True)


def engine_commands() -> Iterator[Command]:
    """Reads the layout that src/engine/cli/help.c prints."""
    for name in re.findall(r"^  (\w+) +[A-Z]", engine_help(), re.MULTILINE):
        usage, summary, table, _example = engine_help(name).split("\n\n")
        rows = re.findall(r"^  (--\S+(?: [A-Z,.]+)?) +(.*(?:\n {3,}.*)*)", table, re.MULTILINE)
        operand = usage.split()[3]
        yield Command(f"{name} {operand}" if operand[0].isalpha() else name, summary, dict(rows))


def python_flag(option: Any) -> tuple[str, str]:
    spelling, meaning = option.opts[0], one_line(option.help or "").removesuffix(".")
    if not option.is_flag:
        spelling += " " + (option.metavar or "VALUE")
        if option.default:
            meaning += f" (default {option.default})"
    return spelling, re.sub(r"^[A-Z](?=[a-z ])", lambda first: first[0].lower(), meaning)


def python_commands() -> Iterator[Command]:
    group: Any = typer.main.get_command(build_app())
    for name, command in group.commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        flags = dict(python_flag(each) for each in command.params if each not in arguments)
        usage = " ".join([name, *(each.metavar or each.name.upper() for each in arguments)])
        yield Command(usage, command.help.split("\n\n")[0], flags)


def program_section(program: str, commands: list[Command]) -> Iterator[str]:
    """Each command with its own flags, and then each flag that several share, once."""
    takers: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for usage, _, flags in commands:
        for flag in (flag for flag in flags if flag not in IN_EVERY_COMMAND):
            takers[f"- `{flag}`: {one_line(flags[flag])}"] += (usage.split()[0],)

    def paragraph(opening: str, *names: str) -> str:
        return "\n".join([opening, "", *(item for item in takers if takers[item] == names)]).strip()

    yield f"### {program}"
    for usage, summary, _ in commands:
        yield paragraph(f"**`{usage}`**: {one_line(summary)}", usage.split()[0])
    shared = dict.fromkeys(names for names in takers.values() if len(names) > 1)
    for names in sorted(shared, key=len, reverse=True):
        yield paragraph(f"**Shared by `{'`, `'.join(names)}`:**", *names)


def with_current_flags(page: str) -> str:
    before, rest = page.split(BEGIN)
    _, after = rest.split(END)
    blocks = [
        *program_section("parexp-mpi", list(engine_commands())),
        *program_section("parexp", list(python_commands())),
    ]
    return "\n\n".join([before + BEGIN, *blocks, END + after])


if __name__ == "__main__":
    reference = Path(sys.argv[1])
    reference.write_text(with_current_flags(reference.read_text("utf-8")), "utf-8")
