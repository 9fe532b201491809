"""The tables and numbers of README.md and docs/results.md, from the kept records.

A table stands between the lines <!-- NAME --> and <!-- /NAME -->. A number in a sentence stands
between <!--ROW.COLUMN--> and <!---->, and is that cell of headline.csv.
"""

import re
from pathlib import Path

import file_jobs
import pandas as pd
import simulation_error
import steadiness
from launches import read_races, results_of, spread, target_cells
from ratios import Race, markdown, rounded
from reference_figure import ranks_figure
from reference_records import Log, busy_steps, read_log

from parexp.errors import InputError
from parexp.papers import PAPERS
from parexp.papers.claims import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    NOT_TESTABLE,
    QUICK_NOTE,
    REPRODUCED,
    marked,
)
from parexp.papers.evidence import kind_of_run
from parexp.papers.verdicts import studies_in, write_claims
from parexp.records.archives import unpacked
from parexp.report.tables import listed
from parexp.stats import rows, select

PAGES = README, RESULTS = "README.md", "docs/results.md"
FIGURE = "docs/ranks.svg"
EVERY_ROW = "results/reference/headline.csv"
README_ROWS = """modexp-2048 modexp-65536 rsa-2048 batch-2048 kp-P-256 kp-BLS12-381 sum
    portable-2048 lara-1024"""
RESULTS_ROWS = """modexp-1024 modexp-2048 modexp-4096 modexp-65536 e65537-same rsa-2048 rsa-4096
    batch-2048 fixed-4096 kp-P-256 kp-P-384 kp-secp256k1 kp-BLS12-381 kg-P-256 batch-P-256 sum
    no-ifma-2048"""
# For each paper, one claim as claims.csv names it, and in a few words.
CENTRAL_CLAIMS = {
    "lara": ("Figure 3, Table 1: speedup of balanced parts on 8 ranks", "Lara: 8 balanced parts"),
    "al-somani": (
        "Discussion: at r = 8 the new method takes less time than both others",
        "Al-Somani: 8 requests, over earlier methods",
    ),
    "anagreh": ("Figure 3: speedup at 256 bits, NAF, N = 1/3", "Anagreh: 2 cores, 256 bits"),
    "arruda": (
        "Table V: speedup of Bipartite on 2 threads, 4096 bits",
        "Arruda: bipartite multiplication, 4096 bits",
    ),
    "kanniah": (
        "Table I: EC + Montgomery, two cores over one, 192 bits",
        "Kanniah: two-core ladder, 192 bits",
    ),
}


def _warnings(log: Log, part: str) -> str:
    """What the reader must know before trusting a part's figures."""
    text = ""
    if busy := busy_steps(log, part):
        text += f"**The machine was busy with other work during {listed(busy)}.**\n"
    if part == "headline" and any(step["machine"]["missing_peers"] for step in log[part]):
        text += "**Some of the strongest libraries were not installed.**\n"
    return text


def _processor(log: Log) -> str:
    machine = log["headline"][0]["machine"]
    name = re.sub(r"\((R|TM)\)", "", machine["processor"])
    return f"{name}, in a virtual machine" if machine["virtual"] else name


def _hardware(log: Log) -> str:
    steps = [step for part in log.values() for step in part]
    machine = log["headline"][0]["machine"]
    days = sorted({step["started"][:10] for step in steps})
    commits = [f"`{step['machine']['commit']}`" for step in steps]
    libraries = [f"{each['name']} {each['version']}" for each in machine["peers"]]
    return (
        f"The figures were measured on {listed(days)} at commit {listed(commits)}.\n"
        f"The machine had {machine['cores']} cores: {_processor(log)}.\n"
        f"It ran {listed([machine[key] for key in ('system', 'compiler', 'mpi')])}.\n"
        f"The libraries were {listed(libraries)}."
    )


def _headline_blocks(
    log: Log, races: dict[str, list[Race]], results: pd.DataFrame
) -> dict[tuple[str, str], str]:
    """Results shows every row that a library wins."""
    warnings = _warnings(log, "headline")
    short = markdown(
        ["Work", "Fastest library", "One core", "Two cores"],
        (
            [row["work"], row["rival"].partition(" or ")[0]]
            + [spread(row | {"launches": 1}, figure) for figure in ("one_core", "two_cores")]
            for row in rows(results.filter(README_ROWS.split(), axis=0))
        ),
    )
    lost = (results["one_core"] < 1) & ~results["rival"].str.startswith("our ")
    long = markdown(
        ["Work", "Library", "Our µs", "One core", "Parallel speedup"],
        (
            [row["work"], row["rival"].replace(" or ", "/"), rounded(row["microseconds"])]
            + [spread(row, figure) for figure in ("one_core", "gain")]
            for row in rows(results[results.index.isin(RESULTS_ROWS.split()) | lost])
        ),
    )
    targets = markdown(["Work", "Against", "Target", "Measured"], target_cells(races))
    return {
        (README, "ratios"): f"{warnings}\n{short}\n\nThe processor was {_processor(log)}.",
        (RESULTS, "hardware"): _hardware(log),
        (RESULTS, "headline"): f"{warnings}\n{long}",
        (RESULTS, "targets"): targets,
    }


