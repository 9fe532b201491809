"""The forms that results can take, for the argument `format`."""

from typing import Any

from parexp.binding.extension import extension
from parexp.errors import InputError

INFINITY = "infinity"

Pair = tuple[int, int] | None

OF_RESIDUES = ("fixed", "sec1", "compressed", "evm")
OF_POINTS = ("point", *OF_RESIDUES)


def check(name: Any, known: tuple[str, ...]) -> None:
    """Refuse all but None and the known names."""
    if name is not None and name not in known:
        raise InputError(f"the format {name!r} is unknown here; give one of {', '.join(known)}")


def write(result: int | Pair, domain: Any, name: str) -> Pair | str:
    """A residue or a point in this format. `domain` is the modulus's bits, or the Curve."""
    if isinstance(result, int):
        return result.to_bytes((domain + 7) // 8, "big").hex()
    if name == "point":
        return result or INFINITY
    return str(extension().point_format(domain.handle, result, name))
