"""Comparing each core and link with itself in an earlier survey of the same fleet."""

import numpy as np
import pandas as pd

from parexp.fleet.peers import compare


def changes(
    table: pd.DataFrame, earlier: pd.DataFrame | None, place: list[str], like: list[str]
) -> pd.DataFrame:
    """Each row's `floor` against that of the earlier row with the same `place` and `like` columns.

    `change` is 0.1 for a time 10% longer, and NaN where there is no earlier time. `usual_change` is
    the median among like rows. `unusual` is false where those change so unevenly that their scatter
    explains this row's change.
    """
    keys = [*place, *like]
    before = (table[:0] if earlier is None else earlier).groupby(keys)["floor"].min()
    ratio = table["floor"] / table[keys].join(before, on=keys)["floor"].astype(float)
    among = compare(table[like].assign(ratio=ratio), like, "ratio")
    return pd.DataFrame(
        {
            "change": ratio - 1,
            "usual_change": among["reference"] - 1,
            "unusual": among["outlier"] | np.isnan(among["reference"]),
        }
    )


def got_slower(change: pd.DataFrame, least: float | pd.Series) -> pd.Series:
    """The rows of `changes` that are slower by more than `least`, alone or with most like them."""
    return (change["change"] > least) & (change["unusual"] | (change["usual_change"] > least))
