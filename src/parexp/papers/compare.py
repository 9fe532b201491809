"""Whether two runs of `parexp reproduce` contradict each other."""

from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.papers.claims import NOT_REPRODUCED, REPRODUCED, VERDICTS
from parexp.records import PathLike
from parexp.records.columns import Column
from parexp.records.table import read_table
from parexp.report.tables import printable
from parexp.stats import rows

_NAME = ["paper", "claim"]
_SCHEMA = dict.fromkeys([*_NAME, "ours", "verdict"], Column("text"))


def read_claims(run: PathLike) -> pd.DataFrame:
    """The claims, our values and the verdicts in a run's folder, or in its claims.csv."""
    path = Path(run).expanduser()
    file = path / "claims.csv" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file} does not exist. Give the --out folder of `parexp reproduce`")
    table = read_table(file, _SCHEMA).astype(str)
    table["verdict"] = table["verdict"].str.lower()
    for verdict in table["verdict"]:
        if verdict.partition(":")[0] not in VERDICTS:
            raise InputError(
                f"{file}: {verdict[:40]!r} is no verdict. Write it again with --no-run"
            )
    return table


def _decided_by_both(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    both = first.merge(second, on=_NAME, suffixes=("_1", "_2"))
    if both.empty:
        raise InputError("the two runs share no claim. Give two runs of the same papers")
    return both[both[["verdict_1", "verdict_2"]].isin([REPRODUCED, NOT_REPRODUCED]).all(axis=1)]


def _opposed(both: pd.DataFrame) -> pd.DataFrame:
    return both[both["verdict_1"] != both["verdict_2"]].reset_index(drop=True)


def contradictions(first: PathLike, second: PathLike) -> pd.DataFrame:
    """The claims that one run reproduced and the other did not. An open one contradicts nothing.

    The columns are paper, claim, ours_1, verdict_1, ours_2 and verdict_2.
    """
    return _opposed(_decided_by_both(read_claims(first), read_claims(second)))


def comparison(first: pd.DataFrame, second: pd.DataFrame) -> tuple[str, bool]:
    """Two runs' contradictions in words, and whether there are none."""
    both = _decided_by_both(first, second)
    form = "{paper}, {claim}: {verdict_1} here ({ours_1}), {verdict_2} there ({ours_2})"
    lines = [printable(form.format(**row)) for row in rows(_opposed(both))]
    total = f"Both runs decided {len(both)} claims, and contradict each other on {len(lines)}."
    if alone := len(pd.concat([first, second]).drop_duplicates(_NAME, keep=False)):
        total += f" {alone} claims are in only one of them."
    return "\n".join([total, *lines]), not lines
