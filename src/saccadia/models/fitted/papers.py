"""See, as `classic` does: through the papers' features and a small network on them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from saccadia.arrays import Array
from saccadia.models.fitted.layers import Layers, Shape, Tensor
from saccadia.models.fitted.scene import SPLIT, SPOT_MAPS, Scene, pool, scene_from
from saccadia.vision.contrast import local_contrast, luminance
from saccadia.vision.entropy_rate import site_entropy_rate
from saccadia.vision.sparse_filters import load_filters, responses

PATCH_PX = 8  # a sparse filter's side; a cell is 2×2 such patches
RANGE = 7.9  # features are clipped to ±RANGE

_shipped_filters = cache(load_filters)


class Features(NamedTuple):
    """Arrays of (rows, columns, channels), about 1 in size."""

    detail: Array  # 2×2 per cell: sparse responses, colours, and last the contrast
    coarse: Array  # per cell: sparse responses at half scale, and last two entropy rates


def extract(picture: Image.Image) -> Features:
    """The papers' features of a picture that has 2×2 patches per cell."""
    shape = rows, columns = picture.height // (2 * PATCH_PX), picture.width // (2 * PATCH_PX)
    full, half = np.asarray(picture), np.asarray(picture.reduce(2))
    fine = _sparse_responses(full, (2 * rows, 2 * columns))
    broad = _sparse_responses(half, shape)
    pooled = (fine[::2, ::2] + fine[1::2, ::2] + fine[::2, 1::2] + fine[1::2, 1::2]) / 4
    colours = half.reshape(2 * rows, PATCH_PX // 2, 2 * columns, -1).swapaxes(1, 2)
    contrast = local_contrast(luminance(full), (2 * rows, 2 * columns), radius_px=PATCH_PX)
    detail = [
        np.log(fine + 0.05) + 0.7,
        colours.reshape(2 * rows, 2 * columns, -1) / np.float32(32) - 4,
        np.log(contrast[..., None] + 0.01) + 2,
    ]
    coarse = [np.log(broad + 0.05) + 0.7, _log_entropy_rate(pooled), _log_entropy_rate(broad)]
    joined = [np.concatenate(parts, axis=-1, dtype=np.float32) for parts in (detail, coarse)]
    return Features(*(np.clip(values, -RANGE, RANGE, out=values) for values in joined))


def encode(net: Layers, features: Features, tokens: Tensor, handedness: float) -> Scene:
    """`tokens` is a backbone's share of each cell, or None."""
    xp, plan = net.xp, net.architecture
    shape = rows, columns = features.coarse.shape[:2]
    detail, coarse = (net.constant(x.reshape(-1, x.shape[2])) for x in features)
    detail = detail[:, :-1] if "contrast" in plan.without else detail
    coarse = coarse[:, :-2] if "entropy_rate" in plan.without else coarse

    detail = net.dense("detail", detail, plan.detail_width)
    for block in range(plan.detail_blocks):
        detail = detail + _block(net, f"detail.{block}", detail, (2 * rows, 2 * columns), 1)
    detail = net.normalise(detail).reshape(rows, 2, columns, -1).swapaxes(1, 2)
    detail = detail.reshape(rows * columns, -1)

    inputs = xp.concat([detail, coarse, net.constant(_places(shape, handedness))], axis=-1)
    x = net.dense("cells", inputs, plan.width)
    if tokens is not None:
        x = x + tokens
    for block, dilation in enumerate(plan.dilations):
        x = x + _block(net, f"cells.{block}", x, shape, dilation)
        if block == len(plan.dilations) // 2:
            x = x + net.dense("whole", pool(net, "whole.pool", net.normalise(x)), plan.width, 0.1)
    x = net.dropout(net.normalise(x), 0.1, channels=True)

    spots = net.dense("spots", xp.concat([x, detail], axis=-1), SPOT_MAPS * SPLIT**2, 0.1)
    return scene_from(net, shape, x, spots.reshape(-1, SPOT_MAPS, SPLIT**2))


def _block(net: Layers, name: str, x: Tensor, shape: Shape, dilation: int) -> Tensor:
    seen = net.relu(net.convolve(name, net.normalise(x), shape, dilation))
    return net.dense(f"{name}.out", net.dropout(seen, 0.2, channels=True), x.shape[-1], 0.3)


def _places(shape: Shape, handedness: float) -> Array:
    """(cells, channels): where each cell lies, as fractions of the image."""
    y, x = np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in shape), indexing="ij")
    x = x * handedness
    middle = np.exp(-8 * (x**2 + y**2))
    places = [x, y, x * y, x**2, y**2, x**16, y**16, middle, middle**4, np.full_like(x, handedness)]
    return 3 * np.stack(places, axis=-1, dtype=np.float32).reshape(x.size, -1)


def _sparse_responses(rgb: Array, shape: tuple[int, int]) -> Array:
    maps = responses(rgb / np.float32(255), _shipped_filters(), shape, stride_px=PATCH_PX)
    return maps.transpose(1, 2, 0)


def _log_entropy_rate(maps: Array) -> Array:
    """Wang's Eq. 2 relative to its mean, which keeps the lattice's size out of it."""
    rate = site_entropy_rate(maps.transpose(2, 0, 1)) + 1e-6
    logs: Array = 3 * np.log(rate / rate.mean() + 0.01)
    return logs[..., None]
