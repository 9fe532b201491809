"""The text between the markers of README.md and docs/results.md, from the kept records."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from launches import read_results, rounded, spread
from reference_figure import speedup_figure
from reference_records import Log, busy_steps, read_log

from parexp.errors import InputError
from parexp.papers import PAPERS
from parexp.papers.archives import paper_folder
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
from parexp.report.tables import listed
from parexp.stats import rows, select

PAGES = README, RESULTS = "README.md", "docs/results.md"
FIGURE = "docs/speedup.svg"
EVERY_ROW = "results/reference/headline.csv"
README_ROWS = "modexp-2048 modexp-4096 rsa-2048 batch-2048 kp-P-256 kp-secp256k1 batch-P-256 sum"
RESULTS_ROWS = """modexp-256 modexp-1024 modexp-2048 modexp-4096 modexp-8192 modexp-262144
    e65537-same rsa-2048 batch-2048 fixed-4096 python-256 kp-P-256 kp-P-384 kp-secp256k1 kg-P-256
    batch-P-256 sum no-ifma-2048 portable-2048 lara-1024"""
FIGURE_ROWS = """modexp-256 modexp-1024 modexp-2048 modexp-4096 e65537-same rsa-2048 batch-2048
    kp-P-256 kp-P-384 kp-secp256k1 batch-P-256 sum no-ifma-2048 portable-2048 lara-1024"""
WITHOUT_IFMA = ["no-ifma-2048", "sum-avx2"]
LEAST_SPEEDUP = 1.05  # a second core that gives less counts as giving nothing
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


def _table(header: Sequence[str], body: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *body)
    return "\n".join(f"| {' | '.join(str(cell) for cell in line)} |" for line in lines)


def _results(kept: Path, log: Log) -> pd.DataFrame:
    """On a processor that has no IFMA, the rows that turn it off only repeat others."""
    repeats = WITHOUT_IFMA if "without AVX-512 IFMA" in _processor(log) else []
    return read_results(kept).drop(repeats, errors="ignore")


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


def _ratios(results: pd.DataFrame, names: str, times: bool) -> str:
    header = ["Work", "Library", *["Our µs"] * times, "One core", "Two cores", "Parallel speedup"]
    cells = (
        [row["work"], row["rival"].replace(" or ", "/"), *[rounded(row["microseconds"])] * times]
        + [spread(row, figure) for figure in ("one_core", "two_cores", "gain")]
        for row in rows(results.filter(names.split(), axis=0))
    )
    return _table(header, cells)


def _losses(results: pd.DataFrame) -> list[str]:
    """Where a library is faster, and where more cores add little."""
    raced = rows(results[~results["rival"].str.startswith("our ")])
    simulated = rows(select(results, timing="simulated"))
    cases = {
        "On one core, a library is faster at {}.": [
            f'"{row["work"]}" ({rounded(row["one_core"])})' for row in raced if row["one_core"] < 1
        ],
        "A library won some launches of {}.": [
            f'"{row["work"]}"' for row in raced if row["one_core_least"] < 1 <= row["one_core"]
        ],
        "A second core adds {}.": _idle_core(select(results, timing="measured")),
        "Many ranks give a speedup of only {}.": [
            f'{spread(row, "gain")} at "{row["work"]}"' for row in simulated
        ],
    }
    return [sentence.format(listed(found)) for sentence, found in cases.items() if found]


def _idle_core(results: pd.DataFrame) -> list[str]:
    speedups = results.set_index("work")["gain"].dropna()
    if not (idle := (speedups < LEAST_SPEEDUP).sum()):
        return []
    return [
        f"less than {LEAST_SPEEDUP - 1:.0%} in {idle} of the {len(speedups)} rows that try it, and "
        f'the least speedup is {rounded(speedups.min())}, at "{speedups.idxmin()}"'
    ]


def _neighbour(kept: Path, log: Log) -> list[str]:
    if "steadiness" not in log:
        return []
    ratios = pd.read_csv(kept / "steadiness/ratios.csv")
    beside = ratios[ratios["machine"].str.contains("neighbour")]
    least, most = beside.groupby("work")["ratio"].median().agg(["min", "max"])
    return [
        f"{_warnings(log, 'steadiness')}When another program shares a core, two ranks run at "
        f"{rounded(least)} to {rounded(most)} times one rank's speed, depending on the work."
    ]


def _headline_blocks(kept: Path, log: Log, results: pd.DataFrame) -> dict[tuple[str, str], str]:
    cells = (
        f"{_warnings(log, 'headline')}A cell is the median of {len(log['headline'])} launches, "
        "with their range in brackets."
    )
    losses = _losses(results)
    readme = (
        "Each ratio is the fastest library's time on one core over parexp's, so above 1 parexp is "
        "faster.\nThe parallel speedup is what the second core added, in the same rounds.\n"
        f"{cells}\nThey were measured on this processor: {_processor(log)}.\n\n"
        f"{_ratios(results, README_ROWS, times=False)}\n\n"
    )
    return {
        (README, "ratios"): readme + "\n".join([*losses, *_neighbour(kept, log)]),
        (RESULTS, "hardware"): _hardware(log),
        (RESULTS, "headline"): (
            f"{cells}\n[headline.csv](../{EVERY_ROW}) has all {len(results)} rows.\n\n"
            f"{_ratios(results, RESULTS_ROWS, times=True)}"
        ),
        (RESULTS, "losses"): "\n".join(losses),
    }


def _verdict_blocks(kept: Path, log: Log) -> dict[tuple[str, str], str]:
    claims = pd.read_csv(kept / "claims.csv", keep_default_na=False)
    claims["verdict"] = claims["verdict"].str.partition(":")[0]
    verdicts = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTABLE)
    counts, central = [], []
    runs = {key: kind_of_run(paper_folder(kept, key)) for key in claims["paper"].unique()}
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
        f"{_table(['Paper', *map(str.capitalize, verdicts)], counts)}"
    )
    detail = (
        "Here is one timed claim from each paper, with our interval.\n"
        "[claims.csv](../results/reference/claims.csv) has them all.\n\n"
        f"{_table(['Speedup', 'Published', 'Ours', 'Verdict'], central)}"
    )
    return {(README, "verdicts"): tally, (RESULTS, "verdicts"): f"{tally}\n\n{detail}"}


def generated(root: Path) -> dict[str, str]:
    """The pages and the CSV as the records give them. A part without records keeps its text."""
    kept = root / "results/reference"
    log = read_log(kept)
    files = {page: (root / page).read_text(encoding="utf-8") for page in PAGES}
    blocks = _verdict_blocks(kept, log) if "papers" in log else {}
    if "headline" in log:
        results = _results(kept, log)
        files[EVERY_ROW] = results.to_csv(float_format="%.3f", lineterminator="\n")
        blocks |= _headline_blocks(kept, log, results)
    for part in {"simulation", "steadiness"} & log.keys():
        table = (kept / part / "table.md").read_text(encoding="utf-8")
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
    if "headline" in log:
        shown = _results(kept, log).filter(FIGURE_ROWS.split(), axis=0)
        (root / FIGURE).write_bytes(speedup_figure(shown, _processor(log)))
