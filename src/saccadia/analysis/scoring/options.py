"""The choices that an evaluation leaves to its user."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from saccadia.analysis.scoring.columns import TABLES
from saccadia.data import Dataset
from saccadia.errors import InputError, check_choice, check_count, check_number
from saccadia.limits import MAX_COMPARED_FIXATIONS, MAX_SAMPLES, MAX_SECONDS
from saccadia.models.simulation import SimulationOptions
from saccadia.scanpath import GAP_MS

_SURVEYED_IMAGES = 1_000


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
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
        SimulationOptions(
            viewers=self.samples, seconds=self.seconds, seed=self.seed, temperature=self.temperature
        )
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
