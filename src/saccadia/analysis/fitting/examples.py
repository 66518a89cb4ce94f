"""Recordings as the network's training examples."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Point, Rng
from saccadia.data import Dataset
from saccadia.errors import InputError
from saccadia.geometry import check_field, resolve_ppd
from saccadia.images import read_image, to_picture
from saccadia.lattice import Lattice
from saccadia.models.fitted import Architecture
from saccadia.models.fitted.features import Features, extract
from saccadia.models.fitted.history import Steps
from saccadia.models.fitted.viewing import RECALLED

MAX_ZOOM = 1.18
BYTE_STEPS = 16  # a feature is held as a whole number of sixteenths


@dataclass(frozen=True, eq=False)
class Example:
    """One variant of one image. Variant 0 is the image itself.

    The others are rescaled and recoloured, and the odd ones are mirrored.
    """

    dataset: Dataset
    image: str
    architecture: Architecture
    variant: int = 0

    @property
    def mirrored(self) -> bool:
        return self.variant % 2 == 1

    @property
    def ppd(self) -> float:
        size = self.dataset.size(self.image)
        ppd = resolve_ppd(size, self.dataset.ppd)
        try:
            check_field(size, ppd)
        except InputError as error:
            raise InputError(f"{self.image}: {error}") from None
        return ppd * math.pow(MAX_ZOOM, self._jitter()[0])

    @property
    def lattice(self) -> Lattice:
        return self.architecture.lattice(self.dataset.size(self.image), self.ppd)

    def features(self, device: str) -> Features:
        """The variant's features, as int8."""
        pixels = read_image(self.dataset.path(self.image))
        if self.variant:
            _, tone, *tints = self._jitter()
            levels = np.linspace(0, 1, 256)
            curves = [255 * levels ** (1.3**tone * 1.08**tint) for tint in tints]
            picture = to_picture(pixels).point(np.rint(curves).astype(int).ravel().tolist())
            if self.mirrored:
                picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            pixels = np.asarray(picture)
        features = extract(pixels, self.lattice, self.architecture, device)
        return Features(*(np.rint(BYTE_STEPS * values).astype(np.int8) for values in features))

    def recordings(self, subjects: Collection[str] | None = None) -> "Recordings":
        """What `subjects` (by default everyone) did next at each step."""
        ppd, lattice = self.ppd, self.lattice
        field: Point = lattice.size[0] / ppd, lattice.size[1] / ppd
        assumed = [] if self.dataset.includes_start else [(field[0] / 2, field[1] / 2, math.nan)]
        paths = {
            subject: np.vstack([*assumed, np.column_stack([path.xy / ppd, path.duration_ms])])
            for subject, path in self.dataset.scanpaths(self.image).items()
            if subjects is None or subject in subjects
        }
        fixations = np.concatenate([np.empty((0, 3)), *paths.values()])
        fixations[:, 2] /= self.architecture.unit_ms
        if self.mirrored:
            fixations[:, 0] = field[0] - fixations[:, 0]
        lengths = np.array([len(path) for path in paths.values()], int)
        owner = np.repeat(np.arange(len(paths)), lengths)
        last = np.flatnonzero(owner[:-1] == owner[1:])
        first = (np.cumsum(lengths) - lengths)[owner[last]]
        steps = Steps(fixations, first, last, field, lattice.shape, -1.0 if self.mirrored else 1.0)
        scored = last - first >= len(assumed)
        return Recordings(steps, list(paths), owner, fixations[last, 2], scored)

    def _jitter(self) -> Array:
        """Five numbers from -1 to 1, fixed for this variant."""
        rng = np.random.default_rng([crc32(self.image.encode()), self.variant])
        return rng.uniform(-1, 1, 5) * (self.variant > 0)


@dataclass(frozen=True, eq=False)
class Recordings:
    """Steps whose next fixation is known: it follows in `steps.fixations`."""

    steps: Steps
    subjects: list[str]
    owner: Array  # for each fixation, an index into `subjects`
    duration_ms: Array  # of each step's current fixation
    scored: Array  # whether information gain counts the step

    def without_some_durations(self, share: float, rng: Rng) -> "Recordings":
        """Hide a `share` of the subjects' durations, so the model also learns to do without."""
        fixations = self.steps.fixations.copy()
        fixations[(rng.random(len(self.subjects)) < share)[self.owner], 2] = math.nan
        return replace(self, steps=replace(self.steps, fixations=fixations))

    def as_recalled(self) -> "Recordings":
        """With each history cut to what a viewer remembers at inference."""
        first = np.maximum(self.steps.first, self.steps.last - RECALLED + 1)
        return replace(self, steps=replace(self.steps, first=first))

    def at_most(self, count: int, rng: Rng) -> "Recordings":
        """A random `count` of the steps, taken path by path."""
        if len(self.scored) <= count:
            return self
        order = rng.permutation(len(self.subjects))[self.owner[self.steps.last]]
        return self.select(np.sort(np.argsort(order + rng.random(len(order)))[:count]))

    def select(self, chosen: Array) -> "Recordings":
        """The `chosen` steps, and only the paths that they belong to."""
        first, last = self.steps.first[chosen], self.steps.last[chosen]
        kept = np.isin(self.owner, self.owner[last])
        moved = np.cumsum(kept) - 1
        steps = replace(
            self.steps, fixations=self.steps.fixations[kept], first=moved[first], last=moved[last]
        )
        return Recordings(
            steps, self.subjects, self.owner[kept], self.duration_ms[chosen], self.scored[chosen]
        )
