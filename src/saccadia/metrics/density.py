"""The density of people's fixations, against which maps are scored."""

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.errors import check_number
from saccadia.metrics.map_kernels import add_outer_products
from saccadia.metrics.points import Fixations, pixel_centres

REACH_SIGMAS = 4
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
