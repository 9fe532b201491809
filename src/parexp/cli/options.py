"""The kinds of parameter that the commands take. Each call stands as a parameter's default."""

from typing import Any

import typer

REQUIRED = ...


def argument(metavar: str, help: str, default: object = REQUIRED) -> Any:
    """One that is given by its place."""
    return typer.Argument(default, metavar=metavar, help=help)


def option(metavar: str, help: str, default: object = None, **limits: Any) -> Any:
    """A flag with a value, named after its parameter. The limits are `min` and `max`."""
    return typer.Option(default, metavar=metavar, help=help, **limits)


def switch(flag: str, help: str, **more: Any) -> Any:
    """A flag without a value."""
    return typer.Option(False, flag, help=help, **more)
