"""Running a user's split over mpi4py, on parexp's own group operations."""

import runpy
from collections import deque
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from parexp import paths
from parexp.binding import arguments, contexts
from parexp.binding.compute import powmod, scalar_mult
from parexp.binding.curves import GENERATOR, INFINITY, CurveLike, get_curve, point_add
from parexp.errors import InputError, ParexpError

_FILE = paths.project_root() / "src/engine/bench/split/recorder.py"
recorder = SimpleNamespace(**runpy.run_path(str(_FILE)))
_MESSAGES = {recorder.SEND: "send to", recorder.RECEIVE: "receive from"}


def _check_messages(messages: list[deque[tuple[int, int]]]) -> None:
    """Pair each rank's (kind, other rank), as if every send waited for its receive."""
    ready = list(range(len(messages)))
    while ready:
        if own := messages[rank := ready.pop()]:
            kind, other = own[0]
            if (theirs := messages[other]) and theirs[0][0] != kind and theirs[0][1] == rank:
                del own[0], theirs[0]
                ready += rank, other
    waiting = ((rank, *own[0]) for rank, own in enumerate(messages) if own)
    if said := "".join(f"rank {r} waits to {_MESSAGES[k]} rank {n}; " for r, k, n in waiting):
        raise InputError(
            f"deadlock: {said}give each send a receive, in an order that works even if the send "
            "waits for it"
        )


def run_split(
    split: Callable[[Any], Any],
    comm: Any,
    k: arguments.Integer,
    base: Any = GENERATOR,
    *,
    modulus: arguments.Integer = None,
    curve: CurveLike | None = None,
    phi: float = 1,
    density: float = 0.5,
) -> Any:
    """base**k mod `modulus`, or k times a point of `curve`, as the function `split` divides it.

    The call is collective over `comm`, an mpi4py communicator, and takes rank 0's inputs. Each rank
    first records its steps, so that a mistake raises on all ranks before any waits. The result is
    checked against parexp's own. `phi` and `density` are only handed to the split.
    """

    def times(x: Any, n: int) -> Any:
        return scalar_mult(curve, n, x or INFINITY) if curve else powmod(x, n, modulus)

    def read() -> Any:
        if (modulus is None) == (curve is None):
            raise InputError("give either a modulus or a curve")
        scalar = arguments.integer(k, "scalar")
        group = (None, get_curve(curve)) if curve else (arguments.integer(modulus, "modulus"), None)
        return *group, abs(scalar), times(base, -1 if scalar < 0 else 1), times(base, scalar)

    def record() -> deque[tuple[int, int]]:
        shown = (comm.size, max(scalar.bit_length(), 1), phi, density, curve is not None, scalar)
        recorder.record(split, recorder.Split(lambda *step: steps.append(step), comm.rank, *shown))
        return deque((kind, n) for kind, *_, n in steps if kind in _MESSAGES)

    contexts.of(comm)  # refuses what is no communicator
    modulus, curve, scalar, base, expected = contexts.on_all(comm, lambda: comm.rank or read())[0]
    steps: list[tuple[int, ...]] = []
    _check_messages(contexts.on_all(comm, record))
    private = comm.Dup()  # apart from the caller's own messages
    made: list[Any] = [None, base]  # an element is the number of the step that made it
    for kind, x, y, low, high, n in steps:
        if kind in _MESSAGES:
            made.append(
                private.send(made[x], n) if kind == recorder.SEND else private.recv(None, n)
            )
        elif kind == recorder.ADD:
            made.append(
                point_add(curve, made[x], made[y]) if curve else made[x] * made[y] % modulus
            )
        elif kind == recorder.END:
            made.append(private.bcast(made[x]))
        else:
            factors = {recorder.DOUBLE: 1, recorder.NEGATE: -1, recorder.IDENTITY: 0}
            made.append(times(made[x], factors.get(kind, scalar % (1 << high) >> low) << n))
    private.Free()
    if made[-1] != expected:
        raise ParexpError("wrong result: the split disagrees with parexp's own answer")
    return made[-1]
