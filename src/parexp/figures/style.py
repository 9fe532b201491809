"""The look that all figures share: one journal column wide, and legible without colour."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

COLUMN_INCHES = 3.5
FORMATS = ("pdf", "svg", "png")

# Okabe and Ito's colours. Markers and dashes tell the series apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
MAX_SERIES = 6  # the last two styles are for figures that keep one for each kind of work
GREY = "#555555"

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "hatch.linewidth": 0.5,
    "savefig.dpi": 200,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "parexp",
    # Labels come from records, so a dollar sign in one is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
}
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None, "Creator": None}}


@contextmanager
def styled() -> Iterator[None]:
    """Draw or save with the shared settings. It also serves as a decorator: `@styled()`."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def slug(text: str) -> str:
    """Text as part of a file name."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:100]


@dataclass(frozen=True)
class Chart:
    """A figure with its file name and caption. Notebooks display it."""

    name: str
    caption: str
    figure: Figure

    def render(self, kind: str, **options: Any) -> bytes:
        """The figure in one of FORMATS."""
        buffer = io.BytesIO()
        with styled():
            # The layout is the same in every format. While a figure has any layout engine, even
            # the one named "none", savefig draws it twice.
            if layout := self.figure.get_layout_engine():
                layout.execute(self.figure)
                self.figure.set_layout_engine(None)
            self.figure.savefig(buffer, format=kind, metadata=_UNDATED.get(kind), **options)
        return buffer.getvalue()

    def save(self, folder: Path, name: str | None = None) -> dict[str, Path]:
        """Write the figure in every format, and return the files by format."""
        folder.mkdir(parents=True, exist_ok=True)
        files = {kind: folder / f"{name or slug(self.name)}.{kind}" for kind in FORMATS}
        for kind, file in files.items():
            file.write_bytes(self.render(kind))
        return files

    def _repr_png_(self) -> bytes:
        return self.render("png", dpi=130)

    def __repr__(self) -> str:
        return self.caption


# A figure that is yet to be drawn, perhaps in another process. It may have nothing to show.
Drawing = Callable[[], Chart | None]
_Source = TypeVar("_Source")


def drawn(drawings: Callable[[_Source], Iterator[Drawing]]) -> Callable[[_Source], Iterator[Chart]]:
    """The function that draws, one by one, the figures that the given one lists."""

    def charts(source: _Source) -> Iterator[Chart]:
        return filter(None, (draw() for draw in drawings(source)))

    charts.__doc__ = drawings.__doc__
    return charts


def fit(text: str, width: int) -> str:
    """Printable text on at most two lines."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, width, max_lines=2, placeholder="…", break_on_hyphens=False)


def new_figure(title: str, panels: int = 1, height: float = 1.9) -> tuple[Figure, list[Axes]]:
    """Panels of the given height in inches, one above the other, that share their x axis."""
    figure = Figure(figsize=(COLUMN_INCHES, 0.6 + panels * height), layout="constrained")
    figure.suptitle(fit(title, 54))
    return figure, list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])


def add_legend(figure: Figure) -> None:
    """One legend below all panels; the figure grows to hold it."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(fit(label, 56), handle)
    if not entries:
        return
    longest = max(map(len, entries))
    columns = 3 if longest <= 12 else 2 if longest <= 25 else 1
    lines = -(-sum(1 + label.count("\n") for label in entries) // columns)
    figure.set_figheight(figure.get_figheight() + 0.15 * lines)
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def series_style(index: int) -> dict[str, Any]:
    """The colour and marker of a figure's index-th series."""
    colour = COLOURS[index % len(COLOURS)]
    face = "white" if index % 2 else colour
    return {"color": colour, "marker": MARKERS[index % len(MARKERS)], "markerfacecolor": face}


def doubling_axis(axes: Axes, values: Sequence[float]) -> None:
    """A base-2 x axis with ticks at the given values, thinned where they would collide."""
    powers = {value for value in values if int(value).bit_count() == 1}
    distinct = sorted(powers if len(powers) >= 5 else set(values))
    gap = (distinct[-1] / distinct[0]) ** (len(f"{distinct[-1]:.0f}") / 40)
    ticks = distinct[:1]
    for value in distinct[1:]:
        if value >= ticks[-1] * gap:
            ticks.append(value)
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks, [f"{tick:.0f}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def span_axis(axes: Axes, which: str = "y") -> None:
    """Make an axis logarithmic, with plain numbers, if its positive data span over a decade."""
    axis = axes.yaxis if which == "y" else axes.xaxis
    low, high = sorted(axis.get_data_interval())
    if low > 0 and high > 10 * low:
        (axes.set_yscale if which == "y" else axes.set_xscale)("log")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
