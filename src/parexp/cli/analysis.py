"""`parexp summary`, `report` and `compare`. The numerical libraries load only when one runs."""

from pathlib import Path

import typer

from parexp.cli.authors import CASE, METHODS, RESULTS, WHERE, conditions_in
from parexp.cli.options import argument, option, switch
from parexp.errors import InputError

_MOST_PROCESSES = 8  # reports are often made on a login node, which is shared

CSV = switch("--csv", "Print every column as CSV, in seconds.")


def summary(
    results: Path = RESULTS,
    csv: bool = CSV,
    brief: bool = switch("--brief", "Print only medians and speedups."),
) -> None:
    """Print each method's time and its speedups over one core and over the fastest library.

    Example: parexp summary results/reference --brief
    """
    from parexp.report.layout import fixed_base_tables, summary_tables
    from parexp.report.tables import to_csv
    from parexp.stats import summarize

    statistics = summarize(results)
    if csv:
        typer.echo(to_csv(statistics.public), nl=False)
    else:
        tables = summary_tables(statistics, full=not brief) + fixed_base_tables(statistics)
        typer.echo("\n\n".join(table.to_text() for table in tables))


def report(
    results: Path = RESULTS,
    out: Path | None = option("DIR", "Where to write. Default: DIR/report."),
    formats: str = option("LIST", "The figures' file formats; fewer are quicker.", "pdf,svg,png"),
) -> None:
    """Write an HTML page, figures, LaTeX and CSV tables and a methods paragraph.

    Example: parexp report results/reference --out /tmp/report
    """
    from parexp.figures.style import FORMATS
    from parexp.report.run import write_report
    from parexp.stats import summarize
    from parexp.stats.selection import names_in, one_of
    from parexp.sweep import usable_cores

    kinds = [one_of("--formats", word.lstrip("."), FORMATS) for word in names_in(formats) or [""]]
    processes = min(usable_cores(), _MOST_PROCESSES)
    statistics = summarize(results)
    folder = results if results.is_dir() else results.parent
    name, usual = folder.resolve().name, folder / "report"
    if results.is_file() and results.suffix.lower() == ".zip":
        name, usual = results.stem, folder / f"report-{results.stem}"
    typer.echo(write_report(statistics, out or usual, f"parexp report: {name}", kinds, processes))


def compare(
    first: Path = argument("DIR", "The earlier run."),
    second: Path = argument("DIR", "The run to judge against it."),
    threshold: float = option("PERCENT", "A smaller change counts as none.", 2.0),
    relative: bool = switch("--relative", "Divide times by the library's, which cancels drift."),
    csv: bool = CSV,
    out: Path | None = option("FILE", "Also draw both runs, as a .pdf, .svg or .png file."),
    methods: list[str] | None = METHODS,
    case: list[str] | None = CASE,
    where: list[str] | None = WHERE,
) -> None:
    """Say for each method whether the second run is faster, slower, unchanged or inconclusive.

    The ratio is the second run's time over the first's.

    Example: parexp compare results/before results/after
    """
    from parexp.figures.comparison import comparison_chart
    from parexp.report.layout import comparison_tables
    from parexp.report.methods import run_words
    from parexp.report.tables import to_csv
    from parexp.stats import compare as comparison
    from parexp.stats import summarize
    from parexp.stats.selection import choose
    from parexp.text import printable

    if not 0 <= threshold <= 100:
        raise InputError(f"--threshold {threshold:g} is not a percentage. Give one from 0 to 100")
    before, after = summarize(first), summarize(second)
    _, chosen, _ = choose(before, ",".join(methods or []), None, conditions_in(where, case))
    table = comparison.compare(before, after, threshold / 100, relative, set(chosen["row"]))
    names = (
        f"{first.name or first}, {run_words(before)}",
        f"{second.name or second}, {run_words(after)}",
    )
    if out:
        comparison_chart(table, names, threshold / 100, relative).write(out)
    if csv:
        typer.echo(to_csv(table.drop(columns="words")), nl=False)
        return
    typer.echo(f"First:  {printable(names[0])}\nSecond: {printable(names[1])}\n")
    typer.echo("\n\n".join(part.to_text() for part in comparison_tables(table)))
