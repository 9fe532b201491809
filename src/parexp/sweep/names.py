"""Checking a sweep's names, curves and contenders with the engine, before anything runs."""

import hashlib
import re
from pathlib import Path

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep import values
from parexp.sweep.folder import JOBS
from parexp.sweep.machine import output_of
from parexp.sweep.spec import Experiment, Sweep, offer

_AXES = {"schedule": "schedules", "recoding": "recodings", "kernel": "kernels", "coords": "coords"}


def _ask_engine(*arguments: str | Path) -> str:
    """The engine's output. Its refusal is a ValueError."""
    try:
        return output_of([paths.engine(), *arguments], timeout=600)
    except ParexpError as error:
        said = str(error).rpartition("parexp-mpi: ")[2]
        raise ValueError(said.removeprefix("contender ")) from None


class Names:
    """Spells names as the engine lists them.

    A curve file is renamed to a copy in the sweep's folder. The copy's path holds a digest, so an
    edited curve makes a changed sweep. That path names a task's folder, so it is kept plain;
    `as_typed` leads from it to the copy that the engine reads, which keeps the file's own name.
    """

    def __init__(self, sweep: Sweep, unsafe_in_names: str) -> None:
        self._unsafe = unsafe_in_names
        self.as_typed: dict[str, str] = {}
        self._origin = sweep.origin
        self.copies: dict[str, bytes] = {}
        self.experiments = [self._checked(experiment) for experiment in sweep.experiments]

    def _curve_file(self, word: str, hexadecimal: bool) -> str:
        file = (self._origin.folder / word).absolute()
        _ask_engine("plan", "--curve-file", file, "--phi", "1", *["--hex"] * hexadecimal)
        data = file.read_bytes()
        folder = f"{JOBS}/{hashlib.sha256(data).hexdigest()[:8]}"
        plain = f"{folder}/{re.sub(r'[^A-Za-z0-9.-]', '_', file.name)}"
        self.as_typed[plain] = f"{folder}/{re.sub(self._unsafe, '_', file.name)}"
        self.copies[self.as_typed[plain]] = data
        return plain

    def _contender(self, word: str, is_build: bool) -> str:
        """Like a curve file, it is copied under its digest, so a rebuild cannot reach a run."""
        file = (self._origin.folder / word).absolute()
        if not is_build:
            _ask_engine("list", "--check-contender", file)
        elif not file.is_file():
            raise ValueError(f"there is no file {file}. Give a build's libparexp.so")
        data = file.read_bytes()
        name = re.sub(self._unsafe, "_", file.name)
        copy = f"{JOBS}/{hashlib.sha256(data).hexdigest()[:8]}/{name}"
        self.copies[copy] = data
        return copy

    def _curve(self, word: str, hexadecimal: bool) -> str:
        """As in the engine, a name means its curve even beside a file of that name."""
        if re.search(r"[/.]", word):
            return self._curve_file(word, hexadecimal)
        try:
            name = _ask_engine("list", "--check-curve", word).strip()
        except ValueError:
            if (self._origin.folder / word).is_file():
                return self._curve_file(word, hexadecimal)
            raise
        return word.lower() if name.startswith("random:") else name

    def _spelled(self, experiment: Experiment, key: str, word: str) -> str:
        if key in _AXES:
            listed = [entry["name"] for entry in offer(_AXES[key])]
            return values.choice(word, ["auto", "all", *listed])
        if key == "libraries":
            return values.choice(word, ("none", *offer("libraries")))
        if key in ("contender", "against"):
            is_build = key == "against"
            return word if is_build and word == "singly" else self._contender(word, is_build)
        return (self._curve if key == "curve" else self._curve_file)(word, experiment.hex)

    def _checked(self, experiment: Experiment) -> Experiment:
        names = {}
        for key in (*_AXES, "curve", "curve_file", "contender", "against", "libraries"):
            try:
                words = getattr(experiment, key)
                spelled = [self._spelled(experiment, key, word) for word in words]
                names[key] = tuple(spelled if key == "against" else dict.fromkeys(spelled))
            except ValueError as error:
                where = f"{self._origin.name}, experiment {experiment.name}"
                raise InputError(f"{where}: {key}: {error}") from None
        names["curve"] = tuple(dict.fromkeys(names["curve"] + names["curve_file"]))
        return experiment.model_copy(update=names | {"curve_file": ()})
