"""Does predicted entropy reduction tell where people look, once saccade length is set aside?

Each saccade in DOVES is ranked among saccades of the same length in other directions, by a
model's priority after the viewer's true history. The same ranking on another scene shows what
comes from geometry alone. Needs SACCADIA_DATA.
"""

from itertools import pairwise

import numpy as np
from timing import data_folder

from saccadia import load_model, read_image
from saccadia.analysis.bootstrap import interval
from saccadia.data import load_dataset
from saccadia.lattice import Lattice

SHOWN = np.s_[128:896, 256:1280]  # the part of each calibrated image that viewers saw
TURNS = np.exp(2j * np.pi * np.arange(1, 36) / 36)
SHORTEST_DEG = 1.0  # below this, the directions fall on too few cells


def direction_auc(viewing, people, grid_of):
    ranks = []
    for path in people:
        viewing.reset()
        places = path.x + 1j * path.y
        for here, target in pairwise(places):
            viewing.fixate(here.real, here.imag)
            others = here + (target - here) * TURNS
            width, height = viewing.size
            others = others[
                (abs(others.real - width / 2) < width / 2)
                & (abs(others.imag - height / 2) < height / 2)
            ]
            if abs(target - here) >= SHORTEST_DEG * viewing.ppd and len(others):
                grid, points = grid_of(viewing), np.append(target, others)
                values = grid[Lattice.of(grid, viewing.size).cell(points.real, points.imag)]
                ranks.append((np.sign(values[0] - values[1:]).mean() + 1) / 2)
    return np.mean(ranks)


def main():
    doves = load_dataset(data_folder() / "doves").split("test")
    people = [list(doves.scanpaths(image).values()) for image in doves.images]
    shown = [read_image(doves.path(image)) for image in doves.images]
    files = [data_folder() / "doves" / "calibrated" / image for image in doves.images]
    calibrated = [read_image(file.with_suffix(".iml"))[SHOWN] for file in files]
    print(f"{'':<22}{'Own scene':<24}{'Another scene':<24}Difference")
    for name, what, scenes, grid_of in (
        ("raj2005", "gain", calibrated, lambda viewing: viewing.priority_grid()),
        ("raj2005", "uncertainty", calibrated, lambda viewing: viewing.uncertainty_bits),
        ("itti1998", "saliency", shown, lambda viewing: viewing.heatmap_grid()),
        ("ser2010", "saliency", shown, lambda viewing: viewing.heatmap_grid()),
    ):
        viewings = [load_model(name).view(scene, ppd=doves.ppd) for scene in scenes]
        own, other = (
            np.array(
                [
                    direction_auc(viewings[n - shift], viewers, grid_of)
                    for n, viewers in enumerate(people)
                ]
            )
            for shift in (0, 1)
        )
        cells = (
            "{:.3f} [{:.3f}, {:.3f}]".format(*interval(each)) for each in (own, other, own - other)
        )
        print(f"{name:<10}{what:<12}" + "".join(f"{cell:<24}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
