"""The report and the animation: what they add to simulating, from a thumbnail to a long page."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import best_time, data_folder, run_measured, show

from saccadia.analysis.comparison import compare
from saccadia.analysis.pages import simulate_page
from saccadia.analysis.regions import grid_regions
from saccadia.display.animation import animate_scanpath
from saccadia.display.report import render_report
from saccadia.images import read_image, size_of, to_picture
from saccadia.models import load_model


def time_report(name, pixels, model, **options):
    regions = grid_regions(size_of(pixels), 4, 4)
    comparison = compare({name: pixels}, regions, model=model, **options)
    viewing = best_time(lambda: compare({name: pixels}, regions, model=model, **options), repeats=2)
    writing = best_time(lambda: render_report(comparison), repeats=3)
    size = len(render_report(comparison)) / 1e6
    show(f"report, {name}", f"{viewing:.2f} s viewing, {writing:.2f} s page, {size:.1f} MB")


def time_animation(name, pixels, model, out):
    (path,) = simulate_page(model, pixels, viewers=1, heatmap=False).paths
    seconds = best_time(lambda: animate_scanpath(pixels, path, out), repeats=3)
    result = f"{1e3 * seconds / len(path):.0f} ms a frame, {out.stat().st_size / 1e6:.1f} MB"
    show(f"animate to {out.suffix}, {name}", result)


def time_command(files, model, folder):
    command = [sys.executable, "-m", "saccadia", "report", *files, "--model", model.name]
    seconds, peak = min(run_measured(*command, "--out", folder / "report.html") for _ in range(3))
    show("saccadia report, two screens", f"{seconds:.2f} s, {peak:.0f} MB")


if __name__ == "__main__":
    model = load_model(*sys.argv[1:])
    files = sorted((data_folder() / "fiwi/stimuli").iterdir())[10:20]
    with tempfile.TemporaryDirectory() as folder:
        time_command(files[:2], model, Path(folder))  # first: a child's peak includes its parent's
        screens = [np.asarray(to_picture(read_image(file), (1440, 900))) for file in files]
        images = {
            "thumbnail": np.asarray(to_picture(screens[0], (160, 100))),
            "one screen": screens[0],
            "48 megapixels": np.asarray(to_picture(screens[0], (8000, 6000))),
            "ten screens": np.concatenate(screens),
        }
        for name, pixels in images.items():
            time_report(name, pixels, model)
            for suffix in ".gif", ".webp":
                time_animation(name, pixels, model, Path(folder, f"gaze{suffix}"))
        time_report("1,000 viewers", screens[0], model, viewers=1000)
