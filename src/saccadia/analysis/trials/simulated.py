"""A model's viewers as trials."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from saccadia.analysis.pages import simulate_page
from saccadia.data import to_table
from saccadia.geometry import announce_assumed
from saccadia.models import Model
from saccadia.progress import track

FIXATIONS_PER_S = 3


def simulated_table(
    model: Model,
    files: Mapping[str, Path],
    *,
    ppd: float | None,
    viewers: int,
    seconds: float,
    seed: int,
    with_start: bool,
) -> pl.DataFrame:
    """The fixations of `viewers` who look at each of `files` for `seconds`."""
    if ppd is None:
        announce_assumed()
    timed = model.has_durations
    scanpaths = {}
    for image in track(files, "Viewing"):
        paths = simulate_page(
            model,
            files[image],
            ppd=ppd,
            viewers=viewers,
            seconds=seconds + (0 if with_start else 1 / FIXATIONS_PER_S) if timed else None,
            fixations=None if timed else 1 + max(1, round(seconds * FIXATIONS_PER_S)),
            seed=seed,
            heatmap=False,
        ).paths
        scanpaths[image] = {str(n): p if with_start else p[1:] for n, p in enumerate(paths, 1)}
    return to_table(scanpaths)
