"""Which images a fit trains and validates on."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.analysis.fitting.examples import Example
from saccadia.data import Dataset
from saccadia.errors import InputError
from saccadia.models.fitted import Architecture


@dataclass(frozen=True)
class Validation:
    """One data set's validation images."""

    name: str
    examples: list[Example]
    centre_bias_bits: float  # what the training images' centre bias gains over a uniform density

    @classmethod
    def of(cls, training: Dataset, held: Dataset, architecture: Architecture) -> "Validation":
        bias = CentreBias(training)
        bias.announce_if_thin()
        gains = []
        for image in held.images:
            size, (x, y) = held.size(image), scored_points(held.scanpaths(image).values()).T
            gains.append(bias.log2_density(x, y, size).mean() + np.log2(size[0] * size[1]))
        examples = [Example(held, image, architecture) for image in held.images]
        return cls(held.name, examples, float(np.mean(gains)))


def training_and_validation(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """The set's own splits, or a tenth of its training images held out. `test` is never used.

    Images on which nobody made a saccade teach nothing, and are left out.
    """
    if dataset.splits and "train" not in dataset.splits:
        raise InputError(
            f"{dataset.name} has only the splits {', '.join(dataset.splits)}; "
            "mark some images as train in its split table"
        )
    training = _with_saccades(dataset.split("train") if dataset.splits else dataset)
    if not training:
        raise InputError(f"{dataset.name} has no scanpath of two or more fixations to train on")
    for name in "validation", "valid", "val":
        if name in dataset.splits:
            return dataset.select(training), dataset.select(_with_saccades(dataset.split(name)))
    shuffled = sorted(training, key=lambda image: crc32(image.encode()))
    held = (len(shuffled) + 8) // 10
    return dataset.select(shuffled[held:]), dataset.select(shuffled[:held])


def _with_saccades(dataset: Dataset) -> list[str]:
    return [
        image
        for image in dataset.images
        if any(len(path) > 1 for path in dataset.scanpaths(image).values())
    ]
