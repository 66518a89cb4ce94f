from itertools import count, islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from toy_frames import spots, texture, with_spot
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.compression import QP_OFFSETS
from saccadia.analysis.regions import Region
from saccadia.analysis.video.heatmaps import attend
from saccadia.analysis.video.offsets import clip_offsets
from saccadia.analysis.video.scoring import ClipGaze
from saccadia.analysis.video.sources import frames_of
from saccadia.analysis.video.timeline import Timeline
from saccadia.analysis.video.watching import watch
from saccadia.lattice import Lattice

INK, UNIFORM = Ink(), sc.load_model("uniform")


def grids(frames, model=INK, fps=25):
    return np.stack([grid for _, grid in sc.video_heatmaps(frames, model=model, fps=fps)])


def peak(grid, size=(160, 90)):
    return np.array(Lattice.of(grid, size).position(grid.argmax()))


def cuts(frames):
    moments = attend(watch(frames_of(frames), UNIFORM))
    return [number for number, moment in enumerate(moments) if moment.starts_shot]


@given(st.integers(1, 200), st.integers(1, 200), st.sampled_from([0, 255]))
def test_any_frames_give_grids_that_sum_to_one(width, height, most):
    frames = np.random.default_rng(0).integers(0, most + 1, (3, height, width, 3), np.uint8)
    heats = grids(frames)
    assert heats.min() >= 0
    assert heats.sum(axis=(1, 2)) == pytest.approx([1] * 3)


def test_a_camera_that_reuses_its_buffer_is_answered_frame_by_frame():
    frames, taken = spots(*[(20 + 3 * n, 40) for n in range(6)]), []

    def camera():
        buffer = frames[0].copy()
        for number in count():
            buffer[:] = frames[number]
            taken.append(number)
            yield number / 25, buffer

    live = [
        (time_s, len(taken), grid)
        for time_s, grid in islice(sc.video_heatmaps(camera(), model=INK, fps=25), 6)
    ]
    assert [each[:2] for each in live] == [(n / 25, n + 1) for n in range(6)]
    assert np.array_equal([each[2] for each in live], grids(frames))


def test_a_cut_starts_afresh_from_the_centre():
    first, second = (
        [with_spot(texture(160, 90, seed), x, 20)] * 30 for seed, x in ((1, 20), (2, 140))
    )
    heats = grids(first + second)
    assert np.allclose(heats[30:], grids(second), rtol=1e-4)
    assert np.abs(peak(heats[30]) - (80, 45)).max() < 3
    assert np.abs(peak(heats[-1]) - (140, 20)).max() < 7


def test_pans_zooms_flashes_and_fades_are_not_cuts(photo):
    picture = Image.fromarray(photo)

    def view(x, y, width):
        return np.asarray(picture.resize((160, 90), box=(x, y, x + width, y + width * 9 / 16)))

    frames = [view(20 * n, 150, 320) for n in range(6)]
    frames += [view(100 + 5 * n, 150 + 3 * n, 320 - 10 * n) for n in range(6)]
    last = frames[-1].astype(float)
    frames += [np.minimum(1.2 * last + 30, 255).astype(np.uint8)]
    frames += [(last * light).astype(np.uint8) for light in (1, 0.8, 0.6, 0.4)]
    assert cuts([*frames, view(0, 0, 640), view(0, 0, 640), view(300, 200, 200)]) == [0, 17, 19]


def test_on_a_plain_ground_a_new_layout_is_a_cut_and_a_cursor_is_not():
    slide, other = (page(320, 180, (x, 60, 50, 50)) for x in (30, 240))
    assert cuts([slide, with_spot(slide, 200, 20, 6), slide, other, other]) == [0, 3]


