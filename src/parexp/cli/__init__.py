"""The `parexp` command."""

import io
import sys
import warnings
from typing import Annotated

import typer

from parexp import __version__
from parexp.errors import Exit, ParexpError


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"parexp {__version__}")
        raise typer.Exit


# Every command takes this as `version: Version = False`.
Version = Annotated[
    bool,
    typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
]


def _root(version: Version = False) -> None:
    """Launch parexp's benchmarks and turn their records into tables and figures.

    Example: parexp advise modexp --bits 2048
    """


def build_app() -> typer.Typer:
    """The command with all its subcommands."""
    # These modules take `Version` from this one.
    from parexp.cli import analysis, authors, doctor, experiments, fleet, platform, sweep

    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for command in (
        *(sweep.sweep, sweep.status, doctor.doctor),
        *(analysis.summary, analysis.report, analysis.compare, authors.figure, authors.table),
        *(experiments.advise, experiments.reproduce, fleet.fleet, platform.platform),
    ):
        app.command()(command)
    return app


def _show_warning(message: Warning | str, *_origin: object, **_options: object) -> None:
    print(f"parexp: warning: {message}", file=sys.stderr)


def main() -> None:
    """Run the command, and turn failures into a message and an exit status."""
    warnings.showwarning = _show_warning
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale has µ and ×
    try:
        build_app()(prog_name="parexp")
    except (ParexpError, OSError) as error:
        print(f"parexp: {error}", file=sys.stderr)
        sys.exit(error.status if isinstance(error, ParexpError) else Exit.FAILED)
