"""Checking a sweep's names, curves and contenders with the engine, before anything runs."""

import hashlib
import re
from pathlib import Path

from parexp import paths
from parexp.errors import InputError, ParexpError
from parexp.sweep import values
from parexp.sweep.folder import JOBS
from parexp.sweep.machine import offer, output_of
from parexp.sweep.spec import Experiment, Sweep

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

    A curve file, contender or build is renamed to a copy in the sweep's folder. The copy's path
    holds a digest, so an edit or a rebuild makes a changed sweep. A curve's path names a task's
    folder, so it is kept plain; `as_typed` leads from it to the copy, which has the file's name.
    """

    def __init__(self, sweep: Sweep, unsafe_in_names: str) -> None:
        self._unsafe = unsafe_in_names
        self.as_typed: dict[str, str] = {}
        self._origin = sweep.origin
        self.copies: dict[str, bytes] = {}
        self.experiments = [self._checked(experiment) for experiment in sweep.experiments]

    def _copy(self, file: Path) -> str:
        data, name = file.read_bytes(), re.sub(self._unsafe, "_", file.name)
        copy = f"{JOBS}/{hashlib.sha256(data).hexdigest()[:8]}/{name}"
        self.copies[copy] = data
        return copy

    def _curve_file(self, file: Path, hexadecimal: bool) -> str:
        _ask_engine("plan", "--curve-file", file, "--phi", "1", *["--hex"] * hexadecimal)
        copy = self._copy(file)
        plain = str(Path(copy).with_name(re.sub(r"[^A-Za-z0-9.-]", "_", file.name)))
        self.as_typed[plain] = copy
        return plain

    def _spelled(self, experiment: Experiment, key: str, word: str) -> str:
        file = (self._origin.folder / word).absolute()
        if key in _AXES:
            listed = [entry["name"] for entry in offer(_AXES[key])]
            return values.choice(word, ["auto", "all", *listed])
        if key == "libraries":
            return values.choice(word, ("none", *offer("libraries")))
        if key == "contender":
            _ask_engine("list", "--check-contender", file)
            return self._copy(file)
        if key == "against":
            if word != "singly" and not file.is_file():
                raise ValueError(f"there is no file {file}. Give a build's libparexp.so")
            return word if word == "singly" else self._copy(file)
        # As in the engine, a name means its curve even beside a file of that name.
        if key == "curve" and not re.search(r"[/.]", word):
            try:
                name = _ask_engine("list", "--check-curve", word).strip()
                return word.lower() if name.startswith("random:") else name
            except ValueError:
                if not file.is_file():
                    raise
        return self._curve_file(file, experiment.hex)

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
