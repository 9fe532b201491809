"""Tables for reading, and their CSV, LaTeX and terminal forms. Recorded text stays text in all."""

import math
import unicodedata
from dataclasses import dataclass

import pandas as pd

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "–": "--", "−": "$-$"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"µ": r"$\mu$", "φ": r"$\varphi$", "×": r"$\times$", "²": "$^2$", "±": r"$\pm$"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "·": r"$\cdot$", "√": r"$\surd$"},
}


def printable(text: object) -> str:
    """Text without control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def latex_text(text: object) -> str:
    """Text that LaTeX prints as it is. Letters outside Latin-1 are approximated."""

    def convert(character: str) -> str:
        if character in _LATEX or character.isascii() or "À" <= character <= "ÿ":
            return _LATEX.get(character, character)
        letters = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
        return "".join(map(convert, letters)) or "?"

    return "".join(map(convert, printable(text)))


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text cell is one that a spreadsheet would run as a formula."""

    def guard(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = printable(cell)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

    text = table.select_dtypes(exclude=["number", "bool"])
    guarded = table.assign(**{str(name): text[name].map(guard) for name in text})
    return guarded.to_csv(index=False, float_format="%.9g", lineterminator="\n")


def number(value: float, digits: int = 3) -> str:
    """A number to some significant digits, without an exponent; a dash if it is missing."""
    if not math.isfinite(value):
        return "–"
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{max(0, places)}f}"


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

    @property
    def header(self) -> list[str]:
        """The columns' titles."""
        return [str(title) for title in self.cells.columns]

    @property
    def body(self) -> list[list[str]]:
        """The rows, as printable text."""
        return [[printable(cell) for cell in row] for row in self.cells.to_numpy()]

    def to_latex(self) -> str:
        """A booktabs table to `\\input`. It needs booktabs and graphicx, or longtable for prose."""
        count = len(self.header)
        head, *body = (
            " & ".join(map(latex_text, row)) + r" \\" for row in [self.header, *self.body]
        )
        caption = rf"\caption{{{latex_text(self.caption)}}}"
        ruled = [r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
        if self.prose:
            column = rf"p{{\dimexpr\linewidth/{count}-2\tabcolsep}}"
            lines = [rf"\begin{{longtable}}{{*{{{count}}}{{{column}}}}}", caption + r" \\"]
            return "\n".join([*lines, *ruled, r"\end{longtable}", ""])
        columns = "l" * self.text_columns + "r" * (count - self.text_columns)
        shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        lines = [
            r"\begin{table*}",
            r"\centering",
            caption,
            shrink,
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        return "\n".join([*lines, *ruled, r"\end{tabular}}", r"\end{table*}", ""])

    def to_text(self) -> str:
        """Aligned columns for a terminal. No cell is ever cut short."""
        grid = [self.header, *self.body]
        widths = [max(len(row[column]) for row in grid) for column in range(len(self.header))]
        lines = [
            "  ".join(
                cell.ljust(width) if column < self.text_columns else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in grid
        ]
        return "\n".join([printable(self.caption), *lines])
