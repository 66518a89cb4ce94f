"""Fits the dynamics of `video_heatmaps` to the train clips' viewers, by maximum likelihood.

It prints the values for `Dynamics` in analysis/video/heatmaps.py, and what each part of the model
adds on the train and validation clips.
"""

from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
from scipy.optimize import minimize
from timing import data_folder, show

import saccadia as sc
from saccadia.analysis.video.heatmaps import FITTED, Dynamics, attend
from saccadia.analysis.video.watching import watch
from saccadia.lattice import Lattice
from saccadia.workflows.clips.recordings import ClipSet

STRAY = 0.01  # of gaze is taken to fall anywhere, so that no one look sways the fit
OPENING_S = 1.5
PARTS = {
    "Steadied, with lag": {"focus": 1, "motion_power": 0, "centre_s": 0},
    "+ focus": {"motion_power": 0, "centre_s": 0},
    "+ motion": {"centre_s": 0},
    "+ the centre": {},
}


class Watched:
    """One clip's sights, without their pixels, and the cells that people looked at in each."""

    def __init__(self, clip, gaze, model):
        self.gaze, self.sights = gaze, []
        for sight in watch(clip.frames(), model):
            facts = {
                name: getattr(sight.frame, name) for name in ("time_s", "duration_s", "size", "box")
            }
            self.sights.append(replace(sight, frame=SimpleNamespace(**facts)))
        self.points = [gaze.during(sight.frame) for sight in self.sights]

    def opening(self):
        """The first frame as a player holds it, where the picture starts after the sound."""
        first = self.sights[0]
        frames = [
            SimpleNamespace(**vars(first.frame) | {"time_s": time_s})
            for time_s in np.arange(0, OPENING_S, 0.05)
        ]
        return [([replace(first, frame=frame)], [self.gaze.during(frame)]) for frame in frames]


def scores(runs, dynamics):
    """The mean bits over a uniform map, and NSS, of (sights, points) pairs."""
    rows = []
    for sights, places in runs:
        for moment, points in zip(attend(sights, dynamics), places, strict=True):
            if len(points):
                grid = moment.grid * moment.grid.size
                values = grid[Lattice.of(grid, moment.frame.size).cell(*points.T)]
                bits = np.log2((1 - STRAY) * values + STRAY).mean()
                rows.append((bits, (values.mean() - 1) / grid.std()))
    return np.mean(rows, axis=0)


def fitted(runs, dynamics, names):
    def candidate(logs):
        return replace(dynamics, **dict(zip(names, np.exp(logs).tolist(), strict=True)))

    start = np.log([getattr(dynamics, name) for name in names])
    options = {"rhobeg": 0.3, "tol": 0.02, "maxiter": 8 * len(names)}
    found = minimize(
        lambda logs: -scores(runs, candidate(logs))[0], start, method="COBYLA", options=options
    )
    return candidate(found.x)


if __name__ == "__main__":
    recorded, model = ClipSet(data_folder() / "clips"), sc.load_model()
    clips = {
        split: [
            Watched(recorded.clip(name), recorded.gaze[name], model)
            for name in recorded.names(split)
        ]
        for split in ("train", "validation")
    }
    runs = {split: [(each.sights, each.points) for each in some] for split, some in clips.items()}
    names = list(asdict(FITTED))
    best = fitted(runs["train"], FITTED, [name for name in names if "centre" not in name])
    openings = [run for each in clips["train"] for run in each.opening()]
    best = fitted(openings, best, [name for name in names if "centre" in name])
    best = Dynamics(**{name: float(f"{value:.3g}") for name, value in asdict(best).items()})
    print(best)
    variants = {part: replace(best, **changes) for part, changes in PARTS.items()}
    for name, dynamics in (variants | {"The values in use": FITTED}).items():
        cells = (
            "{}: {:.3f} bits, NSS {:.2f}".format(split, *scores(runs[split], dynamics))
            for split in runs
        )
        show(name, "; ".join(cells))
