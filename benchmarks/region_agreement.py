"""How well each model agrees with people about regions, and how often its verdicts are right.

Sets each model's error on validation images, then measures on test images. Rewrites the figures
that reports use, and their tables in the guide. Give the names of models to measure only those;
by default all are measured.
"""

import json
import math
import sys
from itertools import combinations, product

import numpy as np
from guide import rewrite_table
from timing import data_folder

from saccadia.analysis.accuracy import FIGURES, STAND_IN
from saccadia.analysis.bootstrap import interval
from saccadia.analysis.comparison import compare
from saccadia.analysis.comparison.verdicts import NEGLIGIBLE, Side, judge
from saccadia.analysis.regions import Region, grid_regions
from saccadia.data import load_dataset, to_table
from saccadia.models import MODELS, load_model

GRID = (4, 4)
SPLITS = 100
CELLS = math.prod(GRID)  # and as many boxes are placed at random
BOX_SIDES = 0.08, 0.4  # as fractions of the image's: from a button to a hero picture
AIM = 0.9  # how often people must agree with a call
SURENESS = 1.645  # standard errors over images by which validation must clear the aim
GAPS = np.arange(10, 100) / 200
FEWEST_CALLS = 100
MEASURES = list(NEGLIGIBLE)
# Each set's folder, what it shows, its name and its seconds of viewing.
SETS = [("fiwi", "web pages", "FiWI", 5), ("osie", "photographs", "OSIE", 3)]


def shares(comparison):
    """(viewers, regions): each viewer's share of attention, as the report defines it."""
    (panel,) = comparison.panels
    looks = panel.looks
    inside = [region.contains(looks.x, looks.y) for region in panel.version.regions[:CELLS]]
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


def regions_of(size, seed):
    """The grid's cells, then as many random boxes."""
    rng = np.random.default_rng(seed)
    sides = np.exp(rng.uniform(*np.log(BOX_SIDES), (CELLS, 2))) * size
    boxes = np.c_[rng.random((CELLS, 2)) * (size - sides), sides].tolist()
    return grid_regions(size, *GRID) + [Region.box(f"{n}", *box) for n, box in enumerate(boxes)]


def viewed(dataset, **viewers):
    """A comparison for each image, with a seed of its own so that they share no sampling noise."""
    for seed, image in enumerate(dataset.images):
        regions = regions_of(dataset.size(image), seed)
        yield compare(dataset.path(image), regions, ppd=dataset.ppd, seed=seed, **viewers)


def recorded(dataset):
    """A comparison for each image, of the people who saw it."""
    table = to_table({image: dataset.scanpaths(image) for image in dataset.images})
    return viewed(dataset, people=table)


def pairs(model, people, measure, kind):
    """Each pair of cells (`kind` 0) or boxes (1): the model's two sides and people's difference.

    A region that nobody looked at has no first look, so its pairs have none to compare.
    """
    (ours,), (theirs,) = model.estimates.values(), people.estimates.values()
    scale = model.scales(model.panels[0])[measure]
    keys = [key for key in ours if key[1] == measure][kind * CELLS :][:CELLS]
    for a, b in combinations(keys, 2):
        if not math.isnan(truth := theirs[a].value - theirs[b].value):
            yield Side(ours[a], scale, 0), Side(ours[b], scale, 0), truth


def calls_by_gap(rows):
    """For each of `GAPS`, how many pairs pass it, and how many of those people agree with."""
    roots = [[math.sqrt(s.estimate.value / s.scale) for s in sides] + [t] for *sides, t in rows]
    a, b, truth = np.reshape(roots, (-1, 3)).T
    called = np.abs(a - b) > GAPS[:, None]
    return called.sum(axis=1), (called & ((a - b) * truth > 0)).sum(axis=1)


def needed_gap(ours, theirs, measure):
    """The least gap past which people surely agree often enough, on cells and on boxes, or None.

    It takes no help from sampling intervals, so it holds for any number of simulated viewers.
    """
    is_enough = np.ones(len(GAPS), bool)
    for kind in 0, 1:
        by_image = [
            calls_by_gap(pairs(*two, measure, kind)) for two in zip(ours, theirs, strict=True)
        ]
        calls, agreed = np.moveaxis(by_image, 1, 0)
        total = np.maximum(calls.sum(axis=0), 1)
        rate = agreed.sum(axis=0) / total
        error = np.std(agreed - rate * calls, axis=0, ddof=1) * math.sqrt(len(calls)) / total
        is_enough &= (total >= FEWEST_CALLS) & (rate - SURENESS * error >= AIM)
    return float(GAPS[is_enough][0]) if is_enough.any() else None


