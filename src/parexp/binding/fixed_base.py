"""FixedBase and FixedPoint: one base, and a table that makes each of its powers quick.

With `comm`, making a table and using it are collective, as `powmod` is.
"""

import math
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, SupportsIndex, TypeVar

from parexp.binding import arguments, collective, contexts
from parexp.binding.arguments import Integer
from parexp.binding.collective import Job
from parexp.binding.compute import powmod
from parexp.binding.curves import GENERATOR, CurveLike, base_point, read_domain
from parexp.binding.extension import extension
from parexp.errors import InputError

Self = TypeVar("Self", bound="_Table")

# In the order of the extension's table_open.
_OPTIONS: arguments.Readers = {
    **dict.fromkeys(("exponent_bits", "requests", "batch", "memory", "spacing"), arguments.size),
    **dict.fromkeys(("teeth", "ranks"), arguments.count),
    "threads": arguments.threads,
    **dict.fromkeys(("kind", "split", "kernel"), arguments.choice),
}


def set_table_memory(size: SupportsIndex) -> None:
    """Limit the bytes on each rank of the tables that batches and `scalar_mult` make unasked.

    0 turns those tables off. It holds for this process's later calls; with `comm`, rank 0 decides.
    """
    if (number := arguments.integer(size, "size")) < 0:
        raise InputError("the size must be 0 or more bytes")
    extension().set_table_memory(min(number, 2**62))


def _free(handle: Any, context: contexts.Context) -> None:
    if os.getpid() == context.process:
        extension().table_close(handle)
        contexts.give_back(context)


class _Built:
    """A table in the library. It goes with its last reference, and a call in progress holds one.

    So closing never waits: not for another thread or rank, nor for the call that a signal handler
    interrupts.
    """

    def __init__(
        self, comm: Any, operation: str, prepare: collective.Preparation, local: bool
    ) -> None:
        def build(handle: Any, job: Job) -> tuple[Any, ...]:
            self.handle, info = extension().table_open(handle, job.inputs, job.settings)
            return info, (extension().checksum(job.inputs), job.settings)

        self.where = where = contexts.take() if comm is None else comm
        try:
            self.info, self.identity = collective.run(where, operation, prepare, build, local)
        except BaseException:
            if comm is None:
                contexts.give_back(where)
            raise
        if comm is None:
            weakref.finalize(self, _free, self.handle, where).atexit = False


# Without comm. A forked child goes on using those that it can.
_tables: "weakref.WeakSet[_Table]" = weakref.WeakSet()

# A pool sends a table again with each task. So its copies use the table that a process built first,
# which in the case of a copy stays until a few others have been built.
_builders: "weakref.WeakValueDictionary[bytes, _Table]" = weakref.WeakValueDictionary()
_kept_copies: "deque[_Table]" = deque(maxlen=4)


def _after_fork() -> None:
    """Drop the tables that need their threads or were in the middle of a call."""
    for table in _tables:
        has_threads = table._threads not in (None, 1, "auto")
        if table._built and (has_threads or table._built.where.busy):
            table._built = None
        elif table._built:
            table._built.where.lock = threading.RLock()


os.register_at_fork(after_in_child=_after_fork)


