"""The rows of `make bench` that time a whole process on a file, less a launch without rows."""

import filecmp
import random
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from launch import RELEASE_TREE
from ratios import markdown

from parexp import paths
from parexp.errors import Exit
from parexp.sweep import child_environment, usable_cores

TITLES = {
    "file-kp": "kP on P-256, x and y",
    "file-compressed": "kP on P-256, compressed",
    "file-sum": "`--sum` on P-256, x and y",
    "file-e65537": "modexp 2048, e=65537, decimal",
}
ROWS, ROUNDS, CHECKED_ROWS = 1_000_000, 3, 100
RECORD = "file-jobs.csv"
SLOW = ("other build", "other build alone")  # these are in the first round only
RATIOS = (("other build", "one rank"), ("other build alone", "one rank"), ("one rank", "two ranks"))
MODELLED_RANKS = (64, 1024)
DISK_BYTES_PER_SECOND, QUEUE_SECONDS_PER_RANK = 1e10, 5e-5
PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
GENERATOR = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
# A process's peak memory starts from its parent's, so this small one starts each launch.
TIMER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "w"), check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _multiple(scalar: int) -> str:
    """Of P-256's generator, by the textbook. The scalars are random, so no sum is special."""

    def add(x1: int, y1: int, x2: int, y2: int) -> tuple[int, int]:
        rise, run = (3 * x1 * x1 - 3, 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, PRIME)
        x = (slope * slope - x1 - x2) % PRIME
        return x, (slope * (x1 - x) - y1) % PRIME

    point = GENERATOR
    for bit in f"{scalar:b}"[1:]:
        point = add(*point, *point)
        point = add(*point, *GENERATOR) if bit == "1" else point
    return "{:#x},{:#x}".format(*point)


def _job(name: str, count: int, rng: random.Random) -> tuple[str, list[str], Callable[[int], str]]:
    """The command, the lines of its file, and each answer by independent arithmetic."""
    if name == "file-e65537":
        modulus = rng.getrandbits(2048) | 1 << 2047 | 1
        rest = f",65537,{modulus}"
        lines = [
            "base,exponent,modulus",
            *(f"{rng.randrange(modulus)}{rest}" for _ in range(count)),
        ]
        return "modexp --decimal", lines, lambda i: str(pow(*map(int, lines[i + 1].split(","))))
    logs, scalars = ([rng.getrandbits(256) for _ in range(count)] for _ in range(2))
    form, columns = ("compressed", "point") if name == "file-compressed" else ("hex", "x,y")
    command = [str(paths.engine()), "kp", "--curve", "P-256", "--input", "-", "--format", form]
    text = "\n".join(["scalar", *map(hex, logs)])
    points = subprocess.run(command, input=text, text=True, capture_output=True).stdout.split()
    lines = [f"scalar,{columns}", *(f"{k:#x},{p}" for k, p in zip(scalars, points, strict=True))]
    if name == "file-sum":
        total = sum(a * k for a, k in zip(logs, scalars, strict=True))
        return "kp --curve P-256 --sum", lines, lambda _: _multiple(total)
    return "kp --curve P-256", lines, lambda i: _multiple(logs[i] * scalars[i])


def _launch(folder: Path, program: list[str], flags: str, rows: str) -> tuple[float, int]:
    """Returns the seconds and the peak KiB. Another build may lack --output, so it only prints."""
    output = ["--output", "answers"] if str(paths.engine()) in program else []
    (folder / "answers").unlink(missing_ok=True)
    timer = [sys.executable, "-S", "-c", TIMER, "log" if output else "answers"]
    command = [*timer, *program, *flags.split(), "--input", rows, *output]
    done = subprocess.run(
        command, cwd=folder, env=child_environment(), capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(program)} {flags} failed:\n{done.stderr}")
    return float(done.stdout.split()[0]), int(done.stdout.split()[1])


