"""Cropping to another shape, so as to keep what people look at."""

import numpy as np

from saccadia.analysis.compression import predict_heat
from saccadia.arrays import Array, Size
from saccadia.clips import Box
from saccadia.errors import InputError, check_number
from saccadia.images import ImageLike, as_pixels, size_of
from saccadia.lattice import Lattice
from saccadia.models import Model

_CENTRING = 0.02  # enough to choose among boxes that keep nearly the same


def crop_box(
    image: ImageLike, aspect: float, *, ppd: float | None = None, model: Model | None = None
) -> Box:
    """The largest box of a shape, placed to keep the most attention.

    Args:
        image: A file, a Pillow image, an array or a `LinearImage`.
        aspect: The box's width over its height, such as 9 / 16.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        model: The model that predicts the gaze; by default `lite`.

    Returns:
        (x, y, width, height) in pixels.
    """
    check_number("aspect", aspect, 0, above=True)
    pixels = as_pixels(image)
    return best_box(predict_heat(pixels, ppd, model=model)[0], size_of(pixels), aspect)


def best_box(heat: Array, size: Size, aspect: float) -> Box:
    """`crop_box` for a heatmap grid over an image of `size`.

    >>> best_box(np.array([[0.1, 0, 0.5, 0.4]]), (400, 200), 1)
    (200, 0, 200, 200)
    """
    width, height = box_size(size, aspect)
    axis = int(width == size[0])  # along which the box is free
    scores = window_scores(profile(heat, axis, size[axis]), (width, height)[axis], _CENTRING)
    best = np.flatnonzero(scores >= scores.max() - 1e-9)
    start = int(best[np.abs(best - (len(scores) - 1) / 2).argmin()])
    return (0, start, width, height) if axis else (start, 0, width, height)


def box_size(size: Size, aspect: float) -> Size:
    """The largest (width, height) of that `aspect` within `size`."""
    width, height = round(min(size[0], size[1] * aspect)), round(min(size[1], size[0] / aspect))
    if not (width and height):
        raise InputError(f"an aspect of {aspect:g} leaves nothing of {size[0]}×{size[1]} pixels")
    return width, height


def profile(heat: Array, axis: int, count: int) -> Array:
    """A grid's mass in `count` equal strips along x (`axis` 0) or y (1)."""
    sums = heat.sum(axis=axis)[None]
    strips: Array = Lattice.of(sums, (count, 1)).pixel_mass(sums)[0]
    return strips


def window_scores(strips: Array, length: int, centring: float) -> Array:
    """The mass in each run of `length` strips, less the share `centring` of what is at its ends.

    The loss grows with the square of the distance from the run's middle.
    """
    place = np.arange(len(strips)) / length
    sums = np.cumsum(np.pad(strips * place ** np.arange(3)[:, None], [(0, 0), (1, 0)]), axis=1)
    mass, first, second = sums[:, length:] - sums[:, :-length]
    middle = place[: len(mass)] + (length - 1) / 2 / length
    scores: Array = mass - 4 * centring * (second - 2 * middle * first + middle**2 * mass)
    return scores
