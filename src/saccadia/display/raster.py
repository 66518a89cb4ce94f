"""Painting on (H, W, 3) byte arrays, in place and with smooth edges."""

import math
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from saccadia.arrays import Array, Point
from saccadia.compiled import in_threads, kernel

Colour = tuple[int, int, int]


def line(canvas: Array, start: Point, end: Point, width: float, colour: Colour) -> None:
    """A line with round ends."""
    _paint_capsule(canvas, np.array([*start, *end, width / 2]), np.array(colour, float))


def disc(canvas: Array, centre: Point, radius: float, colour: Colour) -> None:
    line(canvas, centre, centre, 2 * radius, colour)


def text(canvas: Array, centre: Point, words: str, height: float, colour: Colour) -> None:
    """Bold text around `centre`, cut off at the canvas's edges."""
    mask = _text_mask(words, round(height))
    left, top = round(centre[0] - mask.shape[1] / 2), round(centre[1] - mask.shape[0] / 2)
    mask = mask[max(0, -top) :, max(0, -left) :]
    patch = canvas[max(0, top) :, max(0, left) :][: mask.shape[0], : mask.shape[1]]
    cover = mask[: patch.shape[0], : patch.shape[1], None]
    patch[:] = np.rint(patch + (np.array(colour) - patch) * cover)


def tint(canvas: Array, levels: Array, palette: Array) -> None:
    """Blend a colour map over the canvas's grey.

    `levels` is a grid of positions in `palette`, interpolated between its cells' centres. A row
    of `palette` is the (red, green, blue) to add, then the share of the grey to keep.
    """
    height, width = canvas.shape[:2]
    levels = np.ascontiguousarray(levels, np.float32)
    down, across = _cell_positions(height, levels.shape[0]), _cell_positions(width, levels.shape[1])
    fixed_point = np.rint(256 * palette).astype(np.uint32)

    def tint_rows(start: int, stop: int) -> None:
        _tint(canvas[start:stop], levels, down[start:stop], across, fixed_point)

    in_threads(tint_rows, height, at_least=2**18 // width + 1)


def _cell_positions(pixels: int, cells: int) -> Array:
    """Where each pixel's centre lies along an axis, in cells from the first cell's centre."""
    positions: Array = np.clip((np.arange(pixels) + 0.5) * (cells / pixels) - 0.5, 0, cells - 1)
    return positions.astype(np.float32)


@lru_cache(maxsize=256)
def _text_mask(words: str, height: int) -> Array:
    scale = 4 if height < 48 else 1  # small type is drawn large and reduced, to thicken it evenly
    font, weight = ImageFont.load_default(scale * height), round(scale * height / 45)
    left, top, right, bottom = font.getbbox(words, stroke_width=weight)
    mask = Image.new("L", (math.ceil(right - left), math.ceil(bottom - top)))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, font, stroke_width=weight)
    return np.asarray(mask.reduce(scale), np.float32) / 255


@kernel
def _paint_capsule(canvas: Array, shape: Array, colour: Array) -> None:
    """Cover each pixel by how far its centre lies within a radius of a segment."""
    x0, y0, dx, dy = shape[0], shape[1], shape[2] - shape[0], shape[3] - shape[1]
    reach = shape[4] + 0.5
    length2 = max(dx * dx + dy * dy, 1e-9)
    top, bottom = y0 + min(dy, 0.0) - reach, y0 + max(dy, 0.0) + reach
    for row in range(int(max(top, 0.0)), int(min(bottom + 1, float(canvas.shape[0])))):
        y = row + 0.5 - y0
        first, last = 0.0, dx  # the part of the segment within reach of this row
        if abs(dy) > 1e-6:
            first = dx * min(max((y - reach) / dy, 0.0), 1.0)
            last = dx * min(max((y + reach) / dy, 0.0), 1.0)
        left, right = x0 + min(first, last) - reach, x0 + max(first, last) + reach
        for column in range(int(max(left, 0.0)), int(min(right + 1, float(canvas.shape[1])))):
            x = column + 0.5 - x0
            along = min(max((x * dx + y * dy) / length2, 0.0), 1.0)
            off_x, off_y = x - along * dx, y - along * dy
            cover = min(reach - math.sqrt(off_x * off_x + off_y * off_y), 1.0)
            if cover > 0:
                for channel in range(3):
                    old = canvas[row, column, channel]
                    canvas[row, column, channel] = old + cover * (colour[channel] - old) + 0.5


@kernel
def _tint(canvas: Array, levels: Array, down: Array, across: Array, palette: Array) -> None:
    rows, columns = levels.shape
    between = np.empty(columns + 1, np.float32)
    for y in range(canvas.shape[0]):
        row = int(down[y])
        above, below, share = levels[row], levels[min(row + 1, rows - 1)], down[y] - np.float32(row)
        for cell in range(columns):
            between[cell] = above[cell] + share * (below[cell] - above[cell]) + np.float32(0.5)
        between[columns] = between[columns - 1]
        pixels = canvas[y]
        for x in range(len(across)):
            column = np.uint32(across[x])
            left, right = between[column], between[column + np.uint32(1)]
            level = np.uint32(left + (across[x] - np.float32(column)) * (right - left))
            grey = (77 * pixels[x, 0] + 150 * pixels[x, 1] + 29 * pixels[x, 2]) >> 8
            kept = grey * palette[level, 3]
            for channel in range(3):
                pixels[x, channel] = (kept + palette[level, channel]) >> 8
