"""One row of statistics per contender, with its speedups over both baselines."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from parexp.records import PathLike, Run, read_run
from parexp.records.columns import CONTENDER
from parexp.records.manifest import entries
from parexp.records.work import FORMS, Row, is_replanned
from parexp.stats.contender import KEY, METHOD, PROBLEM, case_bits, method_label
from parexp.stats.intervals import Estimate, interval_columns, quotient, time_interval
from parexp.stats.samples import Series, split_contenders

_PLAN_KEY = tuple(name for name in CONTENDER if name not in ("processors", "density"))
_PLANNED = ("phi", "digit_density", "paper_ranks", "best_ranks", "predicted_seconds")
_TABLE = ("table_seconds", "table_bytes", "repaid_after")
# Each ratio's column, and the column with the index of the row that it is taken against.
_RATIOS = {"speedup": "baseline_row", "library_speedup": "library_row", "chain_share": "chain_row"}
NO_ROW = -1

COLUMNS = (
    *(*KEY, "processors", "bits", "method", "role", "version", "chosen", "samples", "launches"),
    *(*interval_columns("median"), "min", "mean", "std", "p99", "latency", "throughput"),
    *("baseline", *interval_columns("speedup")),
    *("library", "library_version", *interval_columns("library_speedup")),
    *interval_columns("chain_share"),
    *("efficiency", "karp_flatt", "processors_time2", "model_speedup", *_PLANNED, *_TABLE),
)
# `row` is a row's own index, and `offered` its ranks times its threads.
_INTERNAL = ("row", *_RATIOS.values(), "offered", "part_ends")


def estimate_of(row: "Row | pd.Series[Any]", column: str) -> Estimate:
    """A summary row's value with its interval, such as its `median` or `speedup`."""
    return Estimate(*(float(row[name]) for name in interval_columns(column)))


def derived_from(speedup: float, used: float) -> Row:
    """A speedup's efficiency, and the serial fraction that would explain it under Amdahl's law."""
    serial = (1 / speedup - 1 / used) / (1 - 1 / used) if used > 1 else math.nan
    return {"efficiency": speedup / used, "karp_flatt": serial}


def _real(value: object) -> float:
    return float(value) if isinstance(value, int | float) else math.nan


def _part_ends(plan: Row) -> list[float]:
    ends = plan.get("cuts")
    return ends if isinstance(ends, list) and all(_real(end) >= 0 for end in ends) else []


def _plans(run: Run) -> dict[tuple[str, ...], Row]:
    """The plans of all manifests by machine, simulation, density and contender."""
    found: dict[tuple[str, ...], Row] = {}
    for launch in run.launches:
        # Each launch measures the costs anew, so a prediction is only compared with its own.
        predicted: dict[tuple[str, ...], float] = {}
        for plan in entries(launch.manifest, "plans"):
            # A plan lists where every part ends; a sample has only the user's own inner cuts.
            inner = "_".join(map(str, _part_ends(plan)[:-1]))
            named = plan | {"cuts": inner if plan.get("schedule") == "cuts" else "none"}
            named["case"] = run.cases.name(launch.name, str(plan.get("case")))
            named |= {switch: int(plan.get(switch) is True) for switch in ("fixed_base", *FORMS)}
            key = _plan_key(named, run.machines[launch.name], launch.simulated)
            predicted[key] = _real(plan.get("predicted_seconds"))
            if key not in found or plan.get("chosen"):
                found[key] = plan | {"predicted_in_launch": predicted}
    return found


def _authors(run: Run) -> dict[tuple[str, str], Row]:
    """The role and version of each library and each user's contender, by machine and name."""
    return {
        (run.machines[launch.name], str(code.get("name"))): {
            "role": role,
            "version": str(code.get("version") or ""),
        }
        for launch in run.launches
        for key, role in (("peers", "library"), ("contenders", "contender"))
        for code in entries(launch.manifest, key)
    }


