"""`parexp doctor`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from parexp.cli import Version
from parexp.errors import Exit


def doctor(
    site: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check this site file against Slurm too.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    version: Version = False,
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
