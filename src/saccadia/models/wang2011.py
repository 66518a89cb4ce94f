"""Wang et al. (2011): each saccade goes where most information is left to gain."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from saccadia.arrays import Array, Point, Rng
from saccadia.errors import InputError, check_count, check_flag, check_number
from saccadia.files import FilePath
from saccadia.images import Pixels, size_of
from saccadia.lattice import Lattice
from saccadia.limits import MAX_DECAY, MAX_RESPONSES, MAX_WORKING_PPD
from saccadia.models.contract import Model, Viewing
from saccadia.vision.entropy_rate import DECAY, site_entropy_rate
from saccadia.vision.foveation import HALF_RESOLUTION_DEG, foveate
from saccadia.vision.sparse_filters import (
    STRIDE_PX,
    WORKING_PPD,
    Filters,
    load_filters,
    responses,
    working_image,
)

Key = TypeVar("Key")

_KEPT_VIEW_BYTES = 96 * 2**20
_KEPT_INFORMATION_BYTES = 32 * 2**20
_SHARED_FIXATIONS = 64  # longer histories hardly ever coincide


@dataclass(frozen=True, kw_only=True)
class Wang2011(Model):
    """Foveation, a fading memory of sparse responses, and the entropy rate of what it lacks."""

    name = "wang2011"
    filters: FilePath | None = None  # a file from `saccadia learn-filters`
    working_ppd: float = WORKING_PPD  # the scale at which the image is filtered
    lattice_deg: float = 0.5  # between the sites at which responses are pooled
    stride_px: float = STRIDE_PX  # between patches, in working pixels
    signed: bool = False  # keep the responses' signs rather than their magnitudes
    half_resolution_deg: float = HALF_RESOLUTION_DEG  # where the eye's resolution halves
    levels: int | None = None  # of the pyramid; by default as many as the field needs
    forgetting: float = 0.7  # ε: 0 keeps nothing and 1 everything
    initial_memory: float = 0.0  # as a fraction of the reference responses
    decay: float = DECAY  # λ: how fast the graph's edges weaken with distance
    window_deg: float = 20.0  # from the gaze to each side of the window
    inside_probability: float = 0.9  # that a saccade stays in the window

    def __post_init__(self) -> None:
        check_number("working_ppd", self.working_ppd, 1, MAX_WORKING_PPD)
        check_number("lattice_deg", self.lattice_deg, 0.05, 10)
        check_number("stride_px", self.stride_px, 1)
        check_number("half_resolution_deg", self.half_resolution_deg, 0.01, 1000)
        check_number("decay", self.decay, 0, MAX_DECAY)
        check_number("window_deg", self.window_deg, 0, above=True)
        for name in "forgetting", "initial_memory", "inside_probability":
            check_number(name, getattr(self, name), 0, 1)
        if self.levels is not None:
            check_count("levels", self.levels, 1, 12)
        check_flag("signed", self.signed)
        if not isinstance(self.filters, str | os.PathLike | None):
            raise InputError(f"filters must be the path of a file, not {self.filters}")
        if self.filters is not None:  # so that workers and later runs find it from any folder
            object.__setattr__(self, "filters", str(Path(self.filters).absolute()))
        _ = self.filter_bank  # a bad file fails now, not at each image

    @cached_property
    def filter_bank(self) -> Filters:
        """The filters in use."""
        return load_filters(self.filters)

    def prepare(self, pixels: Pixels, ppd: float) -> "WangViewing":
        return WangViewing(self, pixels, ppd)


def update_memory(memory: Array, foveal: Array, forgetting: float) -> None:
    """Eq. 1, in place: the larger of the foveal response and the faded memory."""
    memory *= np.float32(forgetting)
    np.maximum(memory, foveal, out=memory)


def residual_responses(reference: Array, memory: Array) -> Array:
    """§2.1.3: r = |f° - fʷ|."""
    residual: Array = reference - memory
    return np.abs(residual, out=residual)


class WangViewing(Viewing):
    """The model's state, as (K, rows, columns) responses on `lattice`.

    Nothing is computed until it is asked for. Responses are kept by gaze point and information
    maps by history, so viewers share whatever they have in common.
    """

    def __init__(self, model: Wang2011, pixels: Pixels, ppd: float) -> None:
        super().__init__(size_of(pixels), ppd)
        self.model = model
        self.lattice = Lattice.spaced(self.size, model.lattice_deg * ppd)
        rows, columns = self.lattice.shape
        if rows * columns * len(model.filter_bank) > MAX_RESPONSES:
            raise InputError(
                f"{len(model.filter_bank)} filters at {columns}×{rows} sites are past the limit of "
                f"{MAX_RESPONSES:,} responses; give a larger lattice_deg or ppd"
            )
        self._rgb = working_image(pixels, ppd, model.working_ppd)
        self.reference = self._respond(self._rgb)
        self._views: dict[Point, Array] = {}
        self._information: dict[tuple[Point, ...], Array] = {}
        self._memory = np.empty_like(self.reference)
        self._remembered: int | None = None  # how many fixations `_memory` has taken in

    @property
    def memory(self) -> Array:
        """A copy of the working memory after the fixations so far."""
        return self._current_memory().copy()

    @property
    def residual(self) -> Array:
        """What the memory lacks of `reference`."""
        return residual_responses(self.reference, self._current_memory())

    def foveal_image(self, x: float, y: float) -> Array:
        """§2.1.2: the image at the working scale, as it is seen from (x, y)."""
        model, (height, width) = self.model, self._rgb.shape[:2]
        x, y = x / self.size[0] * width, y / self.size[1] * height
        seen = foveate(
            self._rgb,
            (x, y),
            model.working_ppd,
            half_resolution_deg=model.half_resolution_deg,
            cutoff_cpd=model.working_ppd / 2,
            levels=model.levels,
        )
        return np.asarray(seen)

    def foveal_responses(self, x: float, y: float) -> Array:
        """The responses to `foveal_image`."""
        seen = self._views.pop((x, y), None)
        seen = self._respond(self.foveal_image(x, y)) if seen is None else seen
        _keep(self._views, (x, y), seen, _KEPT_VIEW_BYTES)
        return seen

    def priority_grid(self) -> Array:
        """§2.2: the residual perceptual information at each site, in nats."""
        key = tuple((x, y) for x, y, _ in self.history[: _SHARED_FIXATIONS + 1])
        information = self._information.pop(key, None)
        if information is None:
            information = site_entropy_rate(self.residual, decay=self.model.decay)
            information.flags.writeable = False
        if len(key) <= _SHARED_FIXATIONS:
            _keep(self._information, key, information, _KEPT_INFORMATION_BYTES)
        return information

    def choose(self, rng: Rng | int) -> Point:
        """§2.3: the maximum inside the window around the gaze or, now and then, outside it."""
        rng = np.random.default_rng(rng)
        x, y = self.history[-1][:2] if self.history else self.centre
        reach = self.model.window_deg * self.ppd
        inside = (abs(self.lattice.y - y) <= reach)[:, None] & (abs(self.lattice.x - x) <= reach)
        allowed = inside if rng.random() < self.model.inside_probability else ~inside
        offered = np.where(allowed if allowed.any() else True, self.priority_grid(), -1)
        best = np.flatnonzero(offered == offered.max())  # on a flat image, every allowed site
        return self.lattice.position(best[0] if len(best) == 1 else rng.choice(best))

    def forget(self) -> None:
        self._remembered = None

    def _current_memory(self) -> Array:
        if self._remembered is None:
            np.multiply(self.reference, np.float32(self.model.initial_memory), out=self._memory)
            self._remembered = 0
        for x, y, _ in self.history[self._remembered :]:
            update_memory(self._memory, self.foveal_responses(x, y), self.model.forgetting)
            self._remembered += 1
        return self._memory

    def _respond(self, rgb: Array) -> Array:
        model = self.model
        maps = responses(
            rgb,
            model.filter_bank,
            self.lattice.shape,
            stride_px=model.stride_px,
            signed=model.signed,
        )
        maps.flags.writeable = False
        return maps


def _keep(kept: dict[Key, Array], key: Key, value: Array, most_bytes: int) -> None:
    """Add a value as the newest, and drop the oldest if there is no room for it."""
    kept[key] = value
    if len(kept) * max(value.nbytes, 4096) > most_bytes:
        del kept[next(iter(kept))]
