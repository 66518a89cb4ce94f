"""Turning image files into upright sRGB arrays, a band at a time so that no copy is whole."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from saccadia.arrays import Array, Size
from saccadia.colour import camera_white, srgb_converter, states_its_range
from saccadia.errors import InputError
from saccadia.limits import MAX_PIXELS

VAN_HATEREN_SHAPE = (1024, 1536)

_BAND_PIXELS = 2**18
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_DOCUMENT = "`report`, `simulate` and `serve` take it; or else save it as PNG"
_CLIP = "`simulate`, `report`, `evaluate`, `crop` and `compress` take it; or save a frame as PNG"
# What is often given for an image, by how its file begins.
_OTHER_FORMATS = {
    rb"\s*%PDF-": f"a PDF document; {_DOCUMENT}",
    rb"(?i).{0,3}\s*(<.*)?<(!doctype html|html)": f"a web page; {_DOCUMENT}",
    rb".{0,3}\s*(<.*)?<svg": f"an SVG drawing; {_DOCUMENT}",
    rb"....ftypcrx ": "a camera's raw file; save it as JPEG, PNG or TIFF",
    rb"....(ftyp(?!avi[fs])|moov|mdat|wide)": f"an MP4 or QuickTime video; {_CLIP}",
    rb"\x1a\x45\xdf\xa3": f"a WebM or Matroska video; {_CLIP}",
    rb"RIFF....AVI ": f"an AVI video; {_CLIP}",
    rb"OggS|FLV\x01|YUV4MPEG|\x30\x26\xb2\x75|\0\0\x01[\xb3\xba]|(.{4})?G.{187,191}G.{187,191}G": (
        "a video of an unusual format; convert it to MP4, or save a frame as PNG"
    ),
}
_SIXTEEN_BITS = re.compile(r";16([BLN])$")  # in Pillow's name for a layout of bytes
# By EXIF orientation: what sets it upright, and where the stored top row then lies.
_UPRIGHT = {
    2: (Image.Transpose.FLIP_LEFT_RIGHT, "top"),
    3: (Image.Transpose.ROTATE_180, "bottom"),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, "bottom"),
    5: (Image.Transpose.TRANSPOSE, "left"),
    6: (Image.Transpose.ROTATE_270, "right"),
    7: (Image.Transpose.TRANSVERSE, "right"),
    8: (Image.Transpose.ROTATE_90, "left"),
}


def check_pixel_count(size: Size) -> None:
    """Refuse an image with no pixels or too many."""
    if min(size) < 1:
        raise InputError(f"an image of {size[0]}×{size[1]} pixels is empty")
    if size[0] * size[1] > MAX_PIXELS:
        raise InputError(
            f"{size[0]}×{size[1]} pixels is past the limit of {MAX_PIXELS:,}; scale the image down"
        )


def bands(size: Size, multiple: int = 1) -> list[slice]:
    """Slices of rows, in a `multiple` of rows, small enough that copies stay in the cache."""
    step = multiple * max(1, _BAND_PIXELS // (size[0] * multiple))
    return [slice(row, min(row + step, size[1])) for row in range(0, size[1], step)]


@contextmanager
def opened(path: Path) -> Iterator[ImageFile]:
    """A file opened by its content, and not yet decoded. Faults in the block name the file."""
    # Given a name instead of a file, Pillow maps a raw TIFF into memory and garbles a rotated one.
    with _explained(path), path.open("rb") as file, _our_pixel_limit(), _open(file) as picture:
        check_pixel_count(picture.size)
        yield picture


def decode_file(path: Path, *, keep_alpha: bool) -> Array:
    """An image file as an upright RGB or RGBA array."""
    with opened(path) as picture:
        # Pillow keeps only the high bytes of 16-bit colour, where a camera's values hardly show.
        swapped = _for_low_bytes(picture) if picture.mode == "RGB" else None
        pixels = decode_picture(picture, keep_alpha=keep_alpha)
    if not swapped or pixels.max() >= 64:
        return pixels
    with opened(path) as picture:
        picture.tile = swapped
        values = pixels * np.uint16(256) + decode_picture(picture, keep_alpha=keep_alpha)
    scaled: Array = np.rint(values * np.float32(255 / camera_white(values)))
    return scaled.astype(np.uint8)


def decode_picture(picture: Image.Image, *, keep_alpha: bool = True) -> Array:
    """A Pillow image as an upright RGB or RGBA array."""
    check_pixel_count(picture.size)
    try:
        picture.load()
    except (OSError, SyntaxError, EOFError, ValueError, RuntimeError) as error:
        raise InputError(f"the image is truncated or damaged ({error})") from error
    orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
    turn, top = _UPRIGHT.get(orientation, (None, "top"))
    convert = srgb_converter(picture)
    width, height = picture.size
    sideways = top in ("left", "right")
    for rows in bands(picture.size):
        part = picture.crop((0, rows.start, width, rows.stop))
        values = convert(part if turn is None else part.transpose(turn))
        values = values if keep_alpha else opaque(values)
        if rows.start == 0:
            shape = (width, height) if sideways else (height, width)
            pixels = np.empty((*shape, values.shape[2]), values.dtype)
        if top in ("bottom", "right"):
            rows = slice(height - rows.stop, height - rows.start)
        pixels[(slice(None), rows) if sideways else rows] = values
    return pixels


def decode_van_hateren(path: Path) -> Array:
    """A headerless file of big-endian 16-bit luminances."""
    expected = 2 * VAN_HATEREN_SHAPE[0] * VAN_HATEREN_SHAPE[1]
    with _explained(path):
        if (found := path.stat().st_size) != expected:
            raise InputError(f"it has {found:,} bytes; a van Hateren image has {expected:,}")
        return np.fromfile(path, ">u2").reshape(VAN_HATEREN_SHAPE)


def white_of(pixels: Array) -> int:
    """The value of full intensity for an array's dtype."""
    return int(np.iinfo(pixels.dtype).max) if pixels.dtype.kind == "u" else 1


