"""What a row of the tables says about one image: a model's viewing, a map, or given scanpaths."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saccadia.analysis.centre_bias import scored_points
from saccadia.analysis.likelihood import each_fixations_scores
from saccadia.analysis.scoring import static
from saccadia.analysis.scoring.static import Scores
from saccadia.analysis.scoring.truth import GroundTruth
from saccadia.arrays import Array
from saccadia.images import Pixels
from saccadia.lattice import Lattice
from saccadia.metrics.maps import as_map
from saccadia.metrics.points import pooled
from saccadia.models import Model, Viewing
from saccadia.models.pysaliency.theirs import PysaliencyViewing
from saccadia.scanpath import Scanpath


class Prediction:
    """By default a prediction has nothing for any table."""

    def likelihood(self, truth: GroundTruth) -> Scores:
        return {}

    def maps(self, truth: GroundTruth) -> Scores:
        return {}

    def scanpaths(self, truth: GroundTruth) -> list[Scanpath]:
        """Scanpaths that include the start exactly when the people's do."""
        return []


def predict(model: Model, pixels: Pixels, ppd: float) -> Prediction:
    """A model's prediction. One of pysaliency's that knows no history is only a map."""
    viewing = model.view(pixels, ppd)
    if isinstance(viewing, PysaliencyViewing) and (grid := viewing.fixed) is not None:
        return FromDensity(grid / grid.sum()) if viewing.has_density else FromMap(grid, False)
    return FromModel(viewing, model.has_durations)


@dataclass
class FromModel(Prediction):
    viewing: Viewing
    has_durations: bool = False
    _sampled: list[Scanpath] | None = field(default=None, init=False)  # which groups share

    @cached_property
    def _heat(self) -> Array:
        return as_map(self.viewing.heatmap_grid())

    def likelihood(self, truth: GroundTruth) -> Scores:
        return each_fixations_scores(
            self.viewing,
            truth.people,
            truth.centre_bias,
            includes_start=truth.includes_start,
            durations=truth.options.durations,
            score_durations=self.has_durations,
        )

    def maps(self, truth: GroundTruth) -> Scores:
        return static.map_scores(self._heat, truth)

    def scanpaths(self, truth: GroundTruth) -> list[Scanpath]:
        options, unrecorded = truth.options, int(not truth.includes_start)
        seconds = options.seconds if self.has_durations else None
        self._sampled = self._sampled or self.viewing.simulate(
            viewers=options.samples,
            fixations=None if seconds else (options.fixations or 1) + unrecorded,
            seconds=seconds,
            seed=truth.seed,
            temperature=options.temperature,
        )
        return [path[unrecorded:] for path in self._sampled if len(path) > unrecorded]


@dataclass
class FromMap(Prediction):
    """A saliency map, which stands for every next fixation too."""

    grid: Array
    is_density: bool

    def likelihood(self, truth: GroundTruth) -> Scores:
        density = self.grid if self.is_density else None
        return static.at_fixations(self.grid, density, truth.points, truth)

    def maps(self, truth: GroundTruth) -> Scores:
        return static.map_scores(self.grid, truth)


class FromDensity(FromMap):
    """A density whose scanpaths are independent draws."""

    def __init__(self, grid: Array) -> None:
        super().__init__(grid, True)

    def scanpaths(self, truth: GroundTruth) -> list[Scanpath]:
        rng = np.random.default_rng(truth.seed)
        shape = truth.options.samples, truth.options.fixations or 1
        cells = rng.choice(self.grid.size, shape, p=self.grid.ravel())
        corners = np.stack(np.unravel_index(cells, self.grid.shape)[::-1], axis=-1)
        points = (corners + rng.random(corners.shape)) * Lattice.of(self.grid, truth.size).cell_px
        if truth.includes_start:
            points[:, 0] = np.divide(truth.size, 2)
        return [Scanpath(*path.T) for path in points]


@dataclass
class FromScanpaths(Prediction):
    """Scanpaths made elsewhere. Their map is the density of their fixations after the start."""

    paths: list[Scanpath]
    includes_start: bool

    def maps(self, truth: GroundTruth) -> Scores:
        points = scored_points(self.paths) if self.includes_start else pooled(self.paths)
        return static.map_scores(truth.density(points), truth) if len(points) else {}

    def scanpaths(self, truth: GroundTruth) -> list[Scanpath]:
        if self.includes_start == truth.includes_start:
            return self.paths
        if self.includes_start:
            return [path[1:] for path in self.paths if len(path) > 1]
        x, y = np.divide(truth.size, 2)
        return [
            Scanpath([x, *path.x], [y, *path.y], [np.nan, *path.duration_ms]) for path in self.paths
        ]


class FromPeople(Prediction):
    """The viewers themselves, none of whom is ever scored on their own fixations."""

    def __init__(self) -> None:
        self._left_out: tuple[GroundTruth, Scores] | None = None

    def likelihood(self, truth: GroundTruth) -> Scores:
        if self._left_out is None or self._left_out[0] is not truth:
            shuffled = "maps" in truth.options.tables
            self._left_out = truth, static.each_from_the_others(truth, shuffled=shuffled)
        return self._left_out[1]

    def maps(self, truth: GroundTruth) -> Scores:
        return self.likelihood(truth) | static.half_from_the_other(truth)

    def scanpaths(self, truth: GroundTruth) -> list[Scanpath]:
        return truth.people