def _with_numbers(text: str, results: pd.DataFrame) -> str:
    def number(found: re.Match[str]) -> str:
        known = found[1] in results.index
        cell = rounded(results[found[2]][found[1]]) if known else found[3]
        return f"<!--{found[1]}.{found[2]}-->{cell}<!---->"

    return re.sub(r"<!--([\w-]+)\.(\w+)-->(.*?)<!---->", number, text)


def _verdict_blocks(kept: Path, log: Log) -> dict[tuple[str, str], str]:
    claims = pd.read_csv(kept / "claims.csv", keep_default_na=False)
    claims["verdict"] = claims["verdict"].str.partition(":")[0]
    verdicts = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTABLE)
    counts, central = [], []
    runs = {key: kind_of_run(unpacked(kept / key)) for key in claims["paper"].unique()}
    for key, run in runs.items():
        own = select(claims, paper=key)
        title = marked(PAPERS[key].title, run)
        counts.append([title, *((own["verdict"] == v).sum() for v in verdicts)])
        claim, words = CENTRAL_CLAIMS[key]
        found = own.set_index("claim").loc[claim]
        ours = f"{found['ours']}{', simulated' if found['timing'] == 'simulated' else ''}"
        central.append([marked(words, run), found["published"], ours, found["verdict"]])
    quick = f"\n{QUICK_NOTE}" * ("quick" in runs.values())
    tally = (
        f"{_warnings(log, 'papers')}The table counts each paper's claims by verdict. A claim is "
        f"inconclusive if the measurements allow either answer.{quick}\n\n"
        f"{markdown(['Paper', *map(str.capitalize, verdicts)], counts)}"
    )
    detail = (
        "Here is one timed claim from each paper, with our interval.\n"
        "[claims.csv](../results/reference/claims.csv) has them all.\n\n"
        f"{markdown(['Speedup', 'Published', 'Ours', 'Verdict'], central)}"
    )
    return {(README, "verdicts"): tally, (RESULTS, "verdicts"): f"{tally}\n\n{detail}"}


def generated(root: Path) -> dict[str, str]:
    """The pages and the CSV as the records give them. A part without records keeps its text."""
    kept = root / "results/reference"
    log = read_log(kept)
    files = {page: (root / page).read_text(encoding="utf-8") for page in PAGES}
    blocks = _verdict_blocks(kept, log) if "papers" in log else {}
    if "headline" in log:
        launches = sorted(unpacked(kept / "headline.zip").iterdir())
        results = results_of(races := read_races(launches))
        files = {page: _with_numbers(text, results) for page, text in files.items()}
        files[EVERY_ROW] = results.to_csv(float_format="%.3f", lineterminator="\n")
        blocks |= _headline_blocks(log, races, results)
        if jobs := [pd.read_csv(file) for each in launches for file in each.glob(file_jobs.RECORD)]:
            blocks[RESULTS, "file jobs"] = "\n".join(file_jobs.table(pd.concat(jobs)))
    for part, script in (("simulation", simulation_error), ("steadiness", steadiness)):
        if part not in log:
            continue
        table = script.describe(
            *map(pd.read_csv, sorted(unpacked(kept / f"{part}.zip").glob("*.csv")))
        )
        blocks[RESULTS, part] = f"{_warnings(log, part)}\n{table}"
    for (page, name), block in blocks.items():
        before, opening, rest = files[page].partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition(f"<!-- /{name} -->\n")
        if not closing:
            raise InputError(f"{page} lacks the lines <!-- {name} --> and <!-- /{name} -->")
        files[page] = f"{before}{opening}\n{block.strip()}\n\n{closing}{after}"
    return files


def write_tables(root: Path) -> None:
    """Judge the papers' claims again, and write the pages, the CSV and the figure."""
    kept = root / "results/reference"
    log = read_log(kept)
    if "papers" in log:
        write_claims(studies_in(kept), kept)
    for name, text in generated(root).items():
        (root / name).write_text(text, encoding="utf-8")
    if "scaling" in log:
        (root / FIGURE).write_bytes(ranks_figure(unpacked(kept / "scaling/strong") / "simgrid"))
