"""Text and tables as LaTeX. A table fits the page by wrapping and splitting, never by scaling."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import repeat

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
_LONGEST_WORD = 16  # a longer one may break anywhere in a column that wraps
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


def _unbroken(text: str) -> list[str]:
    """The pieces that stay whole when text wraps."""
    words = re.findall(r"[^\s-]*-|[^\s-]+", text)
    return [piece for word in words for piece in ([word] if len(word) <= _LONGEST_WORD else word)]


def _breakable(text: str) -> str:
    pieces = re.split(rf"([^\s-]{{{_LONGEST_WORD + 1},}})", text)
    return "".join(
        r"\allowbreak{}".join(map(latex_text, piece)) if place % 2 else latex_text(piece)
        for place, piece in enumerate(pieces)
    )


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
        pieces = (piece for cell in (self.title, *self.cells) for piece in _unbroken(cell))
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
    """Each column's width on the narrowest page. Short text stays whole, and long text shares."""
    widths = [column.least for column in columns]
    spare = _PAGE - _total(widths)
    wanting = sorted(
        (c.most - c.least, place) for place, c in enumerate(columns) if c.most > c.least
    )
    for done, (want, place) in enumerate(wanting):
        fair = spare * math.sqrt(want) / sum(math.sqrt(other) for other, _ in wanting[done:])
        given = max(0, min(want, fair))
        widths[place] += given
        spare -= given
    return widths


def _tabulars(columns: list[Column]) -> Iterator[list[str]]:
    """The lines of a tabular for each page that the rows need."""
    widths = _widths(columns)
    wraps = [width < column.most - 0.01 for column, width in zip(columns, widths, strict=True)]
    shared = sum(width for width, wrap in zip(widths, wraps, strict=True) if wrap)
    # Wrapped columns share what the others leave of the real page, which may be wider.
    rest = rf"\dimexpr\linewidth-{math.ceil(_total(widths) - shared)}pt\relax"
    kinds = [
        f"p{{{width / shared - 0.0005:.3f}{rest}}}" if wrap else "l" if column.text else "r"
        for column, width, wrap in zip(columns, widths, wraps, strict=True)
    ]

    def cell(text: str, wrap: bool) -> str:
        return rf"\raggedright\hangindent=1ex {_breakable(text)}" if wrap else latex_text(text)

    def row(cells: Iterator[str]) -> str:
        return " & ".join(cells) + (r" \tabularnewline" if wraps[-1] else r" \\")

    def title(column: Column, wrap: bool) -> str:
        if len(column.title_lines) == 1:
            return cell(column.title, wrap)
        stacked = r"\\".join(map(latex_text, column.title_lines))
        return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"

    opening = [rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}", r"\toprule"]
    opening += [row(map(title, columns, wraps)), r"\midrule"]
    body: list[str] = []
    used = 0
    for cells in zip(*(column.cells for column in columns), strict=True):
        sized = zip(cells, widths, wraps, strict=True)
        lines = max(
            math.ceil(1.2 * _width(text) / width) if wrap else 1 for text, width, wrap in sized
        )
        if body and used + lines > _LINES:
            yield [*opening, *body, r"\bottomrule", r"\end{tabular}"]
            body, used = [], 0
        body.append(row(map(cell, cells, wraps)))
        used += max(1, lines)
    yield [*opening, *body, r"\bottomrule", r"\end{tabular}"]


def floats(
    columns: list[Column], caption: str, label: str, keys: int, breaks: Sequence[str] = ()
) -> str:
    """A table as one float, or as several under one number if it is too wide or too long.

    Each begins with the first `keys` columns. A part opens at a title in `breaks` if it can. A
    float spans both columns of a two-column page only if it must.
    """
    narrow = _total([column.most for column in columns]) <= _COLUMN
    kind = "table" if narrow else "table*"
    tabulars = [
        lines for group in _side_by_side(columns, keys, breaks) for lines in _tabulars(group)
    ]
    lines = []
    for number, tabular in enumerate(tabulars):
        heading = rf"\caption{{{latex_text(caption)}}}\label{{{label}}}"
        if number:
            heading = r"\addtocounter{table}{-1}\caption[]{Continued.}"
        lines += [r"\clearpage"] * (number % _FLOATS == _FLOATS - 1)
        lines += [rf"\begin{{{kind}}}", r"\centering", heading, r"\smallskip"]
        lines += [_SETTINGS, *tabular]
        lines += [rf"\end{{{kind}}}"]
    return "\n".join([*lines, ""])
