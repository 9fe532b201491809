"""`parexp figure` and `parexp table`: one figure or one table for a paper."""

import re
from pathlib import Path

import typer

from parexp.cli.options import REQUIRED, argument, option, switch
from parexp.errors import InputError

_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}

RESULTS = argument("DIR", "The --out folder of a benchmark or a sweep, or a zip file of one.")
METHODS = option(
    "LIST",
    "Libraries, contenders, auto, or words of a method's name in `summary`, as in "
    "'gmp,balanced binary'. Default: all.",
)
BASELINE = option("NAME", "What speedups are over. Default: the fastest library.")
CASE = option("LIST", "Only these sizes or curves. Default: all.")
WHERE = option("COLUMN=LIST", "Only rows with these values in a column of `summary --csv`.")


def conditions_in(where: list[str] | None, cases: list[str] | None) -> dict[str, str]:
    found: dict[str, list[str]] = {"case": list(cases)} if cases else {}
    for condition in where or []:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where {condition[:80]!r} has no =. Write it like kernel=plain")
        found.setdefault(column.strip().lower(), []).append(value)
    return {column: ",".join(values) for column, values in found.items()}


def _inches(size: str) -> tuple[float, float]:
    length = r"\s*(\d+\.?\d*|\.\d+)\s*(in|cm|mm|pt)?\s*"
    if not (parts := re.fullmatch(f"{length}[x×]{length}", size.lower())):
        raise InputError(f"--size {size[:80]!r} is no size. Write it like 3.5x2.4 or 8.5x6cm")
    width, width_unit, height, unit = parts.groups()
    return (
        float(width) * _INCHES[width_unit or unit or "in"],
        float(height) * _INCHES[unit or width_unit or "in"],
    )


def figure(
    results: Path = RESULTS,
    out: Path = option("FILE", "A .pdf, .svg or .png file to write.", REQUIRED),
    x: str | None = option(
        "AXIS", "bits, batch, terms, ranks or method. Default: the first that varies."
    ),
    y: str = option("LIST", "speedup, time, or both for two panels.", "speedup"),
    methods: list[str] | None = METHODS,
    baseline: str | None = BASELINE,
    case: list[str] | None = CASE,
    where: list[str] | None = WHERE,
    size: str | None = option("WxH", "In inches, or with cm, mm or pt. Default: 3.5 wide."),
    title: str | None = option("TEXT", "Your own title."),
    no_title: bool = switch("--no-title", "Leave the title off."),
) -> None:
    """Draw one figure for a paper, and print a caption for it.

    Example: parexp figure results/reference/tour --methods auto --no-title --out speedup.pdf
    """
    if no_title and title:
        raise InputError("--title and --no-title contradict each other. Give one")
    inches, conditions = _inches(size) if size else None, conditions_in(where, case)
    from parexp.figures import plot
    from parexp.text import printable

    chart = plot(
        results,
        x=x,
        y=y,
        methods=",".join(methods or []),
        baseline=baseline,
        where=conditions,
        size=inches,
        title="" if no_title else title,
    )
    chart.write(out)
    typer.echo(printable(chart.caption))


def table(
    results: Path = RESULTS,
    out: Path | None = option("FILE", "A .tex or .csv file. Default: print it."),
    columns: str = option(
        "LIST",
        "Columns of `summary --csv`. Default: those that name a row, median and speedup.",
        "",
    ),
    methods: list[str] | None = METHODS,
    baseline: str | None = BASELINE,
    case: list[str] | None = CASE,
    where: list[str] | None = WHERE,
    caption: str | None = option("TEXT", "Your own caption."),
    label: str | None = option("NAME", "For \\ref. Default: tab: and the file's name."),
) -> None:
    """Write one table for a paper, as LaTeX or CSV.

    Example: parexp table results/reference/tour --case 2048 --baseline gmp --out speedup.tex
    """
    conditions = conditions_in(where, case)
    from parexp.report.choose import tabulate
    from parexp.text import slug

    made = tabulate(
        results,
        columns=columns,
        methods=",".join(methods or []),
        baseline=baseline,
        where=conditions,
        caption=caption,
        label=label or (f"tab:{slug(out.stem)}" if out else None),
    )
    typer.echo(made.write(out) if out else made.to_text())
