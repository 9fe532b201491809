"""The forms that results can take, for the argument `format`."""

from typing import Any

from parexp.errors import InputError

INFINITY = "infinity"

Pair = tuple[int, int] | None

OF_RESIDUES = ("fixed", "sec1")
OF_POINTS = ("point", "fixed", "sec1")


def check(name: Any, known: tuple[str, ...]) -> None:
    """Refuse all but None and the known names."""
    if name is not None and name not in known:
        raise InputError(f"the format {name!r} is unknown here; give one of {', '.join(known)}")


def _fixed(number: int, bits: int) -> str:
    """Hexadecimal without a prefix, padded to the bytes that `bits` bits take."""
    return number.to_bytes((bits + 7) // 8, "big").hex()


def write(result: int | Pair, bits: int, name: str) -> Pair | str:
    """A residue or a point, whose modulus has `bits` bits, in the format of this name."""
    if isinstance(result, int):
        return _fixed(result, bits)
    if result is None:
        return "00" if name == "sec1" else INFINITY
    if name == "point":
        return result
    x, y = (_fixed(coordinate, bits) for coordinate in result)
    return f"04{x}{y}" if name == "sec1" else f"{x},{y}"
