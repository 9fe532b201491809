"""Prints the performance tables, as Markdown, from a run of jobs/sweeps/headline.toml.

.venv/bin/python scripts/headline.py DIR
"""

import sys
from pathlib import Path

import pandas as pd

from parexp.stats import summarize
from parexp.stats.contender import select
from parexp.stats.summary import Summary, estimate_of

# The project's goals: the fastest library's time over ours, on one core and on two.
GOALS = {
    "1024": (1.0, 1.12),
    "2048": (1.0, 1.2),
    "3072": (1.0, 1.2),
    "4096": (1.0, 1.25),
    "8192": (1.05, 1.45),
    "secp256r1": (1.0, 1.25),
    "secp384r1": (5.0, 7.0),
    "secp521r1": (1.2, 1.6),
    "secp256k1": (0.95, 1.15),
    "brainpoolP256r1": (4.0, 5.0),
    "sect163k1": (4.0, 5.0),
    "sect283r1": (4.0, 5.0),
}


def default_path(table: pd.DataFrame, ranks: int, threads: int) -> pd.DataFrame:
    """The row that `auto` chose; none if the machine lacked the cores."""
    return select(table, chosen=True, timing="measured", ranks=ranks, threads=threads).head(1)


def speed_row(paths: list[pd.DataFrame], goals: tuple[float, float]) -> list[str]:
    ratios = [
        str(estimate_of(path.iloc[0], "library_speedup")) if len(path) else "-" for path in paths
    ]
    one = paths[0].iloc[0]
    two = pd.concat(paths[1:])["library_speedup"].max()
    met = one["library_speedup"] >= goals[0] and two >= goals[1]
    goal = f"{goals[0]:g}, {goals[1]:g}: {'met' if met else 'missed'}"
    return [one["library"], f"{1e6 * one['median']:,.1f}", *ratios, goal]


def planning_row(summary: Summary, table: pd.DataFrame) -> list[str]:
    path = default_path(table, 2, 1)
    if path.empty:
        return ["-"] * 6
    index, row = int(path.index[0]), path.iloc[0]
    rivals = select(table, implementation="parexp").query("schedule != 'chain'")
    behind = max(summary.speedup(int(rival), index).value for rival in rivals.index) - 1
    return [
        f"{row['schedule']}, {row['recoding']}",
        str(estimate_of(row, "speedup")),
        f"{1 / row['chain_share'] - 1:+.1%}",
        f"{behind:+.1%}",
        f"{row['predicted_seconds'] / row['median'] - 1:+.1%}",
        f"{row['speedup'] / row['model_speedup'] - 1:+.1%}",
    ]


def show(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(len(line[i]) for line in (header, *rows)) for i in range(len(header))]
    for line in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print()


def main() -> None:
    speeds, plans = [], []
    for workload in ("modexp", "kp"):
        # Apart, so that every ratio comes from one launch.
        ranks = summarize(Path(sys.argv[1], f"{workload}-ranks"))
        threads = summarize(Path(sys.argv[1], f"{workload}-threads"))
        for case in (case for case in GOALS if case.isdecimal() == (workload == "modexp")):
            table = select(ranks.table, case=case)
            paths = [
                default_path(table, 1, 1),
                default_path(table, 2, 1),
                default_path(select(threads.table, case=case), 1, 2),
            ]
            work = f"modexp {case}" if case.isdecimal() else case
            speeds.append([work, *speed_row(paths, GOALS[case])])
            plans.append([work, *planning_row(ranks, table)])
    print("The fastest library's time over ours, with 95% intervals. Above 1, parexp is faster.\n")
    show(["Work", "Library", "Our µs", "One core", "Two ranks", "Two threads", "Goals"], speeds)
    print("`auto` on two ranks.\n")
    gaps = ["Past the chain", "Past the best", "Prediction", "Less drift"]
    show(["Work", "Chose", "Over serial", *gaps], plans)


if __name__ == "__main__":
    main()