def verdict_counts(ours, theirs, measure, gap):
    """Pairs, calls, calls that people agree with, and pairs whose range holds their difference.

    A tie among people is no agreement. Each pair is judged as in a report with one region,
    which is the quickest to call.
    """
    counts = dict.fromkeys(["pairs", "called", "agreed", "covered"], 0)
    for two, kind in product(zip(ours, theirs, strict=True), (0, 1)):
        for *sides, truth in pairs(*two, measure, kind):
            a, b = (side._replace(error=gap or math.inf) for side in sides)
            verdict, low, high = judge(measure, a, b, comparisons=len(MEASURES))
            sign = {"more": 1, "less": -1}.get(verdict, 0)
            counts["pairs"] += 1
            counts["called"] += abs(sign)
            counts["agreed"] += int(sign * truth > 0)
            counts["covered"] += int(low <= truth <= high)
    return counts


def measure(folder, kind, source, seconds, names, earlier):
    dataset = load_dataset(data_folder() / folder)
    splits = [dataset.split(name) for name in ("validation", "test")]
    advisers, judges = (list(recorded(split)) for split in splits)
    people = list(map(shares, judges))
    rng = np.random.default_rng(0)
    halves = summary([split_half(viewers, rng) for viewers in people])
    models = dict(earlier.get(source, {}))
    for name in names:
        model = load_model(name)
        validation, test = (list(viewed(split, model=model, seconds=seconds)) for split in splits)
        gaps = {each: needed_gap(validation, advisers, each) for each in MEASURES}
        verdicts = {each: verdict_counts(test, judges, each, gaps[each]) for each in MEASURES}
        figures = summary(list(map(agreement, map(shares, test), people)))
        models[name] = figures | {"gaps": gaps, "verdicts": verdicts}
        print(source, name, models[name], flush=True)
    return {
        "kind": kind,
        "source": source,
        "images": len(people),
        "viewers": int(np.median([len(viewers) for viewers in people])),
        "grid": GRID,
        "people": halves,
        "models": {name: models[name] for name in MODELS if name in models},
    }


def share_table(studies):
    def cells(figures, study):
        low, high = figures["interval"]
        correlation = f"{figures['correlation']:.2f} ({low:.2f} to {high:.2f})"
        top = f"{figures['top_hits']} of {study['images']}"
        return f"{correlation} | {figures['error_points']:.1f} | {top}"

    def ceiling(study):
        """What a perfect model would reach: the root of Spearman and Brown's reliability."""
        half = study["people"]["correlation"]
        return f"{np.sqrt(2 * half / (1 + half)):.2f} | |"

    rows = {"Shares": [f"{study['source']}: correlation | Error | Top region" for study in studies]}
    for name in studies[0]["models"]:
        rows[f"`{name}`"] = [cells(study["models"][name], study) for study in studies]
    rows["Half the people against the rest"] = [cells(study["people"], study) for study in studies]
    rows["Ceiling"] = [ceiling(study) for study in studies]
    return [[name, *row] for name, row in rows.items()]


def verdict_table(studies):
    def cells(figures, measure):
        pairs, called, agreed, covered = figures["verdicts"][measure].values()
        if not called:
            return "None | 0 | |"
        calls = f"{called:,} ({called / pairs:.0%})"
        return (
            f"{figures['gaps'][measure]} | {calls} | {agreed / called:.1%} | {covered / pairs:.0%}"
        )

    rows = [
        ["Verdicts", *(f"{study['source']}: gap | Called | Agreed | In range" for study in studies)]
    ]
    for name in studies[0]["models"]:
        for each in MEASURES if name == STAND_IN else ["share"]:
            figures = [study["models"][name] for study in studies]
            if all("verdicts" in one for one in figures):
                rows.append([f"`{name}`, {each}", *(cells(one, each) for one in figures)])
    return rows


if __name__ == "__main__":
    stored = json.loads(FIGURES.read_bytes()) if sys.argv[1:] else []
    earlier = {study["source"]: study["models"] for study in stored}
    studies = [measure(*each, sys.argv[1:] or MODELS, earlier) for each in SETS]
    FIGURES.write_text(json.dumps(studies, indent=1) + "\n", encoding="utf-8")
    rewrite_table(share_table(studies))
    rewrite_table(verdict_table(studies))
