"""The best that any next fixation could have done (Raj et al. 2005, §2.B.2).

A site's cost, its entropy or its squared error, depends only on its smallest eccentricity. So one
pass over the lattice's offsets makes every possible next fixation, for many histories at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel
from saccadia.errors import InputError, check_choice
from saccadia.models.raj2005 import SceneViewing
from saccadia.scanpath import Scanpath
from saccadia.vision.contrast import resized
from saccadia.vision.contrast_entropy import uncertainty
from saccadia.vision.sensitivity import blend_squares, evaluate

# The pass ranks fixations by errors that take one eccentricity for a whole cell. This many of the
# best are then scored pixel by pixel.
_FINALISTS = {"entropy": 1, "mse": 3}
_HISTORIES_AT_ONCE = 96

_Cost: TypeAlias = Callable[[Array, Array], Array]  # of flat-indexed sites, at eccentricities


@dataclass(frozen=True, eq=False)
class Optimum:
    """For each fixation of a path: the total obtained, and the lowest that any site would give.

    `best` holds those sites. The start is taken as given, so it is its own optimum.
    """

    obtained: Array
    optimal: Array
    best: Scanpath


def exhaustive_optimum(
    viewing: SceneViewing, paths: Sequence[Scanpath], measure: str = "entropy"
) -> list[Optimum]:
    """Judge each fixation against the best one that could have been made, as Raj et al. do.

    Args:
        viewing: A viewing of a scene by `raj2005`.
        paths: The scanpaths to judge.
        measure: "entropy", in bits, or "mse", the mean squared error of the reconstruction.
    """
    finalists = _FINALISTS[check_choice("measure", measure, _FINALISTS)]
    if not all(map(len, paths)):
        raise InputError("every path needs at least one fixation")
    if measure == "entropy":
        cost: _Cost = partial(_site_entropy, viewing)
        total = partial(_entropy_after, viewing)
    else:
        cost, total = _site_error(viewing), partial(_mse_after, viewing)

    histories = [path.xy[:count] for path in paths for count in range(1, len(path))]
    ranked = (
        np.argsort(change, axis=None, kind="stable")[:finalists]
        for first in range(0, len(histories), _HISTORIES_AT_ONCE)
        for change in _changes(viewing, histories[first : first + _HISTORIES_AT_ONCE], cost)
    )
    optima = []
    for path in paths:
        obtained = [total(path.xy[: count + 1]) for count in range(len(path))]
        best = [(obtained[0], tuple(path.xy[0]))]
        for count in range(1, len(path)):
            points = map(viewing.lattice.position, next(ranked))
            best.append(min((total(np.vstack([path.xy[:count], p])), p) for p in points))
        optimal, sites = zip(*best, strict=True)
        optima.append(
            Optimum(np.array(obtained), np.array(optimal), Scanpath(*np.transpose(sites)))
        )
    return optima


def _changes(viewing: SceneViewing, histories: Sequence[Array], cost: _Cost) -> Array:
    """(histories, rows, columns): how a fixation on each site would change the summed cost."""
    shape = viewing.lattice.shape
    sites = np.arange(shape[0] * shape[1])
    maps = [_eccentricities(viewing, points) for points in histories]
    eccentricity = np.stack(maps, axis=-1).reshape(*shape, -1)
    present = np.stack([cost(sites, each) for each in maps], axis=-1).reshape(*shape, -1)
    change, farthest = np.zeros_like(present), eccentricity.max()
    distances = viewing.distance_deg(*viewing.lattice.position(0))
    for down, across in zip(*np.nonzero(distances < farthest), strict=True):
        distance = distances[down, across]
        after = cost(sites, distance).reshape(shape)
        _add_changes(eccentricity, present, after, distance, down, across, change)
    return np.moveaxis(change, -1, 0)


def _eccentricities(viewing: SceneViewing, points: Array) -> Array:
    """A4, flattened."""
    nearest: Array = np.min([viewing.distance_deg(x, y).ravel() for x, y in points], axis=0)
    return nearest


def _site_entropy(viewing: SceneViewing, sites: Array, eccentricity_deg: Array) -> Array:
    seen = viewing.see(sites, eccentricity_deg)
    return np.asarray(uncertainty(seen, eccentricity_deg, viewing.model.k, viewing.model.sigma_0))


def _entropy_after(viewing: SceneViewing, points: Array) -> float:
    eccentricity = _eccentricities(viewing, points)
    return float(_site_entropy(viewing, np.arange(len(eccentricity)), eccentricity).sum())


def _site_error(viewing: SceneViewing) -> _Cost:
    """The mean squared error in each cell, were the whole of it seen at one eccentricity."""
    images, size = viewing.levels.images, viewing.lattice.shape[::-1]

    def by_cell(differences: Array) -> Array:
        return np.stack([resized(each**2, size, average=True).ravel() for each in differences])

    table = blend_squares(by_cell(images - images[0]), by_cell(np.diff(images, axis=0)))
    return lambda sites, distance: evaluate(table, *viewing.levels.bracket(distance), sites)


def _mse_after(viewing: SceneViewing, points: Array) -> float:
    return viewing.mse(Scanpath(*points.T))


@kernel
def _add_changes(
    eccentricity: Array,
    present: Array,
    after: Array,
    distance: float,
    down: int,
    across: int,
    change: Array,
) -> None:
    """Credit each site's change in cost to the up to four candidates at an offset from it."""
    rows, columns, histories = eccentricity.shape
    gain = np.empty(histories, np.float32)
    for row in range(rows):
        for column in range(columns):
            cost = after[row, column]
            for i in range(histories):
                nearer = distance < eccentricity[row, column, i]
                gain[i] = (cost - present[row, column, i]) * np.float32(nearer)
            for y in range(row - down, row + down + 1, max(1, 2 * down)):
                for x in range(column - across, column + across + 1, max(1, 2 * across)):
                    if 0 <= y < rows and 0 <= x < columns:
                        for i in range(histories):
                            change[y, x, i] += gain[i]
