"""The `parexp` command."""

import atexit
import gc
import io
import os
import sys
import warnings
from typing import Any

import typer
from typer.core import TyperCommand

from parexp import __version__
from parexp.cli import analysis, authors, experiments, fleet, sweep
from parexp.cli.options import switch
from parexp.errors import Exit, ParexpError


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"parexp {__version__}")
        raise typer.Exit


_AT_ONCE = {"callback": _show_version, "is_eager": True, "expose_value": False}


class _Command(TyperCommand):
    """A subcommand, which takes the program's --version too."""

    def get_params(self, ctx: Any) -> list[Any]:
        return [*super().get_params(ctx), *ctx.find_root().command.params]


def _root(version: bool = switch("--version", "Show the version.", **_AT_ONCE)) -> None:
    """Launch parexp's benchmarks and turn their records into tables and figures.

    Example: parexp advise modexp --bits 2048
    """


def build_app() -> typer.Typer:
    """The command with all its subcommands."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for command in (
        *(sweep.sweep, sweep.status, sweep.doctor),
        *(analysis.summary, analysis.report, analysis.compare, authors.figure, authors.table),
        *(experiments.advise, experiments.reproduce, fleet.fleet, fleet.platform),
    ):
        app.command(cls=_Command)(command)
    return app


def _show_warning(message: Warning | str, *_origin: object, **_options: object) -> None:
    print(f"parexp: warning: {message}", file=sys.stderr)


def main() -> None:
    """Run the command, and turn failures into a message and an exit status."""
    # Searching the imported libraries for garbage takes up to a quarter of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.showwarning = _show_warning
    os.environ.setdefault("PAREXP_PYTHON", sys.executable)  # for the engine, to run a split
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale has µ and ×
    try:
        build_app()(prog_name="parexp")
    except (ParexpError, OSError) as error:
        print(f"parexp: {error}", file=sys.stderr)
        sys.exit(error.status if isinstance(error, ParexpError) else Exit.FAILED)
