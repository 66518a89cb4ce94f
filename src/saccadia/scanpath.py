"""A scanpath: one viewer's fixations on one image, in order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Size
from saccadia.errors import InputError

# Time from the end of one fixation to the start of the next, blinks and lost samples included.
GAP_MS = 60.0


@dataclass(frozen=True, init=False, eq=False)
class Scanpath:
    """Positions in image pixels, and durations that are NaN where unknown. Immutable.

    >>> path = Scanpath([10, 13, 13], [20, 24, 30], [200, 180, 250])
    >>> len(path[1:]), path.saccade_px.tolist(), path.onset_ms.tolist()
    (2, [5.0, 6.0], [0.0, 260.0, 500.0])
    """

    x: Array
    y: Array
    duration_ms: Array

    def __init__(self, x: ArrayLike, y: ArrayLike, duration_ms: ArrayLike | None = None) -> None:
        durations = np.full(np.shape(x), np.nan) if duration_ms is None else duration_ms
        for name, values in ("x", x), ("y", y), ("duration_ms", durations):
            array = np.array(values, dtype=np.float64)
            if array.ndim != 1 or array.shape != np.shape(x):
                raise InputError("x, y and duration_ms must be flat sequences of equal length")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if not (np.isfinite(self.x).all() and np.isfinite(self.y).all()):
            raise InputError("a scanpath's positions must be finite; leave missing fixations out")

    def __reduce__(self) -> tuple[type, tuple[Array, ...]]:
        return Scanpath, (self.x, self.y, self.duration_ms)  # so that a copy is immutable too

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: slice | Array) -> "Scanpath":
        """The fixations picked by a slice, a mask or an array of indices."""
        return Scanpath(self.x[which], self.y[which], self.duration_ms[which])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scanpath)
            and np.array_equal(self.xy, other.xy)
            and np.array_equal(self.duration_ms, other.duration_ms, equal_nan=True)
        )

    @property
    def xy(self) -> Array:
        """The positions as an (n, 2) array."""
        return np.column_stack([self.x, self.y])

    @property
    def has_durations(self) -> bool:
        """Whether every fixation has a duration."""
        return not np.isnan(self.duration_ms).any()

    @property
    def saccade_px(self) -> Array:
        """The length of each saccade."""
        lengths: Array = np.hypot(np.diff(self.x), np.diff(self.y))
        return lengths

    @property
    def onset_ms(self) -> Array:
        """When each fixation begins, allowing `GAP_MS` between fixations."""
        return np.concatenate([[0.0], np.cumsum(self.duration_ms + GAP_MS)])[:-1]

    def on_image(self, size: Size) -> Array:
        """A mask of the fixations that lie on an image of `size`."""
        return (self.x >= 0) & (self.x < size[0]) & (self.y >= 0) & (self.y < size[1])

    def _repr_png_(self) -> bytes:
        from saccadia.display.notebook import scanpath_png

        return scanpath_png(self)
