"""Site Entropy Rate (Wang et al. 2011, Eq. 2), in time linear in the number of sites.

An edge weighs w = Φ·Ψ, where Φ = |f_i - f_j| depends on two values and Ψ on two positions. Each
band is counted into a histogram over spline nodes and value knots, Eq. 2 is evaluated between the
bins, and each site reads its rate back by interpolation. Knots fill the lanes of a vector.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array
from saccadia.compiled import exact_kernel, in_threads, inline, kernel
from saccadia.errors import InputError, check_number
from saccadia.limits import MAX_DECAY
from saccadia.vision.distance_splines import Axis, fit_splines
from saccadia.vision.lanes import LANES, full, load, log, store
from saccadia.vision.value_knots import place_knots, refinement, sample_values

DECAY = 5.0
_SITES_PER_THREAD = 100_000


def site_entropy_rate(maps: ArrayLike, *, decay: float = DECAY) -> Array:
    """Eq. 2 of Wang et al., in nats, as one (h, w) float32 map that is summed over the bands.

    Sites i and j are joined by |f_i - f_j| · exp(-decay · d_ij / D), where D is the map's longer
    side. A constant band adds nothing.

    Args:
        maps: (K, h, w) response maps.
        decay: How fast a link weakens, per longer side of distance.

    >>> print(site_entropy_rate([[[0, 1, 0]]]).round(3))  # only the middle has a choice: ½ ln 2
    [[0.    0.347 0.   ]]
    """
    values = _unit_bands(maps)
    count, rows, columns = values.shape
    decay = check_number("decay", decay, 0, MAX_DECAY)
    down, across, coupling = fit_splines(rows, columns, decay)
    samples = sample_values(values)
    knots = LANES * refinement(samples) * max(1, math.ceil(decay / DECAY))
    hats = np.empty((count, 3, knots), np.float32)
    tables = np.empty((count, coupling.shape[1], knots), np.float32)
    rates = np.empty((rows, columns), np.float32)

    def tabulate(start: int, stop: int) -> None:
        some = slice(start, stop)
        hats[some], tables[some] = place_knots(samples[some], knots), 0
        _count(values[some], hats[some], down, across, tables[some])
        phi = np.zeros((2 * knots, 2 * knots), np.float32)
        near, sums = np.empty((2, len(coupling), knots), np.float32)
        near_by_node, sums = near.reshape(-1, 2 * knots), sums.reshape(-1, 2 * knots)
        _rate_bins(tables[some], hats[some], coupling, phi, near, near_by_node, sums)

    def read(start: int, stop: int) -> None:
        sums = np.empty((columns, LANES), np.float32)
        _read_back(values, hats, down, across, tables, start, stop, sums, rates)

    in_threads(tabulate, count, at_least=1 + _SITES_PER_THREAD // (rows * columns))
    in_threads(read, rows, at_least=1 + _SITES_PER_THREAD // (count * columns))
    return rates


def _unit_bands(maps: ArrayLike) -> Array:
    """The maps, checked, with each band stretched to 0–1, which leaves its rate as it is."""
    bands = np.asarray(maps)
    if bands.ndim != 3 or bands.size == 0 or bands.dtype.kind not in "buif":
        raise InputError(
            f"response maps must be real numbers of shape (K, h, w), not {bands.dtype} of shape "
            f"{bands.shape}; for a single map, give map[None]"
        )
    dtype = np.float32 if bands.dtype == np.float32 else np.float64
    flat = np.require(bands, dtype, ["C", "W"]).reshape(len(bands), -1)
    lows, highs = flat.min(axis=1), flat.max(axis=1)
    if not (np.isfinite(lows).all() and np.isfinite(highs).all()):
        raise InputError("the response maps contain NaN or infinite values")
    values = np.empty(flat.shape, np.float32)
    _stretch(flat, lows, highs, values)
    return values.reshape(bands.shape)


@exact_kernel
def _stretch(bands: Array, lows: Array, highs: Array, values: Array) -> None:
    for band in range(len(bands)):
        low, high = 0.5 * lows[band], 0.5 * highs[band]  # halved, so that no range overflows
        scale = 1 / max(high - low, 1e-308)
        for site in range(bands.shape[1]):
            values[band, site] = (0.5 * bands[band, site] - low) * scale


@kernel
def _rate_bins(
    tables: Array,
    hats: Array,
    coupling: Array,
    phi: Array,
    near: Array,
    near_by_node: Array,
    sums: Array,
) -> None:
    """Replace each band's histogram by Eq. 2 for a site in each bin.

    The graph is symmetric, so with s_i = Σ_j w_ij the rate is (s_i ln s_i - Σ_j w_ij ln w_ij) / Σs,
    and w ln w = Ψ·Φ ln Φ + Ψ ln Ψ·Φ.
    """
    nodes, knots = tables.shape[1:]
    for band in range(len(tables)):
        for lane in range(0, knots, LANES):  # phi = [[Φ, Φ ln Φ], [0, Φ]]
            for knot in range(knots):
                gap = abs(load(hats, (band, 0, lane)) - hats[band, 0, knot])
                store(phi, (knot, lane), gap)
                store(phi, (knot, knots + lane), gap * log(gap))
                store(phi, (knots + knot, knots + lane), gap)
        _multiply(coupling, tables[band], near)
        _multiply(near_by_node, phi, sums)  # each node's [s | Σ w ln w]
        total = np.float32(0)
        for node in range(nodes):
            for knot in range(knots):
                total += tables[band, node, knot] * sums[node, knot]
        scale = 1 / total if total > 0 else 0
        for node in range(nodes):
            for lane in range(0, knots, LANES):
                strength, w_log_w = load(sums, (node, lane)), load(sums, (node, knots + lane))
                store(tables, (band, node, lane), (strength * log(abs(strength)) - w_log_w) * scale)


@kernel
def _multiply(left: Array, right: Array, out: Array) -> None:
    """The matrix product, six rows at a time. There must be at least six."""
    for block in range(0, len(left), 6):
        row = min(block, len(left) - 6)
        for lane in range(0, right.shape[1], LANES):
            r0 = r1 = r2 = r3 = r4 = r5 = full(0)
            for i in range(len(right)):
                vector = load(right, (i, lane))
                r0 += vector * left[row, i]
                r1 += vector * left[row + 1, i]
                r2 += vector * left[row + 2, i]
                r3 += vector * left[row + 3, i]
                r4 += vector * left[row + 4, i]
                r5 += vector * left[row + 5, i]
            for step, product in enumerate((r0, r1, r2, r3, r4, r5)):
                store(out, (row + step, lane), product)


@inline
def _hat(value: float, knots: Any, rise: Any, fall: Any) -> Any:
    """Each knot's share of a value, by linear interpolation between the two around it."""
    offset = value - knots
    return max(min(offset * rise + 1, offset * fall + 1), 0)


