"""The library's contexts: one for each call that runs alone, and one for each communicator.

mpi4py is never imported here, since that starts MPI: a caller with a communicator has done it.
"""

import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

from parexp.binding.extension import extension
from parexp.errors import InputError, ParexpError

T = TypeVar("T")


def _warn(text: str) -> None:
    """Issue a warning of the library in the name of the line that called the binding."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    ours = takewhile(lambda frame: frame.f_globals.get("__package__") == __package__, frames)
    warnings.warn(text, RuntimeWarning, stacklevel=len(list(ours)) + 1)


class Context:
    """A parexp_context, which keeps its calibrations between calls."""

    def __init__(self, *communicator: int) -> None:
        self.interrupts: list[int] = []  # signals that arrived during a collective call
        self.handle = extension().open(_warn, self.interrupts, *communicator)
        self.process = os.getpid()
        self.lock = threading.RLock()  # so that a signal handler does not wait for its own thread
        self.busy = False

    def use(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call the function once no other thread uses the context."""
        with self.lock:
            if self.busy:
                raise ParexpError(
                    "a signal handler cannot compute on the table or communicator whose call it "
                    "interrupts; set a flag or raise, and compute afterwards"
                )
            try:
                self.busy = True
                return function(*arguments)
            finally:
                self.busy = False


# The contexts without MPI that no call is using. Each call takes one, so that threads run at once.
_idle: list[Context] = []
_with_mpi: set[Context] = set()

# A forked child has none of its parent's threads, so it starts afresh.
os.register_at_fork(after_in_child=_idle.clear)


def take() -> Context:
    """A context without MPI, for the caller alone until it is given back."""
    try:
        return _idle.pop()
    except IndexError:
        pass
    return Context()


give_back = _idle.append


def solve_one(operation: str, first: Any, second: Any, third: Any) -> Any:
    """One result from three operands, without MPI and by the automatic method."""
    context = take()
    try:
        return extension().solve_one(context.handle, operation, first, second, third)
    finally:
        _idle.append(context)


def _mpi() -> Any:
    return sys.modules.get("mpi4py.MPI")


def _context_of(comm: Any) -> Context | None:
    """The one that it has so far. Refuses a caller that may not use MPI, as parexp.h states."""
    mpi = _mpi()
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise InputError(f"comm must be an mpi4py communicator or None, not {type(comm).__name__}")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise InputError("MPI is not running; call between MPI.Init and MPI.Finalize")
    if comm == mpi.COMM_NULL or comm.Is_inter():
        raise InputError("comm is null, freed or an intercommunicator; pass an intracommunicator")
    if any(each.process != os.getpid() for each in tuple(_with_mpi)[:1]):
        raise InputError("a forked child cannot use MPI; call without comm, or in the parent")
    context: Context | None = comm.Get_attr(_key())
    needed = mpi.THREAD_MULTIPLE if _with_mpi - {context} else mpi.THREAD_SERIALIZED
    if mpi.Query_thread() < needed and not mpi.Is_thread_main():
        raise InputError(
            "MPI's level of thread support does not allow this call; make it from the main thread, "
            "or leave mpi4py.rc.thread_level at its default, MPI_THREAD_MULTIPLE"
        )
    return context


def _check_same_mpi() -> None:
    """Refuse an mpi4py that runs on another MPI, whose handles would crash the library."""
    theirs = _mpi().Get_library_version().replace("\0", " ").split()[:3]
    ours = extension().mpi_built_for
    # Across the two binary interfaces, even asking the library's MPI for its version is unsafe.
    same_interface = ours.startswith("Open MPI") == (_mpi().get_vendor()[0] == "Open MPI")
    if same_interface and extension().mpi_running().split()[:3] == theirs:
        return
    raise ParexpError(
        f"MPI mismatch: mpi4py runs on {' '.join(theirs).rstrip(',')}, but libparexp was built "
        f"for {ours}. Load one MPI, then install parexp again, and mpi4py with "
        "`pip install --force-reinstall --no-binary mpi4py mpi4py`"
    )


def _release(comm: Any, _key: int, context: Context) -> None:
    mpi = _mpi()
    # The predefined communicators end inside MPI_Finalize, too late for any further call.
    if not (mpi.Is_finalized() or comm in (mpi.COMM_WORLD, mpi.COMM_SELF) or context.busy):
        _with_mpi.discard(context)
        extension().close(context.handle)


@cache
def _key() -> int:
    return int(_mpi().Comm.Create_keyval(delete_fn=_release))


def _for_other_ranks(error: BaseException) -> BaseException:
    """The error in a form that can be pickled."""
    for kind in (KeyboardInterrupt, MemoryError):
        if isinstance(error, kind):
            return kind()
    return error if isinstance(error, ParexpError) else ParexpError(f"a rank failed: {error!r}")


def on_all(comm: Any, step: Callable[[], T]) -> list[T]:
    """What the step returns on each rank. If it raises on any, all raise the first such error."""
    own: BaseException | None = None
    try:
        outcome: Any = step()
    except BaseException as error:
        own, outcome = error, _for_other_ranks(error)
    outcomes: list[T] = comm.allgather(outcome)
    if own is not None and not isinstance(own, ParexpError):
        raise own
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return outcomes


def of(comm: Any) -> Context:
    """The communicator's context, which is closed when it is freed. Collective on first use."""
    if (context := _context_of(comm)) is None:
        on_all(comm, _check_same_mpi)
        context = Context(comm.py2f())
        comm.Set_attr(_key(), context)
        _with_mpi.add(context)
    return context
