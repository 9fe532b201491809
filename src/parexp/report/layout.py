"""Which statistics each readable table shows."""

import pandas as pd

from parexp.records.columns import OPERATIONS
from parexp.report.tables import Table, interval, number, share
from parexp.stats import Row, Summary, estimate_of, rows
from parexp.stats.compare import shared_problem
from parexp.stats.contender import case_label, library_label, method_label, problems, workload_label
from parexp.stats.scaling import strong_scaling, weak_scaling, worth_showing
from parexp.units import duration, time_unit

_BRIEF = ["Method", "Ranks×threads", "n", "Median", "95% interval", "Over serial", "Over library"]


def _ratio(row: Row, column: str, pointer: str) -> str:
    estimate = estimate_of(row, column)
    if row[pointer] == row["row"]:
        return "baseline"
    return f"{number(estimate.value)} {interval(estimate.low, estimate.high)}".rstrip()


def _team(row: Row) -> str:
    text = f"{row['ranks']}×{row['threads']}"
    if row["nodes"] > 1:
        text += f" on {row['nodes']} nodes"
    used = row["processors"]
    return text if used == row["ranks"] * row["threads"] else f"{text} ({used} used)"


def _cells(row: Row, scale: float) -> dict[str, str]:
    spread = {"Min": "min", "Mean": "mean", "SD": "std", "p99": "p99"}
    return {
        "Method": row["method"] + (" (auto)" if row["chosen"] else ""),
        "Ranks×threads": _team(row),
        "n": str(row["samples"]),
        "Median": number(row["median"] * scale, 4),
        "95% interval": interval(row["median_low"] * scale, row["median_high"] * scale, 4) or "–",
        "Over serial": _ratio(row, "speedup", "baseline_row"),
        "Parallel efficiency": share(row["efficiency"]),
        "Karp-Flatt": number(row["karp_flatt"], 2),
        "Over library": _ratio(row, "library_speedup", "library_row"),
        **{title: number(row[name] * scale, 4) for title, name in spread.items()},
        "Chain share": share(row["chain_share"]),
        "p×t²": number(row["processors_time2"] * scale**2),
    }


def summary_tables(summary: Summary, *, full: bool = True) -> list[Table]:
    """A table per problem, machine and kind of timing."""
    tables = []
    for part in problems(summary.table):
        head, *_ = listed = rows(part)
        scale, unit = time_unit(part["median"].min())
        cells = pd.DataFrame([_cells(row, scale) for row in listed])
        libraries = ", ".join(sorted({*map(library_label, listed)} - {""})) or "none timed"
        caption = (
            f"{case_label(head)}: {unit} per request, {head['timing']} on {head['machine']}. "
            f"Fastest installed library: {libraries}."
        )
        name = f"{case_label(head)} {head['timing']}"
        shown = cells if full else cells[[*_BRIEF, "Chain share"]]
        breaks = ("Over serial", "Over library", "Min")
        tables.append(Table(name, caption, shown, key_columns=2, breaks=breaks))
    return tables


def fixed_base_tables(summary: Summary) -> list[Table]:
    """What each table or prepared set cost, which the times per request leave out; none if none."""
    cells = [
        {
            "Case": case_label(row),
            "Timing": row["timing"],
            "Method": row["method"],
            "Ranks×threads": _team(row),
            "Time to build": duration(row["table_seconds"]),
            "MiB": number(row["table_bytes"] / 2**20),
            "Repaid after": number(row["repaid_after"], 1),
        }
        for row in rows(summary.table.dropna(subset=["table_seconds"]))
    ]
    caption = (
        "The tables of fixed bases and of prepared terms, which are built before the clock starts, "
        "and the predicted number of requests that repay each."
    )
    return [Table("fixed-base tables", caption, pd.DataFrame(cells), 3)] * bool(cells)


def scaling_tables(summary: Summary) -> list[Table]:
    """The numbers of the figures of strong and weak scaling."""
    tables = []
    for kind, points in (("Strong", strong_scaling(summary)), ("Weak", weak_scaling(summary))):
        for part in worth_showing(points, ("machine", "timing")):
            listed = rows(part)
            cells = [
                {
                    "Work": f"{workload_label(row)} {row['series']}",
                    "Ranks": str(row["ranks"]),
                    "Used": str(row["processors"]),
                    "Median": duration(row["median"]),
                    "Over one rank": str(estimate_of(row, "speedup")),
                    "Efficiency": share(row["efficiency"]),
                }
                for row in listed
            ]
            title = f"{kind} scaling, {listed[0]['timing']}"
            caption = f"{title} on {listed[0]['machine']}."
            tables.append(Table(title, caption, pd.DataFrame(cells)))
    return tables


def count_table(counts: pd.DataFrame) -> Table:
    """The operations on each method's critical path."""
    titles = {name: name.capitalize() for name in OPERATIONS} | {"products": "Multiplications"}
    cells = [
        {"Case": case_label(row), "Method": method_label(row), "Ranks×threads": _team(row)}
        | {title: number(row[name], 4) for name, title in titles.items()}
        for row in rows(counts[counts["rank"] == "critical"])
    ]
    caption = "Operations on the critical path, counted in an untimed pass."
    return Table("operations", caption, pd.DataFrame(cells).drop_duplicates(), 2)


def comparison_tables(compared: pd.DataFrame) -> list[Table]:
    """The result of `compare`, a table per problem and kind of timing."""
    tables = []
    for part in problems(compared):
        scale, unit = time_unit(part["before"].min())
        listed = rows(part)
        cells = [
            {
                "Method": row["method"],
                "Ranks×threads": _team(row | {"processors": row["ranks"] * row["threads"]}),
                "First": number(row["before"] * scale, 4),
                "Second": number(row["after"] * scale, 4),
                "Ratio": number(row["ratio"], 4),
                "95% interval": interval(row["ratio_low"], row["ratio_high"], 4) or "–",
                "Second is": row["verdict"],
            }
            for row in listed
        ]
        case = case_label(shared_problem(listed[0]))
        where = f", on {listed[0]['machine']}" * (compared["machine"].nunique() > 1)
        caption = f"{case}: {unit} per request, {listed[0]['timing']}{where}."
        tables.append(Table(case, caption, pd.DataFrame(cells)))
    return tables
