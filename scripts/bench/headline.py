"""Runs the headline sweep, and prints a Markdown table from its records. `make bench` runs this.

Each cell is the fastest library's time over ours: the median over interleaved rounds, with its 95%
interval. With --against, the cells are another build's time over this one's instead. A second table
shows which targets are met.
"""

import argparse
import fnmatch
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import file_jobs
import pandas as pd
import python_rows
from launch import RELEASE_TREE
from ratios import (
    ONE_CORE,
    OTHER_BUILD,
    SHAPES,
    SIMULATED,
    THIS_BUILD,
    Race,
    markdown,
    rounded,
    titles,
)
from targets import AGAINST_RELEASE, TARGETS

from parexp import paths
from parexp.errors import ParexpError
from parexp.sweep import (
    Experiment,
    Site,
    load_sweep,
    run_sweep,
    shipped_sweep,
    simulator_available,
    usable_cores,
)
from parexp.sweep.machine import missing_libraries

# Small differences between builds must show. So a row that usually has more rounds than this runs
# for a time, and the others get this many.
AGAINST_ROUNDS, AGAINST_SECONDS = 11, 3


def processor() -> str:
    """This machine's processor, in words. In a virtual machine, only its numbers may tell which."""
    cpuinfo = Path("/proc/cpuinfo").read_text()
    found = re.search(r"^cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", cpuinfo, re.M)
    name = f"{found[3]} (family {found[1]}, model {found[2]})" if found else os.uname().machine
    return f"{name}, {'with' if 'avx512ifma' in cpuinfo else 'without'} AVX-512 IFMA"


def _against_libraries(race: Race) -> list[str]:
    speedups = {shape: race.ratio(ONE_CORE, shape) for shape in race.wide_shapes}
    shape = max(speedups, key=lambda each: speedups[each].value, default=None)
    speedup = f"{speedups[shape]} {'simulated' if race.simulated else shape}" if shape else ""
    time = rounded(1e6 * race.median(ONE_CORE))
    if not (rival := race.rival):
        return ["" if race.simulated else "none installed", time, "", "", speedup]
    one, two = (str(race.ratio(rival, each)) if each else "" for each in (ONE_CORE, shape))
    return [f"{rival} {race.version(rival)}".strip(), time, one, two, speedup]


def _against_build(race: Race) -> list[str]:
    pairs = [(f"{OTHER_BUILD}, {shape}", f"{THIS_BUILD}, {shape}") for shape in SHAPES]
    ratios = [str(race.ratio(*pair)) if pair[0] in race.seconds else "" for pair in pairs]
    return [rounded(1e6 * race.median(pairs[0][1])), *ratios]


def _targets(races: dict[str, Race], rows: dict[str, str]) -> Iterator[list[str]]:
    for target in TARGETS:
        if target.row in races and (ratio := target.ratio(races[target.row])):
            verdict = "met" if ratio.value >= target.least else "missed"
            yield [rows[target.row], target.over, f"{target.least:g}", str(ratio), verdict]


def _table(out: Path, rows: dict[str, str], other_build: Path | None) -> Iterator[str]:
    if other_build:
        yield f"The time of {other_build} over this build's, on {processor()}."
        header = ["Work", "Our µs", "One core", "Two threads", "Two ranks"]
    else:
        yield f"The fastest installed library's time on one core over ours, on {processor()}."
        yield from (f"A stronger library is not installed: {each}." for each in missing_libraries())
        yield "The parallel speedup is our time on one core over that on more, in the same rounds."
        header = ["Work", "Library", "Our µs", "One core", "Two cores", "Parallel speedup"]
    yield "Above 1 we win. Intervals are 95%, and times are per request on one core.\n"
    races = {name: race for name in rows if (race := Race.read(out, name))}
    cells = _against_build if other_build else _against_libraries
    yield markdown(header, ([rows[name], *cells(race)] for name, race in races.items()))
    if not other_build and (targets := list(_targets(races, rows))):
        yield "\nThe targets are for a processor with IFMA.\n"
        yield markdown(["Work", "Against", "Target", "Measured", "Verdict"], targets)


