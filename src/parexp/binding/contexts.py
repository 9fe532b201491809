"""The library's contexts: one for this process alone, and one for each communicator.

mpi4py is never imported here, since that starts MPI: a caller with a communicator has done it.
"""

import ctypes
import os
import sys
import threading
from functools import cache
from typing import Any

from parexp.binding import native
from parexp.errors import InputError, ParexpError


class Context:
    """A parexp_context, which keeps its calibrations between calls, and the warnings it gave."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.lock = threading.Lock()
        self.warnings: list[str] = []
        self._listener = native.Listener(self._hear)
        native.library().parexp_listen(address, self._listener, None)

    def _hear(self, _data: object, warning: bool, line: bytes) -> None:
        if warning:
            self.warnings.append(line.decode(errors="replace"))


@cache
def alone() -> Context:
    """The context that needs no MPI."""
    return Context(native.call("parexp_open_alone"))


# A forked child has none of its parent's threads, so it starts afresh.
os.register_at_fork(after_in_child=alone.cache_clear)


def _mpi() -> Any:
    return sys.modules.get("mpi4py.MPI")


def check_communicator(comm: Any) -> None:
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


@cache
def check_same_mpi() -> None:
    """Refuse an mpi4py that runs on another MPI, whose handles would crash the library."""
    library = native.library()
    theirs = _words(_mpi().Get_library_version())
    ours = library.parexp_mpi_built_for().decode()
    # Across the two binary interfaces, even asking the library's MPI for its version is unsafe.
    if ours.startswith("Open MPI") == (_mpi().get_vendor()[0] == "Open MPI"):
        running = ctypes.create_string_buffer(256)
        library.parexp_mpi_running(running, len(running))
        if _words(running.value.decode(errors="replace"))[:3] == theirs[:3]:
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
        native.library().parexp_close(context.address)


@cache
def _key() -> int:
    return int(_mpi().Comm.Create_keyval(delete_fn=_release))


def of(comm: Any) -> Context:
    """The communicator's context, which is closed when it is freed. Collective on first use."""
    context: Context | None = comm.Get_attr(_key())
    if context is None:
        context = Context(native.call("parexp_open", comm.py2f()))
        comm.Set_attr(_key(), context)
    return context
