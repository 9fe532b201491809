"""The five papers' claims, judged on records. Only `parexp.papers.run` needs the engine.

study = examine("lara", "results/reference")
study.claims        # a DataFrame with the columns of claims.csv
study.charts()
"""

import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from parexp.errors import InputError
from parexp.figures import Chart
from parexp.figures.series import busy_note
from parexp.papers import al_somani, anagreh, arruda, kanniah, lara
from parexp.papers.archives import has_records, paper_folder
from parexp.papers.claims import claims_table
from parexp.papers.compare import contradictions
from parexp.papers.evidence import Evidence, Paper, published
from parexp.records import PathLike
from parexp.report.tables import Table

__all__ = ["PAPERS", "Study", "contradictions", "examine", "find_paper", "published"]

PAPERS: dict[str, Paper] = {
    m.PAPER.key: m.PAPER for m in (lara, al_somani, anagreh, arruda, kanniah)
}


def find_paper(name: str) -> Paper:
    """A paper by its first author, in any letter case."""
    key = name.strip().lower().replace("_", "-")
    if key not in PAPERS:
        near = difflib.get_close_matches(key, PAPERS, n=1)
        remedy = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(PAPERS)}"
        raise InputError(f"there is no paper {name[:80]!r}. {remedy}")
    return PAPERS[key]


@dataclass(frozen=True)
class Study:
    """A paper with the evidence for it."""

    paper: Paper
    evidence: Evidence

    @cached_property
    def claims(self) -> pd.DataFrame:
        """Each claim with its verdict."""
        return claims_table(self.paper.key, list(self.paper.claims(self.evidence)))

    def charts(self) -> list[Chart]:
        """Our counterparts of the paper's figures. Those of times say if the machine was busy."""
        note = busy_note(self.evidence.summary)
        return [c.noted(note * ("95%" in c.caption)) for c in self.paper.charts(self.evidence)]

    def tables(self) -> list[Table]:
        """The paper's tables beside our values."""
        return list(self.paper.tables(self.evidence))


def examine(name: str, results: PathLike) -> Study:
    """A paper on the records of `parexp reproduce`, or of its own sweep file."""
    paper, root = find_paper(name), Path(results).expanduser()
    return Study(
        paper, Evidence(paper_folder(root, paper.key) if has_records(root, paper.key) else root)
    )
