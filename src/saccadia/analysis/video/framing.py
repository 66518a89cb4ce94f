"""Where a crop's window goes in a clip: it holds still, pans smoothly, or jumps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from saccadia.analysis.cropping import box_size, profile, window_scores
from saccadia.analysis.video.heatmaps import FITTED, Moment, attend
from saccadia.analysis.video.watching import AnyFrame, watch
from saccadia.arrays import Array
from saccadia.clips import Box
from saccadia.errors import InputError
from saccadia.models import Model

_DYNAMICS = replace(FITTED, centre_s=0, lag_s=0.15)  # a frame need not be as late as an eye
_STRIPS = 192  # across the picture; the window is placed to the nearest
_CENTRING = 0.6
_STEP_S = 0.1
_PLANNED_S = 40.0  # of a long shot at a time, of which the first half is kept
_EASING_S = 0.3
# Costs, in seconds for which all attention is lost. Lengths are in windows.
_START, _JUMP = 0.15, 0.9  # of a pan's beginning, and of a jump
_DRIFT, _PAN, _DASH = 0.02, 0.15, 0.25  # of a second's panning, per 1, speed and speed²
_FASTEST = 1.5  # windows a second
_SHORTEST_JUMP = 0.6


def clip_boxes(
    frames: Iterable[AnyFrame], aspect: float, model: Model, ppd: float | None = None
) -> Iterator[Box]:
    """The (x, y, width, height) of each frame's crop, whose sides are even and miss black bars."""
    return follow(attend(watch(frames, model, ppd), _DYNAMICS), aspect)


def follow(moments: Iterable[Moment[AnyFrame]], aspect: float) -> Iterator[Box]:
    """`clip_boxes` for any heatmaps. It reads up to 40 s ahead."""
    moments = iter(moments)
    first = next(moments)
    box, size = first.frame.box, first.frame.size
    sides = box_size(box[2:], aspect)
    width, height = (side - side % 2 for side in sides)
    if not (width and height):
        raise InputError(f"an aspect of {aspect:g} leaves nothing of {box[2]}×{box[3]} pixels")
    axis = int(sides[0] == box[2])
    strip_px, room = box[2 + axis] / _STRIPS, box[2 + axis] - (width, height)[axis]
    length = max(1, round((width, height)[axis] / strip_px))
    bar = round(box[axis] / strip_px)

    def scored(moment: Moment[AnyFrame]) -> tuple[float, bool, Array]:
        strips = profile(moment.grid, axis, round(size[axis] / strip_px))
        scores = window_scores(np.pad(strips, (0, 1))[bar : bar + _STRIPS], length, _CENTRING)
        return moment.frame.time_s, moment.starts_shot, scores.astype(np.float32)

    for place in _places(map(scored, chain([first], moments)), length):
        shift = round(place * room / max(1, _STRIPS - length))
        yield box[0] + shift * (1 - axis), box[1] + shift * axis, width, height


def _places(scored: Iterable[tuple[float, bool, Array]], length: int) -> Iterator[float]:
    """The window's first strip in each frame, from the frames' times, cuts and scores."""
    times: list[float] = []
    scores: list[Array] = []
    past = np.empty(0)  # the last steps' places, where a shot is planned in parts
    for time_s, starts_shot, each in scored:
        if times and starts_shot:
            yield from _plan(times, scores, length, past)[0]
            times, scores, past = [], [], np.empty(0)
        times.append(time_s)
        scores.append(each)
        if time_s - times[0] > _PLANNED_S:
            places, path = _plan(times, scores, length, past)
            kept = int(np.searchsorted(times, times[0] + _PLANNED_S / 2))
            past = path[: round((times[kept] - times[0]) / _STEP_S) + 1]
            yield from places[:kept]
            del times[:kept], scores[:kept]
    yield from _plan(times, scores, length, past)[0]


def _plan(times: list[float], scores: list[Array], length: int, past: Array) -> tuple[Array, Array]:
    """The eased places at `times`, and the path that they follow, which has one for each step."""
    steps = (np.array(times) - times[0]) / _STEP_S
    shown = np.searchsorted(steps, np.arange(round(steps[-1]) + 1) + 1e-6) - 1
    gains = _STEP_S * np.stack([scores[frame] for frame in shown])
    path = _best_path(gains, length, int(past[-1]) if len(past) else None)
    whole, steps = np.concatenate([past[:-1], path]), steps + len(past[:-1])
    jumps = 1 + np.flatnonzero(np.abs(np.diff(whole)) > _fastest(length))
    reach = round(3 * _EASING_S / _STEP_S)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) * _STEP_S / _EASING_S) ** 2)
    places = np.empty(len(times))
    for start, take in zip([0, *jumps], np.split(whole, jumps), strict=True):
        eased = np.convolve(np.pad(take, reach, "reflect", reflect_type="odd"), taps, "valid")
        later = steps >= start - 0.5
        places[later] = np.interp(steps[later] - start, np.arange(len(take)), eased / taps.sum())
    return np.clip(places, 0, gains.shape[1] - 1).round(6), path


def _fastest(length: int) -> int:
    """The most strips that a pan covers in one step."""
    return max(1, round(_FASTEST * _STEP_S * length))


def _best_path(gains: Array, length: int, start: int | None) -> Array:
    """Viterbi's algorithm over the window's place and whether it is panning."""
    count = gains.shape[1]
    distance = np.abs(np.arange(count) - np.arange(count)[:, None])
    speed = distance / length / _STEP_S
    pan = np.where(
        distance <= _fastest(length), _STEP_S * (_PAN * speed + _DASH * speed**2), np.inf
    )
    pan += _STEP_S * _DRIFT
    hold = np.where(distance > max(_SHORTEST_JUMP * length, _fastest(length)), _JUMP, np.inf)
    np.fill_diagonal(hold, 0)
    costs = np.block([[hold, hold], [pan + _START, pan]]).astype(np.float32)  # to, from
    off_centre = 1e-4 * np.abs(np.linspace(-1, 1, count))
    total = np.tile(off_centre if start is None else np.where(distance[start], np.inf, 0), 2)
    total = (total - np.tile(gains[0], 2)).astype(np.float32)
    sources = np.zeros((len(gains), 2 * count), np.int16)
    for step in range(1, len(gains)):
        options = costs + (total - total.min())
        sources[step] = options.argmin(axis=1)
        total = options[np.arange(2 * count), sources[step]] - np.tile(gains[step], 2)
    states = [int(total.argmin())]
    for source in sources[:0:-1]:
        states.append(int(source[states[-1]]))
    path: Array = np.array(states[::-1], float) % count
    return path
