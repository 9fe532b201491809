"""powmod, scalar_mult and their batch forms.

With `comm`, an mpi4py communicator, a call is collective: every rank makes it, and gets the same
result or the same exception. The ranks pass the same inputs, or all but rank 0 pass None.
`method` takes the command line's axes: schedule, recoding, kernel, coords, formulas, window,
arity, ranks and threads, and `cuts`, a list of the bit positions between the ranks' parts. `format`
is "fixed" or "sec1" for results as the command line prints them. Bad input raises a ValueError,
and Ctrl-C on any rank raises KeyboardInterrupt on all.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal, SupportsIndex, overload

from parexp.binding import arguments, collective, formats
from parexp.binding.collective import Job
from parexp.binding.contexts import call_alone
from parexp.binding.curves import GENERATOR, CurveLike, coordinates, get_curve
from parexp.binding.extension import extension
from parexp.binding.formats import Pair, TextFormat

Integer = SupportsIndex | None
Powers = Iterable[Sequence[Integer]] | None
Factors = Iterable[SupportsIndex] | None
Multiples = Iterable[Sequence[Any]] | None

_NONE_AS_POINT = (
    "a point of None means the generator here, but a result of None means infinity. Leave the "
    "point out or pass parexp.GENERATOR, and ask for results with format='point' to pass them on"
)


def _assist_with_powers(context: Any) -> None:
    extension().solve(context, extension().powers(()), arguments.AUTO)


def _assist_with_multiples(context: Any) -> None:
    extension().solve(context, extension().multiples(()), arguments.AUTO)


def _plain_powers(requests: tuple[Any, ...]) -> list[tuple[int, ...]]:
    members = (arguments.items(r, "a request: (base, exponent, modulus)", (3,)) for r in requests)
    return [tuple(map(arguments.integer, m, ("base", "exponent", "modulus"))) for m in members]


def _set_factors(batch: Any, factors: Factors) -> tuple[int, ...]:
    given = arguments.items(factors, "a list of prime factors")
    primes = tuple(arguments.integer(factor, "factor") for factor in given)
    extension().set_factors(batch, primes)
    return primes


def _prepare_powers(
    requests: Powers, factors: Factors, format: str | None, method: dict[str, Any]
) -> Job[list[Any]] | None:
    if requests is None:
        return None
    formats.check(format, formats.OF_RESIDUES)
    values: Any = arguments.items(requests, "a list of requests")
    if format is not None:
        values = _plain_powers(values)
    try:
        batch = extension().powers(values)
    except TypeError:  # a request is another kind of iterable, or else this names the mistake
        batch = extension().powers(_plain_powers(values))
    axes = arguments.axes(method)
    primes = None if factors is None else _set_factors(batch, factors)

    def call(context: Any) -> list[Any]:
        powers: list[int] = extension().solve(context, batch, axes)
        if format is None:
            return powers
        return [formats.fixed(r, m.bit_length()) for r, (*_, m) in zip(powers, values, strict=True)]

    return Job(
        call,
        lambda: (extension().checksum(batch), axes, format, primes),
        arguments.cuts(method.get("cuts")),
    )


@overload
def powmod_batch(
    requests: Powers,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: None = None,
    **method: Any,
) -> list[int]: ...
@overload
def powmod_batch(
    requests: Powers,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: TextFormat,
    **method: Any,
) -> list[str]: ...
def powmod_batch(
    requests: Powers,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: str | None = None,
    **method: Any,
) -> list[Any]:
    """The power for each (base, exponent, modulus), in order. The moduli may differ.

    With `factors`, as for `powmod`, they must all be the same.
    """
    prepare = partial(_prepare_powers, requests, factors, format, method)
    return collective.run(comm, "powmod", prepare, _assist_with_powers)


@overload
def powmod(
    g: Integer,
    e: Integer,
    m: Integer,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: None = None,
    **method: Any,
) -> int: ...
@overload
def powmod(
    g: Integer,
    e: Integer,
    m: Integer,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: TextFormat,
    **method: Any,
) -> str: ...
def powmod(
    g: Integer,
    e: Integer,
    m: Integer,
    comm: Any = None,
    *,
    factors: Factors = None,
    format: str | None = None,
    **method: Any,
) -> Any:
    """g**e mod m, for any m >= 1. A negative e means the inverse.

    `factors` are m's prime factors, each as often as it divides m, to compute by CRT.
    """
    # A short power takes about as long as collective.run, so the plain call goes straight to C.
    if comm is None and factors is None and format is None and not method:
        try:
            return call_alone(2, extension().powmod, g, e, m)
        except TypeError:  # the general path names the argument
            pass
    requests = None if g is None and e is None and m is None else [(g, e, m)]
    prepare = partial(_prepare_powers, requests, factors, format, method)
    return collective.run(comm, "powmod", prepare, _assist_with_powers)[0]


def _prepare_multiples(
    requests: Multiples, format: str | None, method: dict[str, Any]
) -> Job[list[Any]] | None:
    if requests is None:
        return None
    formats.check(format, formats.OF_POINTS)
    rows, lengths, warning = [], [], None
    name = curve = None
    for request in arguments.items(requests, "a list of requests"):
        given, k, *rest = arguments.items(request, "a request: (curve, k[, point])", (2, 3))
        if curve is None or given is not name:
            name, curve = given, get_curve(given)
        k = arguments.integer(k, "scalar")
        point = rest[0] if rest else GENERATOR
        if point is None:
            point, warning = GENERATOR, _NONE_AS_POINT
        base = () if point is GENERATOR else (coordinates(curve, point),)
        rows.append((curve.handle.capsule, k, *base))
        lengths.append(curve.bits)
    batch = extension().multiples(rows)
    axes = arguments.axes(method)

    def call(context: Any) -> list[Any]:
        pairs: list[Pair] = extension().solve(context, batch, axes)
        if format is None:
            return pairs
        return [formats.point(p, bits, format) for p, bits in zip(pairs, lengths, strict=True)]

    return Job(
        call,
        lambda: (extension().checksum(batch), axes, format),
        arguments.cuts(method.get("cuts")),
        warning,
    )


@overload
def scalar_mult_batch(
    requests: Multiples, comm: Any = None, *, format: None = None, **method: Any
) -> list[Pair]: ...
@overload
def scalar_mult_batch(
    requests: Multiples, comm: Any = None, *, format: Literal["point"] | TextFormat, **method: Any
) -> list[Any]: ...
def scalar_mult_batch(
    requests: Multiples, comm: Any = None, *, format: str | None = None, **method: Any
) -> list[Any]:
    """The multiple for each (curve, k) or (curve, k, point), in order. The curves may differ."""
    prepare = partial(_prepare_multiples, requests, format, method)
    return collective.run(comm, "scalar_mult", prepare, _assist_with_multiples)


@overload
def scalar_mult(
    curve: CurveLike | None,
    k: Integer,
    point: Any = GENERATOR,
    comm: Any = None,
    *,
    format: None = None,
    **method: Any,
) -> Pair: ...
@overload
def scalar_mult(
    curve: CurveLike | None,
    k: Integer,
    point: Any = GENERATOR,
    comm: Any = None,
    *,
    format: Literal["point"] | TextFormat,
    **method: Any,
) -> Any: ...
def scalar_mult(
    curve: CurveLike | None,
    k: Integer,
    point: Any = GENERATOR,
    comm: Any = None,
    *,
    format: str | None = None,
    **method: Any,
) -> Any:
    """k times the point, as (x, y), or None for infinity.

    The point is (x, y), SEC 1 octets, `parexp.INFINITY` or `parexp.GENERATOR`. None means the
    generator too, with a warning, so take a result that will be passed on with format="point":
    infinity is then `parexp.INFINITY`.
    """
    plain = comm is None and format is None and not method
    if plain and curve and k is not None and (point is GENERATOR or type(point) is tuple):
        request = (get_curve(curve).handle.capsule, k, point)
        try:
            batch = extension().multiples((request[:2] if point is GENERATOR else request,))
        except TypeError:  # the general path names the argument
            pass
        else:
            return call_alone(2, extension().solve, batch, arguments.AUTO)[0]
    requests = None if k is None and (point is None or point is GENERATOR) else [(curve, k, point)]
    prepare = partial(_prepare_multiples, requests, format, method)
    return collective.run(comm, "scalar_mult", prepare, _assist_with_multiples)[0]
