"""Each image's regions, from whichever kind of file, and which of them a point lies in."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from saccadia.analysis.regions import (
    Region,
    RegionsLike,
    place_regions,
    read_entries,
    warn_of_misfits,
)
from saccadia.analysis.trials.interest_areas import read_interest_areas
from saccadia.analysis.trials.labels import read_labels
from saccadia.arrays import Array, Size
from saccadia.data import Display
from saccadia.data.stimuli import match_images
from saccadia.designs.design import Design
from saccadia.errors import InputError
from saccadia.images import IMAGE_SUFFIXES

_IAS = ".ias"


class Areas(Protocol):
    """The regions of one image, or of many that share them."""

    @property
    def names(self) -> list[str]: ...

    @property
    def sizes(self) -> list[float]:
        """Each region's area, in any one unit."""

    def hits(self, x: Array, y: Array) -> Iterator[Array]:
        """For each region, the rising indices of the points that lie in it."""


@dataclass(frozen=True, eq=False)
class Polygons:
    regions: Sequence[Region]

    @property
    def names(self) -> list[str]:
        return [region.name for region in self.regions]

    @property
    def sizes(self) -> list[float]:
        corners = (np.transpose(region.points) for region in self.regions)
        return [abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) for x, y in corners]

    def hits(self, x: Array, y: Array) -> Iterator[Array]:
        for region in self.regions:
            across, down = zip(*region.points, strict=True)
            is_near = x >= min(across)
            is_near &= x < max(across)
            is_near &= y >= min(down)
            is_near &= y < max(down)
            near = is_near.nonzero()[0]
            yield near if _is_box(across, down) else near[region.contains(x[near], y[near])]


def _is_box(across: Sequence[float], down: Sequence[float]) -> bool:
    return len(across) == 4 and (across[0], across[1], down[0], down[2]) == (
        across[3],
        across[2],
        down[1],
        down[3],
    )


def read_areas(
    source: RegionsLike, sizes: Mapping[str, Size | None], display: Display | None
) -> dict[str, Areas]:
    """The regions of each image that has any, from the images' names and any known `sizes`.

    `source` is what `read_regions` takes, a label image or an `.ias` file, or a folder with one of
    those two for each image. `display` says where the images were on the screen of `.ias` files.
    """
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path and path.is_dir():
        files = _files_by_image(path, list(sizes))
    elif path and path.suffix.lower() in (_IAS, *IMAGE_SUFFIXES):
        files = dict.fromkeys(sizes, path)
    else:
        return _from_entries(source, sizes)
    read: dict[tuple[Path, Size | None], Areas] = {}
    for image, file in files.items():
        if (key := (file, sizes[image])) in read:
            continue
        if file.suffix.lower() == _IAS:
            read[key] = _checked(read_interest_areas(*key, display), image, sizes[image])
        else:
            read[key] = read_labels(*key)
    return {image: read[file, sizes[image]] for image, file in files.items()}


def _files_by_image(folder: Path, images: list[str]) -> dict[str, Path]:
    files = {
        file.relative_to(folder).as_posix(): file
        for file in sorted(folder.rglob("[!.]*"))
        if file.suffix.lower() in (_IAS, *IMAGE_SUFFIXES)
    }
    if not (matches := match_images(images, files)):
        raise InputError(
            f"{folder} has no label image or .ias file named like the images, such as {images[0]!r}"
        )
    return {image: files[name] for image, name in matches.items()}


def _from_entries(source: RegionsLike, sizes: Mapping[str, Size | None]) -> dict[str, Areas]:
    """Images of one size share their regions, unless they have some of their own."""
    entries = read_entries(source)
    owners = set(match_images({e.image for e in entries if e.image is not None}, sizes).values())
    like: dict[object, str] = {}
    firsts = {
        image: like.setdefault(image if image in owners else size, image)
        for image, size in sizes.items()
    }
    blanks = {
        image: size and Design(np.broadcast_to(np.uint8(0), size[::-1]))
        for image in like.values()
        for size in [sizes[image]]
    }
    placed = place_regions(entries, blanks, same_ppd=True)
    areas = {image: _checked(some, image, sizes[image]) for image, some in placed.items() if some}
    return {image: areas[first] for image, first in firsts.items() if first in areas}


def _checked(regions: Sequence[Region], image: str, size: Size | None) -> Areas:
    if size:
        warn_of_misfits(regions, image, size)
    return Polygons(regions)
