"""What `evaluate` does not score in a fitted model: durations and fitted viewers.

Usage: python benchmarks/fitted_people.py MODEL [DATASET...]
"""

import sys

import numpy as np
from scipy import stats
from timing import data_folder, show

import saccadia as sc
from saccadia.analysis.bootstrap import interval
from saccadia.analysis.centre_bias import CentreBias
from saccadia.analysis.fitting.examples import Viewed
from saccadia.analysis.fitting.store import Store
from saccadia.analysis.fitting.viewers import fit_viewers
from saccadia.analysis.likelihood import each_fixations_scores
from saccadia.data import load_dataset
from saccadia.models.fitted.pytorch import check_device

IMAGES_PER_VIEWER = 80


def show_interval(job, values):
    show(job, "{:.3f} [{:.3f}, {:.3f}] bits".format(*interval(values)))


def fit_everyone(model, training):
    examples = [Viewed(training, i, model.architecture) for i in training.images]
    examples = examples[:: len(examples) // IMAGES_PER_VIEWER][:IMAGES_PER_VIEWER]
    subjects = sorted({name for e in examples for name in training.scanpaths(e.image)})
    return fit_viewers(model.stored, examples, subjects, Store({}), check_device("cpu"))


def log_normal(training):
    """One log-normal, fitted to this set's own training durations, the start's left out."""
    paths = [path for image in training.images for path in training.scanpaths(image).values()]
    logs = np.log(np.concatenate([path.duration_ms[training.includes_start :] for path in paths]))
    return stats.lognorm(np.nanstd(logs), scale=np.exp(np.nanmean(logs)))


def duration_gains(viewing, path, includes_start, baseline):
    viewing.reset()
    if not includes_start:
        viewing.fixate(*viewing.centre)
    for x, y, duration_ms in zip(path.x, path.y, path.duration_ms, strict=True):
        viewing.fixate(x, y, duration_ms)  # a fixation's own duration is no input to its density
        if len(viewing.history) > 1 and duration_ms > 0:
            gain = viewing.duration_log_density(duration_ms) - baseline.logpdf(duration_ms)
            yield gain / np.log(2)


def measure(model, dataset):
    training, test = dataset.split("train"), dataset.split("test")
    traits, baseline, bias = (
        fit_everyone(model, training),
        log_normal(training),
        CentreBias(dataset),
    )
    start = dataset.includes_start
    durations, positions, own_durations = [], [], []
    for image in test.images:
        viewing = model.view(test.path(image), test.ppd)
        where, how_long = ([], []), ([], [])
        for subject, path in test.scanpaths(image).items():
            for column, viewing.viewer in enumerate([None, traits[subject]]):
                scores = each_fixations_scores(viewing, [path], bias, includes_start=start)
                where[column].extend(scores.get("ig", ()))
                how_long[column].extend(duration_gains(viewing, path, start, baseline))
        durations.append(np.mean(how_long[0]))
        positions.append(np.mean(where[1]) - np.mean(where[0]))
        own_durations.append(np.mean(how_long[1]) - np.mean(how_long[0]))

    show_interval(f"{dataset.name}: durations, over a single log-normal", durations)
    show_interval(f"{dataset.name}: a fitted viewer's positions, over the population's", positions)
    show_interval(f"{dataset.name}: a fitted viewer's durations, likewise", own_durations)


if __name__ == "__main__":
    name, *sets = sys.argv[1:] or ["lite"]
    for folder in sets or ["osie", "mit1003", "fiwi"]:
        measure(sc.load_model(name), load_dataset(data_folder() / folder))
