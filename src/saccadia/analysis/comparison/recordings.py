"""Recorded people, matched to the images of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeAlias

import polars as pl

from saccadia.analysis.pages import Layout
from saccadia.data import clean, describe_exclusions, to_scanpaths
from saccadia.data.layouts import read_layout
from saccadia.data.stimuli import match_images
from saccadia.errors import InputError
from saccadia.files import FilePath
from saccadia.scanpath import Scanpath

FIXATIONS_PER_S = 3  # turns seconds into fixations where there are no durations
_MOST_UNKNOWN = 0.1  # with more durations missing than this, a table counts as having none

PeopleLike: TypeAlias = FilePath | pl.DataFrame


@dataclass(frozen=True, eq=False)
class Recordings:
    """Each image's usable scanpaths by subject, and what was done about faults, in words."""

    paths: dict[str, dict[str, Scanpath]]
    includes_start: bool
    has_durations: bool
    faults: str

    def seconds(self, layouts: Mapping[str, Layout], timed: bool) -> float:
        """How long the typical person looked at a screen."""
        per_screen = [
            self._length_s(path, timed) / layouts[image].screens
            for image, paths in self.paths.items()
            for path in paths.values()
        ]
        return max(0.1, round(median(per_screen), 1))

    def _length_s(self, path: Scanpath, timed: bool) -> float:
        if timed:
            return float(path.onset_ms[-1] + path.duration_ms[-1]) / 1000
        return (len(path) - self.includes_start) / FIXATIONS_PER_S


def open_people(people: PeopleLike) -> tuple[pl.DataFrame, float | None, bool]:
    """A fixation table, with the `ppd` and `includes_start` that its data set records, if any."""
    if isinstance(people, pl.DataFrame):
        return people, None, False
    if not Path(people).exists():
        raise InputError(f"{people} does not exist; give a fixation table or a data set's folder")
    stored = read_layout(Path(people))
    return stored.table, stored.info.get("ppd"), stored.info.get("includes_start", False)


def match_people(
    table: pl.DataFrame, layouts: Mapping[str, Layout], *, includes_start: bool
) -> Recordings:
    """The table's scanpaths on the images of `layouts`, each of which must have some."""
    named = table["image"].unique(maintain_order=True).to_list()
    matches = match_images(named, layouts)
    if absent := [image for image in layouts if image not in matches.values()]:
        some = ", ".join(map(str, named[:3])) + (", …" if len(named) > 3 else "")
        raise InputError(f"the fixation table has nothing for {absent[0]}; its images are {some}")
    ours = table.filter(pl.col("image").is_in(list(matches)))
    usable, counts = clean(
        ours.with_columns(pl.col("image").replace(matches)),
        {image: layout.size for image, layout in layouts.items()},
    )
    faults = describe_exclusions(counts)
    unknown = usable["duration_ms"].null_count()
    has_durations = unknown <= _MOST_UNKNOWN * len(usable)
    if has_durations and unknown:
        duration = pl.col("duration_ms")
        usable = usable.with_columns(duration.fill_null(duration.median()))
        faults += " The median duration stands in for the unknown ones."
    paths = to_scanpaths(usable)
    if empty := [image for image in layouts if not paths.get(image)]:
        raise InputError(f"no recorded fixation lies on {empty[0]}; give positions in its pixels")
    return Recordings(paths, includes_start, has_durations, faults)
