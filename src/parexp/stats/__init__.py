"""Statistics over samples: medians, paired speedups and their intervals."""

from parexp.stats.contender import Row, case_label, method_label, rows, select
from parexp.stats.intervals import Estimate
from parexp.stats.summary import Summary, estimate_of, summarize

__all__ = [
    "Estimate",
    "Row",
    "Summary",
    "case_label",
    "estimate_of",
    "method_label",
    "rows",
    "select",
    "summarize",
]
