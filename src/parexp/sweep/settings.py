"""Reading a TOML file however it was saved, and checking its keys against a model."""

import difflib
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from parexp.errors import InputError
from parexp.text import decode

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_FILE_BYTES = 1 << 20
_CURLY_QUOTES = "\u201c\u201d\u2018\u2019"


class Settings(BaseModel):
    """A table of a sweep or site file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=Settings)
Source = str | Path | Mapping[str, Any]


@dataclass(frozen=True)
class Origin:
    """Where a table came from, for messages."""

    name: str
    text: str = ""
    folder: Path = Path()  # what relative paths start from
    first_line: int = 1

    def error(self, key: str, problem: str) -> InputError:
        """Names the key's line: the first at or after `first_line`, or else the first of all."""
        pattern = re.compile(rf"\s*[\[\"']*{re.escape(key).replace('_', '[-_]')}\b", re.IGNORECASE)
        lines = [n for n, line in enumerate(self.text.split("\n"), 1) if pattern.match(line)]
        lines = [n for n in lines if n >= self.first_line] or lines
        place = f"{self.name}, line {lines[0]}" if lines else self.name
        return InputError(f"{place}: {problem}")


def suggestion(word: str, valid: Collection[str]) -> str:
    """The nearest valid word, or all of them if none is near."""
    near = difflib.get_close_matches(word.lower(), list(valid), n=1, cutoff=0.55)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(valid)}"


def _syntax_error(path: Path, text: str, error: Exception) -> InputError:
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    remedy = 'Write `key = value`, with text and ranges in quotes: ranks = "1..8"'
    if any(quote in line for quote in _CURLY_QUOTES):
        remedy = 'Replace the curly quotes with straight ones (")'
    elif "overwrite" in str(error):
        remedy = "Give each key once"
    shown = f" in {line[:80]!r}" if line else ""
    return InputError(f"{path}: not valid TOML: {error}{shown}. {remedy}")


def read_table(source: Source, name: str = "") -> tuple[dict[str, Any], Origin]:
    """A TOML file in UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends, or a named dict."""
    if isinstance(source, Mapping):
        return dict(source), Origin(name)
    path = Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than 1 MiB, so it is no sweep or site file")
    text = decode(data).replace("\0", "")  # the zero bytes of UTF-16 without a byte-order mark
    text = re.sub(r"\r*\n|\r", "\n", text).replace("\u00a0", " ").rstrip("\x1a")
    try:
        return tomllib.loads(text), Origin(str(path), text, path.parent)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(path, text, error) from None


def normal_keys(table: Mapping[str, Any], valid: Collection[str], origin: Origin) -> dict[str, Any]:
    """The table with `Exponent-Bits` spelled `exponent_bits`. Refuses keys that are not valid."""
    normal: dict[str, Any] = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name not in valid:
            raise origin.error(key, f"unknown key {key[:80]!r}. {suggestion(name, valid)}")
        if name in normal:
            raise origin.error(key, f"{name} is given twice. Keep one")
        normal[name] = value
    return normal


def validated(model: type[Model], table: Mapping[str, Any], origin: Origin) -> Model:
    """The table as a model, or an InputError about its first fault."""
    try:
        return model.model_validate(normal_keys(table, model.model_fields, origin))
    except ValidationError as error:
        fault = error.errors()[0]
    key = str(fault["loc"][0]) if fault["loc"] else "workload"
    if fault["type"] == "missing":
        raise InputError(f'{origin.name}: {key} is missing. Add a line like {key} = "modexp"')
    problem = str(fault.get("ctx", {}).get("error", "this kind of value does not fit here"))
    if not fault["loc"]:
        raise origin.error(problem.split()[0], problem)
    raise origin.error(key, f"{key}: {problem}")
