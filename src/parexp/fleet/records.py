"""Reading the launches of `parexp-mpi nodes` below some folders, and merging them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parexp.errors import InputError
from parexp.fleet import hostlist
from parexp.records import plain_text, stack
from parexp.records.archives import unpacked
from parexp.records.columns import TIMING, Column, Schema
from parexp.records.manifest import Launch, entries, read_manifest
from parexp.records.table import read_table
from parexp.text import decode

Floats = NDArray[np.float64]

EXPECTED = "expected.txt"
UNRECORDED = "unrecorded"  # the instructions of a core in a survey without that column
TIMES = ("fastest", "median", "mean")

_TEXT, _COUNT, _CPU = Column("text"), Column("count"), Column("count", least=-1)
_TIMES = dict.fromkeys(TIMES, Column("duration"))

_CORES: Schema = {
    **dict.fromkeys(("workload", "host", "cpu_model", "kernel", "digest"), _TEXT),
    **dict.fromkeys(("rank", "witnesses", "wrong"), _COUNT),
    "cpu": _CPU,
    "timing": TIMING,
    "phi": Column("real", float("nan")),
    "socket": Column("count", -1, least=-1),
    "instructions": Column("text", UNRECORDED),
    "physical_core": Column("count", -1, least=-1),
    "node_cores": Column("count", 0),
}
_ALONE: Schema = {"workload": _TEXT, "rank": _COUNT, "requests": _COUNT, "wrong": _COUNT, **_TIMES}
_SLICES: Schema = {**_ALONE, "slice": _COUNT, "start": Column("real")}
_LINKS: Schema = {"host": _TEXT, "other_host": _TEXT, "bytes": _COUNT, "timing": TIMING, **_TIMES}
_WRONG: Schema = {
    **dict.fromkeys(("workload", "implementation", "file", "host", "command"), _TEXT),
    **dict.fromkeys(("other_host", "other_command"), _TEXT),
    "rank": _COUNT,
    "cpu": _CPU,
    "other_cpu": _CPU,
}
_FAULT = ("kind", "rank", "percent")
_SERIES = ["launch", "rank", "workload"]
_PLACE = ["launch", "rank", "host", "cpu", "cpu_model", "timing", "socket"]


@dataclass(frozen=True)
class Survey:
    """Merged launches. The column `launch` indexes `launches`.

    `series` has a row per core and workload, and numbers the cores in `core`. Rows with the same
    `inputs` must have the same answers. Its `alone` is the fastest request in the pass of one core
    at a time, or NaN. The matrices in `slices` (`start` and TIMES) have the same rows and a column
    per slice, padded with NaN.
    """

    launches: list[Launch]
    series: pd.DataFrame
    slices: dict[str, Floats]
    links: pd.DataFrame
    replays: pd.DataFrame
    expected: list[str] = field(default_factory=list)  # hosts that should have reported
    gaps: list[str] = field(default_factory=list)  # why the survey is incomplete
    notes: list[str] = field(default_factory=list)

    @property
    def cores(self) -> pd.DataFrame:
        """Where each core is, indexed by its number."""
        return self.series.drop_duplicates("core").set_index("core")[_PLACE]

    @property
    def cores_reported(self) -> "pd.Series[int]":
        """By host, the physical cores that were surveyed. Where those are unknown, CPUs count."""
        physical = self.series["physical_core"]
        return (
            physical.mask(physical < 0, self.series["cpu"]).groupby(self.series["host"]).nunique()
        )

    @property
    def started(self) -> dict[str, datetime]:
        """When each node's latest launch began, where its manifest tells."""
        stamps = pd.Series([str(launch.manifest.get("started")) for launch in self.launches])
        times = pd.to_datetime(stamps, utc=True, format="ISO8601", errors="coerce")
        latest = self.series.groupby("host")["launch"].max()
        found = zip(latest.index, times.iloc[latest.to_numpy(int)], strict=True)
        return {str(host): time.to_pydatetime() for host, time in found if pd.notna(time)}


def _header_only(path: Path, schema: Schema) -> bool:
    """Most launches have no links or no wrong results, and hundreds of empty tables add up."""
    with path.open(encoding="ascii", errors="replace") as file:
        header, _, rest = file.read(512).partition("\n")
        return not rest and not file.read(1) and set(schema) <= set(header.split(","))


def _read_all(launches: list[Launch], name: str, schema: Schema, gaps: list[str]) -> pd.DataFrame:
    """One file of every launch. A damaged file is a gap, and costs no other."""
    tables = {}
    for number, launch in enumerate(launches):
        path = launch.folder / name
        if name == "alone.csv" and not launch.manifest.get("alone_seconds"):
            continue
        try:
            if not _header_only(path, schema):
                tables[number] = read_table(path, schema, finished=launch.finished)
        except InputError as error:
            gaps.append(str(error))
        except OSError as error:
            if launch.finished:
                gaps.append(f"{path}: {error.strerror}. Copy the whole folder again")
    return plain_text(stack(tables, schema).astype({"launch": "int64"}))


