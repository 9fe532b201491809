"""A paper's methods paragraph, made from what the manifests say and nothing else."""

from collections.abc import Iterable

import pandas as pd

from parexp.records import Launch
from parexp.records.manifest import entries
from parexp.records.work import KINDS
from parexp.report.placement import first_link
from parexp.report.tables import listed
from parexp.stats import Summary, select

_MOST_SEEDS = 5  # that the paragraph lists
_TIMINGS = {
    "measured": "Times marked measured had a core for every rank and thread.",
    "oversubscribed": (
        "Times marked oversubscribed had more ranks or threads than cores, and say nothing about "
        "speed."
    ),
    "simulated": (
        "Times marked simulated come from SimGrid, which executes the computation, charges it by "
        "costs measured on this processor, and models the network."
    ),
}
_PROCEDURE = (
    "In each round every contender got the same fresh inputs, in shuffled order, and its result "
    "was checked outside the timed region. The clock ran from rank 0 holding the inputs to rank 0 "
    "holding the result. We report medians with distribution-free 95% intervals. Speedups are "
    "medians of ratios within a round, with bootstrap intervals that allow for differences between "
    "launches, over two baselines: the same method on one core, and the fastest installed library "
    "on one core or, for a batch, on as many cores as the method. parexp is not constant-time."
)


def _span(values: Iterable[object], form: str = "g") -> str:
    numbers = sorted(value for value in values if isinstance(value, int | float))
    return " to ".join(dict.fromkeys(format(value, form) for value in numbers[:1] + numbers[-1:]))


def _seeds(seeds: list[object]) -> str:
    count = len({str(seed) for seed in seeds if seed is not None})
    if count > _MOST_SEEDS:
        return f"{count} seeds, which the records hold"
    return f"seed {listed(seeds)}" if count else ""


def _setup(launches: list[Launch], table: pd.DataFrame) -> list[str]:
    def facts(key: str) -> list[object]:
        return [launch.manifest.get(key) for launch in launches]

    cases = [case for launch in launches for case in entries(launch.manifest, "cases")]
    constant = (p.get("name") for c in cases for p in entries(c, "peers") if p.get("constant_time"))
    installed = (one for launch in launches for one in entries(launch.manifest, "peers"))
    timed = (one for one in installed if one.get("name") in table["implementation"].tolist())
    sizes = (len(entries(launch.manifest, "ranks")) or None for launch in launches)
    clauses = {
        "Launches had {} ranks.": _span(sizes),
        "Ranks 0 and 1 ran {}.": listed(map(first_link, launches)),
        "The engine was parexp {}.": listed(facts("version")),
        "Its source was commit {}.": listed(facts("commit")),
        "It was compiled by {}.": listed(facts("compiler")),
        "The compiler's flags were {}.": listed(facts("flags")),
        "MPI was {}.": listed(facts("mpi")),
        "GMP was version {}.": listed(facts("gmp")),
        "The libraries compared were {}.": listed(
            f"{one.get('name')} ({one.get('version') or 'version unknown'})" for one in timed
        ),
        "The contenders loaded from files were {}.": listed(
            f"{user.get('name')} (SHA-256 {str(user.get('sha256'))[:12]})"
            for launch in launches
            for user in entries(launch.manifest, "contenders")
        ),
        "Constant-time routines were timed from {}.": listed(constant),
        "The frequency governor was {}.": listed(facts("governor")),
        "The load average at the start was {}.": _span(facts("load"), ".2f"),
        "The measured cost ratio φ was {}.": _span(facts("phi"), ".2f"),
        "Inputs came from {}.": _seeds(facts("seed")),
        "Each contender has {} samples.": _span(table["samples"].tolist(), "d"),
    }
    sentences = [clause.format(fact) for clause, fact in clauses.items() if fact]
    if unfinished := sum(not launch.finished for launch in launches):
        sentences.append(f"{unfinished} of the launches stopped early; their samples are included.")
    return sentences


def methods_paragraphs(summary: Summary) -> list[str]:
    """A paragraph per machine, real and simulated apart, and one on the procedure."""
    groups: dict[tuple[str, bool], list[Launch]] = {}
    for launch in summary.run.launches:
        key = (summary.run.machines[launch.name], launch.simulated)
        groups.setdefault(key, []).append(launch)
    paragraphs = []
    for (machine, simulated), launches in groups.items():
        table = select(summary.table, machine=machine)
        table = table[(table["timing"] == "simulated") == simulated]
        noun = "launch" if len(launches) == 1 else "launches"
        opening = f"We ran {len(launches)} {'simulated ' * simulated}{noun} on {machine}."
        paragraphs.append(" ".join([opening, *_setup(launches, table)]))
    kinds = [text for timing, text in _TIMINGS.items() if timing in {*summary.table["timing"]}]
    work = [w.procedure for name, w in KINDS.items() if (summary.table[name] != w.plain).any()]
    if "split" in {*summary.table["schedule"]}:
        work.append("A split was timed by its operations and messages, but not its own decisions.")
    return [*paragraphs, " ".join([_PROCEDURE, *work, *kinds])]
