"""Which images a fit trains and validates on."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.analysis.fitting.examples import Viewed
from saccadia.arrays import Array
from saccadia.data import Dataset
from saccadia.errors import InputError
from saccadia.models.fitted import Architecture


@dataclass(frozen=True)
class Validation:
    """One data set's validation images."""

    dataset: Dataset  # its training part
    examples: list[Viewed]
    centre_bias_bits: Array  # per image, the training images' centre bias over a uniform density

    @classmethod
    def of(cls, training: Dataset, held: Dataset, architecture: Architecture) -> "Validation":
        bias = CentreBias(training)
        bias.announce_if_thin()
        gains = []
        for image in held.images:
            size, paths = held.size(image), held.scanpaths(image).values()
            x, y = scored_points(paths).T
            logs = bias.without(image, paths, size).log2_density(x, y, size)
            gains.append(logs.mean() + np.log2(size[0] * size[1]))
        examples = [Viewed(held, image, architecture) for image in held.images]
        return cls(training, examples, np.array(gains))


def training_part(dataset: Dataset) -> Dataset:
    """The `train` split, or all of a set without splits, less the images with no saccade."""
    if dataset.splits and "train" not in dataset.splits:
        raise InputError(
            f"{dataset.name} has only the splits {', '.join(dataset.splits)}; "
            "mark some images as train in its split table"
        )
    training = _with_saccades(dataset.split("train") if dataset.splits else dataset)
    if not training:
        raise InputError(f"{dataset.name} has no scanpath of two or more fixations to train on")
    return dataset.select(training)


def training_and_validation(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """The set's own splits, or a tenth of its training images held out. `test` is never used."""
    training = training_part(dataset).images
    if "validation" in dataset.splits:
        return dataset.select(training), dataset.select(_with_saccades(dataset.split("validation")))
    shuffled = sorted(training, key=lambda image: crc32(image.encode()))
    held = (len(shuffled) + 8) // 10
    return dataset.select(shuffled[held:]), dataset.select(shuffled[:held])


def _with_saccades(dataset: Dataset) -> list[str]:
    return [
        image
        for image in dataset.images
        if any(len(path) > 1 for path in dataset.scanpaths(image).values())
    ]
