"""Other people's models, which have the public methods but none of our base classes."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from saccadia.arrays import Array, Point, Rng
from saccadia.errors import InputError
from saccadia.images import Pixels, size_of
from saccadia.models.contract import Adapter, Model, NoDensityError, Viewing
from saccadia.models.pysaliency.theirs import PysaliencyModel, is_pysaliency
from saccadia.models.simulation import DEFAULT_FIXATIONS
from saccadia.scanpath import Scanpath


def as_model(model: object) -> Model:
    """`model` on our contract: one of pysaliency's, or any object with `view`."""
    if isinstance(model, Model):
        return model
    if is_pysaliency(model) and not isinstance(model, type):
        return PysaliencyModel(model)
    if isinstance(model, type) or not callable(getattr(model, "view", None)):
        raise InputError(f"{model!r} is not a model: pass an object with a view(image, ppd) method")
    return ForeignModel(model)


class ForeignModel(Adapter):
    @property
    def has_durations(self) -> bool:  # type: ignore[override]
        return _takes(getattr(self.adapted, "simulate", None), "seconds") and bool(
            getattr(self.adapted, "has_durations", False)
        )

    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        return ForeignViewing(self.adapted, pixels, ppd)


class ForeignViewing(Viewing):
    """Its grids are the other model's (H, W) maps."""

    def __init__(self, model: Any, pixels: Pixels, ppd: float) -> None:
        super().__init__(size_of(pixels), ppd)
        self._model, self._pixels = model, pixels
        self._inner = model.view(self._own_copy(), ppd=ppd)
        self._takes_durations = _takes(self._inner.fixate, "duration_ms")

    def remember(self, x: float, y: float) -> None:
        duration_ms = self.history[-1][2]
        told = self._takes_durations and not np.isnan(duration_ms)
        self._inner.fixate(x, y, **({"duration_ms": duration_ms} if told else {}))

    def forget(self) -> None:
        self._inner.reset()

    def priority_grid(self) -> Array:
        return self._checked("priority", self._inner.priority())

    def probability_grid(self) -> Array:
        try:
            logs = getattr(self._inner, "log_density", lambda: None)()
        except NotImplementedError:
            logs = None
        if logs is None:
            raise NoDensityError("this model has no log_density")
        probabilities: Array = np.exp(self._checked("log_density", logs))
        return probabilities

    def choose(self, rng: Rng | int) -> Point:
        rng = np.random.default_rng(rng)
        x, y = self._inner.choose(rng) if hasattr(self._inner, "choose") else super().choose(rng)
        return x, y

    def simulate(self, **options: Any) -> list[Scanpath]:
        """The model's own `simulate`, given each option that is not at its default."""
        if not hasattr(self._model, "simulate"):
            return super().simulate(**options)
        if options.get("temperature") == 1 or not _takes(self._model.simulate, "temperature"):
            options.pop("temperature", None)
        given = {name: value for name, value in options.items() if value is not None}
        usual = {"viewers": 15, "seed": 0} | (
            {} if "seconds" in given else {"fixations": DEFAULT_FIXATIONS}
        )
        paths = self._model.simulate(self._own_copy(), ppd=self.ppd, **usual | given)
        return [Scanpath(path.x, path.y, getattr(path, "duration_ms", None)) for path in paths]

    def heatmap_grid(self) -> Array:
        if not hasattr(self._model, "heatmap"):
            return super().heatmap_grid()
        return self._checked("heatmap", self._model.heatmap(self._own_copy(), ppd=self.ppd))

    def _own_copy(self) -> Pixels:
        return self._pixels.copy() if isinstance(self._pixels, np.ndarray) else self._pixels

    def _checked(self, method: str, values: Any) -> Array:
        grid = np.asarray(values)
        if grid.shape != self.size[::-1]:
            raise InputError(f"{method}() must have the shape {self.size[::-1]}, not {grid.shape}")
        return grid if grid.dtype == np.float32 else grid.astype(np.float64, copy=False)


def _takes(function: Callable[..., Any] | None, parameter: str) -> bool:
    return function is not None and parameter in inspect.signature(function).parameters
