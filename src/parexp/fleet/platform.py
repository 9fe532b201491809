"""A simulated platform like the cluster that a survey has measured."""

import numpy as np

from parexp.errors import InputError
from parexp.fleet.links import ENDS, measured_links
from parexp.fleet.records import Survey
from parexp.sweep.platforms import Route, platform_text

# A survey times no message within a node. These are the figures of jobs/platforms/lara.xml.
ASSUMED_WITHIN = Route(0.4e-6, 5e9)
# Short messages cannot tell a faster network from this one.
MOST_BYTES_PER_SECOND = 50e9
_HOW = (
    "Survey at least two nodes in one launch, as jobs/nodes.sbatch does, with a core for each rank"
)


def _fit_route(survey: Survey) -> tuple[Route, str]:
    """A straight line through the median link's time at each size, and a remark on its source."""
    links = measured_links(survey)
    if links.empty:
        raise InputError(f"the survey has timed no link between two nodes. {_HOW}")
    real = links.dropna(subset="typical")
    if real.empty:
        timings = " or ".join(sorted(set(links["timing"])))
        raise InputError(f"the survey's links are {timings}, not measured. {_HOW}")
    times = real.groupby("bytes")["typical"].median()
    if len(times) < 2:
        raise InputError(
            f"the survey has timed messages of only {times.index[0]} bytes, and a bandwidth needs "
            "two sizes. Take the survey again, and let it finish"
        )
    sizes, seconds = times.index.to_numpy(float), times.to_numpy(float)
    per_byte = max(float(np.polyfit(sizes, seconds, 1)[0]), 1 / MOST_BYTES_PER_SECOND)
    latency = float(np.mean(seconds - per_byte * sizes))
    if latency <= 0:
        found = ", ".join(f"{1e6 * t:.3g} µs at {size} bytes" for size, t in times.items())
        raise InputError(
            f"no latency and bandwidth fit the survey's links ({found}). Take the survey again "
            "while the network is quiet"
        )
    source = (
        f"fitted to the median of {len(real.drop_duplicates(ENDS))} link(s), "
        f"from {sizes[0]:.0f} to {sizes[-1]:.0f} bytes"
    )
    return Route(latency, 1 / per_byte), source


def _remark(name: str, route: Route, source: str) -> str:
    speed = route.bytes_per_second / 1e9
    return f"  {name}: {1e6 * route.seconds:.3g} us one way and {speed:.3g} GB/s ({source})"


def fit_platform(
    survey: Survey, nodes: int = 0, cores: int = 0, within: float = 0
) -> tuple[str, str]:
    """The platform's XML, and a summary of it. `within` is a message's seconds within a node.

    Unless they are given, it has the survey's nodes, with as many cores as most of them have.
    """
    between, source = _fit_route(survey)
    per_node = survey.cores.groupby("host").size()
    nodes, cores = nodes or len(per_node), cores or int(per_node.mode().min())
    local = Route(within, ASSUMED_WITHIN.bytes_per_second) if within else ASSUMED_WITHIN
    summary = "\n".join(
        [
            f"  {nodes} node(s) of {cores} core(s), each as fast as the machine that simulates",
            _remark("between nodes", between, source),
            _remark(
                "within a node", local, "the time given, the rest assumed" if within else "assumed"
            ),
        ]
    )
    return platform_text(nodes, cores, local, between, summary), summary
