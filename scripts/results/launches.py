"""What several launches of `make bench` say together: medians, and the range between launches."""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median, multimode

import pandas as pd
from ratios import ONE_CORE, Race, rounded, titles
from targets import TARGETS

from parexp.stats import Row

# Each figure has a column with each of these endings, for that statistic of its launches.
_STATISTICS = {"": "median", "_least": "min", "_most": "max"}


def spread(row: Row, figure: str) -> str:
    """A figure's median and range; nothing if it was not raced."""
    if math.isnan(row[figure]):
        return ""
    form = "{} ({}–{})" if row["launches"] > 1 else "{}"
    return form.format(*(rounded(row[figure + ending]) for ending in _STATISTICS))


def _over_launches(races: list[Race]) -> Row:
    speedups = {
        shape: [race.ratio(ONE_CORE, shape).value for race in races]
        for shape in races[0].wide_shapes
    }
    shape = max(speedups, key=lambda each: median(speedups[each]), default="")
    figures = {
        "microseconds": [1e6 * race.median(ONE_CORE) for race in races],
        "one_core": [race.ratio(race.rival, ONE_CORE).value for race in races if race.rival],
        "two_cores": [
            race.ratio(race.rival, shape).value for race in races if race.rival and shape
        ],
        "gain": speedups.get(shape, []),  # the parallel speedup
    }
    rivals = [race.rival for race in races if race.rival]
    return {
        "timing": "simulated" if races[0].simulated else "measured",
        "launches": len(races),
        # Each was the fastest in some launch, and the most frequent is first.
        "rival": " or ".join(dict.fromkeys([*multimode(rivals), *rivals])),
        "more_cores_by": shape,  # `threads` or `ranks`, whichever did better over all launches
    } | {
        figure + ending: pd.Series(values, dtype=float).agg(statistic)
        for figure, values in figures.items()
        for ending, statistic in _STATISTICS.items()
    }


def read_races(launches: list[Path]) -> dict[str, list[Race]]:
    """Each row's race in every launch that has it."""
    found = {name: [Race.read(launch, name) for launch in launches] for name in titles()}
    return {name: list(filter(None, races)) for name, races in found.items() if any(races)}


def results_of(races: dict[str, list[Race]]) -> pd.DataFrame:
    """The headline as headline.csv has it, indexed by the rows' names."""
    work = titles()
    rows = ({"row": name, "work": work[name]} | _over_launches(races[name]) for name in races)
    return pd.DataFrame(rows).set_index("row")


def target_cells(races: dict[str, list[Race]]) -> Iterator[list[str]]:
    """Each target's work, rival, figure and median ratio, which is bold if it falls short."""
    work = titles()
    for target in TARGETS:
        if ratios := list(filter(None, map(target.ratio, races.get(target.row, [])))):
            cell = rounded(middle := median(ratio.value for ratio in ratios))
            cell = cell if middle >= target.least else f"**{cell}**"
            yield [work[target.row], target.over, f"{target.least:g}", cell]
