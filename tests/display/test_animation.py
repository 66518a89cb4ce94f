from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.pages import simulate_page
from saccadia.display.animation import animate_scanpath

PATH = sc.Scanpath([100, 500, 300], [100, 100, 350], [140, 240, 440])


def frames_of(file):
    with Image.open(file) as animation:
        frames = ImageSequence.Iterator(animation)
        pairs = [(np.asarray(f.convert("RGB"), float), f.info["duration"]) for f in frames]
    return zip(*pairs, strict=True)


@pytest.mark.parametrize("suffix", [".gif", ".WEBP"])
def test_fixations_appear_in_real_time(suffix, photo, tmp_path):
    animate_scanpath(photo, PATH, out := tmp_path / f"gaze{suffix}", side=320)
    frames, durations = frames_of(out)
    assert durations == (200, 300, 1700)
    assert frames[0].shape == (214, 320, 3)
    third = [frame[170:180, 145:155] for frame in frames]
    assert np.abs(third[1] - third[0]).mean() < 5 < np.abs(third[2] - third[1]).mean()


def test_a_foveated_frame_is_blurred_far_from_the_gaze(photo, tmp_path):
    detail = []
    for foveated in False, True:
        animate_scanpath(photo, PATH, tmp_path / "gaze.webp", foveated=foveated)
        (first, *_), _ = frames_of(tmp_path / "gaze.webp")
        detail.append(np.abs(np.diff(first[330:, 500:], axis=1)).mean())
    assert detail[1] < detail[0] / 2


def test_a_long_page_shows_the_screen_being_looked_at(tmp_path):
    path = sc.Scanpath([50, 50, -1, 319.5], [50, 850, 5, 899.5])
    animate_scanpath(page(320, 900, (0, 700, 320, 200)), path, tmp_path / "gaze.gif")
    frames, durations = frames_of(tmp_path / "gaze.gif")
    assert {frame.shape for frame in frames} == {(200, 320, 3)}
    assert [np.median(frame) > 128 for frame in frames] == [True, False, False]
    assert durations[0] == 310


@pytest.mark.parametrize(
    ("path", "name", "side", "message"),
    [
        (PATH, "gaze.mp4", 960, r"\.gif or \.webp"),
        (PATH, "gaze.gif", 0, "side"),
        (PATH[:0], "gaze.gif", 960, "number of fixations"),
        (PATH[np.zeros(501, int)], "gaze.gif", 960, "to 500"),
    ],
)
def test_refusals_leave_no_file(path, name, side, message, photo, tmp_path):
    with pytest.raises(sc.InputError, match=message):
        animate_scanpath(photo, path, tmp_path / name, side=side)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_scanpath_shows_in_a_notebook(count):
    picture = Image.open(BytesIO(PATH[:count]._repr_png_()))
    assert max(picture.size) in (719, 720)
    assert (np.ptp(picture) > 0) == (count > 0)


@pytest.mark.parametrize("heatmap", [False, True])
def test_a_viewed_page_shows_in_a_notebook(heatmap):
    gaze = simulate_page(Ink(), page(1440, 900, (100, 100, 200, 200)), heatmap=heatmap)
    picture = Image.open(BytesIO(gaze._repr_png_()))
    assert picture.size == (720, 450)
    black = np.asarray(picture)[55:145, 55:145].max(axis=2) == 0
    assert black.any() != heatmap
