"""Our speedups beside a paper's, against operand size, as a figure and as a table."""

from collections.abc import Iterable, Iterator

import pandas as pd

from parexp.figures.scaling import draw_speedups
from parexp.figures.series import Lines
from parexp.figures.style import Chart, add_legend, new_figure, series_style, span_axis, styled
from parexp.papers.claims import NOTHING, Finding
from parexp.report.tables import Table
from parexp.stats import Row, rows
from parexp.stats.contender import parts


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


@styled()
def beside_chart(name: str, caption: str, points: Iterable[Row]) -> Chart:
    """Each series as ours (solid, with its band) and as published (dashed)."""
    table = pd.DataFrame(points)
    ours = table[table["timing"].isin(["measured", "simulated"])]
    lines: Lines = [
        (f"{part['series'].iloc[0]}, {part['timing'].iloc[0]}", part)
        for part in parts(ours, ["series", "timing"])
    ]
    figure, (axes,) = new_figure(name, 1, 2.1)
    order = [part["series"].iloc[0] for _, part in lines]
    order += [series for series in table["series"].unique() if series not in order]
    draw_speedups(axes, lines, "speedup", table["bits"])
    for part in parts(table.dropna(subset="published"), ["series"]):
        series = part["series"].iloc[0]
        style: Row = series_style(order.index(series)) | {"linewidth": 0.8, "markersize": 2.5}
        axes.plot(part["bits"], part["published"], "--", label=f"{series}, published", **style)
    span_axis(axes)
    axes.set(xlabel="Operand size (bits)", ylabel="Speedup (×)")
    add_legend(figure)
    return Chart(name, f"{caption} Solid lines are ours, with 95% intervals.", figure)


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
