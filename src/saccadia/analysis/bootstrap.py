"""Bootstrap intervals of a mean."""

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array

CONFIDENCE = 0.95
RESAMPLES = 2_000
_DRAWS_AT_ONCE = 2**18


def interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean of `values` and its 95% percentile interval. NaN marks a value that is missing.

    >>> interval([2.0, 2.0, float("nan")])
    (2.0, 2.0, 2.0)
    """
    mean, low, high = intervals(np.asarray(values, dtype=np.float64).reshape(-1, 1))[:, 0].tolist()
    return mean, low, high


def intervals(values: Array) -> Array:
    """(3, k): `interval` of each column of (n, k) values, with whole rows resampled together.

    The same values always give the same interval. A single value, or an infinite one, gives none.
    """
    present = ~np.isnan(values)
    counts = present.sum(axis=0)
    result = np.full((3, values.shape[1]), np.nan)
    with np.errstate(invalid="ignore"):
        result[0] = np.nansum(values, axis=0) / counts
    varied = (counts > 1) & np.isfinite(result[0])
    if varied.any():
        means = _resampled_means(np.nan_to_num(values[:, varied]), present[:, varied])
        tail = (1 - CONFIDENCE) / 2
        result[1:, varied] = np.nanquantile(means, [tail, 1 - tail], axis=0)
    return result


def estimates(scores: Array) -> list[dict[str, float]]:
    """For each row of (k, images) scores: its `mean`, `low`, `high` and number of `images`."""
    counts = (~np.isnan(scores)).sum(axis=1).tolist()
    return [
        {"mean": mean, "low": low, "high": high, "images": count}
        for (mean, low, high), count in zip(intervals(scores.T).T.tolist(), counts, strict=True)
    ]


def defined_mean(values: Array) -> float:
    """The mean of the values that are not NaN, or NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _resampled_means(values: Array, present: Array) -> Array:
    """(RESAMPLES, k), as products with how often each row was drawn."""
    rng, count = np.random.default_rng(0), len(values)
    step, weights, means = max(16, _DRAWS_AT_ONCE // count), present.astype(np.float64), []
    for first in range(0, RESAMPLES, step):
        resamples = min(step, RESAMPLES - first)
        draws = rng.integers(count, size=(resamples, count)) + count * np.arange(resamples)[:, None]
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        with np.errstate(invalid="ignore"):
            means.append(times @ values / (times @ weights))
    return np.concatenate(means)
