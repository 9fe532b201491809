"""The values of sweep and site files: numbers, lists, ranges, names and durations.

Each function raises ValueError with the cause and the remedy.
"""

import itertools
import math
import re
from collections.abc import Collection, Sequence
from typing import Any

from parexp.sweep.settings import suggestion

MAX_VALUES = 4096
CORES = "cores"
# What C's strtod reads.
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_REAL = rf"[+-]?(?:0x[0-9a-f]+(?:\.[0-9a-f]*)?(?:p[+-]?[0-9]+)?|{_DECIMAL})"


def listed(value: object) -> Sequence[Any]:
    """A list as it is, and any other value as a list of one."""
    return value if isinstance(value, list | tuple | range) else [value]


def items(value: object) -> list[str]:
    """A value, a list, or text with commas, as a list of words."""
    words = [word.strip() for word in ",".join(map(str, listed(value))).split(",") if word.strip()]
    if not words:
        raise ValueError("the list is empty. Give a value, or leave the key out")
    return list(dict.fromkeys(words))


def integer(value: object, low: int, high: int) -> int:
    """A decimal or 0x number within its limits; `010` is ten."""
    word = str(value).strip().lower()
    if not re.fullmatch(r"[+-]?([0-9]{1,40}|0x[0-9a-f]{1,40})", word):
        raise ValueError(f"{str(value)[:40]!r} is not a whole number. Write it like 8 or 0x8")
    number = int(word, 16 if "x" in word else 10)
    if not low <= number <= high:
        raise ValueError(f"{number} is out of range. Give {low} to {high}")
    return number


def _span(word: str, low: int, high: int) -> list[int]:
    """`8`, `1..8`, or `1..8:x2` for 1, 2, 4, 8. A range always holds its end."""
    if ".." not in word:
        if dashed := re.fullmatch(r"(\d+) *[-–:] *(\d+)", word):
            raise ValueError(f'write the range {word!r} as "{dashed[1]}..{dashed[2]}"')
        return [integer(word, low, high)]
    ends, _, step = word.partition(":")
    first, last = (integer(end, low, high) for end in ends.split("..", 1))
    if first > last:
        raise ValueError(f"the range {word!r} is empty. Put the smaller number first")
    if not step.startswith("x"):
        return [*range(first, last, integer(step or 1, 1, high))[: MAX_VALUES + 1], last]
    factor, values = integer(step[1:], 2, high), [first]
    while values[-1] < last:
        values.append(min(last, max(1, values[-1] * factor)))
    return values


def integers(value: object, low: int, high: int) -> tuple[int, ...]:
    """Numbers and ranges, sorted, each once."""
    if grouped := re.search(r"\b([0-9]{1,3}),(0[0-9][0-9])\b", str(value)):
        raise ValueError(f"{grouped[0]!r} would be two numbers. Write {grouped[1]}{grouped[2]}")
    found: set[int] = set()
    for word in items(value):
        found.update(_span(word, low, high))
        if len(found) > MAX_VALUES:
            raise ValueError(f'more than {MAX_VALUES} values. Take steps, as in "1..8192:x2"')
    return tuple(sorted(found))


def partitions(value: object, low: int, high: int) -> list[list[int]]:
    """One list of rising cuts or, from a list of lists, several."""
    parts = listed(value)
    several = bool(parts) and all(isinstance(part, list | tuple) for part in parts)
    found: list[list[int]] = []
    for partition in parts if several else [parts]:
        words = ",".join(map(str, partition)).split(",")
        cuts = [integer(word, low, high) for word in words]
        if any(later <= cut for cut, later in itertools.pairwise(cuts)):
            raise ValueError(
                "the cuts must rise. Write [600, 900], or [[600, 900], [500]] for two partitions"
            )
        found += [cuts] * (cuts not in found)
    return found


def counts(value: object, high: int, cores: int) -> tuple[int, ...]:
    """As `integers`, where the word `cores` stands for a number. `4..cores` is never empty."""
    words = []
    for word in items(value):
        first = word.partition("..")[0].strip()
        floor = int(first) if first.isdecimal() else 1
        words.append(word.lower().replace(CORES, str(max(floor, min(cores, high)))))
    return integers(words, 1, high)


def choice(value: object, valid: Collection[str]) -> str:
    """One of the valid names, given in any letter case."""
    word = str(value).strip()
    for name in valid:
        if name.lower() == word.lower():
            return name
    raise ValueError(f"{word[:80]!r} is not known. {suggestion(word, valid)}")


def _float(word: str) -> float:
    return float.fromhex(word) if "x" in word.lower() else float(word)


def real(value: object, low: float, high: float) -> float:
    """A number within its limits, in the engine's forms: 0.25, 2.5e-1, 1/4 or 25%."""
    word = str(value).strip()
    found = re.fullmatch(rf"({_REAL})(?: */ *({_REAL})| *(%))?", word, re.IGNORECASE)
    if not found:
        raise ValueError(f'{word[:40]!r} is not a number. Write it like 0.25, "1/4" or "25%"')
    try:
        number = _float(found[1]) / (100 if found[3] else _float(found[2] or "1"))
    except ArithmeticError:
        number = math.nan
    if not low <= number <= high:
        raise ValueError(f"{word[:40]} is out of range. Give {low:.10g} to {high:.10g}")
    return number


def densities(value: object) -> list[str]:
    """Shares, kept as they were written, since they name folders."""
    words = [word.replace(" ", "") if re.search("[/%]", word) else word for word in items(value)]
    for word in words:
        try:
            real(word, 1e-6, 1)
        except ValueError:
            raise ValueError(
                f'{word[:40]!r} is no share from 0.000001 to 1. Write 0.25, "1/4" or "25%"'
            ) from None
    return words


def boolean(value: object) -> bool:
    """TOML's true and false, or a word or digit for one of them."""
    word = str(value).strip().lower()
    for meaning, words in ((True, "true t yes y on 1 1.0"), (False, "false f no n off 0 0.0")):
        if word in words.split():
            return meaning
    raise ValueError(f"{str(value)[:40]!r} is neither true nor false")


def slurm_minutes(value: object) -> int:
    """A time in one of sbatch's forms, rounded up to minutes."""
    found = re.fullmatch(r"(?:(\d{1,4})-)?(\d{1,6}(?::\d{1,2}){0,2})", str(value).strip())
    if found:
        parts = [int(part) for part in found[2].split(":")]
        units = (3600, 60, 1) if found[1] or len(parts) == 3 else (60, 1)
        seconds = sum(part * unit for part, unit in zip(parts, units, strict=False))
        seconds += 86400 * int(found[1] or 0)
        if seconds > 0:
            return -(-seconds // 60)
    raise ValueError(f'{str(value)[:40]!r} is no time. Write minutes, "HH:MM:SS" or "D-HH:MM:SS"')


def text(value: object) -> str:
    """One line of text. It reaches scripts and command lines quoted, as one word."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"{str(value)[:40]!r} is not text. Put one value in quotes")
    if not str(value).isprintable():
        raise ValueError(f"{str(value)[:40]!r} holds a line break or control character. Remove it")
    return str(value)
