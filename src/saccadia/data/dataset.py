"""Data sets: images, and the scanpaths that people made on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from saccadia.arrays import Array, Size
from saccadia.data.clock import onsets_of
from saccadia.data.design import Where, chosen_trials, groups_of, rows_of, trial_rows
from saccadia.data.faults import Fault, count_faults, faults_of, total_counts, usable_rows
from saccadia.data.layouts import split_name
from saccadia.data.runs import spread
from saccadia.data.table import VALUES, image_slices, ordered, scanpath_names, trial_starts
from saccadia.errors import InputError, check_choice
from saccadia.forks import check_tables_work
from saccadia.scanpath import Scanpath, cut_into_scanpaths


@dataclass(frozen=True)
class ImageInfo:
    """What is known of an image. One that only the table names has no file."""

    path: Path | None = None
    size: Size | None = None
    split: str | None = None
    fault: str | None = None  # why its file cannot be read


@dataclass(frozen=True)
class _Stimulus:
    """One image's share of a data set. Its scanpaths need only the arrays."""

    picture: ImageInfo
    rows: pl.DataFrame  # all that were recorded, faulty ones too
    trials: pl.DataFrame  # of the scanpaths
    names: list[str]
    bounds: Array  # of each scanpath in `values`
    values: Array  # x, y, duration and onset of the usable fixations
    counts: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images and their usable scanpaths. It holds no pixels, and can be sent to other processes."""

    name: str
    ppd: float | None
    includes_start: bool
    _stimuli: Mapping[str, _Stimulus] = field(repr=False)
    _blank: _Stimulus = field(repr=False)  # has the frames' columns, and no rows

    @classmethod
    def of(
        cls,
        table: pl.DataFrame,
        pictures: Mapping[str, ImageInfo],
        *,
        name: str,
        ppd: float | None,
        includes_start: bool,
    ) -> "Dataset":
        """The data set of a conformed table, and of `pictures` by the table's names for them."""
        rows, starts = ordered(table)
        stimuli, blank = _by_image(rows, starts, trial_rows(rows, starts), pictures)
        return cls(name, ppd, includes_start, stimuli, blank)

    @property
    def images(self) -> list[str]:
        """The names of the images that have a usable fixation."""
        return [name for name, stimulus in self._stimuli.items() if stimulus.names]

    @property
    def splits(self) -> list[str]:
        """The names of the splits; none if the set has no split table."""
        return sorted({split for each in self._stimuli.values() if (split := each.picture.split)})

    @property
    def exclusions(self) -> dict[str, int]:
        """How often each fault occurs on these images, as `clean` counts them."""
        return total_counts([stimulus.counts for stimulus in self._stimuli.values()])

    @property
    def unreadable(self) -> dict[str, str]:
        """The viewed images whose files cannot be read, and why. They are not among `images`."""
        return {name: why for name, each in self._stimuli.items() if (why := each.picture.fault)}

    @property
    def pictures(self) -> dict[str, ImageInfo]:
        """What is known of each image, viewed or not."""
        return {name: stimulus.picture for name, stimulus in self._stimuli.items()}

    @property
    def sizes(self) -> dict[str, Size]:
        """The (width, height) of each viewed image, whether or not a fixation lies on it."""
        return {name: size for name, each in self._stimuli.items() if (size := each.picture.size)}

    @property
    def table(self) -> pl.DataFrame:
        """The fixation table of these images, faulty fixations included."""
        check_tables_work()
        return pl.concat(
            [each.rows for each in (self._blank, *self._stimuli.values())], rechunk=True
        )

    @property
    def columns(self) -> list[str]:
        """What describes a trial: image, subject, any `trial`, and the study's own columns."""
        return self._blank.trials.columns

    def trials(self, image: str | None = None) -> pl.DataFrame:
        """A row of `columns` for each of `scanpaths(image)`, in their order; or for all images."""
        check_tables_work()
        if image is not None:
            return self._stimulus(image).trials
        return pl.concat([each.trials for each in (self._blank, *self._stimuli.values())])

    def fixations(self, image: str | None = None) -> pl.DataFrame:
        """The table's row for each fixation of `scanpaths(image)`, in order; or for all images."""
        check_tables_work()
        rows = self.table if image is None else self._stimulus(image).rows
        return usable_rows(
            rows, faults_of(rows, (self if image is None else self.select(image)).sizes)
        )

    def split(self, name: str) -> "Dataset":
        """The images of one split, or of `all`."""
        name = check_choice(f"{self.name} split", split_name(name), [*self.splits, "all"])
        return self.select(
            image for image, each in self._stimuli.items() if name in (each.picture.split, "all")
        )

    def select(self, images: Iterable[str]) -> "Dataset":
        """These images, in this order."""
        names = [images] if isinstance(images, str) else images
        return replace(self, _stimuli={name: self._stimulus(name) for name in names})

    def where(self, conditions: Where) -> "Dataset":
        """The trials that meet all `conditions` on `columns`.

        A condition is text like `task=search`, `block!=1,2` or `rt<900`, or a Polars expression.
        A mapping gives each column its value, or a list of them.
        """
        rows, starts, trials = self._design()
        return self._of_trials(rows, starts, trials, chosen_trials(trials, conditions))

    def by(self, column: str) -> dict[str, "Dataset"]:
        """The trials with each value of one of `columns`, in the order of the values."""
        rows, starts, trials = self._design()
        groups = groups_of(trials, column)
        return {name: self._of_trials(rows, starts, trials, mask) for name, mask in groups.items()}

    def path(self, image: str) -> Path:
        """The image's file."""
        return self._stimulus(image).picture.path or self._lacks(image)

    def size(self, image: str) -> Size:
        """The image's (width, height) as displayed."""
        return self._stimulus(image).picture.size or self._lacks(image)

    def scanpaths(self, image: str) -> dict[str, Scanpath]:
        """Each subject's usable fixations on the image; never an empty scanpath.

        A subject's further trials on it are under `subject#2`, `subject#3` and so on.
        """
        stimulus = self._stimulus(image)
        paths = cut_into_scanpaths(stimulus.values, stimulus.bounds.tolist())
        return dict(zip(stimulus.names, paths, strict=True))

    def _design(self) -> tuple[pl.DataFrame, Array, pl.DataFrame]:
        starts = trial_starts(rows := self.table)
        return rows, starts, trial_rows(rows.select(*self.columns), starts)

    def _of_trials(
        self, rows: pl.DataFrame, starts: Array, trials: pl.DataFrame, chosen: Array
    ) -> "Dataset":
        rows, trials = rows_of(rows, starts, chosen), trials.filter(chosen)
        pictures = {image: self._stimuli[image].picture for image in image_slices(trials)}
        stimuli, _ = _by_image(rows, trial_starts(rows), trials, pictures)
        return replace(self, _stimuli={image: stimuli[image] for image in pictures})

    def _stimulus(self, image: str) -> _Stimulus:
        return self._stimuli.get(image) or self._lacks(image)

    def _lacks(self, image: str) -> NoReturn:
        raise InputError(f"{self.name} has no image {image!r} with fixations")


