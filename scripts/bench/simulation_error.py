"""Prints, as Markdown, how far simulated speedups on two ranks are from measured ones.

Real and simulated launches alternate on the same inputs. Each simulated launch measures its
operations' costs anew, and the first is then repeated with the costs that it saved. Its messages
cost what they did in the real launch before it, since a virtual machine's cores may move nearer or
further apart at any time. It needs SimGrid, and two cores with nothing else running.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd
from launch import ENDLESS, bench
from ratios import markdown

from parexp.stats import Summary, select
from parexp.stats.contender import first
from parexp.sweep import simulator_available
from parexp.sweep.launchers.simgrid import INSTALL_HINT
from parexp.sweep.platforms import Overheads, Route, platform_text

TOLERANCE = 0.10
SIMULATED_ROUNDS = 9
LEAST_BYTE_SECONDS = 1e-12  # SimGrid takes no infinite bandwidth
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


def on_two_ranks(flags: str, platform: str, costs: Path) -> Summary:
    """One launch, which is real if there is no platform."""
    summary = bench(f"{flags} --ranks 2", 2, platform, PAREXP_PEERS="", PAREXP_COSTS=str(costs))
    if "oversubscribed" in set(summary.table["timing"]):
        sys.exit("the real launches need two cores")
    return summary


def platform_like(real: Summary) -> str:
    """One node, whose messages cost what they did in this launch.

    In shared memory nothing travels while the receiver computes. It fetches each message itself,
    and so is busy for all of the latency that is not the sender's.
    """
    link = real.run.launches[0].manifest["link"]
    busy = Overheads(link["send"], max(link["latency"] - link["send"], 0), link["send_per_byte"])
    per_byte = max(link["latency_per_byte"] - busy.send_per_byte, LEAST_BYTE_SECONDS)
    route = Route(busy.send + busy.receive, 1 / per_byte)
    return platform_text(1, 2, route, route, "  This machine.", busy)


def measure(launches: int, seconds: float) -> Iterator[tuple[str, str, int, str, float]]:
    """The rows of speedups.csv."""
    for launch in range(1, launches + 1):
        print(f"Launch {launch} of {launches} of each kind of work", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            for workload, flags, title in LAUNCHES:
                words, costs = f"{WORKLOADS[workload]} {flags}", Path(folder, "costs")
                real = on_two_ranks(f"{words} --seconds {seconds} {ENDLESS}", "", costs)
                like = f"{words} --rounds {SIMULATED_ROUNDS}", platform_like(real), costs
                runs = {"measured": real, "simulated": on_two_ranks(*like)}
                runs |= {"repeated": on_two_ranks(*like)} if launch == 1 else {}
                for timing, schedule in product(runs, flags.split()[-1].split(",")):
                    speedup = first(select(runs[timing].table, ranks=2, schedule=schedule))[
                        "speedup"
                    ]
                    yield title or f"`{schedule}`", workload, launch, timing, speedup


def _cell(error: float) -> str:
    text = f"{error:+.0%}" if round(error, 2) else "0%"
    return f"**{text}**" if abs(error) > TOLERANCE else text


def describe(table: pd.DataFrame) -> str:
    """The median error of the pairs of launches, and how far simulated launches differ."""
    speedups = table.pivot_table("speedup", ["work", "workload", "launch"], "timing", sort=False)
    cases = speedups.groupby(level=["work", "workload"], sort=False)
    medians = cases.median()
    errors = speedups["simulated"] / speedups["measured"] - 1
    errors = errors.groupby(level=["work", "workload"], sort=False).median()
    cells = errors.map(_cell)
    repeated = (speedups["repeated"] / speedups["simulated"] - 1).abs().max()
    ranges = (cases.max() - cases.min()) / medians
    usual, widest = ranges.median(), ranges.max()
    rows = ([w, *(cells.get((w, name), "") for name in WORKLOADS)] for w in table["work"].unique())
    return (
        f"Each error is the median over {table['launch'].max()} pairs of launches. "
        f"Those beyond {TOLERANCE:.0%} are bold.\n\n"
        f"{markdown(['Work', *WORKLOADS], rows)}\n\n"
        f"With saved costs, simulated speedups repeated within {repeated:.1%}. With new costs and "
        f"messages, their range was typically {usual['simulated']:.1%} and at most "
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
