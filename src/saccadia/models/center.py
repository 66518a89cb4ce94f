"""The baseline that knows only that people look at the middle."""

from dataclasses import dataclass

import numpy as np

from saccadia.arrays import Array, Point, Rng, Size
from saccadia.errors import check_number
from saccadia.images import Pixels, size_of
from saccadia.models.contract import Model, Viewing

CELLS = 128  # along each side


@dataclass(frozen=True, kw_only=True)
class Center(Model):
    """Draws every fixation from one central Gaussian, cut off at the image's edges.

    `spread_x` and `spread_y` are its standard deviations, as fractions of the width and height.
    """

    name = "center"
    spread_x: float = 0.22
    spread_y: float = 0.20

    def __post_init__(self) -> None:
        check_number("spread_x", self.spread_x, 0.02, 100)
        check_number("spread_y", self.spread_y, 0.02, 100)

    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return CenterViewing(size_of(pixels), ppd, _bell(self.spread_x), _bell(self.spread_y))


class CenterViewing(Viewing):
    def __init__(self, size: Size, ppd: float, across: Array, down: Array) -> None:
        super().__init__(size, ppd)
        self._bells = np.array([across, down])
        self._grid = np.outer(down, across)
        self._grid.flags.writeable = False

    def probability_grid(self) -> Array:
        return self._grid

    def priority_grid(self) -> Array:
        return self._grid

    def heatmap_grid(self) -> Array:
        return self._grid.copy()

    def choose(self, rng: Rng | int) -> Point:
        """As `sample`, but one axis at a time, since the density is a product."""
        rng = np.random.default_rng(rng)
        across, down = np.cumsum(self._bells ** (1 / self.temperature), axis=1)
        return _draw(across, rng) * self.size[0], _draw(down, rng) * self.size[1]


def _bell(spread: float) -> Array:
    """The probability of each cell along one side."""
    heights: Array = np.exp(-0.5 * (((np.arange(CELLS) + 0.5) / CELLS - 0.5) / spread) ** 2)
    heights /= heights.sum()
    return heights


def _draw(cumulative: Array, rng: Rng) -> float:
    """A fraction of a side, given the running sum of its cells' weights."""
    cell = int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right"))
    return (cell + rng.random()) / CELLS
