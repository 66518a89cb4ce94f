"""How well each model's share of attention per region agrees with people's, on test images.

Rewrites the figures that reports quote, and their table in the guide. Give the names of models
to measure only those; by default all are measured.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from timing import data_folder

from saccadia.analysis.accuracy import FIGURES
from saccadia.analysis.bootstrap import interval
from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import grid_regions
from saccadia.data import load_dataset
from saccadia.models import MODELS, load_model

GUIDE = Path(__file__).parents[1] / "docs/guides/report.md"
GRID = (4, 4)
SPLITS = 100
# Each set's folder, what it shows, its name and its seconds of viewing.
SETS = [("fiwi", "web pages", "FiWI", 5), ("osie", "photographs", "OSIE", 3)]


def shares(comparison):
    """(viewers, regions): each viewer's share of attention, as the report defines it."""
    (panel,) = comparison.panels
    looks = panel.looks
    inside = [region.contains(looks.x, looks.y) for region in panel.version.regions]
    dwell = np.column_stack([looks.per_viewer(looks.length * mask) for mask in inside])
    return dwell / looks.per_viewer(looks.length)[:, None]


def agreement(ours, theirs):
    """Correlation, mean error in points, and whether the top region is the same."""
    ours, theirs = ours.mean(axis=0), theirs.mean(axis=0)
    error = 100 * np.abs(ours - theirs).mean()
    return np.corrcoef(ours, theirs)[0, 1], error, ours.argmax() == theirs.argmax()


def split_half(people, rng):
    halves = [np.array_split(rng.permutation(people), 2) for _ in range(SPLITS)]
    return np.mean([agreement(*pair) for pair in halves], axis=0)


def summary(per_image):
    correlation, error, top = np.transpose(per_image)
    mean, low, high = interval(correlation)
    return {
        "correlation": round(mean, 3),
        "interval": [round(low, 3), round(high, 3)],
        "error_points": round(float(error.mean()), 2),
        "top_hits": round(top.sum()),
    }


def measure(folder, kind, source, seconds, names, earlier):
    test = load_dataset(data_folder() / folder).split("test")

    def view(image, **viewers):
        regions = grid_regions(test.size(image), *GRID)
        return shares(compare(test.path(image), regions, ppd=test.ppd, **viewers))

    people = {image: view(image, people=data_folder() / folder) for image in test.images}
    rng = np.random.default_rng(0)
    halves = summary([split_half(viewers, rng) for viewers in people.values()])
    models = dict(earlier.get(source, {}))
    for name in names:
        options = {"model": load_model(name), "seconds": seconds}
        # A seed per image, or every image would share one pattern of sampling noise.
        ours = [view(image, seed=seed, **options) for seed, image in enumerate(people)]
        models[name] = summary(list(map(agreement, ours, people.values())))
        print(source, name, models[name], flush=True)
    return {
        "kind": kind,
        "source": source,
        "images": len(people),
        "viewers": int(np.median([len(viewers) for viewers in people.values()])),
        "grid": GRID,
        "people": halves,
        "models": {name: models[name] for name in MODELS if name in models},
    }


def table(studies):
    def cells(figures, study):
        low, high = figures["interval"]
        correlation = f"{figures['correlation']:.2f} ({low:.2f} to {high:.2f})"
        top = f"{figures['top_hits']} of {study['images']}"
        return f"{correlation} | {figures['error_points']:.1f} | {top}"

    def ceiling(study):
        """What a perfect model would reach: the root of Spearman and Brown's reliability."""
        half = study["people"]["correlation"]
        return f"{np.sqrt(2 * half / (1 + half)):.2f} | |"

    rows = {"": [f"{study['source']}: correlation | Error | Top region" for study in studies]}
    rows["---"] = ["--- | --- | ---"] * len(studies)
    for name in studies[0]["models"]:
        rows[f"`{name}`"] = [cells(study["models"][name], study) for study in studies]
    rows["Half the people against the rest"] = [cells(study["people"], study) for study in studies]
    rows["Ceiling"] = [ceiling(study) for study in studies]
    return "".join(f"| {name} | {' | '.join(row)} |\n" for name, row in rows.items())


if __name__ == "__main__":
    stored = json.loads(FIGURES.read_bytes()) if sys.argv[1:] else []
    earlier = {study["source"]: study["models"] for study in stored}
    studies = [measure(*each, sys.argv[1:] or MODELS, earlier) for each in SETS]
    FIGURES.write_text(json.dumps(studies, indent=1) + "\n", encoding="utf-8")
    guide = GUIDE.read_text(encoding="utf-8")
    old_table = r"(?m)^\|  \| FiWI.*\n(\|.*\n)*"
    GUIDE.write_text(re.sub(old_table, table(studies), guide), encoding="utf-8")
