"""The centre bias: where people look whatever the image, and the baseline of information gain."""

import logging
from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Size
from saccadia.data import Dataset
from saccadia.lattice import Lattice
from saccadia.metrics.density import reflected_gaussians
from saccadia.metrics.points import pixel_centres, pooled
from saccadia.scanpath import Scanpath

SIGMA = 0.04  # of each side
UNIFORM_SHARE = 0.001
CELLS = 200
FEW_IMAGES = 10


class CentreBias:
    """A kernel density of a data set's scored fixations, in coordinates from 0 to 1.

    It comes from the train split, or from all images if there is none. `without` takes out the
    image that is being scored.
    """

    def __init__(self, dataset: Dataset) -> None:
        source = dataset.split("train") if "train" in dataset.splits else dataset
        self.images = frozenset(source.images)
        self.counts = np.zeros((CELLS, CELLS), np.int32)
        for image in source.images:
            self._count(source.scanpaths(image).values(), source.size(image), 1)
        self.grid = self._smoothed()

    def announce_if_thin(self) -> None:
        if (count := len(self.images)) < FEW_IMAGES:
            logging.getLogger(__name__).info(
                "The centre bias rests on few images (%d), which inflates any gain over it.", count
            )

    def without(self, image: str, paths: Iterable[Scanpath], size: Size) -> Self:
        """The centre bias of the images other than this one, whose scanpaths are `paths`."""
        if image not in self.images:
            return self
        others = copy(self)
        others.counts = self.counts.copy()
        others._count(paths, size, -1)
        others.grid = others._smoothed()
        return others

    def log2_density(self, x: ArrayLike, y: ArrayLike, size: Size) -> Array:
        """log₂ of the probability of the pixel under each (x, y), on an image of `size`."""
        centres = pixel_centres(np.column_stack([np.ravel(x), np.ravel(y)]), size)
        mass = self.grid[Lattice.of(self.grid, size).cell(*centres.T)]
        return np.reshape(np.log2(mass * (self.grid.size / (size[0] * size[1]))), np.shape(x))

    def _count(self, paths: Iterable[Scanpath], size: Size, sign: int) -> None:
        cells = Lattice.of(self.counts, size).cell(*scored_points(paths).T)
        np.add.at(self.counts, cells, sign)

    def _smoothed(self) -> Array:
        if not self.counts.any():
            return np.full(self.counts.shape, 1 / self.counts.size)
        blur = reflected_gaussians((np.arange(CELLS) + 0.5) / CELLS, SIGMA, CELLS)
        return with_uniform(blur.T @ (self.counts / self.counts.sum()) @ blur)


def scored_points(paths: Iterable[Scanpath]) -> Array:
    """(n, 2): every fixation but the first of its scanpath."""
    return np.concatenate([pooled([]), *(path.xy[1:] for path in paths)])


def with_uniform(density: Array) -> Array:
    """A density mixed with a little of the uniform one, so that no place is impossible."""
    return (1 - UNIFORM_SHARE) * density + UNIFORM_SHARE / density.size
