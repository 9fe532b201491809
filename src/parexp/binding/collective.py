"""Running one call on every rank, so that all return the same value or raise the same error."""

import hashlib
import marshal
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from parexp.binding import contexts
from parexp.binding.extension import extension
from parexp.errors import InputError, ParexpError

T = TypeVar("T")


@dataclass
class Job(Generic[T]):
    """A library call whose arguments are ready."""

    call: Callable[[Any], T]  # takes the context's handle
    identity: Callable[[], Any]  # gives plain values that are equal on ranks that ask the same
    cuts: tuple[int, ...]
    warning: str | None = None  # about the arguments


# Returns None where the caller left the inputs to rank 0.
Preparation = Callable[[], Job[T] | None]

_NO_INPUTS = "the inputs are None; rank 0 must give them"


def _raise_disagreement(reports: list[Any]) -> None:
    """A report is a failure, or the function's name with None or a digest of its inputs."""
    contexts.raise_first_failure(reports)
    function, digest = reports[0]
    if digest is None:
        raise InputError(_NO_INPUTS)
    for rank, report in enumerate(reports):
        if report not in ((function, digest), (function, None)):
            raise InputError(
                f"rank {rank} asks for something other than rank 0 does; make the same call on "
                "every rank, or pass None for the inputs on all but rank 0"
            )


def _prepare_and_report(
    context: Any, name: str, prepare: Preparation[T]
) -> tuple[Job[T] | None, Any]:
    """The job, and the report for the other ranks, which must hear of any failure."""
    try:
        job = prepare()
        extension().set_cuts(context, job.cuts if job else ())
        digest = job and hashlib.blake2b(marshal.dumps((job.identity(), job.cuts), 2)).digest()
    except (ParexpError, KeyboardInterrupt) as error:
        return None, error
    except Exception as error:  # from the caller's own iterable, say
        return None, InputError(f"the inputs could not be read: {error!r}")
    return job, (name, digest)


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


def _call_together(comm: Any, context: contexts.Context, call: Callable[[Any], T]) -> T:
    """Rank 0's result, unless any rank failed or was interrupted."""
    try:
        result = call(context.handle)
    except BaseException as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        comm.allgather(
            KeyboardInterrupt() if interrupted else ParexpError(f"a rank failed: {error!r}")
        )
        raise
    outcomes = comm.allgather(KeyboardInterrupt() if context.interrupts else result)
    contexts.raise_first_failure(outcomes)
    first: T = outcomes[0]
    return first


def _call_with_cuts(context: Any, job: Job[T]) -> T:
    try:
        extension().set_cuts(context, job.cuts)
        return job.call(context)
    finally:
        extension().set_cuts(context, ())


def run(comm: Any, name: str, prepare: Preparation[T], assist: Callable[[Any], Any]) -> T:
    """Prepare and make a call, alone or on `comm`, where ranks but the first call `assist`.

    Warnings name the line that called the caller of this function.
    """
    result: T
    notes = []
    if comm is None:
        job = prepare()
        if job is None:
            raise InputError(_NO_INPUTS)
        result = contexts.call_alone(3, _call_with_cuts, job)
    else:
        context = contexts.of(comm)
        with context.lock:
            context.limit_tables()
            job, report = _prepare_and_report(context.handle, name, prepare)
            with _noting_interrupts(context.interrupts):
                _raise_disagreement(comm.allgather(report))
                call = job.call if job and comm.Get_rank() == 0 else assist
                try:
                    result = _call_together(comm, context, call)
                finally:
                    notes = context.take_warnings()
    if job and job.warning:
        notes.append(job.warning)
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=3)
    return result
