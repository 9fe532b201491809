"""Tables for reading, and their CSV, LaTeX and terminal forms. Recorded text stays text in all."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.report import latex
from parexp.text import printable, slug


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text cell is one that a spreadsheet would run as a formula."""

    def guard(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = printable(cell)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

    guarded = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = table[name].map(guard)
    return guarded.to_csv(index=False, float_format="%.9g", lineterminator="\n")


def number(value: float, digits: int = 3) -> str:
    """A number to some significant digits, without an exponent; a dash if it is missing."""
    if not math.isfinite(value):
        return "–"
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{max(0, places)}f}"


def share(value: float) -> str:
    """A fraction in per cent; a dash if it is missing."""
    return "–" if math.isnan(value) else f"{value:.0%}"


def listed(values: Iterable[object]) -> str:
    """The distinct known values, as `a, b and c`."""
    known = [" ".join(str(value).split()) for value in values if value not in (None, "")]
    *rest, last = list(dict.fromkeys(known)) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def interval(low: float, high: float, digits: int = 3) -> str:
    """An interval in brackets; nothing if there is none."""
    return "" if math.isnan(low) else f"[{number(low, digits)}, {number(high, digits)}]"


@dataclass(frozen=True)
class Table:
    """Formatted cells under a caption. The first `text_columns` align left, the others right."""

    name: str
    caption: str
    cells: pd.DataFrame
    text_columns: int = 1
    prose: bool = False  # cells are sentences, which must wrap
    label: str = ""  # for LaTeX's \ref; by default it is made from the name
    # Where LaTeX needs several parts: the columns that begin each, and those that may open one.
    key_columns: int = 0
    breaks: Sequence[str] = ()

    @property
    def header(self) -> list[str]:
        """The columns' titles."""
        return [str(title) for title in self.cells.columns]

    @property
    def body(self) -> list[list[str]]:
        """The rows, as printable text."""
        return [[printable(cell) for cell in row] for row in self.cells.to_numpy()]

    def to_latex(self) -> str:
        """Floats to `\\input`, with a caption and a label. They need the package booktabs."""
        count = len(self.header) if self.prose else self.text_columns
        body = self.body
        columns = [
            latex.Column(title, [row[place] for row in body], text=place < count)
            for place, title in enumerate(self.header)
        ]
        keys = self.key_columns or (1 if self.prose else self.text_columns)
        label = self.label or f"tab:{slug(self.name)}"
        return latex.floats(columns, self.caption, label, keys, self.breaks)

    def write(self, file: str | Path) -> Path:
        """Write the table in the format that the file's name ends in."""
        file = Path(file).expanduser()
        if (kind := file.suffix.lower()) not in (".tex", ".csv"):
            raise InputError(f"{file} does not end in .tex or .csv")
        text = self.to_latex() if kind == ".tex" else to_csv(self.cells)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.caption)}</p>{self.cells.to_html(index=False)}"

    def to_text(self) -> str:
        """Aligned columns for a terminal. No cell is ever cut short."""
        columns = []
        for place, cells in enumerate(zip(self.header, *self.body, strict=True)):
            align = str.ljust if place < self.text_columns else str.rjust
            width = max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
        lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
        return "\n".join([printable(self.caption), *lines])
