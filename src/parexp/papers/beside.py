"""Our speedups beside a paper's, against operand size, as a figure and as a table."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd
from matplotlib.axes import Axes

from parexp.figures.looks import Style, numbered_style, published_style
from parexp.figures.scaling import mark_crossover
from parexp.figures.series import draw_line
from parexp.figures.style import (
    Chart,
    add_legend,
    doubling_axis,
    new_figure,
    span_axis,
    styled,
)
from parexp.papers.claims import NOTHING, Finding
from parexp.report.tables import Table
from parexp.stats import Row, rows, select
from parexp.stats.contender import parts

# For each panel, the label of its y axis, and the style of each series that has that baseline.
Panels = Mapping[str, Mapping[str, Style]]


def point(series: str, bits: int, published: float, finding: Finding) -> Row:
    """One size of one series. `published` is NaN where the paper has no such value."""
    value, low, high = finding.estimate
    return {
        "series": series,
        "bits": bits,
        "published": published,
        "speedup": value,
        "speedup_low": low,
        "speedup_high": high,
        "timing": finding.timing,
        "text": NOTHING if finding.missing else str(finding.estimate),
    }


def _draw_panel(axes: Axes, table: pd.DataFrame, styles: Mapping[str, Style]) -> None:
    lines = []
    for series, style in styles.items():
        points = select(table, series=series)
        for part in parts(select(points, timing=["measured", "simulated"]), ["timing"]):
            label = f"{series}, {part['timing'].iloc[0]}"
            draw_line(axes, part, "bits", "speedup", style, label=label)
            lines.append((label, part))
        if len(theirs := points.dropna(subset="published")):
            label = f"{series}, published"
            axes.plot(theirs["bits"], theirs["published"], label=label, **published_style(style))
    mark_crossover(axes, lines, "speedup")
    span_axis(axes)


@styled()
def beside_chart(
    name: str, caption: str, points: Iterable[Row], panels: Panels | None = None
) -> Chart:
    """Each series as ours (solid, filled) and as published (dashed, hollow)."""
    table = pd.DataFrame(points)
    every = {series: numbered_style(n) for n, series in enumerate(table["series"].unique())}
    known = table.dropna(subset=["published", "speedup"], how="all")["series"]
    panels = {
        label: styles
        for label, styles in (panels or {"Speedup (×)": every}).items()
        if known.isin(list(styles)).any()
    }
    figure, all_axes = new_figure(name, len(panels), 1.45 if len(panels) > 1 else 2.0)
    for axes, (label, styles) in zip(all_axes, panels.items(), strict=True):
        _draw_panel(axes, table, styles)
        axes.set_ylabel(label)
    doubling_axis(all_axes[-1], list(table["bits"]))
    all_axes[-1].set_xlabel("Operand size (bits)")
    add_legend(figure)
    key = "Filled markers are ours, with 95% intervals, and hollow ones are published."
    return Chart(name, f"{caption} {key}", figure)


def beside_table(name: str, caption: str, points: Iterable[Row]) -> Iterator[Table]:
    """The same numbers as a table."""
    cells = [
        {
            "Series": row["series"],
            "Bits": row["bits"],
            "Published": NOTHING if pd.isna(row["published"]) else f"{row['published']:.2f}",
            "Ours": row["text"],
            "Timing": row["timing"],
        }
        for row in rows(pd.DataFrame(points))
    ]
    yield Table(name, caption, pd.DataFrame(cells))
