"""Races parexp against the libraries, and prints a Markdown table. `make bench` runs it.

Each cell is the fastest peer's time over ours: the median over interleaved rounds, with its 95%
interval. With --against, the cells are another build's time over this one's instead.
"""

import argparse
import csv
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd
from headline_rows import ALIASES, ROWS, Row
from races import Races
from samples import ONE_CORE, SHAPES, Race, Sample

from parexp import paths
from parexp.sweep import engine_listing, usable_cores
from parexp.sweep.machine import output_of


def processor() -> str:
    """This machine's processor, in words. In a virtual machine, only its numbers may tell which."""
    cpuinfo = Path("/proc/cpuinfo").read_text()
    found = re.search(r"^cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", cpuinfo, re.M)
    name = f"{found[3]} (family {found[1]}, model {found[2]})" if found else os.uname().machine
    return f"{name}, {'with' if 'avx512ifma' in cpuinfo else 'without'} AVX-512 IFMA"


def missing_peers() -> list[str]:
    """The optional libraries that would be stronger rivals here."""
    return output_of([paths.engine(), "list", "--missing-peers"]).splitlines()


def _micro(race: Race) -> str:
    return f"{1e6 * race.median(ONE_CORE):,.1f}"


def _against_peers(row: Row, race: Race) -> list[str]:
    gains = {shape: race.ratio(ONE_CORE, shape) for shape in race.wide_shapes}
    shape = max(gains, key=lambda each: gains[each].value, default=None)
    gain = f"{gains[shape]} {'simulated' if row.simulated else shape}" if shape else ""
    if not (rival := race.rival):
        return ["" if row.simulated else "none installed", _micro(race), "", "", gain]
    one, two = (str(race.ratio(rival, each)) if each else "" for each in (ONE_CORE, shape))
    return [f"{rival} {race.version(rival)}".strip(), _micro(race), one, two, gain]


def _against_build(race: Race) -> list[str]:
    raced = [ONE_CORE, *race.wide_shapes]
    return [_micro(race), *(str(race.ratio(f"other {s}", s)) if s in raced else "" for s in SHAPES)]


def _heading(other_build: Path | None) -> Iterator[str]:
    if other_build:
        yield f"The time of {other_build} over this build's, on {processor()}."
        header = ["Work", "Our µs", "One core", "Two threads", "Two ranks"]
    else:
        yield f"The fastest installed peer's time on one core over ours, on {processor()}."
        yield from (f"A stronger peer is not installed: {each}." for each in missing_peers())
        yield "The gain is our own time on one core over that on more, in the same rounds."
        header = ["Work", "Peer", "Our µs", "One core", "Two cores", "Gain"]
    yield "Above 1 we win. Intervals are 95%, and times are per request on one core.\n"
    yield f"| {' | '.join(header)} |\n|{' --- |' * len(header)}"


def _line(row: Row, samples: list[Sample], other_build: Path | None) -> str:
    race = Race(pd.DataFrame(samples))
    if not samples:
        cells = ["SimGrid is not installed", "", "", "", ""]
    else:
        cells = _against_build(race) if other_build else _against_peers(row, race)
    return f"| {' | '.join([row.title, *cells])} |"


def _read_arguments() -> argparse.Namespace:
    names = " ".join(ROWS)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The rows are: {names}")
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns such as 'kp-*'")
    parser.add_argument("--out", type=Path, help="a folder for table.md and samples.csv")
    parser.add_argument("--seconds", type=float, default=1.5, help="per row (default 1.5)")
    parser.add_argument("--rounds", type=int, default=7, help="the fewest per row (default 7)")
    parser.add_argument("--seed", type=int, default=1, help="decides every input (default 1)")
    parser.add_argument("--one-core", action="store_true", help="leave out the runs on two cores")
    parser.add_argument("--against", type=Path, help="another libparexp.so, or its folder")
    arguments = parser.parse_args()
    arguments.rows = [ALIASES.get(pattern, pattern) for pattern in arguments.rows]
    for pattern in arguments.rows:
        if not any(fnmatchcase(name, pattern) for name in ROWS):
            parser.error(f"no row matches {pattern!r}. The rows are: {names}")
    if arguments.rounds < 1 or arguments.seed < 0 or not 0 <= arguments.seconds < float("inf"):
        parser.error("--rounds must be at least 1, and --seconds and --seed at least 0")
    if arguments.against:
        other = arguments.against.resolve()
        arguments.against = other / "libparexp.so" if other.is_dir() else other
        if not arguments.against.is_file():
            parser.error(f"there is no library at {arguments.against}")
    if arguments.out and (arguments.out / "samples.csv").exists():
        parser.error(f"{arguments.out} holds results already; name another folder")
    return arguments


def main() -> None:
    """Race the chosen rows, and show each as it ends."""
    arguments = _read_arguments()
    other = arguments.against
    rows = [
        row
        for row in ROWS.values()
        if any(fnmatchcase(row.name, pattern) for pattern in arguments.rows)
        and (row.fits_any_build or not other)
    ]
    two_cores = usable_cores() > 1 and not arguments.one_core
    peers = [peer["name"] for peer in engine_listing()["peers"]]
    races = Races(arguments.seconds, arguments.rounds, arguments.seed, two_cores, peers, other)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    table_path, samples_path = (
        arguments.out / name if arguments.out else Path(os.devnull)
        for name in ("table.md", "samples.csv")
    )
    with table_path.open("w", encoding="utf-8") as table, samples_path.open("w") as kept:

        def show(line: str) -> None:
            for out in (sys.stdout, table):
                print(line, file=out, flush=True)

        record = csv.writer(kept, lineterminator="\n")
        record.writerow(["row", *Sample._fields])
        show("\n".join(_heading(other)))
        for row in rows:
            samples = races.run(row)
            record.writerows([row.name, *each[:-1], f"{each.seconds:.6e}"] for each in samples)
            show(_line(row, samples, other))


if __name__ == "__main__":
    main()
