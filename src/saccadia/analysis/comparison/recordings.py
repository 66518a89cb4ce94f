"""Recorded people, matched to the images of a comparison."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Self

import numpy as np
import polars as pl

from saccadia.analysis.comparison.attention import Looks
from saccadia.analysis.measures import PEOPLE, STAND_IN_NOTE, Gaze, clock_includes_start
from saccadia.analysis.pages import PageLayout
from saccadia.arrays import Array
from saccadia.data import Dataset, as_table, describe_exclusions, to_scanpaths
from saccadia.data.clock import onsets_of
from saccadia.data.design import PERSON, Where, chosen_trials, groups_of, rows_of, trial_rows
from saccadia.data.faults import count_faults, faults_of, total_counts, usable_rows
from saccadia.data.layouts import read_layout
from saccadia.data.scale import check_scale
from saccadia.data.stimuli import match_images
from saccadia.data.table import ordered, scanpath_names
from saccadia.data.table_like import TableLike
from saccadia.errors import InputError, check_count
from saccadia.limits import MAX_VERSIONS
from saccadia.scanpath import Scanpath


@dataclass(frozen=True, eq=False)
class People:
    """A fixation table, with what its data set records."""

    table: pl.DataFrame
    ppd: float | None = None
    includes_start: bool = False
    is_scaled: bool = False  # whether the positions are known to suit the set's images

    @classmethod
    def open(cls, people: TableLike) -> Self:
        if isinstance(people, Dataset):
            return cls(people.table, people.ppd, people.includes_start, is_scaled=True)
        if not isinstance(people, str | os.PathLike):
            return cls(as_table(people))
        stored = read_layout(Path(people))
        table = stored.table.with_columns(pl.col("x", "y") * stored.info.get("scale", 1))
        start = stored.info.get("includes_start", False)
        return cls(table, stored.info.get("ppd"), start, "scale" in stored.info)

    def where(self, conditions: Where) -> Self:
        rows, starts = ordered(self.table)
        chosen = chosen_trials(trial_rows(rows, starts), conditions)
        return replace(self, table=rows_of(rows, starts, chosen))


@dataclass(frozen=True, eq=False)
class RecordedTrials:
    """The trials on some images, by source, and what was done about their faults, in words."""

    includes_start: bool
    has_onsets: bool
    clock_includes_start: bool  # whether time passes before the first free fixation
    faults: str
    gaze: Gaze = field(repr=False)
    trials: pl.DataFrame = field(repr=False)  # image, viewer and person
    sources: Mapping[str, Array] = field(repr=False)  # "people", or each group: a mask of trials
    usable: pl.DataFrame = field(repr=False)

    @property
    def has_durations(self) -> bool:
        return self.gaze.has_durations

    @property
    def paths(self) -> dict[str, dict[str, Scanpath]]:
        """Each image's usable scanpaths by subject."""
        return to_scanpaths(self.usable)

    def seconds(self, layouts: Mapping[str, PageLayout], timed: bool) -> float:
        """How long the typical person looked at a screen."""
        screens = np.array([layouts[image].screens for image in self.trials["image"]])
        return max(0.1, round(self.gaze.typical_seconds(timed=timed, screens=screens), 1))

    def looks(self, image: str, *, timed: bool, until: float) -> dict[str, Looks]:
        """The looks of each source that saw `image`, cut off at `until`."""
        on_image = (self.trials["image"] == image).to_numpy()
        has_looks = self.gaze.counts > 0
        groups = {name: mask & on_image for name, mask in self.sources.items()}
        viewed = {name: mask for name, mask in groups.items() if (mask & has_looks).any()}
        names = self.trials["viewer"].to_list(), self.trials["person"].to_list()
        return {
            name: Looks.of_gaze(self.gaze, mask, *names, timed=timed, until=until)
            for name, mask in (viewed or groups).items()
        }


def match_people(
    people: People,
    layouts: Mapping[str, PageLayout],
    *,
    files: Mapping[str, object] | None = None,
    by: str | None = None,
) -> RecordedTrials:
    """The people's trials on the images of `layouts`, each of which must have some.

    `files` are where those images came from, and `by` is the column that groups the trials.
    """
    named = people.table["image"].unique(maintain_order=True).to_list()
    matches = _match(named, {image: (files or {}).get(image) for image in layouts})
    if absent := [image for image in layouts if image not in matches.values()]:
        some = ", ".join(map(str, named[:3])) + (", …" if len(named) > 3 else "")
        raise InputError(f"the fixation table has nothing for {absent[0]}; its images are {some}")
    ours = people.table.filter(pl.col("image").is_in(list(matches)))
    rows, starts = ordered(ours.with_columns(pl.col("image").replace(matches)))
    sizes = {image: layout.size for image, layout in layouts.items()}
    fault = faults_of(rows, sizes)
    counts = count_faults(rows, starts, fault, sizes)
    if empty := [image for image in layouts if counts[image]["images_without_fixations"]]:
        raise InputError(f"no recorded fixation lies on {empty[0]}; give positions in its pixels")
    if not people.is_scaled:
        check_scale(rows, sizes, "the fixation table")

    gaze = Gaze.of(rows, starts, fault, includes_start=people.includes_start)
    faults = describe_exclusions(total_counts(counts.values()))
    faults += STAND_IN_NOTE * bool(gaze.stand_ins)
    trials = trial_rows(rows, starts)
    sources = {PEOPLE: np.ones(len(trials), bool)}
    if by is not None:
        sources = {f"{by}={value}": mask for value, mask in groups_of(trials, by).items()}
        check_count(f"the number of groups in {by}", len(sources), 1, MAX_VERSIONS)
    onsets = pl.Series(onsets_of(rows, starts), nan_to_null=True)
    return RecordedTrials(
        includes_start=people.includes_start,
        has_onsets="onset_ms" in rows.columns,
        clock_includes_start=people.includes_start or clock_includes_start(rows, starts),
        faults=faults,
        gaze=gaze,
        trials=trials.select("image", PERSON, viewer=pl.Series(scanpath_names(trials))),
        sources=sources,
        usable=usable_rows(rows.with_columns(onset_ms=onsets), fault),
    )


def _match(names: list[str], files: Mapping[str, object]) -> dict[str, str]:
    """The image that each name stands for. `a/1.png` is not `b/1.png` if there is a folder `a`."""
    paths = {image: file.absolute() for image, file in files.items() if isinstance(file, Path)}
    places = {path.as_posix(): image for image, path in paths.items()}
    matches = {name: places[place] for name, place in match_images(names, places).items()}
    others = [image for image in files if image not in matches.values()]
    for name, image in match_images([n for n in names if n not in matches], others).items():
        folder, path = PureWindowsPath(name).parent.name, paths.get(image)
        if not (
            folder and path and any(folder == each.name for each in path.parent.parent.glob("*/"))
        ):
            matches[name] = image
    return matches
