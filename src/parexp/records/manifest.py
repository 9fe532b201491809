"""Reading manifests, which may be sparse, and naming the machine that one describes."""

import json
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from parexp.errors import InputError

FORMAT_VERSION = 1
UNKNOWN_MACHINE = "unknown machine"

Manifest = dict[str, Any]


class RecordWarning(UserWarning):
    """Records are incomplete, but what is there can be used."""


def warn(message: str) -> None:
    """Say what is amiss with some records."""
    warnings.warn(message, RecordWarning, stacklevel=3)


class NewerFormatError(InputError):
    """A record is sound, but a later parexp wrote it."""


def read_manifest(path: Path) -> Manifest:
    """A manifest.json of a benchmark or a survey. A newer format is refused."""
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Copy it again") from None
    if not isinstance(manifest, dict):
        raise InputError(f"{path} is not a manifest: it holds no JSON object. Copy it again")
    version = manifest.get("format_version", FORMAT_VERSION)
    if not str(version).isdecimal() or int(version) < 1:
        raise InputError(f"{path}: format_version {version!r} is not a version. Copy it again")
    if int(version) > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format_version {version}, which is newer than this parexp reads "
            f"({FORMAT_VERSION}). Upgrade parexp"
        )
    return manifest


def entries(manifest: Manifest, key: str) -> list[dict[str, Any]]:
    """The objects listed under a key; none if it is absent or something else."""
    listed = manifest.get(key)
    return [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []


def processor_name(rank: dict[str, Any]) -> str:
    """A rank's CPU model, with its family and model number, since generations may share a name."""
    generation = rank.get("cpu_generation")
    return str(rank.get("cpu_model")) + f" ({generation})" * bool(generation)


@dataclass(frozen=True)
class Launch:
    """One launch of `bench`: its folder, its name within a run, and its manifest."""

    folder: Path
    name: str
    manifest: Manifest

    @property
    def finished(self) -> bool:
        """False only if the manifest says so."""
        return self.manifest.get("finished") is not False

    @property
    def failure(self) -> str:
        """Why it did not finish."""
        return f"{self.manifest.get('error') or 'it was cut off, or is still running'!s:.300}"

    @property
    def simulated(self) -> bool:
        return bool(self.manifest.get("simulated"))

    def flag(self, name: str) -> str:
        """The value that the launch's command gave a flag; empty if it gave none."""
        command = self.manifest.get("command")
        words = map(str, command if isinstance(command, list) else [])
        split = chain.from_iterable(w.split("=", 1) if w.startswith("--") else [w] for w in words)
        return dict(pairwise(split)).get(f"--{name}", "")

    def per_rank(self, key: str) -> list[str]:
        """One fact about each rank that has it."""
        return [str(rank[key]) for rank in entries(self.manifest, "ranks") if rank.get(key)]

    @property
    def processor(self) -> str:
        """The ranks' CPU models, or failing that their hosts."""
        ranks = entries(self.manifest, "ranks")
        names = [processor_name(rank) for rank in ranks if rank.get("cpu_model")]
        names = names or self.per_rank("host")
        return " + ".join(sorted(set(names))) or UNKNOWN_MACHINE

    @property
    def setup(self) -> str:
        """What else makes times unlike: the build, the libraries and the governor."""
        keys = ("commit", "compiler", "flags", "mpi", "gmp", "peers", "governor")
        return json.dumps([self.manifest.get(key) for key in keys], sort_keys=True)


def missing_library_notes(launches: list[Launch]) -> list[str]:
    """A sentence for each library that was not installed, and would have been the stronger."""
    notes = (
        f"{peer.get('name')} was not installed, and is a stronger library for "
        f"{peer.get('best_at')} on this processor. `make peers` builds it."
        for launch in launches
        for peer in entries(launch.manifest, "missing_peers")
    )
    return list(dict.fromkeys(notes))


def name_machines(launches: list[Launch]) -> dict[str, str]:
    """A machine's name for each launch. Launches share one only if their times may be pooled."""
    files = [
        {str(c.get("name")): str(c.get("sha256")) for c in entries(launch.manifest, "contenders")}
        for launch in launches
    ]
    builds = Counter(name for name, _ in {item for own in files for item in own.items()})
    setups: dict[tuple[str, bool], dict[str, int]] = {}
    seen = []
    for launch, own in zip(launches, files, strict=True):
        # A contender's file is part of the set-up only if it differs between launches.
        setup = launch.setup + "".join(own[name] for name in sorted(own) if builds[name] > 1)
        known = setups.setdefault((launch.processor, launch.simulated), {})
        seen.append((launch, known.setdefault(setup, len(known) + 1), known))
    return {
        launch.name: launch.processor + f", set-up {number}" * (len(known) > 1)
        for launch, number, known in seen
    }
