from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.cropping import best_box
from saccadia.analysis.video.framing import follow
from saccadia.analysis.video.heatmaps import Moment
from saccadia.lattice import Lattice

FPS, WINDOW = 25, 404


def middles(subjects, cuts=(0,), box=(0, 0, 1280, 720)):
    """The window's middle in each frame, for each frame's {x of a subject: its weight}."""
    columns, moments = np.arange(5, 1280, 10), []
    for number, weights in enumerate(subjects):
        row = sum(weight * np.exp(-(((columns - x) / 50) ** 2)) for x, weight in weights.items())
        frame = SimpleNamespace(time_s=number / FPS, size=(1280, 720), box=box)
        moments.append(Moment(frame, row[None] / row.sum(), number in cuts, 39))
    boxes = np.array(list(follow(moments, 9 / 16)))
    assert (boxes[:, 1:] == (0, WINDOW, 720)).all()
    return boxes[:, 0] + WINDOW // 2


@given(st.integers(8, 90), st.integers(8, 90), st.floats(0.2, 5), st.integers(0, 99))
def test_the_box_is_the_largest_and_keeps_the_most(width, height, aspect, seed):
    heat = np.random.default_rng(seed).random((5, 7)) ** 6
    mass = Lattice.of(heat, (width, height)).pixel_mass(heat / heat.sum())
    x, y, across, down = best_box(heat, (width, height), aspect)
    assert across == width or down == height
    assert abs(across - aspect * down) <= max(1, aspect) / 2
    kept = np.lib.stride_tricks.sliding_window_view(mass, (down, across)).sum(axis=(2, 3))
    assert kept[y, x] >= 0.98 * kept.max()


def test_a_lone_subject_is_centred_and_a_blank_image_is_cropped_in_the_middle():
    x, *rest = sc.crop_box(page(660, 320, (480, 100, 40, 40)), aspect=9 / 16, model=Ink())
    assert (x, rest) == (410, [0, 180, 320])
    assert sc.crop_box(page(300, 700), 1, model=Ink()) == (0, 200, 300, 300)


@pytest.mark.parametrize("aspect", [0, -1, np.nan, "9:16", 1e6])
def test_an_impossible_aspect_is_named(aspect):
    with pytest.raises(sc.InputError, match="aspect"):
        sc.crop_box(page(60, 40), aspect, model=Ink())


def test_the_window_holds_still_through_swaying_and_a_glance_elsewhere():
    subjects = [{300 + 25 * np.sin(n / 12): 1, 1000: 3 * (100 < n < 120)} for n in range(250)]
    (middle,) = set(middles(subjects))
    assert abs(middle - 300) < 20


@pytest.mark.parametrize("speed_px", [1.5, 5, 12])
def test_the_window_pans_smoothly_after_a_walker(speed_px):
    places = np.clip(250 + speed_px * (np.arange(100 + 750 / speed_px) - 50), 250, 1000)
    path = middles([{x: 1} for x in places])
    assert np.abs(path - places).max() < WINDOW / 3
    assert 0 <= np.diff(path).min() <= np.diff(path).max() <= 1.5 * speed_px + 2
    assert np.abs(np.diff(path, 2)).max() <= 2


def test_the_window_jumps_once_when_the_subject_changes():
    path = middles([{300: 1, 900: 0.2}] * 100 + [{300: 0.2, 900: 1}] * 100)
    (jump,) = np.flatnonzero(np.diff(path))
    assert abs(jump - 99) <= 3
    assert np.abs(path[[0, -1]] - (300, 900)).max() < 10


def test_the_window_jumps_on_the_very_frame_of_a_cut():
    path = middles([{600: 1}] * 13 + [{680: 1}] + [{20: 1}] * 9, cuts=(0, 13, 14))
    assert np.flatnonzero(np.diff(path)).tolist() == [12, 13]
    assert path[-1] == WINDOW // 2


def test_a_long_shot_is_planned_in_parts_without_a_seam():
    places = 640 + 400 * np.sin(np.arange(65 * FPS) / 80)
    path = middles([{x: 1} for x in places])
    assert np.abs(path - places).max() < WINDOW / 3
    assert np.abs(np.diff(path, 2)).max() <= 2


def test_the_window_stays_off_black_bars():
    assert middles([{170: 1}] * 5, box=(160, 0, 960, 720))[0] == 160 + WINDOW // 2
    assert abs(middles([{800: 1}] * 5, box=(160, 0, 960, 720))[0] - 800) < 8
