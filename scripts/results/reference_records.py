"""Keeping the records of finished steps in results/reference: compact, and without this machine's
host names and paths. results/README.md describes the files."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from parexp.papers import PAPERS

DONE = "done.json"  # in a finished step's folder: when, how long and on what it ran
LOG = "steps.json"  # those facts for every step that is kept, by part
Log = dict[str, list[dict[str, Any]]]


def read_log(kept: Path) -> Log:
    """Empty if no part has been kept."""
    return dict(json.loads((kept / LOG).read_bytes())) if (kept / LOG).exists() else {}


def busy_steps(log: Log, *parts: str) -> list[str]:
    """The steps, of these parts or of all, during which the machine had other work."""
    return [step["step"] for part in parts or log for step in log.get(part, []) if step["busy"]]


def _anonymous(manifest: Path) -> str:
    """A manifest with numbered hosts, and with bare names for the paths in its command."""
    record = json.loads(manifest.read_bytes())
    hosts: dict[str, str] = {}
    for rank in record["ranks"]:
        rank["host"] = hosts.setdefault(rank["host"], f"node{len(hosts) + 1}")
        rank["slurm_node"] = None
    record["command"] = [Path(w).name if w.startswith("/") else w for w in record["command"]]
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def _records(source: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each record below a folder. Scripts and logs are left out."""
    for file in sorted(source.rglob("*")):
        name = file.relative_to(source).as_posix()
        if file.suffix in (".csv", ".json") and file.name != "sweep.json" and "_jobs/" not in name:
            yield name, _anonymous(file) if file.name == "manifest.json" else file.read_text()


def _pack(archive: Path, records: Iterable[tuple[str, str]]) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w") as packed:
        for name, text in records:
            packed.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)


def keep(part: str, folders: list[Path], kept: Path) -> None:
    """Replace a part's records by those in its steps' folders."""
    sources = [folder / "records" for folder in folders]
    found = ((n, *record) for n, source in enumerate(sources, 1) for record in _records(source))
    if part == "papers":
        for key in (key for key in PAPERS if (sources[0] / key).is_dir()):
            _pack(kept / f"{key}.zip", _records(sources[0] / key))
    elif part in ("simulation", "steadiness"):
        _pack(kept / f"{part}.zip", _records(sources[0]))
    elif part == "scaling":
        for name in ("strong", "weak"):
            _pack(kept / f"scaling/{name}.zip", _records(sources[0] / name))
    else:
        _pack(kept / f"{part}.zip", ((f"launch-{n}/{name}", text) for n, name, text in found))
    log = read_log(kept) | {part: [json.loads((each / DONE).read_bytes()) for each in folders]}
    (kept / LOG).write_text(json.dumps(log, indent=1, ensure_ascii=False) + "\n")
