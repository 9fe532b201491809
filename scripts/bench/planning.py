"""Prints how near `auto` comes to the limit, from a run of jobs/sweeps/plans.toml.

.venv/bin/python scripts/bench/planning.py DIR
"""

import sys
from pathlib import Path

import pandas as pd

from parexp.stats import summarize
from parexp.stats.contender import select
from parexp.stats.summary import Summary, estimate_of


def planning_row(summary: Summary, table: pd.DataFrame) -> list[str]:
    path = select(table, chosen=True, timing="measured", ranks=2)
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


def main() -> None:
    print("`auto` on two ranks.\n")
    gaps = "Past the chain | Past the best | Prediction | Less drift"
    print(f"| Work | Chose | Over serial | {gaps} |\n|{' --- |' * 7}")
    for workload in ("modexp", "kp"):
        summary = summarize(Path(sys.argv[1], f"{workload}-ranks"))
        for case in summary.table["case"].unique():
            work = f"modexp {case}" if case.isdecimal() else case
            cells = planning_row(summary, select(summary.table, case=case))
            print(f"| {' | '.join([work, *cells])} |")


if __name__ == "__main__":
    main()
