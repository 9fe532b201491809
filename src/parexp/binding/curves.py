"""Elliptic curves: named, random, from a file or from a mapping."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from parexp.binding import arguments, formats
from parexp.binding.extension import extension
from parexp.errors import InputError, InputTypeError

INFINITY = formats.INFINITY
GENERATOR = "generator"


@dataclass(frozen=True)
class Curve:
    """A validated curve. `modulus` is the prime, or the polynomial with t^i as bit i.

    `generator`, `order` and `cofactor` are None unless they are known for certain. `subgroup` is
    "check" or "assume" if the curve is for points of the generator's subgroup, and else "any".
    """

    name: str
    binary: bool
    bits: int
    modulus: int
    a: int
    b: int
    generator: tuple[int, int] | None
    order: int | None
    cofactor: int | None
    capsule: InitVar[Any]  # owns the parexp_curve; not a field, as it cannot be copied or compared
    handle: ClassVar[Any]
    subgroup: str = "any"

    def __post_init__(self, capsule: Any) -> None:
        object.__setattr__(self, "handle", capsule)

    def __reduce__(self) -> tuple[Any, ...]:
        gx, gy = self.generator or (None, None)
        kept = {key: getattr(self, key) for key in ("name", "a", "b", "order", "cofactor")}
        modulus = "polynomial" if self.binary else "p"
        keys = {**kept, modulus: self.modulus, "gx": gx, "gy": gy}
        return _unpickle, (keys, self.subgroup)


def _unpickle(keys: dict[str, Any], subgroup: str) -> Curve:
    curve = get_curve(keys, subgroup=subgroup)
    return replace(curve, capsule=curve.handle, name=keys["name"])  # even one like "random:64"


CurveLike = Curve | str | os.PathLike[str] | Mapping[str, Any]


# The names that have turned out not to be files, which saves looking for one at each call.
_named: dict[str, Curve] = {}


@lru_cache(maxsize=128)
def _open(*source: bytes | int, file_version: tuple[int, ...] | None = None) -> Curve:
    """From the arguments of the extension's curve_open. `file_version` only tells calls apart."""
    name, binary, bits, modulus, a, b, gx, gy, *rest = extension().curve_open(*source)
    return Curve(name, binary, bits, modulus, a, b, None if gx is None else (gx, gy), *rest)


def _file_version(name: str) -> tuple[int, ...] | None:
    try:
        status = Path(name).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _written(key: str, value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [_written(key, item) for item in value]
    return hex(arguments.integer(value, f"curve's {key}"))


@lru_cache(maxsize=128)
def _restricted(curve: Curve, subgroup: str) -> Curve:
    capsule = extension().curve_restrict(curve.handle, subgroup.encode(errors="replace"))
    return replace(curve, capsule=capsule, subgroup=subgroup.lower())


def get_curve(curve: CurveLike, *, seed: int = 1, subgroup: str | None = None) -> Curve:
    """The curve for a name, "random:BITS", a curve file's path, or a mapping of its keys.

    `subgroup` is "check" to refuse points outside the generator's subgroup, "assume" to take them
    to be in it, or "any". Every call that takes a curve and points takes it too.
    """
    if subgroup is not None:
        return _restricted(get_curve(curve, seed=seed), arguments.text(subgroup, "subgroup"))
    if isinstance(curve, Curve):
        return curve
    if isinstance(curve, str) and seed == 1 and curve in _named:
        return _named[curve]
    if isinstance(curve, Mapping):
        written = {str(key): _written(key, value) for key, value in curve.items()}
        return _open(json.dumps(written, indent=0).encode())
    # A path object is always a file, though Path("./p256") spells itself like a curve's name.
    given = str(Path(curve).absolute()) if isinstance(curve, os.PathLike) else curve
    name = arguments.text(given, "curve")
    if not 0 <= arguments.integer(seed, "seed") < 2**63:
        raise InputError("the seed is not within the limits; give one from 0 to 2**63 - 1")
    version = _file_version(name)
    opened = _open(os.fsencode(name), int(seed), file_version=version)
    if version is None and seed == 1:
        _named[name] = opened
    return opened


def read_domain(given: Any, on_curve: bool, subgroup: str | None) -> Any:
    """A Curve, or else a modulus."""
    return get_curve(given, subgroup=subgroup) if on_curve else arguments.integer(given, "modulus")


_ENCODED = (str, bytes, bytearray, memoryview)
_AT_ONCE = 4096  # points; Ctrl-C is heard between such groups


def _parse(curve: Curve, points: Sequence[Any]) -> list[Any]:
    texts = [arguments.text(p, "point") if isinstance(p, str) else p.hex() for p in points]
    encoded = tuple([text.encode(errors="replace") for text in texts])
    return list(extension().solve(None, extension().inputs("point_parse", encoded, (curve,))))


def _are_plain(points: Sequence[Any]) -> bool:
    """Whether all are tuples, and none is (0, 0), which on some curves is the EVM's infinity."""
    try:
        return set(map(type, points)) <= {tuple} and (0, 0) not in points
    except (TypeError, ValueError):  # such as pandas.NA, which the extension will refuse
        return True


def coordinates(curve: Curve, point: Any) -> Any:
    """A point in any of its forms as a tuple, which the extension checks, or None for infinity."""
    if isinstance(point, _ENCODED):
        return (point is GENERATOR and curve.generator) or _parse(curve, [point])[0]
    if point is not None and type(point) is not tuple:
        point = arguments.items(point, 'a point: (x, y), octets or "infinity"', (2,))
    return point if point is None or _are_plain([point]) else _parse(curve, ["0,0"])[0]


def all_coordinates(
    curves: Sequence[Curve],
    points: Sequence[Any],
    unit: str,
    read: Callable[..., Any] = coordinates,
) -> tuple[Any, ...]:
    """What `read` makes of each point on its curve. Those in text or bytes are parsed together."""
    if _are_plain(points):
        return tuple(points)
    pairs = list(points)
    encoded: dict[int, list[int]] = {}
    for index, point in enumerate(points):
        if point is GENERATOR:
            pairs[index] = curves[index].generator or point
        elif type(point) is not tuple and isinstance(point, _ENCODED):
            encoded.setdefault(id(curves[index]), []).append(index)
    with suppress(InputError):  # `read` meets the fault again, and says whose it is
        for places in encoded.values():
            for start in range(0, len(places), _AT_ONCE):
                some = places[start : start + _AT_ONCE]
                parsed = _parse(curves[some[0]], [points[i] for i in some])
                for i, pair in zip(some, parsed, strict=True):
                    pairs[i] = pair or INFINITY
    if _are_plain(pairs):
        return tuple(pairs)
    return arguments.each(lambda i: read(curves[i], pairs[i]), tuple(range(len(pairs))), unit)


def base_point(curve: Curve, point: Any = GENERATOR) -> Any:
    """The same for a point that can be left out, where None could stand for its default."""
    if point is None:
        raise InputTypeError(
            "a point of None could mean infinity, as it does in a result, or the generator; pass "
            "parexp.INFINITY or parexp.GENERATOR, and take results with format='point' to pass "
            "them on"
        )
    return coordinates(curve, point)


def point_add(
    curve: CurveLike, p: Any, q: Any, *, subgroup: str | None = None, format: str | None = None
) -> Any:
    """p + q, in plain affine arithmetic on this process. None is the point at infinity."""
    formats.check(format, of_points=True)
    found = get_curve(curve, subgroup=subgroup)
    addends = coordinates(found, p), coordinates(found, q)
    total = extension().solve_one(None, "point_add", found.handle, *addends)
    return total if format is None else formats.write(total, found, format)
