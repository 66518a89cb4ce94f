"""MobileNetV4-small (Qin et al. 2024), with its last three halvings blurred to alias less.

Blurring the earlier ones as well would spoil the pretrained features.
"""

from collections.abc import Mapping

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.operations import Operations, Value

PRETRAINED = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
REVISION = "331fb803779522b685cf942e15f914fb6741c1eb"
PREFIX = "mobilenet."

# Each block's first and middle filter side (0 for none), and its inner and outer width.
_AT_SIXTEENTH = [(5, 5, 192, 96), *[(0, 3, 192, 96)] * 4, (3, 0, 384, 96)]
_AT_THIRTY_SECOND = [
    (3, 3, 576, 128),
    (5, 5, 512, 128),
    (0, 5, 512, 128),
    (0, 5, 384, 128),
    *[(0, 3, 512, 128)] * 2,
]


def feature_maps(ops: Operations, rgb: Value) -> tuple[Value, Value, Value, Value]:
    """Maps at 1/2, 1/8, 1/16 and 1/32 of the picture's size, scaled to values near 1."""

    def layer(
        name: str, x: Value, width: int, side: int, stride: int = 1, pad: int | None = None
    ) -> Value:
        name, pad = PREFIX + name, side // 2 if pad is None else pad
        kernel = ops.weight(name, (width, 1 if ".dw_" in name else x.shape[1], side, side))
        scale, bias = (ops.weight(f"{name}.{part}", (width,)) for part in ("scale", "bias"))
        x = ops.convolve(x, kernel * scale[:, None, None, None], bias, stride=stride, pad=pad)
        return x if name.endswith(("dw_start", "pw_proj")) else ops.apply("relu", x)

    def stage(number: int, x: Value, blocks: list[tuple[int, int, int, int]]) -> Value:
        for index, (first, middle, inner, outer) in enumerate(blocks):
            at = f"blocks.{number}.{index}"
            y = layer(f"{at}.dw_start", x, x.shape[1], first) if first else x
            y = layer(f"{at}.pw_exp", y, inner, 1)
            y = layer(f"{at}.dw_mid", y, inner, middle) if middle else y
            y = y if index else ops.blur(y, (1, 3, 3, 1), stride=2, pad=1)
            y = layer(f"{at}.pw_proj", y, outer, 1)
            x = x + y if index else y
        return x

    half = layer("stem", rgb, 32, 3, stride=2)
    x = layer("blocks.0.1", layer("blocks.0.0", half, 32, 3, stride=2), 32, 1)
    x = layer("blocks.1.0", ops.pad(x, 0, 2), 96, 3, pad=0)  # this centres what follows
    eighth = layer("blocks.1.1", ops.blur(x, (1, 2, 1), stride=2, pad=1), 64, 1)
    sixteenth = stage(2, eighth, _AT_SIXTEENTH)
    x = stage(3, ops.pad(sixteenth, 0, 1), _AT_THIRTY_SECOND)  # so that an odd side rounds up
    return half, eighth, sixteenth * 0.07, layer("blocks.4.0", x, 960, 1) * 2.0


def from_published(published: Mapping[str, Array]) -> dict[str, Array]:
    """The published weights under our names, with each batch normalisation as a scale and bias."""
    tensors = {}
    for key, kernel in published.items():
        if not key.endswith((".conv.weight", "conv_stem.weight")):
            continue
        name = "stem" if "stem" in key else key.removesuffix(".conv.weight")
        norm = "bn1" if "stem" in key else f"{name}.bn" if "w_" in name else f"{name}.bn1"
        scale = published[f"{norm}.weight"] / np.sqrt(published[f"{norm}.running_var"] + 1e-5)
        bias = published[f"{norm}.bias"] - scale * published[f"{norm}.running_mean"]
        # Kernels of unit length make one learning rate suit every layer.
        length = np.sqrt((kernel**2).sum(axis=(1, 2, 3), keepdims=True)) + 1e-8
        tensors[PREFIX + name] = kernel / length
        tensors[f"{PREFIX}{name}.scale"] = scale * length.ravel()
        tensors[f"{PREFIX}{name}.bias"] = bias
    return tensors
