"""Prints the tables of docs/performance.md as Markdown. `make bench` builds what it needs.

Each cell is the fastest peer's time over ours: the median over interleaved rounds, with its 95%
interval. With --against, the cells are another build's time over this one's instead.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import sum_races
from headline_rows import NO_SLOWER, Row, table_rows

import parexp
from parexp import paths
from parexp.stats.intervals import Estimate, median_interval
from parexp.sweep import load_sweep, run_sweep, simulator_available

SHAPES = {"one core": (1, 1), "threads": (1, 2), "ranks": (2, 1)}
FEWEST_ROUNDS = 7
OWN_CALLS = {"single": "our single requests", "table": "our table on one core"}


@dataclass
class Launch:
    """The seconds per request of each entry, round by round, in one interleaved race."""

    seconds: dict[str, list[float]] = field(default_factory=dict)
    peers: dict[str, str] = field(default_factory=dict)  # name and version, by entry

    def median(self, entry: str) -> float:
        return float(np.median(self.seconds[entry]))

    def ratio(self, over: str, entry: str) -> Estimate:
        return median_interval(np.array(self.seconds[over]) / np.array(self.seconds[entry]))


@dataclass
class Bench:
    """Runs the races, and keeps every sample."""

    seconds: float
    shapes: list[str]
    peers: list[str]
    record: Callable[[Iterable[Any]], Any]

    def race(self, row: Row, entries: list[str], ranks: int = 1) -> Launch:
        work = [row.case, row.exponent, str(row.batch), row.variant, str(self.seconds / ranks)]
        launcher = ["mpirun", "-n", "2", "--bind-to", "core"] if ranks > 1 else []
        settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        settings |= {"PAREXP_DISABLE": "ifma"} if row.avx2_only else {}
        done = subprocess.run(
            [*launcher, str(paths.build_dir() / "race"), *work, *entries],
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        if done.returncode:
            print(f"the row {row.name} failed", file=sys.stderr)
            sys.exit(done.returncode)
        launch = Launch()
        for entry, version, routine, round_, seconds in csv.reader(done.stdout.splitlines()):
            self.record([row.name, ranks, entry, version, routine, round_, seconds])
            launch.seconds.setdefault(entry, []).append(float(seconds))
            if routine:
                launch.peers[entry] = f"{entry} {version}"
        return launch

    def race_python(self, row: Row) -> Launch:
        """parexp against gmpy2, both given Python's own integers."""
        import gmpy2

        bits, rng = int(row.case), random.Random(1)
        modulus = rng.getrandbits(bits) | 1 << bits - 1 | 1
        count = row.batch if row.batch > 1 else 200
        requests: list[tuple[int, int, int]] = []
        calls: dict[str, Callable[[], list[Any]]] = {
            "one core": lambda: [parexp.powmod(g, e, m) for g, e, m in requests],
            "gmpy2": lambda: [gmpy2.powmod(g, e, m) for g, e, m in requests],
        }
        if row.batch > 1:
            calls["one core"] = lambda: parexp.powmod_batch(requests)
        launch = Launch({entry: [] for entry in calls}, {"gmpy2": f"gmpy2 {gmpy2.version()}"})
        end, round_ = time.monotonic() + self.seconds, -1  # the first round warms up
        while round_ < FEWEST_ROUNDS or time.monotonic() < end:
            exponents = (rng.getrandbits(bits) | 1 << bits - 1 for _ in range(count))
            requests[:] = [
                (rng.randrange(modulus), int(row.exponent.removeprefix("e=")) or e, modulus)
                for e in exponents
            ]
            answers = []
            for entry in rng.sample(list(calls), len(calls)):
                start = time.perf_counter()
                answers.append(calls[entry]())
                seconds = (time.perf_counter() - start) / count
                if round_ >= 0:
                    launch.seconds[entry].append(seconds)
                    self.record([row.name, 1, entry, "", "", round_, f"{seconds:.6e}"])
            if answers[0] != answers[1]:
                print(f"in the row {row.name}, parexp and gmpy2 disagree", file=sys.stderr)
                sys.exit(3)
            round_ += 1
        return launch

    def simulate(self, row: Row, sweep: dict[str, Any]) -> list[str]:
        """The speedup over one rank on SimGrid's model of a cluster."""
        if not simulator_available():
            return [row.title, "SimGrid is not installed", "", "", "", "", ""]
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            if status := run_sweep(load_sweep({"rounds": 21} | sweep), Path(folder), "simgrid"):
                sys.exit(status)
            samples = parexp.load(folder).query("implementation == 'parexp'").sort_values("round")
        launch = Launch()
        for ranks, round_, seconds in samples[["ranks", "round", "seconds"]].itertuples(False):
            self.record([row.name, ranks, "simulated", "", "", round_, seconds])
            launch.seconds.setdefault("one" if ranks == 1 else "all", []).append(seconds)
        ratio = launch.ratio("one", "all")
        cells = [f"{ratio} simulated", verdict(ratio, row.targets[1], ratio)]
        return [row.title, "our one simulated rank", micro(launch.median("one")), "", "", *cells]

    def shapes_of(self, row: Row) -> list[str]:
        return [shape for shape in self.shapes if row.two_cores or shape == "one core"]

    def many_terms(self, row: Row) -> list[str]:
        ranks = 2 if row.over else 1
        if ranks > 1 and "ranks" not in self.shapes:
            return [row.title, "needs two cores", *[""] * 5]
        rounds = max(FEWEST_ROUNDS, round(8 * self.seconds))
        if row.case.isdecimal():
            samples = sum_races.product_against_batch(
                int(row.case), int(row.exponent), row.terms, rounds
            )
        else:
            samples = sum_races.sum_by_bench(row.case, row.terms, rounds, ranks, not row.avx2_only)
        for entry, series in samples.items():
            for round_, seconds in enumerate(series):
                self.record([row.name, ranks, entry, "", "", round_, f"{seconds:.6e}"])
        launch = Launch(samples)
        ours = micro(launch.median("one core"))
        if ranks > 1:
            ratio = launch.ratio("one core", "ranks")
            cells = [f"{ratio} ranks", verdict(ratio, row.targets[1], ratio)]
            return [row.title, "our one rank", ours, "", "", *cells]
        peer = min(samples.keys() - {"one core"}, key=launch.median, default=None)
        if peer is None:
            return [row.title, "none installed", ours, *[""] * 4]
        ratio = launch.ratio(peer, "one core")
        return [row.title, peer, ours, str(ratio), verdict(ratio, row.targets[0], ratio), "", ""]

    def against_peers(self, row: Row) -> list[str]:
        if row.terms > 1:
            return self.many_terms(row)
        shapes = ["one core"] if row.python else self.shapes_of(row)
        ours = [build(shape, shape, calls=row.calls) for shape in shapes if shape != "ranks"]
        over = "single" if row.avx2_only else row.over
        rival = build(over, "one core", calls=over)
        if row.simulated:
            return self.simulate(row, row.simulated)
        if row.python:
            launch = self.race_python(row)
        elif over:
            launch = self.race(row, [*ours, rival])
            launch.peers[over] = OWN_CALLS[over]
        else:
            # OpenSSL's products take quadratic time, and would need minutes at the largest sizes.
            huge = row.case.isdecimal() and int(row.case) > 16384
            peers = [peer for peer in self.peers if not (huge and peer == "openssl")]
            if row.variant == "rsa":  # the other peers' calls here do not take the factors
                peers = [peer for peer in peers if peer == "openssl"]
            launch = self.race(row, [*ours, *peers])
        if not launch.peers:
            return [row.title, "none installed", micro(launch.median("one core")), "", "", "", ""]
        peer = min(launch.peers, key=launch.median)
        ratios = {shape: launch.ratio(peer, shape) for shape in shapes if shape != "ranks"}
        if "ranks" in shapes:
            entries = [build("ranks", "ranks", calls=row.calls), rival if over else peer]
            ratios["ranks"] = self.race(row, entries, 2).ratio(peer, "ranks")
        one = ratios.pop("one core")
        better = max(ratios, key=lambda shape: ratios[shape].value, default=None)
        two = ratios[better] if better else None
        return [
            row.title,
            launch.peers[peer],
            micro(launch.median("one core")),
            str(one),
            verdict(one, row.targets[0], one),
            f"{two} {better}" if two else "",
            verdict(two, row.targets[1], one) if two else "",
        ]

    def against_build(self, row: Row, other: Path) -> list[str]:
        cells = dict.fromkeys(SHAPES, "")
        times = []
        for ranks in (1, 2):
            shapes = [shape for shape in self.shapes_of(row) if SHAPES[shape][0] == ranks]
            entries = [build(shape, shape) for shape in shapes]
            entries += [build(f"other {shape}", shape, other) for shape in shapes]
            if shapes:
                launch = self.race(row, entries, ranks)
                cells |= {shape: str(launch.ratio(f"other {shape}", shape)) for shape in shapes}
                times.append(launch.median(shapes[0]))
        return [row.title, micro(times[0]), *cells.values()]


