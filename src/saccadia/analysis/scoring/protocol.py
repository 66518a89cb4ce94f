"""How predictions are scored, and one image's recordings as the scores need them."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.analysis.scoring.columns import COLUMNS, TABLES, Column
from saccadia.analysis.scoring.own import OwnScores
from saccadia.arrays import Array, Size
from saccadia.data import Dataset
from saccadia.errors import InputError, check_choice, check_count, check_number
from saccadia.geometry import check_field, resolve_ppd
from saccadia.lattice import Lattice
from saccadia.limits import MAX_COMPARED_FIXATIONS, MAX_SAMPLES, MAX_SECONDS
from saccadia.metrics import fixation_density
from saccadia.metrics.packed import Packed
from saccadia.models.contract import check_simulation
from saccadia.scanpath import GAP_MS, Scanpath

MAX_CONTROLS = 20_000
CELLS_PER_SIGMA = 6
_SURVEYED_IMAGES = 1_000


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The choices of an evaluation. Lengths that are left out follow the people's own."""

    tables: Collection[str] = tuple(TABLES)
    samples: int = 10  # simulated scanpaths per image
    fixations: int | None = None  # in each, for a model without durations
    seconds: float | None = None  # of each, for a model with durations
    temperature: float = 1.0
    seed: int = 0
    blur_deg: float = 1.0
    durations: bool = True  # whether models are told how long people's fixations lasted

    def __post_init__(self) -> None:
        asked = [self.tables] if isinstance(self.tables, str) else self.tables
        if not [check_choice("table", table, TABLES) for table in asked]:
            raise InputError(f"choose at least one table from {', '.join(TABLES)}")
        object.__setattr__(self, "tables", tuple(table for table in TABLES if table in asked))
        check_count("samples", self.samples, 1, MAX_SAMPLES)
        check_count(
            "fixations",
            1 if self.fixations is None else self.fixations,
            1,
            MAX_COMPARED_FIXATIONS - 1,
        )
        check_simulation(self.samples, None, self.seconds, self.seed, self.temperature)
        check_number("blur_deg", self.blur_deg, 0.1, 100)

    @property
    def needs_scanpaths(self) -> bool:
        return "scanpaths" in self.tables or "saccades" in self.tables

    def fitted_to(self, dataset: Dataset) -> Self:
        """With people's median number of fixations, and their viewing time."""
        lengths, spans_ms = [], []
        for image in dataset.images[:_SURVEYED_IMAGES]:
            for path in dataset.scanpaths(image).values():
                lengths.append(len(path))
                spans_ms += [(path.duration_ms + GAP_MS).sum()] if path.has_durations else []
        # Trials lose time to blinks and to the start, so the longer ones show the time allowed.
        usual = float(np.quantile(spans_ms, 0.75)) / 1000 if spans_ms else 0
        seconds = round(usual) if abs(round(usual) - usual) < 0.15 * usual else round(usual, 1)
        return replace(
            self,
            fixations=self.fixations or min(round(np.median(lengths)), MAX_COMPARED_FIXATIONS - 1),
            seconds=self.seconds or min(seconds, MAX_SECONDS) or None,
        )


def image_seed(seed: int, image: str) -> int:
    """A seed of an image's own, so that images share no random numbers and order has no effect."""
    return int.from_bytes(sha256(f"{seed}:{image}".encode(errors="surrogatepass")).digest()[:4])


@dataclass(frozen=True)
class Case:
    """One image's people, and what they are compared with."""

    protocol: Protocol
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
        """The case of some of its trials. The centre bias stays free of all of them."""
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
        """Fixations, blurred as the protocol says."""
        sigma_px, shape = self.protocol.blur_deg * self.ppd, shape or self.density_shape
        return fixation_density(points, size=self.size, sigma_px=sigma_px, shape=shape)

    @property
    def density_shape(self) -> tuple[int, int]:
        """A lattice on which people's blurred fixations are smooth."""
        spacing_deg = max(self.protocol.blur_deg / CELLS_PER_SIGMA, 0.05)
        return Lattice.spaced(self.size, max(1.0, spacing_deg * self.ppd)).shape


class Cases:
    """What the cases of the `scored` part of a data set share. It is small for any set."""

    def __init__(self, whole: Dataset, scored: Dataset, protocol: Protocol, own: OwnScores) -> None:
        self.protocol, self.own = protocol.fitted_to(whole), own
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

    def of(self, dataset: Dataset) -> Case:
        """The case of a data set's first image."""
        image = dataset.images[0]
        size, trials = dataset.size(image), dataset.scanpaths(image)
        people = list(trials.values())
        ppd = resolve_ppd(size, dataset.ppd)
        check_field(size, ppd)
        others = np.delete(self._controls, self._rows.get(image, slice(0)), axis=0)
        return Case(
            protocol=self.protocol,
            seed=image_seed(self.protocol.seed, image),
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
    return [re.sub(r"(.)#\d+$", r"\1", name) for name in trials]
