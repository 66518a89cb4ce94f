"""How much attention a region gets from a group of viewers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from saccadia.analysis.comparison.estimates import Estimate, mean_of, proportion_of
from saccadia.analysis.regions import Region
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.scanpath import Scanpath


@dataclass(frozen=True, eq=False)
class Looks:
    """The freely chosen fixations of a group on one image, viewer after viewer.

    `onset` and `length` are in milliseconds, or else count fixations from 1.
    """

    viewers: list[str]
    viewer: Array  # indices into `viewers`
    x: Array
    y: Array
    onset: Array
    length: Array

    @classmethod
    def of(
        cls,
        paths: Iterable[tuple[str, Scanpath]],
        *,
        timed: bool,
        includes_start: bool,
        until: float = math.inf,
    ) -> "Looks":
        """The fixations of named paths, cut off at `until`. A start takes time but is no look."""
        names, tables = [], []
        skip = int(includes_start)
        for name, path in paths:
            onset = path.onset_ms if timed else np.arange(len(path)) + 1 - skip
            length = np.minimum(path.duration_ms, until - onset) if timed else np.ones(len(path))
            table = np.stack([path.x, path.y, onset, length])[:, skip : np.sum(onset <= until)]
            if table[3].sum() > 0:
                names.append(name)
                tables.append(table)
        if not tables:
            raise InputError("no viewer made a fixation after the start; allow more seconds")
        viewer = np.repeat(np.arange(len(names)), [table.shape[1] for table in tables])
        return cls(names, viewer, *np.concatenate(tables, axis=1))

    @property
    def are_alike(self) -> bool:
        """Whether many viewers took the very same path, as under a model with a fixed rule."""
        _, counts = np.unique(self.per_viewer(self.x * self.onset + self.y), return_counts=True)
        return bool(counts.max() > max(1, len(self.viewers) / 4))

    def delays(self, screen_height: float) -> Array:
        """How long each look's screen had been in view, which is since the viewer first looked
        that far down. The first screen is in view from the start."""
        screen = (self.y // screen_height).astype(int)
        arrivals = np.full((len(self.viewers), screen.max() + 1), np.inf)
        np.minimum.at(arrivals, (self.viewer, screen), self.onset)
        arrivals = np.minimum.accumulate(arrivals[:, ::-1], axis=1)[:, ::-1]
        arrivals[:, 0] = 0
        delays: Array = self.onset - arrivals[self.viewer, screen]
        return delays

    def per_viewer(self, values: Array) -> Array:
        """The sum, for each viewer, of one value per fixation."""
        return np.bincount(self.viewer, values, len(self.viewers))


def measure_region(looks: Looks, region: Region, *, is_early: Array) -> dict[str, Estimate]:
    """The five measures of a region. All but `first_look` average over every viewer.

    share: the fraction of a viewer's fixation time spent inside
    seen: the fraction of viewers who look inside with a look that `is_early`
    first_look: when the first look begins, among the viewers who looked
    dwell: the fixation time spent inside
    revisits: how often the gaze came back after leaving
    """
    inside = region.contains(looks.x, looks.y)
    stays = np.append(False, inside[:-1] & (np.diff(looks.viewer) == 0))
    visits = looks.per_viewer(inside & ~stays)
    dwell = looks.per_viewer(looks.length * inside)
    first = looks.onset[inside][np.diff(looks.viewer[inside], prepend=-1) > 0]
    seen = np.count_nonzero(looks.per_viewer(inside & is_early))
    one_look, its_share = float(looks.length.mean()), len(looks.viewers) / len(looks.viewer)
    return {
        "share": mean_of(dwell / looks.per_viewer(looks.length), step=its_share, most=1.0),
        "seen": proportion_of(int(seen), len(looks.viewers)),
        "first_look": mean_of(first, step=one_look, most=float((looks.onset + looks.length).max())),
        "dwell": mean_of(dwell, step=one_look),
        "revisits": mean_of(np.maximum(visits - 1, 0), step=1.0),
    }
