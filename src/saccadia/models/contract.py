"""The contract of every model: see, remember, prioritise, choose.

A `Model` holds parameters. A `Viewing` holds one image and one viewer's history on it. A new
model implements `Model.prepare` and `Viewing.priority_grid`; everything else has a default.
"""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, ClassVar

import numpy as np

from saccadia.arrays import Array, Point, Rng, Size
from saccadia.errors import InputError, check_number
from saccadia.geometry import check_field
from saccadia.images import ImageLike, Pixels, as_pixels, ppd_of, size_of
from saccadia.lattice import Lattice
from saccadia.models.results import Backdrop, Scanpaths
from saccadia.models.simulation import SimulationOptions
from saccadia.notebooks import render
from saccadia.scanpath import GAP_MS, Scanpath


class NoDensityError(NotImplementedError):
    """The model ranks places but gives them no probability."""


class Viewing(ABC):
    """One viewer looking at one image. A grid is any (rows, columns) array that spans the image."""

    is_deterministic: ClassVar[bool] = False  # if so, one path serves for all viewers
    _backdrop = Backdrop()
    _has_frames = False

    def __init__(self, size: Size, ppd: float) -> None:
        self.size = size
        self.ppd = ppd
        self.temperature = 1.0
        self.history: list[tuple[float, float, float]] = []  # x, y, duration_ms or NaN

    # What a model supplies

    @abstractmethod
    def priority_grid(self) -> Array:
        """A grid in which a higher value is a better next fixation."""

    def probability_grid(self) -> Array:
        """A grid of the next fixation's probabilities, which sum to 1."""
        raise NoDensityError("this model has no density for the next fixation; use priority()")

    def remember(self, x: float, y: float) -> None:  # noqa: B027
        """Take in the fixation that has just been added to `history`."""

    def forget(self) -> None:  # noqa: B027
        """Drop everything that `remember` took in."""

    def receive(self, frame: Pixels) -> None:
        """Take the camera frame that the next `remember` will see."""
        raise InputError("this viewing sees the image it was made from, and takes no frames")

    def choose(self, rng: Rng | int) -> Point:
        """The next fixation by the model's own rule, which by default is the highest priority.

        `rng` is a NumPy generator, or a seed for this one choice.
        """
        grid = self.priority_grid()
        return Lattice.of(grid, self.size).position(int(grid.argmax()))

    def duration(self, rng: Rng) -> float:
        """How long the fixation that ends `history` lasts, in ms; NaN if the model does not say.

        It is asked before `remember`, which then sees the duration as it does a recorded one.
        """
        return math.nan

    def duration_log_density(self, duration_ms: float) -> float:
        """The natural log of the density, per millisecond, that `duration` gives so long a time."""
        raise NoDensityError("this model has no density for a fixation's duration")

    # What every model gains

    def fixate(
        self,
        x: float,
        y: float,
        duration_ms: float | None = None,
        *,
        frame: ImageLike | None = None,
    ) -> None:
        """See and remember. The first call is the start.

        Args:
            x: The fixation's pixels from the left edge.
            y: Its pixels from the top edge.
            duration_ms: Its milliseconds, if they are known.
            frame: A camera's view from there.
        """
        self._check_on_image(x, y)
        if duration_ms is None or math.isnan(duration_ms):
            duration_ms = math.nan
        else:
            check_number("duration_ms", duration_ms, 0)
        if frame is not None:
            self.receive(as_pixels(frame))
            self._has_frames = True
        self.history.append((float(x), float(y), float(duration_ms)))
        self.remember(float(x), float(y))

    def reset(self) -> None:
        """Start again as a new viewer, keeping the per-image work."""
        self.history.clear()
        self._has_frames = False
        self.forget()

    @contextmanager
    def arriving(self, x: float, y: float) -> Iterator[None]:
        """Within this, `history` ends in a fixation that has no duration and is not remembered."""
        self.history.append((float(x), float(y), math.nan))
        try:
            yield
        finally:
            self.history.pop()

    @property
    def centre(self) -> Point:
        return self.size[0] / 2, self.size[1] / 2

    @property
    def scanpath(self) -> Scanpath:
        """The fixations so far."""
        return Scanpath(*np.reshape(self.history, (-1, 3)).T)

    def priority(self) -> Array:
        """(H, W): a higher value is a better next fixation."""
        grid = self.priority_grid()
        return Lattice.of(grid, self.size).pixel_values(grid)

    def log_density(self) -> Array:
        """(H, W): the natural log of each pixel's probability of being fixated next."""
        grid = self.probability_grid()
        mass = Lattice.of(grid, self.size).pixel_mass(grid)
        with np.errstate(divide="ignore"):
            logs: Array = np.log(mass, out=mass)
        return logs

    def sample(self, rng: Rng | int) -> Point:
        """A point drawn from `probability_grid`, raised to the power 1 / `temperature`."""
        rng, grid = np.random.default_rng(rng), self.probability_grid()
        cumulative = np.cumsum((grid / grid.max()) ** (1 / self.temperature), dtype=np.float64)
        index = int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right"))
        return Lattice.of(grid, self.size).position(index, (rng.random(), rng.random()))

    def scanpaths(
        self, rngs: Sequence[Rng], start: Point, fixations: int, limit_ms: float
    ) -> list[Scanpath]:
        """One new viewer per generator, each stopping at `fixations` or at `limit_ms`."""
        paths = []
        for rng in rngs[:1] if self.is_deterministic else rngs:
            self.reset()
            clock_ms = 0.0
            while len(self.history) < fixations and not clock_ms >= limit_ms:
                x, y = self.choose(rng) if self.history else start
                with self.arriving(x, y):
                    duration_ms = self.duration(rng)
                self.fixate(x, y, duration_ms)
                clock_ms += duration_ms + GAP_MS
            paths.append(self.scanpath)
        self.reset()
        return paths * len(rngs) if self.is_deterministic else paths

    def simulate(
        self,
        *,
        viewers: int = 15,
        fixations: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        temperature: float = 1.0,
        start: Point | None = None,
    ) -> list[Scanpath]:
        """Scanpaths of new viewers, as `Model.simulate` describes. Leaves the viewing reset."""
        options = SimulationOptions(
            viewers=viewers,
            fixations=fixations,
            seconds=seconds,
            seed=seed,
            temperature=temperature,
            start=start,
        )
        start = self.centre if start is None else start
        self._check_on_image(*start)
        self.reset()
        with self.arriving(*start):
            if seconds is not None and math.isnan(self.duration(np.random.default_rng(0))):
                raise InputError("this model has no durations; give fixations instead of seconds")
        rngs = np.random.default_rng(seed).spawn(viewers)
        usual, self.temperature = self.temperature, temperature
        try:
            paths = self.scanpaths(rngs, start, *options.limits)
        finally:
            self.temperature = usual
        return Scanpaths(paths, self.size, self._backdrop)

    def heatmap_grid(self) -> Array:
        """A grid of where fixations fall overall, which sums to 1 and is the same on every call.

        By default it is the density of 15 seeded viewers' fixations after the start, blurred by 2°.
        The present viewer's history is kept.
        """
        from saccadia.metrics.density import fixation_grid  # which loads Numba

        # Frames are not kept, so a history that has them could not be made again.
        viewing = deepcopy(self) if self._has_frames else self
        history = [] if self._has_frames else list(self.history)
        try:
            points = np.concatenate([path.xy[1:] for path in viewing.simulate()])
        finally:
            viewing.reset()
            for fixation in history:
                viewing.fixate(*fixation)
        return fixation_grid(points, self.size, sigma_px=2 * self.ppd)

    def heatmap(self) -> Array:
        """(H, W): `heatmap_grid` at the image's own size."""
        grid = self.heatmap_grid()
        return Lattice.of(grid, self.size).pixel_mass(grid)

    def _check_on_image(self, x: float, y: float) -> None:
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            raise InputError(f"({x:g}, {y:g}) is off the {self.size[0]}×{self.size[1]} image")

    def _repr_png_(self) -> bytes:
        png: bytes = render(self, self._backdrop.image())
        return png


