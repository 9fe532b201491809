"""Batches of short multi-exponentiations and MSMs, whose terms share vector registers and tables.

The arguments are as for a single `multi_powmod` or `multi_scalar_mult`.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from parexp.binding import arguments, formats
from parexp.binding.arguments import Integer
from parexp.binding.collective import Job, run, solve
from parexp.binding.curves import GENERATOR, CurveLike, get_curve
from parexp.binding.msm import pairs, terms
from parexp.errors import InputError

_PLAIN = frozenset((tuple, list))


def _columns(requests: Any, names: tuple[str, str], read: Callable[[Any], Any]) -> tuple[Any, ...]:
    """Each request's count of terms, then all first lists joined, then `read` of all second."""

    def check(request: Any) -> tuple[Any, Any]:
        lists = arguments.items(request, f"a request: ({', '.join(names)})", (2,))
        first, second = terms(**dict(zip(names, lists, strict=True)))
        return first, read(second)

    def join(rows: Any) -> tuple[Any, ...]:
        counts = tuple([len(first) for first, second in rows if len(first) == len(second)])
        return counts, *(tuple(chain.from_iterable([row[i] for row in rows])) for i in (0, 1))

    rows = arguments.items(requests, "a list of requests")
    if _PLAIN.issuperset(map(type, rows)) and _PLAIN.issuperset(map(type, chain(*rows))):
        with suppress(InputError, ValueError):  # the slow way then says which request is bad
            counts, first, second = join(rows)
            if len(counts) == len(rows):
                return counts, first, read(second)
    return join(arguments.each(check, rows, "request"))


def multi_powmod_batch(
    requests: Iterable[Any] | None,
    m: Integer,
    comm: Any = None,
    *,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """The product of powers for each (bases, exponents), all modulo m."""

    def prepare() -> Job:
        formats.check(format, formats.OF_RESIDUES)
        modulus = arguments.integer(m, "modulus")
        counts, bases, exponents = _columns(requests, ("bases", "exponents"), tuple)
        sources = (counts, exponents, bases, (modulus,))
        return Job(sources, *arguments.method(method), format, repeat(modulus.bit_length()))

    return run(comm, "multi_powmod_batch", None if requests is None else prepare, solve)


def multi_scalar_mult_batch(
    curve: CurveLike | None,
    requests: Iterable[Any] | None,
    comm: Any = None,
    *,
    subgroup: str | None = None,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """The sum of multiples for each (scalars, points), all on one curve."""

    def prepare() -> Job:
        formats.check(format, formats.OF_POINTS)
        found = get_curve(curve, subgroup=subgroup)  # type: ignore[arg-type]
        g = found.generator or GENERATOR

        def read(points: Any) -> Any:
            return pairs(found, tuple([g if point is GENERATOR else point for point in points]))

        columns = _columns(requests, ("scalars", "points"), read)
        sources = (*columns, (found.handle,))
        return Job(sources, *arguments.method(method), format, repeat(found))

    return run(comm, "multi_scalar_mult_batch", None if requests is None else prepare, solve)
