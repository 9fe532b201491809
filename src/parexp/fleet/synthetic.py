"""Synthetic fleets whose noise is resampled from real surveys."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parexp.errors import InputError
from parexp.fleet.records import TIMES, Floats, Survey
from parexp.records.manifest import Launch, entries


@dataclass(frozen=True)
class Noise:
    """Real cores to draw from: `rows[core, workload]` indexes the survey's series."""

    survey: Survey
    rows: NDArray[np.intp]

    @classmethod
    def of(cls, survey: Survey) -> "Noise":
        """Every core of whole, clean, like surveys. None is left out for being noisy."""
        series = survey.series
        lengths = {launch.manifest.get("seconds") for launch in survey.launches}
        injected = any(entries(launch.manifest, "injected") for launch in survey.launches)
        alike = len(lengths) == series["cpu_model"].nunique() == series["slices"].nunique() == 1
        if injected or survey.gaps or not alike or (series["timing"] != "measured").any():
            raise InputError(
                "the study needs whole surveys of one length and CPU model, with one rank per "
                "core and no injected faults"
            )
        ordered = series.sort_values(["core", "workload"]).index.to_numpy()
        return cls(survey, ordered.reshape(series["core"].nunique(), -1))

    def fleet(self, rng: np.random.Generator, factors: Floats, block: int) -> Survey:
        """Each core is one real core's run, redrawn in circular blocks of consecutive slices.

        All workloads take the same slices, so a disturbance keeps its length and its breadth. The
        times are multiplied by `factors[node, core]`.
        """
        count, (nodes, cores), (real, workloads) = factors.size, factors.shape, self.rows.shape
        length = self.survey.slices["start"].shape[1]
        rows = self.rows[rng.integers(real, size=count)].ravel()
        starts = rng.integers(length, size=(count, -(-length // block), 1))
        drawn = ((starts + np.arange(block)) % length).reshape(count, -1)[:, :length]
        columns = drawn.repeat(workloads, axis=0)
        scale = factors.repeat(workloads)[:, None]
        slices = {name: self.survey.slices[name][rows[:, None], columns] * scale for name in TIMES}
        slices["start"] = self.survey.slices["start"][rows]
        core = np.arange(count).repeat(workloads)
        hosts = np.array([f"node{number + 1:03}" for number in range(nodes)], dtype=object)
        series = self.survey.series.iloc[rows].reset_index(drop=True)
        series = series.assign(core=core, rank=core, launch=0, inputs="same", digest="same")
        series = series.assign(host=hosts[core // cores], cpu=core % cores)
        series = series.assign(physical_core=series["cpu"], node_cores=cores)
        launches = [Launch(Path(), "synthetic", {})]
        return Survey(launches, series, slices, self.survey.links[:0], self.survey.replays[:0])
