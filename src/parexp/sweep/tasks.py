"""A sweep as tasks. A task is one launch of one case, so it has one row of rounds to resume."""

import hashlib
import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from parexp.errors import InputError
from parexp.sweep import values
from parexp.sweep.machine import offer
from parexp.sweep.remainder import Remainder
from parexp.sweep.spec import PER_RANK, Experiment, most

MAX_TASKS = 20000
MAX_NAME_LENGTH = 255
# The keys that reach `bench` as flags of the same name, in the order of its arguments:
# - each value of a CASE key has tasks of its own, whose folders it names;
# - the values of a METHOD or RIVAL key share a task, because ratios are taken within a round;
# - a PLAIN key has one value.
# A value of true is a flag without a value.
CASE, METHOD, RIVAL, PLAIN = range(4)
_FLAGS = {
    **dict.fromkeys(("bits", "curve", "exponent_bits", "density", "batch", "moduli"), CASE),
    **dict.fromkeys(("fixed_base", "terms", "primes", "bases", "exponent", "disable"), CASE),
    **dict.fromkeys(("subgroup", "prepared", "local", "cuts"), CASE),
    **dict.fromkeys(("schedule", "recoding", "kernel", "coords"), METHOD),
    **dict.fromkeys(("window", "arity", "formulas"), METHOD),
    **dict.fromkeys(("contender", "against", "libraries"), RIVAL),
    **dict.fromkeys(("trace", "hex"), PLAIN),
}


def _keys(experiment: Experiment, *kinds: int) -> dict[str, Any]:
    """Those of these kinds that are set."""
    listed = {key: getattr(experiment, key) for key in _FLAGS if _FLAGS[key] in kinds}
    return {key: value for key, value in listed.items() if value}


@dataclass(frozen=True, order=True)
class Shape:
    """What a launch occupies. With 0 nodes, the launcher takes as few as hold it."""

    nodes: int
    ranks: int
    threads: int

    @property
    def cores(self) -> int:
        return self.ranks * self.threads

    def __str__(self) -> str:
        nodes = f" on {self.nodes} node(s)" if self.nodes else ""
        return f"{self.ranks} rank(s) × {self.threads} thread(s){nodes}"


@dataclass(frozen=True)
class Task:
    """`name` is the task's folder within the sweep's; `arguments` lack --out and the budget.

    `left` is filled in when the task is about to run.
    """

    name: str
    shape: Shape
    arguments: tuple[str, ...]
    rounds: int
    seconds: float
    estimate: float
    left: Remainder = Remainder()  # noqa: RUF009 (it is frozen)


def _estimate(experiment: Experiment, point: dict[str, Any], processors: int) -> float:
    """Roughly how many seconds a task takes, from the papers' method at 1 ms for 1024 bits."""
    start_up = 1
    if not experiment.rounds:
        return start_up + experiment.seconds
    request = 1e-3
    if experiment.workload == "modexp":
        length = point.get("exponent_bits", point["bits"])
        request *= (point["bits"] / 1024) ** 1.7 * length / 1024
    request *= point.get("terms", 1) / 16 if point.get("terms", 1) > 16 else 1
    lists = _keys(experiment, METHOD).values()
    methods = math.prod(8 if "all" in names else len(names) for names in lists)
    baselines = 4
    samples = experiment.rounds * (methods * processors + baselines)
    return float(start_up + samples * point.get("batch", 1) * max(request, 1e-4))


def _points(experiment: Experiment) -> Iterator[dict[str, Any]]:
    """Every combination of the keys that get launches of their own."""
    given = _keys(experiment, CASE) | ({"nodes": experiment.nodes} if experiment.nodes else {})
    given |= {"on": ("ranks", "threads")} if experiment.ranks_or_threads else {}
    workload = offer("workload")[experiment.workload]
    usual = workload["usual_cases"].split(",")
    cases = {"curve": usual} if workload["on_curves"] else {"bits": [int(size) for size in usual]}
    axes: dict[str, Any] = cases | given
    if experiment.launches > 1:
        axes = {"launch": range(1, experiment.launches + 1)} | axes
    for combination in itertools.product(*axes.values()):
        yield dict(zip(axes, combination, strict=True))


