"""Training examples: pictures, most of them with the fixations that people made on them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from PIL import Image

from saccadia.analysis.fitting.choices import Choices
from saccadia.analysis.fitting.poses import Pose
from saccadia.arrays import Point
from saccadia.data import Dataset
from saccadia.errors import InputError
from saccadia.geometry import check_field, resolve_ppd
from saccadia.images import read_image, to_picture
from saccadia.models.fitted import Architecture, Setup
from saccadia.models.fitted.history import Steps
from saccadia.models.fitted.layers import Shape


class Example(ABC):
    """A picture to learn from."""

    @property
    @abstractmethod
    def shape(self) -> Shape:
        """The lattice on which inference would see it."""

    @abstractmethod
    def content(self) -> bytes:
        """Bytes that change whenever its picture does, and that are quick to get."""

    @abstractmethod
    def source(self) -> Image.Image:
        """The picture that its poses are made from."""

    @abstractmethod
    def variants(self, count: int) -> list[Pose]:
        """The fixed poses that a backbone sees it in. The first is the picture as it is."""


@dataclass(frozen=True, eq=False)
class Viewed(Example):
    """An image of a data set."""

    dataset: Dataset
    image: str
    architecture: Architecture

    @property
    def ppd(self) -> float:
        size = self.dataset.size(self.image)
        ppd = resolve_ppd(size, self.dataset.ppd)
        try:
            check_field(size, ppd)
        except InputError as error:
            raise InputError(f"{self.image}: {error}") from None
        return ppd

    @property
    def field_deg(self) -> Point:
        width, height = self.dataset.size(self.image)
        return width / self.ppd, height / self.ppd

    @property
    def shape(self) -> Shape:
        return self.architecture.lattice(self.dataset.size(self.image), self.ppd).shape

    def content(self) -> bytes:
        return self.dataset.path(self.image).read_bytes()

    def source(self) -> Image.Image:
        return to_picture(read_image(self.dataset.path(self.image)))

    def variants(self, count: int) -> list[Pose]:
        rng = np.random.default_rng(crc32(self.image.encode()))
        others = (Pose.drawn(self.shape, rng, zoomed=False) for _ in range(count - 1))
        return [Pose(self.shape), *others]

    def choices(
        self, setup: Setup, pose: Pose | None = None, subjects: Collection[str] | None = None
    ) -> Choices:
        """What `subjects` (by default everyone) did next at each step, less `setup`'s errors."""
        pose, ppd, field = pose or Pose(self.shape), self.ppd, self.field_deg
        assumed = [] if self.dataset.includes_start else [(field[0] / 2, field[1] / 2, math.nan)]
        paths = {
            subject: np.vstack([*assumed, np.column_stack([true, path.duration_ms])])
            for subject, path in self.dataset.scanpaths(self.image).items()
            if subjects is None or subject in subjects
            for true in [setup.true_positions(path.xy / ppd, field)]
        }
        fixations = np.concatenate([np.empty((0, 3)), *paths.values()])
        fixations[:, :2] = pose.posed(fixations[:, :2] / field).clip(0, 1) * field
        fixations[:, 2] /= setup.unit_ms(self.architecture.has_durations)
        lengths = np.array([len(path) for path in paths.values()], int)
        owner = np.repeat(np.arange(len(paths)), lengths)
        last = np.flatnonzero(owner[:-1] == owner[1:])
        first = (np.cumsum(lengths) - lengths)[owner[last]]
        steps = Steps(fixations, first, last, field, pose.shape, pose.handedness)
        scored = last - first >= len(assumed)
        return Choices(steps, list(paths), owner, fixations[last, 2], scored)
