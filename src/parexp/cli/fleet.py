"""`parexp fleet`."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from parexp.cli import Version
from parexp.errors import Exit, InputError


def _share(flag: str, percentage: str) -> float:
    """5%, 5 and 0.05 are the same share."""
    text = percentage.strip()
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(f"{flag} {percentage!r} is not a percentage above 0. Write one like 5%")
    return value / 100 if text.endswith("%") or value >= 1 else value


def fleet(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Surveys; all launches below them are merged."),
    ],
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Compare each core with this survey of sound nodes."),
    ] = None,
    earlier: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="This fleet's last survey: compare each core with itself."
        ),
    ] = None,
    min_effect: Annotated[
        str, typer.Option(metavar="SHARE", help="The least slowdown of a core that counts.")
    ] = "5%",
    min_link_effect: Annotated[
        str, typer.Option(metavar="SHARE", help="The least slowdown of a link that counts.")
    ] = "50%",
    expect: Annotated[
        str, typer.Option(metavar="HOSTS", help="Nodes that must report, such as n[001-200].")
    ] = "",
    cores: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, help="Cores that must report on every node. Default: all it has."
        ),
    ] = 0,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 5 if anything is inconclusive.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: DIR/fleet."),
    ] = None,
    no_files: Annotated[bool, typer.Option("--no-files", help="Write no files.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every verdict as JSON.")] = False,
    prometheus: Annotated[
        bool, typer.Option("--prometheus", help="Print Prometheus metrics.")
    ] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Print all findings, not only the worst 20.")
    ] = False,
    version: Version = False,
) -> None:
    """Find the slow or miscomputing cores, nodes and links in surveys of `parexp-mpi nodes`.

    Exits with 3 after a wrong result, 4 if anything is slow, and 5 if a node was not wholly
    tested, a survey is incomplete, or no core could be judged. It never drains a node.

    Example: parexp fleet results/nodes --expect 'node[001-200]'
    """
    from prometheus_client import generate_latest

    from parexp.fleet import assess, exports, hostlist, metrics, read_survey, text

    if as_json and prometheus:
        raise InputError("--json and --prometheus both print to standard output. Give only one")
    result = assess(
        min_effect=_share("--min-effect", min_effect),
        min_link_effect=_share("--min-link-effect", min_link_effect),
        expected=hostlist.expand(expect),
        cores_per_node=cores,
        survey=read_survey(*folders),
        baseline=read_survey(baseline) if baseline else None,
        earlier=read_survey(earlier) if earlier else None,
    )
    status = result.status(strict=strict)
    if as_json:
        print(exports.to_json(result, status), end="", flush=True)
    elif prometheus:
        print(generate_latest(metrics.collect(result, status)).decode(), end="", flush=True)
    else:
        print(text.describe(result, None if show_all else 20), flush=True)
    if not no_files:
        from parexp.fleet.page import write_files

        try:
            page = write_files(result, status, out or folders[0] / "fleet")
            others = "fleet.json, fleet.prom and junit.xml"
            print(f"parexp: wrote {page}, and {others} beside it", file=sys.stderr)
        except (InputError, OSError) as error:
            # A bad node matters more than a missing file, so its status stands.
            if status == Exit.DONE:
                raise
            print(f"parexp: {error}", file=sys.stderr)
    raise typer.Exit(status)
