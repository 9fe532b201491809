"""A caller's arguments as plain, checked values."""

import operator
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from parexp.errors import InputError

_LARGEST_COUNT = 2**31 - 1
_NAMED_AXES = ("schedule", "recoding", "kernel", "coords", "formulas")
_COUNTED_AXES = ("window", "arity", "ranks", "threads")

AUTO = (b"auto",) * len(_NAMED_AXES) + (0,) * len(_COUNTED_AXES)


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
    if isinstance(value, (tuple, list)) or (
        isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    ):
        members = tuple(value)
        if not lengths or len(members) in lengths:
            return members
    raise InputError(f"expected {what}, but this {type(value).__name__} is not that")


def cuts(value: Any) -> tuple[int, ...]:
    """The bit positions between the ranks' parts; none for None. The library checks their order."""
    if value is None:
        return ()
    positions = tuple(integer(cut, "cut") for cut in items(value, "a list of cuts"))
    if not all(0 <= cut < 2**63 for cut in positions):
        raise InputError("the cuts are not within the limits; give bit positions of the exponent")
    return positions


def axes(given: Mapping[str, Any]) -> tuple[Any, ...]:
    """The members of a parexp_method, from keywords named like the command line's flags."""
    if not given:
        return AUTO
    known = (*_NAMED_AXES, *_COUNTED_AXES, "cuts")
    for name in given:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"unknown argument {name!r}; the nearest is {nearest!r}")
    names = ("auto" if given.get(name) is None else given[name] for name in _NAMED_AXES)
    return (
        *(text(value, "name of a method").lower().encode(errors="replace") for value in names),
        *(count(given.get(name), name) for name in _COUNTED_AXES),
    )
