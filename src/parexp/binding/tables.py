"""FixedBase and FixedPoint: one base, and a table that makes each of its powers quick.

With `comm`, making a table, using it and closing it are collective, as `powmod` is.
"""

import os
import threading
import weakref
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, SupportsIndex, TypeVar

from parexp.binding import arguments, collective, contexts, formats
from parexp.binding.collective import Job
from parexp.binding.curves import GENERATOR, CurveLike, coordinates, get_curve
from parexp.binding.extension import extension
from parexp.errors import InputError

Integer = SupportsIndex | None
Self = TypeVar("Self", bound="_Table")

# In the order of the extension's tuple.
_SIZES = ("exponent_bits", "requests", "batch", "memory", "spacing")
_COUNTS = ("teeth", "ranks", "threads")
_NAMES = ("kind", "split", "kernel")

# The base and its modulus or curve for the extension, the same as plain values, and the length of
# a result in bits.
_Subject = tuple[tuple[Any, Any], Any, int]


def _size(value: Any, name: str) -> int:
    return arguments.count(value, name) and min(arguments.integer(value, name), 2**62)


def _options(given: dict[str, Any]) -> tuple[Any, ...]:
    """The members of a parexp_table_options."""
    known = (*_SIZES, *_COUNTS, *_NAMES)
    for name in given:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"unknown argument {name!r}; the nearest is {nearest!r}")
    return (
        *(_size(given.get(name), name) for name in _SIZES),
        *(arguments.count(given.get(name), name) for name in _COUNTS),
        *(arguments.text(given.get(n) or "auto", n).encode(errors="replace") for n in _NAMES),
    )


def set_table_memory(size: SupportsIndex) -> None:
    """Limit the bytes on each rank of the tables that batches and `scalar_mult` make unasked.

    0 turns those tables off. It holds for this process's later calls; with `comm`, rank 0 decides.
    """
    if (number := arguments.integer(size, "size")) < 0:
        raise InputError("the size must be 0 or more bytes")
    contexts.set_table_memory(min(number, 2**62))


def _close_alone(handle: Any, context: contexts.Context, process: int) -> None:
    if os.getpid() == process:
        extension().table_close(handle)
        contexts.give_back(context)


class _Table:
    """What the two kinds of table share."""

    _on_curve: bool

    def __init__(
        self, subject: Callable[[], _Subject] | None, comm: Any, options: dict[str, Any]
    ) -> None:
        self._comm = comm
        self._handle: Any = None
        self._process = os.getpid()
        self._has_threads = options.get("threads") not in (None, 1)
        self._lock = threading.Lock() if comm is None else contexts.of(comm).lock

        def prepare() -> Job[tuple[dict[str, Any], int, Any]] | None:
            if subject is None:
                return None
            operands, identity, bits = subject()
            members = _options(options)

            def call(context: Any) -> tuple[dict[str, Any], int, Any]:
                self._handle = extension().table_open(context, *operands, members)
                return extension().table_describe(self._handle), bits, identity

            return Job(call, lambda: (identity, members), ())

        def assist(context: Any) -> None:
            self._handle = extension().table_open(context)

        name = type(self).__name__
        if comm is not None:
            self.info, self._bits, self._identity = collective.run(comm, name, prepare, assist)
            return
        if (job := prepare()) is None:
            raise InputError(f"the arguments of {name} are None; give them")
        context = contexts.take()
        try:
            self.info, self._bits, self._identity = job.call(context.handle)
        except BaseException:
            contexts.give_back(context)
            raise
        self._finalizer = weakref.finalize(self, _close_alone, self._handle, context, self._process)
        self._finalizer.atexit = False

    def _solve(self, values: Any, format: str | None) -> list[Any]:
        word = "scalar" if self._on_curve else "exponent"

        def prepare() -> Job[list[Any]] | None:
            if values is None:
                return None
            formats.check(format, formats.OF_POINTS if self._on_curve else formats.OF_RESIDUES)
            numbers = arguments.items(values, f"a list of {word}s")

            def plain() -> tuple[int, ...]:
                return tuple(arguments.integer(number, word) for number in numbers)

            try:
                batch = extension().scalars(numbers)
            except TypeError:  # this names the mistake
                batch = extension().scalars(plain())

            def call(_context: Any) -> list[Any]:
                results: list[Any] = extension().table_solve(self._handle, batch, self._on_curve)
                if format is None:
                    return results
                if self._on_curve:
                    return [formats.point(pair, self._bits, format) for pair in results]
                return [formats.fixed(power, self._bits) for power in results]

            return Job(call, lambda: (self._identity, plain(), format), ())

        def assist(_context: Any) -> None:
            extension().table_solve(self._handle, extension().scalars(()), self._on_curve)

        def prepare_if_open() -> Job[list[Any]] | None:
            extension().table_describe(self._handle)  # so that all ranks hear of a closed table
            return prepare()

        if self._comm is not None:
            return collective.run(self._comm, "table", prepare_if_open, assist)
        if (job := prepare()) is None:
            raise InputError(f"the {word} is None; give an integer")
        self._check_process()
        with self._lock:
            return job.call(None)

    def _solve_one(self, value: Integer, format: str | None) -> Any:
        # A short power takes less time than the general path, so the plain call goes straight to C.
        if self._comm is None and format is None and isinstance(value, int):
            batch = extension().scalars((value,))
            self._check_process()
            with self._lock:
                return extension().table_solve(self._handle, batch, self._on_curve)[0]
        return self._solve(None if value is None else (value,), format)[0]

    def _check_process(self) -> None:
        if self._has_threads and os.getpid() != self._process:
            raise InputError("a table with threads does not survive a fork; make it in the child")

    def close(self) -> None:
        """Give the table's memory back. A table that is not closed goes with its last reference."""
        with self._lock:
            if self._comm is None:
                self._finalizer()
            else:
                extension().table_close(self._handle)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: object, *_exception: object) -> None:
        if kind is None or self._comm is None:
            self.close()
        else:  # the other ranks may not have raised, and then this one must not wait for them
            self._handle = None

    def __reduce__(self) -> Any:
        raise TypeError("a table cannot be copied or pickled; make another from its base")


