"""`parexp sweep`, `status` and `doctor`: the commands that launch the engine as a site needs."""

import json
from dataclasses import asdict
from pathlib import Path

import typer

from parexp.cli.options import REQUIRED, argument, option, switch
from parexp.errors import Exit

LAUNCHER = option("NAME", "Run on local, slurm or simgrid.", "local")
SITE = option("FILE", "A site file; see jobs/site.toml.")


def sweep(
    file: Path = argument("FILE", "A sweep file, or a shipped one's name such as lara."),
    out: Path = option("DIR", "The folder for the results.", REQUIRED),
    launcher: str = LAUNCHER,
    site: Path | None = SITE,
    dry_run: bool = switch("--dry-run", "Show the scripts and core-hours, and run nothing."),
    wait: bool = switch("--wait", "Stay until the Slurm jobs end."),
) -> None:
    """Run a sweep file's launches, or those that its folder still lacks.

    Example: parexp sweep jobs/sweeps/lara.toml --out results/lara --launcher simgrid
    """
    from parexp import sweep as sweeps

    shipped = not file.is_file() and str(file) == file.stem
    loaded = sweeps.load_sweep(sweeps.shipped_sweep(file.stem) if shipped else file)
    where = sweeps.load_site(site or {})
    if dry_run:
        print(sweeps.describe_sweep(loaded, out, launcher, where))
        return
    raise typer.Exit(sweeps.run_sweep(loaded, out, launcher, where, wait=wait, tables=True))


def status(
    folder: Path = argument("DIR", "A sweep's --out folder."),
    as_json: bool = switch("--json", "Print every task as JSON."),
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


def doctor(
    site: Path | None = option("FILE", "Check this site file against Slurm too."),
    as_json: bool = switch("--json", "Print the findings as JSON."),
) -> None:
    """Check the build, MPI, cores, binding, clock, governor and Slurm, and suggest remedies.

    Exits with 1 if a problem keeps parexp from running. Warnings leave the status at 0.

    Example: parexp doctor --site my-site.toml
    """
    from parexp.doctor import examine
    from parexp.sweep import load_site

    findings = []
    for finding in examine(load_site(site or {})):
        findings.append(finding)
        if not as_json:
            remedy = f"\n{'':19}Remedy: {finding.remedy}" if finding.remedy else ""
            print(f"{finding.level:8} {finding.check:9} {finding.detail}{remedy}", flush=True)
    if as_json:
        print(json.dumps([asdict(finding) for finding in findings], indent=1))
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(Exit.FAILED)
