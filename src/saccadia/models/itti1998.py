"""The centre-surround saliency model of Itti, Koch and Niebur 1998.

Maps travel as (channels, rows, columns) stacks. The paper's scale 0 is the image at `working_ppd`,
and each further scale halves it. Nothing finer than the first centre scale is ever built.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from saccadia.arrays import Array
from saccadia.errors import check_flag, check_number
from saccadia.images import Pixels, size_of, to_picture
from saccadia.lattice import Lattice
from saccadia.models.static import StaticModel

CENTRE_SCALES = (2, 3, 4)
SURROUND_STEPS = (3, 4)
ANGLES_DEG = (0, 45, 90, 135)
INTENSITY, COLOUR, ORIENTATION = slice(0, 1), slice(1, 3), slice(3, 7)

_FAINTEST = 1e-4  # a map whose peak is lower holds only rounding errors
_LOWEST_PEAK = 0.01  # of a map's range; lower bumps are not local maxima


@dataclass(frozen=True, kw_only=True)
class Itti1998(StaticModel):
    """Contrast of intensity, colour and orientation between fine and coarse scales.

    With `on_centre`, an orientation counts only where it is stronger than in the surround. Without
    it, as in the paper, a blank patch beside strong edges is salient too.
    """

    name = "itti1998"
    working_ppd: float = 24.0
    on_centre: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("working_ppd", self.working_ppd, 1, 60)
        check_flag("on_centre", self.on_centre)

    def saliency(self, pixels: Pixels, ppd: float) -> Array:
        finest = Lattice.spaced(size_of(pixels), 2 ** CENTRE_SCALES[0] * ppd / self.working_ppd)
        picture = to_picture(pixels, (finest.shape[1], finest.shape[0]))
        rgb = np.array(np.moveaxis(np.asarray(picture), 2, 0), np.float32, order="C") / 255
        pyramid = feature_pyramid(rgb)
        saliency = normalised(conspicuity(pyramid, on_centre=self.on_centre)).mean(
            axis=0, keepdims=True
        )
        smooth: Array = _resized(_blurred(_blurred(saliency)), pyramid[CENTRE_SCALES[-2]].shape)[0]
        return smooth


def feature_pyramid(rgb: Array) -> dict[int, Array]:
    """Intensity, two opponent colours and four orientations at every scale from that of `rgb`."""
    level, pyramid = opponent_channels(rgb), {}
    for scale in range(CENTRE_SCALES[0], CENTRE_SCALES[-1] + SURROUND_STEPS[-1] + 1):
        smooth = _blurred(level)
        pyramid[scale] = np.concatenate([level, oriented_responses(level[0] - smooth[0])])
        level = _resized(smooth, tuple((side + 1) // 2 for side in level.shape))
    return pyramid


def opponent_channels(rgb: Array) -> Array:
    """Intensity, red − green and blue − yellow. Hue counts only where it is light enough to see."""
    intensity = rgb.mean(axis=0)
    r, g, b = np.divide(rgb, intensity, np.zeros_like(rgb), where=intensity > intensity.max() / 10)
    tuned = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b
    red, green, blue, yellow = np.maximum(tuned, 0)
    return np.array([intensity, red - green, blue - yellow])


@cache
def gabor_filters() -> Array:
    """(4, 3, 3): odd Gabor filters with a period of 4 samples."""
    angles = np.radians(ANGLES_DEG)[:, None, None]
    down, across = np.ogrid[-1:2, -1:2]
    wave: Array = np.sin(np.pi / 2 * (np.cos(angles) * across + np.sin(angles) * down))
    wave *= np.outer([1, 2, 1], [1, 2, 1]) / 16
    return wave.astype(np.float32)


def oriented_responses(detail: Array) -> Array:
    """The magnitude of each Gabor filter's response to a band-pass map."""
    shifted = np.lib.stride_tricks.sliding_window_view(np.pad(detail, 1, "edge"), detail.shape)
    magnitudes: Array = np.abs(np.tensordot(gabor_filters(), shifted))
    return magnitudes


def centre_surround(centre: Array, surround: Array, *, on_centre: bool) -> Array:
    """The feature maps |centre ⊖ surround|, at the centre's scale."""
    contrast: Array = centre - _resized(surround, centre.shape)
    if on_centre:
        np.maximum(contrast[ORIENTATION], 0, out=contrast[ORIENTATION])
    np.abs(contrast, out=contrast)
    return contrast


def conspicuity(pyramid: dict[int, Array], *, on_centre: bool) -> Array:
    """The normalised feature maps added across scales: for intensity, colour and orientation."""
    total = np.zeros((ORIENTATION.stop, 1, 1), np.float32)
    for c in CENTRE_SCALES:
        centre = pyramid[c]
        total = _resized(_blurred(total), centre.shape)
        for step in SURROUND_STEPS:
            total += normalised(centre_surround(centre, pyramid[c + step], on_centre=on_centre))
    groups = total[INTENSITY], total[COLOUR], normalised(total[ORIENTATION])
    return np.array([group.sum(axis=0) for group in groups])


def normalised(maps: Array) -> Array:
    """The operator N: each map in 0–1, times (1 − m)², with m the mean of its other local maxima.

    So a map with one strong peak outweighs a map with many equal ones.
    """
    maps = maps.copy()
    for values in maps:
        values -= values.min()
        if (top := values.max()) < _FAINTEST:
            values[:] = 0
            continue
        peaks = _local_maxima(values, _LOWEST_PEAK * top)
        others = (peaks.sum() / top - 1) / max(len(peaks) - 1, 1)
        values *= (1 - others) ** 2 / top
    return maps


def _local_maxima(values: Array, lowest: float) -> Array:
    """The values that top `lowest` and their eight neighbours. A plateau gives its first cell."""
    padded = np.zeros((values.shape[0] + 2, values.shape[1] + 2), values.dtype)
    padded[1:-1, 1:-1] = values
    three = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
    earlier = np.maximum(np.maximum(three[:-2], padded[1:-1, :-2]), lowest)
    later = np.maximum(three[2:], padded[1:-1, 2:])
    peaks: Array = values[(values > earlier) & (values >= later)]
    return peaks


def _blurred(maps: Array) -> Array:
    """Filtered by [1 2 1]/4 along rows and columns, repeating the edges."""
    padded = np.concatenate([maps[:, :1], maps, maps[:, -1:]], axis=1)
    down = (padded[:, :-2] + padded[:, 2:]) + (maps + maps)
    padded = np.concatenate([down[..., :1], down, down[..., -1:]], axis=2)
    blurred: Array = ((padded[..., :-2] + padded[..., 2:]) + (down + down)) / 16
    return blurred


def _resized(maps: Array, shape: tuple[int, ...]) -> Array:
    """Interpolated linearly to the rows and columns that end `shape`."""
    for axis in -1, -2:
        old, new = maps.shape[axis], shape[axis]
        at = np.maximum((np.arange(new) + 0.5) * (old / new) - 0.5, 0)
        before = at.astype(np.intp)
        share = (at - before).astype(np.float32)
        first, maps = maps.take(before, axis), maps.take(before + 1, axis, mode="clip")
        maps -= first
        maps *= share if axis == -1 else share[:, None]
        maps += first
    return maps
