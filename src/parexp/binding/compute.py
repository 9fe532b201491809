"""powmod, scalar_mult and their batch forms.

With `comm`, an mpi4py communicator, a call is collective: every rank makes it, and gets the same
result or the same exception. The ranks pass the same inputs, or all but rank 0 pass None.
`method` takes the command line's axes: schedule, recoding, kernel, coords, formulas, window,
arity, ranks and threads. Bad input raises a ValueError.
"""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from parexp.binding import arguments, collective, native
from parexp.binding.collective import Job
from parexp.binding.curves import CurveLike, get_curve

Pair = tuple[int, int] | None

_BLANK = (None, 0, None)


def _call_arguments(kind: Any, rows: list[Any], axes: tuple[Any, ...]) -> tuple[Any, ...]:
    return (kind * len(rows))(*rows), len(rows), ctypes.byref(native.Method(*axes))


def _power(request: Any) -> tuple[int, ...]:
    values = arguments.items(request, "a request: (base, exponent, modulus)", (3,))
    return tuple(map(arguments.integer, values, ("base", "exponent", "modulus")))


def powmod_batch(
    requests: Iterable[Sequence[SupportsIndex | None]] | None, comm: Any = None, **method: Any
) -> list[int]:
    """The power for each (base, exponent, modulus), in order. The moduli may differ."""

    def prepare(make: native.Operands) -> Job[list[int]] | None:
        if requests is None:
            return None
        values = [_power(request) for request in arguments.items(requests, "a list of requests")]
        axes = arguments.axes(method)
        rows = [native.Power(make.integer(), *map(make.integer, value)) for value in values]
        return Job(
            _call_arguments(native.Power, rows, axes),
            (values, axes),
            lambda: [native.to_int(row.result.contents) for row in rows],
        )

    return collective.run(comm, "parexp_powmod_batch", _BLANK, prepare)


def powmod(
    g: SupportsIndex | None,
    e: SupportsIndex | None,
    m: SupportsIndex | None,
    comm: Any = None,
    **method: Any,
) -> int:
    """g**e mod m, for any m >= 1. A negative e means the inverse."""
    left_open = g is None and e is None and m is None
    return powmod_batch(None if left_open else [(g, e, m)], comm, **method)[0]


def scalar_mult_batch(
    requests: Iterable[Sequence[Any]] | None, comm: Any = None, **method: Any
) -> list[Pair]:
    """The multiple for each (curve, k) or (curve, k, point), in order. The curves may differ."""

    def prepare(make: native.Operands) -> Job[list[Pair]] | None:
        if requests is None:
            return None
        rows, identity = [], []
        for request in arguments.items(requests, "a list of requests"):
            name, k, *rest = arguments.items(request, "a request: (curve, k[, point])", (2, 3))
            curve, k = get_curve(name), arguments.integer(k, "scalar")
            point = arguments.point(rest[0] if rest else None)
            address = make.keep(curve.handle).address
            base = None if point is None else make.point(point, address)
            rows.append(native.Multiple(make.point(), address, make.integer(k), base))
            identity.append((curve.identity(), k, point))
        axes = arguments.axes(method)
        return Job(
            _call_arguments(native.Multiple, rows, axes),
            (identity, axes),
            lambda: [native.to_pair(row.result.contents) for row in rows],
        )

    return collective.run(comm, "parexp_scalar_mult_batch", _BLANK, prepare)


def scalar_mult(
    curve: CurveLike | None,
    k: SupportsIndex | None,
    point: Any = None,
    comm: Any = None,
    **method: Any,
) -> Pair:
    """k times the point, as (x, y), or None for infinity.

    The point is (x, y), SEC 1 octets or `parexp.INFINITY`. None means the curve's generator.
    """
    left_open = k is None and point is None
    return scalar_mult_batch(None if left_open else [(curve, k, point)], comm, **method)[0]
