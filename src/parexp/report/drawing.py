"""Drawing a report's figures, on several cores and with progress."""

import gc
import multiprocessing
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from rich.console import Console
from rich.progress import track

from parexp.figures.style import FORMATS, Chart, Drawing

_SECONDS_BETWEEN_LINES = 10


@dataclass(frozen=True)
class Output:
    """How figures are made. The page itself always holds them as SVG."""

    formats: Sequence[str] = FORMATS
    processes: int = 1
    progress: bool = False


@dataclass(frozen=True)
class Picture:
    """A chart's name and caption, and its bytes by format."""

    name: str
    caption: str
    data: dict[str, bytes]


def _picture(source: Chart | Drawing, formats: Sequence[str]) -> Picture | None:
    if not (chart := source if isinstance(source, Chart) else source()):
        return None
    data = chart.render_all({*formats, "svg"})
    return Picture(chart.name, chart.caption, data)


# A forked worker inherits this, so that no summary or figure has to be pickled.
_sources: list[Chart | Drawing] = []


def _inherited_picture(index: int, formats: Sequence[str]) -> Picture | None:
    return _picture(_sources[index], formats)


def _in_parallel(sources: Sequence[Chart | Drawing], output: Output) -> Iterator[Picture | None]:
    _sources[:] = sources
    count = len(sources)
    fork = multiprocessing.get_context("fork")
    # Figures make much cyclic garbage. A worker need not search what it inherited for more.
    pool = ProcessPoolExecutor(min(output.processes, count), fork, initializer=gc.freeze)
    try:
        yield from pool.map(_inherited_picture, range(count), [output.formats] * count)
    finally:
        pool.shutdown(cancel_futures=True)
        _sources.clear()


def _with_progress(made: Iterator[Picture | None], count: int) -> Iterator[Picture | None]:
    """A bar on a terminal; elsewhere a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(
            made, "figures", count, auto_refresh=False, console=console, transient=True
        )
        return
    said = time.monotonic()
    for done, picture in enumerate(made, 1):
        if time.monotonic() - said > _SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            print(f"[{done}/{count}] figures", file=sys.stderr)
        yield picture


def pictures(sources: Sequence[Chart | Drawing], output: Output) -> Iterator[Picture]:
    """The figures in their order, without those that turn out to have nothing to show."""
    made: Iterator[Picture | None] = (_picture(source, output.formats) for source in sources)
    if min(output.processes, len(sources)) > 1:
        made = _in_parallel(sources, output)
    if output.progress and sources:
        made = _with_progress(made, len(sources))
    return filter(None, made)
