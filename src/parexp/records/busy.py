"""Whether the machine was busy with other work during a launch of a sweep."""

import json
from pathlib import Path

from parexp.errors import InputError

LOAD = "load.json"
# Other work may take this much of a core, and half of the cores that the launch leaves free.
BACKGROUND = 0.25


def was_busy(launch: Path) -> bool:
    """By the load.json in a launch's folder. False without one, as under Slurm."""
    file = launch / LOAD
    try:
        load = json.loads(file.read_bytes())
        return bool(load["other_work"] > BACKGROUND + max(0, load["cores"] - load["used"]) / 2)
    except FileNotFoundError:
        return False
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{file} is damaged. Copy it again, or remove its launch") from None
