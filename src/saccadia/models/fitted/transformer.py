"""DINOv2 (Oquab et al. 2023) in `Operations`, for the weights that its authors publish."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.operations import Operations, Value


def layer_outputs(
    ops: Operations,
    rgb: Value,
    tensor: Callable[[str], Array],
    config: Mapping[str, Any],
    layers: Sequence[int],
) -> Value:
    """The tokens after each of `layers`, normalised, side by side. The first is the image's."""
    width, epsilon = config["hidden_size"], config["layer_norm_eps"]

    def pair(name: str) -> tuple[Array, Array]:
        return tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def scaled(x: Value, name: str, scale: str) -> Value:
        (matrix, bias), gains = pair(name), tensor(f"{scale}.lambda1")
        return ops.linear(x, [matrix * gains[:, None]], [bias * gains])

    projection = pair("embeddings.patch_embeddings.projection")
    patches = ops.convolve(rgb, *projection, stride=config["patch_size"])
    places = tensor("embeddings.position_embeddings")
    side = math.isqrt(places.shape[1] - 1)
    grid = ops.constant(places[0, 1:].T.reshape(1, width, side, side))
    whole = ops.constant(tensor("embeddings.cls_token") + places[:, :1])
    x = ops.join([whole, ops.as_tokens(patches + ops.stretch(grid, patches))])

    kept = []
    for number in range(max(layers)):
        at = f"encoder.layer.{number}"
        roles = (pair(f"{at}.attention.attention.{role}") for role in ("query", "key", "value"))
        y = ops.standardise(x, epsilon, *pair(f"{at}.norm1"))
        y = ops.linear(y, *zip(*roles, strict=True))
        y = ops.attend(y, config["num_attention_heads"])
        x = x + scaled(y, f"{at}.attention.output.dense", f"{at}.layer_scale1")
        y = ops.standardise(x, epsilon, *pair(f"{at}.norm2"))
        y = ops.apply("gelu", ops.linear(y, *zip(pair(f"{at}.mlp.fc1"))))
        x = x + scaled(y, f"{at}.mlp.fc2", f"{at}.layer_scale2")
        if number + 1 in layers:
            kept.append(ops.standardise(x, 1e-5, np.ones(width), np.zeros(width)))
    return ops.join(kept, axis=2)