def has_alpha(pixels: Array) -> bool:
    """Whether the last of an array's channels is opacity."""
    return pixels.shape[2:] in ((2,), (4,))


def opaque(pixels: Array) -> Array:
    """The image laid over white if it has an alpha channel, else the image itself."""
    if not has_alpha(pixels):
        return pixels
    white = white_of(pixels)
    result = np.empty(pixels[..., :-1].shape, pixels.dtype)
    for rows in bands((pixels.shape[1], len(pixels))):
        if pixels.dtype == np.uint8:  # Pillow rounds the same way, several times as fast
            layer = Image.fromarray(pixels[rows])
            page = Image.new(layer.mode[:-1], layer.size, "white")
            page.paste(layer, mask=layer)
            result[rows] = np.atleast_3d(np.asarray(page))
        else:
            alpha = pixels[rows, :, -1:] / np.float32(white)
            blend = pixels[rows, :, :-1] * alpha + white * (1 - alpha)
            result[rows] = np.rint(blend) if white > 1 else blend
    return result


def _for_low_bytes(picture: ImageFile) -> list[Any] | None:
    """How to decode the other byte of each value, if there are two and no stated range."""
    tiles = []
    for tile in picture.tile:
        layout, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if not (found := _SIXTEEN_BITS.search(str(layout))) or states_its_range(picture):
            return None
        is_big = found[1] == "B" or (found[1] == "N" and sys.byteorder == "big")
        other = str(layout)[:-1] + ("L" if is_big else "B")
        tiles.append(tile._replace(args=(other, *rest) if rest else other))
    return tiles


def _open(file: BufferedReader) -> ImageFile:
    start = file.peek(4096)[:4096]
    try:
        picture = Image.open(file)
        if picture.format == "MPEG":  # which Pillow recognises but cannot read
            raise UnidentifiedImageError
        return picture
    except UnidentifiedImageError:
        if start[4:8] == b"ftyp" and start[8:12] in _HEIF_BRANDS:
            return _open_heif(file)
        for signature, kind in _OTHER_FORMATS.items():
            if re.match(signature, start, re.DOTALL):
                raise InputError(f"it is {kind}") from None
        if start[:4] in (b"II*\0", b"MM\0*"):
            cause = "this TIFF is damaged, or is float colour; save it with 8 or 16 bits"
        else:
            cause = "it is not an image, or its header is damaged" if start else "it is empty"
        raise InputError(cause) from None


def _open_heif(file: BufferedReader) -> ImageFile:
    try:
        import pillow_heif
    except ImportError:
        raise InputError('HEIC needs an extra: pip install ".[heic]"') from None
    pillow_heif.register_heif_opener()
    return Image.open(file)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn whatever reading `path` raises into an `InputError` that names it."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        limit = f"past the limit of {MAX_PIXELS:,} pixels"
        raise InputError(f"cannot read {path}: it is {limit}; scale the image down") from None
    except (OSError, SyntaxError, EOFError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from error


@contextmanager
def _our_pixel_limit() -> Iterator[None]:
    """Raise Pillow's global limit, which a 108-megapixel photo passes, while files are open."""
    with _limit_lock:
        usual = _usual_limits[0] if _usual_limits else Image.MAX_IMAGE_PIXELS
        _usual_limits.append(usual)
        Image.MAX_IMAGE_PIXELS = usual and max(usual, MAX_PIXELS)
    try:
        yield
    finally:
        with _limit_lock:
            _usual_limits.pop()
            if not _usual_limits:
                Image.MAX_IMAGE_PIXELS = usual


_usual_limits: list[int | None] = []  # one for each open file
_limit_lock = Lock()
if hasattr(os, "register_at_fork"):  # or a child could inherit the lock while it is held
    os.register_at_fork(
        before=_limit_lock.acquire,
        after_in_parent=_limit_lock.release,
        after_in_child=_limit_lock.release,
    )
# Where Pillow would warn of our own limit, we refuse the file instead.
warnings.filterwarnings("ignore", f".* limit of {MAX_PIXELS} ", Image.DecompressionBombWarning)
