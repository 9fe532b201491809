"""powmod, scalar_mult and their batch forms.

With `comm`, an mpi4py communicator, a call is collective: every rank makes it, and gets the same
result or the same exception. The ranks pass the same inputs, or all but rank 0 pass None.
`method` takes the command line's axes: schedule, recoding, kernel, coords, formulas, window,
arity, ranks and threads, and `cuts`, a list of the bit positions between the ranks' parts. `verify`
is the share of the results to compute again by independent code. `format` is "fixed", "sec1",
"compressed" or "evm" for results as the command line prints them. Bad input raises a ValueError,
and Ctrl-C on any rank raises KeyboardInterrupt on all.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, SupportsIndex, cast

from parexp.binding import arguments
from parexp.binding.arguments import PLAIN, Integer
from parexp.binding.collective import Job, run, solve
from parexp.binding.contexts import solve_one
from parexp.binding.curves import GENERATOR, CurveLike, all_coordinates, base_point, get_curve
from parexp.binding.extension import extension
from parexp.errors import InputError


def _primes(factors: Iterable[SupportsIndex] | None) -> tuple[int, ...]:
    if factors is None:
        return ()
    if not (given := arguments.items(factors, "a list of prime factors")):
        raise InputError("the list of factors is empty; give the modulus's primes")
    return tuple([arguments.integer(factor, "factor") for factor in given])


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
        if arguments.is_words(table := cast(Any, requests), 2) and table.shape[1] == 3:
            columns = [arguments.numbers(column, "a column") for column in table.T]
            return Job((*columns, _primes(factors)), *arguments.method(method), format, columns[2])
        rows = arguments.items(requests, "a list of requests")
        if not PLAIN.issuperset(map(type, rows)):
            read = partial(arguments.items, what="a request: (base, exponent, modulus)")
            rows = arguments.each(read, rows, "request")
        moduli = (m for *_, m in rows)
        return Job((rows, _primes(factors)), *arguments.method(method), format, moduli)

    return run(comm, "powmod", None if requests is None else prepare, solve)


def _powers_of_arrays(
    g: Any, e: Any, m: Any, comm: Any, factors: Any, format: str | None, method: dict[str, Any]
) -> Job:
    from parexp.binding.arrays import Broadcast

    bits = 0 if arguments.is_array(m) else (arguments.integer(m, "modulus") - 1).bit_length()
    given = Broadcast(bits, base=g, exponent=e, modulus=m)
    plain = factors is None and format is None and method.keys() <= {"threads", "verify"}
    if plain and given.in_words():
        subject = comm is not None and given.checksum()
        return Job((), *arguments.method(method), subject=subject, arrays=given)
    sources = *given.columns, _primes(factors)
    return Job(sources, *arguments.method(method), format, given.columns[2], arrays=given)


def powmod(
    g: Integer | Any,
    e: Integer | Any,
    m: Integer | Any,
    comm: Any = None,
    *,
    factors: Iterable[SupportsIndex] | None = None,
    format: str | None = None,
    **method: Any,
) -> Any:
    """g**e mod m, for any m >= 1. A negative e means the inverse.

    Arrays, Series and lists broadcast as in NumPy, and then an array or a Series comes back.
    `factors` are m's prime factors, each as often as it divides m, to compute by CRT.
    """
    # A short power takes about as long as `run`, so the plain call goes straight to C.
    if comm is None and factors is None and format is None and not method:
        if (power := extension().powmod_word(g, e, m)) is not None:
            return power
        try:
            return solve_one("powmod", g, e, m)
        except InputError:
            if not any(map(arguments.is_array, (g, e, m))):
                raise
    if any(map(arguments.is_array, (g, e, m))):
        prepare = partial(_powers_of_arrays, g, e, m, comm, factors, format, method)
        return run(comm, "powmod", prepare, solve)[0]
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
        rows = arguments.each(read, arguments.items(requests, "a list of requests"), "request")
        curves, scalars, points = zip(*rows, strict=True) if rows else ((), (), ())
        pairs = all_coordinates(curves, points, "request", base_point)
        return Job((curves, scalars, pairs), *arguments.method(method), format, curves)

    return run(comm, "scalar_mult", None if requests is None else prepare, solve)


def _are_points(point: Any) -> bool:
    """Whether these are many points, and not the coordinates of one."""
    if type(point) is not tuple and not arguments.is_array(point):
        return False
    first = next(iter(point), 0 if type(point) is tuple else "")
    return type(first) is not int and (isinstance(first, str | bytes) or arguments.is_array(first))


def _multiples_of_arrays(
    curve: Any, subgroup: Any, k: Any, point: Any, format: str | None, method: dict[str, Any]
) -> Job:
    from parexp.binding.arrays import Broadcast

    found = get_curve(curve, subgroup=subgroup)
    if _are_points(point):
        given = Broadcast(math.inf, scalar=k, point=point)
        points = all_coordinates([found] * given.count, given.columns[1], "request", base_point)
    else:
        given = Broadcast(math.inf, scalar=k)
        points = (base_point(found, point),) * given.count
    sources = (found,) * given.count, given.columns[0], points
    return Job(sources, *arguments.method(method), format, repeat(found), arrays=given)


def scalar_mult(
    curve: CurveLike | None,
    k: Integer | Any,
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
    Arrays of scalars and of points broadcast as for `powmod`.
    """
    if (type(k) is not int and arguments.is_array(k)) or (
        point is not GENERATOR and _are_points(point)
    ):
        prepare = partial(_multiples_of_arrays, curve, subgroup, k, point, format, method)
        return run(comm, "scalar_mult", prepare, solve)[0]
    if comm is None and format is None and not method and curve is not None:
        found = get_curve(curve, subgroup=subgroup)
        return solve_one("scalar_mult", found.handle, k, base_point(found, point))
    requests = None if k is None and (point is None or point is GENERATOR) else [(curve, k, point)]
    return scalar_mult_batch(requests, comm, subgroup=subgroup, format=format, **method)[0]
