"""When fixations began, and windows of time within a trial."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import polars as pl

from saccadia.arrays import Array
from saccadia.data.runs import spread
from saccadia.data.table import VALUES, conformed, trial_starts
from saccadia.errors import InputError, check_number
from saccadia.scanpath import GAP_MS

TrialTimeLike: TypeAlias = float | str | None

_NUMBER = r"\d+(?:\.\d*)?"
_log = logging.getLogger(__name__)


def onsets_of(table: pl.DataFrame, starts: Array) -> Array:
    """When each row of an ordered table began, in ms from the image's onset; NaN if unknowable.

    Where no onset is recorded, it is the end of the row above and `GAP_MS`, whatever became of
    that fixation. The median stands in for an unknown duration.
    """
    onset = table.get_column("onset_ms", default=None)
    if onset is not None and not onset.has_nulls():
        return np.asarray(onset)
    duration = table["duration_ms"].to_numpy()
    known = duration > 0
    if not known.any():
        return np.full(len(table), np.nan) if onset is None else np.asarray(onset)
    typical = 0 if known.all() else np.median(duration[known])
    steps = np.where(known, duration, typical) + GAP_MS
    elapsed = np.cumsum(steps) - steps
    anchors, times = starts, np.zeros(len(starts))
    if onset is not None:
        anchors = np.union1d(starts, onset.is_not_null().arg_true().to_numpy())
        times = onset.gather(anchors).fill_null(0).to_numpy()
    # Rounded, so that a trial's clock does not depend on the size of the sum above it.
    onsets: Array = (elapsed - spread(elapsed[anchors] - times, anchors, len(table))).round(3)
    return onsets


@dataclass(frozen=True)
class TrialTime:
    """A time in each trial: `after_ms` from a message, or else from the image's onset.

    In a table, a message is a column that holds its time.

    >>> TrialTime.of("start", "Target_display+200"), TrialTime.of("end", "1500")
    (TrialTime(message='Target_display', after_ms=200.0), TrialTime(message=None, after_ms=1500.0))
    """

    message: str | None
    after_ms: float

    @classmethod
    def of(cls, name: str, value: float | str) -> Self:
        if not isinstance(value, str):
            return cls(None, check_number(name, value))
        if time := re.fullmatch(rf"\s*([+-]?{_NUMBER})\s*(ms|s)?\s*", value):
            return cls(None, float(time[1]) * (1000 if time[2] == "s" else 1))
        shifted = re.fullmatch(rf"(.+?)\s*([+-])\s*({_NUMBER})\s*", value)
        return cls(shifted[1], float(shifted[2] + shifted[3])) if shifted else cls(value.strip(), 0)

    def zeros(self, table: pl.DataFrame, starts: Array) -> Array:
        """When the message came in each trial; NaN if it never did."""
        if self.message is None:
            return np.zeros(len(starts))
        times = table.get_column(self.message, default=None)
        if times is None or not times.dtype.is_numeric():
            raise InputError(
                f"the table has no column of times named {self.message!r}; for a tracker's "
                f"message, convert the export with `keep={self.message!r}`"
            )
        found: Array = np.fmin.reduceat(times.cast(pl.Float64).to_numpy(), starts)
        return found


@dataclass(frozen=True)
class Window:
    """The part of each trial that is analysed. A message at its start becomes time zero."""

    start: TrialTime
    end: TrialTime | None

    @classmethod
    def of(cls, start: TrialTimeLike, end: TrialTimeLike) -> Self:
        """The window from `start` to `end`: each a time in ms, or a message and any `+ms`."""
        first = TrialTime.of("start", 0 if start is None else start)
        last = None if end is None else TrialTime.of("end", end)
        if last and last.message in (first.message, None) and last.after_ms <= first.after_ms:
            raise InputError(f"the window's end ({end}) must come after its start ({start or 0})")
        return cls(first, last)

    @property
    def messages(self) -> list[str]:
        return [moment.message for moment in (self.start, self.end) if moment and moment.message]

    def of_trials(self, table: pl.DataFrame, starts: Array, onset: Array) -> tuple[Array, Array]:
        """Each trial's time zero, NaN if its message never came, and the window's end from there.

        A plain time counts from that zero. A trial that lacks the end's message runs to its end.
        """
        if np.isnan(onset).all():
            raise InputError("a window needs onsets or durations, and the table has neither")
        zero = self.start.zeros(table, starts)
        if lacking := int(np.isnan(zero).sum()):
            if lacking == len(starts):
                raise InputError(f"no trial has the message {self.start.message!r}")
            _log.warning("Left out: trials without %r (%d).", self.start.message, lacking)
        if self.end is None:
            return zero, np.full(len(starts), np.inf)
        end = self.end.zeros(table, starts) - (zero if self.end.message else 0)
        if lacking := int((np.isnan(end) & ~np.isnan(zero)).sum()):
            _log.warning("Trials without %r (%d) run to their end.", self.end.message, lacking)
        return zero, np.where(np.isnan(end), np.inf, end + self.end.after_ms)


def clipped(onset: Array, duration: Array, start: float, end: Array) -> tuple[Array, Array, Array]:
    """Which fixations overlap the time from `start` to `end`, and the part of each that does."""
    begins, ends = np.maximum(onset, start), onset + duration
    overlaps = (begins < end) & ((onset >= start) | (ends > start))
    is_cut = (onset < start) | (ends > end)
    return overlaps, begins, np.where(is_cut, np.minimum(ends, end) - begins, duration)


def windowed(table: pl.DataFrame, window: Window, moments: Sequence[str] = ()) -> pl.DataFrame:
    """The part of an ordered table's fixations that lies in `window`, on the window's clock.

    The columns `moments` are times too. A trial with nothing left keeps a row that marks it.
    """
    starts = trial_starts(table)
    onset = onsets_of(table, starts)
    zero, end = (
        spread(each, starts, len(table)) for each in window.of_trials(table, starts, onset)
    )
    duration = table["duration_ms"].to_numpy()
    inside, onset, duration = clipped(onset - zero, duration, window.start.after_ms, end)
    inside &= table["index"].is_not_null().to_numpy()
    is_mark = np.zeros(len(table), bool)
    is_mark[starts] = ~np.logical_or.reduceat(inside, starts) & ~np.isnan(zero[starts])
    table = table.with_columns(
        *(pl.col(name) - pl.Series(zero) for name in {*moments, *window.messages}),
        onset_ms=pl.Series(onset.round(3), nan_to_null=True),
        duration_ms=pl.Series(duration.round(3), nan_to_null=True),
    )
    of_fixation = pl.when(~pl.Series(is_mark)).then(pl.col("index", *VALUES, "onset_ms"))
    return conformed(table.with_columns(of_fixation).filter(inside | is_mark))
