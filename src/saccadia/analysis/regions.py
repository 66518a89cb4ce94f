"""Regions of interest, and the JSON that describes them."""

import json
import logging
import math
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
from saccadia.designs.design import Design
from saccadia.errors import InputError, InputWarning, check_number
from saccadia.files import FilePath
from saccadia.images import size_of
from saccadia.limits import MAX_CORNERS, MAX_REGIONS

_BOX = ("x", "y", "width", "height")
_DENSITIES = 1.5, 2, 3, 4  # the usual ratios between screenshots of one design
_log = logging.getLogger(__name__)

RegionsLike: TypeAlias = FilePath | Sequence[Any] | Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Region:
    """A named polygon in image pixels. Like a pixel, a box holds its left and top edges only.

    Args:
        name: What the region is called in results.
        points: Its corners in order, each (x, y) in pixels.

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

    def scaled(self, factor: float) -> "Region":
        """The same place on an image `factor` times the size."""
        return Region(self.name, tuple((factor * x, factor * y) for x, y in self.points))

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


@dataclass(frozen=True)
class Entry:
    """One item of a regions file: a `region`, or the CSS `selector` that finds it in a page.

    It is for one `image` or for all. Its positions are for an image `image_width` pixels wide.
    """

    name: str
    image: str | None
    region: Region | None = None
    selector: str | None = None
    image_width: float | None = None


def read_regions(source: RegionsLike, images: Sequence[str]) -> dict[str, list[Region]]:
    """The regions of each image, from a JSON file or from the same structure in Python.

    Args:
        source: A list of boxes and polygons in pixels, each for all images or for its own "image";
            a mapping from image names to such lists; or a file that holds either.
        images: The names of the images.
    """
    return place_regions(read_entries(source), dict.fromkeys(images))


def read_entries(source: RegionsLike) -> list[Entry]:
    """What `read_regions` reads, checked but not yet placed on any image."""
    entries = _load(Path(source)) if isinstance(source, str | PathLike) else source
    if isinstance(entries, Mapping) and all(isinstance(v, list | tuple) for v in entries.values()):
        owned = [(image, entry) for image, some in entries.items() for entry in some]
    elif isinstance(entries, list | tuple):
        owned = [(e.get("image") if isinstance(e, Mapping) else None, e) for e in entries]
    else:
        raise InputError('regions are a list, or lists by image name: {"a.png": [...]}')
    return [
        _parse(entry, None if image is None else str(image), number)
        for number, (image, entry) in enumerate(owned, 1)
    ]


def place_regions(
    entries: Sequence[Entry], designs: Mapping[str, Design | None], *, same_ppd: bool = False
) -> dict[str, list[Region]]:
    """The regions of each image. Selectors, and scaling from 1× to 2×, need its `Design`.

    Images that are shown at the `same_ppd` count as one design at two densities only if they have
    one shape.
    """
    owners = {entry.image for entry in entries if entry.image is not None}
    matches = match_images(owners, list(designs))
    if strangers := sorted(owners - matches.keys()):
        _warn(
            f"the regions for {', '.join(strangers)} are unused: "
            f"the images are named {', '.join(designs)}"
        )
    sizes = {image: size_of(design.pixels) for image, design in designs.items() if design}
    shared = [e.region for e in entries if e.region and e.image is None and not e.image_width]
    densities = _densities(shared, sizes, same_ppd)
    placed: dict[str, list[Region]] = {image: [] for image in designs}
    for entry in (entry for entry in entries if entry.image not in strangers):
        images = list(designs) if entry.image is None else [matches[entry.image]]
        if entry.region is None:
            for image, region in _select(entry, {image: designs[image] for image in images}):
                placed[image].append(region)
            continue
        for image in images:
            if entry.image_width and image in sizes:
                scale = sizes[image][0] / entry.image_width
            else:
                scale = densities.get(image, 1) if entry.image is None else 1
            placed[image].append(entry.region.scaled(scale))
    return {image: _checked(regions, image) for image, regions in placed.items()}


def warn_of_misfits(regions: Sequence[Region], image: str, size: Size) -> None:
    """Warn of regions that can hardly hold a fixation, which points to the wrong units."""
    for region in regions:
        low, high = np.min(region.points, axis=0), np.max(region.points, axis=0)
        if (np.minimum(high, size) - np.maximum(low, 0) <= 1).any():
            _warn(
                f"region {region.name!r} covers next to none of {image}; "
                f"give it in that image's own {size[0]}×{size[1]} pixels"
            )


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def _densities(
    shared: Sequence[Region], sizes: Mapping[str, Size], same_ppd: bool
) -> dict[str, float]:
    """How much to enlarge `shared` regions on each image that is another at a different density.

    They are taken to be in the pixels of the narrowest image that holds the middle of them all.
    """
    if not shared or len({width for width, _ in sizes.values()}) < 2:
        return {}
    reach = np.max([np.mean(region.points, axis=0) for region in shared], axis=0)
    base = min(sizes, key=lambda image: (bool((reach > sizes[image]).any()), sizes[image]))
    ratios = {image: width / sizes[base][0] for image, (width, _) in sizes.items()}
    scales = {
        image: ratio
        for image, ratio in ratios.items()
        if any(math.isclose(max(ratio, 1 / ratio), usual, rel_tol=0.005) for usual in _DENSITIES)
        and (not same_ppd or math.isclose(sizes[image][1] / sizes[base][1], ratio, rel_tol=0.01))
    }
    if not scales and not same_ppd:
        _log.info(
            'The images differ in width. Regions scale with it if they have an "image_width".'
        )
    for image, scale in scales.items():
        _log.info(
            "Regions for all images are read in the pixels of %s, and scaled by %.3g for %s. Set "
            'their "image" or "image_width" if that is wrong.',
            *(base, scale, image),
        )
    return scales


def _select(entry: Entry, designs: Mapping[str, Design | None]) -> list[tuple[str, Region]]:
    """The first visible match of a selector, in each page that has one."""
    matches = {
        image: design.selected.get(entry.selector or "", []) if design else []
        for image, design in designs.items()
    }
    about = f"region {entry.name!r}: the selector {entry.selector!r} matches"
    if not any(matches.values()):
        has_pages = any(design and design.selected for design in designs.values())
        remedy = "" if has_pages else "; selectors need a report on HTML, SVG or an address"
        raise InputError(f"{about} nothing visible in {', '.join(designs)}{remedy}")
    for image, boxes in matches.items():
        if not boxes:
            _warn(f"{about} nothing visible in {image}, so it is left out there")
        elif len(boxes) > 1:
            _warn(f"{about} {len(boxes)} elements in {image}; the first is used")
    return [(image, Region.box(entry.name, *boxes[0])) for image, boxes in matches.items() if boxes]


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _parse(entry: object, image: str | None, number: int) -> Entry:
    if isinstance(entry, Region):
        return Entry(entry.name, image, entry)
    fields: Mapping[str, Any] = entry if isinstance(entry, Mapping) else {}
    name, selector = fields.get("name", ""), fields.get("selector")
    try:
        if (points := fields.get("points", fields.get("polygon"))) is not None:
            region = Region(name, points)
        elif all(key in fields for key in _BOX):
            region = Region.box(name, *(fields[key] for key in _BOX))
        elif isinstance(selector, str) and selector.strip():
            return Entry(Region.box(name or selector, 0, 0, 1, 1).name, image, selector=selector)
        else:
            raise InputError(
                'it needs "x", "y", "width" and "height", a polygon\'s "points" or a CSS "selector"'
            )
        if (width := fields.get("image_width")) is not None:
            check_number("image_width", width, 0, above=True)
        return Entry(name, image, region, image_width=width)
    except InputError as error:
        raise InputError(f"region {name or number!r}: {error}") from None


def _checked(regions: list[Region], image: str) -> list[Region]:
    if len(regions) > MAX_REGIONS:
        raise InputError(f"{image} has {len(regions):,} regions, past the limit of {MAX_REGIONS:,}")
    for name, count in Counter(region.name for region in regions).items():
        if count > 1:
            raise InputError(f"{image} has {count} regions named {name!r}; name each differently")
    return regions
