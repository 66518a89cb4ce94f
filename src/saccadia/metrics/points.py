"""Fixations as the points that map metrics take."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Size
from saccadia.errors import InputError, check_count
from saccadia.scanpath import Scanpath

Fixations: TypeAlias = Scanpath | Sequence[Scanpath] | ArrayLike


def pooled(fixations: Fixations) -> Array:
    """The (n, 2) positions of a scanpath, of several, or of an array of (x, y) rows."""
    if isinstance(fixations, Scanpath):
        return fixations.xy
    if isinstance(fixations, Sequence) and all(isinstance(one, Scanpath) for one in fixations):
        return np.concatenate([np.empty((0, 2)), *map(pooled, fixations)])
    points = np.asarray(fixations, dtype=np.float64)
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError(f"fixations are scanpaths or (x, y) rows, not an array of {points.shape}")
    return points


def check_size(size: Size) -> Size:
    """Return `size` if it is a width and a height in whole pixels."""
    if len(size) != 2:
        raise InputError(f"size is (width, height), not {size}")
    width, height = (int(n) if isinstance(n, float) and n % 1 == 0 else n for n in size)
    return check_count("width", width), check_count("height", height)


def check_on_image(x: Array, y: Array, size: Size) -> None:
    """Refuse positions off the image, so that none is ever wrapped or clipped."""
    inside = (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
    if not inside.all():
        first = inside.argmin()
        raise InputError(
            f"the fixation at ({x[first]:g}, {y[first]:g}) is off the {size[0]}×{size[1]} image; "
            "leave such fixations out, as path[path.on_image(size)] does"
        )


def pixel_centres(fixations: Fixations, size: Size) -> Array:
    """(n, 2): the centre of the pixel under each of one or more fixations."""
    points = pooled(fixations)
    if len(points) == 0:
        raise InputError("a map metric needs at least one fixation")
    check_on_image(points[:, 0], points[:, 1], check_size(size))
    centres: Array = np.floor(points) + 0.5
    return centres
