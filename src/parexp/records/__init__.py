"""Loading what `parexp-mpi bench` recorded. Nothing here needs MPI or the engine."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parexp.errors import InputError
from parexp.records import older
from parexp.records.account import account_for, attempt_folders, is_attempt
from parexp.records.archives import unpacked
from parexp.records.busy import was_busy
from parexp.records.columns import COUNTS, SAMPLES, TRACE, Schema
from parexp.records.manifest import (
    Launch,
    RecordWarning,
    entries,
    name_machines,
    read_manifest,
    warn,
)
from parexp.records.table import read_table

__all__ = ["Launch", "RecordWarning", "Run", "load", "read_run"]

PathLike = str | os.PathLike[str]


def plain_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with ordinary strings in place of categories."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def stack(tables: Mapping[Any, pd.DataFrame], schema: Schema) -> pd.DataFrame:
    """The launches' tables one below the other, with each one's key in `launch`."""
    if not (tables := {name: table for name, table in tables.items() if len(table)}):
        types = {"text": "str", "count": "int64", "real": "float64", "duration": "float64"}
        empty = pd.DataFrame(columns=[*schema, "launch"])
        return empty.astype({name: types[column.kind] for name, column in schema.items()})
    places = np.repeat(np.arange(len(tables)), [len(table) for table in tables.values()])
    launch = pd.Categorical.from_codes(places, pd.Index(list(tables)))
    return pd.concat(tables.values(), ignore_index=True).assign(launch=launch)


def _by_keys(keys: pd.DataFrame, function: Callable[..., object]) -> pd.Index:
    """A function of each row, which is called once for each distinct one."""
    values = pd.Index([function(*key) for key in keys.drop_duplicates().to_numpy()])
    return values[keys.groupby(list(keys), observed=True, sort=False).ngroup().to_numpy()]


class CaseNames:
    """The names of a run's cases. Where users' curves share one, each gets its `curve_id` added."""

    def __init__(self, launches: list[Launch], samples: pd.DataFrame) -> None:
        # Only samples have the id. For other tables it is that of the case's plans.
        self._planned = older.curve_ids(launches)
        # A manifest knows a name best, since a spreadsheet may have lost some of its letters.
        self._typed: dict[tuple[str, str], str] = {}
        for launch in launches:
            for plan in entries(launch.manifest, "plans"):
                if curve_id := str(plan.get("curve_id") or ""):
                    self._typed[launch.name, curve_id] = case = str(plan.get("case"))
                    self._planned[launch.name, case] = curve_id
        self._ids: dict[str, set[str]] = defaultdict(set)
        for key in samples[["launch", "case", "curve_id"]].drop_duplicates().to_numpy():
            name, found = self._identify(*key)
            self._ids[name].add(found)

    def _identify(self, launch: str, case: str, curve_id: str) -> tuple[str, str]:
        name = self._typed.get((launch, curve_id), case)
        return name, curve_id or self._planned.get((launch, case), "")

    def name(self, launch: str, case: str, curve_id: str = "") -> str:
        """What the run calls one launch's case."""
        name, found = self._identify(launch, case, curve_id)
        return f"{name} [{found}]" if found and len(self._ids[name]) > 1 else name


class Run:
    """Some launches, and their `samples` with text held as categories to keep them small."""

    def __init__(self, launches: list[Launch], samples: pd.DataFrame | None = None) -> None:
        samples = stack({}, SAMPLES) if samples is None else samples
        self.launches, self.cases = launches, CaseNames(launches, samples)
        self.machines = name_machines(self.launches)  # by the launch's name
        self.samples = self._labelled(samples)

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            return table.assign(nodes=0, machine="")
        hosts = {launch.name: launch.per_rank("host") for launch in self.launches}
        offered = table["ranks"] * table["threads"]
        table = table.drop(columns="launch").assign(
            case=_by_keys(table.filter(["launch", "case", "curve_id"]), self.cases.name),
            processors=table["processors"].where(table["processors"] > 0, offered),
            nodes=_by_keys(table[["launch", "ranks"]], lambda at, n: len({*hosts[at][:n]}) or 1),
            machine=table["launch"].map(self.machines),
            launch=table["launch"],
        )
        return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))

    def _gather(self, name: str, schema: Schema) -> pd.DataFrame:
        tables = {}
        for launch in self.launches:
            try:
                if (file := launch.folder / name).is_file():
                    tables[launch.name] = read_table(file, schema, finished=launch.finished)
            except InputError as error:
                if not is_attempt(launch.folder):
                    raise
                warn(str(error))  # a sweep's times need neither counts nor traces
        return plain_text(self._labelled(stack(tables, schema)))

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Every counts.csv."""
        return self._gather("counts.csv", COUNTS)

    @cached_property
    def trace(self) -> pd.DataFrame:
        """Every trace.csv."""
        return self._gather("trace.csv", TRACE)

    @cached_property
    def curve_ids(self) -> dict[str, str]:
        """The id of each user's curve that has one, by the name of its case."""
        pairs = self.samples[["case", "curve_id"]].drop_duplicates().itertuples(index=False)
        return {str(case): str(curve_id) for case, curve_id in pairs if curve_id}

    @cached_property
    def busy_note(self) -> str:
        """A sentence for a caption if other work ran beside some launches; otherwise nothing."""
        busy, count = 0, len(self.launches)
        for launch in self.launches:
            try:
                busy += was_busy(launch.folder)
            except InputError as damage:  # the samples are still worth a report
                warn(str(damage))
        return f"The machine was busy with other work in {busy} of {count} launches." * (busy > 0)


