"""Writing claims.csv and the report of `parexp reproduce`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.papers import PAPERS, Study, examine
from parexp.papers.claims import LAUNCH_COLUMNS, NOT_REPRODUCED, NOTHING, QUICK_NOTE, VERDICTS
from parexp.papers.rules import PROCEDURE, RULES
from parexp.papers.trial import case_of
from parexp.records import Run, joined
from parexp.report.page import Section, prepare_folder, write_page
from parexp.report.run import closing_sections
from parexp.report.tables import Table, listed, to_csv
from parexp.stats import Summary, rows, select


def papers_in(out: Path) -> list[str]:
    """The papers that have records in a folder of `parexp reproduce`, packed or not."""
    return [key for key in PAPERS if (out / key).is_dir() or (out / f"{key}.zip").is_file()]


def studies_in(out: Path, keys: Sequence[str] = ()) -> list[Study]:
    """The named papers, or else all that have records in the folder."""
    present = papers_in(out)
    if not present or {*keys} - {*present}:
        what = listed(key for key in keys if key not in present) or "any paper"
        raise InputError(f"{out} holds no records of {what}. Run `parexp reproduce` into it first")
    return [examine(key, out) for key in keys or present]


def _counts(study: Study) -> dict[str, int]:
    return {verdict: study.claims["verdict"].str.match(verdict).sum() for verdict in VERDICTS}


def tally(studies: list[Study]) -> Table:
    """How many claims of each paper got each verdict."""
    cells = pd.DataFrame({"paper": study.title, **_counts(study)} for study in studies)
    quick = f" {QUICK_NOTE}" * any(study.run == "quick" for study in studies)
    return Table("verdicts", f"Claims by verdict.{quick}", cells.rename(columns=str.capitalize))


def in_prose(study: Study) -> str:
    """What the records say of a paper, in Markdown: the tally, and each claim that did not hold."""
    claims, counts = study.claims, _counts(study)
    tallied = listed(f"{n} {'is' if n == 1 else 'are'} {word}" for word, n in counts.items() if n)
    how = " in a quick run" * (study.run == "quick")
    opening = f"Of the {len(claims)} claims that we put to the test{how}, {tallied}."
    form = "- {claim}. The paper says {published}, and we find {ours} ({timing})."
    failed = [form.format(**row) for row in rows(select(claims, verdict=NOT_REPRODUCED))]
    lines = [opening, *busy_notes([study]), *["These did not hold here:\n"] * bool(failed), *failed]
    return "\n".join(lines).replace("*", r"\*")


def busy_notes(studies: list[Study]) -> list[str]:
    """A sentence on the launches that met a busy machine, if any did."""
    busy = [busy for study in studies for busy in study.evidence.busy]
    note = (
        f"The machine was busy with other work in {sum(busy)} of {len(busy)} launches. No verdict "
        "rests on those, but the figures and their tables include them."
    )
    return [note] * any(busy)


def claims_shown(study: Study) -> Table:
    """A paper's claims as the report shows them."""
    cells = study.claims.drop(columns=["paper", "run", *LAUNCH_COLUMNS[1:]])
    cells = cells.astype({"launches": "string"}).fillna(NOTHING)
    cells = cells.rename(columns=str.capitalize)
    caption = f"The claims of {study.title}."
    return Table(f"{study.paper.key} claims", caption, cells, len(cells.columns), prose=True)


def write_claims(studies: list[Study], out: Path) -> Path:
    """Write claims.csv into a folder."""
    prepare_folder(out)
    file = out / "claims.csv"
    file.write_text(to_csv(pd.concat([study.claims for study in studies])), encoding="utf-8")
    return file


def write_verdicts(studies: list[Study], out: Path) -> Path:
    """Write the report into a folder, and return its page."""
    prepare_folder(out)
    cells = pd.DataFrame(
        {"Rule": r.name, "Reproduced if": r.text, "Reason": r.reason} for r in RULES
    )
    rules = Table("rules", "The rule for each kind of claim.", cells, 3, prose=True)
    sections = [Section("Verdicts", [*busy_notes(studies), PROCEDURE], [tally(studies), rules])]
    for study in studies:
        shown = [claims_shown(study)], study.charts(), study.tables()
        sections.append(Section(study.title, study.paper.notes, *shown))
    summary = Summary(joined({study.paper.key: study.evidence.summary.run for study in studies}))
    if len(summary.table):
        # All launches of a case count the same methods, so its last one stands for them.
        last = {case_of(launch.name): launch for launch in summary.run.launches}
        sections += closing_sections(summary, out, Run(list(last.values())).counts)
    return write_page(out, "The papers' claims, put to the test", sections)
