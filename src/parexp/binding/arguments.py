"""A caller's arguments as plain, checked values."""

import operator
import struct
from collections.abc import Callable, Iterable, Mapping, MappingView, Sequence, Set
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, SupportsIndex

from parexp.errors import InputError, InputTypeError

Integer = SupportsIndex | None  # None on a rank that leaves the inputs to rank 0
Readers = Mapping[str, Callable[[Any, str], Any]]

PLAIN = frozenset((tuple, list))


def integer(value: Any, name: str) -> int:
    """A Python, gmpy2 or NumPy integer."""
    try:
        return int(operator.index(value))
    except TypeError:
        raise InputError(
            f"the {name} must be an integer, not {type(value).__name__}; convert it with int()"
        ) from None


def size(value: Any, name: str) -> int:
    """A positive size_t, or 0 for None. The library refuses what is past its own limits."""
    if value is None or (isinstance(value, str) and value == "auto"):
        return 0
    if (number := integer(value, name)) < 1:
        raise InputError(f"{name} must be at least 1; leave it out for the default")
    return min(number, 2**62)


def count(value: Any, name: str) -> int:
    """The same for an int."""
    return min(size(value, name), 2**31 - 1)


def threads(value: Any, name: str) -> int:
    """A count, or -1 for every core."""
    if hasattr(value, "__index__") and (number := integer(value, name)) < 1:
        if number != -1:
            raise InputError("threads must be at least 1, or -1 for every core")
        return -1
    return count(value, name)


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


def share(value: Any, name: str) -> float:
    """A number from 0 to 1, or as on the command line "1%" or "all". None is 0."""
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, str):
            value = 1 if value == "all" else float(value[:-1]) / 100 if "%" in value else value
        if 0 <= (number := 0.0 if value is None else float(value)) <= 1:
            return number
    raise InputError(f"{name} must be a share from 0 to 1, such as 0.01 for one result in 100")


def text(value: Any, name: str) -> str:
    """A string that C can hold."""
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"the {name} must be text without zero bytes, not {type(value).__name__}")
    return value


def choice(value: Any, name: str) -> bytes:
    """The name of a schedule, a kernel or the like."""
    return b"auto" if value is None else text(value, name).lower().encode(errors="replace")


def refuse_labelled(value: Any, what: str) -> None:
    """Raise for a container that would yield its labels, or no fixed order."""
    if hasattr(type(value), "columns"):
        remedy = "pass one column, or the rows as .itertuples(index=False)"
    elif isinstance(value, Mapping):
        remedy = "pass its .values(), or a list in the right order"
    elif isinstance(value, Set) and not isinstance(value, MappingView):
        remedy = "it has no order, so pass a list"
    else:
        return
    raise InputTypeError(f"expected {what}, not a {type(value).__name__}; {remedy}")


def is_array(value: Any) -> bool:
    """Whether this stands for many values where one may be given."""
    if hasattr(type(value), "__array__"):
        return bool(getattr(value, "ndim", not hasattr(value, "__index__")))  # an mpz has no ndim
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def is_words(value: Any, dimensions: int = 1) -> bool:
    """Whether this is an array or a Series of machine words, from which none can be missing."""
    dtype = getattr(value, "dtype", None)
    plain = type(dtype).__module__.startswith("numpy") and not hasattr(value, "filled")
    return plain and value.dtype.kind in "iu" and value.ndim == dimensions


def numbers(value: Any, what: str) -> Any:
    """A list of integers as a source for the extension, which reads machine words in place."""
    if not is_words(value):
        return items(value, what)
    from parexp.binding.arrays import Words

    return Words(value, len(value))


def items(value: Any, what: str, lengths: tuple[int, ...] = ()) -> tuple[Any, ...]:
    """The members of a list, tuple or other iterable, of one of the lengths if any are given."""
    plain = type(value) in PLAIN
    if not plain:
        refuse_labelled(value, what)
    if plain or (isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)):
        members = tuple(value)
        if not lengths or len(members) in lengths:
            return members
    raise InputError(f"expected {what}, but this {type(value).__name__} is not that")


def each(read: Callable[[Any], Any], members: tuple[Any, ...], unit: str) -> tuple[Any, ...]:
    """What `read` makes of each request or term. A refusal says which it was."""
    done: list[Any] = []
    try:
        done.extend(map(read, members))
    except InputError as error:
        error.index = len(done)
        if len(members) > 1 or unit == "term":
            error.args = (f"{unit} {error.index}: {error}",)
        raise
    return tuple(done)


def _cuts(value: Any, name: str) -> bytes:
    """The bit positions between the ranks' parts, packed. The library checks their order."""
    given = () if value is None else items(value, f"a list of {name}")
    positions = [integer(cut, "cut") for cut in given]
    if not all(0 <= cut < 2**63 for cut in positions):
        raise InputError("the cuts are not within the limits; give bit positions of the exponent")
    return struct.pack(f"{len(positions)}N", *positions) if positions else b""


def keywords(given: Mapping[str, Any], readers: Readers) -> tuple[Any, ...]:
    """What each reader makes of its keyword's value, which is None if that is left out."""
    for name in given:
        if name not in readers:
            nearest = get_close_matches(name, readers, n=1, cutoff=0)[0]
            raise InputError(f"unknown argument {name!r}; the nearest is {nearest!r}")
    return tuple([read(given.get(name), name) for name, read in readers.items()])


_METHOD: Readers = {
    **dict.fromkeys(("schedule", "recoding", "kernel", "coords", "formulas"), choice),
    **dict.fromkeys(("window", "arity", "ranks"), count),
    "threads": threads,
    "cuts": _cuts,
    "verify": share,
}
_AUTO = keywords({}, _METHOD)


def method(given: Mapping[str, Any], *more: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """A Job's settings and configuration, from keywords named like the command line's flags."""
    values = keywords(given, _METHOD) if given else _AUTO
    return (values[:-2], *more), values[-2:] if any(values[-2:]) else ()
