"""Many scanpaths end to end, the form in which kernels compare every pair."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import in_threads
from saccadia.errors import InputError
from saccadia.limits import MAX_COMPARED_FIXATIONS, MAX_PAIRS
from saccadia.scanpath import Scanpath

_STEPS_PER_THREAD = 500_000  # less work than this is not worth waking a thread for

# Values, and the n + 1 positions in them at which n sequences begin and end.
Sequences: TypeAlias = tuple[Array, Array]


class Packed:
    """Path i is fixations `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, paths: Scanpath | Iterable[Scanpath]) -> None:
        self._paths = [paths] if isinstance(paths, Scanpath) else list(paths)
        try:
            xs = [path.x for path in self._paths]
        except AttributeError:
            raise InputError("metrics compare Scanpath objects, as in Scanpath(x, y)") from None
        self.longest = max(map(len, xs), default=0)
        if self.longest > MAX_COMPARED_FIXATIONS:
            raise InputError(
                f"a compared scanpath may have at most {MAX_COMPARED_FIXATIONS:,} fixations"
            )
        self.bounds = np.array([0, *accumulate(map(len, xs))], np.int64)
        self.x, self.y = _joined(xs), _joined([path.y for path in self._paths])

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def duration_ms(self) -> Array:
        return _joined([path.duration_ms for path in self._paths])

    @cached_property
    def points(self) -> Sequences:
        """The positions, as (x, y) rows."""
        return np.column_stack([self.x, self.y]), self.bounds

    @cached_property
    def timed(self) -> Array:
        """Whether each path has all its durations."""
        missing = np.concatenate([[0], np.cumsum(np.isnan(self.duration_ms))])
        timed: Array = np.diff(missing[self.bounds]) == 0
        return timed


def _joined(arrays: list[Array]) -> Array:
    return np.concatenate(arrays) if arrays else np.empty(0)


def all_pairs(
    kernel: Callable[..., None],
    a: Sequences,
    b: Sequences,
    *options: object,
    values: tuple[int, ...] = (),
) -> Array:
    """(sequences in a, sequences in b, *values): what `kernel` writes for each pair, else NaN.

    It is called as `kernel(out, a_values, a_bounds, b_values, b_bounds, *options)`,
    on slices of a's sequences.
    """
    (a_values, a_bounds), (b_values, b_bounds) = a, b
    count = len(a_bounds) - 1
    if count * (len(b_bounds) - 1) > MAX_PAIRS:
        raise InputError(f"at most {MAX_PAIRS:,} pairs are compared at once; split the lists")
    out = np.empty((count, len(b_bounds) - 1, *values))
    out.fill(np.nan)

    def compare(first: int, last: int) -> None:
        kernel(out[first:last], a_values, a_bounds[first : last + 1], *b, *options)

    steps = len(a_values) * len(b_values)
    if steps < 2 * _STEPS_PER_THREAD:
        compare(0, count)
    else:
        in_threads(compare, count, at_least=count * _STEPS_PER_THREAD // steps + 1)
    return out
