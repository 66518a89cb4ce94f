"""Predictions made elsewhere and given as files: a folder of maps, or a fixation table."""

import logging
import os
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from saccadia.analysis.scoring.predictions import FromMap, FromScanpaths
from saccadia.arrays import Array, Size
from saccadia.data import Dataset, as_table, clean, describe_exclusions, to_scanpaths
from saccadia.data.stimuli import match_images
from saccadia.data.table_like import TableLike
from saccadia.decoding import check_pixel_count
from saccadia.errors import InputError, InputWarning
from saccadia.files import FilePath
from saccadia.images import find_images, read_image, size_of
from saccadia.metrics.maps import as_map

_SUM_TOLERANCE = 1e-3
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MapFolder:
    """Grey pictures or `.npy` arrays of any resolution, each named as its image."""

    path: FilePath

    def by_image(self, dataset: Dataset) -> dict[str, Path]:
        folder = Path(self.path).absolute()
        arrays = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*.npy")}
        files = arrays or find_images(folder)
        matches = match_images(dataset.images, files)
        _check_coverage(self.path, "map", matches, dataset)
        return {image: files[name] for image, name in matches.items()}


@dataclass(frozen=True)
class FixationTable:
    """Simulated viewers in a fixation table: a file, a frame or a data set.

    Unless `includes_start` says, paths include the start if all begin at the image's centre, and
    otherwise do as the data set's people do.
    """

    path: TableLike
    includes_start: bool | None = None

    @property
    def file(self) -> Path | None:
        return Path(self.path).absolute() if isinstance(self.path, str | os.PathLike) else None

    @property
    def name(self) -> str:
        return str(self.path) if self.file else "table"

    def by_image(self, dataset: Dataset) -> dict[str, FromScanpaths]:
        table = as_table(self.path)
        matches = match_images(set(table["image"]), set(dataset.images))
        table = table.filter(pl.col("image").is_in(list(matches)))
        sizes = {image: dataset.size(image) for image in matches.values()}
        table, counts = clean(table.with_columns(pl.col("image").replace(matches)), sizes)
        paths = {image: list(trials.values()) for image, trials in to_scanpaths(table).items()}
        _check_coverage(self.name, "scanpath", paths, dataset)
        centred = all(
            np.abs(path.xy[0] - np.divide(sizes[image], 2)).max() <= 1
            for image, viewers in paths.items()
            for path in viewers
        )
        start = (
            centred or dataset.includes_start
            if self.includes_start is None
            else self.includes_start
        )
        role = "the start" if start else "a free fixation"
        _log.info("%s: each path begins with %s. %s", self.name, role, describe_exclusions(counts))
        return {image: FromScanpaths(viewers, start) for image, viewers in paths.items()}


def read_map(path: Path, size: Size) -> FromMap:
    """A map's file. An array is a density if it, or its exponential, sums to 1."""
    if path.suffix != ".npy":
        picture = np.asarray(read_image(path))
        if picture.ndim == 3 and np.ptp(picture, axis=2).max() > 2:
            raise InputError(f"{path} is in colour; a saliency map must be grey")
        return FromMap(as_map(_upright(np.atleast_3d(picture)[..., 0], path, size)), False)
    try:
        values = np.load(path, mmap_mode="r").squeeze()
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a NumPy array of numbers") from error
    check_pixel_count((values.size, 1))
    if values.dtype.kind == "f" and values.max(initial=-np.inf) <= 0:
        density = np.exp(values, dtype=np.float64)
        values = density if abs(density.sum() - 1) < _SUM_TOLERANCE else values
    grid = _upright(as_map(np.array(values)), path, size)
    return FromMap(grid, bool(grid.min() >= 0 and abs(grid.sum() - 1) < _SUM_TOLERANCE))


def _upright(grid: Array, path: Path, size: Size) -> Array:
    if size[0] != size[1] and size_of(grid) == size[::-1]:
        raise InputError(f"{path} has its image's width and height swapped; a map is (H, W)")
    return grid


def _check_coverage(source: FilePath, kind: str, found: Collection[str], dataset: Dataset) -> None:
    if missing := [image for image in dataset.images if image not in found]:
        lack = f"{source} has no {kind} for {len(missing):,} of the images, such as {missing[0]!r}"
        if not found:
            raise InputError(f"{lack}; check the names and the split")
        message = f"{lack}; its means leave them out, so compare by paired differences"
        warnings.warn(message, InputWarning, stacklevel=2)
