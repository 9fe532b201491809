"""Running the engine for a paper's plans and operation counts."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from parexp import paths
from parexp.papers.counts import MOST_SETS, SETS, set_name
from parexp.papers.evidence import Evidence, Paper
from parexp.papers.passes import engine_seed
from parexp.records import Run
from parexp.sweep.folder import write_whole
from parexp.sweep.machine import output_of, usable_cores


def _write(folder: Path, commands: Mapping[str, str]) -> None:
    """The output of each command whose file is missing. No clock matters, so all cores work."""

    def write(name: str) -> None:
        if not (file := folder / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, output_of([paths.engine(), *commands[name].split()], timeout=600))

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(write, commands))


def run_untimed(paper: Paper, folder: Path, seed: int = 1) -> None:
    """Write the plans and counts that a folder lacks, with more sets where a claim stays open."""

    def sets(names: Iterable[str], count: int) -> dict[str, str]:
        return {
            set_name(name, number): f"{paper.sampled[name]} --seed {engine_seed(seed, number)}"
            for name in names
            for number in range(1, count + 1)
        }

    _write(folder, {**paper.untimed, **sets(paper.sampled, SETS)})
    if paper.sampled:
        claims = paper.claims(Evidence(folder, Run([])))
        begun = {name for name in paper.sampled if (folder / set_name(name, SETS + 1)).exists()}
        _write(folder, sets(begun.union(*(claim.cases for claim in claims)), MOST_SETS))
