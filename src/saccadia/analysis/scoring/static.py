"""Scores of maps that know nothing of a viewer's history, people's own among them."""

from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from saccadia import metrics
from saccadia.analysis.centre_bias import with_uniform
from saccadia.analysis.scoring.truth import GroundTruth
from saccadia.arrays import Array
from saccadia.lattice import Lattice
from saccadia.metrics.maps import as_mass, fixation_gains, fixation_ranks, fixation_z_scores

Scores: TypeAlias = dict[str, Any]  # by metric: one number, or one for each scored fixation

# In people's map of one another, the centre bias counts as this many fixations. Chosen on
# the validation images of OSIE, MIT1003 and FiWI.
CENTRE_BIAS_FIXATIONS = 12


def map_scores(grid: Array, truth: GroundTruth) -> Scores:
    """The row of the `maps` table. For `ig` the map is made a density, and 0.1% uniform."""
    mass, scale = as_mass(grid)
    density = with_uniform(mass * np.float64(scale))
    return (
        at_fixations(grid, density, truth.points, truth)
        | _shuffled(grid, truth.points, truth)
        | _of_whole_map(grid, truth.points, truth)
    )


def at_fixations(grid: Array, density: Array | None, points: Array, truth: GroundTruth) -> Scores:
    """Each point's AUC and NSS on a map, and the information gain of its density if it has one."""
    size, baseline = truth.size, truth.centre_bias.grid
    scores = {
        "auc": fixation_ranks(grid, points, size=size),
        "nss": fixation_z_scores(grid, points, size=size),
    }
    if density is not None:
        scores["ig"] = fixation_gains(density, baseline, points, size=size)
    return scores


def each_from_the_others(truth: GroundTruth, *, shuffled: bool) -> Scores:
    """`at_fixations` for each person, by the density of all other people."""
    whose = _whose(truth)
    if len(persons := np.unique(whose)) < 2:
        return {}
    everyone, prior = _blurred(truth.points, truth), _prior(truth)
    scores: Scores = defaultdict(lambda: np.empty(len(whose)))
    for person in persons:
        points = truth.points[whose == person]
        density = np.maximum(everyone - _blurred(points, truth), 0) + prior
        control = _shuffled(density, points, truth) if shuffled else {}
        for name, values in (at_fixations(density, density, points, truth) | control).items():
            scores[name][whose == person] = values
    if "shuffled_auc" in scores:  # which is known only for a person's trials together
        scores["shuffled_auc"] = scores["shuffled_auc"].mean()
    return dict(scores)


def half_from_the_other(truth: GroundTruth) -> Scores:
    """The scores that need many people: a random half against the other half, both ways."""
    order = np.random.default_rng(truth.seed).permutation(len(set(truth.persons)))
    is_first = np.isin(_whose(truth), order[::2])
    if is_first.all() or not is_first.any():
        return {}
    a, b, prior = truth.points[is_first], truth.points[~is_first], _prior(truth)
    one, other = (_of_whole_map(_blurred(x, truth) + prior, y, truth) for x, y in ((a, b), (b, a)))
    return {name: (one[name] + other[name]) / 2 for name in one}


def _whose(truth: GroundTruth) -> Array:
    """The number of the person who made each scored fixation."""
    return np.repeat(truth.person_numbers, [len(path) - 1 for path in truth.people])


def _of_whole_map(grid: Array, points: Array, truth: GroundTruth) -> Scores:
    own = truth.own.of_map(grid, points, truth.size, truth.ppd)
    return _against_density(grid, points, truth) | own


def _shuffled(grid: Array, points: Array, truth: GroundTruth) -> dict[str, float]:
    if len(truth.controls) == 0:
        return {}
    return {"shuffled_auc": metrics.shuffled_auc(grid, points, truth.controls, size=truth.size)}


def _against_density(grid: Array, points: Array, truth: GroundTruth) -> dict[str, float]:
    """A coarse map's cells are split first, so that all maps meet an equally sharp density."""
    down, across = np.ceil(np.divide(truth.density_shape, grid.shape)).astype(int)
    fine = grid.repeat(across, axis=1).repeat(down, axis=0) if down * across > 1 else grid
    human = truth.density(points, (fine.shape[0], fine.shape[1]))
    return {
        "auc_judd": metrics.auc_judd(grid, points, size=truth.size),
        "cc": metrics.cc(fine, human),
        "kl": metrics.kl(fine, human),
        "sim": metrics.sim(fine, human),
    }


def _blurred(points: Array, truth: GroundTruth) -> Array:
    """A density whose sum is the number of fixations."""
    return len(points) * truth.density(points)


def _prior(truth: GroundTruth) -> Array:
    grid, (rows, columns) = truth.centre_bias.grid, truth.density_shape
    return CENTRE_BIAS_FIXATIONS * Lattice.of(grid, (columns, rows)).pixel_mass(grid)
