"""Measures results/reference, and writes the published tables and figure from it.

`make reference` runs this. Measuring is a fixed list of steps, each of which keeps its records in
ROOT/results/reference-work, so the same command again goes on after a failure or an interrupt.
The tables are those between markers in README.md and docs/results.md.
"""

import argparse
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import reference_records as records
import reference_steps as steps
from reference_tables import FIGURE, PAGES, write_tables

from parexp import paths
from parexp.errors import Exit, InputError, ParexpError


def _read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", action="store_true", help="only write from the records")
    parser.add_argument("--only", nargs="+", choices=steps.PARTS, help="measure only these parts")
    parser.add_argument(
        "--anyway",
        action="store_true",
        help="measure beside other work or without the strongest libraries; the tables will say so",
    )
    parser.add_argument("--root", type=Path, help="write below this folder, on copies of the pages")
    parser.add_argument(
        "--smoke", action="store_true", help="try every step on a few samples; needs --root"
    )
    arguments = parser.parse_args()
    arguments.root = (arguments.root or paths.project_root()).resolve()
    if arguments.smoke and arguments.root == paths.project_root():
        parser.error("a smoke run's figures mean nothing, so give it a --root of its own")
    return arguments


def _run(arguments: argparse.Namespace) -> None:
    root: Path = arguments.root
    kept, work = root / "results/reference", root / "results/reference-work"
    if arguments.tables and not records.read_log(kept):
        raise InputError(f"{kept} has no {records.LOG}. Run `make reference` to measure it")
    for page in (page for page in PAGES if not (root / page).exists()):
        (root / page).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(paths.project_root() / page, root / page)
    plan = steps.plan([] if arguments.tables else arguments.only or steps.PARTS, arguments.smoke)
    failed = steps.measure(plan, work, arguments.anyway or arguments.smoke) if plan else []
    for part in dict.fromkeys(step.part for step in plan if step.part not in failed):
        records.keep(part, [work / step.name for step in plan if step.part == part], kept)
    write_tables(root)
    print(f"Wrote {', '.join(PAGES)} and {FIGURE} from {kept}.")
    if busy := records.busy_steps(records.read_log(kept)):
        print(f"The machine was busy during {', '.join(busy)}, and the tables say so.")
    if failed:
        raise ParexpError(
            f"these parts failed, and keep their earlier records and tables: {', '.join(failed)}. "
            f"The logs are in {work}. The same command again runs only the steps that failed"
        )
    for step in plan:  # its records are kept, so the next run measures it anew
        shutil.rmtree(work / step.name)
    with suppress(OSError):
        work.rmdir()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(_read_arguments())
    except ParexpError as error:
        print(f"reference: {error}", file=sys.stderr)
        sys.exit(error.status)
    except KeyboardInterrupt:
        print("reference: interrupted. The same command again goes on.", file=sys.stderr)
        sys.exit(Exit.INCOMPLETE)