def joined(runs: Mapping[str, Run]) -> Run:
    """One run, from those of several folders by their relative paths. Nothing is read again."""
    launches, tables = [], []
    for path, run in runs.items():
        if len(run.samples):
            launches += [replace(launch, name=f"{path}/{launch.name}") for launch in run.launches]
            tables.append(run.samples.assign(launch=f"{path}/" + run.samples["launch"].astype(str)))
    return Run(launches, pd.concat(tables, ignore_index=True) if tables else None)


def _warn_unfinished(launch: Launch) -> None:
    if not launch.finished:
        warn(
            f"{launch.folder}: the run did not finish ({launch.failure}); using the samples it has"
        )


def _open_launch(folder: Path, samples: str) -> Iterator[tuple[Launch, pd.DataFrame]]:
    """The launch in a folder; none for a survey, or for another program's manifest."""
    described = (folder / "manifest.json").is_file()
    if not described:
        warn(f"{folder} has no manifest.json, so its machine is unknown")
    launch = Launch(folder, "", read_manifest(folder / "manifest.json") if described else {})
    if launch.manifest.get("workload") == "nodes":
        return
    if (folder / samples).is_file():
        _warn_unfinished(launch)
        yield launch, read_table(folder / samples, SAMPLES, finished=launch.finished)
    elif "format_version" in launch.manifest:
        warn(f"{folder} has a manifest but no samples.csv")


def _open_task(folder: Path) -> Iterator[tuple[Launch, pd.DataFrame]]:
    """The attempts at a sweep's task, each with the samples that count."""
    account = account_for(folder)
    for fault in account.faults:
        warn(fault)
    furthest = max(reversed(account.attempts), key=lambda attempt: max(attempt.rounds, default=-1))
    _warn_unfinished(furthest.launch)
    for attempt in account.attempts:
        if len(attempt.samples):
            yield attempt.launch, attempt.samples


def _warn_of_unstarted_tasks(definition: Path) -> None:
    try:
        tasks = [str(task) for task in json.loads(definition.read_bytes())["tasks"]]
    except (ValueError, LookupError, TypeError):
        warn(f"{definition} is damaged, so it is not known whether the sweep is complete")
        return
    if absent := [task for task in tasks if not attempt_folders(definition.parent / task)]:
        warn(f"{len(absent)} of the tasks in {definition} have no records, such as {absent[0]}")


def _open_below(root: Path) -> Iterator[tuple[Launch, pd.DataFrame]]:
    for path, folders, files in sorted(os.walk(root)):
        folder = Path(path)
        if "sweep.json" in files:
            _warn_of_unstarted_tasks(folder / "sweep.json")
        if any(is_attempt(folder / name) for name in folders):
            yield from _open_task(folder)
        if {"samples.csv", "manifest.json"} & {*files} and (
            folder == root or not is_attempt(folder)
        ):
            yield from _open_launch(folder, "samples.csv")


def read_run(path: PathLike, *, allow_empty: bool = False) -> Run:
    """The launches below a folder or in a zip file, or the one that a samples file belongs to."""
    root, name = unpacked(Path(path).expanduser()), "samples.csv"
    if not root.exists():
        raise InputError(f"{root} does not exist. Give the folder that `--out` named")
    if root.is_file():
        root, name = root.parent, name if root.name == "manifest.json" else root.name
        opened = _open_launch(root, name)
    else:
        opened = _open_below(root)
    launches, tables = [], {}
    for launch, samples in opened:
        launches.append(replace(launch, name=launch.folder.relative_to(root).as_posix()))
        tables[launches[-1].name] = samples
    run = Run(launches, stack(tables, SAMPLES))
    if run.samples.empty and not allow_empty:
        raise InputError(
            f"no samples below {path}. Give the `--out` folder of a benchmark or a sweep that has "
            "finished a round; for a survey of nodes use `parexp fleet`"
        )
    return run


def load(path: PathLike) -> pd.DataFrame:
    """Every sample below a path, one row each.

    Beside the columns of samples.csv there are `launch` (its folder), `machine` and `nodes` (the
    hosts that its ranks span). `case` is always text. Of a sweep, each whole round comes once.
    """
    return plain_text(read_run(path).samples)
