"""Sweep files: one flat experiment, or shared keys and several [[experiment]] tables."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from parexp import paths
from parexp.errors import InputError
from parexp.sweep import values
from parexp.sweep.machine import offer
from parexp.sweep.settings import Origin, Settings, normal_keys, read_table, suggestion, validated
from parexp.sweep.site import Site, Switch, Text, whole

# The keys whose value can be given per rank, for weak scaling.
PER_RANK = ("terms", "batch", "exponent_bits")


def most(key: str) -> int:
    """The engine's upper limit of a key."""
    return int(offer("limits")[key][1])


def _within(read: Callable[[object, Any, Any], object], key: str | None = None) -> BeforeValidator:
    """Reads a value within the engine's limits for its own key, or for `key`."""
    return BeforeValidator(
        lambda value, info: read(value, *offer("limits")[key or info.field_name])
    )


def _counts(value: object, _low: int, high: int) -> str:
    """Checks a list that may say `cores`, which only the launcher can turn into a number."""
    values.counts(value, high, cores=1)
    return ",".join(values.items(value))


def _or_auto(value: object, low: int, high: int) -> list[str]:
    words = [word.lower() for word in values.items(value)]
    given = [word for word in words if word != "auto"]
    numbers = values.integers(given, low, high) if given else ()
    return ["auto"] * ("auto" in words) + [str(number) for number in numbers]


