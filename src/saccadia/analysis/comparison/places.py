"""The share of attention that a region's size and place would earn, whatever it showed."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from saccadia.analysis.pages import PageLayout
from saccadia.analysis.regions import Region
from saccadia.arrays import Array

MAPS = Path(__file__).with_suffix(".json")  # written by benchmarks/usual_attention.py
SAMPLES = 64  # along each side of a region


@cache
def usual_attention(*, on_screen: bool) -> Array:
    """Where people look on average, as a grid whose mean is 1.

    That is on web pages if `on_screen`, and otherwise on web pages and photographs alike.
    """
    maps = {kind: np.array(grid, float) for kind, grid in json.loads(MAPS.read_bytes()).items()}
    chosen = [maps["web pages"]] if on_screen else maps.values()
    usual: Array = np.mean([grid / grid.mean() for grid in chosen], axis=0)
    return usual


def baseline_share(region: Region, layout: PageLayout, usual: Array) -> float:
    """The part of the `usual` attention that falls in a region.

    Below the first screen only left and right matter, since scrolling shows a row at any height.
    """
    width, height = layout.size
    low, high = (np.clip(end(region.points, axis=0), 0, layout.size) for end in (np.min, np.max))
    steps = (np.arange(SAMPLES) + 0.5) / SAMPLES
    x, y = map(np.ravel, np.meshgrid(*(low + np.outer(steps, high - low)).T))
    rows, columns = usual.shape
    row = np.minimum(y / layout.screen_height * rows, rows).astype(int)
    column = np.minimum(x / width * columns, columns - 1).astype(int)
    density = np.vstack([usual, usual.mean(axis=0)])[row, column]
    return float((density * region.contains(x, y)).mean() * np.prod(high - low) / (width * height))
