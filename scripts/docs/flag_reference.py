"""Rewrites the list of flags in docs/reference.md from the two programs' help: `make docs`."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from parexp import paths
from parexp.cli import build_app

BEGIN = "<!-- flags: written by `make docs` -->"
END = "<!-- /flags -->"
IN_EVERY_COMMAND = ("--help", "--version")


@dataclass(frozen=True)
class Flag:
    spelling: str  # with the name of its value, as in `--bits N`
    meaning: str


@dataclass(frozen=True)
class Command:
    name: str
    operands: str
    summary: str
    flags: list[Flag]


def one_line(text: str) -> str:
    return " ".join(text.split())


def engine_help(*command: str) -> str:
    return subprocess.check_output([paths.engine(), *command, "--help"], text=True)


def engine_commands() -> Iterator[Command]:
    """Reads the layout that src/engine/cli/help.c prints."""
    for name in re.findall(r"^  (\w+) +[A-Z]", engine_help(), re.MULTILINE):
        usage, summary, table, _example = engine_help(name).split("\n\n")
        rows = re.findall(r"^  (--\S+(?: [A-Z,]+)?) +(.*(?:\n {3,}.*)*)", table, re.MULTILINE)
        operand = usage.split()[3]
        yield Command(
            name,
            operand if operand[0].isalpha() else "",
            one_line(summary),
            [Flag(flag, one_line(text)) for flag, text in rows if flag not in IN_EVERY_COMMAND],
        )


def python_flag(option: Any) -> Flag:
    spelling, meaning = option.opts[0], one_line(option.help or "").removesuffix(".")
    if not option.is_flag:
        spelling += " " + (option.metavar or "VALUE")
        if option.default:
            meaning += f" (default {option.default})"
    return Flag(spelling, re.sub(r"^[A-Z](?=[a-z ])", lambda first: first[0].lower(), meaning))


def python_commands() -> Iterator[Command]:
    group: Any = typer.main.get_command(build_app())
    for name, command in group.commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each not in arguments]
        yield Command(
            name,
            " ".join(each.metavar or each.name.upper() for each in arguments),
            one_line(command.help.split("\n\n")[0]),
            [python_flag(each) for each in options if each.opts[0] not in IN_EVERY_COMMAND],
        )


def paragraph(opening: str, flags: list[Flag]) -> str:
    items = "\n".join(f"- `{flag.spelling}`: {flag.meaning}" for flag in flags)
    return f"{opening}\n\n{items}".rstrip()


def program_section(program: str, commands: list[Command]) -> Iterator[str]:
    """Each command with its own flags, and then each flag that several share, once."""
    takers: dict[Flag, list[str]] = defaultdict(list)
    for command in commands:
        for flag in command.flags:
            takers[flag].append(command.name)
    flags_of: dict[tuple[str, ...], list[Flag]] = defaultdict(list)
    for flag, names in takers.items():
        flags_of[tuple(names)].append(flag)

    yield f"### {program}"
    for command in commands:
        usage = f"{command.name} {command.operands}".strip()
        yield paragraph(f"**`{usage}`**: {command.summary}", flags_of.pop((command.name,), []))
    for sharers in sorted(flags_of, key=len, reverse=True):
        listed = ", ".join(f"`{name}`" for name in sharers)
        yield paragraph(f"**Shared by {listed}:**", flags_of[sharers])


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
