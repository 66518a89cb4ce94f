"""Small models whose answers are known: they look at whatever is dark."""

from dataclasses import dataclass

import numpy as np

import saccadia as sc
from saccadia.images import size_of, to_picture
from saccadia.lattice import Lattice


class InkViewing(sc.Viewing):
    def __init__(self, pixels, ppd, timed):
        super().__init__(size_of(pixels), ppd)
        rows, columns = Lattice.spaced(self.size, ppd).shape
        ink = 255.01 - np.asarray(to_picture(pixels, (columns, rows)).convert("L"))
        self.grid, self.timed = ink / ink.sum(), timed

    def priority_grid(self):
        return self.grid

    probability_grid = heatmap_grid = priority_grid
    choose = sc.Viewing.sample

    def duration(self, rng):
        return rng.uniform(150, 350) if self.timed else np.nan


@dataclass(frozen=True)
class Ink(sc.Model):
    name = "ink"
    has_durations = True

    def prepare(self, pixels, ppd):
        return InkViewing(pixels, ppd, self.has_durations)


class UntimedInk(Ink):
    has_durations = False


def page(width, height, *boxes):
    """A white image with a black rectangle for each (x, y, width, height)."""
    pixels = np.full((height, width, 3), 255, np.uint8)
    for x, y, box_width, box_height in boxes:
        pixels[y : y + box_height, x : x + box_width] = 0
    return pixels
