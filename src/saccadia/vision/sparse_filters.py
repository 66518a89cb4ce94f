"""Sparse coding filters (Wang et al. 2011, §2.1.1): their files, and their responses to images."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.files import FilePath, atomic

SHIPPED = Path(__file__).parents[1] / "models" / "weights" / "filters.safetensors"
WORKING_PPD = 20.0  # §2.3: 400 pixels are 20°
STRIDE_PX = 5.0
MAX_SIDE_PX = 32
_FORMAT = {"kind": "sparse-filters", "format_version": "1"}


@dataclass(frozen=True, eq=False)
class Filters:
    """Two (K, side, side, 3) float32 arrays for RGB in 0–1.

    A patch's responses are its dot products with `unmixing`; they weigh `bases` to rebuild it.
    """

    unmixing: Array
    bases: Array

    def __post_init__(self) -> None:
        shape = np.shape(self.unmixing)
        square = len(shape) == 4 and 0 < shape[1] == shape[2] <= MAX_SIDE_PX
        if not (square and shape[0] > 0 and shape[3] == 3 and np.shape(self.bases) == shape):
            raise InputError(
                "filters and their bases must both have shape (K, side, side, 3), with a side of "
                f"at most {MAX_SIDE_PX}, not {shape} and {np.shape(self.bases)}"
            )
        for name in "unmixing", "bases":
            values = np.ascontiguousarray(getattr(self, name), np.float32)
            if not np.isfinite(values).all():
                raise InputError("filters must be finite")
            object.__setattr__(self, name, values)

    def __len__(self) -> int:
        return len(self.unmixing)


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


def save_filters(filters: Filters, path: FilePath, **facts: object) -> None:
    """Write `filters` as safetensors, with `facts` about their making in the metadata."""
    metadata = {name: str(fact) for name, fact in facts.items()} | _FORMAT
    with atomic(path) as partial:
        partial.write_bytes(save({"unmixing": filters.unmixing, "bases": filters.bases}, metadata))


def responses(
    rgb: Array, filters: Filters, shape: tuple[int, int], *, stride_px: float = STRIDE_PX
) -> Array:
    """(K, rows, columns): each filter's mean magnitude in each cell of a lattice of `shape`.

    `rgb` is (H, W, 3) in 0–1. A cell is sampled by patches about `stride_px` apart.
    """
    side = filters.unmixing.shape[1]
    tops, lefts = (patch_starts(rgb.shape[axis], shape[axis], side, stride_px) for axis in (0, 1))
    short = [(0, max(0, side - length)) for length in rgb.shape[:2]]
    rgb = np.pad(np.asarray(rgb, np.float32), [*short, (0, 0)], mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(rgb, (side, side, 3))[:, :, 0]
    weights = filters.unmixing.reshape(len(filters), -1).T
    pooled = np.empty((*shape, len(filters)), np.float32)
    for row, top in enumerate(tops):
        patches = windows[top[:, None, None], lefts.T].reshape(-1, len(weights))
        np.abs(patches @ weights).reshape(-1, *pooled.shape[1:]).mean(axis=0, out=pooled[row])
    return pooled.transpose(2, 0, 1)


def patch_starts(length_px: int, cells: int, side_px: int, stride_px: float) -> Array:
    """(cells, samples): along one axis, the first pixel of each patch. None leaves the image."""
    samples = max(1, round(length_px / cells / stride_px))
    centres = (np.arange(cells * samples) + 0.5) * (length_px / (cells * samples))
    starts = np.clip(np.floor(centres - (side_px - 1) / 2), 0, max(0, length_px - side_px))
    return starts.astype(np.intp).reshape(cells, samples)
