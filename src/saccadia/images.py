"""Images: reading files, checking arrays, and the forms that models work from."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Size
from saccadia.colour import decode_srgb, encode_srgb
from saccadia.decoding import (
    bands,
    check_pixel_count,
    decode_file,
    decode_picture,
    decode_van_hateren,
    has_alpha,
    opaque,
    white_of,
)
from saccadia.errors import InputError, check_number
from saccadia.files import FilePath
from saccadia.geometry import resolve_ppd

__all__ = [
    "IMAGE_SUFFIXES",
    "VAN_HATEREN_SUFFIXES",
    "ImageLike",
    "LinearImage",
    "Pixels",
    "as_pixels",
    "decode_srgb",
    "encode_srgb",
    "files_under",
    "find_images",
    "has_alpha",
    "is_ppd_assumed",
    "opaque",
    "ppd_of",
    "read_image",
    "size_of",
    "to_picture",
    "white_of",
]

VAN_HATEREN_SUFFIXES = frozenset({".iml", ".imc"})
VAN_HATEREN_PPD = 60.0
IMAGE_SUFFIXES = VAN_HATEREN_SUFFIXES | {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"),
}


@dataclass(frozen=True, eq=False)
class LinearImage:
    """An image in linear light.

    Args:
        luminance: (H, W) values proportional to luminance, in any positive range.
        ppd: Its pixels per degree, if they are known.
    """

    luminance: Array
    ppd: float | None = None

    def __post_init__(self) -> None:
        values = np.asarray(self.luminance)
        if values.ndim != 2:
            raise InputError(f"a linear image must have shape (height, width), not {values.shape}")
        check_pixel_count(size_of(values))
        values = values.astype(np.float32, copy=False)
        if not (values.min() >= 0 and np.isfinite(values.max())):
            raise InputError("a linear image must be finite and not negative")
        if self.ppd is not None:
            check_number("ppd", self.ppd, 0, above=True)
        object.__setattr__(self, "luminance", values)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.luminance.shape

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> Array:
        return np.array(self.luminance, dtype=dtype, copy=copy)

    def __getitem__(self, crop: tuple[slice, slice]) -> "LinearImage":
        return LinearImage(self.luminance[crop], self.ppd)


Pixels: TypeAlias = Array | LinearImage
ImageLike: TypeAlias = Pixels | Image.Image | FilePath


def read_image(path: FilePath, *, keep_alpha: bool = False) -> Pixels:
    """Read a file as it would be displayed: upright, in sRGB, and over white where transparent.

    Args:
        path: The image file.
        keep_alpha: Whether a transparent file gives (H, W, 4) instead.

    Returns:
        An (H, W, 3) array of uint8, or of uint16 for deeper grey. Van Hateren's `.iml` and `.imc`
        files give a `LinearImage`.
    """
    path = Path(path)
    if path.suffix.lower() in VAN_HATEREN_SUFFIXES:
        return LinearImage(decode_van_hateren(path), VAN_HATEREN_PPD)
    return decode_file(path, keep_alpha=keep_alpha)


def find_images(paths: FilePath | Iterable[FilePath]) -> dict[str, Path]:
    """Files, and the images anywhere under folders, by names that do not depend on their order.

    A name is the file's own if no other shares it, else its path from the folder that holds all
    its namesakes. Files that are named outright are not checked until they are read.
    """
    found: dict[str, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        files = sorted(files_under(path)) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no images")
        for file in files:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100 (links keep their names)
    if not found:
        raise InputError("give at least one image or folder")
    folders = defaultdict(list)
    for location, file in found.items():
        folders[file.name].append(location.removesuffix(file.name))
    roots = {name: os.path.commonpath(places) for name, places in folders.items()}
    return {
        location.removeprefix(roots[file.name]).replace(os.sep, "/").lstrip("/"): file
        for location, file in found.items()
    }


def as_pixels(image: ImageLike) -> Pixels:
    """Any accepted image as linear light, or as a checked array of its own dtype and channels."""
    if isinstance(image, LinearImage):
        return image
    if isinstance(image, Image.Image):
        return decode_picture(image)
    if isinstance(image, str) or hasattr(image, "__fspath__"):
        return read_image(image, keep_alpha=True)
    return _checked(np.asarray(image))


def size_of(pixels: Pixels) -> Size:
    """(width, height)."""
    return pixels.shape[1], pixels.shape[0]


def ppd_of(pixels: Pixels, ppd: float | None = None) -> float:
    """The given `ppd`, else the image's own calibration, else the default geometry."""
    if ppd is None and isinstance(pixels, LinearImage):
        ppd = pixels.ppd
    return resolve_ppd(size_of(pixels), ppd)


def is_ppd_assumed(pixels: Pixels, ppd: float | None) -> bool:
    """Whether `ppd_of` falls back on the default geometry."""
    return ppd is None and not (isinstance(pixels, LinearImage) and pixels.ppd)


