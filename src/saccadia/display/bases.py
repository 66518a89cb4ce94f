"""A picture of learned bases, like Fig. 2 of Wang et al. 2011."""

import math

import numpy as np
from PIL import Image

from saccadia.vision.sparse_filters import Filters

_TILE_PX = 48
_GAP_PX = 4


def draw_bases(filters: Filters) -> Image.Image:
    """The bases in rows, each stretched to full contrast around the mid-grey that stands for 0."""
    columns = math.ceil(math.sqrt(len(filters) * 4 / 3))
    rows = math.ceil(len(filters) / columns)
    zoom = _TILE_PX // filters.bases.shape[1]
    pitch = zoom * filters.bases.shape[1] + _GAP_PX
    sheet = Image.new("RGB", (columns * pitch + _GAP_PX, rows * pitch + _GAP_PX), "white")
    for index, basis in enumerate(filters.bases):
        levels = np.rint(127.5 + 127.5 * basis / (np.abs(basis).max() or 1)).astype(np.uint8)
        row, column = divmod(index, columns)
        tile = Image.fromarray(levels.repeat(zoom, axis=0).repeat(zoom, axis=1))
        sheet.paste(tile, (column * pitch + _GAP_PX, row * pitch + _GAP_PX))
    return sheet
