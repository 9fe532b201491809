"""multi_powmod and multi_scalar_mult: one product of many powers, or one sum of many multiples.

`comm`, `format` and the method's axes are as for `powmod`. The schedules are serial, terms, windows
and tiles, and the recodings are straus, batched-straus and pippenger.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, SupportsIndex

from parexp.binding import arguments, collective, formats
from parexp.binding.collective import Job
from parexp.binding.curves import CurveLike, coordinates, get_curve
from parexp.binding.extension import extension
from parexp.errors import InputError

Integers = Iterable[SupportsIndex] | None


def _assist(context: Any) -> None:
    extension().solve_terms(context, extension().terms(1, (), ()), arguments.AUTO)


def _plain(values: tuple[Any, ...], convert: Callable[[Any], Any]) -> tuple[Any, ...]:
    plain = []
    for index, value in enumerate(values):
        try:
            plain.append(convert(value))
        except InputError as error:
            raise InputError(f"term {index}: {error}") from None
    return tuple(plain)


def _make_terms(domain: Any, lists: dict[str, Any], convert_base: Callable[[Any], Any]) -> Any:
    """`lists` has the scalars and then the bases, each under its name in the singular."""
    scalar, base = lists
    scalars, bases = (arguments.items(given, f"a list of {name}s") for name, given in lists.items())
    if len(scalars) != len(bases):
        raise InputError(
            f"the lists differ in length: {len(bases)} for the {base}s and {len(scalars)} for the "
            f"{scalar}s; give each term one of both"
        )
    try:
        return extension().terms(domain, scalars, bases)
    except TypeError:  # a point has another form, or else this names the mistake
        scalars = _plain(scalars, partial(arguments.integer, name=scalar))
        return extension().terms(domain, scalars, _plain(bases, convert_base))


def _job(
    terms: Any, write: Callable[[Any], Any], format: str | None, method: dict[str, Any]
) -> Job[Any]:
    axes = arguments.axes(method)
    return Job(
        lambda context: write(extension().solve_terms(context, terms, axes)),
        lambda: (extension().terms_checksum(terms), axes, format),
        arguments.cuts(method.get("cuts")),
    )


def multi_powmod(
    bases: Integers,
    exponents: Integers,
    m: SupportsIndex | None,
    comm: Any = None,
    *,
    format: str | None = None,
    **method: Any,
) -> Any:
    """The product of each base to its exponent, modulo any m >= 1.

    A negative exponent means the inverse, and no terms give 1 mod m.
    """

    def prepare() -> Job[Any] | None:
        if bases is None and exponents is None:
            return None
        formats.check(format, formats.OF_RESIDUES)
        modulus = arguments.integer(m, "modulus")
        lists = {"exponent": exponents, "base": bases}
        terms = _make_terms(modulus, lists, partial(arguments.integer, name="base"))
        write = partial(formats.fixed, bits=modulus.bit_length()) if format else int
        return _job(terms, write, format, method)

    return collective.run(comm, "multi_powmod", prepare, _assist)


def multi_scalar_mult(
    curve: CurveLike | None,
    scalars: Integers,
    points: Iterable[Any] | None,
    comm: Any = None,
    *,
    format: str | None = None,
    **method: Any,
) -> Any:
    """The sum of each scalar times its point, as (x, y), or None for infinity.

    A point is (x, y), SEC 1 octets, `parexp.GENERATOR`, or for infinity `parexp.INFINITY` or None,
    so that results can be passed on. No terms give infinity.
    """

    def prepare() -> Job[Any] | None:
        if scalars is None and points is None:
            return None
        formats.check(format, formats.OF_POINTS)
        found = get_curve(curve)  # type: ignore[arg-type]
        terms = _make_terms(
            found.handle.capsule,
            {"scalar": scalars, "point": points},
            lambda point: None if point is None else coordinates(found, point),
        )
        return _job(terms, partial(formats.point, bits=found.bits, name=format), format, method)

    return collective.run(comm, "multi_scalar_mult", prepare, _assist)