def build(label: str, shape: str, library: Path | None = None, calls: str = "batch") -> str:
    """A build of parexp as an entry of scripts/race.c."""
    ranks, threads = SHAPES[shape]
    return f"{label}:{ranks}:{threads}:{calls}:{library or paths.library()}"


def micro(seconds: float) -> str:
    return f"{1e6 * seconds:,.1f}"


def verdict(ratio: Estimate, target: float, one_core: Estimate) -> str:
    """A target is met by the median. `No slower` fails only if the two intervals are apart."""
    if target == NO_SLOWER:
        return f"no slower: {'missed' if ratio.high < one_core.low else 'met'}"
    return f"{target:g}: {'met' if ratio.value >= target else 'missed'}" if target else ""


def ask_engine(*arguments: str) -> str:
    return subprocess.check_output([paths.engine(), *arguments], text=True)


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    ifma = "with" if "avx512ifma" in cpuinfo else "without"
    return f"{model[1] if model else os.uname().machine}, {ifma} AVX-512 IFMA"


def read_arguments(rows: list[Row]) -> argparse.Namespace:
    names = " ".join(row.name for row in rows)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The rows are: {names}")
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns such as 'kp-*'")
    parser.add_argument("--out", type=Path, help="a folder for table.md and samples.csv")
    parser.add_argument("--seconds", type=float, default=1.5, help="per row (default 1.5)")
    parser.add_argument("--one-core", action="store_true", help="leave out the runs on two cores")
    parser.add_argument("--against", type=Path, help="another libparexp.so, or its folder")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(fnmatchcase(row.name, pattern) for row in rows):
            parser.error(f"no row matches {pattern!r}. The rows are: {names}")
    if arguments.against:
        other = arguments.against.resolve()
        arguments.against = other / "libparexp.so" if other.is_dir() else other
        if not arguments.against.is_file():
            parser.error(f"there is no library at {arguments.against}")
    if arguments.out and (arguments.out / "samples.csv").exists():
        parser.error(f"{arguments.out} holds results already; name another folder")
    return arguments


