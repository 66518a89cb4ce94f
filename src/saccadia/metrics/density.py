"""Smooth densities of fixations: reflected at the edges for scoring, cut off for a heatmap."""

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.errors import InputError, check_number
from saccadia.lattice import Lattice
from saccadia.metrics.map_kernels import add_outer_products
from saccadia.metrics.points import Fixations, pixel_centres

REACH_SIGMAS = 4
CELLS_PER_SIGMA = 12
_POINTS_AT_ONCE = 1024


def fixation_density(
    fixations: Fixations, *, size: Size, sigma_px: float, shape: tuple[int, int] | None = None
) -> Array:
    """A Gaussian on each fixated pixel, reflected at the image's edges. It sums to 1.

    The result is (H, W), or a grid of `shape` that spans the image.
    """
    check_number("sigma_px", sigma_px, 0, above=True)
    points = pixel_centres(fixations, size)
    rows, columns = shape or size[::-1]
    density = np.zeros((rows, columns))
    for first in range(0, len(points), _POINTS_AT_ONCE):
        x, y = points[first : first + _POINTS_AT_ONCE].T
        across = reflected_gaussians(x / size[0], sigma_px / size[0], columns)
        down = reflected_gaussians(y / size[1], sigma_px / size[1], rows)
        add_outer_products(density, down / len(points), across)
    return density


def fixation_grid(points: Array, size: Size, *, sigma_px: float) -> Array:
    """A Gaussian around each (x, y) of `points`, summed on a lattice fine enough to look smooth.

    The grid sums to 1. What would fall off the image is left out.
    """
    if len(points) == 0:
        raise InputError("a density needs at least one fixation")
    lattice = Lattice.spaced(size, max(1.0, sigma_px / CELLS_PER_SIGMA))
    sigma_px = max(sigma_px, 0.1)  # narrower ones would vanish between the pixels' centres
    grid = np.zeros(lattice.shape)
    for some in np.array_split(points, len(points) // _POINTS_AT_ONCE + 1):
        across = np.exp(-0.5 * ((lattice.x - some[:, :1]) / sigma_px) ** 2)
        down = np.exp(-0.5 * ((lattice.y - some[:, 1:]) / sigma_px) ** 2)
        grid += down.T @ across
    grid /= grid.sum()
    return grid


def reflected_gaussians(centres: Array, sigma: float, cells: int) -> Array:
    """(len(centres), cells): unit Gaussians folded into an axis that runs from 0 to 1."""
    sigma = min(max(sigma * cells, 0.1), 2 * cells)  # in cells; any wider is flat as well
    reach = int(REACH_SIGMAS * sigma + 0.5)
    position = centres[:, None] * cells
    reached = position.astype(np.intp) + np.arange(-reach, reach + 1)
    weights = np.exp(-0.5 * ((reached + 0.5 - position) / sigma) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    reached %= 2 * cells
    folded = np.minimum(reached, 2 * cells - 1 - reached) + cells * np.arange(len(centres))[:, None]
    return np.bincount(folded.ravel(), weights.ravel(), cells * len(centres)).reshape(-1, cells)
