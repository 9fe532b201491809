"""Checking a sweep's names and curves with the engine, before anything runs."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep import values
from parexp.sweep.folder import JOBS
from parexp.sweep.machine import engine_listing, output_of
from parexp.sweep.spec import Experiment, Sweep

_AXES = {"schedule": "schedules", "recoding": "recodings", "kernel": "kernels", "coords": "coords"}


def _try_curve(curve: str | Path) -> None:
    try:
        output_of([paths.engine(), "kp", "--curve", curve, "--scalar", "1"], timeout=600)
    except ParexpError as error:
        raise ValueError(str(error).rpartition("parexp-mpi: ")[2]) from None


class Names:
    """Spells names as the engine lists them.

    A curve file is renamed to a copy in the sweep's folder. The copy's name holds a digest, so
    an edited curve makes a changed sweep.
    """

    def __init__(self, sweep: Sweep) -> None:
        self._listing = engine_listing()
        self._origin = sweep.origin
        self.copies: dict[str, bytes] = {}
        self.experiments = [self._checked(experiment) for experiment in sweep.experiments]

    def _listed(self, word: str, key: str, also: Iterable[str] = ()) -> str:
        names = {name: name for name in also}
        for entry in self._listing[key]:
            names |= dict.fromkeys([entry["name"], *entry.get("aliases", ())], entry["name"])
        return names[values.choice(word, names)]

    def _curve(self, word: str) -> str:
        if word.lower().startswith("random:"):
            _try_curve(word.lower())
            return word.lower()
        file = (self._origin.folder / word).absolute()
        try:
            return self._listed(word, "curves")
        except ValueError:
            if not re.search(r"[/.]", word) and not file.is_file():
                raise
        _try_curve(file)
        data = file.read_bytes()
        plain = re.sub(r"[^A-Za-z0-9.-]", "_", file.name)
        copy = f"{JOBS}/{hashlib.sha256(data).hexdigest()[:8]}/{plain}"
        self.copies[copy] = data
        return copy

    def _checked(self, experiment: Experiment) -> Experiment:
        names = {}
        for key in (*_AXES, "curve"):
            try:
                names[key] = tuple(
                    dict.fromkeys(
                        self._listed(word, _AXES[key], ("auto", "all"))
                        if key in _AXES
                        else self._curve(word)
                        for word in getattr(experiment, key)
                    )
                )
            except ValueError as error:
                where = f"{self._origin.name}, experiment {experiment.name}"
                raise InputError(f"{where}: {key}: {error}") from None
        return experiment.model_copy(update=names)
