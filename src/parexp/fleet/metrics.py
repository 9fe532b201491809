"""An assessment as Prometheus metrics."""

import pandas as pd
from prometheus_client import CollectorRegistry, Gauge

from parexp.errors import Exit
from parexp.fleet.assessment import Assessment
from parexp.fleet.text import tally
from parexp.fleet.verdict import Verdict, worst_per

_LABELS = {"host": "node", "other_host": "other_node", "cpu": "cpu"}
_VERDICTS = ", ".join(f"{verdict:d} {verdict.label}" for verdict in Verdict)


def collect(result: Assessment, status: Exit) -> CollectorRegistry:
    """The gauges that docs/reference.md lists. A value that is unknown is left out."""
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"parexp_fleet_{name}", meaning, labels, registry=registry)

    def per_row(name: str, meaning: str, table: pd.DataFrame, keys: list[str], value: str) -> None:
        metric = gauge(name, meaning, *(_LABELS[key] for key in keys))
        for *labels, number in table[[*keys, value]].dropna().itertuples(index=False):
            metric.labels(*labels).set(number)

    gauge("status", "The exit status of parexp fleet.").set(int(status))
    counts = gauge("verdicts", "How many cores, nodes or links have a verdict.", "kind", "verdict")
    # Oversubscribed ranks can share a CPU, and a series may appear only once.
    cores = worst_per(result.cores, ["host", "cpu"]).reset_index()
    for kind, table, keys in (
        ("node", result.nodes, ["host"]),
        ("core", cores, ["host", "cpu"]),
        ("link", result.links, ["host", "other_host"]),
    ):
        for verdict, count in tally(table).items():
            counts.labels(kind, verdict).set(count)
        per_row(f"{kind}_verdict", f"{_VERDICTS}.", table, keys, "verdict")
        per_row(f"{kind}_excess_ratio", "0.1 for a time 10% too long.", table, keys, "excess")
    times = [(host, time.timestamp()) for host, time in result.survey.started.items()]
    started = pd.DataFrame(times, columns=["host", "time"])
    per_row("node_survey_timestamp_seconds", "When its survey began.", started, ["host"], "time")
    return registry
