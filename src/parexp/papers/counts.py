"""Mean operation counts with their sampling errors, from independent sets of random scalars."""

import math
from functools import lru_cache
from pathlib import Path

import pandas as pd
from scipy import special

from parexp.papers.rules import COUNT_CONFIDENCE
from parexp.records import older, plain_text
from parexp.records.columns import COUNTS, OPERATIONS
from parexp.records.table import read_table
from parexp.stats import Estimate, Row, select

# The sets of every count, and of one that these leave open. Each of the two looks may err.
SETS, MOST_SETS = 10, 40
_SET = "-set-"
_MEANS = [*OPERATIONS, "cost"]
_KEY = ["case", "schedule", "recoding", "coords", "ranks", "batch", "exponent_bits", "density"]


def set_name(name: str, number: int) -> str:
    """The file of one set's counts."""
    return f"{name}{_SET}{number}.csv"


@lru_cache(maxsize=1024)
def _critical_paths(file: Path, _contents: bytes) -> pd.DataFrame:
    """The claims are judged many times in a run. A file that has changed is read again."""
    return plain_text(select(read_table(file, COUNTS), rank="critical"))


def read_counts(files: list[Path]) -> pd.DataFrame:
    """The critical paths' means over the sets, with a column NAME_error for each count."""
    files = [file for file in files if _SET in file.name] or files
    if not files:
        return pd.DataFrame(columns=[*COUNTS, "sets"])
    table = pd.concat([_critical_paths(file, file.read_bytes()) for file in files])
    groups = table.groupby(_KEY, sort=False)
    means = groups.first().assign(sets=groups.size())
    means[_MEANS] = groups[_MEANS].mean()
    return means.join(groups[_MEANS].sem().add_suffix("_error")).reset_index()


def mean_count(row: Row | None, column: str) -> Estimate:
    """One of a row's counts, with its interval."""
    if row is None:
        return Estimate(math.nan)
    value, level = row[column], (1 + COUNT_CONFIDENCE) / 2
    if row["sets"] > 1:
        error = special.stdtrit(row["sets"] - 1, level) * row[f"{column}_error"]
    else:
        error = special.ndtri(level) * older.count_error(value, row["exponent_bits"])
    return Estimate(float(value), float(value - error), float(value + error))
