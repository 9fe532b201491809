"""The report of one run."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from parexp.figures import all_drawings
from parexp.figures.style import FORMATS
from parexp.records.manifest import entries, missing_library_notes
from parexp.report.findings import findings
from parexp.report.latex import latex_text
from parexp.report.layout import count_table, fixed_base_tables, scaling_tables, summary_tables
from parexp.report.methods import methods_paragraphs
from parexp.report.page import Section, prepare_folder, write_page
from parexp.report.placement import placement_tables
from parexp.report.tables import Table, to_csv
from parexp.stats import Summary, estimate_of, select
from parexp.stats.contender import (
    PROBLEM,
    case_label,
    fastest,
    library_label,
    methods,
    parts,
    problems,
    team,
)
from parexp.text import printable
from parexp.units import duration

_GLOSSARY = (
    "Over serial is the parallel speedup over the same method on one core (for a fixed base, an "
    "MSM or a multi-exponentiation, over parexp's fastest on one core), and over library that over "
    "the fastest installed library, on one core or, for a batch, on as many as the method; both "
    "have 95% intervals. Chain share is the time of the critical path of squarings or doublings "
    "alone, over the method's. Parallel efficiency is the speedup over serial per processor used, "
    "Karp-Flatt the serial "
    "fraction that would explain it, and p×t² the processors times the squared median."
)


def overview(summary: Summary) -> Table:
    """The fastest method for each problem, and then each user's contender at its best."""
    cells = []
    users = parts(select(summary.table, role="contender"), [*PROBLEM, "timing", "implementation"])
    for part in problems(methods(summary.table)) + users:
        row = fastest(part)
        library = f"{estimate_of(row, 'library_speedup')} over {library_label(row)}"
        cells.append(
            {
                "Case": case_label(row),
                "Timing": row["timing"],
                "Machine": row["machine"],
                "Fastest method": f"{row['method']}, {team(row) or '1 core'}",
                "Median": duration(row["median"]),
                "Over serial": str(estimate_of(row, "speedup")) if row["baseline"] else "–",
                "Over library": library if row["library"] else "–",
            }
        )
    also = ", and then the contenders" * bool(users)
    caption = f"The fastest method for each case{also}, with speedups and their 95% intervals."
    return Table("overview", caption, pd.DataFrame(cells), 4)


def _skipped(summary: Summary) -> list[Table]:
    launches = summary.run.launches
    reasons = Counter(
        str(entry.get("reason")) for one in launches for entry in entries(one.manifest, "skipped")
    )
    cells = pd.DataFrame(reasons.most_common(), columns=["Reason", "Combinations"])
    return [Table("skipped", "Combinations that were skipped.", cells, prose=True)] * bool(reasons)


def closing_sections(summary: Summary, out: Path, counts: pd.DataFrame) -> list[Section]:
    """The statistics and the methods. Both are also written as files of their own."""
    paragraphs = [printable(paragraph) for paragraph in methods_paragraphs(summary)]
    files = {
        "summary.csv": to_csv(summary.public),
        "methods.txt": "\n\n".join(paragraphs) + "\n",
        "methods.tex": "\n\n".join(map(latex_text, paragraphs)) + "\n",
    }
    for name, text in files.items():
        (out / name).write_text(text, encoding="utf-8")
    tables = summary_tables(summary)
    counted = [count_table(counts)] if len(counts) else []
    shown, folded = (tables, []) if len(tables) <= 6 else ([], tables)
    sections = [
        Section("Statistics", [_GLOSSARY], shown, details=folded + scaling_tables(summary)),
        Section("Methods", paragraphs),
    ]
    if details := counted + _skipped(summary) + placement_tables(summary.run.launches):
        sections.append(Section("Details", details=details))
    return sections


def write_report(
    summary: Summary, out: Path, title: str, formats: Sequence[str] = FORMATS, processes: int = 1
) -> Path:
    """Write the report into a folder, and return its page."""
    prepare_folder(out)
    best = [overview(summary)] if len(methods(summary.table)) else []
    unfinished = [launch.name for launch in summary.run.launches if not launch.finished]
    notes = [f"These launches did not finish: {', '.join(unfinished)}."] * bool(unfinished)
    found = [printable(paragraph) for paragraph in findings(summary)]
    notes += [] if found else missing_library_notes(summary.run.launches)  # the findings have them
    wrapped = "".join(
        textwrap.fill(paragraph, 79, break_on_hyphens=False) + "\n\n" for paragraph in found
    )
    (out / "findings.txt").write_text(wrapped, encoding="utf-8")
    busy = summary.run.busy_note
    sections = [
        Section("Overview", found + notes, best + fixed_base_tables(summary)),
        Section("Figures", [busy] * bool(busy), charts=all_drawings(summary)),
    ]
    sections += closing_sections(summary, out, summary.run.counts)
    return write_page(out, title, sections, formats, processes)
