"""powmod, scalar_mult and their batch forms.

With `comm`, an mpi4py communicator, a call is collective: every rank makes it, and gets the same
result or the same exception. The ranks pass the same inputs, or all but rank 0 pass None.
`method` takes the command line's axes: schedule, recoding, kernel, coords, formulas, window,
arity, ranks and threads, and `cuts`, a list of the bit positions between the ranks' parts. `format`
is "fixed", "sec1", "compressed" or "evm" for results as the command line prints them. Bad input
raises a ValueError, and Ctrl-C on any rank raises KeyboardInterrupt on all.
"""

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from parexp.binding import arguments, formats
from parexp.binding.arguments import Integer
from parexp.binding.collective import Job, run, solve
from parexp.binding.contexts import solve_one
from parexp.binding.curves import GENERATOR, CurveLike, all_coordinates, base_point, get_curve
from parexp.errors import InputError

_PLAIN_ROWS = frozenset((tuple, list))


def _primes(factors: Iterable[SupportsIndex]) -> tuple[int, ...]:
    if not (given := arguments.items(factors, "a list of prime factors")):
        raise InputError("the list of factors is empty; give the modulus's primes")
    return tuple([arguments.integer(factor, "factor") for factor in given])


def _power_row(request: Any) -> tuple[Any, ...]:
    return arguments.items(request, "a request: (base, exponent, modulus)")


def powmod_batch(
    requests: Iterable[Sequence[Integer]] | None,
    comm: Any = None,
    *,
    factors: Iterable[SupportsIndex] | None = None,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """The power for each (base, exponent, modulus), in order. The moduli may differ.

    With `factors`, as for `powmod`, they must all be the same.
    """

    def prepare() -> Job:
        formats.check(format, formats.OF_RESIDUES)
        rows = arguments.items(requests, "a list of requests")
        if not _PLAIN_ROWS.issuperset(map(type, rows)):
            rows = arguments.each(_power_row, rows, "request")
        primes = () if factors is None else _primes(factors)
        lengths = (arguments.integer(m, "modulus").bit_length() for *_, m in rows) if format else ()
        return Job((rows, primes), *arguments.method(method), format, lengths)

    return run(comm, "powmod", None if requests is None else prepare, solve)


def powmod(
    g: Integer,
    e: Integer,
    m: Integer,
    comm: Any = None,
    *,
    factors: Iterable[SupportsIndex] | None = None,
    format: str | None = None,
    **method: Any,
) -> Any:
    """g**e mod m, for any m >= 1. A negative e means the inverse.

    `factors` are m's prime factors, each as often as it divides m, to compute by CRT.
    """
    # A short power takes about as long as `run`, so the plain call goes straight to C.
    if comm is None and factors is None and format is None and not method:
        return solve_one("powmod", g, e, m)
    requests = None if g is None and e is None and m is None else [(g, e, m)]
    return powmod_batch(requests, comm, factors=factors, format=format, **method)[0]


def scalar_mult_batch(
    requests: Iterable[Sequence[Any]] | None,
    comm: Any = None,
    *,
    subgroup: str | None = None,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """kP for each (curve, k) or (curve, k, point), in order. The curves may differ."""

    name = curve = None

    def read(request: Any) -> tuple[Any, ...]:
        nonlocal name, curve
        given, k, *point = arguments.items(request, "a request: (curve, k[, point])", (2, 3))
        if curve is None or given is not name:
            name, curve = given, get_curve(given, subgroup=subgroup)
        return curve, k, point[0] if point else base_point(curve)

    def prepare() -> Job:
        formats.check(format, formats.OF_POINTS)
        rows = arguments.each(read, arguments.items(requests, "a list of requests"), "request")
        curves, scalars, points = zip(*rows, strict=True) if rows else ((), (), ())
        pairs = all_coordinates(curves, points, "request", base_point)
        rows = tuple(zip([each.handle for each in curves], scalars, pairs, strict=True))
        return Job((rows,), *arguments.method(method), format, curves)

    return run(comm, "scalar_mult", None if requests is None else prepare, solve)


def scalar_mult(
    curve: CurveLike | None,
    k: Integer,
    point: Any = GENERATOR,
    comm: Any = None,
    *,
    subgroup: str | None = None,
    format: str | None = None,
    **method: Any,
) -> Any:
    """k times the point, as (x, y), or None for infinity.

    The point is (x, y), octets, `parexp.INFINITY` or `parexp.GENERATOR`, and never None. So
    take a result that will be passed on with format="point": infinity is then `parexp.INFINITY`.
    """
    if comm is None and format is None and not method and curve is not None:
        found = get_curve(curve, subgroup=subgroup)
        return solve_one("scalar_mult", found.handle, k, base_point(found, point))
    requests = None if k is None and (point is None or point is GENERATOR) else [(curve, k, point)]
    return scalar_mult_batch(requests, comm, subgroup=subgroup, format=format, **method)[0]
