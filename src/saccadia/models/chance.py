"""Baselines that ignore the image: the two alternatives in Raj et al. 2005, §2.B.2."""

from dataclasses import dataclass

import numpy as np

from saccadia.arrays import Array, Point, Rng, Size
from saccadia.errors import check_count
from saccadia.images import Pixels, size_of
from saccadia.lattice import Lattice
from saccadia.models.contract import Model, Viewing


@dataclass(frozen=True, kw_only=True)
class Uniform(Model):
    """Fixates anywhere on the image with equal probability."""

    name = "uniform"

    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return UniformViewing(size_of(pixels), ppd)


class UniformViewing(Viewing):
    def probability_grid(self) -> Array:
        return np.ones((1, 1))

    def priority_grid(self) -> Array:
        return self.probability_grid()

    def heatmap_grid(self) -> Array:
        return self.probability_grid()

    def choose(self, rng: Rng | int) -> Point:
        rng = np.random.default_rng(rng)
        return rng.random() * self.size[0], rng.random() * self.size[1]


@dataclass(frozen=True, kw_only=True)
class Tile(Model):
    """Visits the centres of `per_side` × `per_side` tiles in random order, then starts over."""

    name = "tile"
    per_side: int = 3

    def __post_init__(self) -> None:
        check_count("per_side", self.per_side, 2, 100)

    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return TileViewing(size_of(pixels), ppd, self.per_side)


class TileViewing(Viewing):
    def __init__(self, size: Size, ppd: float, per_side: int) -> None:
        super().__init__(size, ppd)
        self._tiles = Lattice(size, (per_side, per_side))
        self._unvisited = np.ones(self._tiles.shape, bool)

    def remember(self, x: float, y: float) -> None:
        tile = self._tiles.cell(x, y)
        self._unvisited[tile] = False
        if not self._unvisited.any():
            self.forget()
            self._unvisited[tile] = False

    def forget(self) -> None:
        self._unvisited.fill(True)

    def priority_grid(self) -> Array:
        return self._unvisited.astype(np.float64)

    def choose(self, rng: Rng | int) -> Point:
        rng = np.random.default_rng(rng)
        tiles = np.flatnonzero(self._unvisited)
        return self._tiles.position(tiles[rng.integers(len(tiles))])
