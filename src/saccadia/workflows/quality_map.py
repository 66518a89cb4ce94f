"""Quantiser offsets as a file, for an encoder that Saccadia does not run itself."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from saccadia.analysis.compression import QP_PER_HALVING, qp_offsets
from saccadia.arrays import Array, Size
from saccadia.errors import InputError, check_count
from saccadia.files import FilePath, atomic, claim

_SVT_AV1_BLOCK_PX = 64
_SVT_AV1_PER_QP = 6  # AV1's step doubles in about 36 of its units, and H.264's in 6
_CSV_BLOCK_PX = 16


def write_quality_map(
    heats: Mapping[int, Array],
    size: Size,
    path: FilePath,
    *,
    per_halving: float = QP_PER_HALVING,
    overwrite: bool = False,
) -> None:
    """Write the `qp_offsets` of heatmaps, for a video encoder.

    Args:
        heats: Heatmap grids, by frame number.
        size: The video's (width, height) in pixels.
        path: The file. A `.csv` file has a row per 16-pixel block, and any other is for SVT-AV1's
            `--roi-map-file`.
        per_halving: What each halving of attention adds to the quantiser, where 6 doubles its step.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    if not heats:
        raise InputError("a quality map needs at least one frame")
    frames, block_px = sorted(check_count("a frame", frame, 0) for frame in heats), block_of(path)
    maps = (qp_offsets(heats[n], size, block_px=block_px, per_halving=per_halving) for n in frames)
    with claim(path, overwrite=overwrite):
        write_offsets(zip(frames, maps, strict=True), size, path)


def block_of(path: FilePath) -> int:
    """The side, in pixels, of the blocks in a map of that name."""
    return _CSV_BLOCK_PX if Path(path).suffix.lower() == ".csv" else _SVT_AV1_BLOCK_PX


def write_offsets(maps: Iterable[tuple[int, Array]], size: Size, path: FilePath) -> None:
    """Write each frame's number and its offsets, which are for blocks of `block_of(path)`."""
    is_table = block_of(path) == _CSV_BLOCK_PX
    with atomic(path, keep_suffix=False) as partial, partial.open("wb") as file:
        file.write(b"frame,x,y,width,height,qp_offset\n" * is_table)
        for frame, offsets in maps:
            if is_table:
                y, x = _CSV_BLOCK_PX * np.indices(offsets.shape).reshape(2, -1)
                sides = np.minimum(_CSV_BLOCK_PX, [size[0] - x, size[1] - y])
                rows = np.column_stack([np.full(x.size, frame), x, y, *sides, offsets.ravel()])
                np.savetxt(file, rows, "%d", ",")
            else:
                np.savetxt(file, [[frame, *(_SVT_AV1_PER_QP * offsets).flat]], "%d")
