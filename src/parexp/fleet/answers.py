"""Which cores computed wrong results, and whose results no other core has confirmed."""

import shlex

import numpy as np
import pandas as pd

from parexp.fleet.records import Survey
from parexp.fleet.verdict import Verdict, first_that_applies

_SAME_INPUTS = ["inputs", "workload"]


def _fingerprints(survey: Survey) -> pd.DataFrame:
    """Each series with a name for its inputs, which the version and the seed decide."""
    names = [f"{one.manifest.get('version')} {one.manifest.get('seed')}" for one in survey.launches]
    inputs = np.array(names, dtype=object)[survey.series["launch"]]
    return survey.series[["workload", "digest"]].assign(inputs=inputs)


def judge_answers(survey: Survey, baseline: Survey | None) -> pd.DataFrame:
    """A verdict and reason per series.

    A core counts its own mistakes against the vote of its witnesses. The digest of what it took
    for right is then compared with every other core's, across launches and the baseline.
    """
    mine = _fingerprints(survey)
    pool = pd.concat([mine, _fingerprints(baseline)], ignore_index=True) if baseline else mine
    pool = pool.assign(agreeing=pool.groupby([*_SAME_INPUTS, "digest"])["digest"].transform("size"))
    voters = pool.groupby(_SAME_INPUTS)["agreeing"].transform("size").to_numpy()[: len(mine)]
    largest = pool.groupby(_SAME_INPUTS)["agreeing"].transform("max").to_numpy()[: len(mine)]
    agreeing = pool["agreeing"].to_numpy()[: len(mine)]
    settled = 2 * largest > voters
    series = survey.series
    erred = series[series["wrong"] > 0].groupby("core")
    series = series.assign(
        total=series.groupby("core")["wrong"].transform("sum"),
        where=series["core"].map(erred["workload"].agg(", ".join)),
    )
    return first_that_applies(
        series,
        [
            (series["wrong"] > 0, Verdict.WRONG, "wrong results: {total:,}, in {where}"),
            (settled & (agreeing < largest), Verdict.WRONG, "outvoted by most cores in {workload}"),
            (~settled, Verdict.WRONG, "one side of a tied disagreement in {workload}"),
            (voters == 1, Verdict.INCONCLUSIVE, "no other core confirmed its answers"),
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
