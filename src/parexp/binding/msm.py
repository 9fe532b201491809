"""Multi-exponentiation and multi-scalar multiplication (MSM).

`comm`, `format` and the method's axes are as for `powmod`. The schedules are serial, terms, windows
and tiles, and the recodings are straus, batched-straus and pippenger.

With `local=True`, each rank of `comm` passes its own terms, or empty lists, and all get the total.
The short sums of a batch share vector registers and tables.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from typing import Any, SupportsIndex

from parexp.binding import arguments
from parexp.binding.arguments import PLAIN, Integer
from parexp.binding.collective import Job, run, solve
from parexp.binding.curves import GENERATOR, Curve, CurveLike, all_coordinates, read_domain
from parexp.errors import InputError

Integers = Iterable[SupportsIndex] | None


def pairs(curve: Curve, points: tuple[Any, ...]) -> tuple[Any, ...]:
    return all_coordinates([curve] * len(points), points, "term")


def _terms(domain: Any, request: Any) -> tuple[Any, Any]:
    """One sum's bases and exponents, or on a curve its scalars and points."""
    on_curve = isinstance(domain, Curve)
    one, other = ("scalars", "points") if on_curve else ("bases", "exponents")
    first, second = arguments.items(request, f"a request: ({one}, {other})", (2,))
    first = arguments.numbers(first, f"a list of {one}")
    second = (arguments.items if on_curve else arguments.numbers)(second, f"a list of {other}")
    if len(first) != len(second):
        raise InputError(
            f"the {one} and the {other} differ in length, {len(first)} against {len(second)}; give "
            "each term one of both"
        )
    return first, pairs(domain, second) if on_curve else second


def _joined(rows: Any) -> tuple[Any, ...]:
    """Each request's count of terms, all their first lists in one, and all their second."""
    counts = tuple([len(first) for first, second in rows if len(first) == len(second)])
    return counts, *(tuple(chain.from_iterable([row[i] for row in rows])) for i in (0, 1))


def _batch(domain: Any, requests: Any) -> tuple[Any, ...]:
    rows = arguments.items(requests, "a list of requests")
    if PLAIN.issuperset(map(type, rows)) and PLAIN.issuperset(map(type, chain(*rows))):
        with suppress(InputError, ValueError):  # the slow way then says which request is bad
            counts, first, second = _joined(rows)
            if isinstance(domain, Curve):
                g = domain.generator or GENERATOR
                second = pairs(domain, tuple([g if p is GENERATOR else p for p in second]))
            if len(counts) == len(rows):
                return counts, first, second
    return _joined(arguments.each(partial(_terms, domain), rows, "request"))


def _sums(
    name: str, form: str, domain: Any, terms: Any, comm: Any, subgroup: Any, format: Any, axes: Any
) -> list[Any]:
    """The operation in its form: "", "_local", or "_batch" with a list of requests as `terms`."""

    def prepare() -> Job:
        found = read_domain(domain, name == "multi_scalar_mult", subgroup)
        lists = (_batch if form == "_batch" else _terms)(found, terms)
        return Job((*lists, (found,)), *arguments.method(axes), format, repeat(found))

    given = terms is not None if form else any(each is not None for each in terms)
    return run(comm, name + form, prepare if given else None, solve, form == "_local")


def multi_powmod(
    bases: Integers,
    exponents: Integers,
    m: Integer,
    comm: Any = None,
    *,
    local: bool = False,
    format: str | None = None,
    **method: Any,
) -> Any:
    """The product of each base to its exponent, modulo any m >= 1.

    A negative exponent means the inverse, and no terms give 1 mod m.
    """
    form = "_local" if local else ""
    return _sums("multi_powmod", form, m, (bases, exponents), comm, None, format, method)[0]


def multi_scalar_mult(
    curve: CurveLike | None,
    scalars: Integers,
    points: Iterable[Any] | None,
    comm: Any = None,
    *,
    local: bool = False,
    subgroup: str | None = None,
    format: str | None = None,
    **method: Any,
) -> Any:
    """The sum of each scalar times its point, as (x, y), or None for infinity.

    A point is (x, y), octets, `parexp.GENERATOR`, or for infinity `parexp.INFINITY` or None,
    so that results can be passed on. No terms give infinity.
    """
    form, terms = "_local" if local else "", (scalars, points)
    return _sums("multi_scalar_mult", form, curve, terms, comm, subgroup, format, method)[0]


def multi_powmod_batch(
    requests: Iterable[Any] | None,
    m: Integer,
    comm: Any = None,
    *,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """The product of powers for each (bases, exponents), all modulo m."""
    return _sums("multi_powmod", "_batch", m, requests, comm, None, format, method)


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
    return _sums("multi_scalar_mult", "_batch", curve, requests, comm, subgroup, format, method)
