"""Running one call on every rank, so that all return the same value or raise the same error."""

import hashlib
import marshal
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from parexp.binding import contexts, native
from parexp.errors import InputError, ParexpError

T = TypeVar("T")


@dataclass
class Job(Generic[T]):
    """A library call whose arguments are ready."""

    arguments: tuple[Any, ...]  # between the context and the error
    identity: Any  # plain values that are equal on ranks that ask the same
    collect: Callable[[], T]  # reads the results, on rank 0


# Returns None where the caller left the inputs to rank 0.
Preparation = Callable[[native.Operands], Job[T] | None]

_NO_INPUTS = "the inputs are None; rank 0 must give them"


def _execute(context: contexts.Context, function: str, arguments: tuple[Any, ...]) -> list[str]:
    with context.lock:
        context.warnings.clear()
        native.call(function, context.address, *arguments)
        return list(context.warnings)


def _raise_disagreement(reports: list[Any]) -> None:
    """A report is a failure, or the function's name with None or a digest of its inputs."""
    for report in reports:
        if isinstance(report, ParexpError):
            raise report
    function, digest = reports[0]
    if digest is None:
        raise InputError(_NO_INPUTS)
    for rank, report in enumerate(reports):
        if report not in ((function, digest), (function, None)):
            raise InputError(
                f"rank {rank} asks for something other than rank 0 does; make the same call on "
                "every rank, or pass None for the inputs on all but rank 0"
            )


def _prepare_together(comm: Any, name: str, prepare: Callable[[], Job[T] | None]) -> Job[T] | None:
    job = None
    report: Any
    try:
        contexts.check_same_mpi()
        job = prepare()
        report = (name, job and hashlib.blake2b(marshal.dumps(job.identity, 2)).digest())
    except ParexpError as error:
        report = error
    except Exception as error:  # from the caller's own iterable, say: the others must still hear
        report = InputError(f"the inputs could not be read: {error!r}")
    _raise_disagreement(comm.allgather(report))
    return job


def run(comm: Any, function: str, blank: tuple[Any, ...], prepare: Preparation[T]) -> T:
    """Call the library's function alone or on `comm`. Ranks but the first pass it `blank`."""
    with native.operands() as make:
        if comm is None:
            job = prepare(make)
            if job is None:
                raise InputError(_NO_INPUTS)
            notes = _execute(contexts.alone(), function, job.arguments)
            result = job.collect()
        else:
            contexts.check_communicator(comm)
            job = _prepare_together(comm, function, lambda: prepare(make))
            job = job if comm.Get_rank() == 0 else None
            notes = _execute(contexts.of(comm), function, job.arguments if job else blank)
            result = comm.bcast(job.collect() if job else None)
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=3)
    return result
