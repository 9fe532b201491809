"""`parexp platform`."""

from pathlib import Path
from typing import Annotated

import typer

from parexp.cli import Version
from parexp.errors import InputError


def platform(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Surveys; all launches below them are merged."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new XML file.")],
    nodes: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=1 << 20, help="The number of nodes. Default: the survey's."
        ),
    ] = None,
    cores: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=1 << 20, help="The cores in each node. Default: the survey's."
        ),
    ] = None,
    within_node: Annotated[
        float | None,
        typer.Option(metavar="US", help="Microseconds for a message within a node. Default: 0.4."),
    ] = None,
    version: Version = False,
) -> None:
    """Fit a platform for the simulator to surveys of `parexp-mpi nodes`.

    Example: parexp platform results/nodes --out cluster.xml
    """
    from parexp.fleet import read_survey
    from parexp.fleet.platform import fit_platform

    if within_node is not None and not 0.01 <= within_node <= 1e6:
        raise InputError(
            f"--within-node {within_node:g} is not between 0.01 and 1000000. It is in "
            "microseconds, such as 0.4"
        )
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or give another --out")
    survey = read_survey(*folders)
    text, summary = fit_platform(survey, nodes or 0, cores or 0, 1e-6 * (within_node or 0))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8")
    print(f"Wrote {out}. Name it as `platform` in a site file.\n{summary}")
