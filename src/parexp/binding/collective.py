"""Running one call on every rank, so that all return the same value or raise the same error."""

import hashlib
import marshal
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from parexp.binding import contexts
from parexp.errors import InputError, ParexpError

T = TypeVar("T")


@dataclass
class Job(Generic[T]):
    """A library call whose arguments are ready."""

    call: Callable[[Any], T]  # takes the context's handle
    identity: Any  # plain values that are equal on ranks that ask the same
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


def _prepare_together(comm: Any, name: str, prepare: Preparation[T]) -> Job[T] | None:
    job = None
    report: Any
    try:
        job = prepare()
        report = (name, job and hashlib.blake2b(marshal.dumps(job.identity, 2)).digest())
    except ParexpError as error:
        report = error
    except Exception as error:  # from the caller's own iterable, say: the others must still hear
        report = InputError(f"the inputs could not be read: {error!r}")
    _raise_disagreement(comm.allgather(report))
    return job


def run(comm: Any, name: str, prepare: Preparation[T], assist: Callable[[Any], Any]) -> T:
    """Prepare and make a call, alone or on `comm`, where ranks but the first call `assist`.

    Warnings name the line that called the caller of this function.
    """
    notes = []
    if comm is None:
        job = prepare()
        if job is None:
            raise InputError(_NO_INPUTS)
        result = contexts.call_alone(3, job.call)
    else:
        context = contexts.of(comm)
        job = _prepare_together(comm, name, prepare)
        with context.lock:
            try:
                call = job.call if job and comm.Get_rank() == 0 else assist
                result = comm.bcast(call(context.handle))
            finally:
                notes = context.take_warnings()
    if job and job.warning:
        notes.append(job.warning)
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=3)
    return result
