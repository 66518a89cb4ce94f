"""Bytes against quality where people looked, on OSIE's test images.

Rewrites the tables in the compression guide. With `validation` as its argument, it prints the
figures that settings are chosen by. The video table needs SvtAv1EncApp on the path.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from bisect import bisect
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from timing import data_folder

import saccadia as sc
from saccadia.analysis import compression
from saccadia.analysis.bootstrap import interval
from saccadia.data import load_dataset
from saccadia.metrics.density import fixation_density
from saccadia.models import DEFAULT_MODEL
from saccadia.workflows.foveate import write_quality_map

GUIDE = Path(__file__).parents[1] / "docs/guides/compression.md"
BUDGETS = (30, 50, 80, 90)  # the qualities of the plain JPEGs whose sizes are matched
CRF = 35
# The photos are JPEGs. Cropping moves their blocks, which would flatter one plain quality.
CROP = 4
PEOPLE = "people"
COVERAGES = {DEFAULT_MODEL: compression.DEFAULT_COVERAGE, "center": 0.99, PEOPLE: 0.95}


@dataclass
class Scene:
    pixels: np.ndarray
    ppd: float
    looks: np.ndarray  # the density of all people's fixations, blurred by 1°

    @property
    def size(self):
        return self.pixels.shape[1::-1]

    def heat(self, source):
        if source == PEOPLE:
            return self.looks
        return compression.predict_heat(self.pixels, self.ppd, model=sc.load_model(source))[0]

    def foveated(self, heat, coverage):
        return compression.foveate_around(self.pixels, heat, self.ppd, coverage=coverage)


def scenes(split):
    dataset = load_dataset(data_folder() / "osie").split(split)
    for name in dataset.images:
        paths = list(dataset.scanpaths(name).values())
        looks = fixation_density(paths, size=dataset.size(name), sigma_px=dataset.ppd)[CROP:, CROP:]
        pixels = sc.read_image(dataset.path(name))[CROP:, CROP:].copy()
        yield Scene(pixels, dataset.ppd, looks / looks.sum())


def luma(picture):
    return np.asarray(picture.convert("L"), np.float32)


def ssim_map(a, b):
    """Wang, Bovik, Sheikh and Simoncelli's index, with their window and constants."""
    mean_a, mean_b, product, energy = (gaussian_filter(x, 1.5) for x in (a, b, a * b, a**2 + b**2))
    cross, squares = 2 * mean_a * mean_b, mean_a**2 + mean_b**2
    brightness = (cross + 2.55**2) / (squares + 2.55**2)
    return brightness * (2 * product - cross + 7.65**2) / (energy - squares + 7.65**2)


class Curve:
    """One image's sizes and scores over an encoder's qualities, each computed when asked for."""

    def __init__(self, scene, encode, qualities=range(1, 101)):
        """`encode(quality)` gives the size, and a function that decodes the picture."""
        self.original, self.looks = luma(Image.fromarray(scene.pixels)), scene.looks
        self.encode, self.qualities = cache(encode), qualities

    def bytes(self, quality):
        return self.encode(quality)[0]

    def psnr(self, quality, everywhere=False):
        squared = (luma(self.encode(quality)[1]()) - self.original) ** 2
        return 10 * np.log10(
            255**2 / (squared.mean() if everywhere else np.vdot(squared, self.looks))
        )

    def ssim(self, quality):
        return np.vdot(ssim_map(luma(self.encode(quality)[1]()), self.original), self.looks)

    def gain(self, plain, quality, score=psnr):
        """The score over `plain`'s, at its size: between the two qualities that bracket it."""
        size = plain.bytes(quality)
        above = bisect(self.qualities, size, 1, len(self.qualities) - 1, key=self.bytes)
        pair = self.qualities[above - 1 : above + 1]
        ours = np.interp(size, [self.bytes(q) for q in pair], [score(self, q) for q in pair])
        return ours - score(plain, quality)


def still(scene, pixels, kind="jpeg"):
    def encode(quality):
        content = compression.encode(pixels, kind, quality)
        return len(content), lambda: Image.open(BytesIO(content))

    return Curve(scene, encode)


