"""Smooth lines, discs and numbers. Pillow's own have hard edges, so they are drawn large."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from saccadia.arrays import Point

Colour = tuple[int, int, int]
_ZOOM = 4
_PIECE_PX = 96  # a slanting line is drawn in pieces, whose boxes hold far fewer pixels than its own


def line(picture: Image.Image, start: Point, end: Point, width: float, colour: Colour) -> None:
    """A line with flat ends."""
    origin, step = np.array(start), np.subtract(end, start)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        edges = np.sort(([(-width, -width), np.add(picture.size, width)] - origin) / step, axis=0)
    first, last = max(0, *edges[0]), min(1, *edges[1])  # the part that is on the picture
    if first >= last or not step.any():
        return
    length = math.hypot(*step)
    side = width / 2 * np.array([-step[1], step[0]]) / length
    stops = np.linspace(first, last, math.ceil((last - first) * length / _PIECE_PX) + 1)
    for near, far in pairwise(origin + stops[:, None] * step):
        far = far + step / length  # pieces overlap, so that no seam shows
        corners = np.array([near - side, near + side, far + side, far - side])
        left, top = np.floor(corners.min(axis=0)).astype(int).tolist()
        mask = _blank(*(corners.max(axis=0) - (left, top)))
        ImageDraw.Draw(mask).polygon((_ZOOM * (corners - (left, top))).ravel().tolist(), 255)
        picture.paste(colour, (left, top), mask.reduce(_ZOOM))


def disc(picture: Image.Image, centre: Point, radius: float, colour: Colour) -> None:
    _stamp(picture, centre, _disc_mask(round(_ZOOM * radius)), colour)


def text(picture: Image.Image, centre: Point, words: str, height: float, colour: Colour) -> None:
    """Bold text around `centre`."""
    _stamp(picture, centre, _text_mask(words, round(height)), colour)


def _stamp(picture: Image.Image, centre: Point, mask: Image.Image, colour: Colour) -> None:
    left, top = round(centre[0]) - mask.width // 2, round(centre[1]) - mask.height // 2
    if -mask.width < left < picture.width and -mask.height < top < picture.height:
        picture.paste(colour, (left, top), mask)


def _blank(width: float, height: float) -> Image.Image:
    return Image.new("L", (_ZOOM * math.ceil(width), _ZOOM * math.ceil(height)))


@lru_cache(maxsize=256)
def _disc_mask(zoomed_radius: int) -> Image.Image:
    side = 2 * (zoomed_radius // _ZOOM + 1)
    mask = _blank(side, side)
    low, high = mask.width // 2 - zoomed_radius, mask.width // 2 + zoomed_radius - 1
    ImageDraw.Draw(mask).ellipse((low, low, high, high), 255)
    return mask.reduce(_ZOOM)


@lru_cache(maxsize=256)
def _text_mask(words: str, height: int) -> Image.Image:
    zoom = _ZOOM if height < 48 else 1  # small type is drawn large, to thicken it evenly
    font, weight = ImageFont.load_default(zoom * height), round(zoom * height / 45)
    left, top, right, bottom = font.getbbox(words, stroke_width=weight)
    mask = Image.new("L", (math.ceil(right - left), math.ceil(bottom - top)))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, font, stroke_width=weight)
    return mask.reduce(zoom)
