"""Metrics that spell a scanpath as a string of cells or clusters, for every pair of paths."""

from functools import lru_cache

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.compiled import exact_kernel, kernel
from saccadia.errors import InputError, check_count, check_number
from saccadia.limits import MAX_GRID_SIDE, MAX_STRING_LENGTH
from saccadia.metrics.clusters import nearest
from saccadia.metrics.packed import Packed, Sequences, all_pairs
from saccadia.metrics.points import check_on_image, check_size

_WORD = 64


def string_edit(a: Packed, b: Packed, *, size: Size, grid: tuple[int, int] = (5, 5)) -> Array:
    """Levenshtein's distance between the cells visited, on a `grid` of (columns, rows)."""
    first, second = _spell(a, b, size, grid)
    return all_pairs(_levenshtein, first, second, 2 * grid[0] * grid[1])


def scanmatch(
    a: Packed,
    b: Packed,
    *,
    size: Size,
    grid: tuple[int, int] = (16, 12),
    threshold: float = 3.5,
    gap: float = 0.0,
    durations: bool = False,
    bin_ms: float = 50.0,
) -> Array:
    """ScanMatch (Cristino et al. 2010), from 0 to 1.

    Two cells of the `grid` (columns, rows) score `threshold` less their distance in cells, and a
    skipped cell scores `gap`. With `durations`, each cell repeats once per `bin_ms`.
    """
    threshold = check_number("threshold", threshold, 0, above=True)
    gap = check_number("gap", gap, high=0)
    check_number("bin_ms", bin_ms, 0, above=True)
    first, second = _spell(a, b, size, grid)
    if durations:
        first, second = _repeated(first[0], a, bin_ms), _repeated(second[0], b, bin_ms)
    cell_scores = _cell_scores(*grid, threshold)
    scores = all_pairs(_needleman_wunsch, first, second, cell_scores, gap / threshold)
    if durations:
        scores[~a.timed] = scores[:, ~b.timed] = np.nan
    return scores


def sequence_score(a: Packed, b: Packed, *, clusters: Array) -> Array:
    """The longest common subsequence of nearest `clusters`, over the longer length."""
    strings = [(nearest(paths.points[0], clusters), paths.bounds) for paths in (a, b)]
    only_equals_score = np.zeros(2 * len(clusters) - 1)
    only_equals_score[len(clusters) - 1] = 1
    return all_pairs(_needleman_wunsch, strings[0], strings[1], only_equals_score, 0.0)


def _spell(a: Packed, b: Packed, size: Size, grid: tuple[int, int]) -> list[Sequences]:
    """Both sets of paths as strings of cells."""
    (width, height), (columns, rows) = check_size(size), grid
    columns = check_count("a grid's columns", columns, 1, MAX_GRID_SIDE)
    rows = check_count("a grid's rows", rows, 1, MAX_GRID_SIDE)
    strings = []
    for paths in a, b:
        letters = np.empty(len(paths.x), np.int64)
        if not _letters(letters, paths.x, paths.y, width, height, columns, rows):
            check_on_image(paths.x, paths.y, size)
        strings.append((letters, paths.bounds))
    return strings


@exact_kernel
def _letters(
    out: Array, x: Array, y: Array, width: int, height: int, columns: int, rows: int
) -> bool:
    """Number the cells so that two letters' difference gives their offset. False off the image."""
    for i in range(len(out)):
        if not (0 <= x[i] < width and 0 <= y[i] < height):
            return False
        column = min(int(x[i] * columns / width), columns - 1)
        out[i] = min(int(y[i] * rows / height), rows - 1) * (2 * columns - 1) + column
    return True


@lru_cache(maxsize=4)
def _cell_scores(columns: int, rows: int, threshold: float) -> Array:
    """The score of two cells relative to the best, by the difference of their letters."""
    down, across = np.ogrid[1 - rows : rows, 1 - columns : columns]
    scores: Array = 1 - np.hypot(down, across).ravel() / threshold
    return scores


def _repeated(letters: Array, paths: Packed, bin_ms: float) -> Sequences:
    bins = (
        np.rint(np.fmax(paths.duration_ms, 0) / bin_ms)
        .clip(max=MAX_STRING_LENGTH + 1)
        .astype(np.int64)
    )
    bounds = np.concatenate([[0], np.cumsum(bins)])[paths.bounds]
    if np.diff(bounds).max(initial=0) > MAX_STRING_LENGTH:
        raise InputError(
            f"a scanpath lasts more than {MAX_STRING_LENGTH:,} bins of {bin_ms:g} ms; "
            "check that durations are in milliseconds, or raise bin_ms"
        )
    return letters.repeat(bins), bounds


@kernel
def _needleman_wunsch(
    out: Array,
    a: Array,
    a_bounds: Array,
    b: Array,
    b_bounds: Array,
    scores: Array,
    gap: float,
) -> None:
    """The best alignment over the longer length. Equal letters get the middle one of `scores`."""
    best = np.empty(len(a))  # one column of the table, less the gaps that lead to each entry
    for p in range(out.shape[0]):
        first, last = np.uint64(a_bounds[p]), np.uint64(a_bounds[p + 1])
        for q in range(out.shape[1]):
            for i in range(first, last):
                best[i] = 0.0
            above = 0.0
            for j in range(b_bounds[q], b_bounds[q + 1]):
                offset = len(scores) // 2 - b[j]
                diagonal = above = 0.0
                for i in range(first, last):
                    matched = diagonal + (scores[np.uint64(a[i] + offset)] - 2 * gap)
                    diagonal = best[i]
                    best[i] = above = max(max(matched, diagonal), above)
            n, m = a_bounds[p + 1] - a_bounds[p], b_bounds[q + 1] - b_bounds[q]
            if n + m:
                out[p, q] = (above + gap * (n + m)) / max(n, m)


@kernel
def _levenshtein(
    out: Array, a: Array, a_bounds: Array, b: Array, b_bounds: Array, alphabet: int
) -> None:
    """Myers's algorithm: the steps down a column of the table are bits, 64 letters at a time."""
    one, none = np.uint64(1), np.uint64(0)
    places = np.zeros(alphabet, np.uint64)
    steps = np.empty(len(b), np.int8)  # from each column to the next, along the last row done
    for p in range(out.shape[0]):
        for j in range(len(b)):
            steps[j] = 1
        for first in range(a_bounds[p], a_bounds[p + 1], _WORD):
            count = min(_WORD, a_bounds[p + 1] - first)
            for i in range(count):
                places[a[first + i]] |= one << np.uint64(i)
            top = np.uint64(count - 1)
            for q in range(out.shape[1]):
                up, down = ~none, none
                for j in range(np.uint64(b_bounds[q]), np.uint64(b_bounds[q + 1])):
                    rise_in, fall_in = np.uint64(steps[j] > 0), np.uint64(steps[j] < 0)
                    equal = places[np.uint64(b[j])]
                    vertical = equal | down
                    equal |= fall_in
                    horizontal = (((equal & up) + up) ^ up) | equal
                    rise, fall = down | ~(horizontal | up), up & horizontal
                    steps[j] = np.int64(rise >> top & one) - np.int64(fall >> top & one)
                    rise, fall = rise << one | rise_in, fall << one | fall_in
                    up, down = fall | ~(vertical | rise), rise & vertical
            for i in range(count):
                places[a[first + i]] = none
        for q in range(out.shape[1]):
            distance = a_bounds[p + 1] - a_bounds[p]
            for j in range(np.uint64(b_bounds[q]), np.uint64(b_bounds[q + 1])):
                distance += steps[j]
            out[p, q] = distance
