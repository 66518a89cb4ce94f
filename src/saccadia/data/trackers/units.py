"""The units of a table's times."""

import re

import polars as pl

MS_PER_UNIT = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}

_MOST = {"s": 5, "ms": 20_000, "us": 20_000_000}  # that a typical fixation could last
_WORDS = {
    "ms": "ms|msec|millis|milliseconds",
    "s": "s|secs?|seconds",
    "us": "[uµμ]s|microseconds",
    "ns": "ns",
}


def stated_unit(title: str) -> str | None:
    """The unit at the end of a column's name.

    >>> stated_unit("Duration [μs]"), stated_unit("start_s"), stated_unit("durations")
    ('us', 's', None)
    """
    ends = (u for u, words in _WORDS.items() if re.search(rf"(?i)[\W_]({words})\W*$", title))
    return next(ends, None)


def likely_unit(lengths: pl.Series) -> str | None:
    """The unit in which these `lengths` of time are most like those of fixations."""
    typical = lengths.filter(lengths > 0).median()
    if not isinstance(typical, float):
        return None
    return next((unit for unit, most in _MOST.items() if typical < most), "ns")
