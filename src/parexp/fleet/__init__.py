"""Finding the slow or miscomputing core, node and link in surveys of `parexp-mpi nodes`."""

from parexp.fleet.assessment import Assessment, assess
from parexp.fleet.records import Survey, read_survey
from parexp.fleet.verdict import Finding, Verdict

__all__ = ["Assessment", "Finding", "Survey", "Verdict", "assess", "read_survey"]