def _processors(
    experiment: Experiment, point: dict[str, Any], cores: Callable[[int], int]
) -> tuple[tuple[int, ...], tuple[int, ...], Shape]:
    """The rank and thread counts. `cores` is asked only if needed, as it may have to run sinfo."""
    nodes, parts = point.get("nodes", 0), len(point.get("cuts", ())) + 1
    per_node = cores(1) if values.CORES in experiment.threads.lower() else 1
    threads = values.counts(experiment.threads, most("threads"), per_node)
    # The user's cuts need a rank for each part, unless one rank has a thread for each.
    least = 1 if threads[0] >= parts else parts
    usual = str(least) if parts > 1 or experiment.workload == "modmul" else "1..cores:x2"
    wanted = str(point.get("ranks") or experiment.ranks or usual)
    available = cores(nodes) if values.CORES in wanted.lower() else 1
    available = available if experiment.ranks else max(1, available // threads[-1])
    ranks = values.counts(wanted, most("ranks"), available)
    launched = least if ranks[-1] == 1 else max(ranks[-1], parts)
    return ranks, threads, Shape(nodes, launched, threads[-1])


def _faults(point: dict[str, Any], shape: Shape) -> Iterator[str]:
    """The limits that hold between keys, or that `per_rank` may have crossed."""
    # Only the engine knows the length of a curve's scalars, and its launch checks those.
    length = point.get("exponent_bits", point.get("bits", math.inf))
    if max(point.get("cuts", [0])) >= length:
        yield (
            f"cuts: {point['cuts'][-1]} is out of range for an exponent of {length} bits. "
            "Give only the inner cuts, below that"
        )
    sizes = {key: (point.get(key, 1), most(key)) for key in PER_RANK}
    sizes["batch × terms"] = (point.get("batch", 1) * point.get("terms", 1), most("terms"))
    for key, (size, limit) in sizes.items():
        if size > limit:
            yield f"{key} reaches {size}. Keep it within {limit}"
    if primes := point.get("primes"):
        low, high = (primes * bits for bits in offer("limits")["bits_per_prime"])
        if not low <= point["bits"] <= high:
            yield f"{primes} primes need bits from {low} to {high}, not {point['bits']}"
    if shape.nodes > shape.ranks:
        yield f"{shape.ranks} rank(s) cannot fill {shape.nodes} nodes. Raise ranks or lower nodes"


def _grown(
    experiment: Experiment, point: dict[str, Any], cores: Callable[[int], int]
) -> list[dict[str, Any]]:
    """For weak scaling, a point for each rank count, with that many times the work."""
    if not (key := experiment.per_rank):
        return [point]
    counts = _processors(experiment, point, cores)[0]
    return [point | {key: point[key] * ranks, "ranks": ranks} for ranks in counts]


def _folder_name(text: str) -> str:
    """Many cuts would make a name longer than a file system takes, so its end becomes a digest."""
    name = re.sub("[/:,]", "-", text)
    if len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name[:100]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _word(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)


def _arguments(flags: dict[str, Any]) -> Iterator[str]:
    """Those without a value come last."""
    for key, value in sorted(flags.items(), key=lambda flag: flag[1] is True):
        if value is not False:
            yield from ("--" + key.replace("_", "-"), *[_word(value)] * (value is not True))


def _task(experiment: Experiment, point: dict[str, Any], cores: Callable[[int], int]) -> Task:
    if counts := _word(experiment.ranks_or_threads):
        experiment = experiment.model_copy(update={"ranks": "1", point["on"]: counts})
    ranks, threads, shape = _processors(experiment, point, cores)
    for fault in _faults(point, shape):
        raise InputError(f"experiment {experiment.name}: {fault}")
    flags = {key: value for key, value in point.items() if key not in ("nodes", "launch", "on")}
    flags |= _keys(experiment, METHOD, RIVAL, PLAIN) | {"ranks": ranks, "threads": threads}
    flags["seed"] = experiment.seed + point.get("launch", 1) - 1
    flags["precision"] = not experiment.rounds and f"{experiment.precision:.9f}".rstrip("0")
    flags |= experiment.table_options if point.get("fixed_base") else {}
    parts = (f"{key}-{_word(value)}".replace("_jobs/", "") for key, value in point.items())
    return Task(
        name=f"{experiment.name}/{_folder_name('_'.join(parts))}",
        shape=shape,
        arguments=("bench", experiment.workload, *_arguments(flags)),
        rounds=experiment.rounds,
        seconds=experiment.seconds,
        estimate=_estimate(experiment, point, len(ranks) * len(threads)),
    )


def expand(experiments: list[Experiment], cores: Callable[[int], int]) -> list[Task]:
    """The tasks in running order. `cores(nodes)` is what the word `cores` stands for."""
    points = (
        (experiment, grown)
        for experiment in experiments
        for point in _points(experiment)
        for grown in _grown(experiment, point, cores)
    )
    wanted = list(itertools.islice(points, MAX_TASKS + 1))
    if len(wanted) > MAX_TASKS:
        raise InputError(f"the sweep has more than {MAX_TASKS} launches. Split it into several")
    return [_task(experiment, point, cores) for experiment, point in wanted]