def av1(scene, heat=None, **options):
    """The photo as one frame of video, in which a quality is a negated CRF."""
    y, *chroma = Image.fromarray(scene.pixels).convert("YCbCr").split()
    frame = luma(Image.fromarray(scene.pixels)).astype(np.uint8).tobytes()
    frame += b"".join(plane.reduce(2).tobytes() for plane in chroma)

    def encode(quality):
        command = f"SvtAv1EncApp -i in.yuv -w {y.width} -h {y.height} --crf {-quality} --lp 1"
        command += " -b out.ivf -o out.yuv"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.yuv").write_bytes(frame)
            if heat is not None:
                write_quality_map({0: heat}, scene.size, Path(folder, "map.txt"), **options)
                command += " --roi-map-file map.txt"
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
            picture = Image.frombytes("L", y.size, Path(folder, "out.yuv").read_bytes())
            return Path(folder, "out.ivf").stat().st_size, lambda: picture

    return Curve(scene, encode, range(-CRF - 1, -CRF + 31, 2))


def measure(scene):
    """One image's figures, by table, row and column."""
    heats = {source: scene.heat(source) for source in COVERAGES}
    names = {DEFAULT_MODEL: f"`{DEFAULT_MODEL}`", "center": "`center`", PEOPLE: "People's own gaze"}
    views = {names[source]: scene.foveated(heats[source], COVERAGES[source]) for source in heats}
    views["One central point"] = sc.foveate(scene.pixels, np.divide(scene.size, 2), scene.ppd)
    plain, plain_webp = still(scene, scene.pixels), still(scene, scene.pixels, "webp")
    usual, whole = compression.DEFAULT_QUALITY, partial(Curve.psnr, everywhere=True)
    for quality in BUDGETS:
        yield "Equal size", "Plain JPEG: kB", f"Quality {quality}", plain.bytes(quality) / 1000
        yield "Equal size", "Plain JPEG: dB", f"Quality {quality}", plain.psnr(quality)
    for row, view in views.items():
        jpeg, webp = still(scene, view), still(scene, view, "webp")
        for quality in BUDGETS:
            yield "Equal size", row, f"Quality {quality}", jpeg.gain(plain, quality)
        yield "Other scores", row, "Gaze SSIM × 100", 100 * jpeg.gain(plain, usual, Curve.ssim)
        yield "Other scores", row, "Whole-image PSNR, dB", jpeg.gain(plain, usual, whole)
        for kind, ours, theirs in ("JPEG", jpeg, plain), ("WebP", webp, plain_webp):
            change = 100 * (ours.bytes(usual) / theirs.bytes(usual) - 1)
            yield "Equal setting", row, f"{kind} bytes, %", change
            yield (
                "Equal setting",
                row,
                f"{kind} gaze PSNR, dB",
                ours.psnr(usual) - theirs.psnr(usual),
            )
    if shutil.which("SvtAv1EncApp"):
        plain = av1(scene)
        for source, heat in heats.items():
            mapped = av1(scene, heat)
            yield "Quality map", names[source], "Gaze PSNR, dB", mapped.gain(plain, -CRF)
            yield (
                "Quality map",
                names[source],
                "Whole-image PSNR, dB",
                mapped.gain(plain, -CRF, whole),
            )


def sweep(scene):
    """The mean gain in gaze PSNR at equal size, for each candidate setting."""
    plain, heats = still(scene, scene.pixels), {source: scene.heat(source) for source in COVERAGES}
    for source, heat in heats.items():
        for coverage in 0.7, 0.8, 0.9, 0.95, 0.99:
            curve = still(scene, scene.foveated(heat, coverage))
            yield "Coverage", source, coverage, np.mean([curve.gain(plain, q) for q in BUDGETS])
    if shutil.which("SvtAv1EncApp"):
        plain = av1(scene)
        for per_halving in 1, 2, 3:
            mapped = av1(scene, heats[DEFAULT_MODEL], per_halving=per_halving)
            yield "QP per halving", DEFAULT_MODEL, per_halving, mapped.gain(plain, -CRF)


def markdown(title, rows):
    def cell(row, values):
        if row.startswith("Plain"):
            return f"{np.mean(values):.1f}"
        return "{:+.2f} ({:+.2f} to {:+.2f})".format(*interval(values)).replace("-", "−")

    columns = list(next(iter(rows.values())))
    lines = [[title, *columns], ["---"] * (1 + len(columns))]
    lines += [
        [row, *(cell(row, cells[column]) for column in columns)] for row, cells in rows.items()
    ]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


if __name__ == "__main__":
    split, figures_of = ("validation", sweep) if "validation" in sys.argv else ("test", measure)
    tables = {}
    for scene in scenes(split):
        for title, row, column, value in figures_of(scene):
            tables.setdefault(title, {}).setdefault(row, {}).setdefault(column, []).append(value)
    for title, rows in tables.items():
        print(table := markdown(title, rows))
        if split == "test":
            guide = GUIDE.read_text(encoding="utf-8")
            GUIDE.write_text(re.sub(rf"(?m)^\| {title} \|.*\n(\|.*\n)*", table, guide), "utf-8")