def _samples(
    name: str, folder: Path, programs: dict[str, list[str]], count: int, rounds: int, seed: int
) -> Iterator[dict[str, object]]:
    rng = random.Random(seed)
    flags, lines, answer = _job(name, count, rng)
    shares = {f"share of {ranks}": -(-count // ranks) for ranks in MODELLED_RANKS}
    for file, rows in {"all": count, "none": 0, **shares}.items():
        with (folder / file).open("w") as out:
            out.writelines(f"{line}\n" for line in lines[: rows + 1])
    _launch(folder, programs["one rank"], flags, "all")  # also warms up
    checked = (folder / "answers").rename(folder / "checked")
    found = checked.read_text().split()
    right = all(
        found[i] == answer(i) for i in rng.sample(range(len(found)), min(CHECKED_ROWS, len(found)))
    )
    size = (folder / "all").stat().st_size + checked.stat().st_size
    for round_ in range(rounds):
        entries = [each for each in (*programs, *shares) if round_ == 0 or each not in SLOW]
        for entry in rng.sample(entries, len(entries)):
            program = programs.get(entry, programs["one rank"])
            empty, _ = _launch(folder, program, flags, "none")
            seconds, peak = _launch(folder, program, flags, entry if entry in shares else "all")
            if not right or (
                entry in programs and not filecmp.cmp(checked, folder / "answers", False)
            ):
                print(f"in the row {name}, {entry} gave a wrong result", file=sys.stderr)
                sys.exit(Exit.WRONG)
            facts = {"row": name, "entry": entry, "round": round_, "rows": count, "bytes": size}
            yield facts | {"seconds": seconds - empty, "peak_kib": peak}


def measure(names: list[str], arguments: Namespace) -> None:
    """Adds the rows that the record lacks, as headline.py's arguments ask."""
    out, sizes = arguments.out, (arguments.file_rows, arguments.rounds or ROUNDS, arguments.seed)
    programs = {"one rank": [str(paths.engine())]}
    if usable_cores() > 1 and not arguments.one_core:
        programs["two ranks"] = ["mpirun", "-n", "2", "--bind-to", "core", *programs["one rank"]]
    release = RELEASE_TREE / "build" if (RELEASE_TREE / "built").exists() else None
    if folder := arguments.against.parent if arguments.against else release:
        other = f"{folder}/./parexp-mpi"  # never the very path of ours
        programs |= {"other build": ["mpirun", "-n", "1", other], "other build alone": [other]}
    for name in names:
        earlier = [pd.read_csv(out / RECORD)] if (out / RECORD).exists() else []
        if not earlier or name not in set(earlier[0]["row"]):
            with TemporaryDirectory(dir=out) as scratch:
                samples = pd.DataFrame(_samples(name, Path(scratch), programs, *sizes))
            pd.concat([*earlier, samples]).to_csv(out / RECORD, index=False)


def table(samples: pd.DataFrame) -> Iterator[str]:
    """From one or more records. Ratios are the medians of those within a round."""
    yield f"\nFile jobs of {samples['rows'].max():,} rows: the whole process, less an empty launch."
    yield "The other build is that of --against, or else version 0.1.0."
    yield (
        "The last two columns are a model, and no measurement: one rank's measured time for its "
        f"share of the rows, or if longer a disk's at {DISK_BYTES_PER_SECOND / 1e9:.0f} GB/s, "
        f"and {1e6 * QUEUE_SECONDS_PER_RANK:.0f} µs of the queue for each rank.\n"
    )
    header = [
        "File job",
        "One rank, s",
        "Over the other build under mpirun",
        "Over it alone",
        "Two ranks over one",
        "Peak MB",
    ]
    header += [f"Model of {ranks:,} ranks, s" for ranks in MODELLED_RANKS]
    lines = []
    for name, row in samples.groupby("row", sort=False):
        times = row.assign(launch=(row["round"].diff() < 0).cumsum()).pivot_table(
            "seconds", ["launch", "round"], "entry"
        )
        cells = [TITLES[str(name)], f"{times['one rank'].median():.2f}"]
        for over, under in RATIOS:
            cells += [
                f"{(times[over] / times[under]).median():.2f}" if {over, under} <= {*times} else ""
            ]
        cells += [f"{row.loc[~row['entry'].isin(SLOW), 'peak_kib'].max() * 1024 / 1e6:.0f}"]
        for ranks in MODELLED_RANKS:
            least = max(
                times[f"share of {ranks}"].median(), row["bytes"].max() / DISK_BYTES_PER_SECOND
            )
            cells += [f"{least + ranks * QUEUE_SECONDS_PER_RANK:.2f}"]
        lines.append(cells)
    yield markdown(header, lines)
