"""Reading, cleaning, measuring and writing a table of a million fixations."""

import csv
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image
from timing import best_time, run_measured, show, show_speedup

from saccadia import Scanpath, data
from saccadia.analysis.regions import grid_regions
from saccadia.analysis.trials import measure_regions
from saccadia.workflows.regions import write_measures

ROWS = 1_000_000


def synthetic_table(rows):
    """Scanpaths of 10 fixations, 100 to an image."""
    rng, row = np.random.default_rng(0), pl.int_range(rows)
    return pl.select(
        image=pl.format("photo-{}.jpg", (row // 1000).cast(pl.String).str.zfill(5)),
        subject=pl.format("s{}", row // 10 % 100),
        index=row % 10,
        x=rng.uniform(-5, 1925, rows).round(1),
        y=rng.uniform(-5, 1085, rows).round(1),
        duration_ms=rng.gamma(4, 60, rows).round(),
    )


def read_plainly(path):
    """The standard library's way, with no checks."""
    with path.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        return [(a, b, int(i), float(x), float(y), float(d)) for a, b, i, x, y, d in rows]


def scanpaths_one_by_one(table):
    """Each scanpath copied and checked for itself, from a table that is in order already."""
    x, y, duration = (table[name].to_numpy() for name in ("x", "y", "duration_ms"))
    firsts = table.with_row_index("row").filter(index=0)
    bounds = [*firsts["row"].to_list(), len(table)]
    paths = {}
    for (image, subject), a, b in zip(
        firsts.select("image", "subject").rows(), bounds, bounds[1:], strict=False
    ):
        paths.setdefault(image, {})[subject] = Scanpath(x[a:b], y[a:b], duration[a:b])
    return paths


def time_regions(folder, table, reading):
    """Twenty regions in every trial, from the files of a data set to the file of results."""
    study, out = folder / "study", folder / "trials.csv"
    data.write_fixations(table, study / "fixations.csv")
    (study / "stimuli").mkdir()
    Image.new("1", (1920, 1080)).save(folder / "blank.jpg")
    for image in table["image"].unique():
        (study / "stimuli" / image).hardlink_to(folder / "blank.jpg")
    regions = [vars(region) for region in grid_regions((1920, 1080), 5, 4)]
    (folder / "regions.json").write_text(json.dumps(regions))
    jobs = {
        "measure_regions, of a table in memory": lambda: measure_regions(table, regions).trials,
        "regions: read, measure, write 2,000,000 rows": lambda: write_measures(
            measure_regions(study, regions), out, overwrite=True
        ),
    }
    for name, job in jobs.items():
        seconds = best_time(job, repeats=3, warm_up=False)
        show(name, f"{seconds:.3f} s ({seconds / reading:.1f}× read_fixations)", "target ≤ 3×")
    options = "--regions", folder / "regions.json", "--out", out, "--overwrite"
    measured = run_measured(sys.executable, "-m", "saccadia", "regions", study, *options)
    show("saccadia regions", "{:.2f} s, {:.0f} MB".format(*measured))


def main(folder):
    table = synthetic_table(ROWS)
    sizes = dict.fromkeys(table["image"].unique(), (1920, 1080))
    tidy, shuffled, european, tenth = (folder / f"{name}.csv" for name in "abcd")
    data.write_fixations(table, tidy)
    data.write_fixations(table.head(ROWS // 10), tenth)
    data.write_fixations(table.sample(fraction=1, shuffle=True, seed=0), shuffled)
    european.write_text(tidy.read_text().replace(",", ";").replace(".", ","), "utf-16")

    plain = best_time(lambda: read_plainly(tidy), repeats=2, warm_up=False)
    show("csv module, unchecked", f"{plain:.3f} s")
    jobs = {
        "polars.read_csv, unchecked": lambda: pl.read_csv(tidy),
        "read_fixations": lambda: data.read_fixations(tidy),
        "read_fixations, a tenth of the rows": lambda: data.read_fixations(tenth),
        "read_fixations, rows shuffled": lambda: data.read_fixations(shuffled),
        "read_fixations, UTF-16 with decimal commas": lambda: data.read_fixations(european),
        "clean": lambda: data.clean(table, sizes),
        "to_scanpaths": lambda: data.to_scanpaths(table),
        "write_fixations": lambda: data.write_fixations(table, folder / "out.csv"),
        "read_exports": lambda: data.read_exports(tidy),
    }
    times = {}
    for name, job in jobs.items():
        seconds = times[name] = best_time(job, repeats=3, warm_up=False)
        show(name, f"{seconds:.3f} s ({plain / seconds:.1f}× the csv module's reading)")
    slow = best_time(lambda: scanpaths_one_by_one(table), repeats=2, warm_up=False)
    show_speedup("to_scanpaths, against one at a time", times["to_scanpaths"], slow, 3)
    time_regions(folder, table, times["read_fixations"])
    command = (
        sys.executable,
        "-m",
        "saccadia",
        "convert",
        "--overwrite",
        tidy,
        "--out",
        folder / "out.csv",
    )
    show("saccadia convert", "{:.2f} s, {:.0f} MB".format(*run_measured(*command)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
