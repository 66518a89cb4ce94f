"""Quantiser offsets for a clip, which hold steady while attention does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from saccadia.analysis.compression import QP_OFFSETS, block_density
from saccadia.analysis.video.heatmaps import FITTED, Moment, attend
from saccadia.analysis.video.watching import AnyFrame, watch
from saccadia.arrays import Array
from saccadia.models import Model
from saccadia.vision.motion import blurred

# A shot's first frame is the one that later frames copy from, so it must be sharp where people
# will look, not at the centre where they start.
DYNAMICS = replace(FITTED, centre_s=0)
LOOK_S = 0.5
_UPDATE_S = 0.2
_INERTIA = 0.8  # a block keeps its offset until the wanted one is this many steps away


@dataclass(frozen=True, kw_only=True)
class Spending:
    """How offsets follow attention.

    A block's weight is its attention, blurred by `blur_deg` and in units of the frame's mean,
    plus `floor`. Each halving below the weight of the place typically looked at adds `per_halving`.
    """

    blur_deg: float = 1.0
    floor: float = 0.25
    per_halving: float = 2.2


CHOSEN = Spending()  # on the train clips


def clip_offsets(
    frames: Iterable[AnyFrame], model: Model, ppd: float | None = None, *, block_px: int = 16
) -> Iterator[tuple[AnyFrame, Array]]:
    """Each frame, and the (rows, columns) offsets of its blocks, which are among `QP_OFFSETS`."""
    return steady_offsets(attend(watch(frames, model, ppd, look_s=LOOK_S), DYNAMICS), block_px)


def steady_offsets(
    moments: Iterable[Moment[AnyFrame]], block_px: int = 16, spending: Spending = CHOSEN
) -> Iterator[tuple[AnyFrame, Array]]:
    """`clip_offsets` for any heatmaps. Offsets that have not changed are the same array."""
    offsets, updated_s = np.zeros((0, 0), int), 0.0
    for moment in moments:
        if moment.starts_shot or moment.frame.time_s - updated_s >= _UPDATE_S:
            steps = _wanted(moment, block_px, spending) / QP_OFFSETS.step
            nearest = QP_OFFSETS.step * np.rint(steps).astype(int)
            if moment.starts_shot:
                offsets = nearest
            elif (moves := np.abs(steps - offsets / QP_OFFSETS.step) > _INERTIA).any():
                offsets = np.where(moves, nearest, offsets)
            updated_s = moment.frame.time_s
        yield moment.frame, offsets


def _wanted(moment: Moment[AnyFrame], block_px: int, spending: Spending) -> Array:
    size = moment.frame.size
    sigma = spending.blur_deg * moment.ppd * len(moment.grid) / size[1]
    density = block_density(blurred(moment.grid.astype(np.float32), sigma), size, block_px)
    weights = np.log2(density / density.mean() + spending.floor)
    top = np.average(weights, weights=density)
    wanted: Array = np.clip(spending.per_halving * (top - weights), 0, QP_OFFSETS[-1])
    return wanted
