"""Saccade statistics, which show whether a model moves as people do."""

import numpy as np

from saccadia.arrays import Array
from saccadia.scanpath import Scanpath

SAME_PLACE_DEG = 1.0
HORIZONTAL_DEG = 22.5
# The edges of each histogram's bins. The last bin also takes everything beyond it.
BINS = {
    "amplitude_deg": np.arange(0.0, 42),
    "direction_deg": np.arange(-7.5, 360, 15),
    "return_lag": np.arange(-0.5, 11),
    "duration_ms": np.arange(0.0, 1050, 40),
}


def saccade_samples(paths: list[Scanpath], ppd: float) -> dict[str, Array]:
    """What `BINS` counts: each saccade's length, direction and `return_lags`, and each duration.

    Directions run anticlockwise from rightward, as seen on the screen.
    """
    dx, dy = np.concatenate([np.diff(path.xy, axis=0) for path in paths]).T
    durations = np.concatenate([path.duration_ms for path in paths])
    angles = np.degrees(np.arctan2(-dy, dx))[(dx != 0) | (dy != 0)]
    first_edge = BINS["direction_deg"][0]
    return {
        "amplitude_deg": np.hypot(dx, dy) / ppd,
        "direction_deg": (angles - first_edge) % 360 + first_edge,
        "return_lag": np.concatenate([return_lags(path, SAME_PLACE_DEG * ppd) for path in paths]),
        "duration_ms": durations[~np.isnan(durations)],
    }


def return_lags(path: Scanpath, radius_px: float) -> Array:
    """For each saccade, how many fixations ago its target was last fixated; 0 for a new place.

    >>> return_lags(Scanpath([0, 50, 2, 3], [0, 0, 0, 0]), 5).tolist()
    [0, 2, 1]
    """
    near = np.hypot(path.x[:, None] - path.x, path.y[:, None] - path.y) <= radius_px
    lags = np.arange(len(path))[:, None] - np.arange(len(path))
    latest: Array = lags.min(axis=1, where=near & (lags > 0), initial=len(path))
    return latest[1:] % len(path)


def saccade_values(samples: dict[str, Array], paths: list[Scanpath]) -> dict[str, Array]:
    """The values whose means make the row of the `saccades` table."""
    return {
        "fixations": np.array([len(path) for path in paths]),
        "amplitude_deg": samples["amplitude_deg"],
        "horizontal": np.abs((samples["direction_deg"] + 90) % 180 - 90) < HORIZONTAL_DEG,
        "stays": samples["return_lag"] == 1,
        "returns": samples["return_lag"] > 1,
        "duration_ms": samples["duration_ms"],
    }


def histograms(samples: dict[str, Array]) -> dict[str, Array]:
    """The counts in each of `BINS`."""
    return {
        name: np.bincount(
            np.searchsorted(edges[1:-1], samples[name], "right"), minlength=len(edges) - 1
        )
        for name, edges in BINS.items()
    }
