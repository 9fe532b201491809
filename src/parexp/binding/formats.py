"""The forms that results can take, for the argument `format`."""

from typing import Any, Literal

from parexp.errors import InputError

INFINITY = "infinity"

Pair = tuple[int, int] | None
TextFormat = Literal["fixed", "sec1"]

OF_RESIDUES = ("fixed", "sec1")
OF_POINTS = ("point", "fixed", "sec1")


def check(name: Any, known: tuple[str, ...]) -> None:
    """Refuse all but None and the known names."""
    if name is not None and name not in known:
        raise InputError(f"the format {name!r} is unknown here; give one of {', '.join(known)}")


def fixed(number: int, bits: int) -> str:
    """Hexadecimal without a prefix, padded to the bytes that `bits` bits take."""
    return number.to_bytes((bits + 7) // 8, "big").hex()


def point(pair: Pair, bits: int, name: str | None) -> Pair | str:
    """A point of a field of `bits` bits, in the format of this name."""
    if name is None:
        return pair
    if pair is None:
        return "00" if name == "sec1" else INFINITY
    if name == "point":
        return pair
    x, y = (fixed(coordinate, bits) for coordinate in pair)
    return f"04{x}{y}" if name == "sec1" else f"{x},{y}"