def _plan_key(row: Row, machine: str, simulated: bool) -> tuple[str, ...]:
    axes = (str(row.get(name, CONTENDER[name].default)) for name in _PLAN_KEY)
    return (machine, str(simulated), f"{_real(row.get('density', 0)):.4f}", *axes)


def _describe(row: Row, series: Series, plan: Row) -> None:
    """Add what follows from one contender's own times and plan."""
    times = series.values
    row |= time_interval(times, series.launches).as_columns("median")
    # A threaded kernel's own model is of one multiplication, and says nothing of a whole request.
    counted = row["workload"] == "modmul" and isinstance(plan.get("model"), dict)
    model = plan["model"] if counted else {}
    row.update(
        {name: _real(plan.get(name)) for name in (*_PLANNED, *_TABLE)},
        bits=case_bits(row["case"], row["exponent_bits"]),
        method=method_label(row),
        role="parexp" if row["implementation"] == "parexp" else "library",
        version="",
        offered=row["ranks"] * row["threads"],
        chosen=bool(plan.get("chosen")),
        part_ends=_part_ends(plan),
        samples=len(times),
        launches=1 + int(np.count_nonzero(np.diff(series.launches))),
        min=times.min(),
        mean=times.mean(),
        std=times.std(ddof=1) if len(times) > 1 else math.nan,
        p99=np.quantile(times, 0.99),
        throughput=1 / row["median"],
        processors_time2=row["processors"] * row["median"] ** 2,
        model_speedup=_real(model.get("serial")) / (_real(model.get("path")) or math.nan),
    )


def _reading_order(row: Row) -> tuple[Any, ...]:
    """Cases by size; within one, libraries, users' code, chains, then methods by rank count."""
    role = (row["role"] == "parexp", row["role"] == "contender", row["schedule"] != "chain")
    problem = [row[name] for name in ("machine", "timing", "workload", "bits", *PROBLEM[2:])]
    method = [row[name] for name in ("kernel", "coords", "formulas", "recoding")]
    size = (row["schedule"] != "serial", row["schedule"], row["ranks"], row["threads"])
    return (*problem, *role, *method, *size, row["method"], row["nodes"])


def _matching(row: Row, among: list[Row], *axes: str) -> list[Row]:
    return [other for other in among if all(other[axis] == row[axis] for axis in axes)]


def _baselines(row: Row, serial: list[Row]) -> list[Row]:
    """The papers' baselines for a row, the best match first.

    The table that `parexp-mpi bench` prints has the same rules for baselines, chains and libraries.
    """
    if is_replanned(row):
        return serial
    like = _matching(row, serial, "recoding", "coords", "formulas")
    if row["workload"] == "modmul":
        return like
    if same_kernel := _matching(row, like, "kernel"):
        return _matching(row, same_kernel, "window") + same_kernel
    return like if row["threads"] > 1 else []


def _split_baselines(row: Row, contenders: list[Row]) -> list[Row]:
    """A user's split is compared with itself on one rank, and if possible on one thread."""
    own = _matching(row, contenders, "implementation", *METHOD)
    return sorted((one for one in own if one["ranks"] == 1), key=lambda one: one["threads"] > 1)


def _chains(row: Row, chains: list[Row]) -> list[Row]:
    like = _matching(row, chains, "kernel", "coords", "formulas")
    like = [chain for chain in like if (chain["recoding"] == "glv") == (row["recoding"] == "glv")]
    return _matching(row, like, "threads", "arity") + like


def _libraries(row: Row, libraries: list[Row]) -> list[Row]:
    """Those that were given no more ranks or threads than the row."""
    return [other for other in libraries if all(other[n] <= row[n] for n in ("ranks", "threads"))]


