"""Heatmaps over time, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from saccadia.analysis.regions import Region
from saccadia.analysis.video.heatmaps import Moment
from saccadia.arrays import Array, Size
from saccadia.lattice import Lattice

_SAMPLES = 4  # along each side of a cell, to find how much of it a region covers


@dataclass(frozen=True, eq=False)
class Shares:
    """Each region's share of attention in each frame of a clip."""

    name: str
    size: Size
    ppd: float
    regions: Sequence[Region]
    edges_s: Array  # when each frame appears, and when the last one ends
    starts_shot: Array
    values: Array  # (regions, frames)

    def means(self, parts: int) -> Array:
        """(regions, parts): the mean shares over equal parts of the clip's time."""
        seconds = np.cumsum(np.pad(self.values * np.diff(self.edges_s), [(0, 0), (1, 0)]), axis=1)
        ends = np.linspace(self.edges_s[0], self.edges_s[-1], parts + 1)
        sums: Array = np.diff([np.interp(ends, self.edges_s, each) for each in seconds])
        sums /= np.diff(ends)
        return sums


class Timeline:
    """Makes a table's row of each moment of one clip, in order."""

    COLUMNS = "frame", "time_s", "shot", "peak_x", "peak_y", "half_area"

    def __init__(self, regions: Sequence[Region] = ()) -> None:
        self.regions = regions
        self._frame, self._shot, self._covers = -1, 0, np.empty(0)

    def row(self, moment: Moment[Any]) -> tuple[float, ...]:
        """The `COLUMNS`. The last is the least share of the frame that holds half the attention."""
        self._frame, self._shot = self._frame + 1, self._shot + moment.starts_shot
        grid = moment.grid
        x, y = Lattice.of(grid, moment.frame.size).position(int(grid.argmax()))
        cells = 1 + int(np.sort(grid, axis=None)[::-1].cumsum().searchsorted(0.5))
        time_s, area = round(moment.frame.time_s, 6), round(cells / grid.size, 5)
        return self._frame, time_s, self._shot, round(x, 1), round(y, 1), area

    def shares(self, moment: Moment[Any]) -> Array:
        """Each region's share of attention."""
        if not self._covers.size:
            shape, size = moment.grid.shape, moment.frame.size
            self._covers = np.stack([_cover(region, shape, size) for region in self.regions])
        shares: Array = np.einsum("rij,ij->r", self._covers, moment.grid)
        return shares


def _cover(region: Region, shape: tuple[int, ...], size: Size) -> Array:
    """The share of each cell that lies in `region`."""
    fine = Lattice(size, (_SAMPLES * shape[0], _SAMPLES * shape[1]))
    inside = region.contains(*(each.ravel() for each in np.meshgrid(fine.x, fine.y)))
    cover: Array = inside.reshape(shape[0], _SAMPLES, shape[1], _SAMPLES).mean(axis=(1, 3))
    return cover
