"""Metrics between a map and fixations, or between two maps, by pysaliency's conventions.

A map is (H, W), or any grid that spans an image whose `size` is given.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Size
from saccadia.errors import InputError, check_number
from saccadia.lattice import Lattice
from saccadia.metrics.map_kernels import covariance, overlap, survey, tally
from saccadia.metrics.points import Fixations, pixel_centres

_BLOCK = 2**14  # values whose temporaries stay in the cache


def auc(saliency: ArrayLike, fixations: Fixations, *, size: Size | None = None) -> float:
    """The area under the ROC curve of fixations against all pixels, with every threshold.

    >>> auc([[0, 1], [2, 3]], [(1, 1), (0, 0)])
    0.5
    """
    return float(fixation_ranks(saliency, fixations, size=size).mean())


def fixation_ranks(saliency: ArrayLike, fixations: Fixations, *, size: Size | None = None) -> Array:
    """For each fixation, the share of the map that is lower; ties count half."""
    grid = as_map(saliency)
    return _ranks(grid[_cells(grid, fixations, size)], grid.ravel())


def auc_judd(saliency: ArrayLike, fixations: Fixations, *, size: Size | None = None) -> float:
    """AUC against unfixated pixels, with thresholds at the fixated values and no jitter."""
    grid = as_map(saliency)
    points = pixel_centres(fixations, size or _size(grid))
    lattice = Lattice.of(grid, size or _size(grid))
    levels, hits = np.unique(grid[lattice.cell(*points.T)], return_counts=True)
    within, _ = _tally(grid.ravel(), levels)
    fixated = grid[lattice.cell(*np.unique(points, axis=0).T)]
    unfixated = within * (math.prod(lattice.size) / grid.size) - _tally(fixated, levels)[0]
    if unfixated.sum() < 0.5:
        raise InputError("AUC-Judd needs a pixel that was not fixated")
    hit_rate = np.cumsum([0, *hits[::-1], 0]) / len(points)
    false_alarm_rate = np.cumsum([0, *unfixated[::-1]]) / unfixated.sum()
    return float(np.trapezoid(hit_rate, false_alarm_rate))


def shuffled_auc(
    saliency: ArrayLike, fixations: Fixations, others: Fixations, *, size: Size | None = None
) -> float:
    """AUC against `others`: fixations on other images, scaled to this image's size."""
    grid = as_map(saliency)
    fixated, control = (grid[_cells(grid, points, size)] for points in (fixations, others))
    return float(_ranks(fixated, control).mean())


def nss(saliency: ArrayLike, fixations: Fixations, *, size: Size | None = None) -> float:
    """Normalised scanpath saliency: the map's mean z-score at the fixations."""
    return float(fixation_z_scores(saliency, fixations, size=size).mean())


def fixation_z_scores(
    saliency: ArrayLike, fixations: Fixations, *, size: Size | None = None
) -> Array:
    """The map's z-score at each fixation; 0 if the map is constant."""
    grid = as_map(saliency)
    mean, spread = _moments(grid)
    fixated = grid[_cells(grid, fixations, size)].astype(np.float64)
    return (fixated - mean) / spread if spread else np.zeros(len(fixated))