def _folders(roots: Sequence[Path], gaps: list[str]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder below the roots once, with its files."""
    seen = set()
    for root in roots:
        if not (root := unpacked(root)).is_dir():
            raise InputError(f"{root} is not a folder. Give the `--out` of `parexp-mpi nodes`")
        for name, inner, files in os.walk(root, onerror=lambda error: gaps.append(str(error))):
            inner.sort(key=hostlist.natural_key)
            if (real := Path(name).resolve()) not in seen:
                seen.add(real)
                yield Path(name), files


def _open_launch(folder: Path, files: list[str], gaps: list[str]) -> Launch | None:
    """None for a folder that holds no readable survey."""
    if "samples.csv" in files or not {"manifest.json", "slices.csv"} & set(files):
        return None
    try:
        manifest = read_manifest(folder / "manifest.json")
    except (InputError, OSError) as error:
        gaps.append(str(error))
        return None
    return Launch(folder, str(folder), manifest) if manifest.get("workload") == "nodes" else None


def _attach_slices(series: pd.DataFrame, rows: pd.DataFrame) -> dict[str, Floats]:
    """Add each series' totals to it, and return the matrices."""
    rows = rows.drop_duplicates([*_SERIES, "slice"])
    rows = rows.merge(series[_SERIES].assign(row=np.arange(len(series))), on=_SERIES)
    rows = rows.sort_values(["row", "slice"])
    row, column = rows["row"].to_numpy(), rows.groupby("row").cumcount().to_numpy()
    series["slices"] = np.bincount(row, minlength=len(series))
    series["requests"] = np.bincount(row, rows["requests"], len(series)).astype(np.int64)
    series["wrong"] += np.bincount(row, rows["wrong"], len(series)).astype(np.int64)
    matrices = {}
    for name in ("start", *TIMES):
        matrices[name] = np.full((len(series), column.max(initial=0) + 1), np.nan)
        matrices[name][row, column] = rows[name].to_numpy()
    return matrices


def _attach_alone(series: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Add the pass of one core at a time to each series."""
    rows = series[_SERIES].merge(rows.drop_duplicates(_SERIES), on=_SERIES, how="left")
    series["alone"] = rows["fastest"].to_numpy(float)
    for total in ("requests", "wrong"):
        series[total] += rows[total].fillna(0).to_numpy(np.int64)


def among(table: pd.DataFrame, keys: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows match a row of `keys`, in its columns."""
    return pd.MultiIndex.from_frame(table[keys.columns]).isin(pd.MultiIndex.from_frame(keys))


def count_votes(series: pd.DataFrame) -> pd.DataFrame:
    """Whether each row's digest is `outvoted` by a majority, `tied` with none, or `alone`."""
    same = [series["inputs"], series["workload"]]
    agreeing = series.groupby([*same, "digest"])["digest"].transform("size")
    voters, largest = (agreeing.groupby(same).transform(how) for how in ("size", "max"))
    tied = 2 * largest <= voters
    return pd.DataFrame(
        {"outvoted": ~tied & (agreeing < largest), "tied": tied, "alone": voters == 1}
    )


def _current(series: pd.DataFrame, launches: list[Launch]) -> NDArray[np.bool_]:
    """The rows that count: each core's latest whole survey, or the one in which it erred."""
    counts = series.assign(wrong=series["wrong"] + count_votes(series)["outvoted"])
    surveyed = counts.groupby(["host", "cpu", "launch"], as_index=False)[["wrong", "slices"]].sum()
    finished = np.array([launch.finished for launch in launches], dtype=bool)
    surveyed = surveyed.assign(
        erred=surveyed["wrong"] > 0,
        timed=surveyed["slices"] > 0,
        whole=finished[surveyed["launch"]],
    )
    ranked = surveyed.sort_values(["erred", "timed", "whole", "launch"])
    chosen = ranked.drop_duplicates(["host", "cpu"], keep="last")[["host", "cpu", "launch"]]
    return among(series, chosen)


def _injections(launches: list[Launch]) -> Iterator[str]:
    """A remark for the reader. No verdict depends on it."""
    for launch in launches:
        if faults := entries(launch.manifest, "injected"):
            parts = ([fault[key] for key in _FAULT if key in fault] for fault in faults)
            listed = ", ".join(":".join(map(str, part)) for part in parts)
            yield f"{launch.name} is a test of the detector, with injected faults: {listed}"


def unlike_launches(launches: list[Launch]) -> Iterator[str]:
    """Remarks on what, beside the hardware, may make these launches' speeds differ."""
    for key in ("commit", "compiler", "flags", "governor", "seed"):
        if len({str(launch.manifest.get(key)) for launch in launches}) > 1:
            yield f"The launches differ in their {key}, which can change their speed"


def _shorten(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    columns = [column for column in ("host", "other_host") if column in table]
    return table.assign(**{c: table[c].map(lambda host: names.get(host, host)) for c in columns})


def _tell_generations_apart(series: pd.DataFrame, launches: list[Launch]) -> None:
    """Where one model name covers several generations, each is a model with peers of its own."""
    known = {
        (number, rank.get("rank")): f" ({rank['cpu_generation']})"
        for number, launch in enumerate(launches)
        for rank in entries(launch.manifest, "ranks")
        if rank.get("cpu_generation")
    }
    places = zip(series["launch"], series["rank"], strict=True)
    generation = pd.Series([known.get(place) for place in places], series.index, dtype=object)
    mixed = generation.groupby(series["cpu_model"]).transform("nunique") > 1
    if mixed.any():
        series["cpu_model"] += generation.where(mixed).fillna("")


def _merge(launches: list[Launch], expected: list[str], gaps: list[str], repeats: bool) -> Survey:
    series = _read_all(launches, "cores.csv", _CORES, gaps)
    series = series.drop_duplicates(_SERIES, ignore_index=True)
    _tell_generations_apart(series, launches)
    inputs = [f"{one.manifest.get('version')} {one.manifest.get('seed')}" for one in launches]
    series["inputs"] = np.array(inputs, dtype=object)[series["launch"]]
    slices = _attach_slices(series, _read_all(launches, "slices.csv", _SLICES, gaps))
    _attach_alone(series, _read_all(launches, "alone.csv", _ALONE, gaps))
    replays = _read_all(launches, "wrong.csv", _WRONG, gaps)
    # A saved wrong result counts even if the slices that counted it are lost.
    series["wrong"] = np.maximum(series["wrong"], among(series, replays[_SERIES]))
    keep = _current(series, launches) | repeats
    in_use = set(series["launch"][keep])
    replaced = set(series["launch"]) - in_use
    notes = [*_injections(launches), *unlike_launches([launches[number] for number in in_use])]
    if not keep.all():
        notes.append(
            "Some cores were surveyed more than once. The latest whole survey of each counts, "
            "but a wrong result is never forgotten"
        )
    series = series[keep].reset_index(drop=True)
    series["core"] = series.groupby(["launch", "rank"]).ngroup()
    ranks = [rank for launch in launches for rank in entries(launch.manifest, "ranks")]
    in_slurm = {str(rank["slurm_node"]) for rank in ranks if rank.get("slurm_node")}
    started = {str(host) for rank in ranks if (host := rank.get("slurm_node") or rank.get("host"))}
    names = hostlist.slurm_names(started | set(series["host"])) | {name: name for name in in_slurm}
    # A launch that died before any report is made up for once its hosts have reported.
    lacking = {names[host] for host in started - set(series["host"])}
    for number, launch in enumerate(launches):
        if not launch.finished and number not in replaced:
            remarks = gaps if number in in_use else notes
            remarks.append(f"{launch.name} did not finish: {launch.failure}")
    links = _read_all(launches, "links.csv", _LINKS, gaps)
    return Survey(
        launches,
        _shorten(series, names),
        {name: matrix[keep] for name, matrix in slices.items()},
        _shorten(links, names),
        _shorten(replays, names),
        sorted({*expected, *lacking}),
        gaps,
        notes,
    )


def read_survey(*paths: str | os.PathLike[str], repeats: bool = False) -> Survey:
    """Every survey below the paths, as one. With `repeats`, a core counts once per launch."""
    gaps: list[str] = []
    launches, expected = [], []
    for folder, files in _folders([Path(path).expanduser() for path in paths], gaps):
        if EXPECTED in files:
            try:
                expected += hostlist.expand(decode((folder / EXPECTED).read_bytes()))
            except InputError as error:
                raise InputError(f"{folder / EXPECTED}: {error}") from None
        if launch := _open_launch(folder, files, gaps):
            launches.append(launch)
    launches.sort(key=lambda launch: str(launch.manifest.get("started")))
    survey = _merge(launches, expected, gaps, repeats)
    if survey.series.empty and not survey.expected:
        where = ", ".join(map(str, paths))
        none = f"no survey below {where}. Take one with `mpirun parexp-mpi nodes --out DIR`"
        raise InputError(gaps[0] if gaps else none)
    return survey
