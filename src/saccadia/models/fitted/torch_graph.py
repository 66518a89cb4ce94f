"""`Operations` in PyTorch."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.operations import LEAST_VARIANCE, RIDGE, Operations, Value
from saccadia.models.fitted.pytorch import check_device, torch

functional = torch.nn.functional


class TorchGraph(Operations):
    """A weight that does not exist yet is cut from an offered one, or drawn, when asked for."""

    def __init__(self, weights: dict[str, Value], device: torch.device) -> None:
        self.weights, self.device = weights, device
        self.noise: torch.Generator | None = None  # set while training
        self.offered: Mapping[str, Array] = {}

    def weight(self, name: str, shape: tuple[int, ...], gain: float = 1.0) -> Value:
        if name not in self.weights:
            drawn = torch.randn(shape, generator=self.noise, device=self.device)
            self.weights[name] = drawn * gain / shape[-1] ** 0.5
            if name in self.offered:
                cut = self.offered[name][tuple(map(slice, shape))]
                if cut.shape == shape:
                    self.weights[name].copy_(self.constant(cut))
        return self.weights[name]

    def constant(self, array: Any) -> Value:
        if not isinstance(array, np.ndarray):
            return array
        kind = torch.float32 if array.dtype.kind == "f" else None
        return torch.as_tensor(array, dtype=kind, device=self.device)

    def convolve(
        self,
        x: Value,
        kernel: Any,
        bias: Any = None,
        *,
        stride: int = 1,
        dilation: int = 1,
        pad: int = 0,
    ) -> Value:
        x = x.contiguous(memory_format=torch.channels_last)
        weights, groups = map(self.constant, (kernel, bias)), x.shape[1] // kernel.shape[1]
        return functional.conv2d(x, *weights, stride, pad, dilation, groups)  # type: ignore[call-overload]

    def blur(self, x: Value, taps: Sequence[int], *, stride: int = 1, pad: int = 0) -> Value:
        return super().blur(x, taps, pad=pad)[..., ::stride, ::stride]  # for a faster gradient

    def pad(self, x: Value, before: int, after: int) -> Value:
        return functional.pad(x, (before, after) * 2, mode="replicate")

    def shrink(self, x: Value, times: int) -> Value:
        return functional.avg_pool2d(x.detach(), times)

    def enlarge(self, x: Value, like: Value = None) -> Value:
        x = functional.interpolate(x.float(), scale_factor=2, mode="bilinear")
        return x if like is None else x[..., : like.shape[2], : like.shape[3]]

    def stretch(self, x: Value, like: Value) -> Value:
        return functional.interpolate(x, like.shape[2:], mode="bicubic")

    def coordinates(self, like: Value, least_side: float) -> tuple[Value, Value]:
        lines = ((2 * np.arange(n) + 1 - n) / max(n, least_side) for n in like.shape[:1:-1])
        x, y = (self.constant(grid)[None, None] for grid in np.meshgrid(*lines))
        return x, y

    def mean(self, x: Value) -> Value:
        return x.mean(dim=(2, 3), keepdim=True)

    def normalise(self, x: Value) -> Value:
        return torch.layer_norm(x.float().permute(0, 2, 3, 1), x.shape[1:2]).permute(0, 3, 1, 2)

    def mahalanobis(self, x: Value) -> Value:
        with torch.autocast(self.device.type, enabled=False):
            rows = x[0].flatten(1).float()
            covariance = rows @ rows.T / rows.shape[1]
            ridge = RIDGE * (covariance.trace() + LEAST_VARIANCE)
            whitened = torch.linalg.solve(
                covariance + ridge * self.constant(np.eye(len(rows))), rows
            )
            return (whitened * rows).mean(dim=0).reshape(1, 1, *x.shape[2:])

    def apply(self, function: str, x: Value) -> Value:
        return getattr(functional if function == "gelu" else torch, function)(x)

    def join(self, parts: Sequence[Value], axis: int = 1) -> Value:
        return torch.cat(list(parts), dim=axis)

    def dropout(self, x: Value, rate: float, *, channels: bool = False) -> Value:
        if self.noise is None:
            return x
        shape = (x.shape[1], *[1] * (x.ndim - 2)) if channels else x.shape  # channels come second
        return x * x.new_empty(shape).bernoulli_(1 - rate, generator=self.noise).div_(1 - rate)

    def as_tokens(self, x: Value) -> Value:
        return x.flatten(2).transpose(1, 2)

    def linear(self, x: Value, matrices: Sequence[Any], biases: Sequence[Any]) -> Value:
        return functional.linear(x, torch.cat(list(matrices)), torch.cat(list(biases)))

    def standardise(self, x: Value, epsilon: float, gain: Any, bias: Any) -> Value:
        return torch.layer_norm(x, x.shape[-1:], self.constant(gain), self.constant(bias), epsilon)

    def attend(self, x: Value, heads: int) -> Value:
        parts = x.reshape(1, x.shape[1], 3, heads, -1).permute(2, 0, 3, 1, 4)
        return functional.scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2)


def run_in_pytorch(
    network: Callable[..., Value], tensors: Mapping[str, Array], device: str
) -> Callable[[Array], Array]:
    """`network(ops, rgb, tensor)` as a function of an array, on a PyTorch device."""
    ops = TorchGraph({}, check_device(device))
    ops.weights |= {name: ops.constant(tensor) for name, tensor in tensors.items()}

    @torch.inference_mode()
    def run(rgb: Array) -> Array:
        seen: Array = network(ops, ops.constant(rgb), ops.weights.__getitem__).cpu().numpy()
        return seen

    return run
