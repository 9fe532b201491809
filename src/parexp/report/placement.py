"""Where the ranks of each launch ran, which decides how fast their messages were."""

from collections import Counter
from itertools import groupby

import pandas as pd

from parexp.records import Launch
from parexp.records.manifest import entries
from parexp.report.tables import Table


def first_link(launch: Launch) -> str:
    """How far apart ranks 0 and 1 were; empty for one rank, or if the manifest does not say."""
    pair = entries(launch.manifest, "ranks")[:2]
    if len(pair) < 2 or not all(rank.get("host") for rank in pair):
        return ""
    if pair[0]["host"] != pair[1]["host"]:
        return "on different nodes"
    sockets = {rank.get("socket") for rank in pair}
    if None in sockets:
        return "on one node"
    return "on one socket" if len(sockets) == 1 else "on different sockets of one node"


def _layout(launch: Launch) -> str:
    """Neighbouring ranks that share a host and a socket, with the CPUs that they could use."""
    parts = []
    ranks = enumerate(entries(launch.manifest, "ranks"))
    for (host, socket), run in groupby(ranks, lambda r: (r[1].get("host"), r[1].get("socket"))):
        numbers, described = zip(*run, strict=True)
        which = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
        where = [f"{which}: {host or 'unknown host'}", *[f"socket {socket}"] * (socket is not None)]
        cpus = dict.fromkeys(str(rank["binding"]) for rank in described if rank.get("binding"))
        if cpus and not launch.simulated:
            where.append(f"CPUs {' | '.join(cpus)}")
        parts.append(", ".join(where))
    return "; ".join(parts)


def placement_tables(launches: list[Launch]) -> list[Table]:
    """One table of the layouts that launches of several ranks had; none if there were none."""
    layouts = Counter((_layout(one), link) for one in launches if (link := first_link(one)))
    rows = [(*layout, count) for layout, count in layouts.items()]
    cells = pd.DataFrame(rows, columns=["Ranks", "Ranks 0 and 1", "Launches"])
    return [Table("placement", "Where the ranks ran.", cells, prose=True)] * bool(rows)
