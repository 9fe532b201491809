"""Which links between nodes are slow, and which nodes are to blame for theirs."""

import pandas as pd

from parexp.fleet.peers import changes, compare
from parexp.fleet.records import Survey
from parexp.fleet.verdict import Verdict, first_that_applies, worst_per

ENDS = ["host", "other_host"]


def measured_links(survey: Survey) -> pd.DataFrame:
    """The latest time of each link at each size, with NaN for those that are not real."""
    links = survey.links
    flipped = links["host"] > links["other_host"]
    links = links.assign(
        host=links["host"].mask(flipped, links["other_host"]),
        other_host=links["other_host"].mask(flipped, links["host"]),
    ).drop_duplicates([*ENDS, "bytes"], keep="last", ignore_index=True)
    real = links["timing"] == "measured"
    return links.assign(floor=links["fastest"].where(real), typical=links["median"].where(real))


def judge_links(
    survey: Survey, baseline: Survey | None, min_effect: float, earlier: Survey | None = None
) -> pd.DataFrame:
    """A row per pair of nodes, for its worst message size."""
    links, peers = measured_links(survey), measured_links(baseline) if baseline else None
    links = links.join(compare(links, ["bytes"], "floor", peers))
    past = measured_links(earlier) if earlier else None
    links["change"], declined = changes(links, past, ENDS, ["bytes"], min_effect)
    changed = "latency {change:.0%} above that of the earlier survey at {bytes} bytes"
    lone = links["excess"].isna() & links["change"].isna()
    typical = compare(links, ["bytes"], "typical", peers)
    beyond = links["excess"] > min_effect
    slower = "latency {excess:.0%} above that of {peers:,} other links at {bytes} bytes"
    rules = [
        (links["floor"].isna(), Verdict.INCONCLUSIVE, "its timings are {timing}"),
        (lone, Verdict.INCONCLUSIVE, "too few other links to compare with"),
        (beyond & links["outlier"], Verdict.SLOW, slower),
        (declined, Verdict.SLOW, changed),
        (links["change"] > min_effect, Verdict.INCONCLUSIVE, changed + ", but others vary as much"),
        (beyond, Verdict.INCONCLUSIVE, slower + ", but those scatter as widely"),
        (
            (typical["excess"] > min_effect) & typical["outlier"],
            Verdict.INCONCLUSIVE,
            "noisy: most messages of {bytes} bytes took far longer than the fastest",
        ),
    ]
    judged = first_that_applies(links, rules)
    judged["excess"] = links["excess"].mask(declined, links[["excess", "change"]].max(axis=1))
    return worst_per(judged, ENDS).reset_index()


def judge_connections(links: pd.DataFrame) -> pd.DataFrame:
    """A row for each node of which most links, and at least two, are slow."""
    ends = pd.concat([links.assign(host=links[end]) for end in ENDS], ignore_index=True)
    nodes = (
        ends.assign(slow=ends["verdict"] == Verdict.SLOW)
        .groupby("host", as_index=False)
        .agg(links=("slow", "size"), slow=("slow", "sum"), excess=("excess", "median"))
    )
    blamed = (nodes["slow"] >= 2) & (2 * nodes["slow"] > nodes["links"])
    reason = "{slow} of its {links} links are slow, with latency {excess:.0%} above the others'"
    return first_that_applies(nodes, [(blamed, Verdict.SLOW, reason)])[blamed]