class FixedBase(_Table):
    """The powers of g modulo m, for any m >= 1.

    `exponent_bits` is the length that the table is built for, by default the modulus's. A longer
    exponent still gives the right answer, at the speed of `powmod`. The options are `requests` and
    `batch` (how many powers will be asked for, in all and in one call), `memory` (in bytes on each
    rank), `ranks`, `threads`, `kernel`, `kind`, `teeth`, `spacing` and `split`. `info` describes
    the table that was built.
    """

    _on_curve = False

    def __init__(
        self,
        g: Integer,
        m: Integer,
        exponent_bits: Integer = None,
        comm: Any = None,
        **options: Any,
    ) -> None:
        def subject() -> _Subject:
            pair = arguments.integer(g, "base"), arguments.integer(m, "modulus")
            return pair, pair, pair[1].bit_length()

        given = g is not None or m is not None
        super().__init__(
            subject if given else None, comm, options | {"exponent_bits": exponent_bits}
        )

    def powmod(self, e: Integer, *, format: str | None = None) -> Any:
        """g**e mod m. A negative e means the inverse."""
        return self._solve_one(e, format)

    def powmod_batch(
        self, exponents: Iterable[SupportsIndex] | None, *, format: str | None = None
    ) -> list[Any]:
        """The power for each exponent, in order."""
        return self._solve(exponents, format)


class FixedPoint(_Table):
    """The multiples of one point, by default the curve's generator.

    It takes the options of `FixedBase`. `exponent_bits` is by default the length of the order.
    """

    _on_curve = True

    def __init__(
        self, curve: CurveLike | None, point: Any = None, comm: Any = None, **options: Any
    ) -> None:
        def subject() -> _Subject:
            found = get_curve(curve)  # type: ignore[arg-type]
            pair = coordinates(found, GENERATOR if point is None else point)
            return (pair, found.handle.capsule), (found.identity(), pair), found.bits

        super().__init__(subject if curve is not None else None, comm, options)

    def scalar_mult(self, k: Integer, *, format: str | None = None) -> Any:
        """k times the point, as (x, y), or None for infinity."""
        return self._solve_one(k, format)

    def scalar_mult_batch(
        self, scalars: Iterable[SupportsIndex] | None, *, format: str | None = None
    ) -> list[Any]:
        """The multiple for each scalar, in order."""
        return self._solve(scalars, format)
