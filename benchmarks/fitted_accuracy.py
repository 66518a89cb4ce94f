"""Information gain of `lite` or `deep` on each set, paired against the first release's weights.

It gives the same figures as `saccadia evaluate --tables likelihood`, but looks only inside the
cell that was fixated, and so takes a tenth of the time.
"""

import argparse
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from released import released_weights
from timing import data_folder, show

import saccadia as sc
from saccadia.analysis.bootstrap import interval
from saccadia.analysis.fitting.calibration import spread_evenly
from saccadia.analysis.fitting.choices import bits_over_uniform
from saccadia.analysis.fitting.splits import Validation
from saccadia.data import load_dataset
from saccadia.models.fitted import Setup
from saccadia.workflows.calibrate import calibrate

CALIBRATION_IMAGES = 30
SETS = "scene", "osie", "mit1003", "fiwi", "crowd", "figrim", "doves"


@cache
def blank_viewing(model, size, ppd):
    return model.view(np.full(size[::-1], 128, np.uint8), ppd)


def gains(model, dataset, split, *, blank=False):
    """(images, 2): bits over the centre bias of the next fixation, and of the heatmap alone."""
    scored = Validation.of(dataset, dataset.split(split), model.architecture)
    as_recorded, rows = Setup(duration_scale=model.stored.setup.duration_scale), []
    for example in scored.examples:
        if blank:
            viewing = blank_viewing(model, dataset.size(example.image), example.ppd)
        else:
            viewing = model.view(dataset.path(example.image), example.ppd)
        rows.append(bits_over_uniform(viewing.net, viewing.scene, example.choices(as_recorded)))
    return np.array(rows) - scored.centre_bias_bits[:, None]


def released_gains(name, dataset, split):
    """They never change, so they are kept beside the release."""
    weights = released_weights(name)
    kept = weights.with_name(f"{name}-{dataset.name}-{split}.npy")
    if not kept.exists():
        np.save(kept, gains(sc.load_model(weights), dataset, split))
    return np.load(kept)


def calibrated(model, dataset):
    study = dataset.select(spread_evenly(dataset.split("train").images, CALIBRATION_IMAGES))
    with tempfile.TemporaryDirectory() as folder:
        calibrate(model, study, file := Path(folder, "model"))
        yield sc.load_model(file)


def show_gains(job, new, old=None):
    for column, score in (1, "heatmap"), (0, "next fixation"):
        paired = "" if old is None else "{:+.3f} [{:+.3f}, {:+.3f}] on the release"
        show(
            f"{job}: {score}",
            "{:.3f} [{:.3f}, {:.3f}] bits".format(*interval(new[:, column])),
            paired and paired.format(*interval((new - old)[:, column])),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="lite, deep or a fitted file")
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--split", default="test")
    parser.add_argument("--forms", default="shipped,calibrated,blank")
    options = parser.parse_args()
    model, split = sc.load_model(options.model), options.split
    for name in options.sets:
        dataset = load_dataset(data_folder() / name)
        old = released_gains("deep" if model.name == "deep" else "lite", dataset, split)
        if "shipped" in options.forms:
            show_gains(f"{name}, as shipped", gains(model, dataset, split), old)
        if "calibrated" in options.forms and "train" in dataset.splits:
            for adapted in calibrated(model, dataset):
                show_gains(f"{name}, calibrated", gains(adapted, dataset, split), old)
        if "blank" in options.forms:
            show_gains(f"{name}, on a blank field", gains(model, dataset, split, blank=True))


if __name__ == "__main__":
    main()
