"""Where people look on average, from training images, and how well that alone predicts a share.

Rewrites the maps behind a region's baseline, and their table in the guide. No model is involved.
"""

import json

import numpy as np
from guide import rewrite_table
from region_agreement import SETS, recorded
from scipy.ndimage import gaussian_filter
from timing import data_folder

from saccadia.analysis.comparison.places import MAPS, baseline_share, usual_attention
from saccadia.data import load_dataset

SIDE = 16


def average_map(dataset):
    """Each viewer's share of time by cell, slightly blurred, in percent of an even share."""
    total = np.zeros((SIDE, SIDE))
    for image in dataset.images:
        width, height = dataset.size(image)
        for path in dataset.scanpaths(image).values():
            time, extent = np.nan_to_num(path.duration_ms), [(0, height), (0, width)]
            total += np.histogram2d(path.y, path.x, SIDE, extent, weights=time / time.sum())[0]
    return np.rint(100 * gaussian_filter(total, 0.6) / total.mean()).astype(int).tolist()


def errors(dataset, usual):
    """The baseline's mean error in percentage points, and that of a region's area alone."""
    rows = []
    for comparison in recorded(dataset):
        (version,), (estimates,) = comparison.versions, comparison.estimates.values()
        for region in version.regions:
            guesses = (baseline_share(region, version.layout, m) for m in (usual, np.ones((1, 1))))
            rows.append((estimates[region.name, "share"].value, *guesses))
    people, ours, area = 100 * np.transpose(rows)
    return [f"{np.abs(people - guess).mean():.1f}" for guess in (ours, area)]


if __name__ == "__main__":
    sets = {kind: load_dataset(data_folder() / folder) for folder, kind, *_ in SETS}
    maps = {kind: average_map(dataset.split("train")) for kind, dataset in sets.items()}
    MAPS.write_text(json.dumps(maps).replace("], ", "],\n") + "\n", encoding="utf-8")
    table = [["Baseline", "Mean error in points", "With size alone"]]
    for _, kind, source, _ in SETS:
        usual = usual_attention(on_screen=kind == "web pages")
        table.append([source, *errors(sets[kind].split("test"), usual)])
    rewrite_table(table)
