"""Clusters of people's fixations, the letters of the sequence score."""

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel
from saccadia.errors import InputError, check_number
from saccadia.metrics.points import Fixations, pooled

_MAX_STEPS = 300
_MAX_SEEDS = 2_000
_SETTLED = 1e-3  # of the bandwidth


def fixation_clusters(fixations: Fixations, *, bandwidth_px: float) -> Array:
    """(k, 2) centres found by mean shift with a flat kernel, the most fixated first.

    The search starts from every fixation, or from 2,000 spread evenly through a longer list.

    >>> fixation_clusters([(0, 0), (2, 0), (50, 50)], bandwidth_px=5).tolist()
    [[1.0, 0.0], [50.0, 50.0]]
    """
    radius = check_number("bandwidth_px", bandwidth_px, 0, above=True)
    points = pooled(fixations)
    if len(points) == 0 or not np.isfinite(points).all():
        raise InputError("clustering needs at least one fixation, and finite positions")
    modes = points[np.linspace(0, len(points) - 1, min(len(points), _MAX_SEEDS)).astype(int)]
    members = np.zeros(len(modes))
    _climb(modes, members, points[:, 0].copy(), points[:, 1].copy(), radius)
    modes = modes[np.lexsort((*modes.T[::-1], members))[::-1]]
    centres = []
    while len(modes):
        centres.append(modes[0])
        modes = modes[np.hypot(*(modes - modes[0]).T) > radius]
    return np.array(centres)


def nearest(points: Array, clusters: Array) -> Array:
    """The index of the centre nearest to each point."""
    centres = pooled(clusters)
    if len(centres) == 0:
        raise InputError("clusters must hold at least one centre; see fixation_clusters")
    labels: Array = np.hypot(*(points[:, None] - centres).T).argmin(axis=0)
    return labels


@kernel
def _climb(modes: Array, members: Array, x: Array, y: Array, radius: float) -> None:
    """Move each of `modes` to the mean of the points within `radius`, until it settles."""
    for seed in range(len(modes)):
        for _ in range(_MAX_STEPS):
            at_x, at_y = modes[seed, 0], modes[seed, 1]
            count = sum_x = sum_y = 0.0
            for index in range(len(x)):
                near = 1.0 if (x[index] - at_x) ** 2 + (y[index] - at_y) ** 2 <= radius**2 else 0.0
                count += near
                sum_x += near * x[index]
                sum_y += near * y[index]
            modes[seed, 0], modes[seed, 1], members[seed] = sum_x / count, sum_y / count, count
            moved = (modes[seed, 0] - at_x) ** 2 + (modes[seed, 1] - at_y) ** 2
            if moved <= (_SETTLED * radius) ** 2:
                break
