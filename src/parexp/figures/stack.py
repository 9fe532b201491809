"""The layout of panels that lie one above the other, between a title and a legend.

matplotlib's constrained layout gives much the same, but it measures every label twice and then
again for each format, which is a quarter of the time that a large report takes.
"""

import re
import textwrap
from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from parexp.errors import InputError
from parexp.figures.replay import points

# In points.
_PAD, _TICK, _RIGHT, _BETWEEN, _LEAST = 3, 7, 12, 9, 25


def _points(artist: Artist) -> tuple[float, float]:
    """The width and height of something, or zeros if it is hidden or has no text."""
    if not artist.get_visible() or (isinstance(artist, Text) and not artist.get_text()):
        return 0, 0
    return points(artist)


def _most(artists: Iterable[Artist], side: int) -> float:
    return max((_points(artist)[side] for artist in artists), default=0)


def _wrap(label: Text, side: int, room: float) -> bool:
    """Break a label into lines that fit. Returns whether it had to."""
    before = text = label.get_text()
    while (length := _points(label)[side]) > room and (
        longest := max(map(len, text.split("\n")))
    ) > 8:
        width = max(8, min(longest - 1, int(longest * room / length)))
        tied = re.sub(r"on\s(\d+)\s", "on\0\\1\0", before)  # "on 1 core" stays on one line
        text = textwrap.fill(tied, width, break_on_hyphens=False, break_long_words=width > 12)
        label.set_text(text := text.replace("\0", " "))
        if max(map(len, text.split("\n"))) >= longest:
            break
    return text != before


class Stack(LayoutEngine):
    """Gives the panels all the room that their labels leave, and wraps the labels to fit."""

    _adjust_compatible = False
    _colorbar_gridspec = False

    def __init__(self, *, strict: bool = False) -> None:
        """If `strict`, a figure with no room for its panels is refused, and not drawn cramped."""
        super().__init__()
        self._strict = strict

    def set(self) -> None:
        """There is nothing to set."""

    def execute(self, fig: Figure) -> None:
        """Place the panels. Their heights come first, since those decide the y axes' ticks."""
        width, height = fig.get_size_inches() * 72
        panels, last = fig.axes, fig.axes[-1]
        for title in fig.texts:
            _wrap(title, 0, width - 4 * _PAD)
            title.set_y(1 - _PAD / height)
        ticks = _TICK + _most(last.get_xticklabels(), 1) + _PAD
        bottom = _most(fig.legends, 1) + _points(last.xaxis.label)[1] + ticks + 2 * _PAD
        titled = [any(axes.get_title(side) for side in ("center", "right")) for axes in panels]
        gaps = [_BETWEEN * (1.6 if has else 1) for has in titled]
        tall = (height - _most(fig.texts, 1) - sum(gaps) - bottom) / len(panels)
        tall = self._enough(fig, tall)
        for place, axes in enumerate(panels):
            below = bottom + sum(gap + tall for gap in gaps[place + 1 :])
            axes.set_position((0, below / height, 1, tall / height))
            _wrap(axes.yaxis.label, 1, tall + _BETWEEN - _PAD)
        numbers = _TICK + _most((t for axes in panels for t in axes.get_yticklabels()), 0) + _PAD
        left = _PAD + _most((axes.yaxis.label for axes in panels), 0) + numbers
        wide = self._enough(fig, width - left - _RIGHT)
        for axes in panels:
            box = axes.get_position()
            axes.set_position((left / width, box.y0, wide / width, box.height))
            beside = offset_copy(axes.transAxes, fig, -numbers, 0, "points")
            axes.yaxis.set_label_coords(0, 0.5, beside)
            axes.xaxis.set_label_coords(
                0.5, 0, offset_copy(axes.transAxes, fig, 0, -ticks, "points")
            )
        if _wrap(last.xaxis.label, 0, wide + 2 * (_RIGHT - _PAD)):
            self.execute(fig)

    def _enough(self, figure: Figure, room: float) -> float:
        if self._strict and room < _LEAST:
            size = "x".join(f"{inches:.3g}" for inches in figure.get_size_inches())
            raise InputError(
                f"{size} inches leave no room beside the labels and the legend. Give a larger "
                "size, or fewer methods"
            )
        return max(room, _LEAST)