def fixations_digest(*datasets: Dataset) -> str:
    """The SHA-256 of the scanpaths in these sets, with whose they are and their images' sizes."""
    digest = sha256()
    for dataset in datasets:
        for image in dataset.images:
            for subject, path in dataset.scanpaths(image).items():
                digest.update(repr((image, subject, dataset.size(image))).encode())
                digest.update(path.xy.tobytes() + path.duration_ms.tobytes())
    return digest.hexdigest()


def _by_image(
    rows: pl.DataFrame, starts: Array, trials: pl.DataFrame, pictures: Mapping[str, ImageInfo]
) -> tuple[dict[str, _Stimulus], _Stimulus]:
    """Each image's share of an ordered table, by name; and a share that is empty."""
    sizes = {
        image: picture.size or (0, 0)
        for image, picture in pictures.items()
        if picture.path and not picture.fault
    }
    fault = faults_of(rows, sizes)
    counts = count_faults(rows, starts, fault, sizes)
    is_usable = fault == Fault.NONE
    lengths = np.add.reduceat(is_usable, starts, dtype=np.int64) if len(rows) else starts
    values = _values(rows, starts, lengths).compress(is_usable, axis=1)
    trials, bounds = trials.filter(lengths > 0), np.append(0, np.cumsum(lengths[lengths > 0]))
    names, of_rows, of_trials = scanpath_names(trials), image_slices(rows), image_slices(trials)

    def share(picture: ImageInfo, own: slice, paths: slice, count: Mapping[str, int]) -> _Stimulus:
        first, last = bounds[paths.start], bounds[paths.stop]
        ends = bounds[paths.start : paths.stop + 1] - first
        frames = (
            frame.slice(at.start, at.stop - at.start)
            for frame, at in [(rows, own), (trials, paths)]
        )
        return _Stimulus(
            picture, next(frames), next(frames), names[paths], ends, values[:, first:last], count
        )

    none = slice(0, 0)
    stimuli = {
        image: share(
            pictures.get(image, ImageInfo()),
            of_rows.get(image, none),
            of_trials.get(image, none),
            counts[image],
        )
        for image in sorted(counts)
    }
    return stimuli, share(ImageInfo(), none, none, {})


def _values(rows: pl.DataFrame, starts: Array, usable: Array) -> Array:
    """Rows of x, y, duration and onset. Onsets are NaN where durations are enough to give them."""
    onset = onsets_of(rows, starts)
    if "onset_ms" not in rows.columns:
        is_whole = usable == np.diff(starts, append=len(rows))
        onset = np.where(spread(is_whole, starts, len(rows)), np.nan, onset)
    values = np.stack([*(rows[name].to_numpy() for name in VALUES), onset])
    values[2, values[2] <= 0] = np.nan
    return values
