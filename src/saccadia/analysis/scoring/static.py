"""Scores of maps that know nothing of a viewer's history, people's own among them."""

import numpy as np

from saccadia import metrics
from saccadia.analysis.centre_bias import scored_points, with_uniform
from saccadia.analysis.scoring.protocol import Case
from saccadia.arrays import Array
from saccadia.lattice import Lattice
from saccadia.metrics.maps import as_mass

# In people's map of one another, the centre bias counts as this many fixations. Chosen on
# the validation images of OSIE, MIT1003 and FiWI.
CENTRE_BIAS_FIXATIONS = 12


def map_scores(grid: Array, case: Case) -> dict[str, float]:
    """The row of the `maps` table. For `ig` the map is made a density, and 0.1% uniform."""
    mass, scale = as_mass(grid)
    density = with_uniform(mass * np.float64(scale))
    return (
        at_fixations(grid, density, case.points, case)
        | _shuffled(grid, case.points, case)
        | _against_density(grid, case.points, case)
    )


def at_fixations(grid: Array, density: Array | None, points: Array, case: Case) -> dict[str, float]:
    """AUC and NSS of a map, and the information gain of its density if it has one."""
    size, baseline = case.size, case.centre_bias.grid
    scores = {
        "auc": metrics.auc(grid, points, size=size),
        "nss": metrics.nss(grid, points, size=size),
    }
    if density is not None:
        scores["ig"] = metrics.information_gain(density, baseline, points, size=size)
    return scores


def each_from_the_others(case: Case, *, shuffled: bool) -> dict[str, float]:
    """`at_fixations` for each viewer, by the density of all other viewers."""
    viewers = [points for path in case.people if len(points := scored_points([path]))]
    if len(viewers) < 2:
        return {}
    everyone, prior, rows = _blurred(case.points, case), _prior(case), []
    for points in viewers:
        density = np.maximum(everyone - _blurred(points, case), 0) + prior
        control = _shuffled(density, points, case) if shuffled else {}
        rows.append(at_fixations(density, density, points, case) | control)
    return _mean(rows, [len(points) for points in viewers])


def half_from_the_other(case: Case) -> dict[str, float]:
    """The scores that need many viewers: a random half against the other half, both ways."""
    order = np.random.default_rng(case.seed).permutation(len(case.people))
    halves = [scored_points(case.people[viewer] for viewer in order[side::2]) for side in (0, 1)]
    if not all(map(len, halves)):
        return {}
    prior = _prior(case)
    pairs = halves, halves[::-1]
    return _mean([_against_density(_blurred(a, case) + prior, b, case) for a, b in pairs], [1, 1])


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


def _mean(rows: list[dict[str, float]], weights: list[int]) -> dict[str, float]:
    return {
        name: float(np.average([row[name] for row in rows], weights=weights)) for name in rows[0]
    }
