"""One verdict for every core, node and link of a survey."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parexp.errors import Exit, InputError
from parexp.fleet import answers, hostlist, speed
from parexp.fleet.links import ENDS, judge_connections, judge_links
from parexp.fleet.records import Survey, among, unlike_launches
from parexp.fleet.verdict import Finding, Verdict, first_that_applies, worst_per

MIN_EFFECT = 0.05
MIN_LINK_EFFECT = 0.5  # a sound path through more switches is slower too

JUDGED = ["verdict", "reason", "excess"]

Row = dict[Any, Any]

# How every output names a core and a link. The fields are columns of their tables.
CORE_NAME = "{host} CPU {cpu} (rank {rank})"
LINK_NAME = "link {host} – {other_host}"


def _findings(table: pd.DataFrame, name: str) -> Iterator[Finding]:
    """One for each row that is not ok."""
    for row in table[table["verdict"] != Verdict.OK].to_dict("records"):
        verdict, size = Verdict(row["verdict"]), float(np.nan_to_num(row["excess"]))
        yield Finding(verdict, name.format_map(row), row["reason"], size, row.get("replay", ()))


@dataclass(frozen=True)
class Assessment:
    """Each table has `verdict`, `reason` and `excess` (0.1 for 10% slower than its peers)."""

    survey: Survey
    series: pd.DataFrame  # per core and workload: its speed alone
    cores: pd.DataFrame  # with `replay`, the lines that say how to repeat a wrong result
    nodes: pd.DataFrame  # with `own` where the node itself, and not one core, has the verdict
    links: pd.DataFrame  # with `own` where no node at either end explains the verdict
    min_effect: float
    notes: list[str]

    def hosts(self, *verdicts: Verdict) -> list[str]:
        """The nodes with one of these verdicts."""
        return list(self.nodes["host"][self.nodes["verdict"].isin(verdicts)])

    @property
    def suspects(self) -> list[str]:
        """The wrong and slow nodes, and both ends of a slow link for which neither is to blame."""
        slow = self.links[self.links["own"] & (self.links["verdict"] == Verdict.SLOW)]
        hosts = {*self.hosts(Verdict.WRONG, Verdict.SLOW), *slow["host"], *slow["other_host"]}
        return sorted(hosts, key=hostlist.natural_key)

    @property
    def verdict(self) -> Verdict:
        """The worst of all."""
        return Verdict(max([*self.nodes["verdict"], *self.links["verdict"]]))

    def status(self, *, strict: bool = False) -> Exit:
        """The exit status.

        A survey is incomplete if every core is inconclusive or, with `strict`, if anything is.
        """
        if self.verdict >= Verdict.SLOW:
            return Exit.WRONG if self.verdict == Verdict.WRONG else Exit.SLOW
        strict |= not (self.cores["verdict"] == Verdict.OK).any()
        incomplete = self.verdict >= (Verdict.INCONCLUSIVE if strict else Verdict.NOT_TESTED)
        return Exit.INCOMPLETE if incomplete or self.survey.gaps else Exit.DONE

    @cached_property
    def findings(self) -> list[Finding]:
        """All that is not ok, the worst first."""
        # Where all cores of a larger node share a verdict other than wrong, one finding serves.
        by_host = self.cores.groupby("host")["verdict"]
        count = by_host.transform("size")
        alike = (by_host.transform("nunique") == 1) & (count > 2)
        alike &= self.cores["verdict"] != Verdict.WRONG
        whole = worst_per(self.cores.assign(count=count)[alike], ["host"]).reset_index()
        found = [
            *_findings(self.nodes[self.nodes["own"]], "{host}"),
            *_findings(self.cores[~alike], CORE_NAME),
            *_findings(whole, "{host}, all {count} cores"),
            *_findings(self.links[self.links["own"]], LINK_NAME),
        ]
        return sorted(found, key=lambda f: (-f.verdict, -f.size, hostlist.natural_key(f.subject)))


def _judge_cores(survey: Survey, series: pd.DataFrame, references: list[Survey]) -> pd.DataFrame:
    checked = answers.judge_answers(survey, next(iter(references), None))
    equipped = speed.judge_instructions(survey, references)
    tables = [equipped, series, checked]
    both = pd.concat([t.assign(excess=series["excess"])[["core", *JUDGED]] for t in tables])
    totals = series.groupby("core")[["requests", "wrong"]].sum()
    cores = survey.cores.join([totals, worst_per(both, ["core"])]).sort_index()
    commands = answers.replay_commands(survey)
    ranks = zip(cores["launch"], cores["rank"], strict=True)
    return cores.assign(replay=pd.Series([commands.get(rank, ()) for rank in ranks], cores.index))


def _by_core(core: Row) -> str:
    others = f" and {core['count'] - 1} more" if core["count"] > 1 else ""
    return f"CPU {core['cpu']}{others}: {core['reason']}" if core["reason"] else ""


def _from_cores(cores: pd.DataFrame) -> pd.DataFrame:
    """Each node by its worst core."""
    count = cores.groupby(["host", "verdict"])["cpu"].transform("size")
    worst = worst_per(cores.assign(count=count), ["host"]).reset_index()
    return worst.assign(reason=[_by_core(core) for core in worst.to_dict("records")])


def _untested(
    survey: Survey, expected: Iterable[str], cores_per_node: int, earlier: Survey | None
) -> pd.DataFrame:
    """The nodes that never reported, or of which only a part was surveyed."""
    counts = survey.cores_reported
    reported = {name for host in counts.index for name in (host, hostlist.short_name(host))}
    absent = [
        host
        for host in {*survey.expected, *expected}
        if host not in reported and hostlist.short_name(host) not in counts.index
    ]
    nodes = counts.reindex([*counts.index, *absent], fill_value=0).to_frame("count")
    has = survey.series.groupby("host")["node_cores"].max()
    nodes["has"] = cores_per_node or has.reindex(nodes.index, fill_value=0)
    nodes["had"] = earlier.cores_reported.reindex(nodes.index, fill_value=0) if earlier else 0
    count, remedy = nodes["count"], "; start a rank on each, or give --cores"
    rules = [
        (count == 0, "it was expected, but never reported"),
        (
            count < nodes["has"],
            "only {count} of {has} cores reported" + remedy * (not cores_per_node),
        ),
        (count < nodes["had"], "only {count} cores reported, but {had} in the earlier survey"),
        # An older survey does not say how many cores a node has.
        ((count == 1) & (nodes["has"] == 0), "only one of its cores reported" + remedy),
    ]
    judged = first_that_applies(nodes, [(where, Verdict.NOT_TESTED, why) for where, why in rules])
    return judged[judged["verdict"] != Verdict.OK].reset_index(names="host")


def _judge_nodes(cores: pd.DataFrame, own: list[pd.DataFrame]) -> pd.DataFrame:
    """The worst of each node's own verdicts and of its cores'. Its own win a tie."""
    tables = [*(table.assign(own=True) for table in own), _from_cores(cores).assign(own=False)]
    every = pd.concat([t.reindex(columns=["host", *JUDGED, "own"]) for t in tables if len(t)])
    nodes = every.sort_values(["verdict", "own", "excess"], ascending=False).drop_duplicates("host")
    nodes = nodes.set_index("host").loc[sorted(nodes["host"], key=hostlist.natural_key)]
    nodes["cores"] = cores["host"].value_counts().reindex(nodes.index, fill_value=0)
    return nodes.reset_index()


def _short_of_cores(cores: pd.DataFrame) -> Iterator[str]:
    counts = cores.groupby(["cpu_model", "host"]).size()
    short = counts[counts < counts.groupby("cpu_model").transform("median")]
    if len(short):
        hosts = hostlist.compress(short.index.get_level_values("host"))
        yield f"Fewer cores reported on {hosts} than on most such nodes; see --cores"


def _measure_reference(other: Survey, name: str, survey: Survey, notes: list[str]) -> pd.DataFrame:
    """Its times. The notes gain what it cannot judge, as when an upgrade has changed a kernel."""
    times = speed.measure(other)
    if times["floor"].isna().all():
        raise InputError(
            f"the {name} has no timings that can be judged: they are too few, oversubscribed or "
            "simulated. Take it again with one rank per core"
        )
    kinds = survey.series[speed.LIKE].drop_duplicates()
    lacking = kinds[~among(kinds, times.dropna(subset="floor")[speed.LIKE])]
    for model, workloads in lacking.groupby("cpu_model")["workload"].agg(", ".join).items():
        notes.append(f"The {name} has no times of {workloads} by today's kernel on {model}")
    notes += (f"{name.capitalize()}: {note}" for note in [*other.gaps, *other.notes])
    notes += unlike_launches([*survey.launches, *other.launches])
    return times


def _changed_nodes(survey: Survey, earlier: Survey) -> Iterator[str]:
    now, before = set(survey.series["host"]), set(earlier.series["host"])
    if now - before:
        yield f"Not in the earlier survey: {hostlist.compress(now - before)}"
    if before - now:
        yield f"Only in the earlier survey: {hostlist.compress(before - now)}; see --expect"


def assess(
    survey: Survey,
    *,
    baseline: Survey | None = None,
    earlier: Survey | None = None,
    min_effect: float = MIN_EFFECT,
    min_link_effect: float = MIN_LINK_EFFECT,
    expected: Iterable[str] = (),
    cores_per_node: int = 0,
) -> Assessment:
    """Judge a survey by its data alone. Effects are shares: 0.05 is 5%.

    The cores of `baseline` stand in for each core's peers. With `earlier`, each core and link is
    also compared with itself in that survey.
    """
    notes = [*survey.notes, *_short_of_cores(survey.cores)]
    measured, peers, own_past = speed.measure(survey), None, None
    if baseline:
        notes.append("Speeds are compared with the baseline's")
        peers = _measure_reference(baseline, "baseline", survey, notes)
    if earlier:
        own_past = _measure_reference(earlier, "earlier survey", survey, notes)
        notes += _changed_nodes(survey, earlier)
    series = speed.judge_cores(measured, peers, own_past, min_effect)
    cores = _judge_cores(survey, series, [other for other in (baseline, earlier) if other])
    links = judge_links(survey, baseline, min_link_effect, earlier)
    blamed = judge_connections(links)
    links["own"] = ~links[ENDS].isin(set(blamed["host"])).any(axis=1)
    slow = speed.judge_nodes(measured, peers, own_past, min_effect)
    nodes = _judge_nodes(
        cores, [slow, blamed, _untested(survey, expected, cores_per_node, earlier)]
    )
    return Assessment(survey, series, cores, nodes, links, min_effect, list(dict.fromkeys(notes)))
