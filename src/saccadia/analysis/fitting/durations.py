"""Matching a model's durations to new recordings, before any gradient is taken."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from saccadia.data import Dataset
from saccadia.models.fitted import Architecture, Fitted

_SURVEYED_IMAGES = 8  # of each data set


def suited_to(start: Fitted | Architecture, datasets: Sequence[Dataset]) -> Architecture:
    """The architecture to fit: without durations if a new network would see none, else rescaled.

    Trackers cut fixations differently, and a brief fine-tuning could not close such a gap.
    """
    timed = [(dataset, logs) for dataset in datasets if len(logs := _log_durations(dataset))]
    if isinstance(start, Architecture):
        return start if timed else start.changed(without=(*start.without, "durations"))
    if not (timed and start.has_durations):
        return start.architecture
    gap = fmean(np.mean(logs) - _simulated_log_duration(start, part) for part, logs in timed)
    scale = start.architecture.duration_scale * math.exp(gap)
    return start.architecture.changed(duration_scale=float(f"{scale:.3g}"))


def _log_durations(dataset: Dataset) -> list[float]:
    """Of the fixations after the start."""
    paths = (path for image in dataset.images for path in dataset.scanpaths(image).values())
    durations = (path.duration_ms[int(dataset.includes_start) :].tolist() for path in paths)
    return [math.log(ms) for some in durations for ms in some if ms > 0]


def _simulated_log_duration(model: Fitted, dataset: Dataset) -> float:
    return fmean(
        np.log(path.duration_ms[1:]).mean()
        for seed, image in enumerate(dataset.images[:_SURVEYED_IMAGES])
        for path in model.simulate(dataset.path(image), dataset.ppd, viewers=30, seed=seed)
    )
