"""The five papers' claims, judged on records. Only `parexp.papers.run` needs the engine.

study = examine("lara", "results/reference")
study.claims        # a DataFrame with the columns of claims.csv
study.charts()
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from parexp.figures import Chart
from parexp.papers import al_somani, anagreh, arruda, kanniah, lara
from parexp.papers.claims import LAUNCH_COLUMNS, marked
from parexp.papers.evidence import Evidence, Paper, kind_of_run, published
from parexp.records import PathLike
from parexp.records.archives import unpacked
from parexp.report.tables import Table
from parexp.stats.selection import one_of

__all__ = ["PAPERS", "Study", "examine", "find_paper", "published"]

PAPERS: dict[str, Paper] = {
    m.PAPER.key: m.PAPER for m in (lara, al_somani, anagreh, arruda, kanniah)
}


def find_paper(name: str) -> Paper:
    """A paper by its first author, in any letter case."""
    return PAPERS[one_of("paper", name.replace("_", "-"), PAPERS)]


@dataclass(frozen=True)
class Study:
    """A paper with the evidence for it."""

    paper: Paper
    evidence: Evidence

    @cached_property
    def run(self) -> str:
        """How the records were made: `quick` or `full` by `parexp reproduce`, or by a `sweep`."""
        return kind_of_run(self.evidence.folder)

    @property
    def title(self) -> str:
        """The paper's title wherever its verdicts are shown."""
        return marked(self.paper.title, self.run)

    @cached_property
    def claims(self) -> pd.DataFrame:
        """Each claim with its verdict."""
        claims = self.paper.claims(self.evidence)
        table = pd.DataFrame({"paper": self.paper.key, **asdict(claim)} for claim in claims)
        table = table.drop(columns="cases").assign(run=self.run)
        return table.astype(dict.fromkeys(LAUNCH_COLUMNS, "Int64"))

    @cached_property
    def _charts(self) -> list[Chart]:
        note = self.evidence.summary.run.busy_note
        return [c.noted(note * ("95%" in c.caption)) for c in self.paper.charts(self.evidence)]

    def charts(self, *numbers: str) -> list[Chart]:
        """Our counterparts of the paper's figures, or of those with numbers such as `Figure 2`."""
        return [chart for chart in self._charts if not numbers or chart.number in numbers]

    def tables(self) -> list[Table]:
        """The paper's tables beside our values."""
        return list(self.paper.tables(self.evidence))


def examine(name: str, results: PathLike) -> Study:
    """A paper on the records of `parexp reproduce`, or of its own sweep file."""
    paper, root = find_paper(name), unpacked(Path(results).expanduser())
    own = unpacked(root / paper.key)
    return Study(paper, Evidence(own if own.is_dir() else root))
