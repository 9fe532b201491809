"""PreparedPoints and PreparedBases: many points or bases, for many lists of scalars or exponents.

They are checked once and stay on the ranks, so only the scalars travel. They are tables, and are
closed, forked and pickled like those of a fixed base.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from parexp.binding import arguments
from parexp.binding.arguments import Integer
from parexp.binding.collective import Job
from parexp.binding.curves import CurveLike
from parexp.binding.fixed_base import _Table
from parexp.binding.msm import Integers, pairs
from parexp.errors import InputError

# In the order of the extension's table_open, which takes `local` and a method next.
_HINTS: arguments.Readers = dict.fromkeys(("exponent_bits", "requests", "memory"), arguments.size)
_AXES = ("schedule", "recoding", "kernel", "coords", "formulas", "window", "ranks", "threads")


class _Prepared(_Table):
    """What the two kinds of prepared set share."""

    _count: int | None = None  # of this rank's terms, if it gave any

    def _opening_job(self, base: Any, options: dict[str, Any]) -> Job:
        on_curve = self._number == "scalar"
        base = arguments.items(base, "a list of points" if on_curve else "a list of bases")
        base = pairs(self._domain, base) if on_curve else base
        self._count = len(base)
        readers = {**_HINTS, **dict.fromkeys(_AXES, lambda _value, _name: None)}
        hints = arguments.keywords(options, readers)[: len(_HINTS)]
        (method,), _ = arguments.method({axis: options.get(axis) for axis in _AXES})
        return Job((base, (self._domain,)), (*hints, self._local, method))

    def _list(self, values: Any, read: Callable[[Any, str], Any] = arguments.items) -> Any:
        numbers = read(values, f"a list of {self._number}s")
        if self._count not in (None, len(numbers)):
            raise InputError(
                f"{len(numbers)} {self._number}s are given for {self._count} prepared terms; give "
                "one for each, or 0"
            )
        return numbers

    def _read_list(self, values: Any) -> Job:
        return Job((self._list(values, arguments.numbers),))

    def _read_lists(self, values: Any) -> Job:
        lists = arguments.items(values, f"a list of lists of {self._number}s")
        rows = arguments.each(self._list, lists, "request")
        return Job((tuple(map(len, rows)), tuple(chain.from_iterable(rows))))


class PreparedBases(_Prepared):
    """Multi-exponentiations of the same bases modulo m, for any m >= 1.

    `exponent_bits` is the length that they are prepared for, by default the modulus's. The term of
    a longer or a negative exponent still gives the right answer, at the speed of `multi_powmod`.
    With `local=True`, each rank passes its own bases, and later their exponents. The options are
    `requests` (how many lists will come), `memory` (for shifted copies, in bytes on each rank) and
    the axes of a method. `info` describes what was built.
    """

    _opening, _operation, _number = "prepared_bases", "table_multi_powmod", "exponent"

    def __init__(
        self,
        bases: Integers,
        m: Integer,
        exponent_bits: Integer = None,
        comm: Any = None,
        *,
        local: bool = False,
        **options: Any,
    ) -> None:
        self._local = bool(local)
        options["exponent_bits"] = exponent_bits
        super().__init__(bases, m, None, bases is not None or self._local, comm, options)

    def multi_powmod(
        self, exponents: Integers, *, format: str | None = None, verify: Any = None
    ) -> Any:
        """The product of each base to its exponent."""
        return self._solve(self._read_list, exponents, format, verify)[0]

    def multi_powmod_batch(
        self,
        lists_of_exponents: Iterable[Integers] | None,
        *,
        format: str | None = None,
        verify: Any = None,
    ) -> list[Any]:
        """The product for each list, in order."""
        return self._solve(self._read_lists, lists_of_exponents, format, verify, "_batch")


class PreparedPoints(_Prepared):
    """Multi-scalar multiplications of the same points, as for a KZG set-up or a proving key.

    It takes the options of `PreparedBases`. `exponent_bits` is by default the length of the order.
    Negative scalars are as fast as others.
    """

    _opening, _operation, _number = "prepared_points", "table_multi_scalar_mult", "scalar"

    def __init__(
        self,
        curve: CurveLike | None,
        points: Iterable[Any] | None,
        comm: Any = None,
        *,
        local: bool = False,
        subgroup: str | None = None,
        **options: Any,
    ) -> None:
        self._local = bool(local)
        super().__init__(points, curve, subgroup, points is not None or self._local, comm, options)

    def multi_scalar_mult(
        self, scalars: Integers, *, format: str | None = None, verify: Any = None
    ) -> Any:
        """The sum of each scalar times its point, as (x, y), or None for infinity."""
        return self._solve(self._read_list, scalars, format, verify)[0]

    def multi_scalar_mult_batch(
        self,
        lists_of_scalars: Iterable[Integers] | None,
        *,
        format: str | None = None,
        verify: Any = None,
    ) -> list[Any]:
        """The sum for each list, in order."""
        return self._solve(self._read_lists, lists_of_scalars, format, verify, "_batch")
