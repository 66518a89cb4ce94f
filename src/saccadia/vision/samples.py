"""Arithmetic on the samples of a pyramid, for use inside kernels.

8-bit images are worked on as 16-bit fixed point, which is faster than floats and rounds by about a
tenth of a grey level. Every other image is worked on as floats.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

_FRACTION_BITS = 6
_HALF = np.float32(0.5)


def sample_type(pixel_type: np.dtype) -> np.dtype:
    """The dtype in which pixels of `pixel_type` are worked on."""
    if pixel_type == np.uint8:
        return np.dtype(np.int16)
    return np.promote_types(pixel_type, np.float32)


def _by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """In a kernel, a call runs the function that `choose` returns for the arguments' types."""
    overload(choose, strict=False)(choose)
    return choose


@_by_type
def load(pixel: Any) -> Any:
    """A pixel as a sample."""
    if pixel == types.uint8:
        return lambda pixel: np.int16(pixel << _FRACTION_BITS)
    if pixel == types.uint16:
        return lambda pixel: np.float32(pixel)
    return lambda pixel: pixel


@_by_type
def store(sample: Any, into: Any) -> Any:
    """A sample as the nearest pixel that the array `into` can hold."""
    if into.dtype == types.uint8:
        return lambda sample, into: np.int16(sample + 2**_FRACTION_BITS // 2) >> _FRACTION_BITS
    if into.dtype == types.uint16:
        return lambda sample, into: np.int32(sample + _HALF)
    return lambda sample, into: sample


@_by_type
def mean(a: Any, b: Any) -> Any:
    """The mean of two samples, which is exact if they are equal."""
    if a == types.int16:
        return lambda a, b: np.int16(np.int16(a + b) >> 1)
    return lambda a, b: _HALF * (a + b)


@_by_type
def lerp(a: Any, b: Any, share: Any) -> Any:
    """`a` moved a `share` of the way to `b`, which is exact if they are equal or the share is 0."""
    if a == types.int16:
        return lambda a, b, share: a + np.int32(share * np.float32(np.int16(b - a)))
    return lambda a, b, share: a + share * (b - a)
