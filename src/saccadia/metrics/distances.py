"""Metrics built on the distances between two paths' fixations, for every pair of paths."""

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.compiled import inline, kernel
from saccadia.errors import check_choice, check_count, check_number
from saccadia.metrics.packed import Packed, all_pairs
from saccadia.metrics.points import check_size

_FAR = 1e300  # stands in for infinity, which these kernels may not use


def dtw(a: Packed, b: Packed) -> Array:
    """Dynamic time warping: the least sum of distances along an alignment, in pixels."""
    return all_pairs(_warp, a.points, b.points, True)


def frechet(a: Packed, b: Packed) -> Array:
    """The discrete Fréchet distance: the least largest distance along an alignment, in pixels."""
    return all_pairs(_warp, a.points, b.points, False)


def stde(a: Packed, b: Packed, *, size: Size) -> Array:
    """Scaled time-delay embedding, from 0 to 1, with the mean point distance between windows."""
    return all_pairs(_stde, a.points, b.points, b.longest, 1 / max(check_size(size)))


def time_delay(a: Packed, b: Packed, *, k: int = 2, summary: str = "mean") -> Array:
    """The `mean` or `hausdorff` (largest) of `window_distances`, in pixels."""
    return summarise_windows(window_distances(a, b, k), a, summary)


def window_distances(a: Packed, b: Packed, k: int) -> Array:
    """(fixations in a, paths in b): d_k of Wang's Eq. 4 for the window that starts at a fixation.

    That is the least ‖difference‖₂ / k from a window of the path. It is NaN if either has none.
    """
    k = check_count("k", k)
    ends = np.repeat(a.bounds[1:], np.diff(a.bounds))
    each_fixation = a.points[0], np.arange(len(ends) + 1)
    return all_pairs(_nearest_window, each_fixation, b.points, ends, k)


def nearest_windows(distances: Array) -> Array:
    """`window_distances` to the windows of all of b's paths together."""
    least: Array = np.fmin.reduce(distances, axis=1, initial=np.nan)
    return least


def summarise_windows(distances: Array, a: Packed, summary: str) -> Array:
    """Over each path's windows, the mean minimal distance, or Hausdorff's (Wang's Eq. 3)."""
    check_choice("summary", summary, ("mean", "hausdorff"))
    result = np.full((len(a), *distances.shape[1:]), np.nan)
    filled = np.diff(a.bounds) > 0
    starts = a.bounds[:-1][filled]
    if summary == "hausdorff":
        result[filled] = np.fmax.reduceat(distances, starts)
        return result
    with np.errstate(invalid="ignore"):
        counts = np.add.reduceat(~np.isnan(distances), starts)
        result[filled] = np.add.reduceat(np.nan_to_num(distances), starts) / counts
    return result


def cross_recurrence(a: Packed, b: Packed, *, radius_px: float, min_line: int = 2) -> Array:
    """REC, DET, LAM and CORM in percent (Anderson et al. 2015), both paths cut to the shorter.

    Fixations recur within `radius_px`, and a line is a run of at least `min_line` recurrences.
    """
    options = check_number("radius_px", radius_px, 0), check_count("min_line", min_line, 2)
    return all_pairs(_recurrence, a.points, b.points, b.longest, *options, values=(4,))


@inline
def squared_distance(a: Array, i: int, b: Array, j: int) -> float:
    """Between the first two columns of two rows."""
    row, other = np.uint64(i), np.uint64(j)
    across, down = a[row, 0] - b[other, 0], a[row, 1] - b[other, 1]
    return across * across + down * down  # type: ignore[no-any-return]


