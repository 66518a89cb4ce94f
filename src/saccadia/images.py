"""Images: reading files, checking arrays, and the forms that models work from."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Size
from saccadia.decoding import check_pixel_count, decode_file, decode_picture, decode_van_hateren
from saccadia.errors import InputError, check_number
from saccadia.files import FilePath
from saccadia.geometry import resolve_ppd

VAN_HATEREN_SUFFIXES = frozenset({".iml", ".imc"})
VAN_HATEREN_PPD = 60.0
IMAGE_SUFFIXES = VAN_HATEREN_SUFFIXES | {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"),
}


@dataclass(frozen=True, eq=False)
class LinearImage:
    """(H, W) values proportional to luminance, in any positive range, with `ppd` if it is known."""

    luminance: Array
    ppd: float | None = None

    def __post_init__(self) -> None:
        values = np.asarray(self.luminance, dtype=np.float32)
        if values.ndim != 2 or values.size == 0:
            raise InputError(f"a linear image must have shape (height, width), not {values.shape}")
        check_pixel_count(size_of(values))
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

    Returns an (H, W, 3) array, or (H, W, 4) for a transparent file with `keep_alpha`. The dtype
    is uint8, or uint16 for 16-bit grey. Van Hateren's `.iml` and `.imc` give a `LinearImage`.
    """
    path = Path(path)
    if path.suffix.lower() in VAN_HATEREN_SUFFIXES:
        return LinearImage(decode_van_hateren(path), VAN_HATEREN_PPD)
    pixels = decode_file(path)
    return pixels if keep_alpha else opaque(pixels)


def find_images(paths: FilePath | Iterable[FilePath]) -> dict[str, Path]:
    """Files, and the images anywhere under folders, by names that do not depend on their order.

    A name is the file's own if no other shares it, else its path from the folder that holds all
    its namesakes. Files that are named outright are not checked until they are read.
    """
    found: dict[str, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        files = sorted(_images_under(path)) if path.is_dir() else [path]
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


def white_of(pixels: Array) -> int:
    """The value of full intensity for an array's dtype."""
    return int(np.iinfo(pixels.dtype).max) if pixels.dtype.kind == "u" else 1


def opaque(pixels: Array) -> Array:
    """The image laid over white if it has an alpha channel, else the image itself."""
    if pixels.ndim == 2 or pixels.shape[2] in (1, 3):
        return pixels
    white = white_of(pixels)
    result = np.empty_like(pixels[..., :-1])
    for rows in _bands(pixels):
        values = pixels[rows].astype(np.float32)
        blend = white - (white - values[..., :-1]) * (values[..., -1:] / white)
        result[rows] = np.rint(blend) if white > 1 else blend
    return result


def to_picture(pixels: Pixels, size: Size | None = None) -> Image.Image:
    """The image as an opaque 8-bit sRGB picture, resampled to `size` if one is given."""
    if isinstance(pixels, LinearImage):  # exposed so that 0.1% of the pixels are white
        white = float(np.quantile(pixels.luminance, 0.999)) or 1.0
        pixels = encode_srgb(np.minimum(pixels.luminance / white, 1))
    values = opaque(_to_bytes(pixels))
    picture = Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)
    if size is not None and size != picture.size:
        picture = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def decode_srgb(values: Array) -> Array:
    """sRGB values in 0–1 as linear light."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encode_srgb(light: Array) -> Array:
    """Linear light in 0–1 as sRGB values."""
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _images_under(folder: Path) -> Iterator[Path]:
    """Files with an image's suffix, leaving out hidden files and folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in IMAGE_SUFFIXES)


def _bands(pixels: Array) -> list[slice]:
    """Slices of rows small enough that float copies of them stay in the cache."""
    step = max(1, 2**16 // pixels.shape[1])
    return [slice(row, row + step) for row in range(0, len(pixels), step)]


def _to_bytes(pixels: Array) -> Array:
    if pixels.dtype == np.uint8:
        return pixels
    result = np.empty(pixels.shape, np.uint8)
    for rows in _bands(pixels):
        result[rows] = np.rint(pixels[rows] * np.float32(255 / white_of(pixels)))
    return result


def _checked(pixels: Array) -> Array:
    shape = pixels.shape
    if pixels.ndim == 3 and shape[0] <= 4 < shape[2]:
        raise InputError(f"shape {shape} looks channels-first; use np.moveaxis(image, 0, -1)")
    if pixels.ndim not in (2, 3) or pixels.size == 0 or shape[2:] > (4,):
        raise InputError(f"an image has shape (H, W) or (H, W, 1 to 4 channels), not {shape}")
    check_pixel_count(size_of(pixels))
    if pixels.dtype.kind == "f":
        low, high = float(pixels.min()), float(pixels.max())
        if not np.isfinite([low, high]).all():
            raise InputError("the image contains NaN or infinite values")
        if low < -1e-3 or high > 1 + 1e-3:
            raise InputError(
                f"a float image must lie in 0–1, but this one spans {low:g} to {high:g}; "
                "divide 0–255 values by 255, or wrap linear light in LinearImage"
            )
    elif pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise InputError(f"an image must be uint8, uint16 or float in 0–1, not {pixels.dtype}")
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
