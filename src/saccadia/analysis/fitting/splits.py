"""Which images a fit trains and validates on."""

from zlib import crc32

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.data import Dataset
from saccadia.errors import InputError


def training_and_validation(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """The set's own splits, or a tenth of its training images held out. `test` is never used.

    Images on which nobody made a saccade teach nothing, and are left out.
    """
    if dataset.splits and "train" not in dataset.splits:
        raise InputError(f"{dataset.name} has no train split, only {', '.join(dataset.splits)}")
    training = _with_saccades(dataset.split("train") if dataset.splits else dataset)
    if not training:
        raise InputError(f"{dataset.name} has no scanpath of two or more fixations to train on")
    if "validation" in dataset.splits:
        return dataset.select(training), dataset.select(_with_saccades(dataset.split("validation")))
    shuffled = sorted(training, key=lambda image: crc32(image.encode()))
    held = (len(shuffled) + 8) // 10
    return dataset.select(shuffled[held:]), dataset.select(shuffled[:held])


def centre_bias_bits(training: Dataset, validation: Dataset) -> float:
    """What the training images' centre bias gains over a uniform density on the others."""
    bias = CentreBias(training)
    gains = []
    for image in validation.images:
        size, (x, y) = validation.size(image), scored_points(validation.scanpaths(image).values()).T
        gains.append(bias.log2_density(x, y, size).mean() + np.log2(size[0] * size[1]))
    return float(np.mean(gains))


def _with_saccades(dataset: Dataset) -> list[str]:
    return [
        image
        for image in dataset.images
        if any(len(path) > 1 for path in dataset.scanpaths(image).values())
    ]
