"""Comparing times with their peers' and their own past, by medians and absolute deviations."""

from statistics import NormalDist

import numpy as np
import pandas as pd

FEWEST_PEERS = 2  # beside the one that is judged, so that a majority exists
FALSE_ALARMS = 0.01  # per fleet, if sound peers scattered normally
_MAD_TO_SIGMA = 1.4826


def _describe(table: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """Per group, the median and scatter of the logarithms, and their number."""
    logs = table[keys].assign(log=np.log(table[value])).dropna(subset="log")
    logs["deviation"] = (logs["log"] - logs.groupby(keys)["log"].transform("median")).abs()
    return logs.groupby(keys).agg(
        centre=("log", "median"), deviation=("deviation", "median"), peers=("log", "size")
    )


def compare(
    table: pd.DataFrame, keys: list[str], value: str, baseline: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each row against the rows with the same keys: those of `baseline` if it has any.

    The columns are `reference` (the peers' median), `excess` (0.1 for a time 10% longer), `peers`
    and `outlier` (longer than the peers' scatter explains, however many rows are judged). A row
    with no value or too few peers has NaN for the first two.
    """
    groups = _describe(table, keys, value)
    groups["peers"] -= 1
    groups = groups[groups["peers"] >= FEWEST_PEERS]
    if baseline is not None:
        groups = pd.concat([groups, _describe(baseline, keys, value)])
        groups = groups[~groups.index.duplicated(keep="last")]
    found = table[keys].merge(groups.reset_index(), on=keys, how="left").set_axis(table.index)
    gap = np.log(table[value]) - found["centre"]
    sigmas = -NormalDist().inv_cdf(FALSE_ALARMS / max(1, gap.count()))
    return pd.DataFrame(
        {
            "reference": np.exp(found["centre"]),
            "excess": np.expm1(gap),
            "peers": found["peers"].fillna(0).astype(int),
            "outlier": gap > sigmas * _MAD_TO_SIGMA * found["deviation"],
        }
    )


def changes(
    table: pd.DataFrame,
    earlier: pd.DataFrame | None,
    place: list[str],
    like: list[str],
    least: float | pd.Series,
) -> tuple[pd.Series, pd.Series]:
    """Each row's `floor` against that of the earlier row with the same `place` and `like` columns.

    Returns the change (0.1 for a time 10% longer, NaN without an earlier time), and whether it is
    beyond `least`. It is not if most like rows stay within that, and their scatter explains it.
    """
    keys = [*place, *like]
    before = (table[:0] if earlier is None else earlier).groupby(keys)["floor"].min()
    ratio = table["floor"] / table[keys].join(before, on=keys)["floor"].astype(float)
    among = compare(table[like].assign(ratio=ratio), like, "ratio")
    explained = (among["reference"] - 1 <= least) & ~among["outlier"]
    return ratio - 1, (ratio - 1 > least) & ~explained
