"""Metrics between scanpaths: for one pair, or `pairwise` for many.

An undefined result is NaN, and comes with an `InputWarning` that counts such pairs.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.errors import InputError, InputWarning, check_choice
from saccadia.metrics import distances, saccade_vectors, strings
from saccadia.metrics.packed import Packed
from saccadia.metrics.saccade_vectors import Simplification
from saccadia.scanpath import Scanpath


class MultiMatch(NamedTuple):
    vector: float
    direction: float
    length: float
    position: float
    duration: float


class Recurrence(NamedTuple):
    rec: float
    det: float
    lam: float
    corm: float


@dataclass(frozen=True)
class _Metric:
    compare: Callable[..., Array]
    needs: str
    takes_size: bool = True


_METRICS = {
    "multimatch": _Metric(
        saccade_vectors.multimatch, "3 fixations in each path, and durations for its last value"
    ),
    "scanmatch": _Metric(strings.scanmatch, "a fixation, and every duration if durations count"),
    "string_edit": _Metric(strings.string_edit, "nothing"),
    "stde": _Metric(distances.stde, "a fixation in each path"),
    "time_delay": _Metric(distances.time_delay, "k fixations in each path", False),
    "sequence_score": _Metric(strings.sequence_score, "a fixation", False),
    "dtw": _Metric(distances.dtw, "a fixation in each path", False),
    "frechet": _Metric(distances.frechet, "a fixation in each path", False),
    "cross_recurrence": _Metric(
        distances.cross_recurrence, "a recurrence, and 2 fixations in each path for CORM", False
    ),
}


def pairwise(
    metric: str,
    a: Iterable[Scanpath],
    b: Iterable[Scanpath],
    *,
    size: Size | None = None,
    **options: Any,
) -> Array:
    """(len(a), len(b)): a metric for every pair, with the options of the function of that name.

    `multimatch` adds a last axis of 5, and `cross_recurrence` one of 4.

    >>> paths = [Scanpath([10, 90], [10, 10]), Scanpath([10, 50, 90], [10, 10, 10])]
    >>> pairwise("string_edit", paths, paths, size=(100, 100)).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    chosen = _METRICS[check_choice("metric", metric, _METRICS)]
    if chosen.takes_size:
        if size is None:
            raise InputError(f"{metric} needs the image's size=(width, height)")
        options["size"] = size
    return _counting_undefined(metric, chosen.compare(Packed(a), Packed(b), **options))


def multimatch(
    a: Scanpath, b: Scanpath, *, size: Size, simplify: Simplification | None = None
) -> MultiMatch:
    """MultiMatch's five similarities, each 1 for equal paths, as multimatch-gaze computes them."""
    return MultiMatch(*_one("multimatch", a, b, size=size, simplify=simplify))


def scanmatch(
    a: Scanpath,
    b: Scanpath,
    *,
    size: Size,
    grid: tuple[int, int] = (16, 12),
    threshold: float = 3.5,
    gap: float = 0.0,
    durations: bool = False,
    bin_ms: float = 50.0,
) -> float:
    """ScanMatch: the best alignment of the cells visited, from 0 to 1.

    Args:
        a, b: The scanpaths.
        size: The image's (width, height) in pixels.
        grid: The (columns, rows) of cells.
        threshold: Two cells score this, less their distance in cells.
        gap: The score of a gap in the alignment.
        durations: Whether a cell is repeated for as long as it was fixated.
        bin_ms: The milliseconds that one repeat stands for.
    """
    options = {"threshold": threshold, "gap": gap, "durations": durations, "bin_ms": bin_ms}
    return float(_one("scanmatch", a, b, size=size, grid=grid, **options))


def string_edit(a: Scanpath, b: Scanpath, *, size: Size, grid: tuple[int, int] = (5, 5)) -> int:
    """Levenshtein's distance between the cells that `a` and `b` visit.

    The `grid` of (columns, rows) spans an image whose `size` is (width, height) in pixels.
    """
    return int(_one("string_edit", a, b, size=size, grid=grid))


def stde(a: Scanpath, b: Scanpath, *, size: Size) -> float:
    """Scaled time-delay embedding: how near the windows of `a` come to those of `b`, up to 1."""
    return float(_one("stde", a, b, size=size))


def time_delay(
    a: Scanpath, b: Scanpath | Iterable[Scanpath], *, k: int = 2, summary: str = "mean"
) -> float:
    """Wang's Eq. 3 and 4, in pixels, from the windows of `k` fixations in `a` to all those in `b`.

    `summary` is `mean` for the mean minimal distance, or `hausdorff` for the largest.
    """
    model = Packed([a])
    least = distances.nearest_windows(distances.window_distances(model, Packed(b), k))
    summaries = distances.summarise_windows(least, model, summary)
    return float(_counting_undefined("time_delay", summaries[None])[0, 0])


def sequence_score(a: Scanpath, b: Scanpath, *, clusters: Array) -> float:
    """The longest common subsequence of `fixation_clusters` visited, over the longer length."""
    return float(_one("sequence_score", a, b, clusters=clusters))


def dtw(a: Scanpath, b: Scanpath) -> float:
    """Exact dynamic time warping, in pixels, not normalised."""
    return float(_one("dtw", a, b))


def frechet(a: Scanpath, b: Scanpath) -> float:
    """The discrete Fréchet distance, in pixels."""
    return float(_one("frechet", a, b))


def cross_recurrence(
    a: Scanpath, b: Scanpath, *, radius_px: float, min_line: int = 2
) -> Recurrence:
    """REC, DET, LAM and CORM between `a` and `b`, in percent.

    Fixations recur within `radius_px` pixels, and a line is a run of at least `min_line` of them.
    """
    return Recurrence(*_one("cross_recurrence", a, b, radius_px=radius_px, min_line=min_line))


def _one(metric: str, a: Scanpath, b: Scanpath, **options: Any) -> Any:
    return pairwise(metric, [a], [b], **options)[0, 0].tolist()


def _counting_undefined(metric: str, values: Array) -> Array:
    if np.count_nonzero(np.isnan(values)):
        undefined = np.isnan(values).any(axis=tuple(range(2, values.ndim)))
        count = f"{undefined.sum():,} of {undefined.size:,} pairs"
        message = f"{metric} gives NaN for {count}: it needs {_METRICS[metric].needs}"
        warnings.warn(message, InputWarning, stacklevel=3)
    return values
