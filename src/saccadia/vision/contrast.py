"""Luminance and local RMS contrast (Raj et al. 2005, Eq. 5 to 7)."""

import math
from functools import cache

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel
from saccadia.images import LinearImage, Pixels, decode_srgb, opaque
from saccadia.lattice import Lattice

DISPLAY_PEAK_CD_M2 = 100.0
DARK_LIGHT_CD_M2 = 1.0


def luminance(pixels: Pixels, *, peak_cd_m2: float = DISPLAY_PEAK_CD_M2) -> Array:
    """(H, W) float32 cd/m² of an image on a display whose white is `peak_cd_m2`."""
    if isinstance(pixels, LinearImage):
        return pixels.luminance * np.float32(1000 / (pixels.luminance.mean() or 1))
    values = opaque(pixels)
    if values.dtype.kind == "f":
        values = np.rint(values.clip(0, 1) * 65535.0).astype(np.uint16)
    values = np.ascontiguousarray(np.broadcast_to(np.atleast_3d(values), (*values.shape[:2], 3)))
    light = np.empty(values.shape[:2], np.float32)
    _weigh(values.ravel(), _light_of(np.iinfo(values.dtype).max), peak_cd_m2, light.ravel())
    return light


@cache
def _light_of(white: int) -> Array:
    return decode_srgb(np.arange(white + 1) / white).astype(np.float32)


@kernel
def _weigh(values: Array, table: Array, peak: float, light: Array) -> None:
    for i in range(len(light)):
        red, green, blue = table[values[3 * i]], table[values[3 * i + 1]], table[values[3 * i + 2]]
        light[i] = peak * (0.2126 * red + 0.7152 * green + 0.0722 * blue)


def raised_cosine(radius_px: float) -> Array:
    """Eq. 5: a patch's weights around a pixel corner, zero beyond the radius and summing to 1."""
    offsets = np.arange(-math.ceil(radius_px), math.ceil(radius_px)) + 0.5
    distance = np.hypot(offsets, offsets[:, None])
    weights = 1 + np.cos(np.pi * np.minimum(distance / radius_px, 1))
    return np.asarray(weights / weights.sum(), np.float32)


def local_contrast(
    luminance: Array,
    shape: tuple[int, int],
    *,
    radius_px: float,
    dark_light_cd_m2: float = DARK_LIGHT_CD_M2,
) -> Array:
    """The RMS contrast of a patch at each site of a lattice of `shape`; edges are mirrored."""
    lattice = Lattice(luminance.shape[::-1], shape)
    window = raised_cosine(radius_px)
    padded = np.pad(luminance, len(window) // 2, "symmetric")
    rows, columns = (np.rint(centres).astype(np.intp) for centres in (lattice.y, lattice.x))
    contrast = np.empty(shape, np.float32)
    _contrast(padded, window, rows, columns, dark_light_cd_m2, contrast)
    return contrast


@kernel
def _contrast(
    padded: Array, window: Array, rows: Array, columns: Array, dark: float, contrast: Array
) -> None:
    side = len(window)
    for i, top in enumerate(rows):
        for j, left in enumerate(columns):
            base = padded[top + side // 2, left + side // 2]
            mean = square = np.float32(0)
            for row in range(side):
                line, weights = padded[top + row, left:], window[row]
                for column in range(side):
                    step = line[column] - base
                    mean += weights[column] * step
                    square += weights[column] * step * step
            contrast[i, j] = math.sqrt(max(square - mean * mean, 0)) / (base + mean + dark)
