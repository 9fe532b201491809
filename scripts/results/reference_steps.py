"""The steps of `make reference`, and running those that are not done yet."""

import json
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from headline import processor
from launch import any_manifest
from reference_records import DONE

from parexp.errors import Exit, ParexpError
from parexp.records.busy import LOAD, was_busy
from parexp.sweep import child_environment, simulator_available, usable_cores
from parexp.sweep.folder import write_whole
from parexp.sweep.load import LoadMeter
from parexp.sweep.machine import missing_libraries

PARTS = ("headline", "papers", "simulation", "steadiness", "tour", "scaling")
RESUMING = ("papers", "tour", "scaling")  # these go on with the records that are there
REPRODUCE = "parexp reproduce --minutes 11"
LAUNCHES = 3
# These rows take minutes and hardly vary, so only the first launch has them.
ONCE = "*-simulated file-* sum-local"
PATIENCE_SECONDS = 30  # for other work to end, before a step
STEP_SECONDS = 30 * 60  # after which a step counts as hung
HERE = Path(__file__).resolve().parent
BENCH = HERE.parent / "bench"


@dataclass(frozen=True)
class Step:
    """A Python command that takes `--out FOLDER`."""

    part: str
    name: str
    command: tuple[object, ...]


def plan(parts: Sequence[str], smoke: bool) -> list[Step]:
    """The steps of these parts.

    The launches of the headline and of the tour are spread over the whole run. A virtual machine's
    host may keep two cores near each other or far apart for a minute at a time, and launches in a
    row would all meet the same placement.
    """

    def step(part: str, program: object, flags: str, tiny: str, seed: int = 0) -> Step:
        flags += f" --seed {seed}" * bool(seed) + f" {tiny}" * smoke
        return Step(part, f"{part}-{seed}" if seed else part, (program, *flags.split()))

    def sweeps(part: str, seed: int = 0) -> Step:
        return step(part, HERE / "reference_sweeps.py", part, "--smoke", seed)

    others = [
        step("papers", "-m", REPRODUCE, "lara anagreh --quick --launches 1"),
        step("simulation", BENCH / "simulation_error.py", "", "--launches 1 --seconds 0.05"),
        step(
            "steadiness",
            BENCH / "steadiness.py",
            "--launches 20 --repeats 3 --seconds 2",
            "--launches 1 --repeats 1 --seconds 0.05",
        ),
        sweeps("scaling"),
    ]
    few = "--rounds 1 modexp-256 modexp-2048 portable-* lara-* kp-P-256 python-256 fixed-simulated"
    seeds = range(1, (2 if smoke else LAUNCHES) + 1)
    headlines = [
        step("headline", BENCH / "headline.py", f"--skip {ONCE}" * (seed > 1), few, seed)
        for seed in seeds
    ]
    in_turn = zip_longest(headlines, [sweeps("tour", seed) for seed in seeds], others)
    return [each for each in chain.from_iterable(in_turn) if each and each.part in parts]


def _machine() -> dict[str, Any]:
    """The hardware, the build and the libraries."""
    manifest = any_manifest()
    return {
        "processor": processor(),
        "cores": usable_cores(),
        "virtual": "hypervisor" in Path("/proc/cpuinfo").read_text(),
        "system": platform.freedesktop_os_release()["PRETTY_NAME"],
        "mpi": manifest["mpi"].partition(",")[0],
        "missing_peers": missing_libraries(),
    } | {key: manifest[key] for key in ("commit", "compiler", "peers")}


def await_quiet(patience: float) -> None:
    """Return after a second without other work, or refuse."""
    end = time.monotonic() + patience
    with TemporaryDirectory() as name:
        while True:
            meter = LoadMeter()
            time.sleep(1)
            meter.record([Path(name)], usable_cores())
            if not was_busy(Path(name)):
                return
            if time.monotonic() > end:
                cores = json.loads(Path(name, LOAD).read_bytes())["other_work"]
                raise ParexpError(
                    f"the machine is busy: other work takes {cores:.1f} of its cores. When it is "
                    "quiet, the same command goes on from here. --anyway measures regardless"
                )


def _execute(step: Step, folder: Path) -> int:
    """Each step measures the simulator's costs anew, since saved ones may be from a busy time."""
    if step.part not in RESUMING:
        shutil.rmtree(folder / "records", ignore_errors=True)
    command = [sys.executable, *map(str, step.command), "--out", str(folder / "records")]
    with (folder / "output").open("w") as output, (folder / "log").open("a") as log:
        # `timeout` passes a signal on to the step's whole process group.
        process = subprocess.Popen(
            ["timeout", "--kill-after=10", str(STEP_SECONDS), *command],
            env=child_environment() | {"PAREXP_COSTS": str(folder / "costs")},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=log,
        )
    try:
        return process.wait()
    finally:
        process.terminate()
        process.wait()


def _take(step: Step, folder: Path, machine: dict[str, Any]) -> bool:
    """Run a step, and mark its folder as done if it succeeds."""
    folder.mkdir(parents=True, exist_ok=True)
    started, meter = datetime.now(timezone.utc), LoadMeter()
    status = _execute(step, folder)
    meter.record([folder], machine["cores"])
    seconds = round((datetime.now(timezone.utc) - started).total_seconds())
    if status:
        print(f"failed with status {status} after {seconds} s. {folder / 'log'} ends:")
        print(*(folder / "log").read_text().splitlines()[-8:], sep="\n", flush=True)
        if status == Exit.WRONG:
            raise ParexpError(f"{step.name} found a wrong result, so nothing was replaced")
        return False
    busy = was_busy(folder)
    print(f"{seconds} s{', on a busy machine' if busy else ''}", flush=True)
    facts = {"step": step.name, "started": started.isoformat(timespec="seconds")}
    facts |= {"seconds": seconds, "busy": busy} | json.loads((folder / LOAD).read_bytes())
    write_whole(folder / DONE, json.dumps(facts | {"machine": machine}))
    return True


def measure(steps: list[Step], work: Path, anyway: bool) -> list[str]:
    """Run the steps that `work` lacks. A failure does not stop the others; return its part."""
    machine = _machine()
    if machine["cores"] < 2 or not simulator_available():
        raise ParexpError("the reference run needs two cores and SimGrid (Debian: libsimgrid-dev)")
    if machine["missing_peers"] and not anyway:
        raise ParexpError(
            f"stronger libraries are not installed: {'; '.join(machine['missing_peers'])}. "
            "Run `make peers`. --anyway measures without them"
        )
    failed = []
    for number, step in enumerate(steps, 1):
        progress = f"[{number}/{len(steps)}] {step.name}: "
        if (work / step.name / DONE).exists():
            print(f"{progress}done earlier")
            continue
        if not anyway:
            await_quiet(PATIENCE_SECONDS)
        print(progress, end="", flush=True)
        if not _take(step, work / step.name, machine):
            failed.append(step.part)
    return list(dict.fromkeys(failed))
