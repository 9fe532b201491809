"""Site files: what one cluster or workstation needs, apart from what is measured."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from parexp.sweep import values
from parexp.sweep.settings import Settings, read_table, validated


def _words(value: object) -> list[str]:
    return [values.text(word) for word in values.listed(value)]


def _options(value: object) -> list[str]:
    words = _words(value)
    for word in words:
        if not word.startswith("-"):
            raise ValueError(f'{word!r} is no option. Write each like "--mem=4G"')
    return words


def _environment(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError('write a table: [environment], then lines like NAME = "value"')
    for name in value:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError(f"{name!r} cannot name a variable. Use letters, digits and _")
    return {name: values.text(text) for name, text in value.items()}


def _one_of(*valid: str) -> BeforeValidator:
    return BeforeValidator(lambda value: values.choice(value, valid))


def whole(low: int, high: int) -> BeforeValidator:
    """Reads one number within these limits."""
    return BeforeValidator(lambda value: values.integer(value, low, high))


Switch = Annotated[bool, BeforeValidator(values.boolean)]
Text = Annotated[str, BeforeValidator(values.text)]
Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Count = Annotated[int, whole(1, 10**7)]


class Site(Settings):
    """jobs/site.toml explains each key. Empty text and 0 mean that it was not given."""

    partition: Text = ""
    account: Text = ""
    qos: Text = ""
    constraint: Text = ""
    reservation: Text = ""
    time_limit: Annotated[int, BeforeValidator(values.slurm_minutes)] = 0
    exclusive: Switch = True
    cores_per_node: Count = 0
    max_submit: Count = 0
    sbatch_args: Annotated[tuple[str, ...], BeforeValidator(_options)] = ()
    launcher: Annotated[str, _one_of("srun", "mpirun")] = "srun"
    mpi: Text = "pmix"
    distribution: Text = "block:block"
    launcher_args: Words = ()
    binding: Annotated[str, _one_of("cores", "none")] = "cores"
    modules: Words = ()
    environment: Annotated[dict[str, str], BeforeValidator(_environment)] = Field(default={})
    timeout: Count = 600
    platform: Text = ""
    simulated_nodes: Annotated[int, whole(1, 1 << 20)] = 0
    simulated_cores_per_node: Count = 0


def load_site(source: str | Path | Mapping[str, Any]) -> Site:
    """Reads a site from a TOML file, or from a dict with the same keys."""
    table, origin = read_table(source, "the site")
    site = validated(Site, table, origin)
    platform = site.platform and str(origin.folder / site.platform)
    return site.model_copy(update={"platform": platform}) if platform else site