def _name(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", str(value)):
        raise ValueError(f"{str(value)[:80]!r} cannot name a folder. Use A to Z, digits, - and _")
    return str(value)


def _each(read: Callable[[str], object]) -> BeforeValidator:
    """Reads a list word by word, and keeps each result once."""
    return BeforeValidator(lambda value: list(dict.fromkeys(map(read, values.items(value)))))


def _some_of(*valid: str) -> BeforeValidator:
    return _each(lambda word: values.choice(word, valid))


def _formulas(value: object) -> list[str]:
    valid = ("tuned", "generic", "auto", "all")
    words = [values.choice(word, valid).replace("auto", "tuned") for word in values.items(value)]
    return ["tuned", "generic"] if "all" in words else words


def _exponent(word: str) -> str:
    is_named = word.lower() in ("random", "private")
    return word.lower() if is_named else str(values.integer(word.lower(), 1, 2**63 - 1))


def _builds(value: object) -> list[str]:
    """One may come twice: a build that races itself shows the noise."""
    return [word for part in values.listed(value) or [""] for word in values.items(part)]


def _switches(value: object) -> list[bool]:
    return sorted({values.boolean(word) for word in values.items(value)})


def _per_rank(value: object) -> str:
    return values.choice(str(value).replace("-", "_"), PER_RANK)


Names = Annotated[tuple[str, ...], BeforeValidator(values.items)]
Offered = Annotated[
    str, BeforeValidator(lambda value, info: values.choice(value, offer(info.field_name)))
]
Integers = Annotated[tuple[int, ...], _within(values.integers)]
Sharing = Annotated[tuple[str, ...], _some_of("shared", "distinct")]


class Experiment(Settings):
    """A grid of cases and methods. An empty tuple leaves that flag to the engine."""

    workload: Offered
    name: Annotated[str, BeforeValidator(_name)] = ""
    title: Text = ""
    bits: Integers = ()
    curve: Names = ()
    curve_file: Names = ()
    schedule: Names = ()
    recoding: Names = ()
    kernel: Names = ()
    coords: Names = ()
    window: Annotated[tuple[str, ...], _within(_or_auto)] = ()
    arity: Annotated[tuple[str, ...], _within(_or_auto)] = ()
    formulas: Annotated[tuple[str, ...], BeforeValidator(_formulas)] = ()
    ranks: Annotated[str, _within(_counts)] = ""
    threads: Annotated[str, _within(_counts)] = "1"
    ranks_or_threads: Annotated[tuple[int, ...], _within(values.integers, "threads")] = ()
    nodes: Annotated[tuple[int, ...], _within(values.integers, "ranks")] = ()
    batch: Integers = ()
    moduli: Annotated[tuple[str, ...], _some_of("shared", "distinct", "special")] = ()
    fixed_base: Annotated[tuple[bool, ...], BeforeValidator(_switches)] = ()
    table_memory: Annotated[float | None, _within(values.real)] = None
    table: Offered = ""
    teeth: Annotated[int | None, _within(values.integer)] = None
    split: Offered = ""
    terms: Integers = ()
    prepared: Annotated[tuple[bool, ...], BeforeValidator(_switches)] = ()
    local: Annotated[tuple[bool, ...], BeforeValidator(_switches)] = ()
    primes: Integers = ()
    bases: Sharing = ()
    exponent: Annotated[tuple[str, ...], _each(_exponent)] = ()
    disable: Annotated[
        tuple[str, ...], _some_of("none", "adx", "clmul", "avx2", "ifma", "all")
    ] = ()
    subgroup: Annotated[tuple[str, ...], _some_of("any", "check", "assume")] = ()
    libraries: Names = ()
    against: Annotated[tuple[str, ...], BeforeValidator(_builds)] = ()
    per_rank: Annotated[str, BeforeValidator(_per_rank)] = ""
    contender: Names = ()
    exponent_bits: Integers = ()
    cuts: Annotated[tuple[tuple[int, ...], ...], _within(values.partitions)] = ()
    density: Annotated[tuple[str, ...], BeforeValidator(values.densities)] = ()
    seed: Annotated[int, whole(0, 2**63 - 1)] = 1
    launches: Annotated[int, whole(1, 1000)] = 1
    rounds: Annotated[int, _within(values.integer)] = 0
    seconds: Annotated[float, _within(values.real)] = 10
    precision: Annotated[float, _within(values.real)] = 0.01
    trace: Switch = False
    hex: Switch = False

    @model_validator(mode="after")
    def _fit_together(self) -> "Experiment":
        """Each message starts with the key at fault."""
        workload = offer("workload")[self.workload]
        of_curves = ["curve", "curve_file", "coords", "formulas", "subgroup"]
        foreign = ["bits", "primes", "exponent"] if workload["on_curves"] else of_curves
        if not workload["has_exponent"]:
            foreign += ["exponent_bits", "density", "cuts", "primes", "exponent"]
        for key in foreign:
            if getattr(self, key):
                raise ValueError(f"{key} does not apply to workload {self.workload}. Remove it")
        if "distinct" in self.moduli and self.workload != "modexp":
            raise ValueError(f"moduli can be distinct for modexp only, not for {self.workload}")
        if "special" in self.moduli and (workload["on_curves"] or self.primes):
            raise ValueError("moduli can be special for modexp and modmul only, without primes")
        if "cuts" in map(str.lower, self.schedule) and not self.cuts:
            raise ValueError(
                'schedule "cuts" needs the key cuts. Add a line like cuts = [600, 900]'
            )
        if self.ranks_or_threads and (self.ranks or self.threads != "1" or self.per_rank):
            raise ValueError("ranks_or_threads sets both. Remove ranks, threads and per_rank")
        if "private" in self.exponent and self.primes != (2,):
            raise ValueError('exponent "private" is an RSA key\'s. Add primes = 2')
        if set(self.exponent) - {"random"} and (self.exponent_bits or self.density):
            raise ValueError("exponent fixes the digits. Remove exponent_bits and density")
        if self.density and [word.lower() for word in self.recoding] not in (["binary"], ["naf"]):
            raise ValueError('density needs one recoding: set recoding to "binary" or "naf"')
        asked = {
            "fixed_base": any(self.fixed_base),
            "terms": max(self.terms, default=1) > 1 or self.per_rank == "terms",
            "primes": bool(self.primes),
            "moduli": "distinct" in self.moduli,
            "bases": "shared" in self.bases,
        }
        kinds = [key for key in asked if asked[key]]
        if len(kinds) > 1:
            raise ValueError(
                f"{kinds[0]} and {kinds[1]} are different kinds of work. Give each an "
                "[[experiment]] of its own"
            )
        if kinds and not workload["has_exponent"]:
            raise ValueError(f"{kinds[0]} does not apply to workload {self.workload}. Remove it")
        if self.table_options and not asked["fixed_base"]:
            key = next(iter(self.table_options))
            raise ValueError(f"{key} is for a fixed base. Add fixed_base = true")
        for key in ("prepared", "local"):
            if any(getattr(self, key)) and min(self.terms, default=1) == 1:
                raise ValueError(f"{key} is for many terms. Set terms to 2 or more")
        if self.per_rank and not getattr(self, self.per_rank):
            raise ValueError(f"per_rank names {self.per_rank}, so set that to one rank's share")
        if self.per_rank and self.cuts:
            raise ValueError("per_rank varies the rank count, which cuts fixes. Remove one of them")
        return self

    @property
    def table_options(self) -> dict[str, Any]:
        """Those of a fixed base's options that are set."""
        options = {key: getattr(self, key) for key in ("table_memory", "table", "teeth", "split")}
        return {key: value for key, value in options.items() if value not in (None, "")}

    def changed(self, **keys: object) -> "Experiment":
        """A checked copy with other values, given as in a sweep file. None removes a key."""
        table = _overridden(self.model_dump(exclude_defaults=True), keys)
        return validated(Experiment, table, Origin(f"experiment {self.name}"))


def _overridden(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    table = dict(shared)
    if own.get("seconds") or own.get("precision"):
        table.pop("rounds", None)
    return {key: value for key, value in (table | dict(own)).items() if value is not None}


@dataclass(frozen=True)
class Sweep:
    """Experiments with distinct names."""

    experiments: tuple[Experiment, ...]
    origin: Origin = Origin("the sweep")  # noqa: RUF009 (it is frozen)


def shipped_sweep(name: str) -> Path:
    """The file of a sweep that comes with parexp: `default`, or a paper's such as `lara`."""
    files = {file.stem: file for file in sorted((paths.jobs_dir() / "sweeps").glob("*.toml"))}
    if name not in files:
        raise InputError(f"there is no sweep file {name!r}. {suggestion(name, files)}")
    return files[name]


def load_sweep(source: str | Path | Mapping[str, Any]) -> Sweep:
    """Reads a sweep from a TOML file, or from a dict with the same keys."""
    table, origin = read_table(source, "the sweep")
    for key in table.keys() & {*Site.model_fields, "out"}:
        place = "on the command line" if key == "out" else "in a site file, given with --site"
        raise origin.error(key, f"{key} belongs {place}")
    shared = normal_keys(table, [*Experiment.model_fields, "experiment"], origin)
    tables = shared.pop("experiment", [{}])
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise origin.error("experiment", "start each experiment with the line [[experiment]]")
    starts = [n for n, line in enumerate(origin.text.split("\n"), 1) if line.strip()[:2] == "[["]
    experiments: dict[str, Experiment] = {}
    for index, own in enumerate(tables):
        here = replace(origin, first_line=starts[index]) if index < len(starts) else origin
        keys = _overridden(shared, normal_keys(own, Experiment.model_fields, here))
        experiment = validated(Experiment, keys, here)
        name = experiment.name or experiment.workload
        if name.lower() in experiments:
            raise here.error("name", f"two experiments are called {name!r}. Give each a name")
        experiments[name.lower()] = experiment.model_copy(update={"name": name})
    return Sweep(tuple(experiments.values()), origin)
