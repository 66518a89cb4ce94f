"""Turning image files into upright sRGB arrays."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from saccadia.arrays import Array, Size
from saccadia.errors import InputError
from saccadia.limits import MAX_PIXELS

VAN_HATEREN_SHAPE = (1024, 1536)

# Pillow's own guard would warn about a 108-megapixel photo; it is raised to our limit.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def check_pixel_count(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise InputError(f"{size[0]}×{size[1]} pixels is past the limit of {MAX_PIXELS:,}")


def decode_file(path: Path) -> Array:
    """An image file as an RGB or RGBA array."""
    try:
        with Image.open(path) as picture:
            return decode_picture(picture)
    except UnidentifiedImageError:
        raise InputError(f"{path} is not an image in a format that can be read") from None
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def decode_picture(picture: Image.Image) -> Array:
    """A Pillow image as an RGB or RGBA array."""
    check_pixel_count(picture.size)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        return np.repeat(np.asarray(picture).astype(np.uint16)[..., None], 3, axis=2)
    return np.array(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))


def decode_van_hateren(path: Path) -> Array:
    """A headerless file of big-endian 16-bit luminances."""
    expected = 2 * VAN_HATEREN_SHAPE[0] * VAN_HATEREN_SHAPE[1]
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    if (found := path.stat().st_size) != expected:
        raise InputError(f"{path} has {found:,} bytes; a van Hateren image has {expected:,}")
    return np.fromfile(path, ">u2").reshape(VAN_HATEREN_SHAPE)
