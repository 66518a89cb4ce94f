"""What the jobs that make one image from another share."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from saccadia.display.pictures import save_picture
from saccadia.files import FilePath, record_of, write_record
from saccadia.geometry import announce_assumed
from saccadia.images import Pixels, has_alpha, is_ppd_assumed, ppd_of, read_image, to_picture

_WITH_16_BITS = (".png", ".tif", ".tiff")
_WITH_ALPHA = (*_WITH_16_BITS, ".webp", ".avif")


def read_for(image: FilePath, out: FilePath) -> Pixels:
    """An image file, with its transparency if the format of `out` holds it."""
    return read_image(image, keep_alpha=Path(out).suffix.lower() in _WITH_ALPHA)


def write_still(pixels: Pixels, out: FilePath) -> None:
    """Write an image, with its depth if the format of `out` holds it."""
    is_deep = isinstance(pixels, np.ndarray) and pixels.dtype == np.uint16 and not has_alpha(pixels)
    if is_deep and Path(out).suffix.lower() in _WITH_16_BITS:  # only grey is read at 16 bits
        save_picture(Image.fromarray(np.asarray(pixels)[..., 0]), out)
    else:
        save_picture(to_picture(pixels, keep_alpha=True), out)


def record_still(
    image: FilePath, out: FilePath, pixels: Pixels, ppd: float | None, **facts: object
) -> None:
    """Write the run's record beside its output, and say if the geometry was assumed."""
    used = ppd_of(pixels, ppd)
    if is_ppd_assumed(pixels, ppd):
        announce_assumed([used])
    write_record(record_of(out), image=os.fspath(image), ppd=used, **facts)
