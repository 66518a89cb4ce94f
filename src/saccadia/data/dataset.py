"""Data sets: images, and the scanpaths that people made on them."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

import polars as pl

from saccadia.arrays import Array, Size
from saccadia.data.faults import CHANGES, EXCLUSIONS, clean_by_image
from saccadia.data.layouts import read_layout, read_splits
from saccadia.data.stimuli import displayed_size, match_images
from saccadia.data.table import VALUES, trials
from saccadia.errors import InputError, InputWarning, check_choice, check_number
from saccadia.files import FilePath
from saccadia.images import find_images
from saccadia.progress import describe
from saccadia.scanpath import Scanpath

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Stimulus:
    """One image's share of a data set. An image that only the table knows has no file."""

    path: Path | None
    size: Size | None
    split: str | None
    trials: dict[str, Array]  # each subject's (n, 3) usable fixations
    counts: Mapping[str, int]
    fault: str | None  # why its file cannot be read


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images and their usable scanpaths. It holds no pixels, and can be sent to other processes."""

    name: str
    ppd: float | None
    includes_start: bool
    _stimuli: Mapping[str, _Stimulus] = field(repr=False)

    @property
    def images(self) -> list[str]:
        """The names of the images that have a usable fixation."""
        return [name for name, stimulus in self._stimuli.items() if stimulus.trials]

    @property
    def splits(self) -> list[str]:
        """The names of the splits; none if the set has no split table."""
        return sorted({stimulus.split for stimulus in self._stimuli.values() if stimulus.split})

    @property
    def exclusions(self) -> dict[str, int]:
        """How often each fault occurs on these images, as `clean` counts them."""
        counts = [stimulus.counts for stimulus in self._stimuli.values()]
        return {fault: sum(count[fault] for count in counts) for fault in (*EXCLUSIONS, *CHANGES)}

    @property
    def unreadable(self) -> dict[str, str]:
        """The viewed images whose files cannot be read, and why. They are not among `images`."""
        return {name: stimulus.fault for name, stimulus in self._stimuli.items() if stimulus.fault}

    def split(self, name: str) -> "Dataset":
        """The images of one split, or of `all`."""
        name = check_choice(f"{self.name} split", name.lower(), [*self.splits, "all"])
        return self.select(
            image for image, stimulus in self._stimuli.items() if name in (stimulus.split, "all")
        )

    def select(self, images: Iterable[str]) -> "Dataset":
        """These images, in this order."""
        names = [images] if isinstance(images, str) else images
        return replace(self, _stimuli={name: self._stimulus(name) for name in names})

    def path(self, image: str) -> Path:
        """The image's file."""
        return self._stimulus(image).path or self._lacks(image)

    def size(self, image: str) -> Size:
        """The image's (width, height) as displayed."""
        return self._stimulus(image).size or self._lacks(image)

    def scanpaths(self, image: str) -> dict[str, Scanpath]:
        """Each subject's usable fixations on the image; never an empty scanpath."""
        return {name: Scanpath(*rows.T) for name, rows in self._stimulus(image).trials.items()}

    def _stimulus(self, image: str) -> _Stimulus:
        return self._stimuli.get(image) or self._lacks(image)

    def _lacks(self, image: str) -> NoReturn:
        raise InputError(f"{self.name} has no image {image!r} with fixations")


def load_dataset(
    path: FilePath, *, ppd: float | None = None, includes_start: bool | None = None
) -> Dataset:
    """Load a folder of images with a fixation table, OSIE as distributed, or a FixaTons set.

    `ppd` and `includes_start` replace what the set stores.
    """
    ppd = ppd if ppd is None else check_number("ppd", ppd, 0, above=True)
    layout = read_layout(Path(path).absolute())
    root = layout.root.resolve()
    name = root.parent.name if root.name == "data" and (root / "eye").is_dir() else root.name
    files = find_images([layout.stimuli])
    named = layout.table["image"].unique(maintain_order=True).to_list()
    matches = match_images(named, files)
    if unknown := [image for image in named if image not in matches]:
        lack = f"{len(unknown):,} of the table's images, such as {unknown[0]!r}"
        message = f"{layout.stimuli} lacks {lack}"
        if not matches:
            raise InputError(f"{message}; name each image in the table as its file is named")
        warnings.warn(f"{message}; their fixations are left out", InputWarning, stacklevel=2)

    viewed = set(matches.values())
    sizes, faults = {}, {}
    for image in filter(viewed.__contains__, files):
        try:
            sizes[image] = displayed_size(files[image])
        except (InputError, OSError) as error:
            faults[image] = describe(error)
    if faults:
        message = f"{len(faults):,} of the images cannot be read ({next(iter(faults.values()))})"
        if not sizes:
            raise InputError(message)
        warnings.warn(f"{message}; their fixations are left out", InputWarning, stacklevel=2)
    table = layout.table.with_columns(pl.col("image").replace(matches))
    usable, counts = clean_by_image(table, dict.fromkeys(files.keys() - faults, (0, 0)) | sizes)
    if usable.is_empty():
        raise InputError(f"{name} has no fixation on any of its images; check the table's units")
    splits = read_splits(layout.root, {*files, *unknown})
    if splits and (unlisted := sorted(viewed - splits.keys())):
        message = f"{len(unlisted):,} images of {name}, such as {unlisted[0]!r}, are in no split"
        warnings.warn(message, InputWarning, stacklevel=2)
    stimuli = {
        image: _Stimulus(
            files.get(image), sizes.get(image), splits.get(image), {}, count, faults.get(image)
        )
        for count in counts.sort("image").iter_rows(named=True)
        for image in [count.pop("image")]
    }
    values = usable.select(VALUES).to_numpy(order="c")
    for image, subject, rows in trials(usable):
        stimuli[image].trials[subject] = values[rows]

    if includes_start is None and "includes_start" not in layout.info:
        _log.info("%s does not say whether its scanpaths include the start; assuming not.", name)
    if includes_start is None:
        includes_start = layout.info.get("includes_start", False)
    return Dataset(name, ppd or layout.info.get("ppd"), includes_start, stimuli)