class Model(ABC):
    """A model of gaze. Ours are frozen dataclasses whose fields are their parameters."""

    name: ClassVar[str] = "custom"
    has_durations: ClassVar[bool] = False

    @abstractmethod
    def prepare(self, pixels: Pixels, ppd: float) -> Viewing:
        """Do the per-image work on an image and a geometry that have been checked."""

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters, as `load_model` takes them."""
        if not dataclasses.is_dataclass(self):
            return {}
        fields = dataclasses.fields(self)
        return {field.name: getattr(self, field.name) for field in fields if field.init}

    def view(self, image: ImageLike, ppd: float | None = None) -> Viewing:
        """A viewing in which no fixation has been made yet. It does the per-image work once.

        Args:
            image: A file, a Pillow image, an array or a `LinearImage`.
            ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        """
        pixels = as_pixels(image)
        ppd = ppd_of(pixels, ppd)
        check_field(size_of(pixels), ppd)
        viewing = self.prepare(pixels, ppd)
        viewing._backdrop = Backdrop(image)
        return viewing

    def simulate(
        self,
        image: ImageLike,
        ppd: float | None = None,
        *,
        viewers: int = 15,
        fixations: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        temperature: float = 1.0,
        start: Point | None = None,
    ) -> list[Scanpath]:
        """One scanpath for each viewer. Viewer i gets the same path whatever their number.

        Args:
            image: A file, a Pillow image, an array or a `LinearImage`.
            ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
            viewers: How many viewers to simulate.
            fixations: Fixations in each path, the start included; 9 by default.
            seconds: Keep the fixations that begin within so many seconds, instead of a number of
                them.
            seed: Fixes every random choice.
            temperature: Below 1, a probabilistic model makes more typical choices.
            start: The first fixation, as (x, y) in pixels; by default the centre.
        """
        options = SimulationOptions(
            viewers=viewers,
            fixations=fixations,
            seconds=seconds,
            seed=seed,
            temperature=temperature,
            start=start,
        )
        return self.view(image, ppd=ppd).simulate(**options.keywords)

    def heatmap(self, image: ImageLike, ppd: float | None = None) -> Array:
        """(H, W): where fixations fall overall. It sums to 1 and is the same on every call.

        Args:
            image: A file, a Pillow image, an array or a `LinearImage`.
            ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        """
        return self.view(image, ppd=ppd).heatmap()


class Adapter(Model):
    """Another library's object, on this contract."""

    def __init__(self, adapted: Any) -> None:
        self.adapted = adapted
