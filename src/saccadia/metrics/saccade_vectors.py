"""MultiMatch (Jarodzka et al. 2010; Dewhurst et al. 2012), as multimatch-gaze computes it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.compiled import inline, kernel
from saccadia.errors import check_number
from saccadia.metrics.distances import squared_distance
from saccadia.metrics.packed import Packed, Sequences, all_pairs
from saccadia.metrics.points import check_size

MIN_FIXATIONS = 3
# The columns of a saccade's row. Position and duration are those of the fixation that it leaves.
_DX, _DY, _X, _Y, _DURATION, _LENGTH, _ANGLE = range(7)


@dataclass(frozen=True, kw_only=True)
class Simplification:
    """Merges short saccades, and saccades that turn little, across brief fixations."""

    amplitude_px: float
    direction_deg: float
    duration_ms: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            check_number(name, value, 0)

    def apply(self, saccades: list[Array], last_ms: float) -> list[Array]:
        """One path's saccades, merged until a round leaves as many fixations as it found."""
        before, after = -1, len(saccades)
        while after != before:
            turned = self._merge_pairs(saccades, by_direction=True)
            saccades = self._merge_pairs(turned, by_direction=False)
            before, after = after, len(saccades)
            tail = saccades[-1]
            brief = min(tail[_DURATION], last_ms) < self.duration_ms
            if len(turned) > 1 and tail is turned[-1] and brief and self._is_short(tail):
                # multimatch-gaze takes the vector from before this round's merges, and so do we.
                vector = turned[-2][:_X] + tail[:_X]
                saccades[-2:] = [np.concatenate([vector, saccades[-2][_X:]])]
        return saccades

    def _is_short(self, saccade: Array) -> bool:
        return math.hypot(saccade[_DX], saccade[_DY]) < self.amplitude_px

    def _belong_together(self, first: Array, second: Array, by_direction: bool) -> bool:
        if not by_direction:
            brief = min(first[_DURATION], second[_DURATION]) < self.duration_ms
            return brief and self._is_short(first)
        turn = complex(*second[:_X]) * complex(*first[:_X]).conjugate()
        straight = bool(turn) and abs(np.angle(turn, deg=True)) < self.direction_deg
        return bool(straight and second[_DURATION] < self.duration_ms)

    def _merge_pairs(self, saccades: list[Array], by_direction: bool) -> list[Array]:
        merged, waiting = [], saccades[::-1]
        while waiting:
            saccade = waiting.pop()
            if waiting and self._belong_together(saccade, waiting[-1], by_direction):
                saccade = np.concatenate([saccade[:_X] + waiting.pop()[:_X], saccade[_X:]])
            merged.append(saccade)
        return merged


def multimatch(
    a: Packed, b: Packed, *, size: Size, simplify: Simplification | None = None
) -> Array:
    """Similarity of vector, direction, length, position and duration, each up to 1."""
    diagonal = math.hypot(*check_size(size))
    first, second = _saccades(a, simplify), _saccades(b, simplify)
    medians = all_pairs(_median_gaps, first, second, b.longest, values=(5,))
    medians /= [-2 * diagonal, -math.pi, -diagonal, -diagonal, -1]
    medians += 1
    medians[~a.timed, :, 4] = medians[:, ~b.timed, 4] = np.nan
    return medians


def _saccades(paths: Packed, simplify: Simplification | None) -> Sequences:
    """A row for each saccade. A path that is too short to compare has none."""
    lengths = np.diff(paths.bounds)
    counts = np.where(lengths >= MIN_FIXATIONS, lengths - 1, 0)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    leaves = np.arange(bounds[-1]) + np.repeat(paths.bounds[:-1] - bounds[:-1], counts)
    x, y = paths.x[leaves], paths.y[leaves]
    dx, dy = paths.x[leaves + 1] - x, paths.y[leaves + 1] - y
    rows = np.column_stack([dx, dy, x, y, paths.duration_ms[leaves]])
    if simplify is not None:
        merged = [
            simplify.apply(list(rows[first:last]), paths.duration_ms[end - 1]) if count else []
            for (first, last), end, count in zip(
                pairwise(bounds), paths.bounds[1:], counts, strict=True
            )
        ]
        bounds = np.cumsum([0, *map(len, merged)])
        rows = np.reshape([row for path in merged for row in path], (-1, rows.shape[1]))
    dx, dy = rows[:, _DX], rows[:, _DY]
    rows[:, _DURATION] = np.fmax(rows[:, _DURATION], 0)
    return np.column_stack([rows, np.hypot(dx, dy), np.arctan2(dy, dx)]), bounds


@inline
def _insert(ordered: Array, count: int, gaps: tuple[float, float, float, float, float]) -> None:
    """Add a row to five sorted columns of `count` values, with no branch to mispredict."""
    v0, v1, v2, v3, v4 = gaps
    for k in range(count):
        ordered[k, 0], v0 = min(ordered[k, 0], v0), max(ordered[k, 0], v0)
        ordered[k, 1], v1 = min(ordered[k, 1], v1), max(ordered[k, 1], v1)
        ordered[k, 2], v2 = min(ordered[k, 2], v2), max(ordered[k, 2], v2)
        ordered[k, 3], v3 = min(ordered[k, 3], v3), max(ordered[k, 3], v3)
        ordered[k, 4], v4 = min(ordered[k, 4], v4), max(ordered[k, 4], v4)
    for column, value in enumerate((v0, v1, v2, v3, v4)):
        ordered[count, column] = value


@inline
def _gaps(a: Array, i: int, b: Array, j: int) -> tuple[float, float, float, float, float]:
    """How two saccades differ in vector, direction, length, position and duration."""
    turn = abs(a[i, _ANGLE] - b[j, _ANGLE])
    return (
        np.sqrt(squared_distance(a, i, b, j)),
        min(turn, 2 * np.pi - turn),
        abs(a[i, _LENGTH] - b[j, _LENGTH]),
        np.sqrt((a[i, _X] - b[j, _X]) ** 2 + (a[i, _Y] - b[j, _Y]) ** 2),
        abs(a[i, _DURATION] - b[j, _DURATION]) / max(a[i, _DURATION], b[j, _DURATION], 1e-300),
    )


@kernel
def _median_gaps(
    out: Array, a: Array, a_bounds: Array, b: Array, b_bounds: Array, longest: int
) -> None:
    """Align each pair by the least sum of vector differences, and take medians along the way."""
    for p in range(out.shape[0]):
        first, n = a_bounds[p], a_bounds[p + 1] - a_bounds[p]
        cost, ordered = np.empty((n + 1, longest + 1)), np.empty((n + longest, 5))
        for i in range(n + 1):
            for j in range(longest + 1):
                cost[i, j] = 1e300 if i or j else 0.0
        for q in range(out.shape[1]):
            other, m = b_bounds[q], b_bounds[q + 1] - b_bounds[q]
            if n == 0 or m == 0:
                continue
            for i in range(n):
                left = 1e300
                for j in range(m):
                    step = np.sqrt(squared_distance(a, first + i, b, other + j))
                    cost[i + 1, j + 1] = left = step + min(min(cost[i, j], cost[i, j + 1]), left)
            i, j, count = n - 1, m - 1, 0
            while i >= 0:
                _insert(ordered, count, _gaps(a, first + i, b, other + j))
                count += 1
                diagonal, above, left = cost[i, j], cost[i, j + 1], cost[i + 1, j]
                i, j = i - (left >= min(diagonal, above)), j - (above >= diagonal or above > left)
            for column in range(5):
                middle = ordered[(count - 1) // 2, column] + ordered[count // 2, column]
                out[p, q, column] = middle / 2
