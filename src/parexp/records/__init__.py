"""Loading what `parexp-mpi bench` recorded. Nothing here needs MPI or the engine."""

import json
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from parexp.errors import InputError
from parexp.records.account import account_for, attempt_folders, is_attempt
from parexp.records.columns import COUNTS, SAMPLES, TRACE, Schema
from parexp.records.curves import CaseNames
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
    _names: CaseNames = field(default_factory=lambda: CaseNames([]), compare=False)
    # The samples that `read_run` has chosen, by the launch's name, until `samples` joins them.
    _chosen: dict[str, pd.DataFrame] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def machines(self) -> dict[str, str]:
        """Each launch's machine, by the launch's name."""
        return name_machines(self.launches)

    def _read(self, launch: Launch, name: str, schema: Schema) -> pd.DataFrame:
        if schema is SAMPLES and launch.name in self._chosen:
            return self._chosen.pop(launch.name)
        try:
            return read_table(launch.folder / name, schema, finished=launch.finished)
        except InputError as error:
            if not is_attempt(launch.folder):
                raise
            _warn(str(error))  # a sweep's times need neither counts nor traces
            return pd.DataFrame()

    def _labelled(self, launch: Launch, table: pd.DataFrame) -> pd.DataFrame:
        table["case"] = self._names.in_table(launch, table)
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
        read = ((launch, self._read(launch, name, schema)) for launch in having)
        tables = [self._labelled(launch, table) for launch, table in read if len(table)]
        if not tables:
            return pd.DataFrame(columns=[*schema, "nodes", "machine", "launch"])
        return _stack(tables)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Every samples.csv, with text held as categories."""
        return self._gather(self.samples_name, SAMPLES)

    @property
    def curve_ids(self) -> dict[str, str]:
        """The id of each user's curve that has one, by the name of its case."""
        pairs = self.samples[["case", "curve_id"]].drop_duplicates().itertuples(index=False)
        return {str(case): str(curve_id) for case, curve_id in pairs if curve_id}

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Every counts.csv."""
        return plain_text(self._gather("counts.csv", COUNTS))

    @cached_property
    def trace(self) -> pd.DataFrame:
        """Every trace.csv."""
        return plain_text(self._gather("trace.csv", TRACE))


def _warn_unfinished(launch: Launch) -> None:
    if not launch.finished:
        cause = launch.manifest.get("error") or "it was cut off, or is still running"
        _warn(f"{launch.folder}: the run did not finish ({cause!s:.200}); using the samples it has")


def _open_launch(folder: Path, samples: str) -> Iterator[tuple[Launch, pd.DataFrame]]:
    """The launch in a folder; none for a survey, or for another program's manifest."""
    described = (folder / "manifest.json").is_file()
    if not described:
        _warn(f"{folder} has no manifest.json, so its machine is unknown")
    launch = Launch(folder, "", read_manifest(folder / "manifest.json") if described else {})
    if launch.manifest.get("workload") == "nodes":
        return
    if (folder / samples).is_file():
        _warn_unfinished(launch)
        yield launch, read_table(folder / samples, SAMPLES, finished=launch.finished)
    elif "format_version" in launch.manifest:
        _warn(f"{folder} has a manifest but no samples.csv")


def _open_task(folder: Path) -> Iterator[tuple[Launch, pd.DataFrame]]:
    """The attempts at a sweep's task, each with the samples that count."""
    account = account_for(folder)
    for fault in account.faults:
        _warn(fault)
    furthest = max(reversed(account.attempts), key=lambda attempt: max(attempt.rounds, default=-1))
    _warn_unfinished(furthest.launch)
    for attempt in account.attempts:
        if len(attempt.samples):
            yield attempt.launch, attempt.samples.reset_index(drop=True)


def _warn_of_unstarted_tasks(definition: Path) -> None:
    try:
        tasks = [str(task) for task in json.loads(definition.read_bytes())["tasks"]]
    except (ValueError, LookupError, TypeError):
        _warn(f"{definition} is damaged, so it is not known whether the sweep is complete")
        return
    if absent := [task for task in tasks if not attempt_folders(definition.parent / task)]:
        _warn(f"{len(absent)} of the tasks in {definition} have no records, such as {absent[0]}")


def _open_below(root: Path) -> Iterator[tuple[Launch, pd.DataFrame]]:
    tasks = set()
    for path, _, files in sorted(os.walk(root)):
        folder = Path(path)
        if "sweep.json" in files:
            _warn_of_unstarted_tasks(folder / "sweep.json")
        if folder != root and is_attempt(folder):
            if folder.parent not in tasks:
                tasks.add(folder.parent)
                yield from _open_task(folder.parent)
        elif "samples.csv" in files or "manifest.json" in files:
            yield from _open_launch(folder, "samples.csv")


def read_run(path: PathLike, *, allow_empty: bool = False) -> Run:
    """The launches below a folder, or the one that a samples file belongs to."""
    root, name = Path(path).expanduser(), "samples.csv"
    if not root.exists():
        raise InputError(f"{root} does not exist. Give the folder that `--out` named")
    if root.is_file():
        root, name = root.parent, name if root.name == "manifest.json" else root.name
        opened = _open_launch(root, name)
    else:
        opened = _open_below(root)
    found = [
        (replace(launch, name=launch.folder.relative_to(root).as_posix()), samples)
        for launch, samples in opened
    ]
    names = CaseNames(found)
    launches = [names.in_manifest(launch) for launch, _ in found]
    run = Run(launches, name, names, {launch.name: samples for launch, samples in found})
    del found
    if run.samples.empty and not allow_empty:
        raise InputError(
            f"no samples below {root}. Give the `--out` folder of a benchmark or a sweep that has "
            "finished a round; for a survey of nodes use `parexp fleet`"
        )
    return run


def load(path: PathLike) -> pd.DataFrame:
    """Every sample below a path, one row each.

    Beside the columns of samples.csv there are `launch` (its folder), `machine` and `nodes` (the
    hosts that its ranks span). `case` is always text. Of a sweep, each whole round comes once.
    """
    return plain_text(read_run(path).samples)
