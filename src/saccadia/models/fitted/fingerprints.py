"""Recognising the images that a model learned from, whatever their names, sizes and encodings."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from saccadia.arrays import Array

_SIDE, _TOLERANCE = 10, 3  # a grey thumbnail's side, and by how many levels copies may differ


def fingerprint(picture: Image.Image) -> Array:
    """A tiny grey thumbnail, as a row of bytes."""
    return np.asarray(
        picture.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    ).ravel()


def gathered(parts: Iterable[Array | None]) -> Array:
    """Fingerprints, single or in rows, as rows without repeats."""
    return np.unique(np.vstack([part for part in parts if part is not None]), axis=0)


def is_among(known: Array, wanted: Array) -> bool:
    """Whether one of the `known` rows is the fingerprint of a copy of the `wanted` image."""
    return bool((np.abs(known - wanted.astype(np.int16)).max(axis=1) <= _TOLERANCE).any())
