"""The share of people's fixations that a 9:16 crop keeps, on OSIE's test photos.

Rewrites the table in the cropping guide. The target is 70% of the way. The peers are measured where
they are installed: `pip install smartcrop pyvips pyvips-binary`.
"""

import time
from importlib.util import find_spec

import numpy as np
from guides import publish
from PIL import Image
from timing import data_folder

import saccadia as sc
from saccadia.analysis.bootstrap import interval
from saccadia.analysis.cropping import box_size
from saccadia.data import load_dataset

ASPECT = 9 / 16
MODEL = sc.load_model()


def ours(pixels, width):
    return sc.crop_box(pixels, ASPECT, model=MODEL)[0]


def smartcrop(pixels, width):
    from smartcrop import SmartCrop

    found = SmartCrop().crop(Image.fromarray(pixels), width, len(pixels), min_scale=1)
    return found["top_crop"]["x"]


def pyvips(pixels, width):
    from pyvips import Image

    picture = Image.new_from_array(pixels, interpretation="srgb")
    return -picture.smartcrop(width, len(pixels), interesting="attention").xoffset


if __name__ == "__main__":
    dataset = load_dataset(data_folder() / "osie").split("test")
    peers = {"smartcrop": smartcrop, "libvips, attention": pyvips}
    methods = {"`crop_box`": ours} | {
        k: each for k, each in peers.items() if find_spec(each.__name__)
    }
    kept, seconds = {}, {}
    for image in dataset.images:
        pixels, size = sc.read_image(dataset.path(image)), dataset.size(image)
        x = np.concatenate([path.x for path in dataset.scanpaths(image).values()])
        width, _ = box_size(size, ASPECT)
        lefts = np.arange(size[0] - width + 1)[:, None]
        shares = ((lefts <= x) & (x < lefts + width)).mean(axis=1)
        kept.setdefault("Centre crop", []).append(shares[len(shares) // 2])
        kept.setdefault("Best possible", []).append(shares.max())
        for name, method in methods.items():
            start = time.perf_counter()
            left = min(round(method(pixels, width)), len(shares) - 1)
            seconds.setdefault(name, []).append(time.perf_counter() - start)
            kept.setdefault(name, []).append(shares[left])
    floor, ceiling = np.mean(kept["Centre crop"]), np.mean(kept["Best possible"])
    for name, values in kept.items():
        mean, low, high = interval(values)
        way = (mean - floor) / (ceiling - floor)
        took = f"{1e3 * np.median(seconds[name]):.0f} ms" if name in seconds else "–"
        cells = f"{mean:.1%} ({low:.1%} to {high:.1%})", f"{way:.0%}", took
        publish("cropping.md", "Method", name, *cells)
