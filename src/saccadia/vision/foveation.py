"""Foveation after Geisler and Perry (2002): an image as it is seen from given gaze points."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array
from saccadia.errors import check_number
from saccadia.images import ImageLike, LinearImage, Pixels, as_pixels, ppd_of, size_of
from saccadia.vision import pyramid
from saccadia.vision.pyramid import blur_levels

__all__ = ["blur_levels", "foveate", "level_weight", "relative_resolution"]

HALF_RESOLUTION_DEG = 2.3
CUTOFF_CPD = 30.0
_TABLE_STEPS = 4096


def relative_resolution(
    eccentricity_deg: ArrayLike, half_resolution_deg: float = HALF_RESOLUTION_DEG
) -> Array:
    """R = e₂ / (e₂ + e): the eye's resolution, as a fraction of the fovea's."""
    resolution: Array = half_resolution_deg / (half_resolution_deg + np.asarray(eccentricity_deg))
    return resolution


def level_weight(resolution: ArrayLike, level: int, levels: int) -> Array:
    """The weight of one of `levels` pyramid levels, where 1 is the image's own `resolution`.

    The two levels that bracket the resolution share the weight. The last takes all below its own.

    >>> [round(float(level_weight(0.4, level, 4)), 3) for level in range(4)]
    [0.0, 0.7, 0.3, 0.0]
    """
    relative = np.asarray(resolution) * 2.0**level
    this_or_finer = _finer_weight(relative) if level < levels - 1 else np.ones_like(relative)
    weight: Array = this_or_finer - (_finer_weight(relative / 2) if level else 0)
    return weight


def _finer_weight(relative: Array) -> Array:
    """The weight of a level against the next that makes their transfer ½ at `relative` (u)."""
    finer = np.exp2(-(np.clip(relative, 0.5, 1) ** 2))
    coarser = np.exp2(-4 * np.clip(relative, 0.5, 1) ** 2)
    weight: Array = (0.5 - coarser) / (finer - coarser)
    return weight


def foveate(
    image: ImageLike,
    at: ArrayLike,
    ppd: float | None = None,
    *,
    half_resolution_deg: float = HALF_RESOLUTION_DEG,
    cutoff_cpd: float = CUTOFF_CPD,
) -> Pixels:
    """The image blurred as the eye resolves it when looking `at` one (x, y) or several."""
    pixels = as_pixels(image)
    ppd = ppd_of(pixels, ppd)
    points = np.asarray(at, np.float64).reshape(-1, 2)
    half_px = ppd * check_number("half_resolution_deg", half_resolution_deg, 0, above=True)
    peak = check_number("cutoff_cpd", cutoff_cpd, 0, above=True) / (ppd / 2)
    values = np.asarray(pixels)
    seen = _foveate(np.atleast_3d(values), points, peak, half_px).reshape(values.shape)
    return LinearImage(seen, pixels.ppd) if isinstance(pixels, LinearImage) else seen


def _foveate(values: Array, points: Array, peak: float, half_px: float) -> Array:
    lowest = peak * relative_resolution(math.hypot(*size_of(values)), half_px)
    levels = [values]
    while len(levels) < 2 or (
        lowest * 2 ** (len(levels) - 1) < 1 and max(levels[-1].shape[:2]) > 2
    ):
        levels.append(pyramid.reduce(levels[-1]))
    results = [np.empty(values.shape, values.dtype), *levels[1:]]
    for level in reversed(range(len(levels) - 1)):
        table, reach = _weight_table(peak * 2**level, half_px / 2**level)
        near = (points - 0.5) / 2**level
        pyramid.blend(levels[level], results[level + 1], near, table, reach, results[level])
    return results[0]


@lru_cache(maxsize=64)
def _weight_table(peak: float, half_px: float) -> tuple[Array, float]:
    reach = max(half_px * (2 * peak - 1), 1e-3)
    distances = reach * np.sqrt(np.arange(_TABLE_STEPS + 2) / _TABLE_STEPS)
    return _finer_weight(peak * relative_resolution(distances, half_px)).astype(np.float32), reach
