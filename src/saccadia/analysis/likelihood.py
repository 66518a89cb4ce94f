"""Next-fixation scores: how well a model predicts each fixation, given the true earlier ones."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.lattice import Lattice
from saccadia.metrics.maps import auc_and_nss_at
from saccadia.models import NoDensityError, Viewing
from saccadia.scanpath import Scanpath


def each_fixations_scores(
    viewing: Viewing,
    paths: Collection[Scanpath],
    centre_bias: CentreBias,
    *,
    includes_start: bool,
    durations: bool = True,
    score_durations: bool = False,
) -> dict[str, Array]:
    """`auc` and `nss` for each of the `scored_points`, and `ig` if the model has a density.

    Unless `includes_start`, each history begins at the image's centre. Without `durations`, the
    model is not told how long people's fixations lasted.

    With `score_durations`, `duration` is the natural log of the model's density, per millisecond,
    of how long the fixation lasted. It is NaN where that is unknown.
    """
    points = scored_points(paths)
    if len(points) == 0:
        return {}
    rows = [
        (
            *_score(viewing, x, y),
            _duration_score(viewing, x, y, ms) if score_durations else math.nan,
        )
        for x, y, ms in _replay(viewing, paths, includes_start, durations)
    ]
    log2_mass, auc, nss, duration = np.transpose(rows)
    gain = log2_mass - centre_bias.log2_density(points[:, 0], points[:, 1], viewing.size)
    scores = {"ig": gain, "auc": auc, "nss": nss, "duration": duration}
    return {name: values for name, values in scores.items() if not np.isnan(values).all()}


def _replay(
    viewing: Viewing, paths: Iterable[Scanpath], includes_start: bool, durations: bool
) -> Iterator[list[float]]:
    """Yield each scored fixation's x, y and duration while `viewing` holds the ones before it."""
    for path in paths:
        viewing.reset()
        if not includes_start:
            viewing.fixate(*viewing.centre)
        for (x, y, ms), target in pairwise(np.column_stack([path.xy, path.duration_ms]).tolist()):
            viewing.fixate(x, y, ms if durations else None)
            yield target
    viewing.reset()


def _duration_score(viewing: Viewing, x: float, y: float, duration_ms: float) -> float:
    if duration_ms > 0:
        with suppress(NoDensityError), viewing.arriving(x, y):
            return viewing.duration_log_density(duration_ms)
    return math.nan


def _score(viewing: Viewing, x: float, y: float) -> tuple[float, float, float]:
    """log₂ of the probability of the pixel at (x, y), or NaN without a density; AUC; NSS."""
    try:
        grid = viewing.probability_grid()
    except NoDensityError:
        return math.nan, *auc_and_nss_at(_floored(viewing.priority_grid()), x, y, viewing.size)
    auc, nss = auc_and_nss_at(grid, x, y, viewing.size)
    mass = Lattice.of(grid, viewing.size).mass_at(grid, x, y)
    if mass < 0 or abs(grid.sum() - 1) > 1e-3:
        raise InputError(f"the model's probabilities must sum to 1, not {grid.sum():g}")
    return math.log2(mass) if mass else -math.inf, auc, nss


def _floored(priority: Array) -> Array:
    """Priorities with minus infinity, which marks a forbidden place, just below all others."""
    if priority.min() != -np.inf:
        return priority
    allowed = priority[priority != -np.inf]
    floor = np.nextafter(allowed.min(), -np.inf) if allowed.size else 0
    return np.where(priority == -np.inf, floor, priority)
