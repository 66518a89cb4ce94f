"""The one rule for faulty fixations.

A fixation is left out when its position is missing, is the placeholder (0, 0), or is off the
image. One with a good position and no positive duration stays, with its duration unknown. What
remains of a trial is its scanpath, so if the first fixation goes, the next one becomes the first.
"""

from collections.abc import Mapping

import polars as pl

from saccadia.arrays import Point
from saccadia.data.table import SCHEMA, TRIAL, ordered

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


def clean(table: pl.DataFrame, sizes: Mapping[str, Point]) -> tuple[pl.DataFrame, dict[str, int]]:
    """The usable fixations on images of these (width, height), and how often each fault occurs."""
    usable, counts = clean_by_image(table, sizes)
    return usable, counts.drop("image").sum().row(0, named=True)


def clean_by_image(
    table: pl.DataFrame, sizes: Mapping[str, Point]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As `clean`, with a row of counts for each image in the table or in `sizes`."""
    schema = {"image": pl.String, "width": pl.Float64, "height": pl.Float64}
    images = pl.DataFrame([(name, *size) for name, size in sizes.items()], schema, orient="row")
    x, y, duration, fault = map(pl.col, ("x", "y", "duration_ms", "fault"))
    on_image = (x >= 0) & (x < pl.col("width")) & (y >= 0) & (y < pl.col("height"))
    faults = {
        "no_fixation": pl.col("index").is_null() & x.is_null() & y.is_null(),  # marks a trial
        "unknown_image": pl.col("width").is_null(),
        "missing_position": x.is_null() | y.is_null(),
        "placeholder": (x == 0) & (y == 0),
        "off_image": ~on_image,
    }
    first_fault = pl.coalesce(pl.when(test).then(n) for n, test in enumerate(faults.values()))
    rows = ordered(table, "the table").join(images, "image", "left", maintain_order="left")
    has_durations = rows["duration_ms"].null_count() < len(rows)
    rows = rows.with_columns(pl.when(duration > 0).then(duration), fault=first_fault)

    good = fault.is_null()
    of_trials = rows.group_by(TRIAL).agg(
        **{name: (fault == n).sum() for n, name in enumerate(faults)},
        unknown_duration=(good & duration.is_null()).sum() * int(has_durations),
        usable=good.sum(),
        first_is_usable=good.first(),
    )
    has_usable = pl.col("usable") > 0
    counts = (
        of_trials.with_columns(
            empty_trials=~has_usable & (pl.col("unknown_image") == 0),
            lost_first_fixation=has_usable & ~pl.col("first_is_usable"),
        )
        .group_by("image")
        .agg(pl.exclude("subject").sum().cast(pl.Int64))
        .join(images, "image", "full", coalesce=True)
        .with_columns(pl.exclude("image", "width").fill_null(0))
        .with_columns(
            images_without_fixations=(pl.col("width").is_not_null() & ~has_usable).cast(pl.Int64)
        )
    )
    return rows.filter(good).select(SCHEMA.names()), counts.select("image", *EXCLUSIONS, *CHANGES)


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
