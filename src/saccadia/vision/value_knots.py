"""Knots along each band's values, between which the entropy rate is interpolated.

Interpolation errs only between two sites in the same gap, by about the gap's width. So every gap
gets the same cost, its width times the square of the sites inside. Knots then crowd where values
do, follow a heavy tail, and land exactly on values that many sites share.
"""

from functools import cache

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel

_SAMPLES = 233
# These stand in for rare values that a sample would miss.
_LANDMARKS = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 7 / 8, 15 / 16, 1], np.float32)
_SAME = np.float32(1e-7)  # values any closer count as one
_COSTS = 1e-8, 1e4
_BISECTIONS = 9


def sample_values(values: Array) -> Array:
    """(K, samples) from (K, h, w) values: all of a small map, or sites all over a large one."""
    bands, rows, columns = values.shape
    if rows * columns <= _SAMPLES:
        return values.reshape(bands, -1)
    down, across = (_places() * [[rows], [columns]]).astype(np.intp)
    samples: Array = values.reshape(bands, -1).take(down * columns + across, axis=1)
    return samples


def refinement(samples: Array) -> int:
    """A factor on the number of knots: in small or smooth maps, neighbours often share a gap."""
    if samples.shape[1] < _SAMPLES:
        return 3
    near, far = (np.abs(samples[:, step:] - samples[:, :-step]).mean(axis=1) for step in (13, 70))
    return 2 if np.count_nonzero(near < 0.5 * far) > np.count_nonzero(far) / 4 else 1


@cache
def _places() -> Array:
    """A Fibonacci lattice on the unit square, jittered so that no stripes fall in with it.

    Points 13 apart are neighbours.
    """
    steps = np.arange(_SAMPLES) + 0.5
    jitter = np.random.default_rng(0).uniform(-1 / 30, 1 / 30, (2, _SAMPLES))
    places: Array = (np.stack([steps, 144 * steps]) / _SAMPLES + jitter) % 1
    return places


def place_knots(samples: Array, count: int) -> Array:
    """(K, 3, count) for (K, samples) values in 0–1: knots, and the two slopes of each one's hat.

    Knots that a band does not need lie above 1.
    """
    bands = len(samples)
    if samples.shape[1] == _SAMPLES:
        samples = np.hstack([samples, np.broadcast_to(_LANDMARKS, (bands, len(_LANDMARKS)))])
    ordered = np.sort(samples).T.copy()
    floors = np.empty_like(ordered)
    state = np.empty((3, bands), np.float32)
    cost, factor = np.full(bands, _COSTS[1], np.float32), _COSTS[0] / _COSTS[1]
    for _ in range(_BISECTIONS):  # for the lowest cost at which the knots suffice
        factor **= 0.5
        _walk(ordered, cost * factor, floors, *state)
        cost[state[2] <= count] *= factor
    _walk(ordered, cost, floors, *state)
    hats = np.zeros((bands, 3, count), np.float32)
    _collect(floors, hats)
    return hats


@kernel
def _walk(
    ordered: Array, cost: Array, floors: Array, floor: Array, inside: Array, used: Array
) -> None:
    """Go up the (samples, K) values, closing each gap just before it would pass `cost`.

    `floors` gets the knot below each sample, and `used` the number of knots.
    """
    zero, one = np.float32(0), np.float32(1)
    for band in range(len(cost)):
        floor[band], inside[band], used[band] = 0, 0, 2
    for sample in range(1, len(ordered)):
        for band in range(len(cost)):
            last, value, knot = ordered[sample - 1, band], ordered[sample, band], floor[band]
            sites = inside[band] + one if last > knot + _SAME else zero
            closes = (value > last) & (sites * sites * (value - knot) > cost[band])
            floor[band] = floors[sample, band] = last if closes else knot
            inside[band] = zero if closes else sites
            used[band] += one if closes else zero


@kernel
def _collect(floors: Array, hats: Array) -> None:
    for band in range(len(hats)):
        used = 0
        for sample in range(1, len(floors)):
            used += floors[sample, band] > hats[band, 0, used]
            hats[band, 0, used] = floors[sample, band]
        for knot in range(1, hats.shape[2]):
            if knot > used:
                hats[band, 0, knot] = knot - used
            slope = 1 / (hats[band, 0, knot] - hats[band, 0, knot - 1])
            hats[band, 1, knot], hats[band, 2, knot - 1] = slope, -slope
