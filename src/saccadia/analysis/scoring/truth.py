"""One image's recordings as the scores need them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.analysis.scoring.columns import COLUMNS, Column
from saccadia.analysis.scoring.options import ScoringOptions
from saccadia.analysis.scoring.own import OwnScores
from saccadia.arrays import Array, Size
from saccadia.data import Dataset
from saccadia.data.design import LATER_VIEWING
from saccadia.geometry import check_field, resolve_ppd
from saccadia.lattice import Lattice
from saccadia.metrics import fixation_density
from saccadia.metrics.packed import Packed
from saccadia.scanpath import Scanpath

MAX_CONTROLS = 20_000
CELLS_PER_SIGMA = 6


def image_seed(seed: int, image: str) -> int:
    """A seed of an image's own, so that images share no random numbers and order has no effect."""
    return int.from_bytes(sha256(f"{seed}:{image}".encode(errors="surrogatepass")).digest()[:4])


@dataclass(frozen=True)
class GroundTruth:
    """One image's people, and what they are compared with."""

    options: ScoringOptions
    seed: int
    size: Size
    ppd: float
    includes_start: bool
    people: list[Scanpath]
    persons: list[str]  # who made each; one who saw the image twice has two
    centre_bias: CentreBias
    controls: Array  # fixations on other images, scaled to this one
    own: OwnScores

    def among(self, trials: Mapping[str, Scanpath]) -> Self:
        """The truth of some of its trials. The centre bias stays free of all of them."""
        return replace(self, people=list(trials.values()), persons=_persons(trials))

    @property
    def columns(self) -> list[Column]:
        return [*COLUMNS, *self.own.columns]

    @cached_property
    def person_numbers(self) -> Array:
        """`persons` as numbers from 0, in their order."""
        numbers = {person: number for number, person in enumerate(dict.fromkeys(self.persons))}
        return np.array([numbers[person] for person in self.persons])

    @cached_property
    def points(self) -> Array:
        """The scored fixations of all viewers."""
        return scored_points(self.people)

    @cached_property
    def packed(self) -> Packed:
        return Packed(self.people)

    def density(self, points: Array, shape: tuple[int, int] | None = None) -> Array:
        """Fixations, blurred as the options say."""
        sigma_px, shape = self.options.blur_deg * self.ppd, shape or self.density_shape
        return fixation_density(points, size=self.size, sigma_px=sigma_px, shape=shape)

    @property
    def density_shape(self) -> tuple[int, int]:
        """A lattice on which people's blurred fixations are smooth."""
        spacing_deg = max(self.options.blur_deg / CELLS_PER_SIGMA, 0.05)
        return Lattice.spaced(self.size, max(1.0, spacing_deg * self.ppd)).shape


class GroundTruths:
    """What the images in the `scored` part of a data set share. It is small for any set."""

    def __init__(
        self, whole: Dataset, scored: Dataset, options: ScoringOptions, own: OwnScores
    ) -> None:
        self.options, self.own = options.fitted_to(whole), own
        self.centre_bias = CentreBias(whole)
        # Shuffled AUC's negatives: the scored fixations, or those of a random part of the images.
        self._rows: dict[str, slice] = {}
        parts, count = [], 0
        for image in sorted(scored.images, key=lambda image: image_seed(0, image)):
            points = scored_points(scored.scanpaths(image).values())[: MAX_CONTROLS // 10]
            parts.append(np.hstack([points, np.broadcast_to(scored.size(image), points.shape)]))
            self._rows[image] = slice(count, count := count + len(points))
            if count > MAX_CONTROLS:
                break
        self._controls = np.concatenate(parts)  # x, y, width, height

    def of(self, dataset: Dataset) -> GroundTruth:
        """The truth of a data set's first image."""
        image = dataset.images[0]
        size, trials = dataset.size(image), dataset.scanpaths(image)
        people = list(trials.values())
        ppd = resolve_ppd(size, dataset.ppd)
        check_field(size, ppd)
        others = np.delete(self._controls, self._rows.get(image, slice(0)), axis=0)
        return GroundTruth(
            options=self.options,
            seed=image_seed(self.options.seed, image),
            size=size,
            ppd=ppd,
            includes_start=dataset.includes_start,
            people=people,
            persons=_persons(trials),
            centre_bias=self.centre_bias.without(image, people, size),
            controls=np.minimum(others[:, :2] * (size / others[:, 2:]), np.subtract(size, 0.5)),
            own=self.own,
        )


def _persons(trials: Iterable[str]) -> list[str]:
    """`s1#2` is a second viewing by `s1`."""
    return [re.sub(LATER_VIEWING, r"\1", name) for name in trials]
