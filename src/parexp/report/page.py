"""Writing a report's folder: one self-contained page, and its figures and tables as files."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from parexp import __version__
from parexp.errors import InputError
from parexp.figures.style import Chart, Drawing, slug
from parexp.report.drawing import Output, pictures
from parexp.report.tables import Table

PAGE = "report.html"


@dataclass(frozen=True)
class Section:
    """A heading with paragraphs, tables and figures. The `details` tables open on a click."""

    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Iterable[Chart | Drawing] = ()
    details: Sequence[Table] = ()


def prepare_folder(out: Path) -> None:
    """Make sure that a folder can be written, before any work is done for it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        probe = out / ".parexp-probe"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}. Choose another --out") from None


def _unused(name: str, taken: set[str]) -> str:
    stem = slug(name) or "unnamed"
    numbered = (stem if count == 1 else f"{stem}-{count}" for count in range(1, len(taken) + 2))
    name = next(candidate for candidate in numbered if candidate not in taken)
    taken.add(name)
    return name


def _write_section(section: Section, out: Path, taken: set[str], output: Output) -> dict[str, Any]:
    figures = []
    for picture in pictures(list(section.charts), output):
        name = _unused(picture.name, taken)
        (out / "figures").mkdir(exist_ok=True)
        for kind in output.formats:
            (out / "figures" / f"{name}.{kind}").write_bytes(picture.data[kind])
        svg = base64.b64encode(picture.data["svg"]).decode()
        figures.append({"name": name, "caption": picture.caption, "svg": svg})
    for table in (*section.tables, *section.details):
        name = _unused(table.name, taken)
        for kind in ("tex", "csv"):
            replace(table, label=f"tab:{name}").write(out / "tables" / f"{name}.{kind}")
    return {**vars(section), "anchor": slug(section.title), "figures": figures}


def write_page(
    out: Path, title: str, sections: Iterable[Section], output: Output | None = None
) -> Path:
    """Write report.html, figures/ and tables/ into a folder, and return the page."""
    prepare_folder(out)
    output = output or Output()
    # A report's own CSV files must never be mistaken for records.
    taken = {"samples", "counts", "trace"}
    written = [_write_section(section, out, taken, output) for section in sections]
    environment = Environment(
        loader=PackageLoader("parexp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(PAGE).render(
        title=title, sections=written, version=__version__, formats=output.formats
    )
    (out / PAGE).write_text(page, encoding="utf-8", errors="replace")
    return out / PAGE
