"""Lattices: equal cells that tile an image exactly, on which models do their work."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Point, Size


@dataclass(frozen=True)
class Lattice:
    """`shape` (rows, columns) cells over an image of `size` (width, height) pixels."""

    size: Size
    shape: tuple[int, int]

    @classmethod
    def spaced(cls, size: Size, spacing_px: float) -> "Lattice":
        """The lattice whose cells come closest to squares of `spacing_px`."""
        columns, rows = (max(1, round(side / spacing_px)) for side in size)
        return cls(size, (rows, columns))

    @classmethod
    def of(cls, grid: Array, size: Size) -> "Lattice":
        """The lattice on which `grid` holds one value per cell."""
        return cls(size, (grid.shape[0], grid.shape[1]))

    @property
    def cell_px(self) -> Point:
        """A cell's width and height."""
        return self.size[0] / self.shape[1], self.size[1] / self.shape[0]

    @property
    def x(self) -> Array:
        """The centre of each column, in pixels."""
        return (np.arange(self.shape[1]) + 0.5) * self.cell_px[0]

    @property
    def y(self) -> Array:
        """The centre of each row, in pixels."""
        return (np.arange(self.shape[0]) + 0.5) * self.cell_px[1]

    def position(self, index: int, within: Point = (0.5, 0.5)) -> Point:
        """The point at the fractions `within` (by default the centre) of a flat-indexed cell."""
        row, column = divmod(int(index), self.shape[1])
        width, height = self.cell_px
        return float((column + within[0]) * width), float((row + within[1]) * height)

    def cell(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """The (row, column) of the cell under each point, which must lie on the image."""
        rows, columns = self.shape
        row = np.minimum(np.multiply(y, rows / self.size[1]).astype(np.intp), rows - 1)
        column = np.minimum(np.multiply(x, columns / self.size[0]).astype(np.intp), columns - 1)
        return row, column

    def pixel_values(self, grid: Array) -> Array:
        """(H, W): each pixel takes the value of the cell under its centre."""
        rows, columns = self.cell(np.arange(self.size[0]) + 0.5, np.arange(self.size[1]) + 0.5)
        return grid.take(columns, axis=1).take(rows, axis=0)

    def pixel_mass(self, grid: Array) -> Array:
        """(H, W): each cell's mass, shared among pixels by the area that they cover."""
        mass = _share(np.asarray(grid, np.float64).T, self.size[0]).T
        return _share(np.ascontiguousarray(mass), self.size[1])

    def mass_at(self, grid: Array, x: float, y: float) -> float:
        """One pixel of `pixel_mass`, the one under (x, y), without building the map."""
        rows, down = _overlaps(np.array([int(y)]), self.size[1], self.shape[0])
        columns, across = _overlaps(np.array([int(x)]), self.size[0], self.shape[1])
        return float(down[0] @ grid[np.ix_(rows[0], columns[0])] @ across[0])


def _overlaps(pixels: Array, pixel_count: int, cell_count: int) -> tuple[Array, Array]:
    """Along one axis, the cells that each pixel may touch and the share of each that it covers."""
    start = pixels[:, None] * cell_count  # whole numbers, in which a cell is `pixel_count` long
    reach = 1 if pixel_count % cell_count == 0 else cell_count // pixel_count + 2
    cells = start // pixel_count + np.arange(reach)
    end = np.minimum(start + cell_count, (cells + 1) * pixel_count)
    covered = np.maximum(end - np.maximum(start, cells * pixel_count), 0)
    return np.minimum(cells, cell_count - 1), covered / pixel_count


def _share(mass: Array, pixel_count: int) -> Array:
    """Spread the rows of `mass` over `pixel_count` rows."""
    cells, shares = _overlaps(np.arange(pixel_count), pixel_count, len(mass))
    shared: Array = mass[cells[:, 0]]
    shared *= shares[:, :1]
    for cell, share in zip(cells.T[1:], shares.T[1:], strict=True):
        straddling = np.flatnonzero(share)
        shared[straddling] += mass[cell[straddling]] * share[straddling, None]
    return shared
