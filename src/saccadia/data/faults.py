"""The one rule for faulty fixations.

A fixation is left out when its position is missing, is the placeholder (0, 0), or is off the
image. One with a good position and no positive duration stays, with its duration unknown. What
remains of a trial is its scanpath, so if the first fixation goes, the next one becomes the first.
"""

import math
from collections.abc import Collection, Mapping
from enum import IntEnum

import numpy as np
import polars as pl

from saccadia.arrays import Array, Point
from saccadia.data.runs import run_starts, spread

EXCLUSIONS = {
    "unknown_image": "fixations on images that are not there",
    "missing_position": "fixations with no position",
    "placeholder": "fixations at the placeholder (0, 0)",
    "off_image": "fixations off the image",
    "empty_trials": "trials with no usable fixation",
    "images_without_fixations": "images with no usable fixation",
}
CHANGES = {
    "unknown_duration": "fixations with a missing, zero or negative duration",
    "lost_first_fixation": "scanpaths whose first fixation was left out",
}


class Fault(IntEnum):
    """Why a row is left out."""

    NONE = 0
    NO_FIXATION = 1  # the row only marks a trial
    UNKNOWN_IMAGE = 2
    MISSING_POSITION = 3
    PLACEHOLDER = 4
    OFF_IMAGE = 5


def faults_of(table: pl.DataFrame, sizes: Mapping[str, Point]) -> Array:
    """Each row's `Fault`."""
    starts = run_starts(table, ["image"])
    known = [sizes.get(image, (math.nan, math.nan)) for image in table["image"].gather(starts)]
    width, height = (spread(side, starts, len(table)) for side in np.reshape(known, (-1, 2)).T)
    x, y = table["x"].to_numpy(), table["y"].to_numpy()
    fault = np.full(len(table), Fault.OFF_IMAGE, np.int8)
    fault[(x >= 0) & (x < width) & (y >= 0) & (y < height)] = Fault.NONE
    fault[(x == 0) & (y == 0)] = Fault.PLACEHOLDER
    fault[np.isnan(x) | np.isnan(y)] = Fault.MISSING_POSITION
    fault[np.isnan(width)] = Fault.UNKNOWN_IMAGE
    fault[table["index"].is_null().to_numpy() & np.isnan(x) & np.isnan(y)] = Fault.NO_FIXATION
    return fault


def usable_rows(table: pl.DataFrame, fault: Array) -> pl.DataFrame:
    """The rows without a fault, with null for a duration that is not positive."""
    duration = pl.col("duration_ms")
    return table.filter(fault == Fault.NONE).with_columns(pl.when(duration > 0).then(duration))


def count_faults(
    table: pl.DataFrame, starts: Array, fault: Array, sizes: Mapping[str, Point]
) -> dict[str, dict[str, int]]:
    """The counts for each image of `sizes` or of an ordered table whose trials have `starts`."""
    unseen = total_counts([]) | {"images_without_fixations": 1}
    counts = dict.fromkeys(sizes, unseen)
    if table.is_empty():
        return counts
    good, duration = fault == Fault.NONE, table["duration_ms"]
    timeless = ~(duration.to_numpy() > 0) & (duration.null_count() < len(table))
    has_usable = np.logical_or.reduceat(good, starts)
    images = table.select("image")[starts]
    firsts = run_starts(images, ["image"])
    of_rows = {
        each.name.lower(): fault == each for each in Fault if each.name.lower() in EXCLUSIONS
    }
    of_rows["unknown_duration"] = good & timeless
    of_trials = {
        "empty_trials": ~has_usable & ~np.logical_or.reduceat(of_rows["unknown_image"], starts),
        "lost_first_fixation": has_usable & ~good[starts],
    }
    sums = {
        name: np.diff(np.flatnonzero(found).searchsorted([*bounds, len(found)])).tolist()
        for masks, bounds in ((of_rows, starts[firsts]), (of_trials, firsts))
        for name, found in masks.items()
    }
    viewed = np.logical_or.reduceat(has_usable, firsts)
    for number, image in enumerate(images["image"].gather(firsts)):
        counts[image] = {name: values[number] for name, values in sums.items()}
        counts[image]["images_without_fixations"] = int(image in sizes and not viewed[number])
    return counts


def total_counts(counts: Collection[Mapping[str, int]]) -> dict[str, int]:
    """The sum of several images' counts."""
    return {fault: sum(count[fault] for count in counts) for fault in (*EXCLUSIONS, *CHANGES)}


def describe_exclusions(counts: Mapping[str, int], *, ahead: bool = False) -> str:
    """The counts from `clean` in words, as done or as lying `ahead`.

    >>> describe_exclusions({"off_image": 18, "placeholder": 0})
    'Left out: fixations off the image (18).'
    """
    sentences = []
    verbs = ("Scoring will leave out", "Scoring will keep") if ahead else ("Left out", "Kept")
    for verb, phrases in zip(verbs, (EXCLUSIONS, CHANGES), strict=True):
        found = [
            f"{words} ({counts[name]:,})" for name, words in phrases.items() if counts.get(name)
        ]
        if found:
            sentences.append(f"{verb}: {'; '.join(found)}.")
    return " ".join(sentences) or "No faulty fixations."
