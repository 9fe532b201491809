"""parexp.h in ctypes: its structures, its functions and GMP's integers."""

import ctypes as c
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from parexp import __version__, paths
from parexp.errors import Exit, InputError, ParexpError

T = TypeVar("T")

NAMED_AXES = ("schedule", "recoding", "kernel", "coords", "formulas")
COUNTED_AXES = ("window", "arity", "ranks", "threads")


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Mpz(c.Structure):
    _fields_ = (("allocated", c.c_int), ("size", c.c_int), ("limbs", c.c_void_p))


MpzPointer = c.POINTER(Mpz)


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1024))


class Method(c.Structure):
    _fields_ = (
        *((name, c.c_char_p) for name in NAMED_AXES),
        *((name, c.c_int) for name in COUNTED_AXES),
    )


class Power(c.Structure):
    _fields_ = _fields(MpzPointer, "result base exponent modulus")


class Point(c.Structure):
    _fields_ = (("x", Mpz), ("y", Mpz), ("infinity", c.c_bool))


class Multiple(c.Structure):
    _fields_ = (
        ("result", c.POINTER(Point)),
        ("curve", c.c_void_p),
        ("scalar", MpzPointer),
        ("point", c.POINTER(Point)),
    )


class CurveInfo(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("binary", c.c_bool),
        ("bits", c.c_size_t),
        *_fields(MpzPointer, "modulus a b gx gy order cofactor"),
    )


class Query(c.Structure):
    _fields_ = (
        ("curve", c.c_void_p),
        *_fields(c.c_size_t, "bits exponent_bits"),
        *_fields(c.c_double, "phi density"),
        ("message_given", c.c_bool),
        ("message_seconds", c.c_double),
        ("method", Method),
    )


PLAN_FIGURES: tuple[tuple[str, Any], ...] = (
    ("exponent_bits", c.c_size_t),
    ("phi", c.c_double),
    ("phi_measured", c.c_bool),
    *_fields(c.c_double, "density doubling_seconds message_seconds"),
    ("message_measured", c.c_bool),
    *_fields(c.c_int, "paper_ranks best_ranks"),
)
PLAN_PREDICTIONS = _fields(c.c_double, "predicted_seconds predicted_speedup speedup_limit")


class Plan(c.Structure):
    _fields_ = (
        ("method", Method),
        *PLAN_FIGURES,
        ("points", c.POINTER(c.c_double)),
        ("point_count", c.c_size_t),
        ("cuts", c.POINTER(c.c_size_t)),
        ("cut_count", c.c_size_t),
        *PLAN_PREDICTIONS,
        ("storage", c.c_void_p),
    )


Listener = c.CFUNCTYPE(None, c.c_void_p, c.c_bool, c.c_char_p)

_P, _SIZE, _INT = c.c_void_p, c.c_size_t, c.c_int
# The result's type, then the arguments'. GMP's functions are found through the library.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "parexp_version": (c.c_char_p,),
    "parexp_mpi_built_for": (c.c_char_p,),
    "parexp_mpi_running": (None, _P, _SIZE),
    "parexp_open": (_P, _INT, _P),
    "parexp_open_alone": (_P, _P),
    "parexp_close": (None, _P),
    "parexp_listen": (None, _P, Listener, _P),
    "parexp_powmod_batch": (_INT, _P, _P, _SIZE, _P, _P),
    "parexp_curve_open": (_P, c.c_char_p, c.c_uint64, _P),
    "parexp_curve_parse": (_P, c.c_char_p, _P),
    "parexp_curve_close": (None, _P),
    "parexp_curve_describe": (None, _P, _P),
    "parexp_point_init": (None, _P),
    "parexp_point_clear": (None, _P),
    "parexp_point_parse": (_INT, _P, _P, c.c_char_p, _P),
    "parexp_point_add": (_INT, _P, _P, _P, _P, _P),
    "parexp_scalar_mult_batch": (_INT, _P, _P, _SIZE, _P, _P),
    "parexp_plan_make": (_INT, _P, _P, _P, _P),
    "parexp_plan_free": (None, _P),
    "__gmpz_init": (None, _P),
    "__gmpz_clear": (None, _P),
    "__gmpz_neg": (None, _P, _P),
    "__gmpz_import": (None, _P, _SIZE, _INT, _SIZE, _INT, _SIZE, c.c_char_p),
    "__gmpz_export": (_P, _P, _P, _INT, _SIZE, _INT, _SIZE, _P),
}
_LIMB_BYTES = 8
# As mpz_import and mpz_export describe it: whole limbs, least significant first, little-endian.
_LAYOUT = (-1, _LIMB_BYTES, -1, 0)


@cache
def library() -> c.CDLL:
    """libparexp.so, loaded on first use. Loading it starts no MPI."""
    path = paths.library()
    try:
        loaded = c.CDLL(str(path))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ParexpError(
            f"cannot load {path}: {error}. Load the MPI and GMP that it was built with, or build "
            "it again"
        ) from None
    if (built := loaded.parexp_version().decode()) != __version__:
        raise ParexpError(f"{path} is version {built}, not {__version__}; build it again")
    return loaded


def call(name: str, *arguments: Any) -> Any:
    """Call a function whose last parameter is an error, and raise that error."""
    error = Error()
    result = getattr(library(), name)(*arguments, c.byref(error))
    if error.status:
        kind = InputError if error.status == Exit.BAD_INPUT else ParexpError
        raise kind(error.message.decode(errors="replace"))
    return result


def _gmp(name: str, *arguments: Any) -> None:
    getattr(library(), f"__gmpz_{name}")(*arguments)


def _assign(target: Mpz, value: int) -> None:
    limbs = -(-value.bit_length() // (8 * _LIMB_BYTES))
    data = abs(value).to_bytes(limbs * _LIMB_BYTES, "little")
    _gmp("import", c.byref(target), limbs, *_LAYOUT, data)
    if value < 0:
        _gmp("neg", c.byref(target), c.byref(target))


def to_int(number: Mpz) -> int:
    """The value of a number that is not negative."""
    data = c.create_string_buffer(number.size * _LIMB_BYTES)
    _gmp("export", data, None, *_LAYOUT, c.byref(number))
    return int.from_bytes(data.raw, "little")


def to_pair(point: Point) -> tuple[int, int] | None:
    """A point's coordinates, or None for infinity."""
    return None if point.infinity else (to_int(point.x), to_int(point.y))


class Operands:
    """Makes the library's numbers and points, which last until the `operands()` block ends."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self._kept: list[object] = []

    def keep(self, owner: T) -> T:
        """Keep alive an object whose memory the library is about to read."""
        self._kept.append(owner)
        return owner

    def integer(self, value: int = 0) -> Any:
        number = Mpz()
        pointer = c.pointer(number)
        _gmp("init", pointer)
        self.cleanup.callback(_gmp, "clear", pointer)
        if value:
            _assign(number, value)
        return pointer

    def point(self, value: tuple[int, int] | str | None = None, curve: int | None = None) -> Any:
        """From coordinates, from a text that is read on the curve, or infinity from None."""
        point = Point()
        pointer = c.pointer(point)
        library().parexp_point_init(pointer)
        self.cleanup.callback(library().parexp_point_clear, pointer)
        if isinstance(value, str):
            call("parexp_point_parse", pointer, curve, value.encode(errors="replace"))
        elif value is None:
            point.infinity = True
        else:
            _assign(point.x, value[0])
            _assign(point.y, value[1])
        return pointer


@contextmanager
def operands() -> Iterator[Operands]:
    """A scope for the library's numbers."""
    with ExitStack() as cleanup:
        yield Operands(cleanup)