@kernel
def _warp(out: Array, a: Array, a_bounds: Array, b: Array, b_bounds: Array, summed: bool) -> None:
    least = np.empty(len(a))  # one column of the table
    for p in range(out.shape[0]):
        for q in range(out.shape[1]):
            for i in range(a_bounds[p], a_bounds[p + 1]):
                least[i] = _FAR
            above = _FAR
            for j in range(b_bounds[q], b_bounds[q + 1]):
                diagonal, above = 0.0 if j == b_bounds[q] else _FAR, _FAR
                for i in range(a_bounds[p], a_bounds[p + 1]):
                    before, diagonal = min(min(diagonal, least[i]), above), least[i]
                    distance = np.sqrt(squared_distance(a, i, b, j))
                    least[i] = above = before + distance if summed else max(before, distance)
            if above < _FAR:
                out[p, q] = above


@kernel
def _stde(
    out: Array, a: Array, a_bounds: Array, b: Array, b_bounds: Array, longest: int, scale: float
) -> None:
    """Windows grow by one fixation at a time, so each length adds one distance to a running sum."""
    sums, nearest = np.empty(longest), np.empty(longest)
    for p in range(out.shape[0]):
        first, n = a_bounds[p], a_bounds[p + 1] - a_bounds[p]
        distances = np.empty((n, longest))
        for q in range(out.shape[1]):
            other, m = b_bounds[q], b_bounds[q + 1] - b_bounds[q]
            for i in range(n):
                for j in range(m):
                    distances[i, j] = np.sqrt(squared_distance(a, first + i, b, other + j))
            for j in range(m):
                nearest[j] = 0.0
            for i in range(n):
                for j in range(m):
                    sums[j] = 0.0
                for k in range(min(n - i, m)):
                    least = _FAR
                    for j in range(m - k):
                        sums[j] += distances[np.uint64(i + k), np.uint64(j + k)]
                        least = min(least, sums[j])
                    nearest[k] += least
            total = 0.0
            for k in range(min(n, m)):
                total += np.exp(-scale * nearest[k] / ((k + 1) * (n - k)))
            if n and m:
                out[p, q] = total / min(n, m)


@kernel
def _nearest_window(
    out: Array,
    a: Array,
    starts: Array,
    b: Array,
    b_bounds: Array,
    ends: Array,
    k: int,
) -> None:
    for p in range(out.shape[0]):
        if starts[p] + k > ends[starts[p]]:
            continue
        for q in range(out.shape[1]):
            least = _FAR
            for j in range(b_bounds[q], b_bounds[q + 1] - k + 1):
                total = 0.0
                for step in range(k):
                    total += squared_distance(a, starts[p] + step, b, j + step)
                least = min(least, total)
            if least < _FAR:
                out[p, q] = np.sqrt(least) / k


@inline
def _joining(run: int, min_line: int) -> int:
    """The points that join a line as a run grows to this length."""
    return min_line if run == min_line else int(run > min_line)


@kernel
def _recurrence(
    out: Array,
    a: Array,
    a_bounds: Array,
    b: Array,
    b_bounds: Array,
    longest: int,
    radius: float,
    min_line: int,
) -> None:
    runs = np.empty(3 * longest, np.int64)  # the current run down each column, then each diagonal
    for p in range(out.shape[0]):
        for q in range(out.shape[1]):
            n = min(a_bounds[p + 1] - a_bounds[p], b_bounds[q + 1] - b_bounds[q])
            for j in range(3 * n):
                runs[j] = 0
            count = diagonal = straight = lag = 0
            for i in range(n):
                across = 0
                for j in range(n):
                    near = squared_distance(a, a_bounds[p] + i, b, b_bounds[q] + j) <= radius**2
                    slant = np.uint64(2 * n + j - i)
                    across = (across + 1) * near
                    runs[j] = (runs[j] + 1) * near
                    runs[slant] = (runs[slant] + 1) * near
                    count += near
                    lag += (j - i) * near
                    diagonal += _joining(runs[slant], min_line)
                    straight += _joining(across, min_line) + _joining(runs[j], min_line)
            if n:
                out[p, q, 0] = 100 * count / n**2
            if count:
                out[p, q, 1], out[p, q, 2] = 100 * diagonal / count, 50 * straight / count
            if count and n > 1:
                out[p, q, 3] = 100 * lag / ((n - 1) * count)
