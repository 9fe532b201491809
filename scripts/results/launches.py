"""What several launches of `make bench` say together: medians, and the range between launches."""

import math
from pathlib import Path
from statistics import median, multimode

import pandas as pd
from ratios import ONE_CORE, Race, titles

from parexp.papers.archives import paper_folder
from parexp.stats import Row

# Each figure has a column with each of these endings, for that statistic of its launches.
_STATISTICS = {"": "median", "_least": "min", "_most": "max"}


def rounded(number: float) -> str:
    """Two decimals below 10, one below 100, and none above."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:.{1 if number >= 9.995 else 2}f}"


def spread(row: Row, figure: str) -> str:
    """A figure's median and range; nothing if it was not raced."""
    if math.isnan(row[figure]):
        return ""
    return "{} ({}–{})".format(*(rounded(row[figure + ending]) for ending in _STATISTICS))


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


def read_results(kept: Path) -> pd.DataFrame:
    """The kept headline as headline.csv has it, indexed by the rows' names."""
    launches = sorted(paper_folder(kept, "headline").iterdir())
    return pd.DataFrame(
        {"row": name, "work": title} | _over_launches(races)
        for name, title in titles().items()
        if (races := [race for launch in launches if (race := Race.read(launch, name))])
    ).set_index("row")
