"""Reading, cleaning and writing a table of a million fixations."""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import best_time, run_measured, show

from saccadia import data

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
    for name, job in jobs.items():
        seconds = best_time(job, repeats=3, warm_up=False)
        show(name, f"{seconds:.3f} s ({plain / seconds:.1f}× the csv module's reading)")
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
