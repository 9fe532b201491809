"""A paper's methods paragraph, made from what the manifests say and nothing else."""

import re
from collections.abc import Iterable

import pandas as pd

from parexp.records import Launch
from parexp.records.manifest import entries
from parexp.records.work import KINDS
from parexp.report.placement import first_link
from parexp.report.tables import listed
from parexp.stats import Row, Summary, select
from parexp.stats.words import library_words

_MOST_SEEDS = 5  # that the paragraph lists
# Bars stand between clauses.
_BUILD = "parexp| {version}| (commit {commit})|, compiled by {compiler}| with the flags {flags}"
_SETUP = (
    "We {ran} on {machine}, in {launches}| of {ranks}|, with the first two ranks {link}|."
    "| The frequency governor was set to {governor}.| We used "
    f"{_BUILD}"
    "|, on {base}|, and ran it without {disabled}|.| We compared it with {rivals}."
    "| We timed constant-time routines of {constant}.| Each method was timed {samples} times."
    "| The random inputs came from {seeds}."
    "| Of the launches, {unfinished} stopped early, and their samples are included."
)
_TIMINGS = {
    "measured": "In the measurements, every rank and thread had a core to itself.",
    "oversubscribed": (
        "Times marked oversubscribed had more ranks or threads than cores, and say nothing about "
        "speed."
    ),
    "simulated": (
        "Simulated times come from SimGrid, which executes the computation, charges it by "
        "costs measured on this processor, and models the network."
    ),
}
_PROCEDURE = (
    "In each round, all methods ran on the same fresh inputs in a random order, and every result "
    "was checked outside the timed region. The clock ran from rank 0 holding the inputs to rank 0 "
    "holding the result. We report medians with distribution-free 95% intervals. Speedups are "
    "medians of ratios within a round, with bootstrap intervals that allow for differences between "
    "launches, over two baselines: the same method on one core, and the fastest installed library "
    "on one core or, for a batch, on as many cores as the method. parexp is not constant-time."
)


def _span(values: Iterable[int]) -> str:
    numbers = sorted(filter(None, values))
    return " to ".join(dict.fromkeys(map(str, numbers[:1] + numbers[-1:])))


def _seeds(seeds: list[object]) -> str:
    count = len({str(seed) for seed in seeds if seed is not None})
    if count > _MOST_SEEDS:
        return f"{count} seeds, which the records hold"
    return f"seed{'s' * (count > 1)} {listed(seeds)}" if count else ""


def _disabled(sets: set[str]) -> str:
    """What parexp was kept from using, from the values of the column `disable`."""
    names = listed(sorted(name.upper() for one in sets - {"none"} for name in one.split("+")))
    words = "its tuned kernels" if "all" in sets else f"{names} instructions"
    return names and words + " in some launches" * (len(sets) > 1)


def _facts(launches: list[Launch], table: pd.DataFrame) -> dict[str, str]:
    """What the clauses name. A fact that the manifests lack is empty."""

    def timed(key: str) -> list[Row]:
        every = (one for launch in launches for one in entries(launch.manifest, key))
        return [one for one in every if one.get("name") in table["implementation"].tolist()]

    keys = ("version", "commit", "compiler", "flags", "mpi", "gmp", "governor")
    facts = {key: listed(launch.manifest.get(key) for launch in launches) for key in keys}
    mpi = re.match(r"(\D*?)\s*(?:Version:?|v)?\s*(\d+(?:\.\d+)*)", facts["mpi"])  # of its banner
    cases = [case for launch in launches for case in entries(launch.manifest, "cases")]
    constant = (p.get("name") for c in cases for p in entries(c, "peers") if p.get("constant_time"))
    rivals = [f"{library_words(p['name'])} {p.get('version') or ''}" for p in timed("peers")]
    rivals += [f"{c['name']} (SHA-256 {str(c.get('sha256'))[:12]})" for c in timed("contenders")]
    ranks = _span(len(entries(launch.manifest, "ranks")) for launch in launches)
    return facts | {
        "ran": "ran the simulations" if launches[0].simulated else "measured",
        "machine": listed(table["machine"]) or launches[0].processor,
        "launches": f"{len(launches)} independent launches" if launches[1:] else "one launch",
        "ranks": "one MPI rank" if ranks == "1" else ranks and f"{ranks} MPI ranks",
        "link": listed(map(first_link, launches)),
        "compiler": re.sub("^gcc", "GCC", facts["compiler"]),
        "base": listed([mpi and f"{mpi[1]} {mpi[2]}", facts["gmp"] and f"GMP {facts['gmp']}"]),
        "disabled": _disabled({*table["disable"]}),
        "rivals": listed(rivals),
        "constant": listed(map(library_words, constant)),
        "samples": _span(table["samples"]),
        "seeds": _seeds([launch.manifest.get("seed") for launch in launches]),
        "unfinished": str(sum(not launch.finished for launch in launches) or ""),
    }


def _said(text: str, facts: dict[str, str]) -> str:
    """The text without the clauses that lack a fact."""
    known = (c for c in text.split("|") if all(map(facts.get, re.findall(r"{(\w+)}", c))))
    return "".join(known).format(**facts)


def run_words(summary: Summary) -> str:
    """The processor and the build of a run, to tell it from another."""
    facts = _facts(summary.run.launches, summary.table)
    return _said(f"on {{machine}}, {_BUILD}|, without {{disabled}}", facts)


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
        paragraphs.append(_said(_SETUP, _facts(launches, table)))
    kinds = [text for timing, text in _TIMINGS.items() if timing in {*summary.table["timing"]}]
    work = [w.procedure for name, w in KINDS.items() if (summary.table[name] != w.plain).any()]
    if "split" in {*summary.table["schedule"]}:
        work.append("A split was timed by its operations and messages, but not its own decisions.")
    return [*paragraphs, " ".join([_PROCEDURE, *work, *kinds, summary.run.busy_note]).strip()]
