"""See, as `lite` and `deep` do: a convolutional network on the picture's pixels.

Every map is blurred before it is thinned and interpolated when it is enlarged, so that no place
in the lattice differs from another.
"""

from collections.abc import Mapping

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.layers import Layers, Tensor
from saccadia.models.fitted.mobilenet import PRETRAINED, feature_maps
from saccadia.models.fitted.operations import Operations, Value
from saccadia.models.fitted.scene import MAPS, SPOT_MAPS, Scene, by_cell, scene_from, with_heatmap
from saccadia.models.fitted.weights import Architecture

CREDIT = f"Tuned from {PRETRAINED}, by Ross Wightman, under the Apache License 2.0."
LEAST_SIDE_DEG = 13  # a smaller image lies in a field of this side, and has less centre bias
_DETAIL, _ODD_SETS, _ODD_FEATURES = 32, 3, 24


def maps(
    ops: Operations, plan: Architecture, rgb: Value, tokens: Value = None, handedness: float = 1.0
) -> tuple[Value, Value, Value]:
    """The trunk, on cells; and on spots, the heatmap's logits and the read-out's other maps.

    `tokens` is a backbone's share of the trunk. `handedness` is -1 for a mirrored training image,
    so that left and right stay distinct.
    """
    half, eighth, sixteenth, thirty_second = feature_maps(ops, rgb)
    detail = ops.apply("relu", _layer(ops, "fine", eighth, _DETAIL))
    early = ops.join([ops.blur(detail, (1, 3, 3, 1), stride=2, pad=1), sixteenth])
    x = _layer(ops, "early", early, plan.width, gain=0.3)
    x = x + ops.enlarge(_layer(ops, "late", thirty_second, plan.width, gain=0.3), like=x)
    x = x + _layer(ops, "places", _places(ops, plan, x, handedness), plan.width, gain=0.5)
    odd = _oddness(ops, half, early)
    x = x + _layer(ops, "odd", ops.apply("log", odd + 0.2), plan.width, gain=0.5)
    if tokens is not None:
        x = x + tokens
    for block, dilation in enumerate(plan.dilations):
        name, around = f"cells.{block}", ops.pad(ops.normalise(x), dilation, dilation)
        seen = ops.apply("relu", _layer(ops, name, around, plan.width, 3, dilation=dilation))
        seen = ops.dropout(seen, 0.1, channels=True)
        x = x + _layer(ops, f"{name}.out", seen, plan.width, gain=0.3)
        if block == 0:
            x = x + _layer(ops, "overall", ops.mean(ops.normalise(x)), plan.width, gain=0.1)
    trunk = ops.dropout(ops.normalise(x), 0.05, channels=True)

    y = ops.enlarge(_layer(ops, "guide", trunk, _DETAIL)) + _layer(ops, "edges", detail, _DETAIL)
    y = _layer(ops, "refine", ops.pad(ops.apply("relu", y), 1, 1), _DETAIL // 2, 3)
    y = ops.apply("relu", y)
    coarse = ops.convolve(trunk, ops.weight("maps", (MAPS, plan.width), 0.5)[:1, :, None, None])
    rare = ops.apply("tanh", odd * 0.125)  # the trunk says how much rarity counts at each cell
    rare = rare * rare * _layer(ops, "odd.worth", trunk, _ODD_SETS + 1, gain=0.0)
    coarse = coarse + ops.convolve(rare, np.full((1, _ODD_SETS + 1, 1, 1), 2.0))
    heat = _layer(ops, "heat", y, 1, gain=0.1) + ops.enlarge(coarse)
    others = _layer(ops, "spot_maps", y, SPOT_MAPS - 1, gain=0.1)
    return trunk, ops.enlarge(ops.blur(ops.pad(heat, 1, 1), (1, 2, 1))), ops.enlarge(others)


def encode(net: Layers, trunk: Tensor, heat: Tensor, others: Tensor) -> Scene:
    """The scene of what `maps` gives."""
    spots = by_cell(net.xp.concat([heat[0], others[0]]))
    cells = trunk[0].reshape(trunk.shape[1], -1).T
    return with_heatmap(net, scene_from(net, tuple(trunk.shape[2:]), cells, spots), spots[:, 0])


def with_heatmap_raised(tensors: Mapping[str, Array], power: float) -> dict[str, Array]:
    """The weights of a network whose heatmap is this one's to a `power`."""
    names = "heat", "heat.bias", "odd.worth", "odd.worth.bias"
    rows = np.array([power, *[1] * (MAPS - 1)], np.float32)[:, None]
    return {**tensors, **{n: power * tensors[n] for n in names}, "maps": rows * tensors["maps"]}


def _layer(
    ops: Operations,
    name: str,
    x: Value,
    width: int,
    side: int = 1,
    *,
    dilation: int = 1,
    gain: float = 1.0,
) -> Value:
    """A convolution without padding. Its weights are laid out as `Layers.convolve` has them."""
    matrix = ops.weight(name, (width, side * side * x.shape[1]), gain)
    kernel = matrix.reshape(width, side, side, -1).swapaxes(1, 3).swapaxes(2, 3)
    return ops.convolve(x, kernel, ops.weight(f"{name}.bias", (width,), 0), dilation=dilation)


def _oddness(ops: Operations, half: Value, early: Value) -> Value:
    """Each cell's distance from the image's usual one, by learned features and the stem's."""
    sets = [_layer(ops, f"odd.{number}", early, _ODD_FEATURES) for number in range(_ODD_SETS)]
    first = ops.blur(ops.shrink(half, 4), (1, 3, 3, 1), stride=2, pad=1)
    first = ops.blur(ops.pad(first, 1, 1), (1, 2, 1))
    *learned, plain = (ops.mahalanobis(each - ops.mean(each)) for each in [*sets, first])
    return ops.join([*learned, plain * 2.0])


def _places(ops: Operations, plan: Architecture, like: Value, handedness: float) -> Value:
    x, y = ops.coordinates(like, LEAST_SIDE_DEG / plan.cell_deg)
    middle = ops.apply("tanh", (x * x + y * y) * -3.0) + 1.0
    x = x * handedness
    return (
        ops.join([x, y, x * y, x * x, y * y, middle, middle * middle, x * 0.0 + handedness]) * 3.0
    )
