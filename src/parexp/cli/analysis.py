"""`parexp summary`, `report` and `compare`. The numerical libraries load only when one runs."""

from pathlib import Path

import typer

from parexp.cli.options import argument, option, switch
from parexp.errors import InputError

_MOST_PROCESSES = 8  # reports are often made on a login node, which is shared

RESULTS = argument("DIR", "The --out folder of a benchmark or a sweep.")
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
    title = f"parexp report: {folder.resolve().name}"
    typer.echo(write_report(statistics, out or folder / "report", title, kinds, processes))


def compare(
    first: Path = argument("DIR", "The earlier run."),
    second: Path = argument("DIR", "The run to judge against it."),
    threshold: float = option("PERCENT", "Smaller changes are inconclusive.", 2.0),
    relative: bool = switch("--relative", "Divide times by the library's, which cancels drift."),
    csv: bool = CSV,
) -> None:
    """Say for each case whether the second run is faster, slower or inconclusive.

    The ratio is the second run's time over the first's.

    Example: parexp compare results/before results/after
    """
    from parexp.report.layout import comparison_tables
    from parexp.report.tables import to_csv
    from parexp.stats import compare as comparison
    from parexp.stats import summarize

    if not 0 <= threshold <= 100:
        raise InputError(f"--threshold {threshold:g} is not a percentage. Give one from 0 to 100")
    table = comparison.compare(summarize(first), summarize(second), threshold / 100, relative)
    if csv:
        typer.echo(to_csv(table), nl=False)
    else:
        typer.echo("\n\n".join(part.to_text() for part in comparison_tables(table)))
