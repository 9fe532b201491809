"""The look that all figures share: one journal column wide, and legible without colour."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from parexp.errors import InputError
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
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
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

    def write(self, file: str | Path) -> Path:
        """Write the figure in the format that the file's name ends in."""
        file = Path(file).expanduser()
        if (kind := file.suffix[1:].lower()) not in FORMATS:
            raise InputError(f"{file} does not end in .pdf, .svg or .png")
        data = self.render(kind)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        return file

    @styled()
    def adjust(self, size: tuple[float, float] | None = None, title: str | None = None) -> "Chart":
        """Set the width and height in inches, or the title, which may be empty. Returns itself."""
        figure = self.figure
        figure.set_layout_engine("constrained")
        width = check_size(size)[0] if size else figure.get_figwidth()
        heading = figure.texts[0]
        text = fit(heading.get_text() if title is None else title, _room(width))
        heading.set(text=text, visible=bool(text), in_layout=bool(text))
        if size:
            figure.set_figwidth(width)
            add_legend(figure)
            figure.set_figheight(size[1])
            self._fit_labels(size)
        return self

    def _fit_labels(self, size: tuple[float, float]) -> None:
        """Wrap the axes' labels to the room that they have, and refuse a size that leaves none."""
        layout = self.figure.get_layout_engine()
        assert layout
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "constrained_layout not applied")
                for axes in self.figure.axes:
                    axes.yaxis.label.set_in_layout(False)
                layout.execute(self.figure)
                for axes in self.figure.axes:
                    room = _room(axes.get_position().height * size[1] + 0.2)
                    axes.set_ylabel(fit(axes.get_ylabel(), room, 6), in_layout=True)
                    room = _room(axes.get_position().width * size[0] + 0.2)
                    axes.set_xlabel(fit(axes.get_xlabel(), room, 6))
                layout.execute(self.figure)
            cramped = min(np.multiply(self.figure.axes[0].get_position().size, size)) < 0.4
        except UserWarning:
            cramped = True
        if cramped:
            raise InputError(
                f"{size[0]:g}x{size[1]:g} inches leave no room beside the labels and the legend. "
                "Give a larger size, or fewer methods"
            )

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


def _room(inches: float) -> int:
    """How many characters of a title or an axis label fit in a length."""
    return max(8, int(inches * 15.5))


def fit(text: str, width: int, lines: int = 2) -> str:
    """Printable text on at most a few lines."""
    return textwrap.fill(
        printable(text), width, max_lines=lines, placeholder="…", break_on_hyphens=False
    )


def label_y(axes: Axes, text: str) -> None:
    """Label the y axis, on as many lines as a panel of the usual height needs."""
    axes.set_ylabel(fit(text, 22, 5))


def new_figure(title: str, panels: int = 1, height: float = 1.9) -> tuple[Figure, list[Axes]]:
    """Panels of the given height in inches, one above the other, that share their x axis."""
    figure = Figure(figsize=(COLUMN_INCHES, 0.6 + panels * height), layout="constrained")
    figure.suptitle(fit(title, _room(COLUMN_INCHES)))
    return figure, list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])


def _legend_inches(legend: Legend) -> float:
    return legend.get_window_extent().height / legend.figure.dpi


def add_legend(figure: Figure) -> None:
    """One legend below all panels, in place of any earlier one; the figure grows to hold it."""
    if figure.legends:
        figure.set_figheight(figure.get_figheight() - _legend_inches(figure.legends.pop()))
    entries: dict[str, Any] = {}
    room = figure.get_figwidth() * 19  # characters, of which a sample of the line takes 7
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(fit(label, int(room) - 10, 3), handle)
    if not entries:
        return

    def width(columns: int) -> int:
        split = np.array_split([len(label) for label in entries], columns)
        return sum(int(lengths.max()) + 7 for lengths in split)

    columns = max(n for n in range(1, len(entries) + 1) if n == 1 or width(n) <= room)
    legend = figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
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
