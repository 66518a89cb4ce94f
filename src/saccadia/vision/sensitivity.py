"""Blur by the contrast sensitivity function, and what is seen through it (Raj et al. 2005)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import in_threads, kernel, thread_count
from saccadia.vision.contrast import patch_moments
from saccadia.vision.foveation import HALF_RESOLUTION_DEG, relative_resolution

ALPHA = 0.1


def transfer(
    cycles_per_deg: Array, eccentricity_deg: float, alpha: float, half_resolution_deg: float
) -> Array:
    """Eq. 4 and 8: the share of a frequency's amplitude that is left at an eccentricity."""
    decay = alpha * (half_resolution_deg + eccentricity_deg) / half_resolution_deg
    left: Array = np.exp(np.maximum(-decay * cycles_per_deg, -40))  # subnormal floats are slow
    return left


def blurred(
    light: Array,
    ppd: float,
    eccentricities_deg: Iterable[float],
    *,
    alpha: float = ALPHA,
    half_resolution_deg: float = HALF_RESOLUTION_DEG,
) -> Iterator[Array]:
    """The whole image as it looks at each eccentricity.

    The kernel has heavy tails. A cosine transform mirrors the image without end, so no tail
    wraps around or meets a dark border.
    """
    from scipy import fft

    height, width = light.shape
    darkest = light.min()  # taken out, so that a flat image stays exactly flat
    margins = [(0, fft.next_fast_len(side, real=True) - side) for side in light.shape]
    padded = np.pad(light - darkest, margins, "symmetric")
    spectrum = fft.dctn(padded, overwrite_x=True, workers=thread_count())
    down, across = (np.arange(n, dtype=np.float32) * (ppd / (2 * n)) for n in spectrum.shape)
    cycles_per_deg = np.sqrt(down[:, None] ** 2 + across**2)
    for eccentricity_deg in eccentricities_deg:
        filtered = transfer(cycles_per_deg, float(eccentricity_deg), alpha, half_resolution_deg)
        filtered *= spectrum
        image = fft.idctn(filtered, overwrite_x=True, workers=thread_count())
        yield image[:height, :width] + darkest


@dataclass(frozen=True, eq=False)
class BlurLevels:
    """§2.B.2: an image at `count` evenly spaced resolutions, which are blended in between.

    They run from the fovea's to that of the largest eccentricity, the image's diagonal.
    """

    light: Array
    ppd: float
    count: int
    alpha: float
    half_resolution_deg: float

    @cached_property
    def _resolution_step(self) -> float:
        diagonal_deg = math.hypot(*self.light.shape) / self.ppd
        lowest = float(relative_resolution(diagonal_deg, self.half_resolution_deg))
        return (1 - lowest) / (self.count - 1)

    @property
    def eccentricities_deg(self) -> Array:
        """Where each level is seen."""
        resolution = 1 - self._resolution_step * np.arange(self.count)
        return self.half_resolution_deg * (1 / resolution - 1)

    def __iter__(self) -> Iterator[Array]:
        """The levels, made one at a time."""
        shape = {"alpha": self.alpha, "half_resolution_deg": self.half_resolution_deg}
        return blurred(self.light, self.ppd, self.eccentricities_deg, **shape)

    @cached_property
    def images(self) -> Array:
        """(count, H, W). The first is the paper's unblurred image."""
        return np.fromiter(self, np.dtype((np.float32, self.light.shape)), self.count)

    def bracket(self, eccentricity_deg: Any) -> tuple[Array, Array]:
        """The sharper of the two levels around each eccentricity, and the other's weight."""
        loss = eccentricity_deg / (eccentricity_deg + self.half_resolution_deg)
        position = np.minimum(loss / self._resolution_step, self.count - 1.0001)
        level = np.floor(position)
        return level.astype(np.intp), position - level

    def reconstruct(self, points: Array) -> Array:
        """Each pixel as it looked from the nearest of `points`, which are (x, y) in pixels."""
        images, result = self.images, np.empty(self.light.shape, np.float32)
        points = np.unique(points, axis=0).clip(-1e9, 1e9).astype(np.float32)
        scale = np.float32(self.half_resolution_deg * self.ppd), np.float32(self._resolution_step)
        in_threads(
            lambda start, stop: _reconstruct(images, points, *scale, start, stop, result),
            len(result),
            at_least=64,
        )
        return result

    def mse(self, points: Array) -> float:
        """The mean squared error of `reconstruct` against the unblurred image."""
        error = self.reconstruct(points)
        error -= self.images[0]
        return float(np.square(error, out=error).mean())

    def patch_table(self, shape: tuple[int, int], radius_px: float) -> tuple[Array, Array]:
        """Polynomials that give each site's patch mean and variance in any blend of two levels.

        Their shapes are (2 or 3 coefficients, count - 1, sites), as `evaluate` takes them.
        """
        moments, steps, sharper = [], [], None
        for image in self:
            moments.append(patch_moments(image, shape, radius_px).reshape(2, -1))
            if sharper is not None:
                steps.append(patch_moments(image - sharper, shape, radius_px)[1].ravel())
            sharper = image
        mean, variance = np.stack(moments, axis=1)
        return np.stack([mean[:-1], np.diff(mean, axis=0)]), blend_squares(
            variance, np.stack(steps)
        )


def blend_squares(squares: Array, steps: Array) -> Array:
    """Coefficients in t of the mean square of (1 - t)·a + t·b, from those of a, b and b - a."""
    return np.stack([squares[:-1], np.diff(squares, axis=0) - steps, steps])


def evaluate(table: Array, level: Array, weight: Array, sites: Array) -> Array:
    """A table of polynomials at `sites`, for the blends that `BlurLevels.bracket` gives."""
    *lower, value = table.reshape(len(table), -1).take(level * table.shape[2] + sites, axis=1)
    for coefficient in reversed(lower):
        value = value * weight + coefficient
    return np.asarray(value)


@kernel
def _reconstruct(
    images: Array,
    points: Array,
    half_px: np.float32,
    step: np.float32,
    start: int,
    stop: int,
    result: Array,
) -> None:
    count, _, width = images.shape
    for row in range(start, stop):
        line = result[row]  # holds squared distances, then positions among the levels, then light
        line[:] = 1e30
        for i in range(len(points)):
            x, y = points[i, 0] - np.float32(0.5), points[i, 1] - np.float32(row + 0.5)
            for column in range(width):
                across = np.float32(np.int32(column)) - x
                line[column] = min(line[column], across * across + y * y)
        for column in range(width):
            distance = np.sqrt(line[column])
            line[column] = min(distance / ((distance + half_px) * step), np.float32(count - 1.0001))
        for column in range(width):
            level = np.uint32(line[column])
            sharper, softer = images[level, row, column], images[level + np.uint32(1), row, column]
            line[column] = sharper + (line[column] - np.float32(level)) * (softer - sharper)
