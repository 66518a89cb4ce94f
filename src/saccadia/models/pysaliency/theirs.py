"""pysaliency's four kinds of model: densities or saliency maps, with or without a history."""

from typing import Any

import numpy as np

from saccadia.arrays import Array, Point, Rng
from saccadia.errors import InputError
from saccadia.images import Pixels, size_of, to_picture
from saccadia.models.contract import Adapter, Viewing


def is_pysaliency(model: object) -> bool:
    """Whether an object has the method that one of pysaliency's base classes asks for."""
    return hasattr(model, "conditional_log_density") or hasattr(model, "conditional_saliency_map")


class PysaliencyModel(Adapter):
    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return PysaliencyViewing(self.adapted, pixels, ppd)


class PysaliencyViewing(Viewing):
    """Its grids are the other model's (H, W) maps. `fixed` is the map of one with no history."""

    def __init__(self, model: Any, pixels: Pixels, ppd: float) -> None:
        super().__init__(size_of(pixels), ppd)
        self._model, self._stimulus = model, _stimulus(model, pixels)
        self.has_density = hasattr(model, "conditional_log_density")
        self.fixed: Array | None = None
        if hasattr(model, "log_density" if self.has_density else "saliency_map"):
            self.fixed = self.priority_grid()

    def priority_grid(self) -> Array:
        if self.fixed is not None:
            return self.fixed
        path, model = self.scanpath, self._model
        seconds = path.duration_ms / 1000
        gaps = np.where(np.isnan(seconds), 0, seconds)
        times = np.cumsum(gaps) - gaps if gaps.any() else np.arange(len(path), dtype=float)
        ask = model.conditional_log_density if self.has_density else model.conditional_saliency_map
        history = np.array(path.x), np.array(path.y), times
        grid = np.array(ask(self._stimulus, *history, attributes={"duration_hist": seconds}), float)
        if grid.shape != self.size[::-1]:
            raise InputError(f"its map must have the shape {self.size[::-1]}, not {grid.shape}")
        if self.has_density and not abs((total := np.exp(grid, out=grid).sum()) - 1) < 1e-3:
            raise InputError(f"the exponential of its log density must sum to 1, not {total:g}")
        return grid

    def probability_grid(self) -> Array:
        return self.priority_grid() if self.has_density else super().probability_grid()

    def choose(self, rng: Rng | int) -> Point:
        return self.sample(rng) if self.has_density else super().choose(rng)

    def heatmap_grid(self) -> Array:
        if self.fixed is None:
            return super().heatmap_grid()
        mass = self.fixed - min(self.fixed.min(), 0) + np.finfo(float).tiny
        grid: Array = mass / mass.sum()
        return grid


def _stimulus(model: Any, pixels: Pixels) -> Any:
    """The image as pysaliency reads it, since its stored maps are found by the pixels' hash."""
    from pysaliency.datasets import Stimulus

    colour = np.array(to_picture(pixels))
    known = getattr(getattr(model, "stimuli", None), "stimulus_ids", None)
    if known is not None and (colour == colour[..., :1]).all():
        grey = Stimulus(colour[..., 0].copy())
        if grey.stimulus_id in known:
            return grey
    return Stimulus(colour)
