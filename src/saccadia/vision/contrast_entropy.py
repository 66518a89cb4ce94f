"""Uncertainty about local contrast, and the fixation that removes most of it (Raj et al. 2005).

After a fixation at distance d, a site's predicted variance is σ₀² + (Ĉ·g)², where g = kε / (1 + kε)
and ε is the smaller of d and the site's eccentricity so far (A9 to A12). Against its present
variance that is the factor min(1, floor + slope·g(d)²): two numbers per site and one table over
lattice offsets. Factors are multiplied in registers, so A8 takes few logarithms.
"""

import math
from typing import Any

import numpy as np

from saccadia.arrays import Array, Point
from saccadia.compiled import in_threads, inline, kernel
from saccadia.vision.lanes import LANES, full, load, log, store

# Sites are taken in tiles of _TILE_ROWS by LANES. A lane multiplies the factors in its column of a
# tile, few enough for the range of float32.
_TILE_ROWS = 8

# The pruned search measures lengths by the mean eccentricity of the uncertain sites. Its first pass
# has this spacing, and it takes gain to fall by at most _SLACK × length² on the way from a peak.
_FIRST_STEP = 0.45
_SLACK = 0.5
_SPARSE = 0.4  # with a smaller share of uncertain sites than this, it looks harder
_FEW_SITES = 1024  # up to this many, pruning saves nothing


def likeliest_contrast(contrast: Any, eccentricity_deg: Any, k: float) -> Any:
    """Eq. 1 and A10: the mode of the true contrast, given that seen at an eccentricity."""
    return contrast * (1 + k * eccentricity_deg)


def predicted_contrast(true_contrast: Any, eccentricity_deg: Any, k: float) -> Any:
    """A12: what a true contrast is expected to look like at an eccentricity."""
    return true_contrast / (1 + k * eccentricity_deg)


def mean_deviation(contrast: Any, eccentricity_deg: Any, k: float, sigma_0: float) -> Any:
    """Eq. 2: the true contrast's standard deviation, averaged over both sides of its mode."""
    return np.sqrt((k * eccentricity_deg * contrast) ** 2 + sigma_0**2)


def differential_entropy(deviation: Any) -> Any:
    """Eq. 3: the entropy of a skewed Gaussian, in bits."""
    return 0.5 * np.log2(2 * math.pi * math.e * deviation**2)


def uncertainty(contrast: Any, eccentricity_deg: Any, k: float, sigma_0: float) -> Any:
    """A5, counted from its value in the fovea so that it is never negative. In bits."""
    return 0.5 * np.log2(1 + (k / sigma_0 * eccentricity_deg * contrast) ** 2)


