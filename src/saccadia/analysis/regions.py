"""Regions of interest, and the JSON that describes them."""

import json
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from saccadia.arrays import Array, Point, Size
from saccadia.data.stimuli import match_images
from saccadia.errors import InputError, InputWarning, check_number
from saccadia.files import FilePath
from saccadia.limits import MAX_CORNERS, MAX_REGIONS

_BOX = ("x", "y", "width", "height")

RegionsLike: TypeAlias = FilePath | Sequence[Any] | Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Region:
    """A named polygon in image pixels. Like a pixel, a box holds its left and top edges only.

    >>> Region.box("Logo", 10, 10, 20, 5).contains(np.array([10, 30]), np.array([10, 12]))
    array([ True, False])
    """

    name: str
    points: tuple[Point, ...]

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip()):
            raise InputError('a region needs a "name" that is text')
        try:
            points = tuple((check_number("x", x), check_number("y", y)) for x, y in self.points)
        except (TypeError, ValueError):
            raise InputError("a polygon's points must be [x, y] pairs of numbers") from None
        if not 3 <= len(points) <= MAX_CORNERS:
            raise InputError(f"a polygon has 3 to {MAX_CORNERS:,} points, not {len(points):,}")
        object.__setattr__(self, "points", points)

    @classmethod
    def box(cls, name: str, x: float, y: float, width: float, height: float) -> "Region":
        """The rectangle whose top-left corner is (x, y)."""
        right = check_number("x", x) + check_number("width", width, 0, above=True)
        bottom = check_number("y", y) + check_number("height", height, 0, above=True)
        return cls(name, ((x, y), (right, y), (right, bottom), (x, bottom)))

    def contains(self, x: Array, y: Array) -> Array:
        """A mask of the points from which a ray to the right crosses an odd number of edges."""
        inside = np.zeros(len(x), bool)
        for (x1, y1), (x2, y2) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            if y1 != y2:
                inside ^= ((y1 <= y) != (y2 <= y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return inside


def grid_regions(size: Size, columns: int, rows: int) -> list[Region]:
    """Equal boxes that tile an image, named by row and column: R1C1, R1C2 and so on."""
    width, height = size[0] / columns, size[1] / rows
    return [
        Region.box(f"R{row + 1}C{column + 1}", column * width, row * height, width, height)
        for row in range(rows)
        for column in range(columns)
    ]


def read_regions(source: RegionsLike, images: Sequence[str]) -> dict[str, list[Region]]:
    """The regions of each of `images`, from a JSON file or from the same structure in Python.

    That is a list of boxes and polygons, each for all images or for its own "image", or a
    mapping from image names to such lists.
    """
    entries = _load(Path(source)) if isinstance(source, str | PathLike) else source
    if isinstance(entries, Mapping) and all(isinstance(v, list | tuple) for v in entries.values()):
        owned = [(image, entry) for image, some in entries.items() for entry in some]
    elif isinstance(entries, list | tuple):
        owned = [(e.get("image") if isinstance(e, Mapping) else None, e) for e in entries]
    else:
        raise InputError('regions are a list, or lists by image name: {"a.png": [...]}')
    regions = [(image, _parse(entry, number)) for number, (image, entry) in enumerate(owned, 1)]
    owners = {str(image) for image, _ in regions if image is not None}
    matches = match_images(owners, images)
    if strangers := sorted(owners - matches.keys()):
        warnings.warn(
            f"the regions for {', '.join(strangers)} are unused: "
            f"the images are named {', '.join(images)}",
            InputWarning,
            stacklevel=2,
        )
    return {
        image: _checked(
            [each for owner, each in regions if owner is None or matches.get(str(owner)) == image],
            image,
        )
        for image in images
    }


def warn_of_misfits(regions: Sequence[Region], image: str, size: Size) -> None:
    """Warn of regions that can hardly hold a fixation, which points to the wrong units."""
    for region in regions:
        low, high = np.min(region.points, axis=0), np.max(region.points, axis=0)
        if (np.minimum(high, size) - np.maximum(low, 0) <= 1).any():
            warnings.warn(
                f"region {region.name!r} covers next to none of {image}; "
                f"give it in that image's own {size[0]}×{size[1]} pixels",
                InputWarning,
                stacklevel=2,
            )


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _parse(entry: object, number: int) -> Region:
    if isinstance(entry, Region):
        return entry
    fields: Mapping[str, Any] = entry if isinstance(entry, Mapping) else {}
    try:
        if (points := fields.get("points", fields.get("polygon"))) is not None:
            return Region(fields.get("name", ""), points)
        if all(key in fields for key in _BOX):
            return Region.box(fields.get("name", ""), *(fields[key] for key in _BOX))
        raise InputError('it needs "x", "y", "width" and "height", or a polygon\'s "points"')
    except InputError as error:
        raise InputError(f"region {fields.get('name') or number!r}: {error}") from None


def _checked(regions: list[Region], image: str) -> list[Region]:
    if len(regions) > MAX_REGIONS:
        raise InputError(f"{image} has {len(regions):,} regions, past the limit of {MAX_REGIONS:,}")
    for name, count in Counter(region.name for region in regions).items():
        if count > 1:
            raise InputError(f"{image} has {count} regions named {name!r}; name each differently")
    return regions
