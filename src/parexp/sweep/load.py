"""Measuring how much other work this machine does during a launch.

The load average cannot tell: it lags by a minute, and counts the sweep's own earlier launches.
"""

import json
import os
import resource
import time
from contextlib import suppress
from pathlib import Path

from parexp.records.busy import LOAD
from parexp.sweep.folder import write_whole
from parexp.sweep.machine import physical_cores, read_setting

_TICK = 0.01  # seconds; the unit of /proc/stat
_WORKING = (1, 2, 3, 6, 7, 8)  # its columns user, nice, system, irq, softirq and steal


def _others_seconds() -> float | None:
    """The time that our CPUs have worked, less that of this process and its ended children."""
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    lines = [line.split() for line in read_setting("/proc/stat").splitlines()]
    ticks = [int(cells[column]) for cells in lines if cells[0] in ours for column in _WORKING]
    own = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(ticks) * _TICK - sum(use.ru_utime + use.ru_stime for use in own) if ticks else None


class LoadMeter:
    """Measures from when it is made. Without Linux's /proc/stat it records nothing."""

    def __init__(self) -> None:
        self._started, self._before = time.monotonic(), _others_seconds()

    def record(self, attempts: list[Path], used: int) -> None:
        """Write load.json for the attempts, which have ended and ran on `used` cores."""
        after, seconds = _others_seconds(), time.monotonic() - self._started
        if after is None or self._before is None:
            return
        others = max(0, after - self._before - 2 * _TICK) / seconds  # less the ticks' rounding
        load = {"cores": physical_cores(), "used": used, "other_work": round(others, 3)}
        for attempt in attempts:
            with suppress(OSError):  # the launch itself reports a full disk
                write_whole(attempt / LOAD, json.dumps(load) + "\n")
