"""The images of a comparison, each with its layout and its regions."""

import logging
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeAlias, cast

import numpy as np

from saccadia.analysis.pages import Layout, lay_out
from saccadia.analysis.regions import Region, RegionsLike, read_regions, warn_of_misfits
from saccadia.errors import InputError, InputWarning, check_count
from saccadia.geometry import announce_assumed
from saccadia.images import ImageLike, Pixels, as_pixels, find_images
from saccadia.limits import (
    MAX_TOTAL_PIXELS,
    MAX_VERSIONS,
)

ImagesLike: TypeAlias = ImageLike | Iterable[ImageLike] | Mapping[str, ImageLike]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Version:
    """One image of a comparison."""

    name: str
    pixels: Pixels = field(repr=False)
    layout: Layout
    regions: list[Region]


def read_versions(
    images: ImagesLike, regions: RegionsLike, screen: str | None, ppd: float | None
) -> list[Version]:
    """Read and lay out each image, and say how it will be viewed."""
    named = _named(images)
    check_count("the number of images in one comparison", len(named), 1, MAX_VERSIONS)
    versions: list[Version] = []
    for name, own_regions in read_regions(regions, list(named)).items():
        pixels = as_pixels(named[name])
        layout = lay_out(pixels, ppd=ppd, screen=screen)
        _log.info("%s is %s.", name, layout.describe())
        warn_of_misfits(own_regions, name, layout.size)
        versions.append(Version(name, pixels, layout, own_regions))
        if sum(math.prod(version.layout.size) for version in versions) > MAX_TOTAL_PIXELS:
            raise InputError(f"together the images are past the limit of {MAX_TOTAL_PIXELS:,} px")
    if screen is None and ppd is None:
        ppds = [version.layout.ppd for version in versions]
        announce_assumed(ppds, "--screen desktop, laptop or phone for a screenshot, or with --ppd")
    scales = {(version.layout.size[0], version.layout.ppd) for version in versions}
    if len(scales) > len(dict(scales)):
        warnings.warn(
            "images of one width are viewed at different scales, because their heights differ; "
            "if they are pages, choose a screen",
            InputWarning,
            stacklevel=3,
        )
    return versions


def _named(images: ImagesLike) -> Mapping[str, ImageLike]:
    """Files go by their own names, and images in memory by their numbers."""
    if isinstance(images, Mapping):
        return images
    is_one = isinstance(images, str | np.ndarray) or not isinstance(images, Iterable)
    several: list[Any] = [images] if is_one else list(cast(Iterable[Any], images))
    if all(isinstance(image, str | PathLike) for image in several):
        return find_images(several)
    return {f"image {number}": image for number, image in enumerate(several, 1)}
