"""Elliptic curves: named, random, from a file or from a mapping."""

import ctypes
import json
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from parexp.binding import arguments, native
from parexp.errors import InputError

INFINITY = "infinity"


class _Handle:
    """Owns a parexp_curve."""

    def __init__(self, address: int) -> None:
        self.address = address
        weakref.finalize(self, native.library().parexp_curve_close, address).atexit = False


@dataclass(frozen=True)
class Curve:
    """A validated curve. `modulus` is the prime, or the polynomial with t^i as bit i.

    `generator`, `order` and `cofactor` are None unless they are known for certain.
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
    handle: _Handle = field(repr=False, compare=False)

    def identity(self) -> tuple[Any, ...]:
        """Plain values that are equal for the same curve in any process."""
        return (self.binary, self.modulus, self.a, self.b, self.generator)

    def __reduce__(self) -> tuple[Any, ...]:
        gx, gy = self.generator or (None, None)
        kept = {key: getattr(self, key) for key in ("name", "a", "b", "order", "cofactor")}
        modulus = "polynomial" if self.binary else "p"
        return get_curve, ({**kept, modulus: self.modulus, "gx": gx, "gy": gy},)


CurveLike = Curve | str | os.PathLike[str] | Mapping[str, Any]


def _describe(address: int) -> Curve:
    handle = _Handle(address)
    info = native.CurveInfo()
    native.library().parexp_curve_describe(ctypes.byref(info), address)
    modulus, a, b = (native.to_int(n.contents) for n in (info.modulus, info.a, info.b))
    gx, gy, order, cofactor = (
        native.to_int(n.contents) if n else None
        for n in (info.gx, info.gy, info.order, info.cofactor)
    )
    generator = None if gx is None or gy is None else (gx, gy)
    name = info.name.decode()
    return Curve(name, info.binary, info.bits, modulus, a, b, generator, order, cofactor, handle)


@lru_cache(maxsize=64)
def _open(name: str, seed: int, _file_version: tuple[int, ...] | None) -> Curve:
    return _describe(native.call("parexp_curve_open", os.fsencode(name), seed))


@lru_cache(maxsize=64)
def _parse(text: str) -> Curve:
    return _describe(native.call("parexp_curve_parse", text.encode()))


def _file_version(name: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(name)  # noqa: PTH116 (a Path would cost more than a short kP)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _written(key: str, value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [_written(key, item) for item in value]
    return hex(arguments.integer(value, f"curve's {key}"))


def get_curve(curve: CurveLike, *, seed: int = 1) -> Curve:
    """The curve for a name, "random:BITS", a curve file's path, or a mapping of its keys."""
    if isinstance(curve, Curve):
        return curve
    if isinstance(curve, Mapping):
        written = {str(key): _written(key, value) for key, value in curve.items()}
        return _parse(json.dumps(written, indent=0))
    name = arguments.text(os.fspath(curve) if isinstance(curve, os.PathLike) else curve, "curve")
    if not 0 <= arguments.integer(seed, "seed") < 2**63:
        raise InputError("the seed is not within the limits; give one from 0 to 2**63 - 1")
    return _open(name, int(seed), _file_version(name))


def point_add(curve: CurveLike, p: Any, q: Any) -> tuple[int, int] | None:
    """p + q, in plain affine arithmetic on this process. None is the point at infinity."""
    handle = get_curve(curve).handle
    with native.operands() as make:
        result = make.point()
        addends = [make.point(arguments.point(each), handle.address) for each in (p, q)]
        native.call("parexp_point_add", result, handle.address, *addends)
        return native.to_pair(result.contents)
