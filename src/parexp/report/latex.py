"""Text and tables as LaTeX. A table fits the page by wrapping and splitting, never by scaling."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, compress, repeat

from parexp.text import printable

_GREEK = {"µ": "mu", "μ": "mu", "φ": "varphi", "α": "alpha", "γ": "gamma", "δ": "delta"}
_GREEK |= {"λ": "lambda", "σ": "sigma"}
_SIGNS = {"×": "times", "±": "pm", "≤": "le", "≥": "ge", "·": "cdot", "√": "surd", "÷": "div"}
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "`": "{`}", "–": "--", "−": "$-$"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "²": "$^2$"},
    **{character: f"$\\{name}$" for character, name in (_GREEK | _SIGNS).items()},
    **{"Ð": "D", "ð": "d", "Þ": "Th", "þ": "th"},  # LaTeX's default fonts lack these
}

# In points: the narrowest usual text width and column, which are those of the class `article`.
_PAGE, _COLUMN = 345, 229
_GAP = 8  # between columns
_SETTINGS = r"\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{4pt}"
_LINES = 44  # in one float, which leaves room on any page for the caption
_LONGEST_WORD = 16  # in a column that wraps, a word may break anywhere after so many letters
_FLOATS = 12  # LaTeX holds back only so many
# Upper bounds on the widths of characters in 8-point Computer Modern, which is a wide font.
_WIDEST = 7.2  # of those that are not listed
_WIDTHS = {
    **dict.fromkeys("abcdeghknopquvxyz0123456789µ–", 4.3),
    **dict.fromkeys("bdhnpuµ", 4.9),
    **dict.fromkeys("fijl.,:;[]'!|", 2.6),
    **dict.fromkeys("rst()- ", 3.4),
    **dict.fromkeys("MW", 8.8),
}


@cache
def _converted(character: str) -> str:
    if character in _LATEX or character.isascii() or "À" <= character <= "ÿ":
        return _LATEX.get(character, character)
    letters = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return "".join(map(_converted, letters)) or "?"


def latex_text(text: object) -> str:
    """Text that LaTeX prints as it is. Letters outside Latin-1 are approximated."""
    pieces = re.split("(?<=-)(?=-)", printable(text))  # two hyphens would become a dash
    return "{}".join("".join(map(_converted, piece)) for piece in pieces)


def _width(text: str) -> float:
    return sum(map(_WIDTHS.get, unicodedata.normalize("NFKD", text), repeat(_WIDEST)))


@dataclass(frozen=True)
class Column:
    """A title and its cells. Text aligns left and may wrap; numbers align right and do not."""

    title: str
    cells: Sequence[str]
    text: bool

    @cached_property
    def title_lines(self) -> list[str]:
        """The title of a column of numbers, on two lines if that makes the column narrower."""
        ways = [
            [self.title[: gap.end()].strip(), self.title[gap.end() :]]
            for gap in re.finditer("[ ×](?=.)", self.title)
        ]
        if self.text or not ways or _width(self.title) <= max(map(_width, self.cells), default=0):
            return [self.title]
        return min(ways, key=lambda lines: max(map(_width, lines)))

    @cached_property
    def most(self) -> float:
        """Its width if nothing wraps."""
        return max(map(_width, [*self.title_lines, *self.cells]))

    @cached_property
    def least(self) -> float:
        """The narrowest that it can be and still read well."""
        if not self.text:
            return self.most
        pieces = re.findall(rf"[^\s-]{{1,{_LONGEST_WORD}}}-?", " ".join([self.title, *self.cells]))
        usual = sum(map(_width, self.cells)) / max(1, len(self.cells))
        return min(self.most, max(44, min(usual / 3, 80), *map(_width, pieces)))


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _side_by_side(columns: list[Column], keys: int, breaks: Sequence[str]) -> list[list[Column]]:
    """Groups of columns that each fit a page and begin with the key columns."""

    def fits(group: list[Column]) -> bool:
        return _total([column.least for column in group]) <= _PAGE

    while keys > 1 and not all(fits([*columns[:keys], other]) for other in columns[keys:]):
        keys -= 1
    runs: list[list[Column]] = []
    for column in columns[keys:]:
        if not runs or not breaks or column.title in breaks:
            runs.append([])
        runs[-1].append(column)
    groups = [columns[:keys]]
    for run in runs:
        for piece in [run] if fits(columns[:keys] + run) else [[column] for column in run]:
            if len(groups[-1]) > keys and not fits(groups[-1] + piece):
                groups.append(columns[:keys])
            groups[-1] += piece
    return groups


def _widths(columns: list[Column]) -> list[float]:
    """Each column's width on the narrowest page: all text wraps at the greatest that fits."""
    for limit in range(_PAGE, 0, -1):
        widths = [max(column.least, min(column.most, limit)) for column in columns]
        if _total(widths) <= _PAGE:
            break
    return widths


