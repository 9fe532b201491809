"""An assessment in words, for the terminal and the page."""

from collections.abc import Iterator

import pandas as pd

from parexp.fleet import hostlist
from parexp.fleet.assessment import Assessment
from parexp.fleet.verdict import Verdict
from parexp.text import printable


def tally(table: pd.DataFrame) -> dict[str, int]:
    """How many rows have each verdict, the worst first."""
    return {one.label: int((table["verdict"] == one).sum()) for one in reversed(Verdict)}


def totals(result: Assessment) -> Iterator[str]:
    """A line each for the cores, nodes and links."""
    for name, table in (("Cores", result.cores), ("Nodes", result.nodes), ("Links", result.links)):
        counts = [f"{count:,} {label}" for label, count in tally(table).items() if count]
        yield f"{name}: {', '.join(counts) or 'none measured'}"


def remarks(result: Assessment) -> list[str]:
    """What limits the verdicts."""
    gaps = [f"Incomplete: {gap}" for gap in result.survey.gaps]
    return gaps + [f"Note: {note}" for note in result.notes]


def host_lists(result: Assessment) -> Iterator[str]:
    """Slurm host lists of the nodes that need attention."""
    for verdict in (Verdict.INCONCLUSIVE, Verdict.NOT_TESTED):
        if hosts := result.hosts(verdict):
            yield f"{verdict.label.capitalize()}: {hostlist.compress(hosts)}"
    yield f"Suspects: {hostlist.compress(result.suspects) or 'none'}"


def describe(result: Assessment, most: int | None = 20) -> str:
    """The `most` worst findings, the totals and the host lists."""
    shown = result.findings[:most]
    width = max((len(finding.subject) for finding in shown), default=0)
    lines = []
    for finding in shown:
        lines.append(f"{finding.verdict.label:<12}  {finding.subject:<{width}}  {finding.reason}")
        lines += (f"{'':14}{line}" for line in finding.advice)
    if hidden := len(result.findings) - len(shown):
        lines.append(f"and {hidden:,} more, which --all lists")
    if shown:
        lines.append("")
    lines += [*remarks(result), *totals(result), *host_lists(result)]
    return "\n".join(map(printable, lines))
