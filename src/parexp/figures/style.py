"""The look that all figures share: one journal column wide, and legible without colour."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from parexp.errors import InputError
from parexp.figures.replay import POINTS_PER_INCH, points, recorded
from parexp.figures.stack import Stack
from parexp.text import printable
from parexp.text import slug as slug

COLUMN_INCHES = 3.5
FORMATS = ("pdf", "svg", "png")
_LEAST_INCHES, _MOST_INCHES = 1.5, 20

# Okabe and Ito's colours. Markers and dashes tell the series apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
MAX_SERIES = 6
GREY = "#555555"

_SETTINGS: dict[Any, Any] = {
    # Like the Times of most journals. Embedding it in a PDF takes a third of DejaVu's time.
    "font.family": "STIXGeneral",
    "font.size": 9,
    "axes.titlesize": 8,
    "axes.titley": 1.0,
    "figure.titlesize": 9,
    "legend.fontsize": 8,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "legend.borderaxespad": 0.1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "hatch.linewidth": 0.5,
    "figure.dpi": POINTS_PER_INCH,
    "savefig.dpi": 200,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "text.hinting": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "parexp",
    # Labels come from records, so a dollar sign in one is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
}
# Files carry no date, so that the same records give the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw or save with the shared settings. It also serves as a decorator: `@styled()`."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _saved(figure: Figure, kind: str, options: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, **(_SAVING.get(kind, {}) | options))
    return buffer.getvalue()


@dataclass(frozen=True)
class Chart:
    """A figure with its file name and caption. Notebooks display it."""

    name: str
    caption: str
    figure: Figure

    def _lay_out(self) -> None:
        # The layout is the same in every format. While a figure has any layout engine, even the
        # one named "none", savefig draws it twice.
        if layout := self.figure.get_layout_engine():
            layout.execute(self.figure)
            self.figure.set_layout_engine(None)

    @styled()
    def render(self, kind: str, **options: Any) -> bytes:
        """The figure in one of FORMATS."""
        self._lay_out()
        return _saved(self.figure, kind, options)

    @styled()
    def render_all(self, kinds: Iterable[str]) -> dict[str, bytes]:
        """The figure in several of FORMATS, in less time than one by one."""
        self._lay_out()
        figure = recorded(self.figure)
        return {kind: _saved(figure, kind, {}) for kind in kinds}

    def save(self, folder: Path, name: str | None = None) -> dict[str, Path]:
        """Write the figure in every format, and return the files by format."""
        folder.mkdir(parents=True, exist_ok=True)
        files = {kind: folder / f"{name or slug(self.name)}.{kind}" for kind in FORMATS}
        for kind, data in self.render_all(FORMATS).items():
            files[kind].write_bytes(data)
        return files

    def write(self, file: str | Path) -> Path:
        """Write the figure in the format that the file's name ends in."""
        file = Path(file).expanduser()
        if (kind := file.suffix[1:].lower()) not in FORMATS:
            raise InputError(f"{file} does not end in .pdf, .svg or .png")
        data = self.render(kind)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        return file

    def noted(self, note: str) -> "Chart":
        """The same figure, with more at the end of its caption."""
        return Chart(self.name, f"{self.caption} {note.strip()}".rstrip(), self.figure)

    @styled()
    def adjust(self, size: tuple[float, float] | None = None, title: str | None = None) -> "Chart":
        """Set the width and height in inches, or the title, which may be empty. Returns itself."""
        figure = self.figure
        if title is not None:
            figure.texts[0].set(text=printable(title), visible=bool(title))
        if size:
            figure.set_figwidth(check_size(size)[0])
            add_legend(figure)
            figure.set_figheight(size[1])
        layout = ConstrainedLayoutEngine() if figure.axes[0].images else Stack(strict=bool(size))
        figure.set_layout_engine(layout)
        layout.execute(figure)  # a size that is too small is refused here
        return self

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


def check_size(size: tuple[float, float]) -> tuple[float, float]:
    """A width and a height in inches, if a figure can have them."""
    if len(size) != 2 or not all(_LEAST_INCHES <= inches <= _MOST_INCHES for inches in size):
        raise InputError(
            f"a figure's width and height must each be {_LEAST_INCHES} to {_MOST_INCHES} inches"
        )
    return size


def fit(text: str, width: int, lines: int = 2) -> str:
    """Printable text on at most a few lines."""
    return textwrap.fill(
        printable(text), width, max_lines=lines, placeholder="…", break_on_hyphens=False
    )


def new_figure(title: str, panels: int = 1, height: float = 1.9) -> tuple[Figure, list[Axes]]:
    """Panels of the given height in inches, one above the other, that share their x axis."""
    figure = Figure(figsize=(COLUMN_INCHES, 0.6 + panels * height), layout=Stack())
    figure.suptitle(fit(title, 110, 1))
    return figure, list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])


def _legend_inches(legend: Legend) -> float:
    return points(legend)[1] / POINTS_PER_INCH


def add_legend(figure: Figure) -> None:
    """One legend below all panels, in place of any earlier one; the figure grows to hold it."""
    if figure.legends:
        figure.set_figheight(figure.get_figheight() - _legend_inches(figure.legends.pop()))
    entries: dict[str, Any] = {}
    inches = figure.get_figwidth()
    room = int(inches * 21)  # characters, of which the sample of a line takes about 9
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(fit(label, room - 16, 3), handle)
    if not entries:
        return

    def width(columns: int) -> int:
        split = np.array_split([len(label) for label in entries], columns)
        return sum(int(lengths.max()) + 9 for lengths in split)

    # Counting characters is only a guess, so the legend is measured, and narrowed if it must be.
    for columns in range(len(entries), 0, -1):
        if columns == 1 or width(columns) <= room:
            legend = figure.legend(
                entries.values(), entries, loc="outside lower center", ncols=columns
            )
            if columns == 1 or points(legend)[0] < (inches - 0.06) * POINTS_PER_INCH:
                break
            legend.remove()
    figure.set_figheight(figure.get_figheight() + _legend_inches(legend))


def series_style(index: int) -> dict[str, Any]:
    """The colour and marker of a figure's index-th series, where that is not a method."""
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
