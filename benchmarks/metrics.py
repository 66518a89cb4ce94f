"""The metrics against their peers, and the memory of `evaluate`.

Needs the `dev` extra, pysaliency and SACCADIA_DATA.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import multimatch_gaze
import numpy as np
import polars as pl
from timing import best_time, data_folder, run_measured, show, show_speedup

# isort: split
from literal import scanpath_metrics as literal
from literal.metric_peers import multimatch_records, our_map_scores, pysaliency_scorer

from saccadia import load_model, metrics
from saccadia.data import load_dataset
from saccadia.metrics.points import pooled


def scanpath_speed(dataset, size):
    people = [path for image in dataset.images[:8] for path in dataset.scanpaths(image).values()]
    people = [path for path in people if len(path) >= 3][:100]
    records = list(map(multimatch_records, people))
    peers = [
        ("multimatch", {}, multimatch_gaze.docomparison, records),
        ("scanmatch", {}, literal.scanmatch, people),
        ("scanmatch", {"durations": True}, literal.scanmatch, people),
        ("string_edit", {}, literal.string_edit, people),
        ("stde", {}, literal.stde, people),
    ]
    for name, options, peer, given in peers:
        compare = partial(peer, **options)
        one_pair = (
            best_time(partial(each_pair, compare, given[:10], given[10:25], size), repeats=3) / 150
        )
        for a, b in (people[:10], people[10:25]), (people, people):
            ours = best_time(
                partial(metrics.pairwise, name, a, b, size=size, **options), repeats=30
            )
            job = f"pairwise {name}{' with durations' * bool(options)}, {len(a)} × {len(b)} paths"
            show_speedup(job, ours, one_pair * len(a) * len(b), 100)


def each_pair(compare, a, b, size):
    return [[compare(one, other, size) for other in b] for one in a]


def map_speed(dataset, size):
    image, *others = dataset.images
    points = pooled(list(dataset.scanpaths(image).values()))
    controls = pooled([path for other in others for path in dataset.scanpaths(other).values()])
    human = metrics.fixation_density(points, size=size, sigma_px=dataset.ppd)
    baseline = load_model("center").heatmap(dataset.path(image), ppd=dataset.ppd)
    maps = {
        "a saliency map": load_model("itti1998").heatmap(dataset.path(image), ppd=dataset.ppd),
        "noise": np.random.default_rng(0).random(human.shape),
    }
    for kind, saliency in maps.items():
        given = saliency, baseline, human, points, controls
        theirs = best_time(pysaliency_scorer(*given, jitter=True))
        ours = best_time(partial(our_map_scores, *given))
        show_speedup(f"8 map metrics on {kind}, against pysaliency", ours, theirs, 3)


def evaluation_memory(source):
    """Peak memory of the command on sets that repeat OSIE's images under new names."""
    table = pl.read_csv(source / "fixations.csv")
    images = table["image"].unique(maintain_order=True)
    for count in 100, 1_000:
        with TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "stimuli").mkdir()
            copies = {f"{n}.jpg": images[n % len(images)] for n in range(count)}
            for copy, image in copies.items():
                (folder / "stimuli" / copy).symlink_to((source / "stimuli" / image).absolute())
            names = pl.DataFrame({"copy": list(copies), "image": list(copies.values())})
            rows = names.join(table, "image").drop("image").rename({"copy": "image"})
            rows.write_csv(folder / "fixations.csv")
            command = "evaluate", folder, "--model", "uniform", "--ppd", 24, "--out", folder / "out"
            seconds, peak_mb = run_measured(sys.executable, "-m", "saccadia", *command)
        result = f"{peak_mb:,.0f} MB ({1e3 * seconds / count:,.0f} ms an image)"
        show(f"evaluate, four tables, {count:,} images", result, "target: flat, but for the table")


if __name__ == "__main__":
    osie = load_dataset(data_folder() / "osie").split("test")
    scanpath_speed(osie, osie.size(osie.images[0]))
    map_speed(osie, osie.size(osie.images[0]))
    evaluation_memory(data_folder() / "osie")
