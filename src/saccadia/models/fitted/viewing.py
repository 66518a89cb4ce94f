"""Choose: densities and samples from the fitted read-out, for one viewer or many in step."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Point, Rng, Size
from saccadia.blas import one_blas_thread
from saccadia.compiled import in_threads
from saccadia.errors import check_number
from saccadia.models.contract import NoDensityError, Viewing
from saccadia.models.fitted import readout
from saccadia.models.fitted.history import Steps
from saccadia.models.fitted.layers import Layers
from saccadia.models.fitted.scene import SPLIT, Scene, as_grid
from saccadia.models.fitted.weights import TRAITS
from saccadia.scanpath import GAP_MS, Scanpath

# Fixations that a viewer remembers, the current one included. Fitting sees more, but in recordings
# of a few seconds a longer history is mostly a tracker's jitter, and acting on that traps the gaze.
RECALLED = 9
DURATION_RANGE_MS = (20, 5000)  # of sampled durations
_REACHES_DEG = (2, 6)  # between short, medium and long saccades
_CELLS_AT_ONCE, _VIEWERS_AT_ONCE = 2**15, 16  # in one step


class FittedViewing(Viewing):
    """Without `viewer`, densities are the population's and simulated viewers are new people."""

    def __init__(
        self, size: Size, ppd: float, net: Layers, scene: Scene, viewer: Sequence[float] | None
    ) -> None:
        super().__init__(size, ppd)
        self.viewer = viewer
        self.net, self.scene = net, scene
        self._unit_ms = scene.setup.unit_ms(net.architecture.has_durations)
        self._all_cells = np.arange(len(scene.embedding))[None]
        self._arrival: tuple[object, readout.State] | None = None

    def priority_grid(self) -> Array:
        return self.probability_grid()

    @one_blas_thread()
    def probability_grid(self) -> Array:
        if not self.history:
            return self.heatmap_grid()
        steps, state = self._now()
        of_cells, leaving = self._cells(steps, state)
        return self._grid(of_cells.T + self._spots(steps, self._all_cells, of_cells, leaving)[0])

    @one_blas_thread()
    def heatmap_grid(self) -> Array:
        return self._grid(readout.static_log_probabilities(self.net, self.scene))

    def heatmap(self) -> Array:
        """Interpolated between spots, except where a network of version 1 gave it as it is."""
        if self.net.architecture.sees == "papers":
            return super().heatmap()
        logs = Image.fromarray(np.log(self.heatmap_grid() + 1e-30).astype(np.float32))
        logs = logs.resize(self.size, Image.Resampling.BICUBIC)
        heat: Array = np.exp(np.asarray(logs), dtype=np.float64)
        heat /= heat.sum()
        return heat

    def log_density(self) -> Array:
        return super().log_density() if self.history else np.log(self.heatmap())

    @one_blas_thread()
    def choose(self, rng: Rng | int) -> Point:
        rng = np.random.default_rng(rng)
        if not self.history:
            return self.sample(rng)
        x, y = self._draw_positions(*self._now(), [rng])[0]
        return float(x), float(y)

    @one_blas_thread()
    def duration(self, rng: Rng) -> float:
        return float(self._draw_durations(self._now()[1], [rng])[0])

    @one_blas_thread()
    def duration_log_density(self, duration_ms: float) -> float:
        """The natural log of the density, per millisecond, that this fixation lasts so long."""
        if not self.net.architecture.has_durations:
            raise NoDensityError("this model was fitted without durations")
        log_ms = np.log([check_number("duration_ms", duration_ms, 0, above=True)])
        durations = readout.durations(self.net, self._now()[1])
        in_units = log_ms - np.log(self._unit_ms)
        return float((readout.duration_log_density(self.net, durations, in_units) - log_ms)[0])

    @one_blas_thread()
    def scanpaths(
        self, rngs: Sequence[Rng], start: Point, fixations: int, limit_ms: float
    ) -> list[Scanpath]:
        self.reset()
        group = int(np.clip(_CELLS_AT_ONCE // self._all_cells.size, 1, _VIEWERS_AT_ONCE))
        paths: dict[int, Scanpath] = {}

        def simulate_groups(begin: int, end: int) -> None:
            for first in range(begin * group, end * group, group):
                some = self._in_step(rngs[first : first + group], start, fixations, limit_ms)
                paths.update(enumerate(some, first))

        in_threads(simulate_groups, -(-len(rngs) // group))
        return [paths[viewer] for viewer in range(len(rngs))]

    def _in_step(
        self, rngs: Sequence[Rng], start: Point, fixations: int, limit_ms: float
    ) -> list[Scanpath]:
        spread = self.net.tensors["viewer_spread"] * min(self.temperature, 1) ** 0.5
        people = [self.viewer or spread @ rng.standard_normal(TRAITS) for rng in rngs]
        traits = np.array([(*person, 1) for person in people], np.float32)
        paths = np.full((len(rngs), fixations, 3), np.nan)
        paths[:, 0, :2] = start
        clock_ms = np.zeros(len(rngs))
        lengths = np.zeros(len(rngs), int)
        for count in range(1, fixations + 1):
            lengths += ~(clock_ms >= limit_ms)
            steps = self._steps(paths[:, :count])
            state = self._arrive(steps, traits)
            held_ms = self._draw_durations(state, rngs)
            paths[:, count - 1, 2] = held_ms
            steps.fixations[steps.last, 2] = held_ms / self._unit_ms
            clock_ms += held_ms + GAP_MS
            if count == fixations or clock_ms.min() >= limit_ms:
                break
            paths[:, count, :2] = self._draw_positions(steps, state, rngs)
        return [Scanpath(*path[:length].T) for path, length in zip(paths, lengths, strict=True)]

    def _now(self) -> tuple[Steps, readout.State]:
        steps = self._steps(np.array([self.history[-RECALLED:] or [(*self.centre, np.nan)]]))
        traits = np.zeros(TRAITS + 1) if self.viewer is None else (*self.viewer, 1)
        # Scoring asks twice: for this fixation's duration, and then for the next one's place.
        known = steps.fixations.ravel()[:-1].tobytes(), tuple(traits)
        if self._arrival is None or self._arrival[0] != known:
            self._arrival = known, self._arrive(steps, np.array([traits], np.float32))
        return steps, self._arrival[1]

    def _steps(self, paths: Array) -> Steps:
        """The step after each of (viewers, fixations, 3) paths in pixels."""
        recent = paths[:, -RECALLED:] / (self.ppd, self.ppd, self._unit_ms)
        first = np.arange(len(recent)) * recent.shape[1]
        field_deg = self.size[0] / self.ppd, self.size[1] / self.ppd
        last = first + recent.shape[1] - 1
        return Steps(recent.reshape(-1, 3), first, last, field_deg, self.scene.shape)

    def _arrive(self, steps: Steps, traits: Array) -> readout.State:
        cells, _ = steps.locate(SPLIT)
        return readout.arrive(self.net, self.scene, *steps.summary(), cells, traits)

    def _cells(self, steps: Steps, state: readout.State) -> tuple[Array, Array]:
        leaving = readout.leave(self.net, state, steps.summary()[0])
        sites = readout.site_features(self.net, steps, self._all_cells)
        of_cells = readout.cell_log_probabilities(
            self.net, self.scene, sites, state.likeness, leaving
        )
        return of_cells, leaving

    def _spots(self, steps: Steps, cells: Array, of_cells: Array, leaving: Array) -> Array:
        sites = readout.site_features(self.net, steps, cells, SPLIT)
        of_spots: Array = readout.spot_log_probabilities(
            self.net, self.scene, sites, cells, of_cells, leaving
        )
        return of_spots

    def _draw_positions(self, steps: Steps, state: readout.State, rngs: Sequence[Rng]) -> Array:
        of_cells, leaving = self._cells(steps, state)
        cells = _draw(of_cells, rngs)
        if self.temperature != 1:
            # Tempering all cells at once would shorten saccades, since near ones are the likeliest.
            # So the first draw settles only how far the eye goes, and a tempered one settles where.
            reach = np.digitize(steps.eccentricity_deg(), _REACHES_DEG)
            as_far = reach == np.take_along_axis(reach, cells[:, None], axis=1)
            cells = _draw(np.where(as_far, of_cells / self.temperature, -np.inf), rngs)
        of_spots = self._spots(steps, cells[:, None], of_cells, leaving)[:, 0]
        spots = _draw(of_spots / self.temperature, rngs)
        rows, columns = self.scene.shape
        corners = SPLIT * np.array(np.divmod(cells, columns)) + np.divmod(spots, SPLIT)
        in_spots = corners[::-1].T + [rng.random(2) for rng in rngs]
        positions: Array = in_spots / (SPLIT * columns, SPLIT * rows) * self.size
        return positions

    def _draw_durations(self, state: readout.State, rngs: Sequence[Rng]) -> Array:
        log_share, mean, log_spread = readout.durations(self.net, state)
        chosen = np.arange(len(rngs)), _draw(log_share, rngs)
        noise = np.array([rng.standard_normal() for rng in rngs])
        held_ms: Array = np.exp(mean[chosen] + np.exp(log_spread[chosen]) * noise)
        held_ms *= self._unit_ms
        return held_ms.round().clip(*DURATION_RANGE_MS)

    def _grid(self, log_probabilities: Array) -> Array:
        """(cells, spots) log probabilities as one grid of probabilities."""
        grid: Array = np.exp(as_grid(log_probabilities, self.scene.shape), dtype=np.float64)
        grid /= grid.sum()
        return grid


def _draw(logits: Array, rngs: Sequence[Rng]) -> Array:
    """An index from each row's softmax, by the Gumbel trick, which rounding hardly ever tips."""
    waits = np.array([rng.standard_exponential(logits.shape[1], np.float32) for rng in rngs])
    drawn: Array = (logits - np.log(waits + 1e-30)).argmax(axis=1)
    return drawn
