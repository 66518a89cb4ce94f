"""How large a design really is: on a screen, or on paper."""

import re
from typing import Literal

from saccadia.arrays import Size
from saccadia.errors import InputError

# The usual sizes of display advertisements, in CSS pixels. Squares are left out, since many
# other images are square.
BANNERS = (
    *((300, 250), (336, 280), (300, 600), (300, 1050), (160, 600), (120, 600)),
    *((728, 90), (970, 90), (970, 250), (468, 60), (320, 50), (320, 100), (300, 50)),
)
_PHONE_WIDTHS = 360, 375, 390, 393, 402, 412, 414, 428, 430, 440
_CM_PER_UNIT = {"mm": 0.1, "cm": 1, "m": 100, "in": 2.54, "ft": 30.48}


def banner_width(size: Size) -> int | None:
    """The width in CSS pixels of a standard banner at 1× or 2×, or a tall one at 4×.

    >>> banner_width((600, 500)), banner_width((800, 600))
    (300, None)
    """
    width, height = size
    densities = (1, 2, 3, 4) if height > 3 * width else (1, 2)  # 1200×1000 may be anything
    return next((width // k for k in densities if (width / k, height / k) in BANNERS), None)


def is_phone_screenshot(size: Size) -> bool:
    """Whether an image is upright, and as wide as a common phone at 1×, 2× or 3×."""
    width, height = size
    return height > 1.5 * width and any(width / density in _PHONE_WIDTHS for density in (1, 2, 3))


def parse_width(width: str) -> tuple[float, Literal["px", "cm"]]:
    """A width with its unit, as CSS pixels or as centimetres.

    >>> parse_width("300px"), parse_width("210 mm")
    ((300.0, 'px'), (21.0, 'cm'))
    """
    parts = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) *(px|mm|cm|m|in|ft)", str(width).strip().lower())
    if not parts or float(parts[1]) < (1 if parts[2] == "px" else 0.01):
        raise InputError(
            f"width is a number with a unit, such as 300px on a screen or 21cm, 210mm or 8.5in "
            f"on paper, not {width!r}"
        )
    number, unit = float(parts[1]), parts[2]
    return (number, "px") if unit == "px" else (number * _CM_PER_UNIT[unit], "cm")
