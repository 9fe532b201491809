"""Which cores computed wrong results, and whose results no other core has confirmed."""

import shlex

import pandas as pd

from parexp.fleet.records import Survey, count_votes
from parexp.fleet.verdict import Verdict, first_that_applies


def judge_answers(survey: Survey, baseline: Survey | None) -> pd.DataFrame:
    """A verdict and reason per series.

    A core counts its own mistakes against the vote of its witnesses. The digest of what it took
    for right is then compared with every other core's, across launches and the baseline.
    """
    series = survey.series
    pool = pd.concat([series, baseline.series], ignore_index=True) if baseline else series
    votes = count_votes(pool)[: len(series)]
    erred = series[series["wrong"] > 0].groupby("core")
    series = series.assign(
        total=series.groupby("core")["wrong"].transform("sum"),
        where=series["core"].map(erred["workload"].agg(", ".join)),
    )
    return first_that_applies(
        series,
        [
            (series["wrong"] > 0, Verdict.WRONG, "wrong results: {total:,}, in {where}"),
            (votes["outvoted"], Verdict.WRONG, "outvoted by most cores in {workload}"),
            (votes["tied"], Verdict.WRONG, "one side of a tied disagreement in {workload}"),
            (votes["alone"], Verdict.INCONCLUSIVE, "no other core confirmed its answers"),
        ],
    )


def replay_commands(survey: Survey) -> dict[tuple[int, int], tuple[str, ...]]:
    """By launch and rank, how to compute a core's first wrong result again."""
    commands = {}
    for row in survey.replays.drop_duplicates(["launch", "rank"]).to_dict("records"):
        folder = survey.launches[row["launch"]].folder
        enter = f"cd {shlex.quote(str(folder.absolute()))} &&"
        lines = [
            f"saved in {folder / row['file']} (computed by {row['implementation']})",
            f"replay on {row['host']}, CPU {row['cpu']}: {enter} {row['command']}",
        ]
        if row["other_cpu"] >= 0:
            where = f"{row['other_host']}, CPU {row['other_cpu']}"
            lines.append(f"compare on {where}: {enter} {row['other_command']}")
        commands[row["launch"], row["rank"]] = tuple(lines)
    return commands
