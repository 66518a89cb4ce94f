"""Motion between two small grey frames: of each patch, of the camera, and what is left over."""

from dataclasses import dataclass

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import inline, kernel

PATCH_PX = 8
_STRIDE_PX = 4
_COARSEST_PX = 8  # the shorter side of a pyramid's last level is at least this
_STEPS = 3  # of Lucas and Kanade's method, on each level
_FLAT = 4.0  # a patch whose grey levels vary less than this has nothing to follow
_SLACK_PX = 0.1  # a change that so small a shift would explain is not motion


@dataclass(frozen=True, eq=False)
class Motion:
    """How a frame differs from the one before. Shifts lead back to where things were.

    `flow` is a (rows, columns, 2) grid of (x, y) shifts, as shares of the frame's width and
    height. `change` is a grid, of half the frame's size, of the grey levels' change that the
    camera's motion and the noise do not explain. `unmatched` is how much of the picture was
    nowhere in the last frame, from 0 to 1: by its area or, on a plain ground, by its contrast.
    """

    flow: Array
    change: Array
    unmatched: float


def pyramid(grey: Array) -> list[Array]:
    """A frame of bytes with even sides as floats, and then at half the size, again and again."""
    levels = [grey.astype(np.float32)]
    while len(levels) < 2 or min(levels[-1].shape) >= 2 * _COARSEST_PX:
        levels.append(_halved(levels[-1]))
    return levels


def motion_between(before: list[Array], after: list[Array]) -> Motion:
    """The motion from one `pyramid` to the next."""
    shifts = np.zeros((1, 1, 2), np.float32)
    for old, new in zip(before[:0:-1], after[:0:-1], strict=True):
        shifts, variance, error = _follow(old, new, shifts)
    textured = variance > _FLAT**2
    lost = textured & (error > variance)
    camera = _camera(shifts, np.clip(np.sqrt(variance) / _FLAT - 1, 0.05, 1))
    shifts[lost] = 0
    by_area = lost.sum() / max(textured.sum(), textured.size / 4)
    by_contrast = variance[lost].sum() / (variance.sum() + variance.size * _FLAT**2)
    change = _change(before[0], after[0], camera)
    noise = 2 * np.median(change[::3, ::3])
    return Motion(
        shifts / np.array(after[1].shape[::-1], np.float32),
        np.maximum(change - noise, 0),
        float(max(by_area, by_contrast**2)),
    )


@kernel
def carried(grids: Array, flow: Array) -> Array:
    """(count, rows, columns) grids over one frame, moved with the picture to the next."""
    count, rows, columns = grids.shape
    moved = np.empty_like(grids)
    across, down = flow[:, :, 0], flow[:, :, 1]
    for row in range(rows):
        v = (row + 0.5) * flow.shape[0] / rows - 0.5
        for column in range(columns):
            u = (column + 0.5) * flow.shape[1] / columns - 0.5
            x, y = column + columns * _at(across, u, v), row + rows * _at(down, u, v)
            for index in range(count):
                moved[index, row, column] = _at(grids[index], x, y)
    return moved


@kernel
def blurred(grid: Array, sigma: float) -> Array:
    """A float32 grid under a Gaussian of `sigma` cells, in which the edges go on for ever."""
    reach = min(int(3 * sigma + 0.5), max(grid.shape))
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    for _ in range(2):
        result = np.zeros(grid.shape, np.float32)
        for offset, tap in enumerate((taps / taps.sum()).astype(np.float32)):
            for row in range(len(grid)):
                source, sums = grid[min(max(row + offset - reach, 0), len(grid) - 1)], result[row]
                for column in range(len(sums)):
                    sums[column] += tap * source[column]
        grid = result.T.copy()
    return grid


def _camera(shifts: Array, weights: Array) -> Array:
    """(3, 2): the pan, zoom and roll that most patches share, as shifts of (1, x, y) in pixels."""
    down, across = (np.indices(weights.shape).reshape(2, -1) + 0.5) * _STRIDE_PX
    places = np.column_stack([np.ones(weights.size), across, down])
    shifts, weights = shifts.reshape(-1, 2), weights.ravel()
    fit = np.zeros((3, 2))
    for axis in 0, 1:  # the weighted median
        order = shifts[:, axis].argsort()
        fit[0, axis] = shifts[order[weights[order].cumsum().searchsorted(weights.sum() / 2)], axis]
    for tolerance_px in 1.0, 0.3, 0.1, 0.05:
        errors = np.square(shifts - places @ fit).sum(axis=1) / tolerance_px**2
        weighted = places.T * (weights / (1 + errors) ** 2)
        fit = np.linalg.solve(weighted @ places + 1e-9 * np.eye(3), weighted @ shifts)
    return fit


@inline
def _at(values: Array, x: float, y: float) -> float:
    """Bilinear interpolation, in which the edges go on for ever."""
    rows, columns = values.shape
    x, y = min(max(x, 0.0), columns - 1.0), min(max(y, 0.0), rows - 1.0)
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = np.uint32(min(left + 1, columns - 1)), np.uint32(min(top + 1, rows - 1))
    upper = values[top, left] + (x - left) * (values[top, right] - values[top, left])
    lower = values[bottom, left] + (x - left) * (values[bottom, right] - values[bottom, left])
    value: float = upper + (y - top) * (lower - upper)
    return value