def to_picture(
    pixels: Pixels, size: Size | None = None, *, keep_alpha: bool = False, in_halves: bool = False
) -> Image.Image:
    """The image as an 8-bit sRGB picture, resampled to `size` if one is given.

    It is RGB, over white where transparent, or RGBA for an image with alpha and `keep_alpha`.
    `in_halves` resamples on two threads, which may round a few pixels the other way.
    """
    width, height = size_of(pixels)
    size = (width, height) if size is None else size
    # Blocks are averaged first, band by band, down to no less than three times the size.
    across, down = max(1, width // (3 * size[0])), max(1, height // (3 * size[1]))
    values, to_bytes = np.asarray(pixels), _byte_converter(pixels)
    mode = "RGBA" if keep_alpha and has_alpha(values) else "RGB"
    picture = Image.new(mode, (-(-width // across), -(-height // down)), None)
    for rows in bands((width, height), down):
        band = to_bytes(values[rows])
        band = band if keep_alpha else opaque(band)
        part = Image.fromarray(band[..., 0] if band.shape[2:] == (1,) else band)
        part = part if across == down == 1 else part.reduce((across, down))
        picture.paste(part if part.mode == mode else part.convert(mode), (0, rows.start // down))
    if size == (width, height):
        return picture
    if not in_halves:
        return picture.resize(size, Image.Resampling.BICUBIC, (0, 0, width / across, height / down))
    from saccadia.compiled import in_threads  # which loads Numba

    resized, cuts = Image.new(mode, size, None), (0, size[1] // 2, size[1])

    def resample(start: int, stop: int) -> None:
        for top, bottom in pairwise(cuts[start : stop + 1]):
            box = 0, top / size[1] * height / down, width / across, bottom / size[1] * height / down
            resized.paste(picture.resize((size[0], bottom - top), box=box), (0, top))

    in_threads(resample, 2)
    return resized


def files_under(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """Files with one of `suffixes`, through links and leaving out what is hidden.

    A folder that cannot be listed, or a link to nothing, is kept: reading it will say why.
    """
    found: list[Path] = []
    visited: set[str] = set()
    roots = [folder]

    def keep(error: OSError) -> None:
        found.append(Path(error.filename))

    for root in roots:  # links come last, so that a folder is found under its own name
        for parent, folders, names in os.walk(root, onerror=keep):
            if (place := os.path.realpath(parent)) in visited:
                folders.clear()
                continue
            visited.add(place)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            links = (Path(parent, name) for name in folders if Path(parent, name).is_symlink())
            roots += (link for link in links if not Path(place).is_relative_to(link.resolve()))
            files = (Path(parent, name) for name in names if not name.startswith("."))
            found += (file for file in files if file.suffix.lower() in suffixes or _is_lost(file))
    return found


def _is_lost(file: Path) -> bool:
    """Whether it may be a link to a folder that is gone."""
    return not file.suffix and not os.path.exists(file)  # noqa: PTH110


def _byte_converter(pixels: Pixels) -> Callable[[Array], Array]:
    """A function from any part of the image to 8-bit sRGB."""
    if isinstance(pixels, LinearImage):  # exposed so that 0.1% of the pixels are white
        white = float(np.quantile(pixels.luminance, 0.999) or pixels.luminance.max() or 1)
        return lambda light: _to_bytes(encode_srgb(np.minimum(light, white) / white))
    return _to_bytes


def _to_bytes(values: Array) -> Array:
    if values.dtype == np.uint8:
        return values
    scaled: Array = np.rint(values * np.float32(255 / white_of(values)))
    return scaled.astype(np.uint8)


def _checked(pixels: Array) -> Array:
    shape, dtype = pixels.shape, pixels.dtype
    if dtype.name not in ("uint8", "uint16", "float16", "float32", "float64"):
        raise InputError(
            f"an image is a path, a Pillow image, or an array of uint8, uint16 or floats in 0–1, "
            f"not of {dtype}; convert it with astype"
        )
    if pixels.ndim == 3 and shape[0] <= 4 < shape[2]:
        raise InputError(f"shape {shape} looks channels-first; use np.moveaxis(image, 0, -1)")
    if pixels.ndim not in (2, 3) or pixels.size == 0 or shape[2:] > (4,):
        raise InputError(f"an image has shape (H, W) or (H, W, 1 to 4 channels), not {shape}")
    check_pixel_count(size_of(pixels))
    if dtype.kind == "f":
        low, high = float(pixels.min()), float(pixels.max())
        if not np.isfinite([low, high]).all():
            raise InputError("the image contains NaN or infinite values")
        if low < -1e-3 or high > 1 + 1e-3:
            raise InputError(
                f"a float image must lie in 0–1, but this one spans {low:g} to {high:g}; "
                "divide 0–255 values by 255, or wrap linear light in LinearImage"
            )
    return pixels.astype(dtype.newbyteorder("="), copy=False)
