"""An assessment's files: fleet.json, junit.xml, fleet.prom and the page with its heat map."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from prometheus_client import write_to_textfile

from parexp.errors import Exit
from parexp.fleet import charts, text
from parexp.fleet.assessment import Assessment
from parexp.fleet.exports import to_json, to_junit, to_metrics
from parexp.fleet.speed import LIKE
from parexp.report.page import Section, prepare_folder, write_page
from parexp.report.tables import Table, number

MOST_LISTED = 25  # above the heat map; the rest follow it


def findings_table(result: Assessment, rows: slice = slice(None)) -> Table:
    """What is not ok, the worst first."""
    cells = [(one.verdict.label, one.subject, one.reason) for one in result.findings[rows]]
    table = pd.DataFrame(cells, columns=["Verdict", "Where", "Why"])
    return Table("findings", "What is not ok, the worst first.", table, 3, prose=True)


def workload_table(result: Assessment) -> Table:
    """The median core of each CPU model, in each workload."""
    cells = [
        (*key, len(like), number(like["floor"].median() * 1e6, 4), number(like["phi"].median()))
        for key, like in result.series.groupby([*LIKE, "timing"])
    ]
    columns = ["CPU model", "Workload", "Kernel", "Timing", "Cores", "µs per request", "φ"]
    caption = "The median core's undisturbed time."
    return Table("workloads", caption, pd.DataFrame(cells, columns=columns), 4)


def _sections(result: Assessment) -> Iterator[Section]:
    summary = [*reversed(list(text.host_lists(result))), ". ".join(text.totals(result)) + "."]
    first = [findings_table(result, slice(MOST_LISTED))] if result.findings else []
    yield Section("Verdict", [*summary, *text.remarks(result)], first)
    replays = [
        f"{one.subject}: {line}" for one in result.findings[:MOST_LISTED] for line in one.advice
    ]
    if replays:
        yield Section("Wrong results", replays)
    threshold = (
        f"A core is slow if it steadily takes {result.min_effect * 100:g}% longer than its peers."
    )
    yield Section("Heat map", [threshold], charts=charts.heat_maps(result))
    if len(result.series):
        yield Section(
            "Speed", tables=[workload_table(result)], charts=charts.speed_over_time(result)
        )
    if len(result.links):
        yield Section("Links", charts=charts.latency(result))
    if len(result.findings) > MOST_LISTED:
        yield Section("All findings", details=[findings_table(result)])


def write_files(result: Assessment, status: Exit, out: Path) -> Path:
    """Write all four into a folder, and return the page."""
    prepare_folder(out)
    (out / "fleet.json").write_text(to_json(result, status), encoding="utf-8")
    (out / "junit.xml").write_text(to_junit(result), encoding="utf-8")
    write_to_textfile(str(out / "fleet.prom"), to_metrics(result, status))
    return write_page(out, f"Fleet survey: {result.verdict.label}", _sections(result))
