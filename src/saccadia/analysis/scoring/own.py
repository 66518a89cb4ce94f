"""A user's own scores, which become further columns of the tables."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from saccadia.analysis.scoring.columns import COLUMNS, Column
from saccadia.arrays import Array, Size
from saccadia.errors import InputError
from saccadia.lattice import Lattice
from saccadia.metrics.maps import as_mass
from saccadia.progress import describe
from saccadia.scanpath import Scanpath

Score: TypeAlias = Callable[..., float]


@dataclass(frozen=True)
class OwnScores:
    """Functions by name. One with a parameter `size` or `ppd` is also given the image's."""

    maps: Mapping[str, Score] = field(default_factory=dict)  # of an (H, W) map and (n, 2) points
    scanpaths: Mapping[str, Score] = field(default_factory=dict)  # of a sampled and a recorded one

    def __post_init__(self) -> None:
        for table, scores in ("maps", self.maps), ("scanpaths", self.scanpaths):
            option = f"{table[:-1]}_scores"
            if not isinstance(scores, Mapping) or not all(map(callable, scores.values())):
                raise InputError(f"{option} must map names to functions")
            if taken := [
                each.metric for each in COLUMNS if each.table == table and each.metric in scores
            ]:
                raise InputError(f"{option} cannot use the name {taken[0]!r}, which a column has")

    @property
    def columns(self) -> list[Column]:
        named = [("maps", self.maps), ("scanpaths", self.scanpaths)]
        return [Column(table, name, name, "") for table, scores in named for name in scores]

    def of_map(self, grid: Array, points: Array, size: Size, ppd: float) -> dict[str, float]:
        """Each function gets the grid at the image's size, scaled to sum to 1."""
        if not self.maps:
            return {}
        mass, scale = as_mass(grid)
        pixels = Lattice.of(grid, size).pixel_mass(mass) * scale
        return {
            name: _bound(name, score, size, ppd)(pixels.copy(), points.copy())
            for name, score in self.maps.items()
        }

    def of_pairs(
        self, sampled: list[Scanpath], people: list[Scanpath], size: Size, ppd: float
    ) -> dict[str, Array]:
        bound = {name: _bound(name, score, size, ppd) for name, score in self.scanpaths.items()}
        return {
            name: np.array([[score(a, b) for b in people] for a in sampled])
            for name, score in bound.items()
        }


def _bound(name: str, score: Score, size: Size, ppd: float) -> Callable[[Any, Any], float]:
    takes = inspect.signature(score).parameters
    facts = {key: value for key, value in (("size", size), ("ppd", ppd)) if key in takes}

    def call(prediction: Any, recorded: Any) -> float:
        try:
            return float(score(prediction, recorded, **facts))
        except Exception as error:
            raise InputError(f"the score {name} gave no number ({describe(error)})") from error

    return call
