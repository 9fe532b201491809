"""Statistics over samples: medians, paired speedups and their intervals."""

from parexp.records.work import Row
from parexp.stats.contender import rows, select
from parexp.stats.intervals import Estimate
from parexp.stats.summary import Summary, estimate_of, summarize

__all__ = ["Estimate", "Row", "Summary", "estimate_of", "rows", "select", "summarize"]
