"""Smooth densities of fixations."""

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.errors import InputError
from saccadia.lattice import Lattice

CELLS_PER_SIGMA = 12


def fixation_grid(points: Array, size: Size, *, sigma_px: float) -> Array:
    """A Gaussian around each (x, y) of `points`, summed on a lattice fine enough to look smooth.

    The grid sums to 1. What would fall off the image is left out.
    """
    if len(points) == 0:
        raise InputError("a density needs at least one fixation")
    lattice = Lattice.spaced(size, max(1.0, sigma_px / CELLS_PER_SIGMA))
    sigma_px = max(sigma_px, 0.1)  # narrower ones would vanish between the pixels' centres
    grid = np.zeros(lattice.shape)
    for some in np.array_split(points, len(points) // 2048 + 1):
        across = np.exp(-0.5 * ((lattice.x - some[:, :1]) / sigma_px) ** 2)
        down = np.exp(-0.5 * ((lattice.y - some[:, 1:]) / sigma_px) ** 2)
        grid += down.T @ across
    grid /= grid.sum()
    return grid