class _Table:
    """What every kind of table shares."""

    _opening: str  # these two are operations of the extension
    _operation: str
    _number: str  # "exponent", or on a curve "scalar"
    _is_copy = False
    _domain: Any = None  # the modulus or the Curve; rank 0 has it, and writes the results
    _local = False  # each rank has operands of its own

    def __init__(
        self, base: Any, domain: Any, subgroup: Any, given: bool, comm: Any, options: dict[str, Any]
    ) -> None:
        def prepare() -> Job:
            self._domain = read_domain(domain, self._number == "scalar", subgroup)
            self._job = self._opening_job(base, options)
            return self._job

        self._comm = comm
        self._threads = options.get("threads")
        self._closed = False
        self._built: _Built | None = _Built(
            comm, self._opening, prepare if given else None, self._local
        )
        self.info: dict[str, Any] = self._built.info
        if comm is None:
            self._token = os.urandom(16)  # the same in its copies
            _builders[self._token] = self
            _tables.add(self)

    def _opening_job(self, base: Any, options: dict[str, Any]) -> Job:
        on_curve = self._number == "scalar"
        base = base_point(self._domain, base) if on_curve else arguments.integer(base, "base")
        return Job(((base,), (self._domain,)), arguments.keywords(options, _OPTIONS))

    def _read_list(self, values: Any) -> Job:
        return Job((arguments.numbers(values, f"a list of {self._number}s"),))

    def _read_array(self, values: Any) -> Job:
        from parexp.binding.arrays import Broadcast

        bits = self._domain.bit_length() if isinstance(self._domain, int) else math.inf
        given = Broadcast(bits, **{self._number: values})
        return Job(given.columns, arrays=given)

    def _build_again(self) -> _Built:
        if self._closed:
            raise InputError("the table is closed; make another")
        if (builder := _builders.get(self._token)) is None or (built := builder._built) is None:
            built = _Built(None, self._opening, lambda: self._job, self._local)
            _builders[self._token] = self
            _kept_copies.extend([self] * self._is_copy)
        self._built = built
        return built

    def _solve(
        self, read: Callable[[Any], Job], values: Any, format: Any, verify: Any, form: str = ""
    ) -> list[Any]:
        built = self._built or (self._build_again() if self._comm is None else None)

        def prepare() -> Job:
            table = built or self._build_again()  # in here, so that all ranks hear it is closed
            job = read(values)
            method = {} if verify is None else {"verify": verify}
            job.settings, job.configuration = arguments.method(method)
            job.format, job.domains, job.subject = format, repeat(self._domain), table.identity
            return job

        def solve(_context: Any, job: Job) -> list[Any]:
            return collective.solve(built and built.handle, job)

        where = built.where if built else self._comm
        given = None if built and values is None and not self._local else prepare
        return collective.run(where, self._operation + form, given, solve, self._local)

    def _solve_one(self, value: Any, format: str | None, verify: Any) -> Any:
        if type(value) is not int and arguments.is_array(value):
            return self._solve(self._read_array, value, format, verify)[0]
        # A short power takes less time than the general path, so the plain call goes straight to C.
        if self._comm is None and format is None and verify is None:
            built = self._built or self._build_again()
            return built.where.use(extension().solve_one, built.handle, self._operation, value)
        return self._solve(self._read_list, None if value is None else (value,), format, verify)[0]

    def close(self) -> None:
        """Give the table's memory back. A table that is not closed goes with its last reference.

        With `comm`, the ranks free it during their next call.
        """
        self._closed, self._built = True, None

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """Only what the table is made from. A copy builds it at its first use."""
        if self._comm is not None:
            raise TypeError("a table on a communicator cannot be copied or pickled; leave out comm")
        job = Job(self._job.sources, self._job.settings)
        return vars(self) | {"_job": job, "_built": None, "_is_copy": True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _tables.add(self)


class FixedBase(_Table):
    """The powers of g modulo m, for any m >= 1.

    `exponent_bits` is the length that the table is built for, by default the modulus's. A longer
    exponent still gives the right answer, at the speed of `powmod`. The options are `requests` and
    `batch` (how many powers will be asked for, in all and in one call), `memory` (in bytes on each
    rank), `ranks`, `threads`, `kernel`, `kind`, `teeth`, `spacing` and `split`. `info` describes
    the table that was built.
    """

    _opening, _operation, _number = "fixed_base", "table_powmod", "exponent"

    def __init__(
        self,
        g: Integer,
        m: Integer,
        exponent_bits: Integer = None,
        comm: Any = None,
        **options: Any,
    ) -> None:
        options["exponent_bits"] = exponent_bits
        super().__init__(g, m, None, g is not None or m is not None, comm, options)

    def powmod(self, e: Integer | Any, *, format: str | None = None, verify: Any = None) -> Any:
        """g**e mod m. A negative e means the inverse. An array or a Series gives one."""
        alone = self._comm is None and not self._closed
        if type(e) is not int and alone and self._domain < 2**64 and arguments.is_words(e):
            (g,), (m,) = self._job.sources  # the kernel for words is far ahead of any table
            return powmod(g % m, e, m, format=format, verify=verify, threads=self._threads)
        return self._solve_one(e, format, verify)

    def powmod_batch(
        self,
        exponents: Iterable[SupportsIndex] | None,
        *,
        format: str | None = None,
        verify: Any = None,
    ) -> list[Any]:
        """The power for each exponent, in order."""
        return self._solve(self._read_list, exponents, format, verify)


class FixedPoint(_Table):
    """Scalar multiplications of one point, by default the curve's generator.

    It takes the options of `FixedBase`. `exponent_bits` is by default the length of the order.
    """

    _opening, _operation, _number = "fixed_point", "table_scalar_mult", "scalar"

    def __init__(
        self,
        curve: CurveLike | None,
        point: Any = GENERATOR,
        comm: Any = None,
        *,
        subgroup: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(point, curve, subgroup, curve is not None, comm, options)

    def scalar_mult(
        self, k: Integer | Any, *, format: str | None = None, verify: Any = None
    ) -> Any:
        """k times the point, as (x, y), or None for infinity."""
        return self._solve_one(k, format, verify)

    def scalar_mult_batch(
        self,
        scalars: Iterable[SupportsIndex] | None,
        *,
        format: str | None = None,
        verify: Any = None,
    ) -> list[Any]:
        """kP for each scalar, in order."""
        return self._solve(self._read_list, scalars, format, verify)
