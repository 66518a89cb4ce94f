"""Speed and memory of wang2011 and its entropy rate, against their literal forms."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import best_time, data_folder, run_measured, show, show_speedup

# isort: split
from literal import entropy_rate as literal
from literal.wang2011 import Viewer

import saccadia as sc
from saccadia.vision.sparse_filters import load_filters, responses

PPD = 24


def entropy_rate(image):
    rgb, filters = image / np.float32(255), load_filters()
    maps = responses(rgb, filters, (48, 64))
    psi, expected = literal.distance_term((48, 64)), []
    baseline = best_time(
        lambda: expected.append(literal.site_entropy_rate(maps, psi=psi)), repeats=2, warm_up=False
    )
    ours = best_time(lambda: sc.site_entropy_rate(maps), repeats=30)
    show_speedup("site_entropy_rate, 192 maps of 48×64", ours, baseline, 500)
    error = np.abs(sc.site_entropy_rate(maps) - expected[0]).max() / expected[0].max()
    show("  largest error / peak", f"{error:.2%}", "target ≤ 2%")
    for zoom in 2, 4, 8:
        larger = responses(rgb, filters, (48 * zoom, 64 * zoom))
        seconds = best_time(lambda larger=larger: sc.site_entropy_rate(larger))
        show(f"  {zoom**2}× the sites", f"{seconds / ours:.1f}× the time", "target: linear")


def scanpath(image):
    model = sc.load_model("wang2011")
    paths = []

    def literal_path():
        (rng,) = np.random.default_rng(0).spawn(1)
        paths.append(Viewer(model, image, PPD).scanpath(9, rng))

    baseline = best_time(literal_path, repeats=1, warm_up=False)
    ours = best_time(lambda: model.simulate(image, PPD, viewers=1))
    show_speedup("wang2011, 9 fixations on 800×600", ours, baseline, 200)
    same = np.isclose(model.simulate(image, PPD, viewers=1)[0].xy, paths[0]).all(axis=1)
    show("  fixations equal to the literal pipeline's", f"{same.sum()} of 9")
    for viewers in 15, 1000:
        seconds = best_time(lambda n=viewers: model.simulate(image, PPD, viewers=n), repeats=3)
        show(f"  {viewers:,} viewers", f"{seconds / ours:.1f}× the time of one")


def command(path):
    def simulate(viewers):
        with tempfile.TemporaryDirectory() as folder:
            options = "--model", "wang2011", "--ppd", PPD, "--viewers", viewers, "--no-pictures"
            program = sys.executable, "-m", "saccadia", "simulate"
            return run_measured(*program, path, *options, "--out", Path(folder) / "out")

    simulate(3)  # fills the cache of compiled code
    imports = sys.executable, "-c", "import numba, PIL.Image"
    ours, baseline = np.min([(simulate(3)[0], run_measured(*imports)[0]) for _ in range(7)], axis=0)
    result = f"{ours / baseline:.1f}× ({1e3 * ours:.0f} ms; {1e3 * baseline:.0f} ms)"
    show("simulate --no-pictures, 3 viewers, over importing Numba", result, "target ≤ 6×")
    for viewers in 3, 1000:
        show(
            f"  peak memory, {viewers:,} viewers",
            f"{simulate(viewers)[1]:.0f} MB",
            "target < 500 MB",
        )


if __name__ == "__main__":
    photo = data_folder() / "osie" / "stimuli" / "1001.jpg"
    command(photo)  # first, since a child's peak memory starts from its parent's
    entropy_rate(sc.read_image(photo))
    scanpath(sc.read_image(photo))
