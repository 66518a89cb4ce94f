"""Scanpath metrics in plain Python, written straight from their definitions."""

import math
from itertools import groupby


def points(path):
    return list(zip(path.x.tolist(), path.y.tolist(), strict=True))


def cells(path, size, grid):
    return [(int(x * grid[0] / size[0]), int(y * grid[1] / size[1])) for x, y in points(path)]


def string_edit(a, b, size, grid=(5, 5)):
    first, second = cells(a, size, grid), cells(b, size, grid)
    row = list(range(len(second) + 1))
    for i, one in enumerate(first):
        previous, row = row, [i + 1]
        for j, other in enumerate(second):
            row.append(min(previous[j] + (one != other), previous[j + 1] + 1, row[j] + 1))
    return row[-1]


def scanmatch(a, b, size, grid=(16, 12), threshold=3.5, gap=0.0, durations=False):
    def spell(path):
        if not durations:
            return cells(path, size, grid)
        timed = zip(cells(path, size, grid), path.duration_ms.tolist(), strict=True)
        return [cell for cell, duration in timed for _ in range(round(duration / 50))]

    first, second = spell(a), spell(b)
    row = [gap * j for j in range(len(second) + 1)]
    for i, one in enumerate(first):
        previous, row = row, [gap * (i + 1)]
        for j, other in enumerate(second):
            matched = previous[j] + threshold - math.dist(one, other)
            row.append(max(matched, previous[j + 1] + gap, row[j] + gap))
    return row[-1] / (threshold * max(len(first), len(second)))


def windows(path, k):
    xy = points(path)
    return [xy[start : start + k] for start in range(len(xy) - k + 1)]


def stde(a, b, size):
    scores = []
    for k in range(1, min(len(a), len(b)) + 1):
        others = windows(b, k)
        least = [
            min(sum(map(math.dist, one, other)) / k for other in others) for one in windows(a, k)
        ]
        scores.append(math.exp(-sum(least) / len(least) / max(size)))
    return sum(scores) / len(scores)


def time_delay(model, humans, k, summary):
    """Wang's Eq. 3 and 4."""
    others = [sum(window, ()) for human in humans for window in windows(human, k)]
    least = [
        min(math.dist(sum(one, ()), other) for other in others) / k for one in windows(model, k)
    ]
    return max(least) if summary == "hausdorff" else sum(least) / len(least)


def warp(a, b, combine):
    """DTW if `combine` adds, and the Fréchet distance if it takes the larger."""
    row = [0.0] + [math.inf] * len(b)
    for one in points(a):
        previous, row = row, [math.inf]
        for j, other in enumerate(points(b)):
            row.append(combine(min(previous[j], previous[j + 1], row[j]), math.dist(one, other)))
    return row[-1]


def cross_recurrence(a, b, radius, min_line=2):
    n = min(len(a), len(b))
    near = [[math.dist(one, other) <= radius for other in points(b)[:n]] for one in points(a)[:n]]

    def in_lines(lines):
        runs = [len(list(run)) for line in lines for recurs, run in groupby(line) if recurs]
        return sum(run for run in runs if run >= min_line)

    count = sum(map(sum, near))
    if not count:
        return 0, math.nan, math.nan, math.nan
    diagonals = [[near[i][i + lag] for i in range(n) if 0 <= i + lag < n] for lag in range(-n, n)]
    lag = sum(j - i for i in range(n) for j in range(n) if near[i][j])
    return (
        100 * count / n**2,
        100 * in_lines(diagonals) / count,
        100 * (in_lines(near) + in_lines(zip(*near, strict=True))) / (2 * count),
        100 * lag / ((n - 1) * count) if n > 1 else math.nan,
    )
