"""Runs that have been read already, as one. Reading hundreds of launches is slower than judging."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from parexp.papers.trial import case_of
from parexp.records import Run


@dataclass(frozen=True)
class _Joined(Run):
    tables: list[pd.DataFrame] = field(default_factory=list)

    @cached_property
    def samples(self) -> pd.DataFrame:
        table = pd.concat(self.tables, ignore_index=True)
        return table.assign(machine=table["launch"].map(self.machines))

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Those of each case's last launch, since all count the same methods."""
        return Run(list({case_of(launch.name): launch for launch in self.launches}.values())).counts


def joined(runs: Mapping[str, Run]) -> Run:
    """One run, from those of several folders by their relative paths."""
    launches, tables = [], []
    for path, run in runs.items():
        if len(run.samples):
            launches += [replace(launch, name=f"{path}/{launch.name}") for launch in run.launches]
            tables.append(run.samples.assign(launch=f"{path}/" + run.samples["launch"].astype(str)))
    return _Joined(launches, tables=tables) if tables else Run([])