@kernel
def _count(values: Array, hats: Array, down: Axis, across: Axis, tables: Array) -> None:
    """Add every site to its band's histogram."""
    (row_bounds, row_shares), (bounds, shares) = down, across
    width = len(bounds) - 1
    for band in range(len(values)):
        for lane in range(0, hats.shape[2], LANES):
            knots, rise = load(hats, (band, 0, lane)), load(hats, (band, 1, lane))
            fall = load(hats, (band, 2, lane))
            for top in range(len(row_bounds) - 1):
                for row in range(row_bounds[top], row_bounds[top + 1]):
                    first = second = third = full(0)
                    for left in range(width):
                        for column in range(bounds[left], bounds[left + 1]):
                            hat = _hat(values[band, row, column], knots, rise, fall)
                            first += hat * shares[column, 0]
                            second += hat * shares[column, 1]
                            third += hat * shares[column, 2]
                        for step in range(3):
                            at = band, (top + step) * width + left, lane
                            store(tables, at, load(tables, at) + first * row_shares[row, step])
                        first, second, third = second, third, full(0)


@kernel
def _read_back(
    values: Array,
    hats: Array,
    down: Axis,
    across: Axis,
    tables: Array,
    start: int,
    stop: int,
    sums: Array,
    rates: Array,
) -> None:
    """Interpolate every band's table at the sites of some rows, and add up the bands."""
    (row_bounds, row_shares), (bounds, shares) = down, across
    width = len(bounds) - 1
    top = 0
    for row in range(start, stop):
        while row >= row_bounds[top + 1]:
            top += 1
        for column in range(len(sums)):
            store(sums, (column, 0), full(0))
        for band in range(len(values)):
            for lane in range(0, hats.shape[2], LANES):
                knots, rise = load(hats, (band, 0, lane)), load(hats, (band, 1, lane))
                fall = load(hats, (band, 2, lane))
                first = second = third = full(0)
                for left in range(width - 1, -1, -1):
                    first, second, third = full(0), first, second
                    for step in range(3):
                        node = load(tables, (band, (top + step) * width + left, lane))
                        first += node * row_shares[row, step]
                    for column in range(bounds[left], bounds[left + 1]):
                        rate = first * shares[column, 0] + second * shares[column, 1]
                        rate += third * shares[column, 2]
                        hat = _hat(values[band, row, column], knots, rise, fall)
                        store(sums, (column, 0), load(sums, (column, 0)) + hat * rate)
        for column in range(len(sums)):
            total = np.float32(0)
            for knot in range(LANES):
                total += sums[column, knot]
            rates[row, column] = max(total, 0)
