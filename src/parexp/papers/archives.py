"""Where a paper's records are: in OUT/PAPER, or else packed as OUT/PAPER.zip."""

import atexit
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from parexp.errors import InputError


def has_records(out: Path, key: str) -> bool:
    """Whether a folder of `parexp reproduce` holds this paper, in either form."""
    return (out / key).is_dir() or (out / f"{key}.zip").is_file()


def paper_folder(out: Path, key: str) -> Path:
    """The paper's folder. An archive is unpacked into one that lasts until Python exits."""
    if (out / key).is_dir():
        return out / key
    scratch = tempfile.mkdtemp(prefix="parexp-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    try:
        with zipfile.ZipFile(out / f"{key}.zip") as archive:
            archive.extractall(scratch)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{out / key}.zip is damaged ({error}). Copy it again") from None
    # `zip -r lara.zip lara` keeps the paper's folder in the archive.
    return folder if (folder := Path(scratch, key)).is_dir() else Path(scratch)
