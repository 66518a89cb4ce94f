"""Scores of maps that know nothing of a viewer's history, people's own among them."""

from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from saccadia import metrics
from saccadia.analysis.centre_bias import with_uniform
from saccadia.analysis.scoring.protocol import Case
from saccadia.arrays import Array
from saccadia.lattice import Lattice
from saccadia.metrics.maps import as_mass, fixation_gains, fixation_ranks, fixation_z_scores

Scores: TypeAlias = dict[str, Any]  # by metric: one number, or one for each scored fixation

# In people's map of one another, the centre bias counts as this many fixations. Chosen on
# the validation images of OSIE, MIT1003 and FiWI.
CENTRE_BIAS_FIXATIONS = 12


def map_scores(grid: Array, case: Case) -> Scores:
    """The row of the `maps` table. For `ig` the map is made a density, and 0.1% uniform."""
    mass, scale = as_mass(grid)
    density = with_uniform(mass * np.float64(scale))
    return (
        at_fixations(grid, density, case.points, case)
        | _shuffled(grid, case.points, case)
        | _of_whole_map(grid, case.points, case)
    )


def at_fixations(grid: Array, density: Array | None, points: Array, case: Case) -> Scores:
    """Each point's AUC and NSS on a map, and the information gain of its density if it has one."""
    size, baseline = case.size, case.centre_bias.grid
    scores = {
        "auc": fixation_ranks(grid, points, size=size),
        "nss": fixation_z_scores(grid, points, size=size),
    }
    if density is not None:
        scores["ig"] = fixation_gains(density, baseline, points, size=size)
    return scores


def each_from_the_others(case: Case, *, shuffled: bool) -> Scores:
    """`at_fixations` for each person, by the density of all other people."""
    whose = _whose(case)
    if len(persons := np.unique(whose)) < 2:
        return {}
    everyone, prior = _blurred(case.points, case), _prior(case)
    scores: Scores = defaultdict(lambda: np.empty(len(whose)))
    for person in persons:
        points = case.points[whose == person]
        density = np.maximum(everyone - _blurred(points, case), 0) + prior
        control = _shuffled(density, points, case) if shuffled else {}
        for name, values in (at_fixations(density, density, points, case) | control).items():
            scores[name][whose == person] = values
    if "shuffled_auc" in scores:  # which is known only for a person's trials together
        scores["shuffled_auc"] = scores["shuffled_auc"].mean()
    return dict(scores)


def half_from_the_other(case: Case) -> Scores:
    """The scores that need many people: a random half against the other half, both ways."""
    order = np.random.default_rng(case.seed).permutation(len(set(case.persons)))
    is_first = np.isin(_whose(case), order[::2])
    if is_first.all() or not is_first.any():
        return {}
    a, b, prior = case.points[is_first], case.points[~is_first], _prior(case)
    one, other = (_of_whole_map(_blurred(x, case) + prior, y, case) for x, y in ((a, b), (b, a)))
    return {name: (one[name] + other[name]) / 2 for name in one}


def _whose(case: Case) -> Array:
    """The number of the person who made each scored fixation."""
    return np.repeat(case.person_numbers, [len(path) - 1 for path in case.people])


def _of_whole_map(grid: Array, points: Array, case: Case) -> Scores:
    return _against_density(grid, points, case) | case.own.of_map(grid, points, case.size, case.ppd)


def _shuffled(grid: Array, points: Array, case: Case) -> dict[str, float]:
    if len(case.controls) == 0:
        return {}
    return {"shuffled_auc": metrics.shuffled_auc(grid, points, case.controls, size=case.size)}


def _against_density(grid: Array, points: Array, case: Case) -> dict[str, float]:
    """A coarse map's cells are split first, so that all maps meet an equally sharp density."""
    down, across = np.ceil(np.divide(case.density_shape, grid.shape)).astype(int)
    fine = grid.repeat(across, axis=1).repeat(down, axis=0) if down * across > 1 else grid
    human = case.density(points, (fine.shape[0], fine.shape[1]))
    return {
        "auc_judd": metrics.auc_judd(grid, points, size=case.size),
        "cc": metrics.cc(fine, human),
        "kl": metrics.kl(fine, human),
        "sim": metrics.sim(fine, human),
    }


def _blurred(points: Array, case: Case) -> Array:
    """A density whose sum is the number of fixations."""
    return len(points) * case.density(points)


def _prior(case: Case) -> Array:
    grid, (rows, columns) = case.centre_bias.grid, case.density_shape
    return CENTRE_BIAS_FIXATIONS * Lattice.of(grid, (columns, rows)).pixel_mass(grid)
