"""Writing a report's folder: one self-contained page, and its figures and tables as files."""

import base64
import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.console import Console
from rich.progress import track

from parexp import __version__
from parexp.errors import InputError
from parexp.figures.style import FORMATS, Chart, Drawing
from parexp.report.tables import Table
from parexp.text import slug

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
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}. Choose another --out") from None


def _unused(name: str, taken: set[str]) -> str:
    stem = slug(name) or "unnamed"
    numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    taken.add(name := next(candidate for candidate in numbered if candidate not in taken))
    return name


# A chart's name and caption, and its bytes by format.
Picture = tuple[str, str, dict[str, bytes]]
# A forked worker inherits this, so that no summary or figure has to be pickled.
_sources: list[Chart | Drawing] = []


def _picture(formats: Sequence[str], index: int) -> Picture | None:
    source = _sources[index]
    if not (chart := source if isinstance(source, Chart) else source()):
        return None
    return chart.name, chart.caption, {kind: chart.render(kind) for kind in {*formats, "svg"}}


def _pictures(section: Section, formats: Sequence[str], processes: int) -> list[Picture]:
    """The figures in their order, without those that turn out to have nothing to show."""
    _sources[:] = section.charts
    console, total = Console(stderr=True), len(_sources)
    draw, workers = partial(_picture, formats), max(1, min(processes, total))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        made = pool.map(draw, range(total)) if workers > 1 else map(draw, range(total))
        shown = track(made, "figures", total, auto_refresh=False, console=console, transient=True)
        return list(filter(None, shown if console.is_terminal else made))


def write_page(
    out: Path,
    title: str,
    sections: Iterable[Section],
    formats: Sequence[str] = FORMATS,
    processes: int = 1,
) -> Path:
    """Write report.html, figures/ and tables/ into a prepared folder, and return the page.

    The page holds its figures as SVG, whatever the `formats` of their files.
    """
    # A report's own CSV files must never be mistaken for records.
    taken, written = {"samples", "counts", "trace"}, []
    for section in sections:
        figures = []
        for name, caption, data in _pictures(section, formats, processes):
            name = _unused(name, taken)
            (out / "figures").mkdir(exist_ok=True)
            for kind in formats:
                (out / "figures" / f"{name}.{kind}").write_bytes(data[kind])
            svg = base64.b64encode(data["svg"]).decode()
            figures.append({"name": name, "caption": caption, "svg": svg})
        for table in (*section.tables, *section.details):
            name = _unused(table.name, taken)
            for kind in ("tex", "csv"):
                replace(table, label=f"tab:{name}").write(out / "tables" / f"{name}.{kind}")
        written.append({**vars(section), "anchor": slug(section.title), "figures": figures})
    environment = Environment(
        loader=PackageLoader("parexp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(PAGE).render(
        title=title, sections=written, version=__version__, formats=formats
    )
    (out / PAGE).write_text(page, encoding="utf-8", errors="replace")
    return out / PAGE
