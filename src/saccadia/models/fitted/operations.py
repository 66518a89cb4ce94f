"""The operations that the image networks are written in.

`onnx_graph` turns them into a graph for ONNX Runtime, and `torch_graph` runs them in PyTorch, for
fitting or on a GPU. Maps are (1, channels, rows, columns), and tokens are (1, count, channels).
Values also take `+`, `-` and `*`, with one another or with a number or an array on their right.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from saccadia.arrays import Array

Value: TypeAlias = Any  # a node of a graph, or a PyTorch tensor

RIDGE, LEAST_VARIANCE = 2e-4, 0.05  # which keep `mahalanobis` from magnifying faint noise

# Of ImageNet's red, green and blue, from 0 to 255, which both pretrained networks expect.
COLOUR_MEAN = np.array([123.675, 116.28, 103.53], np.float32).reshape(1, 3, 1, 1)
COLOUR_SPREAD = np.array([58.395, 57.12, 57.375], np.float32).reshape(1, 3, 1, 1)


def standard_colours(picture: Array) -> Array:
    """(H, W, 3) bytes as the maps that a pretrained network takes."""
    maps = picture.transpose(2, 0, 1)[None].astype(np.float32, order="C")
    maps -= COLOUR_MEAN
    maps /= COLOUR_SPREAD
    return maps


class Operations(ABC):
    @abstractmethod
    def weight(self, name: str, shape: tuple[int, ...], gain: float = 1.0) -> Any:
        """A weight. Its shape and gain say how a new network draws it."""

    @abstractmethod
    def constant(self, array: Array) -> Value: ...

    @abstractmethod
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
        """`kernel` is (out, in, side, side), or (out, 1, side, side) to filter each map apart."""

    def blur(self, x: Value, taps: Sequence[int], *, stride: int = 1, pad: int = 0) -> Value:
        """Filter each map by the same weighted mean along both axes."""
        kernel = np.outer(taps, taps) / sum(taps) ** 2
        return self.convolve(x, np.tile(kernel, (x.shape[1], 1, 1, 1)), stride=stride, pad=pad)

    @abstractmethod
    def pad(self, x: Value, before: int, after: int) -> Value:
        """Repeat the edges of maps."""

    @abstractmethod
    def shrink(self, x: Value, times: int) -> Value:
        """The means of square blocks of each map. No gradient passes."""

    @abstractmethod
    def enlarge(self, x: Value, like: Value = None) -> Value:
        """Maps at twice the size, interpolated linearly, and cut to the size of `like`."""

    @abstractmethod
    def stretch(self, x: Value, like: Value) -> Value:
        """Maps at the size of `like`, interpolated by cubics."""

    @abstractmethod
    def coordinates(self, like: Value, least_side: float) -> tuple[Value, Value]:
        """Maps of x and y, from -1 to 1 over each side or over `least_side` cells if longer."""

    @abstractmethod
    def mean(self, x: Value) -> Value:
        """Each map's mean, as a map of one cell."""

    @abstractmethod
    def normalise(self, x: Value) -> Value:
        """The channels of each cell to mean 0 and variance 1."""

    @abstractmethod
    def mahalanobis(self, x: Value) -> Value:
        """A map of squared distances from 0 per channel, in units of the maps' own covariance.

        `RIDGE` times the total variance, which counts `LEAST_VARIANCE` more, joins its diagonal.
        """

    @abstractmethod
    def apply(self, function: str, x: Value) -> Value:
        """`relu`, `gelu`, `log` or `tanh`, of each value."""

    @abstractmethod
    def join(self, parts: Sequence[Value], axis: int = 1) -> Value: ...

    def dropout(self, x: Value, rate: float, *, channels: bool = False) -> Value:
        """Noise that only fitting adds: drops single values, or whole `channels`."""
        return x

    @abstractmethod
    def as_tokens(self, x: Value) -> Value:
        """Maps as one token per cell, row by row."""

    @abstractmethod
    def linear(self, x: Value, matrices: Sequence[Any], biases: Sequence[Any]) -> Value:
        """Tokens times the transpose of each matrix, plus its bias, side by side."""

    @abstractmethod
    def standardise(self, x: Value, epsilon: float, gain: Array, bias: Array) -> Value:
        """Layer normalisation of tokens."""

    @abstractmethod
    def attend(self, x: Value, heads: int) -> Value:
        """Self-attention of tokens that hold their queries, keys and values side by side."""
