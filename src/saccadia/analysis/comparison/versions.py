"""The images of a comparison, each with its layout and its regions."""

import logging
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeAlias, cast

import numpy as np

from saccadia.analysis.found_regions import find_regions, suggest_regions
from saccadia.analysis.pages import PageLayout
from saccadia.analysis.placement import Placement
from saccadia.analysis.regions import (
    Region,
    RegionsLike,
    place_regions,
    read_entries,
    warn_of_misfits,
)
from saccadia.designs.browser import Browser
from saccadia.designs.design import Design
from saccadia.designs.sizes import banner_width
from saccadia.designs.sources import Document, find_designs
from saccadia.errors import InputError, InputWarning, check_count
from saccadia.geometry import announce_assumed
from saccadia.images import ImageLike, Pixels, size_of
from saccadia.limits import MAX_TOTAL_PIXELS, MAX_VERSIONS

DesignLike: TypeAlias = ImageLike | Document | Design
ImagesLike: TypeAlias = ImageLike | Iterable[ImageLike] | Mapping[str, DesignLike]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Version:
    """One image of a comparison. Its `suggestions` are elements that could become regions."""

    name: str
    pixels: Pixels = field(repr=False)
    layout: PageLayout
    regions: list[Region]
    suggestions: list[Region] = field(default_factory=list, repr=False)


def read_versions(
    named: Mapping[str, DesignLike], regions: RegionsLike, placement: Placement
) -> list[Version]:
    """Read or draw each image, lay it out, and say how it will be viewed.

    Where no `regions` are given, the main elements of documents take their place.
    """
    entries = read_entries(regions)
    check_count("the number of images in one comparison", len(named), 1, MAX_VERSIONS)
    selectors = {entry.selector for entry in entries if entry.selector}
    designs: dict[str, Design] = {}
    with Browser() as browser:
        for name, image in named.items():
            designs[name] = placement.open(image, browser, selectors)
            check_total_pixels(designs.values())
    if entries:
        placed = list(place_regions(entries, designs, same_ppd=bool(placement.ppd)).values())
    else:
        placed = find_regions(list(designs.values()))
        if found := dict.fromkeys(region.name for regions in placed for region in regions):
            _log.info("Found these regions: %s.", "; ".join(found))
    marked = list(zip(designs.values(), placed, strict=True))
    versions = []
    for name, (design, own), others in zip(designs, marked, suggest_regions(marked), strict=True):
        layout = placement.lay_out(design)
        _log.info("%s is %s.", name, layout.describe())
        if placement.screen and not placement.width and banner_width(layout.size):
            _log.info("It has a standard banner's size; give `width` if it is shown at another.")
        for fault in design.faults:
            warnings.warn(fault, InputWarning, stacklevel=3)
        warn_of_misfits(own, name, layout.size)
        versions.append(Version(name, design.pixels, layout, own, others))
    if ppds := [each.layout.ppd for each in versions if placement.is_assumed(designs[each.name])]:
        announce_assumed(ppds, "`screen` desktop, laptop or phone for a screenshot, or with `ppd`")
    scales = {(version.layout.size[0], version.layout.ppd) for version in versions}
    if ppds and len(scales) > len(dict(scales)):
        warnings.warn(
            "images of one width are viewed at different scales, because their heights differ; "
            "if they are pages, choose a screen",
            InputWarning,
            stacklevel=3,
        )
    return versions


def check_total_pixels(designs: Iterable[Design]) -> None:
    """Refuse more pixels than one comparison may hold."""
    if sum(math.prod(size_of(design.pixels)) for design in designs) > MAX_TOTAL_PIXELS:
        raise InputError(f"together the images are past the limit of {MAX_TOTAL_PIXELS:,} px")


def name_images(images: ImagesLike) -> Mapping[str, DesignLike]:
    """Files go by their own names, and images in memory by their numbers."""
    if isinstance(images, Mapping):
        return images
    is_one = isinstance(images, str | np.ndarray) or not isinstance(images, Iterable)
    several: list[Any] = [images] if is_one else list(cast(Iterable[Any], images))
    if all(isinstance(image, str | PathLike) for image in several):
        return find_designs(several)
    return {f"image {number}": image for number, image in enumerate(several, 1)}
