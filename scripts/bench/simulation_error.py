"""Prints, as Markdown, how far simulated speedups on two ranks are from measured ones.

Real and simulated launches alternate on the same inputs. Each simulated launch measures its
operations' costs anew, and the first is then repeated with the costs that it saved. The platform
gets this machine's time for a message. It needs SimGrid, and two cores with nothing else running.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd
from launch import ENDLESS, any_manifest, bench

from parexp.fleet.platform import ASSUMED_WITHIN
from parexp.sweep import simulator_available
from parexp.sweep.launchers.simgrid import INSTALL_HINT
from parexp.sweep.platforms import Route, platform_text

TOLERANCE = 0.10
SIMULATED_ROUNDS = 9
MESSAGE_BYTES = 320  # about what the manifest's time of a message is for
POWERS, MULTIPLES = "modexp 1024", "kP P-384"
WORKLOADS = {POWERS: "modexp --bits 1024", MULTIPLES: "kp --curve P-384"}

# A launch's flags, which end in its schedules, and a title where a schedule's name is not enough.
# `tiles` needs four ranks, and one modmul cannot be split among ranks.
ON_BOTH = {
    "--recoding binary --schedule uniform,uniform-gather,balanced,pipeline": "",
    "--recoding binary --cuts 256 --schedule cuts": "",
    "--batch 4 --recoding binary --schedule concurrent,paired,grouped,per-request": "",
    "--batch 32 --exponent-bits 256 --schedule per-request": "Lanes",
    "--fixed-base --table-memory 1 --split bits": "Table, by bits",
    "--batch 32 --exponent-bits 256 --fixed-base --table-memory 1 --split requests": (
        "Table, by requests"
    ),
    "--terms 64 --exponent-bits 128 --schedule terms,windows": "",
}
LAUNCHES = [(name, flags, title) for flags, title in ON_BOTH.items() for name in WORKLOADS]
LAUNCHES.append((POWERS, "--primes 2 --schedule per-request", "CRT"))


def speedups_of(flags: str, platform: str, costs: Path) -> dict[str, float]:
    """One launch's median speedup over one rank, for each schedule."""
    table = bench(f"{flags} --ranks 2", 2, platform, PAREXP_PEERS="", PAREXP_COSTS=str(costs)).table
    if "oversubscribed" in set(table["timing"]):
        sys.exit("the real launches need two cores")
    shared = table.query("ranks == 2")
    return dict(zip(shared["schedule"], shared["speedup"], strict=True))


def platform_like_this_machine() -> str:
    """One node, whose messages take as long as the real ones."""
    seconds = sorted(any_manifest(2)["message_seconds"] for _ in range(3))[1]
    speed = max(ASSUMED_WITHIN.bytes_per_second, 2 * MESSAGE_BYTES / seconds)
    route = Route(seconds - MESSAGE_BYTES / speed, speed)
    return platform_text(1, 2, route, route, "  This machine.")


def measure(launches: int, seconds: float) -> Iterator[tuple[str, str, int, str, float]]:
    """The rows of speedups.csv."""
    simulated = platform_like_this_machine(), f"--rounds {SIMULATED_ROUNDS}"
    measured = "", f"--seconds {seconds} {ENDLESS}"
    runs = {"measured": measured, "simulated": simulated, "repeated": simulated}
    for launch in range(1, launches + 1):
        print(f"Launch {launch} of {launches} of each kind of work", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            for (workload, flags, title), timing in product(LAUNCHES, runs):
                if timing != "repeated" or launch == 1:
                    platform, length = runs[timing]
                    words = f"{WORKLOADS[workload]} {flags} {length}"
                    speedups = speedups_of(words, platform, Path(folder, "costs"))
                    for schedule in flags.split()[-1].split(","):
                        yield title or f"`{schedule}`", workload, launch, timing, speedups[schedule]


def describe(table: pd.DataFrame) -> str:
    """The error of each median over the launches, and how far simulated launches differ."""
    speedups = table.pivot_table("speedup", ["work", "workload", "launch"], "timing", sort=False)
    cases = speedups.groupby(level=["work", "workload"], sort=False)
    medians = cases.median()
    errors = medians["simulated"] / medians["measured"] - 1
    cells = errors.map(
        lambda error: f"**{error:+.0%}**" if abs(error) > TOLERANCE else f"{error:+.0%}"
    )
    repeated = (speedups["repeated"] / speedups["simulated"] - 1).abs().max()
    ranges = (cases.max() - cases.min()) / medians
    usual, widest = ranges.median(), ranges.max()
    rows = (
        f"| {work} | {' | '.join(cells.get((work, name), '') for name in WORKLOADS)} |\n"
        for work in table["work"].unique()
    )
    return (
        f"Each error is of the median speedup over {table['launch'].max()} launches. "
        f"Those beyond {TOLERANCE:.0%} are bold.\n\n"
        f"| Work | {' | '.join(WORKLOADS)} |\n|{' --- |' * (1 + len(WORKLOADS))}\n{''.join(rows)}\n"
        f"With saved costs, simulated speedups repeated within {repeated:.1%}. With new costs, "
        f"their range was typically {usual['simulated']:.1%} and at most "
        f"{widest['simulated']:.0%}; for real launches, {usual['measured']:.1%} and "
        f"{widest['measured']:.0%}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=5, help="of each kind (default 5)")
    parser.add_argument("--seconds", type=float, default=0.4, help="per real launch (default 0.4)")
    parser.add_argument("--out", type=Path, help="a folder for speedups.csv, with every launch")
    arguments = parser.parse_args()
    if arguments.launches < 1 or not arguments.seconds > 0:
        parser.error("--launches and --seconds must be above 0")
    if not simulator_available():
        sys.exit(f"the simulator needs smpicc, smpirun and make. {INSTALL_HINT}")
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    rows = measure(arguments.launches, arguments.seconds)
    table = pd.DataFrame(rows, columns=["work", "workload", "launch", "timing", "speedup"])
    if arguments.out:
        table.to_csv(arguments.out / "speedups.csv", index=False, float_format="%.5f")
    print(describe(table))


if __name__ == "__main__":
    main()