@kernel
def _halved(values: Array) -> Array:
    rows, columns = values.shape[0] // 2, values.shape[1] // 2
    half = np.empty((rows, columns), np.float32)
    for row in range(rows):
        upper, lower = values[2 * row], values[2 * row + 1]
        for x in range(columns):
            half[row, x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / 4
    return half


@inline
def _read_patch(values: Array, x: float, y: float, patch: Array) -> None:
    """Fill `patch` from the corner (x, y), less its mean."""
    rows, columns = values.shape
    if 0 <= x < columns - PATCH_PX and 0 <= y < rows - PATCH_PX:
        left, top = int(x), int(y)
        u, v = np.float32(x - left), np.float32(y - top)
        for row in range(PATCH_PX):
            upper, lower = values[top + row, left:], values[top + row + 1, left:]
            for n in range(PATCH_PX):
                near = upper[n] + v * (lower[n] - upper[n])
                far = upper[n + 1] + v * (lower[n + 1] - upper[n + 1])
                patch[PATCH_PX * row + n] = near + u * (far - near)
    else:
        for n in range(PATCH_PX**2):
            patch[n] = _at(values, x + n % PATCH_PX, y + n // PATCH_PX)
    mean = np.float32(0)
    for n in range(PATCH_PX**2):
        mean += patch[n]
    for n in range(PATCH_PX**2):
        patch[n] -= mean / np.float32(PATCH_PX**2)


@inline
def _dot(a: Array, b: Array) -> float:
    total = np.float32(0)
    for n in range(PATCH_PX**2):
        total += a[n] * b[n]
    return float(total)


@kernel
def _follow(old: Array, new: Array, coarse: Array) -> tuple[Array, Array, Array]:
    """For each patch of `new`: its shift to `old`, their mean variance and squared difference.

    The search starts from no shift, or from that of the `coarse` level or of a neighbour.
    """
    rows, columns = max(1, new.shape[0] // _STRIDE_PX), max(1, new.shape[1] // _STRIDE_PX)
    shifts = np.zeros((rows, columns, 2), np.float32)
    variance, misfit = np.zeros((rows, columns)), np.zeros((rows, columns))
    patches = np.empty((4, PATCH_PX**2), np.float32)
    wanted, found, slope_x, slope_y = patches[0], patches[1], patches[2], patches[3]
    stiffness = PATCH_PX**2 * 1.0  # which keeps noise from moving a flat patch
    for row in range(rows):
        top = max(0, min(_STRIDE_PX * row - 2, new.shape[0] - PATCH_PX - 1))
        for column in range(columns):
            left = max(0, min(_STRIDE_PX * column - 2, new.shape[1] - PATCH_PX - 1))
            _read_patch(new, left, top, wanted)
            for n in range(PATCH_PX**2):
                i, j = n // PATCH_PX, n % PATCH_PX
                slope_x[n] = (wanted[n + (j < PATCH_PX - 1)] - wanted[n - (j > 0)]) / 2
                above, below = n - PATCH_PX * (i > 0), n + PATCH_PX * (i < PATCH_PX - 1)
                slope_y[n] = (wanted[below] - wanted[above]) / 2
            xx, yy = _dot(slope_x, slope_x) + stiffness, _dot(slope_y, slope_y) + stiffness
            xy, energy = _dot(slope_x, slope_y), _dot(wanted, wanted)
            parent = coarse[row * len(coarse) // rows, column * coarse.shape[1] // columns]
            least, best_x, best_y, other, pull_x, pull_y = 1e30, 0.0, 0.0, 0.0, 0.0, 0.0
            for attempt in range(4 + _STEPS):
                if attempt == 0:
                    x, y = 0.0, 0.0
                elif attempt == 1:
                    x, y = 2.0 * parent[0], 2.0 * parent[1]
                elif attempt < 4:
                    beside = shifts[max(0, row - attempt % 2), max(0, column - 1 + attempt % 2)]
                    x, y = 1.0 * beside[0], 1.0 * beside[1]
                else:
                    x = best_x + (yy * pull_x - xy * pull_y) / (xx * yy - xy * xy)
                    y = best_y + (xx * pull_y - xy * pull_x) / (xx * yy - xy * xy)
                if attempt and abs(x - best_x) + abs(y - best_y) < (0.5 if attempt < 4 else 0.01):
                    continue
                _read_patch(old, left + x, top + y, found)
                own = _dot(found, found)
                error = energy + own - 2 * _dot(found, wanted)
                if error < least - (stiffness if attempt < 4 else 0):
                    least, best_x, best_y, other = error, x, y, own
                    pull_x = _dot(slope_x, wanted) - _dot(slope_x, found)
                    pull_y = _dot(slope_y, wanted) - _dot(slope_y, found)
                elif attempt >= 4:
                    break
            shifts[row, column, 0], shifts[row, column, 1] = best_x, best_y
            variance[row, column] = (energy + other) / 2 / PATCH_PX**2
            misfit[row, column] = least / PATCH_PX**2
    return shifts, variance, misfit


@kernel
def _change(old: Array, new: Array, camera: Array) -> Array:
    """The mean of |new − old, as the camera has moved it| in each square of four pixels."""
    rows, columns = new.shape
    change = np.zeros((rows // 2, columns // 2), np.float32)
    for y in range(1, rows - 1):
        start_x = 2 * camera[0, 0] + camera[2, 0] * y
        start_y = 2 * camera[0, 1] + camera[2, 1] * y + y
        for x in range(1, columns - 1):
            u, v = start_x + (1 + camera[1, 0]) * x, start_y + camera[1, 1] * x
            if 0 <= u <= columns - 1 and 0 <= v <= rows - 1:
                here = new[y, x]
                slope = max(abs(new[y, x + 1] - here), abs(new[y, x - 1] - here))
                slope += max(abs(new[y + 1, x] - here), abs(new[y - 1, x] - here))
                slack = slope * min(_SLACK_PX + abs(u - x) + abs(v - y), 3 * _SLACK_PX) / 2
                change[y // 2, x // 2] += max(abs(here - _at(old, u, v)) - slack, 0.0) / 4
    return change
