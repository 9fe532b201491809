"""Reading manifests, which may be sparse, and naming the machine that one describes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parexp.errors import InputError

FORMAT_VERSION = 1
UNKNOWN_MACHINE = "unknown machine"

Manifest = dict[str, Any]


class RecordWarning(UserWarning):
    """Records are incomplete, but what is there can be used."""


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
    return (
        [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    )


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

    def flag(self, name: str) -> str:
        """The value that the launch's command gave a flag; empty if it gave none."""
        command = self.manifest.get("command")
        words = [str(word) for word in command] if isinstance(command, list) else []
        for word, following in zip(words, [*words[1:], ""], strict=False):
            given, equals, value = word.partition("=")
            if given == f"--{name}":
                return value if equals else following
        return ""

    def per_rank(self, key: str) -> list[str]:
        """One fact about each rank that has it."""
        return [str(rank[key]) for rank in entries(self.manifest, "ranks") if rank.get(key)]

    @property
    def processor(self) -> str:
        """The ranks' CPU models, or failing that their hosts."""
        names = self.per_rank("cpu_model") or self.per_rank("host")
        return " + ".join(sorted(set(names))) or UNKNOWN_MACHINE

    @property
    def setup(self) -> str:
        """What else makes times unlike: the build, the libraries and the governor."""
        keys = ("commit", "compiler", "flags", "mpi", "gmp", "peers", "governor")
        return json.dumps([self.manifest.get(key) for key in keys], sort_keys=True)


def name_machines(launches: list[Launch]) -> dict[str, str]:
    """A machine's name for each launch. Launches share one only if their times may be pooled."""
    setups: dict[tuple[str, bool], list[str]] = {}
    seen = []
    for launch in launches:
        known = setups.setdefault((launch.processor, bool(launch.manifest.get("simulated"))), [])
        if launch.setup not in known:
            known.append(launch.setup)
        seen.append(known)
    return {
        launch.name: launch.processor
        + (f", set-up {known.index(launch.setup) + 1}" if len(known) > 1 else "")
        for launch, known in zip(launches, seen, strict=True)
    }
