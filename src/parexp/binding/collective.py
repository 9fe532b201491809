"""Running one call, alone or on every rank, so that all return the same or raise the same."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

from parexp.binding import contexts, formats
from parexp.binding.contexts import Context, T
from parexp.binding.extension import extension
from parexp.errors import InputError, ParexpError


@dataclass
class Job:
    """What one call asks of an operation of the extension."""

    sources: tuple[Any, ...] = ()  # of the extension's `inputs`
    settings: tuple[Any, ...] = ()  # what follows the inputs in the call
    configuration: tuple[Any, ...] = ()  # of the context, for this call
    format: str | None = None
    domains: Iterable[Any] = ()  # for the format: each result's modulus or Curve
    subject: Any = None  # whatever else must be the same on every rank
    arrays: Any = None  # the Broadcast that the operands came in, if any
    inputs: Any = None  # the sources, once they are converted


# None where the caller left the inputs to rank 0.
Preparation = Callable[[], Job] | None
# Takes a context's handle. On ranks but the first the job is empty, unless it is local.
Action = Callable[[Any, Job], T]

_NO_INPUTS = "the inputs are None; rank 0 must give them"


def solve(handle: Any, job: Job) -> list[Any]:
    """The job's results on a context or a table. An array of them counts as one."""
    return [job.arrays.solve(handle, job)] if job.arrays else listed(handle, job)


def listed(handle: Any, job: Job) -> list[Any]:
    """The same as Python's own values, in any case."""
    results: list[Any] = extension().solve(handle, job.inputs, *job.settings)
    if job.format is None:
        return results
    return [formats.write(*pair, job.format) for pair in zip(results, job.domains, strict=False)]


def _converted(operation: str, job: Job) -> Job:
    formats.check(job.format, of_points="scalar_mult" in operation)
    job.inputs = extension().inputs(operation, *job.sources)
    return job


def _act_alone(context: Context, action: Action[T], job: Job) -> T:
    if not job.configuration:
        return action(context.handle, job)
    try:
        extension().configure(context.handle, *job.configuration)
        return action(context.handle, job)
    finally:
        extension().configure(context.handle)


@contextmanager
def _noting_interrupts(interrupts: list[int]) -> Iterator[None]:
    """Note Ctrl-C in the list, and raise it only at the end.

    A rank that raised between two collective steps would leave the others waiting for it.
    """
    usual = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if usual:
        signal.signal(signal.SIGINT, lambda number, _frame: interrupts.append(number))
    try:
        yield
    finally:
        try:
            if usual:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            if interrupts:
                raise KeyboardInterrupt from None
        finally:
            interrupts.clear()


def _prepare_for_ranks(operation: str, prepare: Preparation) -> Job | BaseException | None:
    try:
        return _converted(operation, prepare()) if prepare else None
    except BaseException as error:
        if isinstance(error, ParexpError | MemoryError) or not isinstance(error, Exception):
            return error
        return InputError(f"the inputs could not be read: {error!r}")  # the caller's iterable, say


def _act_together(
    comm: Any,
    context: Context,
    name: str,
    action: Action[T],
    prepared: Job | BaseException | None,
    local: bool,
) -> Any:
    """Rank 0's result, if the ranks ask the same and none fails or is interrupted."""
    rank = comm.Get_rank()

    def describe() -> Any:
        if local and isinstance(prepared, InputError) and comm.Get_size() > 1:
            prepared.args = (f"rank {rank}: {prepared}",)
        if isinstance(prepared, BaseException):
            raise prepared
        extension().configure(context.handle, *(prepared.configuration if prepared else ()))
        return name, prepared and (
            *(local or extension().checksum(prepared.inputs), prepared.settings),
            *(prepared.configuration, prepared.format, prepared.subject),
        )

    def act() -> Any:
        job = prepared if rank == 0 else None
        if local and rank > 0 and isinstance(prepared, Job):
            job = replace(prepared, format=None)
        result = action(context.handle, job if isinstance(job, Job) else _converted(name, Job()))
        if context.interrupts:
            raise KeyboardInterrupt
        return result if rank == 0 else None

    with _noting_interrupts(context.interrupts):
        asked = contexts.on_all(comm, describe)
        if asked[0][1] is None:
            raise InputError(_NO_INPUTS)
        for other, request in enumerate(asked):
            if request not in (asked[0], (asked[0][0], None)):
                raise InputError(
                    f"rank {other} asks for something other than rank 0 does; make the same call "
                    "on every rank, or pass None for the inputs on all but rank 0"
                )
        return contexts.on_all(comm, act)[0]


def run(
    where: Any, operation: str, prepare: Preparation, action: Action[T], local: bool = False
) -> T:
    """Prepare and make a call: on a communicator, on a Context, or for None on any idle one.

    If it is `local`, every rank has inputs of its own.
    """
    if where is not None and not isinstance(where, Context):
        shared = contexts.of(where)
        prepared = _prepare_for_ranks(operation, prepare)
        return cast(T, shared.use(_act_together, where, shared, operation, action, prepared, local))
    if prepare is None:
        raise InputError(_NO_INPUTS)
    job = _converted(operation, prepare())
    if where is not None:
        return cast(T, where.use(_act_alone, where, action, job))
    context = contexts.take()
    try:
        return _act_alone(context, action, job)
    finally:
        contexts.give_back(context)
