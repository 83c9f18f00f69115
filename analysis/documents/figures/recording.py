"""A figure laid out and drawn once, and then played back in each format.

Nearly all of matplotlib's time goes on placing ticks and text, which `savefig` does afresh.
"""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest.mock import patch

from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, TransformedPath

POINTS_IN_AN_INCH = 72
# These name a font's glyphs, and say which to set where. A PDF has that already (ISO 32000, 9.9),
# and they are slow to cut down.
TYPESETTING_TABLES = ("GDEF", "GPOS", "GSUB", "MATH", "OS/2", "cmap", "kern", "post")
# Without a date, the same runs give the same bytes. Packing a PNG harder saves little.
SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}
# What is drawn on a renderer, given the scale from points to its own units.
Stroke = Callable[[Any, Affine2D], None]


class Recording(Artist):
    def __init__(self, figure: Figure) -> None:
        super().__init__()
        figure.set_dpi(POINTS_IN_AN_INCH)
        recorder = _Canvas(figure).get_renderer()
        figure.draw(recorder)
        self._strokes = recorder.strokes
        self._sheet = Figure(figure.get_size_inches())
        self._sheet.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        scale = Affine2D().scale(renderer.points_to_pixels(1))
        for stroke in self._strokes:
            stroke(renderer, scale)

    def saved(self, kind: str, dpi: int) -> bytes:
        return saved(self._sheet, kind, dpi)


def saved(figure: Figure, kind: str, dpi: int) -> bytes:
    content = io.BytesIO()
    with _fonts_without_typesetting() if kind == "pdf" else nullcontext():
        figure.savefig(content, format=kind, dpi=dpi, **SAVING.get(kind, {}))
    return content.getvalue()


def _fonts_without_typesetting() -> AbstractContextManager[object]:
    # It is slow to load, and a second process can begin drawing meanwhile.
    from fontTools import subset

    load_whole = subset.load_font

    def load(*arguments: Any, **options: Any) -> Any:
        font = load_whole(*arguments, **options)
        for table in filter(font.has_key, TYPESETTING_TABLES):
            del font[table]
        return font

    return patch.object(subset, "load_font", load)


class _Canvas(FigureCanvasBase):
    """With one renderer for the layout and the drawing, each text is measured once."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self._recorder = _Recorder()

    def get_renderer(self) -> "_Recorder":
        return self._recorder


class _Recorder(RendererBase):
    """In points, from the bottom left. matplotlib draws collections as single paths on it."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[Stroke] = []

    def flipy(self) -> bool:
        return False

    def open_group(self, name: str, gid: str | None = None) -> None:
        self.strokes.append(lambda renderer, _: renderer.open_group(name, gid))

    def close_group(self, name: str) -> None:
        self.strokes.append(lambda renderer, _: renderer.close_group(name))

    def draw_path(self, gc: Any, path: Any, transform: Any, face: Any = None) -> None:
        pen, place = self._kept(gc), transform.frozen()
        self.strokes.append(
            lambda to, scale: to.draw_path(pen(to, scale), path, place + scale, face)
        )

    def draw_markers(
        self, gc: Any, marker: Any, shape: Any, path: Any, transform: Any, face: Any = None
    ) -> None:
        pen, shape, place = self._kept(gc), shape.frozen(), transform.frozen()

        def stroke(renderer: Any, scale: Affine2D) -> None:
            renderer.draw_markers(
                pen(renderer, scale), marker, shape + scale, path, place + scale, face
            )

        self.strokes.append(stroke)

    def draw_text(self, gc: Any, x: float, y: float, *text: Any, **options: Any) -> None:
        pen = self._kept(gc)

        def stroke(renderer: Any, scale: Affine2D) -> None:
            across, up = scale.transform((x, y))
            if renderer.flipy():
                up = renderer.get_canvas_width_height()[1] - up
            renderer.draw_text(pen(renderer, scale), across, up, *text, **options)

        self.strokes.append(stroke)

    def _kept(self, gc: Any) -> Callable[[Any, Affine2D], Any]:
        """What gives a renderer these colours, dashes and clipping. An artist may change them."""
        kept = self.new_gc()
        kept.copy_properties(gc)
        box, (outline, place) = gc.get_clip_rectangle(), gc.get_clip_path()

        def pen(renderer: Any, scale: Affine2D) -> Any:
            own = renderer.new_gc()
            own.copy_properties(kept)
            own.set_clip_rectangle(box and box.transformed(scale))
            own.set_clip_path(outline and TransformedPath(outline, place + scale))
            return own

        return pen
