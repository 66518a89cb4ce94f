"""Scanpaths and heatmaps over an image, at its own size."""

import math
import zlib
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from saccadia.arrays import Array, Size
from saccadia.decoding import bands
from saccadia.display import raster
from saccadia.errors import InputError, check_number
from saccadia.files import FilePath, atomic, claim, write_bytes
from saccadia.images import ImageLike, Pixels, as_pixels, size_of, to_picture
from saccadia.scanpath import Scanpath

MAX_NUMBERED = 999
TYPICAL_DURATION_MS = 250
WHITE, BLACK = (255, 255, 255), (16, 16, 20)

# Even steps along "inferno", Smith and van der Walt's perceptually uniform colour map (CC0).
_INFERNO = np.frombuffer(
    bytes.fromhex(
        "000004 0b0724 210c4a 3d0965 57106e 71196e 8a226a a32c61 bc3754"
        "d24644 e45a31 f1731d f98e09 fcac11 f9cb35 f2ea69 fcffa4"
    ),
    np.uint8,
).reshape(-1, 3)


def heat_colours(levels: ArrayLike) -> Array:
    """The (red, green, blue), from 0 to 255, of each level from 0 to 1."""
    steps = np.linspace(0, 1, len(_INFERNO))
    return np.stack([np.interp(np.asarray(levels), steps, part) for part in _INFERNO.T], axis=-1)


def heat_overlay(power: float = 1) -> Array:
    """The (red, green, blue, opacity) bytes laid over an image, for 256 steps of attention.

    The steps are even, raised to `power`.
    """
    levels = np.linspace(0, 1, 256) ** (0.75 * power)  # so that one peak does not hide the rest
    opacity = 195 * (1 - np.clip((0.5 - levels) / 0.46, 0, 1) ** 1.8)
    return np.column_stack([heat_colours(0.22 + 0.76 * levels), opacity]).astype(np.uint8)


def draw_heatmap(image: ImageLike, heat: ArrayLike, *, peak: float | None = None) -> Image.Image:
    """A heatmap over the image, which keeps its colours where there is no attention.

    Colours run from clear at 0, through purple, to yellow at `peak`.

    Args:
        image: A file, a Pillow image, an array or a `LinearImage`.
        heat: An (H, W) map, or any grid that spans the image.
        peak: The value of `heat` that is yellow. By default it is the largest, or less where one
            spot would outshine all others. The same `peak` puts several pictures on one scale.
    """
    values = np.asarray(heat, np.float32)
    if values.ndim != 2 or values.size == 0 or not 0 <= values.min() <= values.max() < math.inf:
        raise InputError("a heatmap must be a 2-D array of finite values that are not negative")
    picture = _canvas(image)
    rows, columns = values.shape
    top = _usual_peak(values) if peak is None else check_number("peak", peak, 0)
    # Square roots give faint attention enough of the 256 steps to fade without contours.
    levels = Image.fromarray(
        np.sqrt(np.minimum(values, 2 * top) / np.float32(top or 1)) * 255 + 0.5
    )
    palette, scale = heat_overlay(power=2).tobytes(), rows / picture.height
    for band in bands(picture.size):
        size = picture.width, band.stop - band.start
        box = 0, band.start * scale, columns, min(band.stop * scale, rows)
        overlay = levels.resize(size, Image.Resampling.BICUBIC, box).convert("L")
        overlay.putpalette(palette, "RGBA")
        overlay = overlay.convert("RGBA")
        picture.paste(overlay, (0, band.start), overlay)
    return picture


