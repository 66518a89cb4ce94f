"""The few operations that the network is written in.

These run in NumPy, for inference. Fitting swaps in PyTorch's, and the same network code runs.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from saccadia.arrays import Array
from saccadia.models.fitted.perceptron import perceptron
from saccadia.models.fitted.weights import Architecture

Tensor: TypeAlias = Any  # a NumPy array or a PyTorch tensor
Shape: TypeAlias = tuple[int, int]  # (rows, columns)


class Layers:
    """Named weights, and operations on arrays whose last axis is channels."""

    xp: Any = np

    def __init__(self, architecture: Architecture, tensors: Mapping[str, Tensor]) -> None:
        self.architecture = architecture
        self.tensors = tensors

    def weight(self, name: str, shape: tuple[int, ...], gain: float = 1.0) -> Tensor:
        """A weight. Its shape and gain say how a new network draws it."""
        return self.tensors[name]

    def constant(self, array: Array) -> Tensor:
        """An array that needs no gradient, as a tensor."""
        return array

    def dense(self, name: str, x: Tensor, width: int, gain: float = 1.0) -> Tensor:
        matrix = self.weight(name, (width, x.shape[-1]), gain)
        return self.affine(x, matrix, self.weight(f"{name}.bias", (width,), 0))

    def affine(self, x: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        y = x @ matrix.T
        y += bias
        return y

    def relu(self, x: Tensor) -> Tensor:
        """Overwrites `x`."""
        return np.maximum(x, np.zeros(x.shape[-1], x.dtype), out=x)  # a lone 0 is not vectorised

    def perceptron(
        self, inputs: Tensor, first: Tensor, context: Tensor, second: Tensor, mix: Tensor
    ) -> Tensor:
        """(steps, sites): `mix @ relu(second @ relu(first @ inputs + context))` at each step."""
        return perceptron(inputs, first, context, second, mix)

    def normalise(self, x: Tensor) -> Tensor:
        """Each row to mean 0 and variance 1."""
        x = x - x.mean(axis=-1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)
        return x

    def log_softmax(self, x: Tensor) -> Tensor:
        x = x - x.max(axis=-1, keepdims=True)
        x -= np.log(np.exp(x).sum(axis=-1, keepdims=True))
        return x

    def log_sum_exp(self, x: Tensor) -> Tensor:
        """Over the last axis, which goes."""
        return (x - self.log_softmax(x))[..., 0]

    def take(self, x: Tensor, rows: Tensor) -> Tensor:
        """`x[rows]`."""
        return x.take(rows, axis=0)

    def dropout(self, x: Tensor, rate: float, *, channels: bool = False) -> Tensor:
        """Noise that only fitting adds: drops single values, or whole `channels`."""
        return x

    def neighbours(self, shape: Shape, dilation: int = 1) -> Tensor:
        """(cells, 9): the flat indices of each cell's 3×3 neighbourhood, repeating the edges."""
        return _neighbours(shape, dilation)

    def convolve(self, name: str, x: Tensor, shape: Shape, dilation: int = 1) -> Tensor:
        """A 3×3 convolution of (cells, channels) values on a lattice of `shape`."""
        windows = self.take(x, self.neighbours(shape, dilation))
        return self.dense(name, windows.reshape(len(x), -1), x.shape[-1])


@lru_cache(maxsize=32)
def _neighbours(shape: Shape, dilation: int) -> Array:
    steps = dilation * np.arange(-1, 2)
    rows, columns = (np.clip(np.arange(n)[:, None] + steps, 0, n - 1) for n in shape)
    flat: Array = rows[:, None, :, None] * shape[1] + columns[None, :, None, :]
    return flat.reshape(-1, 9)
