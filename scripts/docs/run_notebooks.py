"""Runs notebooks, and saves each with its outputs, so that a code host shows its figures."""

import argparse
import base64
import io
import re
import socket
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from parexp import paths

COLOURS = 64  # which make a figure a third of the size


def _small(picture: str) -> str:
    image, small = Image.open(io.BytesIO(base64.b64decode(picture))), io.BytesIO()
    palette = image.convert("RGB").quantize(COLOURS, Image.Quantize.FASTOCTREE)
    palette.save(small, "png", optimize=True)
    return base64.b64encode(small.getvalue()).decode()


def run(file: Path) -> None:
    """The file is replaced only by a whole run that says nothing of this machine."""
    notebook = nbformat.read(file, as_version=4)
    kept = dict(notebook.metadata)
    client = NotebookClient(notebook, timeout=600, record_timing=False, coalesce_streams=True)
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(cwd=str(file.parent))
    notebook.metadata = kept
    private = (f"{paths.project_root()}/", f"{tempfile.gettempdir()}/", socket.gethostname())
    pattern = re.compile("|".join(rf"(?<![\w/]){re.escape(word)}\b" for word in private))
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        data = output.get("data", {})
        if "image/png" in data:
            data["image/png"] = _small(data["image/png"])
        texts = [output.get("text", ""), *(data[kind] for kind in data if kind.startswith("text"))]
        if found := pattern.search(" ".join(texts)):
            sys.exit(f"{file}: an output has {found[0]}, of this machine. Change its cell")
    nbformat.write(notebook, file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", type=Path, nargs="+")
    for path in parser.parse_args().notebooks:
        run(path)
        print(f"Wrote {path}.", flush=True)
