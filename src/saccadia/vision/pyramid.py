"""A low-pass pyramid, and its collapse into an image whose blur grows away from gaze points.

A level is an (H, W, C) array. Sample [i, j] of level k lies on the centre of pixel [i·2ᵏ, j·2ᵏ],
so nothing shifts. The arithmetic is exact on a flat image.
"""

from typing import TypeAlias

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import exact_kernel, in_threads

# One item per channel: a tuple's length is known when compiling, so pixel loops vectorise.
Channels: TypeAlias = tuple[int, ...]

_VALUES_PER_THREAD = 400_000
_HALF = np.float32(0.5)


def reduce(level: Array) -> Array:
    """The next level, as floats: [1 2 1]/4 along each axis, then every second sample."""
    height, width, channels = level.shape
    coarse = np.empty((height // 2 + 1, width // 2 + 1, channels), _float_for(level))
    arguments = _rows(level, writeable=False), _rows(coarse), (0,) * channels
    in_threads(lambda *span: _reduce(*arguments, *span), len(coarse), at_least=_share(level) // 2)
    return coarse


def blend(
    fine: Array, coarse: Array, points: Array, weights: Array, reach: float, out: Array
) -> None:
    """Write `coarse`, enlarged linearly and with `fine` mixed in near `points`, to `out`.

    `points` are (x, y) indices into `fine`. Its weight is read from `weights`, a table over equal
    steps of squared distance to the nearest point, which falls to 0 at `reach`.
    """
    rounding = np.float32(0.5 if out.dtype.kind == "u" else 0)
    arrays = _rows(fine, writeable=False), _rows(coarse), _rows(out), (0,) * fine.shape[2]
    arguments = *arrays, points, weights, reach, rounding
    in_threads(lambda *span: _blend(*arguments, *span), len(fine), at_least=_share(fine))


def blur_levels(pixels: Array, count: int) -> Array:
    """(count, H, W, C) floats: the image, then each coarser level enlarged to the image's size."""
    levels = [pixels.astype(_float_for(pixels))]
    while len(levels) < count:
        levels.append(reduce(levels[-1]))
    nowhere = np.empty((0, 2)), np.zeros(2, np.float32), 1.0
    enlarged = np.empty((count, *pixels.shape), levels[0].dtype)
    for index, level in enumerate(levels):
        for finer in reversed(levels[:index]):
            coarse, level = level, np.empty(finer.shape, finer.dtype)
            blend(finer, coarse, *nowhere, level)
        enlarged[index] = level
    return enlarged


def _float_for(level: Array) -> np.dtype:
    return np.promote_types(level.dtype, np.float32)


def _rows(level: Array, *, writeable: bool = True) -> Array:
    """(H, W·C). Inputs are marked read-only, so that one compiled version serves both kinds."""
    rows = np.ascontiguousarray(level).reshape(len(level), -1)
    rows.flags.writeable = writeable
    return rows


def _share(level: Array) -> int:
    """The fewest rows that are worth a thread."""
    return _VALUES_PER_THREAD // level[0].size + 2


@exact_kernel
def _reduce(fine: Array, coarse: Array, channels: Channels, start: int, stop: int) -> None:
    """An even side repeats its last sample; then both ends are mirrored."""
    step = len(channels)
    height, width = fine.shape[0], fine.shape[1] // step
    padded = np.empty(2 * coarse.shape[1] + step, coarse.dtype)
    line, end = padded[step:], len(padded) - step
    for row in range(start, stop):
        before = min(abs(2 * row - 1), height - 1)
        above, middle = fine[before], fine[min(2 * row, height - 1)]
        below = fine[2 * row + 1 if 2 * row + 1 < height else before]
        for i in range(len(middle)):
            line[i] = (_HALF * above[i] + _HALF * below[i]) + middle[i]
        for c in range(step):
            padded[end - step + c] = line[(width - 1) * step + c]
            padded[c] = line[min(1, width - 1) * step + c]
            padded[end + c] = padded[end - 2 * step + c]
        out = coarse[row]
        for x in range(len(out) // step):
            for c in range(step):
                i = 2 * x * step + c
                sides = _HALF * (padded[i] + padded[i + 2 * step])
                out[x * step + c] = _HALF * _HALF * (sides + padded[i + step])


@exact_kernel
def _widen(row: Array, wide: Array, channels: Channels) -> None:
    """Interpolate a row linearly to 2n − 1 samples."""
    step = len(channels)
    for x in range(len(row) // step - 1):
        for c in range(step):
            left, right = row[x * step + c], row[x * step + step + c]
            wide[2 * x * step + c] = left
            wide[2 * x * step + step + c] = _HALF * (left + right)
    for c in range(step):
        wide[len(wide) - step + c] = row[len(row) - step + c]


@exact_kernel
def _row_weights(
    row: int, points: Array, table: Array, reach: float, weights: Array
) -> tuple[int, int]:
    """Fill in the weights of the span of a row that is within reach; return the span."""
    first, last = len(weights), 0
    steps = np.float32(len(table) - 2)
    scale = np.float32(steps / reach**2)
    for point in range(len(points)):
        x, squared = points[point, 0], (points[point, 1] - row) ** 2
        if squared < reach**2:
            if first > last:
                for i in range(len(weights)):
                    weights[i] = steps
            half = np.sqrt(reach**2 - squared)
            left, right = int(max(x - half, 0.0)), int(min(x + half + 1, len(weights)))
            first, last = min(first, left), max(last, right)
            span, offset, rise = weights[left:right], np.float32(left - x), np.float32(squared)
            for i in range(len(span)):
                across = np.float32(i) + offset
                span[i] = min(span[i], scale * (across * across + rise))
    span = weights[first:last]
    for i in range(len(span)):
        span[i] = table[np.uint32(span[i] + _HALF)]
    return min(first, last), last


@exact_kernel
def _blend(
    fine: Array,
    coarse: Array,
    out: Array,
    channels: Channels,
    points: Array,
    table: Array,
    reach: float,
    rounding: np.float32,
    start: int,
    stop: int,
) -> None:
    step = len(channels)
    wide = np.empty((2, 2 * coarse.shape[1] - step), coarse.dtype)  # two rows, by parity
    mixed = np.empty(out.shape[1], coarse.dtype)
    weights = np.empty(out.shape[1] // step, np.float32)
    ready = start // 2
    for row in range(start, stop):
        while ready <= (row + 1) // 2:
            _widen(coarse[ready], wide[ready % 2], channels)
            ready += 1
        above, below = wide[row // 2 % 2], wide[(row + 1) // 2 % 2]
        for i in range(len(mixed)):
            mixed[i] = _HALF * (above[i] + below[i])
        first, last = _row_weights(row, points, table, reach, weights)
        near = weights[first:last]
        sharp, soft = fine[row, first * step : last * step], mixed[first * step : last * step]
        for x in range(len(near)):
            weight = near[x]
            for c in range(step):
                value, blurred = sharp[x * step + c], soft[x * step + c]
                mix = blurred + weight * (value - blurred)
                soft[x * step + c] = mix if weight < 1 else value
        target = out[row]
        for i in range(len(target)):
            target[i] = mixed[i] + rounding
