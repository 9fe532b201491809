"""Whether two runs of `parexp reproduce` contradict each other."""

from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.papers.claims import NOT_REPRODUCED, REPRODUCED, VERDICTS, marked
from parexp.records import PathLike
from parexp.records.columns import Column
from parexp.records.table import read_table
from parexp.stats import rows
from parexp.text import printable

_NAME = ["paper", "claim"]
_SCHEMA = dict.fromkeys([*_NAME, "ours", "verdict"], Column("text")) | {
    "run": Column("text", "sweep")
}


def read_claims(run: PathLike) -> pd.DataFrame:
    """The claims, our values and the verdicts in a run's folder, or in its claims.csv."""
    path = Path(run).expanduser()
    file = path / "claims.csv" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file} does not exist. Give the --out folder of `parexp reproduce`")
    table = read_table(file, _SCHEMA).astype(str)
    table["verdict"] = table["verdict"].str.lower()
    table["ours"] = list(map(marked, table["ours"], table["run"]))
    for verdict in table["verdict"]:
        if verdict.partition(":")[0] not in VERDICTS:
            raise InputError(
                f"{file}: {verdict[:40]!r} is no verdict. Write it again with --no-run"
            )
    return table


def comparison(first: pd.DataFrame, second: pd.DataFrame) -> tuple[str, bool]:
    """Two runs' contradictions in words, and whether there are none. An open claim has none."""
    both = first.merge(second, on=_NAME, suffixes=("_1", "_2"))
    if both.empty:
        raise InputError("the two runs share no claim. Give two runs of the same papers")
    both = both[both[["verdict_1", "verdict_2"]].isin([REPRODUCED, NOT_REPRODUCED]).all(axis=1)]
    form = "{paper}, {claim}: {verdict_1} here ({ours_1}), {verdict_2} there ({ours_2})"
    opposed = both[both["verdict_1"] != both["verdict_2"]]
    lines = [printable(form.format(**row)) for row in rows(opposed)]
    total = f"Both runs decided {len(both)} claims, and contradict each other on {len(lines)}."
    if alone := len(pd.concat([first, second]).drop_duplicates(_NAME, keep=False)):
        total += f" {alone} claims are in only one of them."
    return "\n".join([total, *lines]), not lines
