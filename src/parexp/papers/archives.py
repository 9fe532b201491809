"""Where a paper's records are: in OUT/PAPER, or else packed as OUT/PAPER.zip."""

from pathlib import Path

from parexp.records.archives import unpacked


def has_records(out: Path, key: str) -> bool:
    """Whether a folder of `parexp reproduce` holds this paper, in either form."""
    return (out / key).is_dir() or (out / f"{key}.zip").is_file()


def paper_folder(out: Path, key: str) -> Path:
    """The paper's folder, unpacked if need be."""
    return out / key if (out / key).is_dir() else unpacked(out / f"{key}.zip")
