"""Loading a data set: its table, matched to its images."""

import logging
import os
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from saccadia.arrays import Size
from saccadia.data.dataset import Dataset, ImageInfo
from saccadia.data.layouts import (
    IMAGE_FOLDERS,
    DatasetFiles,
    read_info,
    read_layout,
    read_splits,
    splits_in,
)
from saccadia.data.scale import check_scale
from saccadia.data.stimuli import Stimuli, displayed_size, match_images
from saccadia.data.table_like import TableLike, as_table
from saccadia.data.trackers.export import NO_IMAGE
from saccadia.errors import InputError, InputWarning, check_number
from saccadia.files import FilePath
from saccadia.progress import describe

_log = logging.getLogger(__name__)


def load_dataset(
    path: TableLike,
    *,
    images: FilePath | None = None,
    ppd: float | None = None,
    includes_start: bool | None = None,
    scale: float | None = None,
) -> Dataset:
    """Load a folder of images with a fixation table, or OSIE, FixaTons or COCO as distributed.

    Args:
        path: The folder or its table. With `images`, it may also be a pandas or Polars frame.
        images: The folder of images, if it is not beside the table.
        ppd: Pixels per degree of the image files, in place of what the set stores.
        includes_start: Whether each recorded scanpath begins with an imposed fixation. By default
            the data set says.
        scale: How many times the recorded size the image files are, if they were resized.
    """
    ppd = ppd if ppd is None else check_number("ppd", ppd, 0, above=True)
    scale = scale if scale is None else check_number("scale", scale, 0, above=True)
    if isinstance(path, Dataset) and images is None and scale is None:
        start = path.includes_start if includes_start is None else includes_start
        return replace(path, ppd=ppd or path.ppd, includes_start=start)
    if isinstance(path, str | os.PathLike):
        layout = read_layout(
            Path(path).absolute(), None if images is None else Path(images).absolute()
        )
    elif images is None:
        raise InputError("a frame needs its images: load_dataset(frame, images=FOLDER)")
    else:
        if not (folder := Path(images).absolute()).is_dir():
            raise InputError(f"images must be a folder, not {images}")
        root = folder.parent if folder.name.lower() in IMAGE_FOLDERS else folder
        # A frame may come from this very set, whose scale it then has already.
        info = {key: value for key, value in read_info(root).items() if key != "scale"}
        layout = DatasetFiles(root, folder, as_table(path), info)
    table, pictures = match_pictures(layout, scale)
    if includes_start is None and "includes_start" not in layout.info:
        _log.info(
            "%s does not say whether its scanpaths include the start; assuming not.", layout.name
        )
    if includes_start is None:
        includes_start = layout.info.get("includes_start", False)
    ppd = ppd or layout.info.get("ppd")
    dataset = Dataset.of(table, pictures, name=layout.name, ppd=ppd, includes_start=includes_start)
    if not dataset.images:
        raise InputError(
            f"{layout.name} has no fixation on any of its images; check the table's units"
        )
    return dataset


def match_pictures(
    layout: DatasetFiles, scale: float | None
) -> tuple[pl.DataFrame, dict[str, ImageInfo]]:
    """The table with its images' own names and at their `scale`, and what is known of each."""
    name, stimuli = layout.name, layout.images
    table = stimuli.by_task(layout.table)
    named = table["image"].unique(maintain_order=True).to_list()
    matches = stimuli.match(named)
    unknown = [image for image in named if image not in matches and image != NO_IMAGE]
    if unknown:
        lack = f"{len(unknown):,} of the table's images, such as {unknown[0]!r}"
        message = f"{layout.stimuli} lacks {lack}"
        if not matches:
            raise InputError(f"{message}; name each image in the table as its file is named")
        warnings.warn(f"{message}; their fixations are left out", InputWarning, stacklevel=3)
    if any(ours != theirs for ours, theirs in matches.items()):
        table = table.with_columns(pl.col("image").replace(matches))

    sizes, faults = _sizes(stimuli, set(matches.values()))
    if scale := scale or layout.info.get("scale"):
        table = table.with_columns(pl.col("x", "y") * scale)
    else:
        check_scale(table, sizes, name)
    splits = read_splits(
        layout.root, lambda names: match_images(names, unknown) | stimuli.match(names)
    )
    splits = splits_in(table) if splits is None else splits
    if splits and (unlisted := sorted(set(matches.values()) - splits.keys())):
        message = f"{len(unlisted):,} images of {name}, such as {unlisted[0]!r}, are in no split"
        warnings.warn(message, InputWarning, stacklevel=3)
    pictures = {
        image: ImageInfo(
            stimuli.files.get(image), sizes.get(image), splits.get(image), faults.get(image)
        )
        for image in (*stimuli.files, *unknown)
    }
    return table, pictures


def _sizes(stimuli: Stimuli, viewed: Collection[str]) -> tuple[dict[str, Size], dict[str, str]]:
    """The size of each viewed image that can be read, and why the others cannot."""
    sizes, faults = {}, {}
    for image in filter(viewed.__contains__, stimuli.files):
        try:
            sizes[image] = displayed_size(stimuli.files[image])
        except (InputError, OSError) as error:
            faults[image] = describe(error)
    if faults:
        message = f"{len(faults):,} of the images cannot be read ({next(iter(faults.values()))})"
        if not sizes:
            raise InputError(message)
        warnings.warn(f"{message}; their fixations are left out", InputWarning, stacklevel=4)
    return sizes, faults
