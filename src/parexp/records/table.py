"""Reading one CSV record, whether the engine wrote it or a spreadsheet saved it again."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parexp.errors import InputError
from parexp.records.columns import AXES, Column, Schema
from parexp.records.manifest import warn
from parexp.text import decode

_HEADER_WITHIN = 50  # lines
_FLOORS = {"real": -np.inf, "duration": 0}  # valid values lie above these
_RESTORE = "Use the file as the engine wrote it"
_SPREADSHEET_EXPONENT = re.compile(r"\s*\d([.,]\d{1,2})?E-\d\d\s*")
_GROUPED = re.compile(r"\d{1,3}([,.' \xa0\u202f]\d{3})+")
_COMMENT = re.compile(rb'^"?#[^\n]*', re.MULTILINE)


def _read_utf8(path: Path) -> bytes:
    """The file as UTF-8 with line feeds, comments blanked and a crash's trailing zeros dropped."""
    data = decode(path.read_bytes()).rstrip("\0\x1a").encode()
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise InputError(f"{path}, line {line}: zero bytes stand in place of text. {_RESTORE}")
    if b"\r" in data:
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return _COMMENT.sub(b"", data) if b"#" in data else data


def _cells(line: bytes, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.decode()], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(path: Path, data: bytes, schema: Schema) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its names."""
    required = [name for name, column in schema.items() if column.default is None]
    best: tuple[int, str, list[str]] = (1, ",", [])
    lines = enumerate(data[:65536].split(b"\n")[:_HEADER_WITHIN], 1)
    for (number, line), separator in itertools.product(lines, ",;\t|"):
        names = [re.sub(r"\s+", "_", cell.strip().lower()) for cell in _cells(line, separator)]
        if len({*names} & {*required}) > len({*best[2]} & {*required}):
            best = number, separator, names
        if {*names} >= {*required}:
            break
    number, separator, names = best
    missing = [name for name in required if name not in names]
    if len(missing) == len(required):
        raise InputError(f"{path}: no header with the columns {', '.join(required)}. {_RESTORE}")
    if missing:
        raise InputError(f"{path}, line {number}: no column {', '.join(missing)}. {_RESTORE}")
    if twice := [name for name in schema if names.count(name) > 1]:
        raise InputError(f"{path}, line {number}: two columns are called {twice[0]}. Remove one")
    return number, separator, names


def _number(text: str) -> float:
    """A cell's value with a decimal point or comma; NaN if it is empty or no number."""
    text = text.strip().replace("−", "-")
    if "," in text and "." in text:
        text = text.replace(min(",.", key=text.rfind), "")
    try:
        return float(re.sub("[ \xa0\u202f']", "", text).replace(",", "."))
    except ValueError:
        return float("nan")


def _count(text: str) -> float:
    text = text.strip()
    grouped = _GROUPED.fullmatch(text) and not text.startswith("0")
    # "1.000" is one with three decimals, or a thousand: neither may be guessed.
    if grouped and re.fullmatch(r"\d+\.000", text):
        return float("nan")
    return _number(re.sub(r"\D", "", text) if grouped else text)


def _text(name: str, column: Column, cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell.strip())
    if name in ("case", "cuts") and "_" not in cell and (bits := _count(cell)).is_integer():
        return str(int(bits))
    if name in ("case", "implementation", "host", "other_host", "cpu_model"):
        return cell.removeprefix("'")  # which keeps a spreadsheet from running a name
    if column.choices or name == "workload":
        return cell.lower()
    return cell or ("none" if name in AXES else "")


def _value(name: str, column: Column, cell: str) -> str | float | None:
    """A cell's value; None if it is invalid."""
    if column.kind == "text":
        word = _text(name, column, cell)
        return word if re.fullmatch("|".join(column.choices) or column.pattern, word) else None
    if cell.strip().lower() in (("", "nan") if column.kind == "real" else ("",)):
        return column.default
    if column.kind == "count":
        count = _count(cell)
        return int(count) if column.least <= count < 2**53 and count.is_integer() else None
    number = _number(cell)
    return number if _FLOORS[column.kind] < number < np.inf else None


def _convert(name: str, column: Column, cells: "pd.Series[Any]") -> tuple[Any, NDArray[np.bool_]]:
    """A column's values, and which of its cells are invalid."""
    if column.kind in _FLOORS:
        with suppress(ValueError):  # the engine's own reals are many, and need no closer look
            reals = cells.to_numpy().astype(float)
            if not (bad := ~((reals > _FLOORS[column.kind]) & (reals < np.inf))).any():
                return reals, bad
    codes, distinct = pd.factorize(cells.to_numpy(dtype=object), use_na_sentinel=False)
    values = [_value(name, column, str(cell)) for cell in distinct]
    bad = np.array([value is None for value in values], bool)[codes]
    if column.kind == "text":
        merged, words = pd.factorize(np.array(values, dtype=object))
        return pd.Categorical.from_codes(merged[codes], pd.Index(words)), bad
    kind = np.int64 if column.kind == "count" else float
    return np.array([value or 0 for value in values], kind)[codes], bad


