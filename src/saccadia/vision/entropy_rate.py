"""Site Entropy Rate (Wang et al. 2011, Eq. 2), in time linear in the number of sites.

An edge weighs w = Φ·Ψ, where Φ = |f_i - f_j| depends on two values and Ψ on two positions. With
s_i = Σ_j w_ij, Eq. 2 for one band is (s_i ln s_i - Σ_j w_ij ln w_ij) / Σ_i s_i. Each band is
counted into a histogram over (spline node, value knot), Eq. 2 is evaluated between its bins, and
each site reads its rate back by interpolation. A band's knots fill the lanes of one vector.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array
from saccadia.compiled import exact_kernel, in_threads, inline, kernel
from saccadia.errors import InputError, check_number
from saccadia.vision.distance_splines import fit_splines
from saccadia.vision.lanes import LANES, full, load, log, store

DECAY = 5.0
MAX_DECAY = 30.0
_SAMPLE_SITES = 256
_SITES_PER_THREAD = 60_000


def site_entropy_rate(maps: ArrayLike, *, decay: float = DECAY) -> Array:
    """Eq. 2, in nats: (K, h, w) response maps to one (h, w) float32 map, summed over the bands.

    Sites i and j are joined by |f_i - f_j| · exp(-decay · d_ij / D), where D is the map's longer
    side. A constant band adds nothing.
    """
    bands = _checked(maps)
    count, rows, columns = bands.shape
    down, across, coupling = fit_splines(rows, columns, check_number("decay", decay, 0, MAX_DECAY))
    values = np.empty(bands.shape, np.float32)
    hats = np.empty((count, 3, LANES), np.float32)
    tables = np.zeros((count, coupling.shape[1], LANES), np.float32)
    rates = np.empty((rows, columns), np.float32)
    finite = np.empty(count, np.bool_)
    sites = _sample_sites(rows * columns)

    def tabulate(start: int, stop: int) -> None:
        some = slice(start, stop)
        flat = values[some].reshape(stop - start, -1)
        _rescale(bands[some].reshape(flat.shape), flat, finite[some])
        if finite[some].all():
            _place_knots(np.sort(flat.take(sites, axis=1)), hats[some])
            _count(values[some], hats[some], *down, *across, tables[some])
            _rate_bins(
                tables[some],
                hats[some],
                coupling,
                np.empty_like(tables[: 3 if count > 2 else 1].repeat(3, 0)),
            )

    def read(start: int, stop: int) -> None:
        sums = np.empty((columns, LANES), np.float32)
        _read_back(values, hats, *down, *across, tables, start, stop, sums, rates)

    in_threads(tabulate, count, at_least=1 + _SITES_PER_THREAD // (rows * columns))
    if not finite.all():
        raise InputError("the response maps contain NaN or infinite values")
    in_threads(read, rows, at_least=1 + _SITES_PER_THREAD // (count * columns))
    return rates


def _checked(maps: ArrayLike) -> Array:
    bands = np.asarray(maps)
    if bands.ndim != 3 or bands.size == 0 or bands.dtype.kind not in "buif":
        raise InputError(
            f"response maps must be real numbers of shape (K, h, w), not {bands.dtype} of shape "
            f"{bands.shape}; for a single map, give map[None]"
        )
    return np.require(bands, np.float32 if bands.dtype == np.float32 else np.float64, "CW")


def _sample_sites(sites: int) -> Array:
    """Sites in golden-ratio steps, which no stripes or checks can fall in with."""
    if sites <= _SAMPLE_SITES:
        return np.arange(sites)
    return (np.arange(_SAMPLE_SITES) * 0.6180339887498949 % 1 * sites).astype(np.intp)


@exact_kernel
def _rescale(bands: Array, values: Array, finite: Array) -> None:
    """Stretch each band to 0–1, which leaves its entropy rate as it is."""
    for band in range(len(bands)):
        low = high = bands[band, 0]
        ok = True
        for site in range(bands.shape[1]):
            value = bands[band, site]
            low, high = min(low, value), max(high, value)
            ok &= abs(value) < np.inf
        finite[band] = ok
        half_range = 0.5 * high - 0.5 * low
        scale = 1 / half_range if half_range > 1e-308 else 0.0
        for site in range(bands.shape[1]):
            values[band, site] = (0.5 * bands[band, site] - 0.5 * low) * scale


@kernel
def _place_knots(samples: Array, hats: Array) -> None:
    knots, costs, cuts = np.empty(LANES, np.float32), np.empty(LANES), np.empty(LANES, np.float32)
    for band in range(len(samples)):
        x = samples[band]
        knots[0], knots[1] = 0, 1
        costs[0], cuts[0] = _cut(x, knots[0], knots[1])
        for used in range(2, LANES):
            worst = 0
            for gap in range(used - 1):
                if costs[gap] > costs[worst]:
                    worst = gap
            for gap in range(used - 1, worst, -1):
                knots[gap + 1], costs[gap + 1], cuts[gap + 1] = knots[gap], costs[gap], cuts[gap]
            knots[worst + 1] = cuts[worst]
            for gap in range(worst, worst + 2):
                costs[gap], cuts[gap] = _cut(x, knots[gap], knots[gap + 1])
        for knot in range(LANES):
            hats[band, 0, knot] = knots[knot]
            hats[band, 1, knot] = 1 / (knots[knot] - knots[knot - 1]) if knot else 0
            hats[band, 2, knot] = 1 / (knots[knot] - knots[knot + 1]) if knot < LANES - 1 else 0


@inline
def _cut(x: Array, low: float, high: float) -> tuple[float, float]:
    first = last = np.int32(0)
    a, b = np.float32(low + 1e-6), np.float32(high - 1e-6)
    for i in range(len(x)):
        first = np.int32(first + (x[i] <= a))
        last = np.int32(last + (x[i] < b))
    inside = max(0, last - first)
    cut = x[(first + last) // 2] if inside else np.float32(0.5) * (low + high)
    return (inside + 1.0) ** 2 * (high - low), cut


@inline
def _hat(value: float, knots: Any, rise: Any, fall: Any) -> Any:
    """Each knot's share of a value: linear interpolation between the two around it."""
    offset = value - knots
    return max(min(offset * rise, offset * fall) + 1, 0)