class Summary:
    """The statistics of a run. `table` has one row per contender; times are in seconds."""

    def __init__(self, run: Run) -> None:
        self.run = run
        plans, authors, contenders = _plans(run), _authors(run), split_contenders(run.samples)
        for row, series in contenders:
            key = _plan_key(row, row["machine"], row["timing"] == "simulated")
            _describe(row, series, plan := plans.get(key, {}))
            row.update(plan_key=key, predicted_in_launch=plan.get("predicted_in_launch", {}))
            row.update(authors.get((row["machine"], row["implementation"]), {}))
        contenders.sort(key=lambda contender: _reading_order(contender[0]))
        self.rows = [row | {"row": index} for index, (row, _) in enumerate(contenders)]
        self.series = [series for _, series in contenders]
        problems: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row["median"]):
            problems[tuple(row[name] for name in PROBLEM)].append(row)
        for members in problems.values():
            self._relate(members)
        table = pd.DataFrame(self.rows, columns=[*COLUMNS, *_INTERNAL])
        # pandas cuts a table far more quickly if its text columns are one block of objects.
        text = table.select_dtypes(exclude=["number", "bool"])
        self.table = table.astype(dict.fromkeys(text, object)).copy()

    def speedup(self, row: int, over: int) -> Estimate:
        """How many times faster one row of the table is than another, paired within rounds."""
        return self.series[over].over(self.series[row]).estimate()

    def ratio(self, row: int, over: int) -> tuple[Estimate, bool]:
        """As `speedup`, or from the medians if the rows shared no round; and whether they did."""
        if row == over:
            return Estimate(1, 1, 1), True
        if not math.isnan((paired := self.speedup(row, over)).value):
            return paired, True
        return quotient(*(estimate_of(self.rows[i], "median") for i in (over, row))), False

    def first_paired(self, row: Row, candidates: Iterable[Row]) -> tuple[Row, Estimate]:
        """The first candidate that shared rounds with a row, or {}; and the speedup over it."""
        # One rank is never oversubscribed, so an oversubscribed row's baseline may be measured.
        allowed = [row["timing"], *["measured"] * (row["timing"] == "oversubscribed")]
        for other in candidates:
            if other["timing"] in allowed:
                estimate = self.speedup(row["row"], other["row"])
                if not math.isnan(estimate.value):
                    return other, estimate
        return {}, Estimate(math.nan)

    def named_in(self, pointers: Iterable[int]) -> pd.DataFrame:
        """The rows that a column such as `baseline_row` points to."""
        return self.table.loc[sorted(set(pointers) - {NO_ROW})]

    def _relate(self, members: list[Row]) -> None:
        """Add the ratios between the contenders of one problem, which come fastest first."""
        roles: dict[str, list[Row]] = defaultdict(list)
        for row in members:
            if row["role"] != "parexp":
                roles[row["role"]].append(row)
            elif row["schedule"] == "chain" or row["offered"] == 1:
                roles[row["schedule"]].append(row)
        for row in members:
            ours = row["role"] == "parexp" and row["schedule"] != "chain"
            split = row["schedule"] == "split"
            alone = (
                _split_baselines(row, roles["contender"])
                if split
                else _baselines(row, roles["serial"] * ours)
            )
            baseline = self._compare(row, "speedup", alone)
            library = self._compare(row, "library_speedup", _libraries(row, roles["library"]))
            self._compare(row, "chain_share", _chains(row, roles["chain"] * (ours or split)))
            row.update(
                baseline=baseline.get("method", ""),
                library=library.get("method", ""),
                library_version=library.get("version", ""),
                **derived_from(row["speedup"], row["processors"]),
            )
            if math.isnan(row["model_speedup"]) and baseline and row["predicted_seconds"] > 0:
                predicted = row["predicted_in_launch"]
                serial = predicted.get(baseline["plan_key"], baseline["predicted_seconds"])
                row["model_speedup"] = serial / row["predicted_seconds"]

    def _compare(self, row: Row, column: str, candidates: list[Row]) -> Row:
        """Fill one of a row's ratios, and return the row that it is taken against."""
        other, estimate = self.first_paired(row, candidates)
        row |= estimate.as_columns(column) | {_RATIOS[column]: other.get("row", NO_ROW)}
        return other

    @property
    def public(self) -> pd.DataFrame:
        """The table without the columns that only figures need."""
        return self.table[list(COLUMNS)]


def summarize(path: PathLike) -> Summary:
    """The statistics of every launch below a path."""
    return Summary(read_run(path))
