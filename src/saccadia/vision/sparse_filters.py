"""Sparse coding filters (Wang et al. 2011, §2.1.1): their files, and their responses to images."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from saccadia.arrays import Array
from saccadia.compiled import in_threads, kernel
from saccadia.errors import InputError
from saccadia.files import FilePath, claim, write_bytes
from saccadia.images import Pixels, size_of, to_picture
from saccadia.limits import MAX_FILTER_SIDE_PX, MAX_WORKING_PIXELS
from saccadia.vision.lanes import WIDE_LANES, load_wide, store

SHIPPED = Path(__file__).parents[1] / "models" / "weights" / "filters.safetensors"
WORKING_PPD = 20.0  # §2.3: 400 pixels are 20°
STRIDE_PX = 5.0
_FORMAT = {"kind": "sparse-filters", "format_version": "1"}
_GROUP = 6
_PATCHES_PER_THREAD = 500


@dataclass(frozen=True, eq=False)
class Filters:
    """Two (K, side, side, 3) float32 arrays for RGB in 0–1.

    A patch's responses are its dot products with `unmixing`; they weigh `bases` to rebuild it.
    """

    unmixing: Array
    bases: Array

    def __post_init__(self) -> None:
        shape = np.shape(self.unmixing)
        square = len(shape) == 4 and 0 < shape[1] == shape[2] <= MAX_FILTER_SIDE_PX
        if not (square and shape[0] > 0 and shape[3] == 3 and np.shape(self.bases) == shape):
            raise InputError(
                "filters and their bases must both have shape (K, side, side, 3), with a side of "
                f"at most {MAX_FILTER_SIDE_PX}, not {shape} and {np.shape(self.bases)}"
            )
        for name in "unmixing", "bases":
            values = np.ascontiguousarray(getattr(self, name), np.float32)
            if not np.isfinite(values).all():
                raise InputError("filters must be finite")
            object.__setattr__(self, name, values)

    def __len__(self) -> int:
        return len(self.unmixing)

    @cached_property
    def _blocks(self) -> Array:
        """`unmixing` as (block, row, column and colour, filter in the block), padded with zeros."""
        side = self.unmixing.shape[1]
        padded = np.pad(self.unmixing, [(0, -len(self) % WIDE_LANES), (0, 0), (0, 0), (0, 0)])
        return padded.reshape(-1, WIDE_LANES, side, 3 * side).transpose(0, 2, 3, 1).copy()


def load_filters(path: FilePath | None = None) -> Filters:
    """The filters in a file that `save_filters` wrote, by default the 192 that are shipped."""
    path = SHIPPED if path is None else Path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file of filters; make one with `saccadia learn-filters`")
    try:
        with safe_open(path, "numpy") as stored:
            facts = stored.metadata() or {}
            if facts.get("kind") != _FORMAT["kind"]:
                raise InputError(
                    f"{path} holds no filters; make some with `saccadia learn-filters`"
                )
            if facts.get("format_version") != _FORMAT["format_version"]:
                raise InputError(f"{path} is in a newer format; upgrade saccadia")
            return Filters(stored.get_tensor("unmixing"), stored.get_tensor("bases"))
    except SafetensorError as error:
        raise InputError(f"{path} is damaged or is not a file of filters ({error})") from None


def save_filters(
    filters: Filters, path: FilePath, *, overwrite: bool = False, **facts: object
) -> None:
    """Write `filters` as safetensors, with `facts` about their making in the metadata."""
    metadata = {name: str(fact) for name, fact in facts.items()} | _FORMAT
    with claim(path, overwrite=overwrite):
        write_bytes(path, save({"unmixing": filters.unmixing, "bases": filters.bases}, metadata))


def working_image(pixels: Pixels, ppd: float, working_ppd: float = WORKING_PPD) -> Array:
    """The image as filters see it: (H, W, 3) float32 in 0–1, resampled to `working_ppd`."""
    rgb: Array = working_bytes(pixels, ppd, working_ppd) * np.float32(1 / 255)
    return rgb


def working_bytes(pixels: Pixels, ppd: float, working_ppd: float) -> Array:
    """`working_image` as uint8."""
    width, height = (max(1, round(side * working_ppd / ppd)) for side in size_of(pixels))
    if width * height > MAX_WORKING_PIXELS:
        raise InputError(
            f"from {ppd:g} to {working_ppd:g} pixels per degree the image becomes {width:,}×"
            f"{height:,}, past the limit of {MAX_WORKING_PIXELS:,} pixels; give a larger ppd"
        )
    return np.asarray(to_picture(pixels, (width, height)))


def responses(
    rgb: Array,
    filters: Filters,
    shape: tuple[int, int],
    *,
    stride_px: float = STRIDE_PX,
    signed: bool = False,
) -> Array:
    """(K, rows, columns): each filter's mean magnitude in each cell of a lattice of `shape`.

    `rgb` is (H, W, 3) in 0–1. A cell is sampled by patches about `stride_px` apart, so a stride
    of 1 is the full convolution. With `signed`, responses are averaged as they are.
    """
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise InputError(f"filters take an image of shape (H, W, 3), not {rgb.shape}")
    if min(shape) < 1 or not stride_px > 0:
        raise InputError(f"shape and stride_px must be positive, not {shape} and {stride_px}")
    side = filters.unmixing.shape[1]
    if min(rgb.shape[:2]) < side:
        rgb = np.pad(rgb, [*((0, max(0, side - n)) for n in rgb.shape[:2]), (0, 0)], mode="edge")
    tops, lefts = (_patch_starts(rgb.shape[axis], shape[axis], side, stride_px) for axis in (0, 1))
    # Spare patches complete the last group, and are added to a spare column.
    spare = -lefts.size % _GROUP
    starts = np.append(3 * lefts, [0] * spare).astype(np.uintp)
    cells = np.minimum(np.arange(len(starts)) // lefts.shape[1], shape[1])
    lines = np.require(rgb, np.float32, ["C", "W"]).reshape(len(rgb), -1)
    pooled = np.empty((len(filters), *shape), np.float32)
    arguments = lines, filters._blocks, tops, starts, cells, np.float32(1 if signed else -1)
    scale = np.float32(1 / (tops.shape[1] * lefts.shape[1]))

    def pool(start: int, stop: int) -> None:
        sums = np.empty((shape[1] + 1, WIDE_LANES), np.float32)
        _pool(*arguments, scale, start, stop, sums, pooled)

    in_threads(pool, shape[0], at_least=1 + _PATCHES_PER_THREAD // (tops.shape[1] * len(starts)))
    return pooled


def _patch_starts(length_px: int, cells: int, side_px: int, stride_px: float) -> Array:
    """(cells, samples): along one axis, the first pixel of each patch. None leaves the image."""
    samples = max(1, round(length_px / cells / stride_px))
    centres = (np.arange(cells * samples) + 0.5) * (length_px / (cells * samples))
    starts = np.clip(np.floor(centres - (side_px - 1) / 2), 0, max(0, length_px - side_px))
    return starts.astype(np.intp).reshape(cells, samples)


@kernel
def _pool(
    lines: Array,
    blocks: Array,
    tops: Array,
    starts: Array,
    cells: Array,
    sign: np.float32,
    scale: np.float32,
    start: int,
    stop: int,
    sums: Array,
    pooled: Array,
) -> None:
    """Fill some rows of cells, with six patches by one block of filters in registers at a time."""
    zero = load_wide(blocks, (0, 0, 0, 0)) * 0
    for row in range(start, stop):
        for block in range(len(blocks)):
            for cell in range(len(sums)):
                store(sums, (cell, 0), zero)
            for sample in range(tops.shape[1]):
                for first in range(0, len(starts), _GROUP):
                    x0, x1, x2 = starts[first], starts[first + 1], starts[first + 2]
                    x3, x4, x5 = starts[first + 3], starts[first + 4], starts[first + 5]
                    r0 = r1 = r2 = r3 = r4 = r5 = zero
                    for down in range(blocks.shape[1]):
                        y = np.uintp(tops[row, sample] + down)
                        for i in range(np.uintp(blocks.shape[2])):
                            weights = load_wide(blocks, (block, down, i, 0))
                            r0 += weights * lines[y, x0 + i]
                            r1 += weights * lines[y, x1 + i]
                            r2 += weights * lines[y, x2 + i]
                            r3 += weights * lines[y, x3 + i]
                            r4 += weights * lines[y, x4 + i]
                            r5 += weights * lines[y, x5 + i]
                    for patch, response in enumerate((r0, r1, r2, r3, r4, r5)):
                        at = cells[first + patch], 0
                        store(sums, at, load_wide(sums, at) + max(response, sign * response))
            for lane in range(min(WIDE_LANES, len(pooled) - block * WIDE_LANES)):
                for cell in range(pooled.shape[2]):
                    pooled[np.uintp(block * WIDE_LANES + lane), row, cell] = (
                        scale * sums[cell, lane]
                    )
