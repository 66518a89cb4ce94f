"""How much attention a region gets from a group of viewers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from saccadia.analysis.comparison.estimates import Estimate, mean_of, proportion_of
from saccadia.analysis.measures import Gaze, tally
from saccadia.analysis.regions import Region
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.scanpath import Scanpath


@dataclass(frozen=True, eq=False)
class Looks:
    """The freely chosen fixations of a group on one image, viewer after viewer.

    `onset` and `length` are in milliseconds, or else count fixations from 1.
    """

    viewers: list[str]  # a name for each trial
    people: list[str]  # whose each trial is
    viewer: Array  # indices into `viewers`
    x: Array
    y: Array
    onset: Array
    length: Array
    returns: Array  # whether the gaze was off the image just before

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
        named = dict(paths)
        gaze = Gaze.of_paths(list(named.values()), includes_start=includes_start)
        everyone = np.ones(len(named), bool)
        return cls.of_gaze(gaze, everyone, list(named), list(named), timed=timed, until=until)

    @classmethod
    def of_gaze(
        cls,
        gaze: Gaze,
        chosen: Array,
        viewers: list[str],
        people: list[str],
        *,
        timed: bool,
        until: float,
    ) -> "Looks":
        """The looks of the `chosen` trials, which have these names and people, up to `until`."""
        onset = gaze.onset if timed else gaze.rank.astype(float)
        length = np.minimum(gaze.length, until - onset) if timed else np.ones(len(onset))
        kept = chosen[gaze.trial] & (onset <= until) & (length > 0)
        if not kept.any():
            raise InputError("no viewer made a fixation after the start; allow more seconds")
        trials, viewer = np.unique(gaze.trial[kept], return_inverse=True)
        columns = (values[kept] for values in (gaze.x, gaze.y, onset, length, gaze.returns))
        return cls([viewers[n] for n in trials], [people[n] for n in trials], viewer, *columns)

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


def measure_people(looks: Looks, region: Region, *, is_early: Array) -> dict[str, dict[str, float]]:
    """The five measures of a region for each person, as the mean of that person's trials.

    share: the fraction of the fixation time spent inside
    seen: whether any look inside `is_early`
    first_look: when the first look begins; only those who looked have one
    dwell: the fixation time spent inside
    revisits: how often the gaze came back after leaving
    """
    inside = np.flatnonzero(region.contains(looks.x, looks.y))
    times = {"onset": looks.onset, "length": looks.length, "returns": looks.returns}
    found = tally(looks.viewer[inside], inside, len(looks.viewers), **times)
    of_trials = {
        "share": found.dwell / looks.per_viewer(looks.length),
        "seen": np.bincount(looks.viewer[inside], is_early[inside], len(looks.viewers)) > 0,
        "first_look": found.first_look,
        "dwell": found.dwell,
        "revisits": found.revisits,
    }
    names, person = np.unique(looks.people, return_inverse=True)
    means = {}
    for measure, values in of_trials.items():
        known = ~np.isnan(values)
        sums, counts = (np.bincount(person[known], w, len(names)) for w in (values[known], None))
        has = counts > 0
        means[measure] = dict(
            zip(names[has].tolist(), (sums[has] / counts[has]).tolist(), strict=True)
        )
    return means


def estimates_of(looks: Looks, means: Mapping[str, Mapping[str, float]]) -> dict[str, Estimate]:
    """The estimates from what `measure_people` found in these `looks`."""
    values = {measure: np.array(list(people.values())) for measure, people in means.items()}
    one_look, its_share = float(looks.length.mean()), len(looks.viewers) / len(looks.viewer)
    end = float((looks.onset + looks.length).max())
    return {
        "share": mean_of(values["share"], step=its_share, most=1.0),
        "seen": proportion_of(float(values["seen"].sum()), len(values["seen"])),
        "first_look": mean_of(values["first_look"], step=one_look, most=end),
        "dwell": mean_of(values["dwell"], step=one_look),
        "revisits": mean_of(values["revisits"], step=1.0),
    }