def auc_and_nss_at(grid: Array, x: float, y: float, size: Size) -> tuple[float, float]:
    """`auc` and `nss` of one fixation on the image, in one pass, for maps that change each time."""
    rows, columns = grid.shape
    value = grid[int((y // 1 + 0.5) * rows / size[1]), int((x // 1 + 0.5) * columns / size[0])]
    rank, excess, spread = survey(grid.ravel(), float(value))
    _check_finite(spread)
    return rank, -excess / spread if spread else 0.0


def information_gain(
    density: ArrayLike, baseline: ArrayLike, fixations: Fixations, *, size: Size | None = None
) -> float:
    """Bits per fixation by which `density` beats `baseline`, each scaled to sum to 1.

    It is minus infinity if `density` is zero at a fixation.
    """
    return float(fixation_gains(density, baseline, fixations, size=size).mean())


def fixation_gains(
    density: ArrayLike, baseline: ArrayLike, fixations: Fixations, *, size: Size | None = None
) -> Array:
    """Each fixation's part in `information_gain`, in bits."""
    grid, base = as_map(density), as_map(baseline)
    bits, base_bits = (_bits(each, fixations, size or _size(grid)) for each in (grid, base))
    if np.isinf(base_bits).any():
        raise InputError("the baseline is zero at a fixation; mix it with a uniform density")
    gains: Array = bits - base_bits
    return gains


def cc(saliency: ArrayLike, human: ArrayLike) -> float:
    """Pearson's correlation of two maps; 0 if either is constant."""
    a, b = _pair(saliency, human)
    (mean_a, spread_a), (mean_b, spread_b) = _moments(a), _moments(b)
    if not (spread_a and spread_b):
        return 0.0
    return float(np.clip(covariance(a, mean_a, b, mean_b) / spread_a / spread_b, -1, 1))


def kl(saliency: ArrayLike, human: ArrayLike, *, epsilon: float = 2.2204e-16) -> float:
    """KL divergence of `human` from `saliency` in nats, regularised as in the MIT benchmark."""
    check_number("epsilon", epsilon, 0, above=True)
    (a, scale_a), (b, scale_b) = map(as_mass, _pair(saliency, human))
    total = 0.0
    for first in range(0, len(a), _BLOCK):
        model = np.multiply(a[first : first + _BLOCK], scale_a, dtype=np.float64)
        truth = np.multiply(b[first : first + _BLOCK], scale_b, dtype=np.float64)
        total += (truth * np.log(epsilon + truth / (model + epsilon))).sum()
    return float(total)


def sim(saliency: ArrayLike, human: ArrayLike) -> float:
    """Histogram intersection of two maps, each scaled to sum to 1."""
    a, b = _pair(saliency, human)
    return overlap(*as_mass(a), *as_mass(b))


def as_map(saliency: ArrayLike) -> Array:
    """A map as a checked, contiguous array of float32 or float64."""
    grid = np.asarray(saliency)
    if grid.ndim != 2 or grid.size == 0 or grid.dtype.kind not in "biuf":
        raise InputError(f"a map is a 2-D array of numbers, not {grid.dtype} of {grid.shape}")
    grid = np.ascontiguousarray(grid, np.float32 if grid.dtype == np.float32 else np.float64)
    _check_finite(_moments(grid)[1])
    return grid


def as_mass(grid: Array) -> tuple[Array, float]:
    """A map raised to have no negative value, and the factor that makes it sum to 1."""
    lowest = grid.min()
    mass = grid - lowest if lowest < 0 else grid
    total = _moments(mass)[0] * mass.size
    return (mass, 1 / total) if total else (np.ones_like(mass), 1 / mass.size)


def _check_finite(spread: float) -> None:
    if not math.isfinite(spread):
        raise InputError("the map contains NaN or infinite values")


def _size(grid: Array) -> Size:
    return grid.shape[1], grid.shape[0]


def _cells(grid: Array, fixations: Fixations, size: Size | None) -> tuple[Array, Array]:
    size = size or _size(grid)
    return Lattice.of(grid, size).cell(*pixel_centres(fixations, size).T)


def _pair(saliency: ArrayLike, human: ArrayLike) -> tuple[Array, Array]:
    a, b = as_map(saliency), as_map(human)
    if a.shape != b.shape:
        raise InputError(f"the two maps must have one shape, not {a.shape} and {b.shape}")
    return a.ravel(), b.ravel()


def _moments(grid: Array) -> tuple[float, float]:
    """The mean and the standard deviation, which is exactly 0 for a constant map."""
    first = float(grid.flat[0])
    _, excess, spread = survey(grid.ravel(), first)
    return first + excess, spread


def _tally(values: Array, levels: Array) -> tuple[Array, Array]:
    """How many values lie below all levels and from each level to the next; how many on each."""
    within, on = np.zeros((2, len(levels) + 1), np.int64)
    tally(values, np.concatenate([[-np.inf], levels, [np.inf]]), within, on)
    return within, on[1:]


def _ranks(fixated: Array, control: Array) -> Array:
    levels, level_of = np.unique(fixated, return_inverse=True)
    within, on = _tally(control, levels)
    ranks: Array = (np.cumsum(within)[:-1] + on / 2)[level_of] / len(control)
    return ranks


def _bits(grid: Array, fixations: Fixations, size: Size) -> Array:
    """The log₂ of a density at each fixation, relative to a uniform one."""
    if grid.min() < 0 or not (mean := _moments(grid)[0]):
        raise InputError("a density is positive; for a log density, pass np.exp of it")
    with np.errstate(divide="ignore"):
        bits: Array = np.log2(grid[_cells(grid, fixations, size)] / np.float64(mean))
    return bits