def main() -> None:
    arguments = read_arguments(rows := table_rows())
    rows = [row for row in rows if any(fnmatchcase(row.name, p) for p in arguments.rows)]
    listing = json.loads(ask_engine("list", "--json"))
    one_core = arguments.one_core or len(os.sched_getaffinity(0)) < 2
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    table_path, samples_path = (
        arguments.out / name if arguments.out else Path(os.devnull)
        for name in ("table.md", "samples.csv")
    )
    with table_path.open("w", encoding="utf-8") as table, samples_path.open("w") as samples:

        def show(line: str) -> None:
            for out in (sys.stdout, table):
                print(line, file=out, flush=True)

        record = csv.writer(samples, lineterminator="\n").writerow
        record(["row", "ranks", "entry", "version", "routine", "round", "seconds"])
        peers = [peer["name"] for peer in listing["peers"]]
        bench = Bench(arguments.seconds, ["one core"] if one_core else [*SHAPES], peers, record)
        if arguments.against:
            # Python's rows time the package, and an older build may lack the other rows' calls.
            rows = [
                row
                for row in rows
                if not (
                    row.python or row.avx2_only or row.variant == "rsa" or row.over or row.simulated
                )
            ]
            rows = [row for row in rows if row.terms == 1]
            show(f"The time of {arguments.against} over this build's, on {processor()}.")
            header = ["Work", "Our µs", "One core", "Two threads", "Two ranks"]
        else:
            show(f"The fastest installed peer's time on one core over ours, on {processor()}.")
            for missing in ask_engine("list", "--missing-peers").splitlines():
                show(f"A stronger peer is not installed: {missing}.")
            header = ["Work", "Peer", "Our µs", "One core", "Target", "Two cores", "Target"]
        show("Above 1 we win. Intervals are 95%, and times are per request on one core.\n")
        show(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
        for row in rows:
            other = arguments.against
            cells = bench.against_build(row, other) if other else bench.against_peers(row)
            show(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
