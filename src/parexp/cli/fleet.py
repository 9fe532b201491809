"""`parexp fleet` and `parexp platform`: the commands that read surveys."""

import math
import sys
from pathlib import Path

import typer

from parexp.cli.options import REQUIRED, argument, option, switch
from parexp.errors import Exit, InputError

SURVEYS = argument("DIR...", "Surveys; all launches below them are merged.")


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
    folders: list[Path] = SURVEYS,
    baseline: Path | None = option("DIR", "Compare each core with this survey of sound nodes."),
    earlier: Path | None = option(
        "DIR", "This fleet's last survey: compare each core with itself."
    ),
    min_effect: str = option("SHARE", "The least slowdown of a core that counts.", "5%"),
    min_link_effect: str = option("SHARE", "The least slowdown of a link that counts.", "50%"),
    expect: str = option("HOSTS", "Nodes that must report, such as n[001-200].", ""),
    cores: int = option(
        "N", "Cores that must report on every node. Default: all it has.", 0, min=0
    ),
    strict: bool = switch("--strict", "Exit with 5 if anything is inconclusive."),
    out: Path | None = option("DIR", "Where to write. Default: DIR/fleet."),
    no_files: bool = switch("--no-files", "Write no files."),
    as_json: bool = switch("--json", "Print every verdict as JSON."),
    prometheus: bool = switch("--prometheus", "Print Prometheus metrics."),
    show_all: bool = switch("--all", "Print all findings, not only the worst 20."),
) -> None:
    """Find the slow or miscomputing cores, nodes and links in surveys of `parexp-mpi nodes`.

    Exits with 3 after a wrong result, 4 if anything is slow, and 5 if a node was not wholly
    tested, a survey is incomplete, or no core could be judged. It never drains a node.

    Example: parexp fleet results/nodes --expect 'node[001-200]'
    """
    from prometheus_client import generate_latest

    from parexp.fleet import assess, exports, hostlist, read_survey, text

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
        print(generate_latest(exports.to_metrics(result, status)).decode(), end="", flush=True)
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


def platform(
    folders: list[Path] = SURVEYS,
    out: Path = option("FILE", "The new XML file.", REQUIRED),
    nodes: int | None = option(
        "N", "The number of nodes. Default: the survey's.", min=1, max=1 << 20
    ),
    cores: int | None = option(
        "N", "The cores in each node. Default: the survey's.", min=1, max=1 << 20
    ),
    within_node: float | None = option(
        "US", "Microseconds for a message within a node. Default: 0.4."
    ),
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