@pytest.mark.parametrize("pan_px", [0, 0.7, 4])
def test_motion_draws_attention_and_the_cameras_does_not(pan_px):
    """One of two like squares moves in the scene. With the fast pan it is still on the screen."""
    world = with_spot(texture(900, 288, low=60), 420, 210, 40)
    frames = []
    for number in range(30):
        scene = Image.fromarray(with_spot(world, 240 + 8 * number - 100 * (pan_px < 4), 70, 40))
        left = 2 * pan_px * number
        frames.append(np.asarray(scene.resize((256, 144), box=(left, 0, left + 512, 288))))
    heat = grids(frames, UNIFORM)[-1]
    assert heat[10:25].sum() > 1.3 * heat[45:60].sum()
    assert abs(peak(heat, (256, 144))[1] - 35) < 15


def test_attention_stays_on_a_moving_subject_between_the_models_looks():
    heats = grids(spots(*[(20 + 3 * n, 30) for n in range(40)]))
    assert max(abs(peak(heats[n])[0] - (20 + 3 * n)) for n in range(25, 40)) < 9


def test_attention_reaches_a_new_subject_late_at_any_frame_rate():
    (alone,) = spots((30, 45))
    shares = {}
    for fps in 12, 48:
        heats = grids([alone] * fps + [with_spot(alone, 130, 45, 16)] * 2 * fps, fps=fps)
        shares[fps] = heats[[fps, 3 * fps // 2, -1], :, 64:].sum(axis=(1, 2))
        assert shares[fps][0] < 0.7 * shares[fps][1]
    assert shares[12][1:] == pytest.approx(shares[48][1:], abs=0.1)


def test_offsets_hold_still_under_noise_and_start_afresh_at_a_cut():
    rng = np.random.default_rng(0)
    scenes = [with_spot(texture(320, 180, x, low=245, high=253), x, 90, 50) for x in (50, 270)]
    frames = [
        np.clip(scenes[n >= 40] + rng.normal(0, 2, (180, 320, 1)), 0, 255) / 255 for n in range(41)
    ]
    maps = [offsets for _, offsets in clip_offsets(frames_of(frames), Ink())]
    assert np.mean([a != b for a, b in pairwise(maps[:40])]) < 0.005
    assert set(np.ravel(maps)) <= set(QP_OFFSETS)
    assert maps[0][5, 3] == maps[40][5, 16] == 0
    assert min(maps[0][5, 16], maps[40][5, 3]) >= 4


def test_a_regions_share_is_its_area_of_a_flat_heatmap():
    *_, moment = attend(watch(frames_of(spots(*[(9, 9)] * 2), fps=0.1), UNIFORM))
    timeline = Timeline([Region.box("a", 3, 5, 40, 45), Region("b", ((0, 0), (160, 0), (0, 90)))])
    assert timeline.shares(moment) == pytest.approx([0.125, 0.5], abs=0.003)
    assert timeline.row(moment)[-1] == pytest.approx(0.5, abs=0.001)


def test_a_viewer_is_in_one_place_at_a_time_and_nowhere_in_a_saccade():
    first, second = [[1, 1, 0, 0.5], [2, 2, 0.4, 0.6], [99, 3, 0.6, 1]], [[5, 5, 0.3, 0.5]]
    gaze = ClipGaze([np.array(first), np.array(second)])
    places = [gaze.at(time_s, (10, 10))[:, 0].tolist() for time_s in (0.1, 0.45, 0.55, 0.7)]
    assert places == [[1], [2, 5], [2], []]


@pytest.mark.parametrize(
    ("clip", "options", "cause"),
    [
        (np.zeros((20, 30, 3)), {}, "iterable of frames"),
        (
            [np.zeros((20, 30)), np.zeros((30, 20))],
            {},
            "frame 1 is 20×30, but those before are 30×20",
        ),
        ([(1, np.zeros((9, 9))), (1, np.zeros((9, 9)))], {}, "not after"),
        ([np.zeros((9, 9))], {"fps": 0}, "fps"),
        ([np.zeros((9, 9))], {"ppd": -1}, "ppd"),
    ],
)
def test_mistakes_are_named(clip, options, cause):
    with pytest.raises(sc.InputError, match=cause):
        list(sc.video_heatmaps(clip, model=UNIFORM, **options))
