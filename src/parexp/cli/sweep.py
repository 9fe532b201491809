"""`parexp sweep` and `parexp status`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from parexp.cli import Version


def sweep(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A sweep file, or a shipped one's name such as lara."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    launcher: Annotated[
        str, typer.Option(metavar="NAME", help="Run on local, slurm or simgrid.")
    ] = "local",
    site: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A site file; see jobs/site.toml.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the scripts and core-hours, and run nothing.")
    ] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until the Slurm jobs end.")] = False,
    version: Version = False,
) -> None:
    """Run a sweep file's launches, or those that its folder still lacks.

    Example: parexp sweep jobs/sweeps/lara.toml --out results/lara --launcher simgrid
    """
    from parexp import sweep as sweeps

    shipped = not file.is_file() and str(file) == file.stem
    loaded = sweeps.load_sweep(sweeps.shipped_sweep(file.stem) if shipped else file)
    where = sweeps.load_site(site) if site else None
    if dry_run:
        print(sweeps.describe_sweep(loaded, out, launcher, where))
        return
    raise typer.Exit(sweeps.run_sweep(loaded, out, launcher, where, wait=wait, tables=True))


def status(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A sweep's --out folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every task as JSON.")] = False,
    version: Version = False,
) -> None:
    """Show which tasks of a sweep are done, running, pending, stopped or failed, and why.

    Exits with 0 if all are done, 5 if some are not yet, 1 after a failure and 3 after a wrong
    result.

    Example: parexp status results/lara
    """
    from parexp.sweep.status import exit_status, status_lines, sweep_status

    tasks = sweep_status(folder)
    if as_json:
        print(json.dumps([asdict(task) for task in tasks], indent=1, default=str))
    else:
        print("\n".join(status_lines(tasks, tasks)))
    raise typer.Exit(exit_status(tasks))