def draw_scanpath(image: ImageLike, path: Scanpath) -> Image.Image:
    """Numbered fixations joined in order, from yellow to purple; a disc's area is its duration.

    A disc that would hide another or leave the image moves aside, tied to a dot at its place.

    Args:
        image: A file, a Pillow image, an array or a `LinearImage`.
        path: The scanpath.
    """
    canvas = _canvas(image)
    size = canvas.size
    unit = max(6.0, math.sqrt(size[0] * min(size[1], size[0])) / 44)  # a typical disc's radius
    points = [(x, y) for x, y in path.xy.tolist()]
    shades = np.rint(heat_colours(np.linspace(0.9, 0.3, len(path)))).astype(int)
    colours = [(r, g, b) for r, g, b in shades.tolist()]

    for width, colour in (0.16 * unit + max(2.0, 0.18 * unit), BLACK), (0.16 * unit, WHITE):
        for start, end in pairwise(points):
            raster.line(canvas, start, end, width, colour)
    numbered = np.flatnonzero(path.on_image(size))[:MAX_NUMBERED]
    lengths = np.nan_to_num(path.duration_ms[numbered] / TYPICAL_DURATION_MS, nan=1)
    radii = unit * np.sqrt(np.clip(lengths, 0.5, 3.5))
    centres = [(x, y) for x, y in _spread(path.xy[numbered], radii + 0.2 * unit, size).tolist()]
    for index, centre in zip(numbered, centres, strict=True):
        raster.line(canvas, points[index], centre, 0.2 * unit, BLACK)
        raster.line(canvas, points[index], centre, 0.1 * unit, colours[index])
    for point, colour in zip(points, colours, strict=True):
        raster.disc(canvas, point, 0.3 * unit, BLACK)
        raster.disc(canvas, point, 0.22 * unit, colour)
    for index, centre, radius in zip(numbered, centres, radii, strict=True):
        raster.disc(canvas, centre, radius + 0.18 * unit, BLACK)
        raster.disc(canvas, centre, radius + 0.1 * unit, WHITE)
        raster.disc(canvas, centre, radius, colours[index])
        number, is_light = str(index + 1), colours[index][1] > 100
        height = max(8.0, min(1.25 * unit, 3.4 * radius / (len(number) + 0.8)))
        raster.text(canvas, centre, number, height, BLACK if is_light else WHITE)
    return canvas


def shrink(pixels: Pixels, path: Scanpath, scale: float) -> tuple[Image.Image, Scanpath]:
    """An image and a scanpath on it, both at `scale` times their size."""
    width, height = (max(1, round(scale * length)) for length in size_of(pixels))
    x, y = (path.xy * np.divide((width, height), size_of(pixels))).T
    return to_picture(pixels, (width, height)), Scanpath(x, y, path.duration_ms)


def encode_png(picture: Image.Image) -> bytes:
    """A PNG file. Matching only runs is zlib's quickest way to a small one."""
    file = BytesIO()
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def save_picture(picture: Image.Image, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a picture whole or not at all.

    Args:
        picture: A Pillow image.
        path: The file, whose suffix gives the format.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".png":
        with claim(path, overwrite=overwrite):
            write_bytes(path, encode_png(picture))
    elif Image.registered_extensions().get(suffix) in Image.SAVE:
        with claim(path, overwrite=overwrite), atomic(path) as partial:
            picture.save(partial, quality=92)
    else:
        raise InputError(f"cannot tell a picture format from {path}; end it in .png, .jpg or .webp")


def _canvas(image: ImageLike) -> Image.Image:
    """A copy of the image to draw on."""
    return to_picture(as_pixels(image))


def _usual_peak(values: Array) -> float:
    """The largest value, but at most 9 times the level under which a quarter of attention lies."""
    ordered = np.sort(values, axis=None)
    mass = np.cumsum(ordered, dtype=float)
    return float(min(ordered[-1], 9 * ordered[np.searchsorted(mass, mass[-1] / 4)]))


def _spread(points: Array, radii: Array, size: Size) -> Array:
    """For each disc in turn, the nearest place on the image that is clear of those before it."""
    rings, turns = np.mgrid[0:5:0.5, 0:16].reshape(2, -1)
    steps = rings[:, None] * np.column_stack(
        [np.sin(turns * np.pi / 8), -np.cos(turns * np.pi / 8)]
    )
    centres = points.copy()
    for index, (point, radius) in enumerate(zip(points, radii, strict=True)):
        margin = np.minimum(radius, np.divide(size, 2))
        places = np.clip(point + radius * steps, margin, size - margin)
        gaps = np.linalg.norm(places[:, None] - centres[:index], axis=2) - radii[:index] - radius
        centres[index] = places[gaps.min(axis=1, initial=0).argmax()]
    return centres
