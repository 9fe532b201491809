"""A figure as a list of strokes and texts, which is quick to save in several formats.

Most of the time of `savefig` goes to working out ticks, labels and legends, and it would do that
again for each format.
"""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

POINTS_PER_INCH = 72


class _Recorder(RendererBase):
    """Notes each call, in points. The base class turns collections into paths."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[str, GraphicsContextBase, tuple[Any, ...]]] = []

    def _note(self, name: str, gc: GraphicsContextBase, *arguments: Any) -> None:
        kept = GraphicsContextBase()
        kept.copy_properties(gc)
        self.calls.append((name, kept, arguments))

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        self._note("path", gc, path, transform.frozen(), rgbFace)

    def draw_markers(
        self,
        gc: Any,
        marker_path: Any,
        marker_trans: Any,
        path: Any,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        self._note("markers", gc, marker_path, marker_trans.frozen(), path, trans.frozen(), rgbFace)

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, *_: Any, **_named: Any
    ) -> None:
        self._note("text", gc, x, y, s, prop, angle)

    def flipy(self) -> bool:
        return False


# matplotlib remembers the sizes of texts for each renderer, so one serves all figures.
_RECORDER = _Recorder()


def points(artist: Artist) -> tuple[float, float]:
    """The width and height of something in a figure."""
    dpi = artist.figure.dpi
    box = artist.get_window_extent(_RECORDER if dpi == POINTS_PER_INCH else None)
    return box.width * POINTS_PER_INCH / dpi, box.height * POINTS_PER_INCH / dpi


class _Recording(Artist):
    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.calls = _RECORDER.calls = []
        figure.draw(_RECORDER)

    def draw(self, renderer: Any) -> None:
        zoom = renderer.points_to_pixels(1)
        scale, height = Affine2D().scale(zoom), renderer.get_canvas_width_height()[1]
        for name, kept, arguments in self.calls:
            gc = renderer.new_gc()
            gc.copy_properties(kept)
            if box := kept.get_clip_rectangle():
                gc.set_clip_rectangle(box.transformed(scale))
            if name == "path":
                path, transform, face = arguments
                renderer.draw_path(gc, path, transform + scale, face)
            elif name == "markers":
                marker, size, path, transform, face = arguments
                renderer.draw_markers(gc, marker, size + scale, path, transform + scale, face)
            else:
                x, y, *text = arguments
                renderer.draw_text(
                    gc, x * zoom, height - y * zoom if renderer.flipy() else y * zoom, *text
                )
            gc.restore()


def recorded(figure: Figure) -> Figure:
    """A figure that looks the same and cannot be changed. One with an image stays as it is."""
    if figure.dpi != POINTS_PER_INCH or any(axes.images for axes in figure.axes):
        return figure
    copy = Figure((figure.get_figwidth(), figure.get_figheight()), frameon=False)
    copy.add_artist(_Recording(figure))
    return copy
