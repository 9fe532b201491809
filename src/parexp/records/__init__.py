"""Loading what `parexp-mpi bench` recorded. Nothing here needs MPI or the engine."""

import os
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from parexp.errors import InputError
from parexp.records.columns import COUNTS, SAMPLES, TRACE, Schema
from parexp.records.manifest import Launch, RecordWarning, name_machines, read_manifest
from parexp.records.table import read_table

__all__ = ["Launch", "RecordWarning", "Run", "load", "read_manifest", "read_run"]

PathLike = str | os.PathLike[str]


def _warn(message: str) -> None:
    warnings.warn(message, RecordWarning, stacklevel=3)


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The tables one below the other, with text as categories to keep them small."""
    columns = {}
    for name in tables[0]:
        parts = [table[name] for table in tables]
        if pd.api.types.is_numeric_dtype(parts[0]):
            columns[name] = pd.Series(np.concatenate(parts))
        else:
            text = [part.astype("category").array for part in parts]
            columns[name] = pd.Series(union_categoricals([_as_objects(part) for part in text]))
    return pd.DataFrame(columns, copy=False)


def _as_objects(values: object) -> pd.Categorical:
    assert isinstance(values, pd.Categorical)
    return pd.Categorical.from_codes(values.codes, values.categories.astype(object))


def plain_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with ordinary strings in place of categories."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


@dataclass(frozen=True)
class Run:
    """Every launch below one path. Each table is read when it is first used."""

    launches: list[Launch]
    samples_name: str = "samples.csv"

    @cached_property
    def machines(self) -> dict[str, str]:
        """Each launch's machine, by the launch's name."""
        return name_machines(self.launches)

    def _read(self, launch: Launch, name: str, schema: Schema) -> pd.DataFrame:
        table = read_table(launch.folder / name, schema, finished=launch.finished)
        offered = table["ranks"] * table["threads"]
        table["processors"] = table["processors"].where(table["processors"] > 0, offered)
        hosts = launch.per_rank("host")
        spanned = {ranks: len(set(hosts[:ranks])) or 1 for ranks in table["ranks"].unique()}
        table["nodes"] = table["ranks"].map(spanned)
        for column, text in (("machine", self.machines[launch.name]), ("launch", launch.name)):
            table[column] = pd.Categorical.from_codes(np.zeros(len(table), int), pd.Index([text]))
        return table

    def _gather(self, name: str, schema: Schema) -> pd.DataFrame:
        having = [launch for launch in self.launches if (launch.folder / name).is_file()]
        tables = [table for launch in having if len(table := self._read(launch, name, schema))]
        if not tables:
            return pd.DataFrame(columns=[*schema, "nodes", "machine", "launch"])
        return _stack(tables)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Every samples.csv, with text held as categories."""
        return self._gather(self.samples_name, SAMPLES)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Every counts.csv."""
        return plain_text(self._gather("counts.csv", COUNTS))

    @cached_property
    def trace(self) -> pd.DataFrame:
        """Every trace.csv."""
        return plain_text(self._gather("trace.csv", TRACE))


def _open_launch(folder: Path, name: str, has_samples: bool) -> Launch | None:
    """The launch in a folder; None for a survey, or for another program's manifest."""
    if not (folder / "manifest.json").is_file():
        _warn(f"{folder} has no manifest.json, so its machine is unknown")
        return Launch(folder, name, {})
    launch = Launch(folder, name, read_manifest(folder / "manifest.json"))
    if launch.manifest.get("workload") == "nodes":
        return None
    if not has_samples:
        if "format_version" in launch.manifest:
            _warn(f"{folder} has a manifest but no samples.csv")
        return None
    if not launch.finished:
        cause = launch.manifest.get("error") or "it was cut off, or is still running"
        _warn(f"{folder}: the run did not finish ({cause!s:.200}); using the samples it has")
    return launch


def read_run(path: PathLike, *, allow_empty: bool = False) -> Run:
    """The launches below a folder, or the one that a samples file belongs to."""
    root = Path(path).expanduser()
    if not root.exists():
        raise InputError(f"{root} does not exist. Give the folder that `--out` named")
    if root.is_file():
        found = [_open_launch(root.parent, ".", True)]
        name = "samples.csv" if root.name == "manifest.json" else root.name
    else:
        name = "samples.csv"
        found = [
            _open_launch(Path(folder), Path(folder).relative_to(root).as_posix(), name in files)
            for folder, _, files in sorted(os.walk(root))
            if name in files or "manifest.json" in files
        ]
    run = Run([launch for launch in found if launch], name)
    if run.samples.empty and not allow_empty:
        raise InputError(
            f"no samples below {root}. Give the `--out` folder of a benchmark or a sweep that has "
            "finished a round; for a survey of nodes use `parexp fleet`"
        )
    return run


def load(path: PathLike) -> pd.DataFrame:
    """Every sample below a path, one row each.

    Beside the columns of samples.csv there are `launch` (its folder), `machine` and `nodes` (the
    hosts that its ranks span). `case` is always text.
    """
    return plain_text(read_run(path).samples)
