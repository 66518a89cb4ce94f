"""Viewing geometry: how many pixels make one degree of visual angle (`ppd`)."""

import logging
import math
from collections.abc import Collection
from dataclasses import dataclass

from saccadia.arrays import Size
from saccadia.designs.sizes import banner_width
from saccadia.errors import InputError, check_count, check_number
from saccadia.limits import MAX_FIELD_DEG2, MAX_SIDE_DEG

DEFAULT_SPAN_DEG = 33.0
PAGE_ASPECT = 2.5
PAGE_WIDTH_PX = 320  # of the narrowest phone


@dataclass(frozen=True, kw_only=True)
class Screen:
    """A flat screen that shows images pixel for pixel.

    Args:
        width_px: Its width in pixels.
        width_cm: Its width in centimetres.
        distance_cm: Its distance from the eye in centimetres.

    >>> round(Screen(width_px=1920, width_cm=53, distance_cm=60).ppd, 1)
    37.9
    """

    width_px: int
    width_cm: float
    distance_cm: float

    def __post_init__(self) -> None:
        check_count("width_px", self.width_px)
        check_number("width_cm", self.width_cm, 0, above=True)
        check_number("distance_cm", self.distance_cm, 0, above=True)

    @property
    def ppd(self) -> float:
        """Pixels in the degree straight ahead."""
        return 2 * self.distance_cm * math.tan(math.radians(0.5)) * self.width_px / self.width_cm


def camera_ppd(width_px: int, *, fov_deg: float) -> float:
    """The mean pixels per degree of a camera's frame.

    Args:
        width_px: The frame's width in pixels.
        fov_deg: The degrees that this width spans.
    """
    return check_count("width_px", width_px) / check_number("fov_deg", fov_deg, 0, 360, above=True)


def is_page(size: Size) -> bool:
    """Whether an image is so tall that people would scroll through it."""
    return size[1] > PAGE_ASPECT * size[0] and not is_strip(size)


def is_strip(size: Size) -> bool:
    """Whether a tall image is only a part of a screen: narrower than any, or a banner's size."""
    is_narrow = size[0] < PAGE_WIDTH_PX or banner_width(size) is not None
    return is_narrow and size[1] > PAGE_ASPECT * size[0]


def resolve_ppd(size: Size, ppd: float | None = None) -> float:
    """The given `ppd`, checked, or the default: the longer side (a page's width) spans 33°."""
    if ppd is None:
        return (size[0] if is_page(size) else max(size)) / DEFAULT_SPAN_DEG
    return check_number("ppd", ppd, 0, above=True)


def announce_assumed(ppds: Collection[float] = (), options: str = "`ppd`") -> None:
    """Say that the default geometry gave these `ppds`, and which `options` would set it."""
    ends = dict.fromkeys(f"{end(ppds):.1f}" for end in (min, max) if ppds)
    logging.getLogger(__name__).info(
        "Assumed that the longer side (a long page's width) spans %g°%s. Set it with %s.",
        DEFAULT_SPAN_DEG,
        f": {' to '.join(ends)} pixels per degree" if ends else "",
        options,
    )


def check_field(size: Size, ppd: float) -> None:
    """Refuse a field of view too large to model, which usually comes from a mistaken `ppd`."""
    width, height = size[0] / ppd, size[1] / ppd
    if max(width, height) > MAX_SIDE_DEG or width * height > MAX_FIELD_DEG2:
        scroll = ", or scroll it with `analysis.pages.simulate_page`" if is_page(size) else ""
        raise InputError(
            f"at {ppd:g} pixels per degree the image spans {width:,.0f}° × {height:,.0f}°, past "
            f"the limit of {MAX_SIDE_DEG:,}° a side and {MAX_FIELD_DEG2:,} square degrees; "
            f"give a larger ppd{scroll}"
        )
