"""Luminance and local RMS contrast (Raj et al. 2005, Eq. 5 to 7)."""

import math
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Size
from saccadia.compiled import in_threads, kernel
from saccadia.decoding import check_pixel_count
from saccadia.errors import check_number
from saccadia.images import LinearImage, Pixels, decode_srgb, opaque, size_of, white_of
from saccadia.lattice import Lattice
from saccadia.vision.lanes import LANES, full, load, store

PATCH_DEG = 32 / 60
DARK_LIGHT_CD_M2 = 1.0
DISPLAY_PEAK_CD_M2 = 100.0
SCENE_MEAN_CD_M2 = 1000.0

# Images are worked on at their own scale unless it lies outside these bounds.
_MOST_PPD = 80
_MOST_PIXELS = 2**24
_LEAST_PATCH_PX = 8


def check_patch(patch_deg: float) -> float:
    """Return a patch's diameter if it can be worked with."""
    return check_number("patch_deg", patch_deg, 0.02, 10)


def luminance(
    pixels: Pixels,
    *,
    peak_cd_m2: float = DISPLAY_PEAK_CD_M2,
    mean_cd_m2: float = SCENE_MEAN_CD_M2,
    shrink: int = 1,
) -> Array:
    """(H, W) float32 cd/m², averaged over squares of `shrink` pixels.

    An sRGB image is shown on a display whose white is `peak_cd_m2`. Linear light, whose unit is
    not known, is scaled to a mean of `mean_cd_m2`.
    """
    if isinstance(pixels, LinearImage):
        mean = np.float32(pixels.luminance.mean(dtype=np.float64)) or np.float32(1)
        return _shrunk(pixels.luminance / mean, shrink) * np.float32(mean_cd_m2)
    height, width = pixels.shape[:2]
    light = np.empty((-(-height // shrink), -(-width // shrink)), np.float32)
    band = max(1, 2**18 // (width * shrink))  # rows of the result whose source stays in the cache

    def convert(start: int, stop: int) -> None:
        for row in range(start * band, stop * band, band):
            source = pixels[row * shrink : (row + band) * shrink]
            light[row : row + band] = _shrunk(_displayed(source, peak_cd_m2), shrink)

    in_threads(convert, -(-len(light) // band), at_least=2)
    return light


def working_luminance(
    pixels: Pixels, ppd: float, patch_deg: float, **scale: float
) -> tuple[Array, float]:
    """`luminance` at a resolution that suits patches of `patch_deg`, and its pixels per degree."""
    width, height = size_of(pixels)
    least_ppd = _LEAST_PATCH_PX / patch_deg
    most_ppd = min(_MOST_PPD, ppd * math.sqrt(_MOST_PIXELS / (width * height)))
    most_ppd = max(most_ppd, 2 * least_ppd)
    shrink = min(math.ceil(ppd / most_ppd), max(width, height))
    enlarge = math.ceil(least_ppd / ppd - 1e-9)
    check_pixel_count((width * enlarge, height * enlarge))
    light = luminance(pixels, shrink=shrink, **scale)
    if enlarge > 1:
        light = resized(light, (width * enlarge, height * enlarge))
    return light, min(ppd * enlarge / shrink, most_ppd)


def resized(light: Array, size: Size, *, average: bool = False) -> Array:
    """A float32 image, interpolated to `size`, or with the `average` of each new pixel's area."""
    method = Image.Resampling.BOX if average else Image.Resampling.BILINEAR
    return np.array(Image.fromarray(light).resize(size, method))


@lru_cache(maxsize=8)
def raised_cosine(radius_px: float) -> Array:
    """Eq. 5: a patch's weights around a pixel corner, zero beyond the radius and summing to 1."""
    offsets = np.arange(-math.ceil(radius_px), math.ceil(radius_px)) + 0.5
    distance = np.hypot(offsets, offsets[:, None])
    weights = 1 + np.cos(np.pi * np.minimum(distance / radius_px, 1))
    return np.asarray(weights / weights.sum(), np.float32)


def patch_moments(light: Array, shape: tuple[int, int], radius_px: float) -> Array:
    """(2, rows, columns): the weighted mean (Eq. 7) and variance of the patch at each site."""
    lattice = Lattice(size_of(light), shape)
    window = raised_cosine(max(radius_px, 1.0))
    half, spare = len(window) // 2, -len(window) % LANES
    window = np.pad(window, [(0, 0), (0, spare)])
    margins = [(half, half), (half, half + spare)]
    padded = np.pad(np.ascontiguousarray(light, np.float32), margins, "symmetric")
    tops, lefts = (np.rint(centres).astype(np.intp) for centres in (lattice.y, lattice.x))
    moments = np.empty((2, *shape), np.float32)
    in_threads(
        lambda start, stop: _moments(padded, window, tops, lefts, start, stop, moments),
        shape[0],
        at_least=1 + 2**22 // (shape[1] * window.size),
    )
    return moments


def rms_contrast(mean: Array, variance: Array, dark_light_cd_m2: float) -> Array:
    """Eq. 6."""
    contrast: Array = np.sqrt(np.maximum(variance, 0)) / (np.maximum(mean, 0) + dark_light_cd_m2)
    return contrast


def local_contrast(
    luminance: Array,
    shape: tuple[int, int],
    *,
    radius_px: float,
    dark_light_cd_m2: float = DARK_LIGHT_CD_M2,
) -> Array:
    """The RMS contrast of the patch at each site of a lattice of `shape`. Edges are mirrored."""
    mean, variance = patch_moments(luminance, shape, radius_px)
    return rms_contrast(mean, variance, dark_light_cd_m2)


def _shrunk(light: Array, factor: int) -> Array:
    return light if factor == 1 else np.asarray(Image.fromarray(light).reduce(factor))


def _displayed(pixels: Array, peak_cd_m2: float) -> Array:
    values = opaque(pixels)
    if values.dtype.kind == "f":  # through 16 bits, so that all dtypes give the same light
        values = np.rint(values.clip(0, 1) * np.float64(65535)).astype(np.uint16)
    rgb = np.broadcast_to(np.atleast_3d(values), (*values.shape[:2], 3)).ravel()
    rgb.flags.writeable = False  # so that one compiled form serves read-only arrays too
    light = np.empty(values.shape[:2], np.float32)
    _weigh(rgb, _light_of(white_of(rgb)), float(peak_cd_m2), light.ravel())
    return light


@cache
def _light_of(white: int) -> Array:
    return decode_srgb(np.arange(white + 1) / white).astype(np.float32)


@kernel
def _weigh(values: Array, table: Array, peak: float, light: Array) -> None:
    for i in range(len(light)):
        red, green, blue = table[values[3 * i]], table[values[3 * i + 1]], table[values[3 * i + 2]]
        light[i] = peak * (0.2126 * red + 0.7152 * green + 0.0722 * blue)


@kernel
def _moments(
    padded: Array, window: Array, tops: Array, lefts: Array, start: int, stop: int, moments: Array
) -> None:
    side, sums = len(window), np.empty((2, LANES), np.float32)
    for i in range(start, stop):
        for j in range(len(lefts)):
            top, left = tops[i], lefts[j]
            # Sums are taken from the central pixel, which keeps a flat patch's variance at zero.
            base = padded[top + side // 2, left + side // 2]
            means = squares = full(0)
            for column in range(0, side, LANES):
                for row in range(side):
                    step = load(padded, (top + row, left + column)) - base
                    weighted = load(window, (row, column)) * step
                    means, squares = means + weighted, squares + weighted * step
            store(sums, (0, 0), means)
            store(sums, (1, 0), squares)
            mean = square = np.float32(0)
            for lane in range(LANES):
                mean, square = mean + sums[0, lane], square + sums[1, lane]
            moments[0, i, j], moments[1, i, j] = base + mean, square - mean * mean