@kernel
def _count(
    values: Array,
    hats: Array,
    row_bounds: Array,
    row_shares: Array,
    bounds: Array,
    shares: Array,
    tables: Array,
) -> None:
    """Add every site to its band's histogram."""
    width = len(bounds) + 1
    for band in range(len(values)):
        knots, rise = load(hats, (band, 0, 0)), load(hats, (band, 1, 0))
        fall = load(hats, (band, 2, 0))
        for top in range(len(row_bounds) - 1):
            for row in range(row_bounds[top], row_bounds[top + 1]):
                first = second = third = full(0)
                for left in range(width):
                    if left < width - 2:
                        for column in range(np.uintp(bounds[left]), np.uintp(bounds[left + 1])):
                            hat = _hat(values[band, row, column], knots, rise, fall)
                            first = first + hat * shares[column, 0]
                            second = second + hat * shares[column, 1]
                            third = third + hat * shares[column, 2]
                    for step in range(3):
                        at = band, (top + step) * width + left, 0
                        store(tables, at, load(tables, at) + first * row_shares[row, step])
                    first, second, third = second, third, full(0)


@kernel
def _rate_bins(tables: Array, hats: Array, coupling: Array, work: Array) -> None:
    """Replace each histogram by Eq. 2 for a site at each of its nodes and knots."""
    nodes = tables.shape[1]
    phi = np.empty((2, LANES, LANES), np.float32)
    for band in range(len(tables)):
        for knot in range(LANES):
            gap = load(hats, (band, 0, 0)) - hats[band, 0, knot]
            gap = max(gap, 0 - gap)
            store(phi, (0, knot, 0), gap)
            store(phi, (1, knot, 0), gap * log(gap))
        total = full(0)
        for node in range(nodes):
            near = near_log = strength = w_log_w = full(0)
            for other in range(nodes):
                mass = load(tables, (band, other, 0))
                near = near + mass * coupling[0, node, other]
                near_log = near_log + mass * coupling[1, node, other]
            store(work, (0, 0, 0), near)
            store(work, (0, 1, 0), near_log)
            for knot in range(LANES):
                gap, gap_log = load(phi, (0, knot, 0)), load(phi, (1, knot, 0))
                strength = strength + gap * work[0, 0, knot]
                w_log_w = w_log_w + (gap_log * work[0, 0, knot] + gap * work[0, 1, knot])
            total = total + strength * load(tables, (band, node, 0))
            store(work, (1, node, 0), strength * log(max(strength, 0 - strength)) - w_log_w)
        store(work, (0, 0, 0), total)
        sum_ = np.float32(0)
        for knot in range(LANES):
            sum_ += work[0, 0, knot]
        scale = 1 / sum_ if sum_ > 0 else 0
        for node in range(nodes):
            store(tables, (band, node, 0), load(work, (1, node, 0)) * scale)


@kernel
def _read_back(
    values: Array,
    hats: Array,
    row_bounds: Array,
    row_shares: Array,
    bounds: Array,
    shares: Array,
    tables: Array,
    start: int,
    stop: int,
    sums: Array,
    rates: Array,
) -> None:
    """Interpolate every band's table at the sites of some rows, and add up the bands."""
    width = len(bounds) + 1
    for top in range(len(row_bounds) - 1):
        for row in range(max(start, row_bounds[top]), min(stop, row_bounds[top + 1])):
            for column in range(len(sums)):
                store(sums, (column, 0), full(0))
            for band in range(len(values)):
                knots, rise = load(hats, (band, 0, 0)), load(hats, (band, 1, 0))
                fall = load(hats, (band, 2, 0))
                first = second = third = full(0)
                for right in range(width):
                    first, second, third = second, third, full(0)
                    for step in range(3):
                        node = load(tables, (band, (top + step) * width + right, 0))
                        third = third + node * row_shares[row, step]
                    if right < 2:
                        continue
                    for column in range(np.uintp(bounds[right - 2]), np.uintp(bounds[right - 1])):
                        rate = first * shares[column, 0] + second * shares[column, 1]
                        rate = rate + third * shares[column, 2]
                        hat = _hat(values[band, row, column], knots, rise, fall)
                        store(sums, (column, 0), load(sums, (column, 0)) + hat * rate)
            for column in range(len(sums)):
                total = np.float32(0)
                for knot in range(LANES):
                    total += sums[column, knot]
                rates[row, column] = max(total, 0)
