"""A scanpath: one viewer's fixations on one image, in order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from saccadia.arrays import Array, Size
from saccadia.errors import InputError
from saccadia.notebooks import render

# Time from the end of one fixation to the start of the next, blinks and lost samples included.
GAP_MS = 60.0


class Fixation(NamedTuple):
    """One fixation: its position in image pixels, and its duration or NaN."""

    x: float
    y: float
    duration_ms: float


@dataclass(frozen=True, init=False, eq=False)
class Scanpath:
    """One viewer's fixations in order. It is immutable.

    Args:
        x: Each fixation's pixels from the image's left edge.
        y: Its pixels from the top edge.
        duration_ms: Its milliseconds, which are NaN where they are unknown.
        onset_ms: When it began, in milliseconds from the image's onset, if that was recorded.

    >>> path = Scanpath([10, 13, 13], [20, 24, 30], [200, 180, 250])
    >>> len(path[1:]), path.saccade_px.tolist(), path.onset_ms.tolist()
    (2, [5.0, 6.0], [0.0, 260.0, 500.0])
    >>> path[-1], np.array(path).shape
    (Fixation(x=13.0, y=30.0, duration_ms=250.0), (3, 3))
    """

    x: Array
    y: Array
    duration_ms: Array
    _onset_ms: Array | None = field(default=None, repr=False)

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        duration_ms: ArrayLike | None = None,
        onset_ms: ArrayLike | None = None,
    ) -> None:
        durations = np.full(np.shape(x), np.nan) if duration_ms is None else duration_ms
        columns = {"x": x, "y": y, "duration_ms": durations}
        for name, values in (
            columns | ({} if onset_ms is None else {"_onset_ms": onset_ms})
        ).items():
            array = np.array(values, dtype=np.float64)
            if array.ndim != 1 or array.shape != np.shape(x):
                raise InputError(
                    "x, y, duration_ms and onset_ms must be flat sequences of equal length"
                )
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if not (np.isfinite(self.x).all() and np.isfinite(self.y).all()):
            raise InputError("a scanpath's positions must be finite; leave missing fixations out")

    def __reduce__(self) -> tuple[type, tuple[Array | None, ...]]:
        # So that a copy is immutable too.
        return Scanpath, (self.x, self.y, self.duration_ms, self._onset_ms)

    def __len__(self) -> int:
        return len(self.x)

    @overload
    def __getitem__(self, which: int) -> Fixation: ...

    @overload
    def __getitem__(self, which: slice | Array) -> "Scanpath": ...

    def __getitem__(self, which: int | slice | Array) -> "Fixation | Scanpath":
        """One fixation, or those picked by a slice, a mask or an array of indices."""
        values = self.x[which], self.y[which], self.duration_ms[which]
        if isinstance(which, int | np.integer):
            return Fixation(*map(float, values))
        return Scanpath(*values, None if self._onset_ms is None else self._onset_ms[which])

    def __iter__(self) -> Iterator[Fixation]:
        return map(Fixation, self.x.tolist(), self.y.tolist(), self.duration_ms.tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """A new (n, 3) array of x, y and duration."""
        return np.asarray(np.column_stack([self.x, self.y, self.duration_ms]), dtype)

    def __eq__(self, other: object) -> bool:
        """Whether positions and durations are the same, and onsets too if both have their own."""
        if not (isinstance(other, Scanpath) and np.array_equal(self, other, equal_nan=True)):
            return False
        both = self.has_onsets and other.has_onsets
        return not both or np.array_equal(self.onset_ms, other.onset_ms, equal_nan=True)

    @property
    def xy(self) -> Array:
        """The positions as an (n, 2) array."""
        return np.column_stack([self.x, self.y])

    @property
    def has_durations(self) -> bool:
        """Whether every fixation has a duration."""
        return not np.isnan(self.duration_ms).any()

    @property
    def has_onsets(self) -> bool:
        """Whether the onsets were given, and do not merely follow from the durations."""
        return self._onset_ms is not None

    @property
    def saccade_px(self) -> Array:
        """The length of each saccade."""
        lengths: Array = np.hypot(np.diff(self.x), np.diff(self.y))
        return lengths

    @property
    def onset_ms(self) -> Array:
        """When each fixation begins: as recorded, or else allowing `GAP_MS` between fixations."""
        if self._onset_ms is not None:
            return self._onset_ms
        return np.concatenate([[0.0], np.cumsum(self.duration_ms + GAP_MS)])[:-1]

    def on_image(self, size: Size) -> Array:
        """A mask of the fixations that lie on an image of `size`."""
        return (self.x >= 0) & (self.x < size[0]) & (self.y >= 0) & (self.y < size[1])

    def _repr_png_(self) -> bytes:
        png: bytes = render(self)
        return png


def cut_into_scanpaths(columns: Array, bounds: Sequence[int]) -> list[Scanpath]:
    """The scanpaths between neighbouring `bounds`, as views of rows of x, y, duration and onset.

    Nothing is checked or copied. Onsets that are absent, or start with NaN, count as not recorded.
    """
    shared = columns.view()
    shared.flags.writeable = False
    x, y, duration_ms, *onset_ms = shared
    paths = []
    for start, stop in pairwise(bounds):
        path = object.__new__(Scanpath)
        values = path.__dict__
        values["x"], values["y"] = x[start:stop], y[start:stop]
        values["duration_ms"] = duration_ms[start:stop]
        if onset_ms and not math.isnan(onset_ms[0][start]):
            values["_onset_ms"] = onset_ms[0][start:stop]
        paths.append(path)
    return paths
