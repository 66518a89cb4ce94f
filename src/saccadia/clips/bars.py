"""Finding the black bars of a letterboxed clip."""

from collections.abc import Iterable

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.clips import Box

_BLACK = 12  # of 255; compression leaves bars a little lighter than 0
_STRAY_SHARE = 0.01  # of a bar's line may be lighter still
_EDGE_SHARE = 0.5  # of the picture's outermost lines must be lit at some time
_NARROWEST_BAR, _NARROWEST_PICTURE = 0.01, 0.25  # of the side


def picture_box(greys: Iterable[Array], size: Size) -> Box:
    """The part of a frame of `size` within bars that are black in all of the sample `greys`.

    Bars come in pairs of one width, and meet a straight edge. A dark scene or a title on black
    has no such edge. Samples are drawn only while there may be bars.
    """
    lit = np.zeros(size[::-1], bool)
    for grey in greys:
        lit |= grey > _BLACK
        left, top = _bar(lit.T), _bar(lit)
        if not (left or top):
            return 0, 0, *size
    if not lit.any():
        return 0, 0, *size
    inner = lit[top : size[1] - top, left : size[0] - left]
    left, top = left * _has_edges(inner.T, size[0]), top * _has_edges(inner, size[1])
    return left, top, size[0] - 2 * left, size[1] - 2 * top


def _bar(lit: Array) -> int:
    """How many rows are black at both the top and the bottom."""
    rows = np.flatnonzero(lit.mean(axis=1) > _STRAY_SHARE)
    depth = int(min(rows[0], len(lit) - 1 - rows[-1])) if len(rows) else len(lit) // 2
    return depth if depth >= _NARROWEST_BAR * len(lit) else 0


def _has_edges(inner: Array, side: int) -> bool:
    if not inner.size or len(inner) < _NARROWEST_PICTURE * side:
        return False
    depth = max(3, side // 100)
    return bool(inner[:depth].any(0).mean() + inner[-depth:].any(0).mean() > 2 * _EDGE_SHARE)
