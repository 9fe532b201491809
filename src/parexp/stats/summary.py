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
from parexp.stats.contender import (
    ADDED,
    KEY,
    PLAIN,
    PROBLEM,
    Row,
    Series,
    case_bits,
    has_free_method,
    method_label,
    split_contenders,
)
from parexp.stats.intervals import Estimate, time_interval

_PLAN_KEY = tuple(name for name in CONTENDER if name not in ("processors", "density"))
_PLANNED = ("phi", "digit_density", "paper_ranks", "best_ranks", "predicted_seconds")
_TABLE = ("table_seconds", "table_bytes", "repaid_after")
# Each ratio's column, and the column with the index of the row that it is taken against.
_RATIOS = {"speedup": "baseline_row", "library_speedup": "library_row", "chain_share": "chain_row"}
NO_ROW = -1

COLUMNS = (
    *(name for name in KEY if name not in ADDED),
    *("processors", "bits", "method", "chosen", "samples", "launches"),
    *("median", "median_low", "median_high", "min", "mean", "std", "p99", "latency", "throughput"),
    *("baseline", "speedup", "speedup_low", "speedup_high"),
    *("library", "library_speedup", "library_speedup_low", "library_speedup_high"),
    *("chain_share", "chain_share_low", "chain_share_high"),
    *("efficiency", "karp_flatt", "processors_time2", "model_speedup", *_PLANNED),
    *("moduli", "role", "version", "library_version", "cuts", *PLAIN, *_TABLE),
)
INTERNAL = (*_RATIOS.values(), "part_ends")


def estimate_of(row: "Row | pd.Series[Any]", column: str) -> Estimate:
    """A summary row's value with its interval, such as its `median` or `speedup`."""
    return Estimate(*(float(row[column + end]) for end in ("", "_low", "_high")))


def _put(row: Row, column: str, estimate: Estimate) -> None:
    row[column], row[f"{column}_low"], row[f"{column}_high"] = estimate


def _real(value: object) -> float:
    return float(value) if isinstance(value, int | float) else math.nan


def _part_ends(plan: Row) -> list[Any]:
    return plan["cuts"] if isinstance(plan.get("cuts"), list) else []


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
            named["fixed_base"] = int(plan.get("fixed_base") is True)
            key = _plan_key(
                named, run.machines[launch.name], bool(launch.manifest.get("simulated"))
            )
            predicted[key] = _real(plan.get("predicted_seconds"))
            if key not in found or plan.get("chosen"):
                found[key] = plan | {"predicted_in_launch": predicted}
    return found


def _peers(run: Run) -> dict[tuple[str, str], Row]:
    """The role and version of each library and each user's contender, by machine and name."""
    return {
        (run.machines[launch.name], str(peer.get("name"))): {
            "role": role,
            "version": str(peer.get("version") or ""),
        }
        for launch in run.launches
        for key, role in (("peers", "library"), ("contenders", "contender"))
        for peer in entries(launch.manifest, key)
    }


def _identify(row: Row, peers: dict[tuple[str, str], Row]) -> None:
    """Add whose code a row is: parexp's, a library's or a user's."""
    unlisted = {"role": "parexp" if row["implementation"] == "parexp" else "library", "version": ""}
    row.update(peers.get((row["machine"], row["implementation"]), unlisted))


def _plan_key(row: Row, machine: str, simulated: bool) -> tuple[str, ...]:
    axes = (str(row.get(name, CONTENDER[name].default)) for name in _PLAN_KEY)
    return (machine, str(simulated), f"{_real(row.get('density', 0)):.4f}", *axes)


