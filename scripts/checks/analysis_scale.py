"""Times the analysis of many records on two cores, and fails if it is over its limits.

analysis_scale.py summary [SAMPLES]    a million samples, in 15 s and 1 GB
analysis_scale.py report [CASES]       a run of 300 cases, in two minutes
"""

import os
import sys
import tempfile
import time

from parexp import paths
from parexp.sweep.machine import output_of

SERIES = 7  # at least, in each case: the schedules, the critical path and the libraries


def measure(command: str, cases: int, rounds: int) -> tuple[float, float]:
    """Analyse records of very short powers, and print and return the seconds and megabytes."""
    sizes = ",".join(str(256 + 8 * case) for case in range(cases))
    work = f"modexp --bits {sizes} --exponent-bits 16 --recoding binary --kernel plain --ranks 1,2"
    flags = f"{work} --schedule serial,balanced,uniform,pipeline --rounds {rounds}".split()
    with tempfile.TemporaryDirectory() as folder:
        output_of(["mpirun", "-n", "2", paths.engine(), "bench", *flags, "--out", folder], 3600)
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        start = time.perf_counter()
        words = [sys.executable, "-m", "parexp", command, folder]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status, use = os.wait4(
            os.posix_spawn(words[0], words, os.environ, file_actions=quiet), 0
        )
        seconds, megabytes = time.perf_counter() - start, use.ru_maxrss * 1024 / 1e6
    if status:
        sys.exit(f"parexp {command} failed")
    print(f"parexp {command}: {seconds:.1f} s, {megabytes:.0f} MB, load {os.getloadavg()[0]:.1f}")
    return seconds, megabytes


def check_summary(samples: int = 1_000_000) -> bool:
    seconds, megabytes = measure("summary", cases=92, rounds=-(-samples // (92 * SERIES)))
    return seconds <= 15 and megabytes <= 1000


def check_report(cases: int = 300) -> bool:
    return measure("report", cases, rounds=30)[0] <= 120


if __name__ == "__main__":
    checks = {"summary": check_summary, "report": check_report}
    if len(sys.argv) < 2 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    sys.exit(not checks[sys.argv[1]](*map(int, sys.argv[2:])))
