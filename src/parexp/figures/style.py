"""The look that all figures share: one journal column wide, and legible without colour."""

import html
import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from parexp.errors import InputError
from parexp.text import printable, slug

COLUMN_INCHES = 3.5
FORMATS = ("pdf", "svg", "png")
_LEAST_INCHES, _MOST_INCHES = 1.5, 20
_LEAST_PANEL_INCHES = 0.3
_LETTERS_PER_INCH = 18  # of a label
_COLLAPSED = "constrained_layout not applied"  # matplotlib's warning that labels leave no room
# What matplotlib calls an artist without a label. It would also hide a name such as `_fast`.
_UNLABELLED = re.compile(r"|_nolegend_|_(child|container)\d+")
_TIED = re.compile(r" (?=(ranks|threads|nodes|core)\b|=)|(?<==) |(?<=\bon) (?=one )")

# Okabe and Ito's colours. Markers and dashes tell the series apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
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
        warnings.filterwarnings("ignore", f"Glyph .* missing|{_COLLAPSED}")
        yield


def _filled(text: str, width: int, **options: Any) -> str:
    """Text broken into lines, but not within the likes of `2 ranks` or `w = 5`."""
    tied = _TIED.sub("\0", text)
    return textwrap.fill(tied, width, break_on_hyphens=False, **options).replace("\0", " ")


def _wrap(label: Text, inches: float) -> bool:
    """Break a label into lines of at most this length. Returns whether it had to."""
    text, width = label.get_text(), max(10, int(inches * _LETTERS_PER_INCH))
    if max(map(len, text.split("\n"))) <= width:
        return False
    label.set_text("\n".join(_filled(line, width) for line in text.split("\n")))
    return True


def _lay_out(figure: Figure) -> None:
    """Place the panels once for all formats, with their labels wrapped to fit beside them."""
    if not (layout := figure.get_layout_engine()):
        return
    width, height = figure.get_size_inches()
    for title in figure.texts:
        _wrap(title, width)
    layout.execute(figure)
    changed = []
    for axes in figure.axes:
        box = axes.get_position()
        changed.append(_wrap(axes.xaxis.label, (2 - box.x0 - box.x1) * width))
        changed.append(_wrap(axes.yaxis.label, box.height * height))
    if any(changed):
        figure.align_ylabels()
        layout.execute(figure)
    figure.set_layout_engine(None)


@dataclass(frozen=True)
class Chart:
    """A figure with its file name and caption. Notebooks display it."""

    name: str
    caption: str
    figure: Figure
    number: str = ""  # of the figure or table in a paper that it stands for

    def __post_init__(self) -> None:
        if not self.figure.legends:
            add_legend(self.figure)

    @styled()
    def render(self, kind: str, **options: Any) -> bytes:
        """The figure in one of FORMATS."""
        _lay_out(self.figure)
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=kind, **_SAVING[kind], **options)
        return buffer.getvalue()

    def save(self, folder: str | Path, name: str | None = None) -> dict[str, Path]:
        """Write the figure in every format, and return the files by format."""
        stem = name or slug(self.name)
        return {kind: self.write(Path(folder, f"{stem}.{kind}")) for kind in FORMATS}

    def write(self, file: str | Path) -> Path:
        """Write the figure in the format that the file's name ends in."""
        file = Path(file).expanduser()
        if (kind := file.suffix[1:].lower()) not in FORMATS:
            raise InputError(f"{file} does not end in .pdf, .svg or .png")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(self.render(kind))
        return file

    def noted(self, note: str) -> "Chart":
        """The same figure, with more at the end of its caption."""
        return replace(self, caption=f"{self.caption} {note.strip()}".rstrip())

    def numbered(self, number: str) -> "Chart":
        """The same figure as the counterpart of a paper's, such as `Figure 2`."""
        title = self.figure.texts[0]
        title.set_text(f"After the paper's {number}\n{title.get_text()}")
        self.figure.set_figheight(self.figure.get_figheight() + 0.15)
        caption = f"After the paper's {number}. {self.caption}"
        return replace(self, caption=caption, number=number)

    @styled()
    def adjust(self, size: tuple[float, float] | None = None, title: str | None = None) -> "Chart":
        """Set the width and height in inches, or the title, which may be empty. Returns itself."""
        if title is not None:
            self.figure.texts[0].set(
                text=printable(title), visible=bool(title), in_layout=bool(title)
            )
        self.figure.set_layout_engine("constrained")
        if size:
            _resize(self.figure, size)
        return self

    def _ipython_display_(self) -> None:
        display = import_module("IPython.display")  # only a notebook has it
        display.display_png(self.render("png", dpi=130), raw=True)
        display.display_html(f"<p>{html.escape(self.caption)}</p>", raw=True)

    def __repr__(self) -> str:
        return self.caption


# A figure that is yet to be drawn, perhaps in another process. It may have nothing to show.
Drawing = Callable[[], Chart | None]


def drawn(drawings: Iterable[Drawing]) -> Iterator[Chart]:
    """The figures that have something to show, drawn one by one."""
    return filter(None, (draw() for draw in drawings))


def _resize(figure: Figure, size: tuple[float, float]) -> None:
    """A size that leaves the panels no room is refused, and not drawn cramped."""
    if len(size) != 2 or not all(_LEAST_INCHES <= inches <= _MOST_INCHES for inches in size):
        raise InputError(
            f"a figure's width and height must each be {_LEAST_INCHES} to {_MOST_INCHES} inches"
        )
    figure.set_figwidth(size[0])
    add_legend(figure)
    figure.set_figheight(size[1])
    with warnings.catch_warnings(record=True) as collapsed:
        warnings.filterwarnings("always", _COLLAPSED)
        _lay_out(figure)
    box = figure.axes[0].get_position()
    if collapsed or min(box.width * size[0], box.height * size[1]) < _LEAST_PANEL_INCHES:
        raise InputError(
            f"{size[0]:.3g}x{size[1]:.3g} inches leave no room beside the labels and the legend. "
            "Give a larger size, or fewer methods"
        )


def fit(text: str, width: int, lines: int = 2) -> str:
    """Printable text on at most a few lines."""
    return _filled(printable(text), width, max_lines=lines, placeholder="…")


def new_figure(title: str, panels: int = 1, height: float = 1.9) -> tuple[Figure, list[Axes]]:
    """Panels of the given height in inches, one above the other, that share their x axis."""
    figure = Figure(figsize=(COLUMN_INCHES, 0.6 + panels * height), layout="constrained")
    figure.suptitle(fit(title, 120, 1))
    return figure, list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])


@styled()
def add_legend(figure: Figure) -> None:
    """One legend below all panels, in place of any earlier one; the figure grows to hold it."""
    width, height = figure.get_size_inches()
    if figure.legends:
        height -= figure.legends.pop().get_window_extent().height / figure.dpi
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles: list[Any] = [*axes.lines, *axes.collections, *axes.patches, *axes.containers]
        for handle in handles:
            if not _UNLABELLED.fullmatch(label := str(handle.get_label())):
                entries.setdefault(fit(label, int(width * 21) - 16, 3), handle)
    for columns in range(min(len(entries), int(width) + 1), 0, -1):
        blank = [" "] * len(entries)
        legend = figure.legend(entries.values(), blank, loc="outside lower center", ncols=columns)
        for text, label in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)
        box = legend.get_window_extent()
        if columns == 1 or box.width < figure.bbox.width:
            figure.set_figheight(height + box.height / figure.dpi)
            return
        legend.remove()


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
        roomy = high < (200 if which == "y" else 25) * low  # numbers side by side need more room
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if roomy else (1,)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
