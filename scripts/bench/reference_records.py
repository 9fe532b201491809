"""Keeping the records of finished steps in results/reference: compact, and without this machine's
host names and paths. results/README.md describes the files."""

import gzip
import json
import shutil
import zipfile
from collections.abc import Iterator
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


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _keep_papers(source: Path, kept: Path) -> None:
    """A paper has hundreds of launches, so each paper is one archive."""
    for key in PAPERS:
        shutil.rmtree(kept / key, ignore_errors=True)
        (kept / f"{key}.zip").unlink(missing_ok=True)
        if (source / key).is_dir():
            with zipfile.ZipFile(kept / f"{key}.zip", "w") as archive:
                for name, text in _records(source / key):
                    archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)


def keep(part: str, folders: list[Path], kept: Path) -> None:
    """Replace a part's records by those in its steps' folders."""
    kept.mkdir(parents=True, exist_ok=True)
    if part == "papers":
        _keep_papers(folders[0] / "records", kept)
    elif part == "headline":
        target = _emptied(kept / part)
        for number, folder in enumerate(folders, 1):
            packed = gzip.compress((folder / "records/samples.csv").read_bytes(), mtime=0)
            (target / f"launch-{number}.csv.gz").write_bytes(packed)
    else:
        target = _emptied(kept / part)
        for name, text in _records(folders[0] / "records"):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_text(text)
        if part in ("simulation", "steadiness"):
            shutil.copy(folders[0] / "output", target / "table.md")
    log = read_log(kept) | {part: [json.loads((each / DONE).read_bytes()) for each in folders]}
    (kept / LOG).write_text(json.dumps(log, indent=1, ensure_ascii=False) + "\n")