def _expected(column: Column) -> str:
    return {
        "text": f"one of {', '.join(column.choices)}" if column.choices else "a valid name",
        "count": f"a whole number from {column.least} up",
        "real": "a number",
        "duration": "a positive number of seconds",
    }[column.kind]


def _refuse_rounding(path: Path, cells: pd.DataFrame, table: pd.DataFrame) -> None:
    """Refuse times that a spreadsheet saved as it showed them, with their digits lost."""
    text, seconds = cells["seconds"].to_numpy(dtype=object), table["seconds"].to_numpy()
    exponents = np.flatnonzero(["E" in cell for cell in text])
    short = all(_SPREADSHEET_EXPONENT.fullmatch(cell) for cell in text[exponents])
    lost = exponents if short else exponents[:0]
    if not len(lost):
        # The throughput is the time's reciprocal, so a short time that disagrees was rounded.
        lost = np.flatnonzero(np.abs(seconds * table["throughput"].to_numpy() - 1) > 1e-4)
        if not all(float(f"{value:.4g}") == value for value in seconds[lost]):
            return
    if len(lost):
        raise InputError(
            f"{path}, line {cells.index[lost[0]]}, column seconds: a spreadsheet has rounded the "
            f"time to {text[lost[0]].strip()}. {_RESTORE}, or save it with nine significant digits"
        )


def _split(path: Path, data: bytes, schema: Schema) -> tuple[pd.DataFrame, bool]:
    """The cells as text, indexed by line number, and whether the last line has all its cells."""
    line, separator, names = _find_header(path, data, schema)
    # One spare column catches rows that are too long.
    labels = [name if name in schema else f"#{i}" for i, name in enumerate(names)] + ["#spare"]
    # As text, a million distinct reals take much memory. Only the time's spelling matters.
    inferred = [name for name, column in schema.items() if column.kind == "real"]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            cells = pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                names=labels,
                index_col=False,
                skiprows=line,
                dtype={name: object for name in labels if name not in inferred},
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
        raise InputError(
            f"{path}: the rows do not match the header ({cause}). {_RESTORE}"
        ) from None
    cells.index += line + 1
    if (long := cells["#spare"] != "").any():
        raise InputError(
            f"{path}, line {long.idxmax()}: more cells than the header has, as when decimal commas "
            f"meet comma separators. {_RESTORE}"
        )
    first = cells[next(iter(schema))].to_numpy()
    unwanted = first == next(iter(schema))  # a repeated header
    if (starts_blank := first == "").any():
        unwanted[starts_blank] = (cells[starts_blank] == "").all(axis=1)
    cells = cells[~unwanted] if unwanted.any() else cells
    return cells, len(_cells(data[data.rfind(b"\n") + 1 :], separator)) >= len(names)


def read_rows(path: Path, schema: Schema, finished: bool) -> tuple[pd.DataFrame, list[str]]:
    """As `read_table`, but indexed by line number, and with the warning returned."""
    data = _read_utf8(path)
    if not data or data.isspace() or (not finished and b"\n" not in data):
        data = ",".join(schema).encode() + b"\n"
    cells, last_is_whole = _split(path, data, schema)
    unterminated = len(cells) > 0 and cells.index[-1] == data.count(b"\n") + 1
    cut_off = unterminated and not (finished and last_is_whole)
    if unterminated:  # a last cell that is like no other but begins one, as 600_9 might, was cut
        *others, last = map(str, cells.iloc[:, -2])  # the last column is the spare one
        cut_off |= last not in others and any(other.startswith(last) for other in others)
    del data
    columns: dict[str, Any] = {}
    for name, column in schema.items():
        if name not in cells:
            columns[name] = column.default
            continue
        columns[name], bad = _convert(name, column, cells[name])
        if unterminated and bad[-1]:
            cut_off, bad[-1] = True, False
        if bad.any():
            line = cells.index[int(bad.argmax())]
            raise InputError(
                f"{path}, line {line}, column {name}: {str(cells.at[line, name])[:40]!r} is not "
                f"{_expected(column)}. {_RESTORE}"
            )
    table, faults = pd.DataFrame(columns, index=cells.index, copy=False), []
    if cut_off:
        faults.append(f"{path}, line {cells.index[-1]}: the last line was cut off and is left out")
        cells, table = cells.iloc[:-1], table.iloc[:-1]
    if "seconds" in schema:
        _refuse_rounding(path, cells, table)
    return table, faults


def read_table(path: Path, schema: Schema, *, finished: bool = True) -> pd.DataFrame:
    """Every column of the schema, with defaults for those that are absent.

    A last line that was cut off is dropped with a warning; any other bad cell is an error.
    """
    table, faults = read_rows(path, schema, finished)
    for fault in faults:
        warn(fault)
    return table.reset_index(drop=True)


def only_lines(path: Path, schema: Schema, numbers: Iterable[int]) -> bytes:
    """A file's header and some of its lines, numbered as `read_rows` numbers them."""
    data = _read_utf8(path)
    lines = data.split(b"\n")
    header, _, _ = _find_header(path, data, schema)
    return b"".join(lines[number - 1] + b"\n" for number in (header, *numbers))
