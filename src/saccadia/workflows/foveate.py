"""Foveated files: a view from given gaze points, or a smaller file from predicted ones."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from saccadia.analysis import compression
from saccadia.arrays import Array, Size
from saccadia.display.pictures import save_picture
from saccadia.errors import InputError, check_choice, check_count
from saccadia.files import (
    FilePath,
    claim,
    record_of,
    write_bytes,
    write_record,
)
from saccadia.geometry import announce_assumed
from saccadia.images import (
    Pixels,
    has_alpha,
    is_ppd_assumed,
    ppd_of,
    read_image,
    to_picture,
)
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.vision.foveation import CUTOFF_CPD, HALF_RESOLUTION_DEG, foveate

_FORMAT_OF = {".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
_WITH_16_BITS = (".png", ".tif", ".tiff")
_WITH_ALPHA = (*_WITH_16_BITS, ".webp", ".avif")
_SVT_AV1_BLOCK_PX = 64
_SVT_AV1_PER_QP = 6  # AV1's step doubles in about 36 of its units, and H.264's in 6
_CSV_BLOCK_PX = 16


def foveate_file(
    image: FilePath,
    at: ArrayLike,
    out: FilePath,
    ppd: float | None = None,
    *,
    half_resolution_deg: float = HALF_RESOLUTION_DEG,
    cutoff_cpd: float = CUTOFF_CPD,
    overwrite: bool = False,
) -> None:
    """Write `foveate`'s view of a file, with its alpha and depth if the format holds them."""
    suffix = Path(out).suffix.lower()
    with claim(out, record_of(out), overwrite=overwrite, inputs=[image]):
        pixels = read_image(image, keep_alpha=suffix in _WITH_ALPHA)
        eye: dict[str, Any] = {"half_resolution_deg": half_resolution_deg, "cutoff_cpd": cutoff_cpd}
        seen = foveate(pixels, at, ppd, **eye)
        is_deep = isinstance(seen, np.ndarray) and seen.dtype == np.uint16 and not has_alpha(seen)
        if is_deep and suffix in _WITH_16_BITS:  # only grey is read at 16 bits
            save_picture(Image.fromarray(np.asarray(seen)[..., 0]), out)
        else:
            save_picture(to_picture(seen, keep_alpha=True), out)
        _record(image, out, pixels, ppd, at=np.reshape(at, (-1, 2)).tolist(), **eye)


def compress_file(
    model: Model,
    image: FilePath,
    out: FilePath,
    ppd: float | None = None,
    *,
    quality: int = compression.DEFAULT_QUALITY,
    coverage: float = compression.DEFAULT_COVERAGE,
    quality_map: FilePath | None = None,
    overwrite: bool = False,
) -> compression.Compressed:
    """Write `compress`'s JPEG or WebP, by the suffix of `out`, and a `quality_map` if asked."""
    kind = _FORMAT_OF[check_choice("output suffix", Path(out).suffix.lower(), _FORMAT_OF)]
    if quality_map is not None:
        check_choice("quality map suffix", Path(quality_map).suffix.lower(), (".txt", ".csv"))
    with claim(out, record_of(out), quality_map, overwrite=overwrite, inputs=[image]):
        pixels = read_image(image, keep_alpha=kind == "webp")
        result = compression.compress(
            pixels, ppd, model=model, format=kind, quality=quality, coverage=coverage
        )
        write_bytes(out, result.content)
        if quality_map is not None:
            write_quality_map({0: result.heat}, result.size, quality_map)
        settings = describe_model(model) | {"quality": quality, "coverage": coverage}
        sizes = {"bytes": len(result.content), "plain_bytes": result.plain_bytes}
        _record(image, out, pixels, ppd, **settings, **sizes)
    return result


def write_quality_map(
    heats: Mapping[int, Array],
    size: Size,
    path: FilePath,
    *,
    per_halving: float = compression.QP_PER_HALVING,
    overwrite: bool = False,
) -> None:
    """Write the `qp_offsets` of heatmap grids, by frame number, for a video of `size`.

    A `.csv` file has a row per 16-pixel block. Any other is for SVT-AV1's `--roi-map-file`.
    """
    if not heats:
        raise InputError("a quality map needs at least one frame")
    is_table = Path(path).suffix.lower() == ".csv"
    block_px = _CSV_BLOCK_PX if is_table else _SVT_AV1_BLOCK_PX
    offsets_of = partial(compression.qp_offsets, block_px=block_px, per_halving=per_halving)
    maps = {
        check_count("a frame", frame, 0): offsets_of(heats[frame], size) for frame in sorted(heats)
    }
    with claim(path, overwrite=overwrite):
        if is_table:
            _write_blocks(maps, size, path)
        else:
            lines = ([frame, *(_SVT_AV1_PER_QP * offsets).flat] for frame, offsets in maps.items())
            write_bytes(path, "".join(" ".join(map(str, line)) + "\n" for line in lines).encode())


def _write_blocks(maps: dict[int, Array], size: Size, path: FilePath) -> None:
    import polars as pl

    from saccadia.data import write_csv

    offsets = np.stack(list(maps.values()))
    index, row, column = np.indices(offsets.shape).reshape(3, -1)
    x, y = _CSV_BLOCK_PX * column, _CSV_BLOCK_PX * row
    width, height = np.minimum(_CSV_BLOCK_PX, [size[0] - x, size[1] - y])
    blocks = {"frame": np.take(list(maps), index), "x": x, "y": y, "width": width, "height": height}
    write_csv(pl.DataFrame(blocks | {"qp_offset": offsets.ravel()}), path)


def _record(
    image: FilePath, out: FilePath, pixels: Pixels, ppd: float | None, **facts: object
) -> None:
    """Write the run's record beside its output, and say if the geometry was assumed."""
    used = ppd_of(pixels, ppd)
    if is_ppd_assumed(pixels, ppd):
        announce_assumed([used])
    write_record(record_of(out), image=os.fspath(image), ppd=used, **facts)
