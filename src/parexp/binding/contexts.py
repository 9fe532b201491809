"""The library's contexts: one for each call that runs alone, and one for each communicator.

mpi4py is never imported here, since that starts MPI: a caller with a communicator has done it.
"""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from parexp.binding.extension import extension
from parexp.errors import InputError, ParexpError

T = TypeVar("T")

_table_memory: int | None = None  # None for the library's default


class Context:
    """A parexp_context, which keeps its calibrations between calls, and the warnings it gave."""

    def __init__(self, communicator: int | None = None) -> None:
        self.warnings: list[str] = []
        self.interrupts: list[int] = []  # signals that arrived during a collective call
        self.handle = extension().open(communicator, self.warnings, self.interrupts)
        self.lock = threading.RLock()  # for a communicator's context, which threads may share
        self.table_memory: int | None = None

    def limit_tables(self) -> None:
        """Pass the process's limit for tables on to the library."""
        self.table_memory = _table_memory
        if _table_memory is not None:
            extension().set_table_memory(self.handle, _table_memory)

    def take_warnings(self) -> list[str]:
        """The warnings since the last call of this method."""
        taken = self.warnings.copy()
        self.warnings.clear()
        return taken


# The contexts without MPI that no call is using. Each call takes one, so that threads run at once.
_idle: list[Context] = []

# A forked child has none of its parent's threads, so it starts afresh.
os.register_at_fork(after_in_child=_idle.clear)


def take() -> Context:
    """A context without MPI, for the caller alone until it is given back."""
    try:
        context = _idle.pop()
    except IndexError:
        context = None
    context = context or Context()
    if context.table_memory != _table_memory:
        context.limit_tables()
    return context


give_back = _idle.append


def set_table_memory(size: int) -> None:
    """Set what each context passes to parexp_set_table_memory before its next call."""
    global _table_memory
    _table_memory = size


def call_alone(stacklevel: int, function: Callable[..., T], *arguments: Any) -> T:
    """Call function(handle, *arguments) on a context without MPI.

    The library's warnings are issued with this `stacklevel`, which counts from the caller.
    """
    context = take()
    try:
        result = function(context.handle, *arguments)
    finally:
        notes = context.take_warnings() if context.warnings else ()
        _idle.append(context)
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=stacklevel + 1)
    return result


def _mpi() -> Any:
    return sys.modules.get("mpi4py.MPI")


def _check_communicator(comm: Any) -> None:
    """Refuse what no collective call can be made on."""
    mpi = _mpi()
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise InputError(f"comm must be an mpi4py communicator or None, not {type(comm).__name__}")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise InputError("MPI is not running; call between MPI.Init and MPI.Finalize")
    if comm == mpi.COMM_NULL or comm.Is_inter():
        raise InputError("comm is null, freed or an intercommunicator; pass an intracommunicator")


def _words(description: str) -> list[str]:
    return description.replace("\0", " ").split()


def _check_same_mpi() -> None:
    """Refuse an mpi4py that runs on another MPI, whose handles would crash the library."""
    theirs = _words(_mpi().Get_library_version())
    ours = extension().mpi_built_for
    # Across the two binary interfaces, even asking the library's MPI for its version is unsafe.
    same_interface = ours.startswith("Open MPI") == (_mpi().get_vendor()[0] == "Open MPI")
    if same_interface and _words(extension().mpi_running())[:3] == theirs[:3]:
        return
    raise ParexpError(
        f"MPI mismatch: mpi4py runs on {' '.join(theirs[:3]).rstrip(',')}, but libparexp was built "
        f"for {ours}. Load one MPI, then install parexp again, and mpi4py with "
        "`pip install --force-reinstall --no-binary mpi4py mpi4py`"
    )


def _release(comm: Any, _key: int, context: Context) -> None:
    mpi = _mpi()
    # The predefined communicators end inside MPI_Finalize, too late for any further call.
    if not mpi.Is_finalized() and comm not in (mpi.COMM_WORLD, mpi.COMM_SELF):
        extension().close(context.handle)


@cache
def _key() -> int:
    return int(_mpi().Comm.Create_keyval(delete_fn=_release))


def raise_first_failure(reports: list[Any]) -> None:
    """Raise the first exception among what the ranks have sent each other."""
    for report in reports:
        if isinstance(report, BaseException):
            raise report


def of(comm: Any) -> Context:
    """The communicator's context, which is closed when it is freed. Collective on first use."""
    _check_communicator(comm)
    context: Context | None = comm.Get_attr(_key())
    if context is None:
        failure = None
        try:
            _check_same_mpi()
        except ParexpError as error:
            failure = error
        raise_first_failure(comm.allgather(failure))
        context = Context(comm.py2f())
        comm.Set_attr(_key(), context)
    return context
