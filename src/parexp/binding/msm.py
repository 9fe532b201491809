"""Multi-exponentiation and multi-scalar multiplication (MSM).

`comm`, `format` and the method's axes are as for `powmod`. The schedules are serial, terms, windows
and tiles, and the recodings are straus, batched-straus and pippenger.

With `local=True`, each rank of `comm` passes its own terms, or empty lists, and all get the total.
"""

from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

from parexp.binding import arguments, formats
from parexp.binding.arguments import Integer
from parexp.binding.collective import Job, run, solve
from parexp.binding.curves import Curve, CurveLike, all_coordinates, get_curve
from parexp.errors import InputError

Integers = Iterable[SupportsIndex] | None


def terms(**lists: Any) -> tuple[Any, Any]:
    """Two lists of one length."""
    first, second = (
        (arguments.items if name == "points" else arguments.numbers)(given, f"a list of {name}")
        for name, given in lists.items()
    )
    if len(first) != len(second):
        names = " and the ".join(lists)
        raise InputError(
            f"the {names} differ in length, {len(first)} against {len(second)}; give each term "
            "one of both"
        )
    return first, second


def pairs(curve: Curve, points: tuple[Any, ...]) -> tuple[Any, ...]:
    return all_coordinates([curve] * len(points), points, "term")


def _sum(comm: Any, operation: str, prepare: Callable[[], Job], given: bool, local: bool) -> Any:
    if local:
        return run(comm, f"{operation}_local", prepare, solve, local=True)[0]
    return run(comm, operation, prepare if given else None, solve)[0]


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

    def prepare() -> Job:
        formats.check(format, formats.OF_RESIDUES)
        modulus = arguments.integer(m, "modulus")
        sources = (*terms(exponents=exponents, bases=bases), (modulus,))
        return Job(sources, *arguments.method(method), format, [modulus.bit_length()])

    given = bases is not None or exponents is not None
    return _sum(comm, "multi_powmod", prepare, given, local)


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

    def prepare() -> Job:
        formats.check(format, formats.OF_POINTS)
        found = get_curve(curve, subgroup=subgroup)  # type: ignore[arg-type]
        numbers, listed = terms(scalars=scalars, points=points)
        sources = (numbers, pairs(found, listed), (found.handle,))
        return Job(sources, *arguments.method(method), format, [found])

    given = scalars is not None or points is not None
    return _sum(comm, "multi_scalar_mult", prepare, given, local)
