"""Measure the reference run and draw the README's figure from it: `make reference`.

The run is `parexp reproduce --quick` with few rounds, and the sweeps tour, strong and weak. Only
its records are kept, without this machine's host names and paths, so that they can be published.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from parexp.errors import Exit
from parexp.figures import against_size
from parexp.papers import PAPERS
from parexp.papers.run import Options, run_papers
from parexp.papers.verdicts import studies_in, tally, write_claims
from parexp.stats import select, summarize
from parexp.sweep import Sweep, load_sweep, run_sweep, shipped_sweep

ROUNDS = 15
SCALING_ROUNDS = 9


def anonymous(manifest: Path) -> str:
    """A manifest with numbered hosts, and with bare names for the paths in its command."""
    record = json.loads(manifest.read_bytes())
    hosts: dict[str, str] = {}
    for rank in record["ranks"]:
        rank["host"] = hosts.setdefault(rank["host"], f"node{len(hosts) + 1}")
    record["command"] = [Path(w).name if w.startswith("/") else w for w in record["command"]]
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def publish(source: Path, target: Path) -> None:
    """Copy the records, and leave the scripts and logs."""
    for file in source.rglob("*"):
        if file.suffix in (".csv", ".json") and file.name != "sweep.json":
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(anonymous(file) if file.name == "manifest.json" else file.read_text())


def measure_scaling(folder: Path) -> Exit:
    """Strong and weak scaling on up to 64 simulated ranks."""
    for name in ("strong", "weak"):
        experiments = load_sweep(shipped_sweep(name)).experiments
        short = Sweep(tuple(each.changed(rounds=SCALING_ROUNDS) for each in experiments))
        if status := run_sweep(short, folder / name / "simgrid", "simgrid"):
            return status
    return Exit.DONE


def main() -> int:
    """Replace the folder and the figure, if every launch succeeds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("figure", type=Path)
    parser.add_argument("--scaling", action="store_true", help="replace only FOLDER/scaling")
    paths = parser.parse_args()
    if any(paths.folder.glob("*")) and not (paths.folder / "claims.csv").is_file():
        parser.error(f"{paths.folder} is not a reference run, so it will not be replaced")
    scratch = Path(tempfile.mkdtemp(prefix="parexp-reference-"))
    status = measure_scaling(scratch / "scaling")
    if status is Exit.DONE and not paths.scaling:
        status = run_sweep(load_sweep(shipped_sweep("tour")), scratch / "tour") or run_papers(
            list(PAPERS.values()), scratch, Options(quick=True, rounds=ROUNDS)
        )
    if status is not Exit.DONE:
        print(f"Nothing was replaced. The logs are in {scratch}", file=sys.stderr)
        return status
    shutil.rmtree(paths.folder / "scaling" if paths.scaling else paths.folder, ignore_errors=True)
    publish(scratch, paths.folder)
    shutil.rmtree(scratch)
    if paths.scaling:
        return Exit.DONE
    studies = studies_in(paths.folder)
    write_claims(studies, paths.folder)
    print(tally(studies).to_text())
    table = select(summarize(paths.folder / "tour").table, chosen=True, timing="measured")
    if not (chart := against_size(table)):
        print(f"{paths.figure} needs times from two cores", file=sys.stderr)
        return Exit.FAILED
    paths.figure.write_bytes(chart.render(paths.figure.suffix[1:]))
    return Exit.DONE


if __name__ == "__main__":
    sys.exit(main())
