"""What results look like in a notebook."""

from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from saccadia.display.animation import shrink
from saccadia.display.pictures import draw_heatmap, draw_scanpath
from saccadia.scanpath import Scanpath

if TYPE_CHECKING:
    from saccadia.analysis.comparison import Comparison
    from saccadia.analysis.pages import PageGaze

_WIDTH = 720


def scanpath_png(path: Scanpath) -> bytes:
    """A scanpath on a blank field that just holds it, since it knows nothing of its image."""
    points = path.xy - path.xy.min(axis=0, initial=0)
    extent = np.maximum(1.1 * points.max(axis=0, initial=0), 1)
    scale = _WIDTH / extent.max()
    width, height = np.maximum(extent * scale, _WIDTH / 6).astype(int)
    field = np.full((height, width, 3), 236, np.uint8)
    x, y = scale * points.T
    return _png(draw_scanpath(field, Scanpath(x, y, path.duration_ms)))


def gaze_png(gaze: "PageGaze") -> bytes:
    """The first viewer's scanpath, over the heatmap if there is one."""
    picture, path = shrink(gaze.pixels, gaze.paths[0], min(1, _WIDTH / gaze.layout.size[0]))
    background = picture if gaze.heat is None else draw_heatmap(picture, gaze.heat)
    return _png(draw_scanpath(background, path))


def report_frame(comparison: "Comparison") -> str:
    """The whole report, in a frame that keeps its styles and scripts from the notebook's."""
    from saccadia.display.report import render_report

    return (
        f'<iframe title="Attention report" srcdoc="{escape(render_report(comparison))}" '
        'style="width:100%;height:820px;border:0"></iframe>'
    )


def _png(picture: Image.Image) -> bytes:
    file = BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
