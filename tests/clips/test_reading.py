import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

import saccadia as sc
from saccadia.clips import is_clip, split_clips

pytest.importorskip("av")
from toy_clips import save
from toy_frames import spots, texture, with_spot

from saccadia.clips import reading
from saccadia.clips.colour import HLG, PQ
from saccadia.clips.reading import Clip

SCENE = with_spot(texture(160, 90), 30, 20, 24, (200, 30, 30))


def shown(path):
    clip = Clip(path)
    return np.stack([frame.rgb(clip.picture[2:]) for frame in clip.frames()]).astype(int)


@pytest.mark.parametrize(
    ("name", "codec", "tags"),
    [
        ("a.mp4", "libx264", {}),
        ("é: 1.MOV", "prores", {"form": "yuv422p10le"}),
        ("a.mkv", "libx265", {"form": "yuv420p10le"}),
        ("a.webm", "libvpx-vp9", {"options": {"lossless": "1"}}),
        ("a.avi", "png", {"form": "rgb24"}),
        ("full.mp4", "libx264", {"colorspace": 1, "color_range": 2}),
    ],
)
def test_each_way_of_saving_gives_the_same_picture(tmp_path, name, codec, tags):
    frames = shown(save(tmp_path / name, [SCENE] * 3, codec, **tags))
    assert len(frames) == 3
    assert np.abs(frames - SCENE).mean() < 2.5
    assert np.abs(frames[:, 20, 30] - (200, 30, 30)).max() < 5


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phones_rotation_is_applied(tmp_path, quarters, mirrored):
    path = save(tmp_path / "a.mp4", [SCENE], turn=(90 * quarters, mirrored))
    upright = np.rot90(SCENE, quarters)[:, :: -1 if mirrored else 1]
    assert np.abs(shown(path)[0] - upright).mean() < 2.5


def test_the_fields_of_interlaced_video_are_merged(tmp_path):
    frames = spots(*[(20 + 16 * n, 44) for n in range(6)], size=(160, 96))
    for frame, later in zip(
        frames, spots(*[(28 + 16 * n, 44) for n in range(6)], size=(160, 96)), strict=True
    ):
        frame[1::2] = later[1::2]
    merged = shown(
        save(tmp_path / "a.mp4", frames, options={"x264-params": "tff=1", "flags": "+ildct"})
    )
    assert len(merged) == 6
    assert np.abs(np.diff(merged[3, 40:48], axis=0)).max() < 100


def test_wide_pixels_become_square(tmp_path):
    path = save(tmp_path / "a.mp4", [SCENE[:, ::2]], sample_aspect_ratio=Fraction(2))
    assert np.abs(shown(path)[0] - SCENE).mean() < 4


def test_a_gif_keeps_its_timing_and_lies_over_white(tmp_path):
    clear = np.zeros((21, 31, 4), np.uint8)
    first, *rest = (
        Image.fromarray(with_spot(clear, x, 9, 4, (0, 0, 255, 255))) for x in (5, 15, 25)
    )
    first.save(gif := tmp_path / "a.gif", append_images=rest, duration=[50, 400, 1500], disposal=2)
    first.save(tmp_path / "still.gif")
    assert [is_clip(tmp_path / name) for name in ("a.gif", "still.gif")] == [True, False]
    timing = [(frame.time_s, frame.duration_s) for frame in Clip(gif).frames()]
    assert timing == [(0, 0.05), (0.05, 0.4), (0.45, 1.5)]
    assert shown(gif)[1, 9, [5, 15]].tolist() == [[255, 255, 255], [0, 0, 255]]


@pytest.mark.parametrize(("transfer", "grey", "white"), [(PQ, 0.38, 0.58), (HLG, 0.38, 0.75)])
def test_hdr_shows_its_reference_levels_as_an_ordinary_screen_would(
    tmp_path, transfer, grey, white
):
    """ITU-R BT.2408 puts a grey card at 26 nits, and white at 203."""
    levels = np.repeat(np.rint(255 * np.array([grey, white, 0.95])).astype(np.uint8), 32)
    signal = np.broadcast_to(levels[:, None], (32, 96, 3))
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    path = save(tmp_path / "a.mp4", [signal], form="yuv420p10le", **tags)
    grey, white, highlight = shown(path)[0, 16, 16::32, 1]
    assert 95 < grey < 107
    assert 225 < white < highlight - 10


@pytest.mark.parametrize(("down", "across"), [(16, 0), (0, 40), (10, 20)])
def test_black_bars_are_found_even_after_a_fade_in(tmp_path, down, across):
    boxed = np.pad(SCENE, [(down, down), (across, across), (0, 0)])
    assert Clip(save(tmp_path / "a.mp4", [0 * boxed] * 3 + [boxed] * 12)).picture == (
        across,
        down,
        160,
        90,
    )


def test_a_title_on_black_and_a_black_clip_have_no_bars(tmp_path):
    black = 0 * SCENE
    disc = np.hypot(*np.ogrid[-45:45, -80:80])[..., None] < 40
    for frame in black, with_spot(black, 80, 45, 12, 255), SCENE * disc:
        assert Clip(save(tmp_path / "a.mp4", [frame] * 2)).picture == (0, 0, 160, 90)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.webm", "a.gif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, kept):
    kinds = {"a.webm": ("libvpx", "yuv420p"), "a.gif": ("gif", "rgb8")}
    codec, form = kinds.get(name, ("libx264", "yuv420p"))
    path = save(tmp_path / name, [texture(64, 48, seed) for seed in range(40)], codec, form=form)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(sc.InputError, match=f"cannot read .*{name}: it is .*cut short"):
        Clip(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("lost", [600, 10**6])
def test_damage_in_the_middle_is_not_hidden(tmp_path, name, lost):
    path = save(tmp_path / name, [texture(160, 90, seed) for seed in range(50)])
    content, middle = bytearray(path.read_bytes()), path.stat().st_size // 2
    content[middle : middle + lost] = bytes(min(lost, len(content) - middle))
    path.write_bytes(content)
    with pytest.raises(sc.InputError, match="damaged"):
        list(Clip(path).frames())


def test_a_playlist_is_not_followed(tmp_path):
    save(tmp_path / "a.mp4", [SCENE])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(sc.InputError, match="not an MP4"):
        Clip(tmp_path / "list.mp4")


@pytest.mark.parametrize("limit", ["MAX_CLIP_SIDE_PX", "MAX_CLIP_SECONDS"])
def test_limits_are_checked_on_opening(tmp_path, monkeypatch, limit):
    path = save(tmp_path / "a.mp4", spots((9, 9), (9, 9)), times=[0, 200])
    monkeypatch.setattr(reading, limit, 100)
    with pytest.raises(sc.InputError, match="past the limit of 100"):
        Clip(path)


def test_a_folder_stands_for_its_clips_only_if_it_has_no_images(tmp_path):
    for name in "clips/a.mp4", "clips/.b.mp4", "both/a.mov", "both/a.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    given = [tmp_path / name for name in ("clips", "both", "b.webm")]
    assert split_clips(map(str, given)) == ([str(given[1])], [tmp_path / "clips/a.mp4", given[2]])


def test_without_pyav_files_get_a_message_and_frames_still_work():
    code = """if True:
        import sys, numpy as np, saccadia as sc
        sys.modules["av"] = None
        model = sc.load_model("center")
        print(len(list(sc.video_heatmaps([np.zeros((9, 16))], model=model))))
        sc.video_heatmaps("a.mp4", model=model)"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "1\n"
    assert result.stderr.endswith('pip install ".[video]"\n')
