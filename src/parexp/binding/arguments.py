"""A caller's arguments as plain, checked values."""

import operator
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from parexp.binding import native
from parexp.errors import InputError

_LARGEST_COUNT = 2**31 - 1


def integer(value: Any, name: str) -> int:
    """A Python, gmpy2 or NumPy integer."""
    try:
        return int(operator.index(value))
    except TypeError:
        raise InputError(
            f"the {name} must be an integer, not {type(value).__name__}; convert it with int()"
        ) from None


def count(value: Any, name: str) -> int:
    """A positive C int, or 0 for None. The library refuses what is past its own limits."""
    if value is None or (isinstance(value, str) and value == "auto"):
        return 0
    if (number := integer(value, name)) < 1:
        raise InputError(f"{name} must be at least 1; leave it out for the default")
    return min(number, _LARGEST_COUNT)


def real(value: Any, name: str, *, zero_allowed: bool = False) -> float:
    """A positive number, or 0 for None."""
    if value is None:
        return 0.0
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number such as 0.5") from None
    if not (number > 0 or (zero_allowed and number == 0)):
        raise InputError(f"{name} must be above 0; leave it out for the default")
    return number


def text(value: Any, name: str) -> str:
    """A string that C can hold."""
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"the {name} must be text without zero bytes, not {type(value).__name__}")
    return value


def items(value: Any, what: str, lengths: tuple[int, ...] = ()) -> tuple[Any, ...]:
    """The members of a list, tuple or other iterable, of one of the lengths if any are given."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        members = tuple(value)
        if not lengths or len(members) in lengths:
            return members
    raise InputError(f"expected {what}, but this {type(value).__name__} is not that")


def point(value: Any) -> tuple[int, int] | str | None:
    """Coordinates, or the text of SEC 1 octets or "infinity". None stays None."""
    if value is None:
        return None
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    if isinstance(value, str):
        return text(value, "point")
    x, y = items(value, 'a point: (x, y), SEC 1 octets or "infinity"', (2,))
    return integer(x, "point's x"), integer(y, "point's y")


def axes(given: Mapping[str, Any]) -> tuple[Any, ...]:
    """The members of a native.Method, from keywords named like the command line's flags."""
    known = (*native.NAMED_AXES, *native.COUNTED_AXES)
    for name in given:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"unknown argument {name!r}; the nearest is {nearest!r}")
    names = ("auto" if given.get(name) is None else given[name] for name in native.NAMED_AXES)
    return (
        *(text(value, "name of a method").lower().encode(errors="replace") for value in names),
        *(count(given.get(name), name) for name in native.COUNTED_AXES),
    )
