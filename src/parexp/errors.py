"""Failures that are reported to the user as one message and an exit status."""

from enum import IntEnum


class Exit(IntEnum):
    """The exit statuses that `parexp` and `parexp-mpi` share."""

    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    WRONG = 3
    SLOW = 4
    INCOMPLETE = 5


class ParexpError(Exception):
    """A failure whose message names the cause and the remedy."""

    status = Exit.FAILED
    index: int | None = None  # of the request or term at fault


class WrongResultError(ParexpError):
    """A result that independent code does not confirm."""

    status = Exit.WRONG


class InputError(ParexpError, ValueError):
    """Bad usage or input."""

    status = Exit.BAD_INPUT


class InputTypeError(InputError, TypeError):
    """An argument of a type whose meaning would have to be guessed."""
