"""Our models as pysaliency's. It counts time in seconds, and rounds positions down as we do."""

from typing import Any

import numpy as np
import pysaliency
from pysaliency.datasets import as_stimulus

from saccadia.arrays import Array
from saccadia.models.contract import Model, NoDensityError, Viewing


def wrap(model: Model, ppd: float | None, *, includes_start: bool, static: bool) -> Any:
    """The class that suits what the model can say."""
    if static:
        return Heatmaps(model, ppd)
    viewing = model.view(np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8))
    viewing.fixate(*viewing.centre)
    try:
        viewing.probability_grid()
    except NoDensityError:
        return Priorities(model, ppd, includes_start)
    return Densities(model, ppd, includes_start)


class Heatmaps(pysaliency.Model):  # type: ignore[misc]
    def __init__(self, model: Model, ppd: float | None) -> None:
        super().__init__(memory_cache_size=4)
        self.model, self.ppd = model, ppd

    def _log_density(self, stimulus: Array) -> Array:
        with np.errstate(divide="ignore"):
            logs: Array = np.log(self.model.heatmap(stimulus, self.ppd))
        return logs


class Priorities(pysaliency.ScanpathSaliencyMapModel):  # type: ignore[misc]
    """Keeps the last image's viewing, and extends its history where it can."""

    def __init__(self, model: Model, ppd: float | None, includes_start: bool) -> None:
        self.model, self.ppd, self.includes_start = model, ppd, includes_start
        self._last: tuple[str, Viewing] | None = None

    def conditional_saliency_map(
        self,
        stimulus: Any,
        x_hist: Any,
        y_hist: Any,
        t_hist: Any,
        attributes: Any = None,
        out: Any = None,
    ) -> Array:
        return self._after(stimulus, x_hist, y_hist, attributes).priority()

    def _after(self, stimulus: Any, x_hist: Any, y_hist: Any, attributes: Any) -> Viewing:
        stimulus = as_stimulus(stimulus)
        if self._last is None or self._last[0] != stimulus.stimulus_id:
            self._last = stimulus.stimulus_id, self.model.view(stimulus.stimulus_data, self.ppd)
        viewing = self._last[1]
        wanted = np.column_stack([x_hist, y_hist, np.full(len(x_hist), np.nan)])
        seconds = np.asarray((attributes or {}).get("duration_hist", ()))[: len(wanted)]
        wanted[: len(seconds), 2] = 1000 * seconds
        wanted = wanted[((wanted[:, :2] >= 0) & (wanted[:, :2] < viewing.size)).all(axis=1)]
        if not (self.includes_start and len(wanted)):
            wanted = np.vstack([(*viewing.centre, np.nan), wanted])
        made = np.reshape(viewing.history, (-1, 3))
        if not np.array_equal(made, wanted[: len(made)], equal_nan=True):
            viewing.reset()
        for x, y, duration_ms in wanted[len(viewing.history) :].tolist():
            viewing.fixate(x, y, duration_ms)
        return viewing


class Densities(Priorities, pysaliency.ScanpathModel):  # type: ignore[misc]
    """Its saliency map is its density, as in our own scores."""

    def conditional_log_density(
        self,
        stimulus: Any,
        x_hist: Any,
        y_hist: Any,
        t_hist: Any,
        attributes: Any = None,
        out: Any = None,
    ) -> Array:
        return self._after(stimulus, x_hist, y_hist, attributes).log_density()

    def conditional_saliency_map(
        self,
        stimulus: Any,
        x_hist: Any,
        y_hist: Any,
        t_hist: Any,
        attributes: Any = None,
        out: Any = None,
    ) -> Array:
        density: Array = np.exp(self._after(stimulus, x_hist, y_hist, attributes).log_density())
        return density
