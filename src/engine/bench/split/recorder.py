"""Records the steps of a split that is written in Python.

The engine holds this text, and runs it as a program with the split's file as its argument. The
package loads it too, to run a split over mpi4py. It needs only the standard library.
"""

import ast
import operator
import os
import runpy
import signal
import struct
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

FAILED, END, MULTIPLY, DOUBLE, ADD, NEGATE, IDENTITY, SEND, RECEIVE = range(-1, 8)
STEP = struct.Struct("6q")  # a px_given_step: kind, x, y, low, high, n


class Element:
    """A residue or a point, on the rank that made it. It never changes."""

    def __init__(self, rank: "Split", number: int) -> None:
        self._rank, self._number = rank, number


class Split:
    """The argument of a user's `split`, as in parexp_split.h. It gives each step to `note`."""

    def __init__(self, note: Any, rank: int, *shown: Any) -> None:
        self.rank, self.base = rank, Element(self, 1)
        self.ranks, self.bits, self.phi, self.density, self.can_negate, self._scalar = shown
        self._note, self._steps, self._read_scalar = note, 1, False

    def _step(self, kind: int, x: Element, y: Element, low: int, high: int, n: int) -> Element:
        for operand in (x, y):
            if not isinstance(operand, Element) or operand._rank is not self:
                raise TypeError(f"{operand!r:.60} is no element of this rank, such as s.base")
        if kind in (SEND, RECEIVE) and (n == self.rank or not 0 <= n < self.ranks):
            raise ValueError(f"{n} is not another rank; name one from 0 to ranks - 1")
        if kind in (MULTIPLY, DOUBLE) and not 0 <= low <= high <= self.bits >= n >= 0:
            raise ValueError(f"keep bits and doublings from 0 to {self.bits}, and low <= high")
        if kind == NEGATE and not self.can_negate:
            raise ValueError("it negates a residue; do that only if can_negate is true")
        self._note(kind, x._number, y._number, *map(operator.index, (low, high, n)))
        self._steps += 1
        return Element(self, self._steps)

    @property
    def scalar(self) -> Any:
        self._read_scalar = True
        return self._scalar

    def multiply(self, x: Element, low: int, high: int, shift: int = 0) -> Element:
        return self._step(MULTIPLY, x, self.base, low, high, shift)

    def double(self, x: Element, times: int = 1) -> Element:
        return self._step(DOUBLE, x, self.base, 0, 0, times)

    def add(self, x: Element, y: Element) -> Element:
        return self._step(ADD, x, y, 0, 0, 0)

    def negate(self, x: Element) -> Element:
        return self._step(NEGATE, x, self.base, 0, 0, 0)

    def identity(self) -> Element:
        return self._step(IDENTITY, self.base, self.base, 0, 0, 0)

    def send(self, x: Element, to: int) -> None:
        self._step(SEND, x, self.base, 0, 0, to)

    def receive(self, source: int) -> Element:
        return self._step(RECEIVE, self.base, self.base, 0, 0, source)


def record(split: Any, s: Split) -> None:
    """Run the user's function for one rank. The last step tells whether it read the scalar."""
    result = split(s)
    if s.rank == 0 and not isinstance(result, Element):
        raise TypeError(f"it returns {result!r:.60}; rank 0 must return the result")
    s._step(END, s.base if s.rank else result, s.base, 0, s._read_scalar, 0)


def serve(file: str) -> None:
    """Answer each of the engine's lines with the steps of all ranks."""
    questions, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(0), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ["MPI4PY_RC_INITIALIZE"] = "0"  # or it would join the engine's launch as a rank
    sys.path[0], sys.stdout = str(Path(file).parent), sys.stderr
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)

    def note(*step: int) -> None:
        answers.write(STEP.pack(*step))

    try:
        split = runpy.run_path(file).get("split")
        if not callable(split):
            raise NameError("it has no function `split`; write `def split(s):`")
        note(END, 0, 0, 0, 0, 0)
        answers.flush()
        for shown in map(ast.literal_eval, questions):
            for rank in range(shown[0]):
                record(split, Split(note, rank, *shown))
            answers.flush()
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = ["", *(f"line {at.lineno}: " for at in frames if at.filename == file)]
        with suppress(OSError), answers:
            note(FAILED, 0, 0, 0, 0, 0)
            answers.write(f"{lines[-1]}{type(error).__name__}: {error}".encode(errors="replace"))
    os._exit(0)  # a thread of the user's must not keep the engine waiting


if __name__ == "__main__":
    serve(sys.argv[1])
