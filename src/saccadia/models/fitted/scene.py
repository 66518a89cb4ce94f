"""The per-image half of the network: from features to what every fixation draws on."""

from typing import NamedTuple

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.features import Features
from saccadia.models.fitted.layers import Layers, Shape, Tensor

SPLIT = 4  # a cell is SPLIT × SPLIT spots
_MAPS, _SPOT_MAPS, _EMBEDDING, _CONTENT = 12, 6, 24, 32


class Scene(NamedTuple):
    shape: Shape
    trunk: Tensor  # (cells, width): what all the rest derives from
    context: Tensor  # (hidden, cells): the image's share of the read-out's first layer
    maps: Tensor  # (maps, cells): priorities for the state to mix; the first is the static one
    spot_maps: Tensor  # (cells, maps, spots): the same within each cell
    embedding: Tensor  # (cells, channels), of unit length: close for things that are alike
    content: Tensor  # (cells, channels): what a fixation there takes in
    gist: Tensor  # (channels,): the image as a whole


def encode(net: Layers, features: Features, handedness: float = 1.0) -> Scene:
    """`handedness` is -1 for a mirrored training image, so that left and right stay distinct."""
    xp, plan = net.xp, net.architecture
    shape = rows, columns = features.coarse.shape[:2]
    detail, coarse, tokens = (x.reshape(x.shape[0] * x.shape[1], x.shape[2]) for x in features)
    detail = detail[:, :-1] if "contrast" in plan.without else detail
    coarse = coarse[:, :-2] if "entropy_rate" in plan.without else coarse

    detail = net.dense("detail", detail, plan.detail_width)
    for block in range(plan.detail_blocks):
        detail = detail + _block(net, f"detail.{block}", detail, (2 * rows, 2 * columns), 1)
    detail = net.normalise(detail).reshape(rows, 2, columns, -1).swapaxes(1, 2)
    detail = detail.reshape(rows * columns, -1)

    inputs = xp.concat([detail, coarse, net.constant(_places(shape, handedness))], axis=-1)
    x = net.dense("cells", inputs, plan.width)
    if plan.backbone:
        x = x + net.dense("tokens", net.dropout(tokens, 0.3, channels=True), plan.width)
    for block, dilation in enumerate(plan.dilations):
        x = x + _block(net, f"cells.{block}", x, shape, dilation)
        if block == len(plan.dilations) // 2:
            x = x + net.dense("whole", _pool(net, "whole.pool", net.normalise(x)), plan.width, 0.1)
    x = net.dropout(net.normalise(x), 0.1, channels=True)

    embedding = net.normalise(net.dense("embedding", x, _EMBEDDING)) / _EMBEDDING**0.5
    spots = net.dense("spots", xp.concat([x, detail], axis=-1), _SPOT_MAPS * SPLIT**2, 0.1)
    return Scene(
        shape,
        trunk=x,
        context=net.weight("context", (plan.hidden[0], plan.width), 0.5) @ x.T,
        maps=net.weight("maps", (_MAPS, plan.width), 0.5) @ x.T,
        spot_maps=spots.reshape(-1, _SPOT_MAPS, SPLIT**2),
        embedding=embedding,
        content=net.dense("content", x, _CONTENT),
        gist=net.dense("gist", _pool(net, "gist.pool", x), _CONTENT // 2),
    )


def _block(net: Layers, name: str, x: Tensor, shape: Shape, dilation: int) -> Tensor:
    seen = net.relu(net.convolve(name, net.normalise(x), shape, dilation))
    return net.dense(f"{name}.out", net.dropout(seen, 0.2, channels=True), x.shape[-1], 0.3)


def _pool(net: Layers, name: str, x: Tensor) -> Tensor:
    """Two weighted means of (cells, channels) values, side by side."""
    attention = net.xp.exp(net.log_softmax(net.weight(name, (2, x.shape[-1])) @ x.T))
    return (attention @ x).reshape(-1)


def _places(shape: Shape, handedness: float) -> Array:
    """(cells, channels): where each cell lies, as fractions of the image."""
    y, x = np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in shape), indexing="ij")
    x = x * handedness
    middle = np.exp(-8 * (x**2 + y**2))
    places = [x, y, x * y, x**2, y**2, x**16, y**16, middle, middle**4, np.full_like(x, handedness)]
    return 3 * np.stack(places, axis=-1, dtype=np.float32).reshape(x.size, -1)
