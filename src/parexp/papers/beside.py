"""Our speedups beside a paper's, against operand size, as a figure and as a table."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd

from parexp.figures.looks import Style, numbered_style, published_style
from parexp.figures.series import X_LABELS, Line, Panel, line_figure
from parexp.figures.spans import mark_crossover
from parexp.figures.style import Chart, styled
from parexp.papers.claims import NOTHING, Finding
from parexp.report.tables import Table
from parexp.stats import Row, select
from parexp.stats.contender import parts

# For each panel, the label of its y axis, and the style of each series that has that baseline.
Panels = Mapping[str, Mapping[str, Style]]
OUR_BEST = {"Speedup over our fastest serial kernel": {"Fastest kernels": numbered_style(7)}}
_NONE = Finding()


def point(series: str, bits: int, published: float = math.nan, ours: Finding = _NONE) -> Row:
    """One size of one series, with the paper's value, ours, or both."""
    row = {"series": series, "bits": bits, "published": published, "timing": ours.timing}
    text = NOTHING if ours.missing else str(ours.estimate)
    return row | {"ours": text, **ours.estimate.as_columns("speedup")}


def _lines(table: pd.DataFrame, styles: Mapping[str, Style]) -> Iterable[Line]:
    for series, style in styles.items():
        points = select(table, series=series)
        for part in parts(select(points, timing=["measured", "simulated"]), ["timing"]):
            yield Line(f"{series}, {part['timing'].iloc[0]}", part, style | {"linestyle": "-"})
        if len(theirs := points[["bits"]].assign(speedup=points["published"]).dropna()):
            yield Line(f"{series}, published", theirs, published_style(style))


@styled()
def beside_chart(name: str, caption: str, points: Iterable[Row], styles: Panels) -> Chart:
    """Each series as ours (solid, filled) and as published (dashed, hollow)."""
    table = pd.DataFrame(points)
    every = (Panel(label, "speedup", list(_lines(table, styles[label]))) for label in styles)
    panels = [panel for panel in every if panel.lines]
    figure = line_figure(name, "bits", X_LABELS["bits"], panels)
    for axes, panel in zip(figure.axes, panels, strict=True):
        mark_crossover(axes, panel)
    key = "Filled markers are ours, with 95% intervals, and hollow ones are published."
    return Chart(name, f"{caption} {key}", figure)


def beside_table(name: str, caption: str, points: Iterable[Row]) -> Table:
    """The same numbers as a table."""
    table = pd.DataFrame(points, columns=["series", "bits", "published", "ours", "timing"])
    table["published"] = [NOTHING if pd.isna(v) else f"{v:.2f}" for v in table["published"]]
    return Table(name, caption, table.rename(columns=str.capitalize))
