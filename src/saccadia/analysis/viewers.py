"""A model's viewers, on the clock of the people whom they stand beside."""

import numpy as np

from saccadia.analysis.measures import FIXATIONS_PER_S
from saccadia.analysis.pages import PageLayout, simulate_page
from saccadia.images import Pixels
from saccadia.models import Model
from saccadia.scanpath import Scanpath


def simulated_viewers(
    model: Model,
    pixels: Pixels,
    layout: PageLayout,
    *,
    viewers: int,
    seconds: float,
    timed: bool,
    with_start: bool,
    seed: int,
) -> dict[str, Scanpath]:
    """Paths by their numbers, cut off after `seconds` on each screen or so many fixations.

    Without the start, their clock begins at the first free fixation.
    """
    paths = simulate_page(
        model,
        pixels,
        layout=layout,
        viewers=viewers,
        seconds=seconds + (0 if with_start else 1 / FIXATIONS_PER_S) if timed else None,
        fixations=None if timed else 1 + max(1, round(seconds * FIXATIONS_PER_S)),
        seed=seed,
        heatmap=False,
    ).paths
    paths = paths if with_start else [path[1:] for path in paths]
    if timed:
        paths = [_until(path, round(1000 * seconds * layout.screens)) for path in paths]
    return {str(number): path for number, path in enumerate(paths, 1)}


def _until(path: Scanpath, end_ms: float) -> Scanpath:
    left = end_ms - path.onset_ms
    return Scanpath(path.x, path.y, np.minimum(path.duration_ms, left))[left > 0]