def _describe(row: Row, series: Series, plan: Row) -> None:
    """Add what follows from one contender's own times and plan."""
    times = series.values
    _put(row, "median", time_interval(times, series.launches))
    # A threaded kernel's own model is of one product, and says nothing of a whole request.
    counted = row["workload"] == "modmul" and isinstance(plan.get("model"), dict)
    model = plan["model"] if counted else {}
    row.update(
        {name: _real(plan.get(name)) for name in (*_PLANNED, *_TABLE)},
        bits=case_bits(row["case"], row["exponent_bits"]),
        method=method_label(row),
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


class Summary:
    """The statistics of a run. `table` has one row per contender; times are in seconds."""

    def __init__(self, run: Run) -> None:
        self.run = run
        plans, peers, contenders = _plans(run), _peers(run), split_contenders(run.samples)
        for row, series in contenders:
            key = _plan_key(row, row["machine"], row["timing"] == "simulated")
            _describe(row, series, plan := plans.get(key, {}))
            row.update(plan_key=key, predicted_in_launch=plan.get("predicted_in_launch", {}))
            _identify(row, peers)
        contenders.sort(key=lambda contender: _reading_order(contender[0]))
        self._rows = [row for row, _ in contenders]
        self.series = [series for _, series in contenders]
        problems: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for index, row in enumerate(self._rows):
            problems[tuple(row[name] for name in PROBLEM)].append(index)
        for members in problems.values():
            self._relate(members)
        table = pd.DataFrame(self._rows, columns=[*COLUMNS, *INTERNAL])
        # pandas cuts a table far more quickly if its text columns are one block of objects.
        text = table.select_dtypes(exclude=["number", "bool"])
        self.table = table.astype(dict.fromkeys(text, object)).copy()

    def speedup(self, row: int, over: int) -> Estimate:
        """How many times faster one row of the table is than another, paired within rounds."""
        return self.series[over].over(self.series[row]).estimate()

    def _first_paired(self, index: int, candidates: Iterable[int]) -> tuple[int, Estimate]:
        """The first candidate that shared rounds with a row, and the row's speedup over it."""
        timing = self._rows[index]["timing"]
        # One rank is never oversubscribed, so an oversubscribed row's baseline may be measured.
        allowed = (timing, "measured") if timing == "oversubscribed" else (timing,)
        for other in candidates:
            if self._rows[other]["timing"] in allowed:
                estimate = self.speedup(index, other)
                if not math.isnan(estimate.value):
                    return other, estimate
        return NO_ROW, Estimate(math.nan)

    def _matching(self, row: Row, among: list[int], *axes: str) -> list[int]:
        return [i for i in among if all(self._rows[i][axis] == row[axis] for axis in axes)]

    def _baselines(self, row: Row, serial: list[int]) -> list[int]:
        """The papers' baselines for a row, the best match first.

        The engine's bench/table.c has the same rules for baselines, chains and libraries.
        """
        if has_free_method(row):
            return serial
        like = self._matching(row, serial, "recoding", "coords", "formulas")
        if row["workload"] == "modmul":
            return like
        same_kernel = self._matching(row, like, "kernel")
        if not same_kernel:
            return like if row["threads"] > 1 else []
        return self._matching(row, same_kernel, "window") + same_kernel

    def _chains(self, row: Row, chains: list[int]) -> list[int]:
        like = self._matching(row, chains, "kernel", "coords", "formulas")
        like = [
            i for i in like if (self._rows[i]["recoding"] == "glv") == (row["recoding"] == "glv")
        ]
        return self._matching(row, like, "threads", "arity") + like

    def _libraries(self, row: Row, libraries: list[int]) -> list[int]:
        """Those that were given no more ranks or threads than the row."""
        return [
            i for i in libraries if all(self._rows[i][n] <= row[n] for n in ("ranks", "threads"))
        ]

    def _relate(self, members: list[int]) -> None:
        """Add the ratios between the contenders of one problem."""
        roles: dict[str, list[int]] = defaultdict(list)
        for index in sorted(members, key=lambda index: self._rows[index]["median"]):
            row = self._rows[index]
            if row["role"] != "parexp":
                roles[row["role"]].append(index)
            elif row["schedule"] == "chain" or row["ranks"] == row["threads"] == 1:
                roles[row["schedule"]].append(index)
        for index in members:
            row = self._rows[index]
            ours = row["implementation"] == "parexp" and row["schedule"] != "chain"
            candidates = {
                "speedup": self._baselines(row, roles["serial"]) if ours else [],
                "library_speedup": self._libraries(row, roles["library"]),
                "chain_share": self._chains(row, roles["chain"]) if ours else [],
            }
            for column, pointer in _RATIOS.items():
                row[pointer], estimate = self._first_paired(index, candidates[column])
                _put(row, column, estimate)
            self._derive(row)

    def _derive(self, row: Row) -> None:
        for name in ("baseline", "library"):
            other = row[f"{name}_row"]
            row[name] = "" if other == NO_ROW else self._rows[other]["method"]
        library = row["library_row"]
        row["library_version"] = "" if library == NO_ROW else self._rows[library]["version"]
        speedup, processors = row["speedup"], row["processors"]
        row["efficiency"] = speedup / processors
        row["karp_flatt"] = karp_flatt(speedup, processors)
        if math.isnan(row["model_speedup"]) and row["baseline"] and row["predicted_seconds"] > 0:
            base = self._rows[row["baseline_row"]]
            serial = row["predicted_in_launch"].get(base["plan_key"], base["predicted_seconds"])
            row["model_speedup"] = serial / row["predicted_seconds"]

    @property
    def public(self) -> pd.DataFrame:
        """The table without the columns that only figures need."""
        return self.table[list(COLUMNS)]


def karp_flatt(speedup: float, processors: int) -> float:
    """The serial fraction that would explain a speedup under Amdahl's law."""
    return (1 / speedup - 1 / processors) / (1 - 1 / processors) if processors > 1 else math.nan


def summarize(path: PathLike) -> Summary:
    """The statistics of every launch below a path."""
    return Summary(read_run(path))
