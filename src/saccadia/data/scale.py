"""Noticing images that are not at the size at which their fixations were recorded."""

import warnings
from collections.abc import Mapping

import numpy as np
import polars as pl

from saccadia.arrays import Array, Point
from saccadia.data.runs import run_starts, spread
from saccadia.errors import InputError, InputWarning

_LEAST_FIXATIONS = 40
_REMEDY = (
    'use the images as they were shown, or put "scale" in the info.json beside them: 2 if they '
    "are twice the recorded size, 1 if all is well"
)


def check_scale(table: pl.DataFrame, sizes: Mapping[str, Point], name: str) -> None:
    """Refuse a table whose fixations keep to one corner of the images, or spill over from it."""
    starts = run_starts(table, ["image"])
    images = table["image"].gather(starts).to_list()
    known = np.reshape([sizes.get(image, (np.nan, np.nan)) for image in images], (-1, 2))
    x, y = (
        table[axis].to_numpy() / spread(sides, starts, len(table))
        for axis, sides in zip("xy", known.T, strict=True)
    )
    step = 1 + len(table) // 20_000
    if doubt := _misfit(x[::step], y[::step], len(images)):
        raise InputError(f"{name}: {doubt}, so the images seem to have another size; {_REMEDY}")
    if len(table):
        reach = np.fmax.reduceat(np.fmax(x, y), starts)
        cornered = (np.diff(starts, append=len(table)) >= 2 * _LEAST_FIXATIONS) & (reach < 0.52)
        cornered &= np.fmin.reduceat(np.fmax(x, y), starts) < 0.6 * reach
        if cornered.any():
            warnings.warn(
                f"{name}: on {cornered.sum():,} images, such as {images[cornered.argmax()]!r}, all "
                "fixations are in the top-left quarter; were these images enlarged?",
                InputWarning,
                stacklevel=3,
            )


def _misfit(x: Array, y: Array, images: int) -> str | None:
    """What is odd about positions that are given as fractions of so many `images`."""
    points = np.column_stack([x, y])
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]
    if len(points) < _LEAST_FIXATIONS:
        return None
    # What one image shows may draw the eyes to a corner. Over many, that evens out.
    is_ample = images >= 10 and len(points) >= 1000
    most_reach, most_middle, most_beyond = (0.8, 0.43, 0.1) if is_ample else (0.56, 0.36, 0.35)
    low, middle, high = np.quantile(points, [0.02, 0.5, 0.995 if is_ample else 0.98], axis=0)
    # People who look at one small thing in a corner do not also fill the space around it.
    if high.max() < most_reach and middle.max() < most_middle and (low < 0.6 * high).all():
        return f"nearly all fixations lie in the left {high[0]:.0%} and the top {high[1]:.0%}"
    beyond, before = (points >= 1).any(axis=1).mean(), (points < 0).any(axis=1).mean()
    if beyond > most_beyond and before < beyond / 5 and (high > 1).all():
        return f"{beyond:.0%} of the fixations lie past the right or the bottom edge"
    return None
