"""See: what the network is given of an image."""

from functools import cache
from typing import NamedTuple

import numpy as np

from saccadia.arrays import Array
from saccadia.images import Pixels, to_picture
from saccadia.lattice import Lattice
from saccadia.models.fitted.weights import Architecture
from saccadia.vision.contrast import local_contrast, luminance
from saccadia.vision.entropy_rate import site_entropy_rate
from saccadia.vision.sparse_filters import load_filters, responses

PATCH_PX = 8  # a sparse filter's side; a cell is 2×2 such patches
RANGE = 7.9  # features are clipped to ±RANGE, so that a cache can hold them in a byte each

_shipped_filters = cache(load_filters)


class Features(NamedTuple):
    """Arrays of (rows, columns, channels), about 1 in size."""

    detail: Array  # 2×2 per cell: sparse responses, colours, and last the contrast
    coarse: Array  # per cell: sparse responses at half scale, and last two entropy rates
    tokens: Array  # per cell: the backbone's output; no channels in `lite`


def extract(
    pixels: Pixels, lattice: Lattice, architecture: Architecture, device: str = "cpu"
) -> Features:
    """The papers' features on `lattice`, and the backbone's if the architecture has one."""
    rows, columns = lattice.shape
    picture = to_picture(pixels, (2 * PATCH_PX * columns, 2 * PATCH_PX * rows))
    full, half = np.asarray(picture), np.asarray(picture.reduce(2))
    fine = _sparse_responses(full, (2 * rows, 2 * columns))
    broad = _sparse_responses(half, lattice.shape)
    pooled = (fine[::2, ::2] + fine[1::2, ::2] + fine[::2, 1::2] + fine[1::2, 1::2]) / 4
    colours = half.reshape(2 * rows, PATCH_PX // 2, 2 * columns, -1).swapaxes(1, 2)
    contrast = local_contrast(luminance(full), (2 * rows, 2 * columns), radius_px=PATCH_PX)
    detail = [
        np.log(fine + 0.05) + 0.7,
        colours.reshape(2 * rows, 2 * columns, -1) / np.float32(32) - 4,
        np.log(contrast[..., None] + 0.01) + 2,
    ]
    coarse = [np.log(broad + 0.05) + 0.7, _log_entropy_rate(pooled), _log_entropy_rate(broad)]
    if architecture.backbone is None:
        tokens = np.empty((rows, columns, 0), np.float32)
    else:
        from saccadia.models.fitted.backbone import load_backbone

        backbone = load_backbone(architecture.backbone, architecture.backbone_layers, device)
        tokens = backbone.tokens(pixels, lattice.shape)
    joined = [np.concatenate(parts, axis=-1, dtype=np.float32) for parts in (detail, coarse)]
    return Features(*(np.clip(values, -RANGE, RANGE, out=values) for values in (*joined, tokens)))


def _sparse_responses(rgb: Array, shape: tuple[int, int]) -> Array:
    maps = responses(rgb / np.float32(255), _shipped_filters(), shape, stride_px=PATCH_PX)
    return maps.transpose(1, 2, 0)


def _log_entropy_rate(maps: Array) -> Array:
    """Wang's Eq. 2 relative to its mean, which keeps the lattice's size out of it."""
    rate = site_entropy_rate(maps.transpose(2, 0, 1)) + 1e-6
    logs: Array = 3 * np.log(rate / rate.mean() + 0.01)
    return logs[..., None]
