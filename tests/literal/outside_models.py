"""A model as an outsider would write it, from the public methods alone, and people who obey it."""

import json
from types import SimpleNamespace

import numpy as np
from PIL import Image

SIZE = 96, 64


class Nearby:
    """Prefers bright pixels within about `reach_px` of the gaze."""

    def __init__(self, reach_px=15.0):
        self.reach_px = reach_px

    def view(self, image, ppd=None):
        return NearbyViewing(np.asarray(image).mean(axis=2) + 1, self.reach_px)

    def simulate(self, image, ppd=None, viewers=15, fixations=9, seed=0):
        viewing, rng, paths = self.view(image), np.random.default_rng(seed), []
        for _ in range(viewers):
            viewing.reset()
            viewing.fixate(image.shape[1] / 2, image.shape[0] / 2)
            while len(viewing.seen) < fixations:
                viewing.fixate(*viewing.choose(rng))
            x, y = np.transpose(viewing.seen)
            paths.append(SimpleNamespace(x=x, y=y, duration_ms=np.full(fixations, 200.0)))
        return paths

    def heatmap(self, image, ppd=None):
        brightness = self.view(image).brightness
        return brightness / brightness.sum()


class NearbyViewing:
    def __init__(self, brightness, reach_px):
        self.brightness, self.reach_px, self.seen = brightness, reach_px, []

    def fixate(self, x, y):
        self.seen.append((x, y))

    def reset(self):
        self.seen = []

    def priority(self):
        (x, y), (rows, columns) = self.seen[-1], np.indices(self.brightness.shape)
        return np.log(self.brightness) - np.hypot(columns - x, rows - y) / self.reach_px

    def log_density(self):
        return self.priority() - np.log(np.exp(self.priority()).sum())

    def choose(self, rng):
        index = rng.choice(self.brightness.size, p=np.exp(self.log_density()).ravel())
        row, column = np.unravel_index(index, self.brightness.shape)
        return column + 0.25, row + 0.75


def write_dataset(folder, images=4, viewers=4, *, includes_start=False):
    """Blocky pictures, with five fixations by each of `viewers` people whom `Nearby` describes."""
    (folder / "stimuli").mkdir(parents=True)
    rows = ["image,subject,index,x,y,duration_ms"]
    for number in range(images):
        blocks = 255 * np.random.default_rng(number).random((4, 6, 1)) ** 4
        pixels = np.kron(blocks, np.ones((16, 16, 3))).astype(np.uint8)
        Image.fromarray(pixels).save(folder / "stimuli" / f"{number}.png")
        paths = Nearby().simulate(pixels, viewers=viewers, fixations=6, seed=number)
        for subject, path in enumerate(paths):
            recorded = range(5) if includes_start else range(1, 6)
            rows += [
                f"{number}.png,s{subject},{i},{path.x[i]},{path.y[i]},{150 + 20 * i}"
                for i in recorded
            ]
    (folder / "fixations.csv").write_text("\n".join(rows))
    (folder / "info.json").write_text(json.dumps({"ppd": 4, "includes_start": includes_start}))
    return folder
