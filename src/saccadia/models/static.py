"""Scanpaths from a fixed saliency map: winner-take-all with inhibition of return."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.errors import check_number
from saccadia.images import Pixels, size_of
from saccadia.lattice import Lattice
from saccadia.models.contract import Model, Viewing

# Added to a map, relative to its peak, so that inhibition also orders places with no saliency.
_FLOOR = 1e-6


@dataclass(frozen=True, kw_only=True)
class StaticModel(Model):
    """Fixates the peak of a saliency map, then suppresses a disc of radius `inhibition_deg`.

    Each later fixation multiplies the suppression by `persistence`, so the gaze can return.
    """

    inhibition_deg: float = 2.0
    persistence: float = 0.9

    def __post_init__(self) -> None:
        check_number("inhibition_deg", self.inhibition_deg, 0, 180)
        check_number("persistence", self.persistence, 0, 1)

    @abstractmethod
    def saliency(self, pixels: Pixels, ppd: float) -> Array:
        """A grid of the image's saliency."""

    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return StaticViewing(size_of(pixels), ppd, self.saliency(pixels, ppd), self)


class StaticViewing(Viewing):
    is_deterministic = True

    def __init__(self, size: Size, ppd: float, saliency: Array, model: StaticModel) -> None:
        super().__init__(size, ppd)
        raised = np.maximum(saliency, 0, dtype=np.float64)
        raised += _FLOOR * (raised.max() or 1)
        self._saliency = raised / raised.sum()
        self._inhibition = np.zeros_like(raised)
        self._lattice = Lattice.of(saliency, size)
        self._model = model

    def remember(self, x: float, y: float) -> None:
        across, down = self._lattice.x - x, self._lattice.y[:, None] - y
        self._inhibition *= self._model.persistence
        self._inhibition[across**2 < (self._model.inhibition_deg * self.ppd) ** 2 - down**2] = 1

    def forget(self) -> None:
        self._inhibition.fill(0)

    def priority_grid(self) -> Array:
        priority: Array = self._saliency * (1 - self._inhibition)
        return priority

    def heatmap_grid(self) -> Array:
        """The saliency map itself."""
        grid: Array = self._saliency.copy()
        return grid
