"""The forms that results can take, for the argument `format`."""

from typing import Any

from parexp.binding.extension import extension
from parexp.errors import InputError

INFINITY = "infinity"

Pair = tuple[int, int] | None

_OF_RESIDUES = ("fixed", "sec1", "compressed", "evm")


def check(name: Any, of_points: bool) -> None:
    """Refuse all but None and the names for such results."""
    known = ("point", *_OF_RESIDUES) if of_points else _OF_RESIDUES
    if name is not None and name not in known:
        raise InputError(f"the format {name!r} is unknown here; give one of {', '.join(known)}")


def write(result: int | Pair, domain: Any, name: str) -> Pair | str:
    """A residue or a point in this format. `domain` is the modulus, or the Curve."""
    if isinstance(result, int):
        return result.to_bytes((int(domain).bit_length() + 7) // 8, "big").hex()
    if name == "point":
        return result or INFINITY
    return str(extension().point_format(domain.handle, result, name))
