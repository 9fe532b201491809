"""One verdict for every core, node and link of a survey."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parexp.errors import Exit, InputError
from parexp.fleet import answers, history, hostlist, speed
from parexp.fleet.instructions import judge_instructions
from parexp.fleet.links import ENDS, judge_connections, judge_links
from parexp.fleet.records import Survey, unlike_launches
from parexp.fleet.verdict import Finding, Verdict, worst_per

MIN_EFFECT = 0.05
MIN_LINK_EFFECT = 0.5  # a sound path through more switches is slower too

_JUDGED = ["verdict", "reason", "excess"]

Row = dict[Any, Any]


def core_name(core: Row) -> str:
    """How every output names a core."""
    return f"{core['host']} CPU {core['cpu']} (rank {core['rank']})"


def link_name(link: Row) -> str:
    """How every output names a link."""
    return f"link {link['host']} – {link['other_host']}"


def _finding(row: Row, subject: str, advice: tuple[str, ...] = ()) -> Finding:
    size = float(np.nan_to_num(row["excess"]))
    return Finding(Verdict(row["verdict"]), subject, row["reason"], size, advice)


def _not_ok(table: pd.DataFrame) -> list[Row]:
    return table[table["verdict"] != Verdict.OK].to_dict("records")


@dataclass(frozen=True)
class Assessment:
    """Each table has `verdict`, `reason` and `excess` (0.1 for 10% slower than its peers)."""

    survey: Survey
    series: pd.DataFrame  # per core and workload: its speed alone
    cores: pd.DataFrame
    nodes: pd.DataFrame  # with `own` where the node itself, and not one core, has the verdict
    links: pd.DataFrame
    min_effect: float
    notes: list[str]

    def hosts(self, *verdicts: Verdict) -> list[str]:
        """The nodes with one of these verdicts."""
        return list(self.nodes["host"][self.nodes["verdict"].isin(verdicts)])

    @cached_property
    def lone_links(self) -> pd.DataFrame:
        """The links whose verdict is not explained by a node at either end."""
        return self.links[
            ~self.links[ENDS].isin(set(judge_connections(self.links)["host"])).any(axis=1)
        ]

    @property
    def suspects(self) -> list[str]:
        """The wrong and slow nodes, and both ends of a slow link for which neither is to blame."""
        slow = self.lone_links[self.lone_links["verdict"] == Verdict.SLOW]
        hosts = {*self.hosts(Verdict.WRONG, Verdict.SLOW), *slow["host"], *slow["other_host"]}
        return sorted(hosts, key=hostlist.natural_key)

    @property
    def verdict(self) -> Verdict:
        """The worst of all."""
        return Verdict(max([*self.nodes["verdict"], *self.links["verdict"]]))

    def status(self, *, strict: bool = False) -> Exit:
        """The exit status. With `strict`, anything inconclusive makes the survey incomplete."""
        if self.verdict >= Verdict.SLOW:
            return Exit.WRONG if self.verdict == Verdict.WRONG else Exit.SLOW
        incomplete = self.verdict >= (Verdict.INCONCLUSIVE if strict else Verdict.NOT_TESTED)
        return Exit.INCOMPLETE if incomplete or self.survey.gaps else Exit.DONE

    @cached_property
    def replays(self) -> dict[tuple[int, int], tuple[str, ...]]:
        """By launch and rank, how to compute a wrong result again."""
        return answers.replay_commands(self.survey)

    def _core_findings(self) -> Iterator[Finding]:
        """Where all cores of a larger node share a verdict other than wrong, one finding serves."""
        by_host = self.cores.groupby("host")["verdict"]
        count = by_host.transform("size")
        alike = (by_host.transform("nunique") == 1) & (count > 2)
        alike &= self.cores["verdict"] != Verdict.WRONG
        for core in _not_ok(self.cores[~alike]):
            advice = self.replays.get((core["launch"], core["rank"]), ())
            yield _finding(core, core_name(core), advice)
        for core in _not_ok(
            worst_per(self.cores.assign(count=count)[alike], ["host"]).reset_index()
        ):
            yield _finding(core, f"{core['host']}, all {core['count']} cores")

    @cached_property
    def findings(self) -> list[Finding]:
        """All that is not ok, the worst first."""
        found = [
            *(_finding(node, node["host"]) for node in _not_ok(self.nodes[self.nodes["own"]])),
            *self._core_findings(),
            *(_finding(link, link_name(link)) for link in _not_ok(self.lone_links)),
        ]
        return sorted(found, key=lambda f: (-f.verdict, -f.size, hostlist.natural_key(f.subject)))


def _judge_cores(survey: Survey, series: pd.DataFrame, references: list[Survey]) -> pd.DataFrame:
    checked = answers.judge_answers(survey, next(iter(references), None))
    equipped = judge_instructions(survey, references)
    tables = [equipped, series, checked]
    both = pd.concat([t.assign(excess=series["excess"])[["core", *_JUDGED]] for t in tables])
    totals = series.groupby("core")[["requests", "wrong"]].sum()
    return survey.cores.join([totals, worst_per(both, ["core"])]).sort_index()


def _by_core(core: Row) -> str:
    others = f" and {core['count'] - 1} more" if core["count"] > 1 else ""
    return f"CPU {core['cpu']}{others}: {core['reason']}"


def _from_cores(cores: pd.DataFrame) -> pd.DataFrame:
    """Each node by its worst core."""
    count = cores.groupby(["host", "verdict"])["cpu"].transform("size")
    worst = worst_per(cores.assign(count=count), ["host"]).reset_index()
    worst["reason"] = [
        _by_core(core) if core["reason"] else "" for core in worst.to_dict("records")
    ]
    return worst


def _untested(
    survey: Survey, expected: Iterable[str], cores_per_node: int, earlier: Survey | None
) -> pd.DataFrame:
    counts = survey.cores["host"].value_counts()
    reported = {name for host in counts.index for name in (host, hostlist.short_name(host))}
    absent = {
        host
        for host in [*survey.expected, *expected]
        if host not in reported and hostlist.short_name(host) not in counts.index
    }
    rows = [(host, "it was expected, but never reported") for host in absent] + [
        (host, f"only {count} of {cores_per_node} cores reported")
        for host, count in counts[counts < cores_per_node].items()
    ]
    rows += history.lost_cores(survey, earlier) if earlier else []
    return pd.DataFrame(rows, columns=["host", "reason"]).assign(verdict=int(Verdict.NOT_TESTED))


def _judge_nodes(cores: pd.DataFrame, own: list[pd.DataFrame]) -> pd.DataFrame:
    """The worst of each node's own verdicts and of its cores'. Its own win a tie."""
    tables = [*(table.assign(own=True) for table in own), _from_cores(cores).assign(own=False)]
    every = pd.concat([t.reindex(columns=["host", *_JUDGED, "own"]) for t in tables if len(t)])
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


def _uncommon_workloads(surveys: list[Survey]) -> list[str]:
    """The workloads that some of the launches did not run, as an older engine has fewer."""
    launches = [
        set(workloads)
        for survey in surveys
        for workloads in survey.series.groupby("launch")["workload"].unique()
    ]
    return sorted(set.union(*launches) - set.intersection(*launches)) if launches else []


def _measure_reference(survey: Survey | None, name: str) -> pd.DataFrame | None:
    measured = speed.measure(survey) if survey else None
    if measured is not None and measured["floor"].isna().all():
        raise InputError(
            f"the {name} has no timings that can be judged: they are too few, oversubscribed or "
            "simulated. Take it again with one rank per core"
        )
    return measured


def _about_baseline(series: pd.DataFrame, measured: pd.DataFrame, baseline: Survey) -> list[str]:
    known = set(measured.dropna(subset="floor")[speed.LIKE].itertuples(index=False))
    shared = series[series["workload"].isin(measured["workload"])]
    kinds = shared[speed.LIKE].drop_duplicates().itertuples(index=False)
    lacking = sorted({str(kind[0]) for kind in kinds if kind not in known})
    return [
        "Speeds are compared with the baseline's",
        *(f"The baseline lacks {model} with the same kernels" for model in lacking),
        *(f"Baseline: {note}" for note in [*baseline.gaps, *baseline.notes]),
    ]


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
    references = [other for other in (baseline, earlier) if other]
    measured = speed.measure(survey)
    peers = _measure_reference(baseline, "baseline")
    own_past = _measure_reference(earlier, "earlier survey")
    optional = _uncommon_workloads([survey, *references])
    series = speed.judge_cores(measured, peers, min_effect, own_past, optional)
    cores = _judge_cores(survey, series, references)
    links = judge_links(survey, baseline, min_link_effect, earlier)
    own = [
        speed.judge_nodes(measured, peers, min_effect, own_past, optional),
        judge_connections(links),
        _untested(survey, expected, cores_per_node, earlier),
    ]
    notes = [*survey.notes, *_short_of_cores(cores)]
    if optional:
        notes.append(f"Not every launch ran {', '.join(optional)}, so some may have no comparison")
    if baseline and peers is not None:
        notes += _about_baseline(series, peers, baseline)
    if earlier:
        notes += history.remarks(survey, earlier)
    for other in references:
        notes += unlike_launches([*survey.launches, *other.launches])
    nodes = _judge_nodes(cores, own)
    return Assessment(survey, series, cores, nodes, links, min_effect, list(dict.fromkeys(notes)))
