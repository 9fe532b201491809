"""Records that are packed: FOLDER.zip reads as FOLDER does."""

import atexit
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from parexp.errors import InputError

_OTHER_ARCHIVES = {".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".7z"}


def unpacked(path: Path) -> Path:
    """The path itself, or for a zip file a folder of its records that lasts until Python exits."""
    if not path.exists() and Path(f"{path}.zip").is_file():
        path = Path(f"{path}.zip")
    if not path.is_file() or path.suffix.lower() not in {".zip", *_OTHER_ARCHIVES}:
        return path
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path} is an archive, and only zip files are read. Unpack it first")
    scratch = tempfile.mkdtemp(prefix="parexp-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    folder = Path(scratch, path.name)  # so that a message about a record names the archive
    folder.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again") from None
    # `zip -r lara.zip lara` keeps the folder in the archive.
    return inner if (inner := folder / path.stem).is_dir() else folder
