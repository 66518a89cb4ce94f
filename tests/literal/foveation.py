"""Geisler and Perry's foveation as written: every level at full size, weighted pixel by pixel."""

import numpy as np


def reduce(level):
    """[1 2 1]/4 along each axis, then every second sample, with mirrored edges."""
    for _ in range(2):
        padded = np.pad(level, [(1, 2), (0, 0), (0, 0)], mode="reflect")
        level = ((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4)[::2].swapaxes(0, 1)
    return level


def enlarge(level, factor, shape):
    """Linear interpolation between samples that lie on every `factor`th pixel."""
    for side in shape[:2]:
        index, rest = np.divmod(np.arange(side), factor)
        share = (rest / factor)[:, None, None]
        after = level[np.minimum(index + 1, len(level) - 1)]
        level = ((1 - share) * level[index] + share * after).swapaxes(0, 1)
    return level


def blur_levels(image, count):
    level = np.atleast_3d(image).astype(np.float64)
    for index in range(count):
        yield enlarge(level, 2**index, image.shape)
        level = reduce(level)


def resolution_map(shape, points, ppd, half_resolution_deg=2.3, cutoff_cpd=30, dtype=np.float64):
    """The resolution wanted at each pixel, where 1 is the image's own."""
    x, y = (np.arange(side, dtype=dtype) + 0.5 for side in (shape[1], shape[0]))
    squares = [(x - px) ** 2 + (y[:, None] - py) ** 2 for px, py in points]
    eccentricity = np.sqrt(np.min(squares, axis=0)) / ppd
    return cutoff_cpd / (ppd / 2) * half_resolution_deg / (half_resolution_deg + eccentricity)


def level_weights(resolution, count):
    """Each level's weight at each pixel."""
    resolution = np.clip(resolution, 2.0 ** (1 - count), 1)
    j = np.floor(-np.log2(resolution))
    u = resolution * np.exp2(j)
    finer, coarser = np.exp2(-(u**2)), np.exp2(-4 * u**2)
    weight = (0.5 - coarser) / (finer - coarser)
    return [(j == level) * weight + (j == level - 1) * (1 - weight) for level in range(count)]


def foveate(image, points, ppd, *, levels=9, **eye):
    """Floats in the image's own range."""
    weights = level_weights(resolution_map(image.shape, points, ppd, **eye), levels)
    pairs = zip(weights, blur_levels(image, levels), strict=True)
    return sum(weight[..., None] * level for weight, level in pairs).reshape(image.shape)
