"""Bringing a picture's own mode, depth and colour profile to sRGB."""

import logging
import warnings
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from saccadia.arrays import Array
from saccadia.errors import InputError, InputWarning

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_WHITE_16 = 65535


def srgb_converter(picture: Image.Image) -> Callable[[Image.Image], Array]:
    """A function from any part of `picture` to sRGB, with alpha if the picture has transparency."""
    deep = picture.mode in ("I", "F") or picture.mode.startswith("I;16")
    black, white = _range_of(picture) if deep else (0, _WHITE_16)
    profile = picture.info.get("icc_profile")
    transform = _transform(profile, "I;16" if deep else picture.mode) if profile else None
    transparent = picture.has_transparency_data

    def convert_deep(part: Image.Image) -> Array:
        values = np.asarray(part)
        grey = np.rint((values - np.float32(black)) * (_WHITE_16 / (white - black)))
        grey = grey.astype(np.uint16)
        if transform is not None:
            grey = np.asarray(transform.apply(Image.fromarray(grey)))[..., 1] * np.uint16(257)
        if not transparent:
            return np.dstack([grey] * 3)
        visible = values != picture.info["transparency"]
        return np.dstack([grey] * 3 + [visible * np.uint16(_WHITE_16)])

    def convert(part: Image.Image) -> Array:
        plain = _in_mode(part, "RGBA" if transparent else "RGB")
        if transform is None:
            return np.asarray(plain)
        source = part if part.mode == transform.input_mode else plain
        colours = transform.apply(_in_mode(source, transform.input_mode))
        if transparent:
            colours.putalpha(plain.getchannel("A"))
        return np.asarray(colours)

    return convert_deep if deep else convert


def states_its_range(picture: Image.Image) -> bool:
    """Whether a file was prepared for display, and so is no camera's raw dump."""
    return any(key in picture.info for key in ("icc_profile", "srgb", "transparency"))


def camera_white(values: Array) -> int:
    """White for 16-bit values, of which a camera may have used only the lowest 8 to 14 bits."""
    high = int(values.max())
    bits = next((bits for bits in (8, 10, 12, 14) if 0 < high < 2**bits), 16)
    # Values that were scaled up from fewer bits are evenly spaced, and are truly dark.
    if bits == 16 or np.gcd.reduce(values, axis=None) in (16, 64, 256, 257):
        return _WHITE_16
    logging.getLogger(__name__).warning(
        "A 16-bit file has no value past %d bits; reading %d as white.", bits, 2**bits - 1
    )
    return int(2**bits - 1)


def decode_srgb(values: Array) -> Array:
    """sRGB values in 0–1 as linear light."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encode_srgb(light: Array) -> Array:
    """Linear light in 0–1 as sRGB values."""
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _in_mode(picture: Image.Image, mode: str) -> Image.Image:
    return picture if picture.mode == mode else picture.convert(mode)


def _range_of(picture: Image.Image) -> tuple[float, float]:
    """Black and white of deep grey, whose files seldom state them."""
    is_16_bit = picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM")
    if is_16_bit and states_its_range(picture):
        return 0, _WHITE_16
    values = np.asarray(picture)
    if is_16_bit:
        return 0, camera_white(values)
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        raise InputError("the image contains NaN or infinite values")
    for white in 1, 255, _WHITE_16:
        if low >= 0 and high <= white and (white == 1 or high > white / 16):
            return 0, white
    black, top = min(low, 0), max(high, 0)
    message = f"the image has no usual range; reading {black:g} as black and {top:g} as white"
    warnings.warn(message, InputWarning, stacklevel=2)
    return black, top


def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        return _needed_transform(profile, mode)
    except (OSError, TypeError, ImageCms.PyCMSError):
        message = "the image's colour profile is damaged; reading its values as sRGB"
        warnings.warn(message, InputWarning, stacklevel=2)
        return None


@lru_cache(maxsize=8)
def _needed_transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """The transform to sRGB; None if the profile is for another mode, or is sRGB in effect."""
    from PIL import ImageCms

    source = ImageCms.ImageCmsProfile(BytesIO(profile))
    space = source.profile.xcolor_space.strip()
    input_mode = {
        "GRAY": {"L": "L", "LA": "L", "I;16": "I;16"}.get(mode),
        "RGB": None if mode in ("CMYK", "LAB", "I;16") else "RGB",
        "CMYK": "CMYK" if mode == "CMYK" else None,
    }.get(space)
    if input_mode is None:
        return None
    transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), input_mode, "RGB")
    if space == "CMYK":
        return transform
    steps = np.arange(0, 256, 15, dtype=np.uint8)
    cube = steps[np.indices([len(steps)] * 3).reshape(3, 1, -1).T]
    ramp = steps[None] * np.uint16(257) if input_mode == "I;16" else steps[None]
    probe, expected = (cube, cube) if space == "RGB" else (ramp, steps[:, None])
    change = np.asarray(transform.apply(Image.fromarray(probe)), dtype=int) - expected
    return transform if np.abs(change).max() > 1 else None
