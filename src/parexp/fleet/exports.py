"""An assessment for other programs: JSON, JUnit XML and Prometheus metrics."""

import json
from datetime import datetime, timezone
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from prometheus_client import CollectorRegistry, Gauge

from parexp.errors import Exit
from parexp.fleet import hostlist
from parexp.fleet.assessment import CORE_NAME, JUDGED, LINK_NAME, Assessment, Row
from parexp.fleet.text import tally
from parexp.fleet.verdict import Verdict, worst_per
from parexp.records.manifest import FORMAT_VERSION, entries
from parexp.text import printable

_PLACE = ["host", "cpu", "socket", "rank", "launch", "cpu_model"]
_CORE = [*_PLACE, "timing", "requests", "wrong", *JUDGED, "replay"]
_WORKLOAD = ["workload", "kernel", "phi", "floor", "reference", "peers", "excess"]
_COMPARED = ["alone", "alone_excess", "change"]
_LINK = ["host", "other_host", "bytes", "timing", "fastest", "median", "reference", *JUDGED]

_OUTCOMES = {
    Verdict.WRONG: "failure",
    Verdict.SLOW: "failure",
    Verdict.NOT_TESTED: "error",
    Verdict.INCONCLUSIVE: "skipped",
}
# Each attribute of a JUnit suite, and the element that it counts.
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}

_LABELS = {"host": "node", "other_host": "other_node", "cpu": "cpu"}
_VERDICTS = ", ".join(f"{verdict:d} {verdict.label}" for verdict in Verdict)


def _objects(table: pd.DataFrame, columns: list[str]) -> list[Row]:
    """Rows with verdicts in words, and null for NaN."""
    chosen = table[columns]
    if "verdict" in columns:
        chosen = chosen.assign(verdict=[Verdict(verdict).label for verdict in chosen["verdict"]])
    return list(json.loads(chosen.to_json(orient="records", double_precision=12)))


def _cores(result: Assessment) -> list[Row]:
    objects = _objects(result.cores, _CORE)
    for core in objects:
        core["launch"] = result.survey.launches[core["launch"]].name
        core["workloads"] = []
    for number, workload in zip(
        result.series["core"], _objects(result.series, _WORKLOAD + _COMPARED), strict=True
    ):
        objects[number]["workloads"].append(workload)
    return objects


def _stamp(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}" if time else None


def to_json(result: Assessment, status: Exit) -> str:
    """Every verdict, as docs/reference.md describes it."""
    tables = {"cores": result.cores, "nodes": result.nodes, "links": result.links}
    started = result.survey.started
    nodes = _objects(result.nodes, ["host", "cores", *JUDGED])
    document: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "time": _stamp(max(started.values(), default=None)),
        "judged": _stamp(datetime.now(timezone.utc)),
        "verdict": result.verdict.label,
        "status": int(status),
        "suspects": hostlist.compress(result.suspects),
        "min_effect": result.min_effect,
        "injected": any(entries(one.manifest, "injected") for one in result.survey.launches),
        "counts": {name: tally(table) for name, table in tables.items()},
        "incomplete": result.survey.gaps,
        "notes": result.notes,
        "findings": [
            {"verdict": finding.verdict.label, "subject": finding.subject, "reason": finding.reason}
            for finding in result.findings
        ],
        "nodes": [node | {"time": _stamp(started.get(node["host"]))} for node in nodes],
        "links": _objects(result.links, [*_LINK, "change"]),
        "cores": _cores(result),
    }
    return json.dumps(document, allow_nan=False) + "\n"


def to_junit(result: Assessment) -> str:
    """A suite per node, with a case for itself and for each core, and a suite of links."""
    root = ElementTree.Element("testsuites", name="parexp fleet")
    suites: dict[str, ElementTree.Element] = {}

    def add(group: str, name: str, row: Row) -> None:
        if group not in suites:
            suites[group] = ElementTree.SubElement(root, "testsuite", name=printable(group))
        names = {"classname": printable(group), "name": printable(name)}
        case = ElementTree.SubElement(suites[group], "testcase", names)
        if tag := _OUTCOMES.get(verdict := Verdict(row["verdict"])):
            message = printable(f"{verdict.label}: {row['reason']}")
            advice = "\n".join(map(printable, row.get("replay", ())))
            ElementTree.SubElement(case, tag, message=message).text = advice

    for node in result.nodes.to_dict("records"):
        add(node["host"], node["host"], node)
    for core in result.cores.to_dict("records"):
        add(core["host"], CORE_NAME.format_map(core), core)
    for link in result.links.to_dict("records"):
        add("all links", LINK_NAME.format_map(link), link)
    for number, gap in enumerate(result.survey.gaps, 1):
        add("all records", f"gap {number}", {"verdict": Verdict.NOT_TESTED, "reason": gap})
    for suite in (root, *root):
        for attribute, tag in _COUNTED.items():
            suite.set(attribute, str(len(suite.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def to_metrics(result: Assessment, status: Exit) -> CollectorRegistry:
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