class GainSearch:
    """A7 and A8 on a lattice of `shape` whose cells measure `cell_deg` (width, height)."""

    def __init__(self, shape: tuple[int, int], cell_deg: Point, k: float, sigma_0: float) -> None:
        rows, columns = shape
        bands, tiles = -(-rows // _TILE_ROWS), -(-columns // LANES)
        down = np.arange(-rows, bands * _TILE_ROWS)[:, None] * cell_deg[1]
        across = np.arange(1 - columns, tiles * LANES) * cell_deg[0]
        blur = k * np.hypot(down, across)
        self._shape, self._cell_deg = shape, max(cell_deg)
        self._k, self._sigma_0 = np.float32(k), np.float32(sigma_0)
        self._terms = (
            _aligned(bands * tiles * _TILE_ROWS * LANES, 1),  # floor, tile by tile
            _aligned(bands * tiles * _TILE_ROWS * LANES, 0),  # slope, likewise
            ((blur / (1 + blur)) ** 2).astype(np.float32).ravel(),  # g² by offset
            np.zeros((bands, tiles + 1), np.float32),  # largest g² of each tile, then of the band
        )

    def gains(self, eccentricity_deg: Array, contrast: Array) -> Array:
        """For every site, the bits by which fixating it is predicted to lower the total."""
        _set_terms(eccentricity_deg, contrast, self._k, self._sigma_0, *self._terms)
        gains = np.empty(self._shape, np.float32)
        in_threads(
            lambda start, stop: _all_gains(self._terms, start, stop, gains),
            (len(gains) + 1) // 2,
            at_least=1 + 2**23 // (gains.size * gains.shape[1]),
        )
        return gains

    def likely_gains(self, eccentricity_deg: Array, contrast: Array) -> Array:
        """`gains` on a coarse lattice and around its peaks, and -1 elsewhere."""
        if contrast.size <= _FEW_SITES:
            return self.gains(eccentricity_deg, contrast)
        typical_deg, density = _set_terms(
            eccentricity_deg, contrast, self._k, self._sigma_0, *self._terms
        )
        gains = np.full(self._shape, -1, np.float32)
        deviations = eccentricity_deg * contrast
        _likely_gains(self._terms, typical_deg / self._cell_deg, density, deviations, gains)
        return gains


def _aligned(count: int, value: float) -> Array:
    """`count` float32 copies of `value`, placed so that no vector straddles two cache lines."""
    spare = np.full(count + LANES, value, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + count]


@kernel
def _set_terms(
    eccentricity: Array,
    contrast: Array,
    k: np.float32,
    sigma_0: np.float32,
    floor: Array,
    slope: Array,
    spread: Array,
    reach: Array,
) -> tuple[float, float]:
    """Fill `floor`, `slope`, `reach`; return the uncertain sites' mean eccentricity and share."""
    rows, columns = eccentricity.shape
    tiles, one = reach.shape[1] - 1, np.float32(1)
    reach[:] = 0
    total = weighted = 0.0
    for row in range(rows):
        band = row // _TILE_ROWS
        for tile in range(tiles):
            at = ((band * tiles + tile) * _TILE_ROWS + row % _TILE_ROWS) * LANES
            for column in range(tile * LANES, min(columns, (tile + 1) * LANES)):
                blur, scaled = k * eccentricity[row, column], contrast[row, column] / sigma_0
                share = one / (one + (blur * scaled) ** 2)
                floor[at] = share
                slope[at] = share * (scaled * (one + blur)) ** 2
                if share < one:
                    reach[band, tile] = max(reach[band, tile], (blur / (one + blur)) ** 2)
                total += one - share
                weighted += (one - share) * eccentricity[row, column]
                at += 1
            reach[band, tiles] = max(reach[band, tiles], reach[band, tile])
    return weighted / total if weighted > 0 else 1e6, total / eccentricity.size


@inline
def _log_ratios(
    terms: tuple[Array, ...], shape: tuple[int, ...], row: int, column: int
) -> tuple[Any, Any]:
    """A8 by lanes, for one candidate and for the one below it, which shares its loads.

    Tiles in which neither candidate brings any site nearer are passed over.
    """
    floor, slope, spread, reach = terms
    bands, tiles = len(reach), reach.shape[1] - 1
    pitch = shape[1] - 1 + tiles * LANES
    origin = (shape[0] - row) * pitch + shape[1] - 1 - column  # in `spread`, of the top-left site
    upper = lower = full(0)
    for band in range(bands):
        top = band * _TILE_ROWS
        nearest = origin + min(max(row, top - 1), top + _TILE_ROWS - 1) * pitch
        if spread[np.uintp(nearest + column)] >= reach[band, tiles]:
            continue
        for tile in range(tiles):
            left = tile * LANES
            closest = nearest + min(max(column, left), left + LANES - 1)
            if spread[np.uintp(closest)] >= reach[band, tile]:
                continue
            above = below = full(1)
            for line in range(_TILE_ROWS):
                at = ((band * tiles + tile) * _TILE_ROWS + line) * LANES
                offset = origin + (top + line) * pitch + left
                low, rise = load(floor, (at,)), load(slope, (at,))
                above = above * min(low + rise * load(spread, (offset,)), 1)
                below = below * min(low + rise * load(spread, (offset - pitch,)), 1)
            upper, lower = upper + log(above), lower + log(below)
    return upper, lower


@inline
def _bits(log_ratios: Any, scratch: Array) -> float:
    """The fall in entropy when variances shrink by these ratios."""
    store(scratch, (0,), log_ratios)
    total = np.float32(0)
    for lane in range(LANES):
        total += scratch[lane]
    return max(float(total) * (-0.5 / math.log(2)), 0.0)


@kernel
def _all_gains(terms: tuple[Array, ...], start: int, stop: int, gains: Array) -> None:
    scratch = np.empty(LANES, np.float32)
    for row in range(2 * start, 2 * stop, 2):
        for column in range(gains.shape[1]):
            upper, lower = _log_ratios(terms, gains.shape, row, column)
            gains[row, column] = _bits(upper, scratch)
            if row + 1 < len(gains):
                gains[row + 1, column] = _bits(lower, scratch)


@inline
def _peak_of_block(grid: Array, top: int, left: int, side: int) -> tuple[int, int]:
    y, x = top, left
    for row in range(top, min(top + side, grid.shape[0])):
        for column in range(left, min(left + side, grid.shape[1])):
            if grid[row, column] > grid[y, x]:
                y, x = row, column
    return y, x


@kernel
def _likely_gains(
    terms: tuple[Array, ...], typical: float, density: float, deviations: Array, gains: Array
) -> None:
    """Try a coarse lattice; then, at ever shorter steps, the neighbours of the best contenders."""
    rows, columns = gains.shape
    scratch = np.empty(LANES, np.float32)
    tried, waiting = np.empty((gains.size, 2), np.int32), np.empty(gains.size, np.float32)
    count, best = 0, 0.0

    def attempt(row: int, column: int) -> None:
        nonlocal count, best
        if not (0 <= row < rows and 0 <= column < columns and gains[row, column] < 0):
            return
        gain = _bits(_log_ratios(terms, gains.shape, row, column)[0], scratch)
        gains[row, column] = waiting[count] = gain
        tried[count, 0], tried[count, 1] = row, column
        count, best = count + 1, max(best, gain)

    # An attempt costs about typical², so this keeps the work in proportion to the lattice.
    contenders = min(max(int(gains.size / typical**2), 24), 100)
    step = max(1, int(min(_FIRST_STEP * typical, max(rows, columns) / 8)))
    for row in range((rows - 1) % step // 2, rows, step):
        for column in range((columns - 1) % step // 2, columns, step):
            attempt(row, column)
    slack = _SLACK
    if density < _SPARSE:  # lone features make sharp peaks: try each block's least certain site
        slack, contenders = 4 * slack, 4 * contenders
        for top in range(0, rows, step):
            for left in range(0, columns, step):
                y, x = _peak_of_block(deviations, top, left, step)
                attempt(y, x)
    while step > 1:
        contending, step = 1 - slack * (step / typical) ** 2, (step + 1) // 2
        for index in range(count):
            waiting[index] = gains[tried[index, 0], tried[index, 1]]
        for _ in range(contenders):
            leader = waiting[:count].argmax()
            if waiting[leader] <= contending * best:
                break
            y, x, waiting[leader] = tried[leader, 0], tried[leader, 1], -1
            for row in range(y - step, y + step + 1, step):
                for column in range(x - step, x + step + 1, step):
                    attempt(row, column)