def _read_arguments(names: list[str]) -> argparse.Namespace:
    listed = f"The rows are: {' '.join(names)}"
    parser = argparse.ArgumentParser(description=__doc__, epilog=listed)
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns such as 'kp-*'")
    parser.add_argument("--out", type=Path, required=True, help="for the records and table.md")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=float, help="for each task of the sweep")
    length.add_argument("--rounds", type=int, help="for each task, in place of its row's own")
    parser.add_argument("--seed", type=int, default=1, help="decides every input (default 1)")
    parser.add_argument("--one-core", action="store_true", help="leave out the runs on two cores")
    parser.add_argument("--file-rows", type=int, default=file_jobs.ROWS, help="of each file job")
    parser.add_argument("--against", type=Path, help="another libparexp.so, or its folder")
    parser.add_argument("--skip", nargs="+", default=[], help="patterns of rows to leave out")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no row matches {pattern!r}. {listed}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.against:
        other = arguments.against.resolve()
        arguments.against = other / "libparexp.so" if other.is_dir() else other
    return arguments


def _as_asked(row: Experiment, arguments: argparse.Namespace) -> Experiment:
    keys = {"seed": arguments.seed, "rounds": arguments.rounds or row.rounds}
    seconds = arguments.seconds
    if row.name in AGAINST_RELEASE and (RELEASE_TREE / "built").exists():
        keys["against"] = [paths.library(), RELEASE_TREE / "build/libparexp.so"]
    if arguments.against:
        keys |= {"libraries": "none", "against": [paths.library(), arguments.against]}
        keys["rounds"] = arguments.rounds or AGAINST_ROUNDS
        if seconds is None and not arguments.rounds and row.rounds > AGAINST_ROUNDS:
            seconds = AGAINST_SECONDS
    if row.name.endswith(SIMULATED):
        return row.changed(**keys)
    if seconds is not None:
        keys |= {"rounds": None, "seconds": seconds, "precision": 1e-9}
    if arguments.one_core or usable_cores() < 2:
        keys |= {"ranks": 1, "ranks_or_threads": None}
        keys |= {"schedule": "serial"} if row.schedule else {}
    return row.changed(**keys)


def _measure(rows: dict[str, str], arguments: argparse.Namespace) -> int:
    """A build is raced by `auto` on real cores, so --against leaves out the other rows."""

    def run(name: str, out: Path, launcher: str, site: Site | None = None) -> int:
        sweep = load_sweep(shipped_sweep(name))
        wanted = tuple(
            _as_asked(row, arguments)
            for row in sweep.experiments
            if row.name in rows and not (row.schedule and arguments.against)
        )
        return run_sweep(replace(sweep, experiments=wanted), out, launcher, site) if wanted else 0

    if (status := run("headline", arguments.out, "local")) or arguments.against:
        return status
    for row in python_rows.ROWS:
        if row.name in rows and not (arguments.out / row.name).exists():
            asked = replace(row, rounds=arguments.rounds or row.rounds)
            python_rows.measure(asked, arguments.out / row.name / "python", arguments.seed)
    if not simulator_available():
        print("SimGrid is not installed, so no row is simulated.", file=sys.stderr)
        return 0
    no_libraries = Site(environment={"PAREXP_PEERS": ""})  # each of many ranks would load them
    return run("headline-simulated", arguments.out / SIMULATED, "simgrid", no_libraries)


def main() -> int:
    """Measure what the folder lacks of the chosen rows, and show them."""
    rows = titles() | file_jobs.TITLES
    arguments = _read_arguments(list(rows))
    wanted, skipped = (
        {name for pattern in patterns for name in fnmatch.filter(rows, pattern)}
        for patterns in (arguments.rows, arguments.skip)
    )
    rows = {name: title for name, title in rows.items() if name in wanted - skipped}
    arguments.out.mkdir(parents=True, exist_ok=True)
    if status := _measure(rows, arguments):
        return status
    files = [name for name in rows if name in file_jobs.TITLES]
    lines = list(_table(arguments.out, rows, arguments.against)) if len(files) < len(rows) else []
    if files:
        file_jobs.measure(files, arguments)
        lines += file_jobs.table(pd.read_csv(arguments.out / file_jobs.RECORD))
    table = "\n".join(lines) + "\n"
    (arguments.out / "table.md").write_text(table, encoding="utf-8")
    print(table, end="")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ParexpError as error:
        print(f"bench: {error}", file=sys.stderr)
        sys.exit(error.status)
