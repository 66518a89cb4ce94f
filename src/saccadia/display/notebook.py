"""What results look like in a notebook."""

import math
from functools import singledispatch
from html import escape

import numpy as np
from PIL import Image

from saccadia.analysis.comparison import Comparison
from saccadia.analysis.pages import PageGaze
from saccadia.analysis.scoring.evaluation import Evaluation
from saccadia.arrays import Size
from saccadia.display.pictures import draw_heatmap, draw_scanpath, encode_png, shrink
from saccadia.display.report import render_report
from saccadia.display.scores import html_tables
from saccadia.images import ImageLike, as_pixels, to_picture
from saccadia.models import Viewing
from saccadia.models.results import Scanpaths
from saccadia.scanpath import Scanpath

_WIDTH = 720
_SHOWN_VIEWERS = 4
_GAP_PX = 6
_BLANK = 236


@singledispatch
def render(result: object, *context: object) -> bytes | str:
    """A result as a PNG or as HTML, for its `_repr_` method."""
    raise TypeError(f"a {type(result).__name__} has no look in a notebook")


render.register(Evaluation, html_tables)


@render.register
def scanpath_png(path: Scanpath) -> bytes:
    """A scanpath on a blank field that just holds it, since it knows nothing of its image."""
    points = path.xy - path.xy.min(axis=0, initial=0)
    extent = np.maximum(1.1 * points.max(axis=0, initial=0), 1)
    scale = _WIDTH / extent.max()
    width, height = np.maximum(extent * scale, _WIDTH / 6).astype(int)
    field = np.full((height, width, 3), _BLANK, np.uint8)
    x, y = scale * points.T
    return encode_png(draw_scanpath(field, Scanpath(x, y, path.duration_ms)))


@render.register
def scanpaths_png(paths: Scanpaths, size: Size, image: ImageLike | None) -> bytes:
    """The first few viewers' scanpaths, each on a copy of the image."""
    shown = paths[:_SHOWN_VIEWERS]
    across = min(2, len(shown))
    picture = _background(image, size, _WIDTH / across**0.5)
    width, height = picture.width + _GAP_PX, picture.height + _GAP_PX
    down = math.ceil(len(shown) / across)
    sheet = Image.new("RGB", (across * width - _GAP_PX, down * height - _GAP_PX), "white")
    for index, path in enumerate(shown):
        row, column = divmod(index, across)
        sheet.paste(_with_path(picture, path, size), (column * width, row * height))
    return encode_png(sheet)


@render.register
def viewing_png(viewing: Viewing, image: ImageLike | None) -> bytes:
    """The fixations so far, over the priority of the next one."""
    picture = _background(image, viewing.size, _WIDTH)
    if viewing.history:
        priority = np.asarray(viewing.priority_grid(), np.float64)
        lowest = priority.min(where=np.isfinite(priority), initial=np.inf)
        picture = draw_heatmap(picture, np.fmax(priority - lowest, 0))
    return encode_png(_with_path(picture, viewing.scanpath, viewing.size))


@render.register
def gaze_png(gaze: PageGaze) -> bytes:
    """The first viewer's scanpath, over the heatmap if there is one."""
    picture, path = shrink(gaze.pixels, gaze.paths[0], min(1, _WIDTH / gaze.layout.size[0]))
    background = picture if gaze.heat is None else draw_heatmap(picture, gaze.heat)
    return encode_png(draw_scanpath(background, path))


@render.register
def report_frame(comparison: Comparison) -> str:
    """The whole report, in a frame that keeps its styles and scripts from the notebook's."""
    return (
        f'<iframe title="Attention report" srcdoc="{escape(render_report(comparison))}" '
        'style="width:100%;height:820px;border:0"></iframe>'
    )


def _background(image: ImageLike | None, size: Size, side: float) -> Image.Image:
    """The image, or a blank field in its place, with a longer side of `side` pixels."""
    width, height = (max(1, round(length * side / max(size))) for length in size)
    if image is None:
        return Image.new("RGB", (width, height), (_BLANK,) * 3)
    return to_picture(as_pixels(image), (width, height))


def _with_path(picture: Image.Image, path: Scanpath, size: Size) -> Image.Image:
    """A scanpath on an image of `size`, drawn on a rescaled `picture` of it."""
    x, y = (path.xy * np.divide(picture.size, size)).T
    return draw_scanpath(picture, Scanpath(x, y, path.duration_ms))