def _cell(text: str, wrap: bool) -> str:
    if not wrap:
        return latex_text(text)
    pieces = re.split(rf"(?<=[^\s-]{{{_LONGEST_WORD}}})(?=[^\s-])", text)
    return r"\raggedright\hangindent=1ex " + r"\allowbreak{}".join(map(latex_text, pieces))


def _title(column: Column, wrap: bool) -> str:
    if len(column.title_lines) == 1:
        return _cell(column.title, wrap)
    stacked = r"\\".join(map(latex_text, column.title_lines))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"


def _tabulars(columns: list[Column]) -> list[list[str]]:
    """The lines of a tabular for each page that the rows need."""
    widths = _widths(columns)
    wraps = [width < column.most for column, width in zip(columns, widths, strict=True)]
    shared = sum(compress(widths, wraps))
    # Wrapped columns share what the others leave of the real page, which may be wider.
    rest = rf"\dimexpr\linewidth-{math.ceil(_total(widths) - shared)}pt\relax"
    kinds = "".join(
        f"p{{{width / shared - 0.0005:.3f}{rest}}}" if wrap else "l" if column.text else "r"
        for column, width, wrap in zip(columns, widths, wraps, strict=True)
    )
    end = r" \tabularnewline" if wraps[-1] else r" \\"
    pages: list[list[str]] = [[]]
    used = 0
    for cells in zip(*(column.cells for column in columns), strict=True):
        wrapped = compress(zip(cells, widths, strict=True), wraps)
        lines = max([1, *(math.ceil(1.2 * _width(text) / width) for text, width in wrapped)])
        if pages[-1] and used + lines > _LINES:
            pages, used = [*pages, []], 0
        pages[-1].append(" & ".join(map(_cell, cells, wraps)) + end)
        used += lines
    head = [r"\toprule", " & ".join(map(_title, columns, wraps)) + end, r"\midrule"]
    opening = rf"\begin{{tabular}}{{@{{}}{kinds}@{{}}}}"
    return [[opening, *head, *body, r"\bottomrule", r"\end{tabular}"] for body in pages]


def floats(
    columns: list[Column], caption: str, label: str, keys: int, breaks: Sequence[str] = ()
) -> str:
    """A table as one float, or as several under one number if it is too wide or too long.

    Each begins with the first `keys` columns. A part opens at a title in `breaks` if it can. A
    float spans both columns of a two-column page only if it must.
    """
    narrow = _total([column.most for column in columns]) <= _COLUMN
    kind = "table" if narrow else "table*"
    heading, lines = rf"\caption{{{latex_text(caption)}}}\label{{{label}}}", []
    groups = _side_by_side(columns, keys, breaks)
    for number, tabular in enumerate(chain.from_iterable(map(_tabulars, groups)), 1):
        lines += [r"\clearpage"] * (number % _FLOATS == 0)
        lines += [rf"\begin{{{kind}}}", r"\centering", heading, r"\smallskip", _SETTINGS]
        lines += [*tabular, rf"\end{{{kind}}}"]
        heading = r"\addtocounter{table}{-1}\caption[]{Continued.}"
    return "\n".join([*lines, ""])
