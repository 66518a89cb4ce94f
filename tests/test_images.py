import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import saccadia as sc
from saccadia.images import as_pixels, decode_srgb, encode_srgb, find_images, opaque, to_picture


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_every_dtype_gives_the_same_picture(channels):
    image = noise(30, 40, *channels)
    expected = np.asarray(to_picture(image))
    assert expected.shape == (30, 40, 3)
    floats = [(image / 255).astype(dtype) for dtype in ("f2", "f4", "f8", ">f4")]
    for other in image * np.uint16(257), *floats:
        assert np.array_equal(to_picture(as_pixels(other)), expected)


@given(st.integers(1, 900), st.integers(1, 900), st.integers(1, 99), st.integers(1, 99))
def test_resampling_by_bands_equals_resampling_the_whole(height, width, columns, rows):
    image = noise(height, width, 3)
    whole = Image.fromarray(image).resize((columns, rows), reducing_gap=3)
    assert np.array_equal(to_picture(image, (columns, rows)), whole)


@pytest.mark.parametrize("channels", [2, 4])
def test_transparency_is_laid_over_white(channels):
    image = noise(700, 400, channels)
    expected = 255 - (255 - image[..., :-1]) * (image[..., -1:] / 255)
    assert np.array_equal(opaque(image), np.rint(expected))
    assert np.abs(opaque(image * np.uint16(257)) / 257 - expected).max() < 0.01
    assert np.abs(opaque(image / 255) * 255 - expected).max() < 1e-6
    assert np.array_equal(to_picture(image, keep_alpha=True).getchannel("A"), image[..., -1])


def test_linear_light_looks_the_same_at_any_scale():
    light = noise(50, 60) / 255
    light[:2] = 1
    for scale in 2.0**-20, 2.0**20:
        picture = np.asarray(to_picture(sc.LinearImage(light * scale)))
        assert np.abs(picture[..., 0] - 255 * encode_srgb(light)).max() < 0.51
    assert decode_srgb(encode_srgb(light)) == pytest.approx(light)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (noise(9, 9, 3).astype(float), "divide 0–255 values by 255"),
        (np.full((9, 9), -0.5), "must lie in 0–1"),
        (np.array([[0.5, np.nan]]), "NaN"),
        (np.array([[0.5, np.inf]]), "infinite"),
        (noise(3, 9, 9), "channels-first"),
        (noise(9, 9, 5), "1 to 4 channels"),
        (noise(1, 9, 9, 3), "shape"),
        (noise(0, 9, 3), "shape"),
        (np.ones((9, 9), np.int64), "not of int64"),
        (None, "a path, a Pillow image"),
        (Image.new("RGB", (0, 4)), "empty"),
        (np.broadcast_to(np.float32(0), (10**6, 10**6)), "past the limit"),
    ],
)
def test_bad_arrays_are_explained(image, cause):
    with pytest.raises(sc.InputError, match=cause):
        as_pixels(image)


@pytest.mark.parametrize(
    "light", [[[-1.0]], [[np.nan]], np.ones((4, 4, 3)), np.broadcast_to(1.0, (10**6, 10**6))]
)
def test_bad_linear_light_is_refused(light):
    with pytest.raises(sc.InputError):
        sc.LinearImage(light)


def test_a_good_array_is_not_copied(photo):
    assert as_pixels(photo) is photo


def test_images_are_found_under_unique_names(tmp_path, monkeypatch):
    kept = ["a/x.png", "a/sub/x.png", "b/x.png", "b/Été 1.JPG"]
    for name in [*kept, "a/notes.txt", "a/._x.png", "a/.cache/y.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    found = find_images(["b", tmp_path / "a", "a/x.png", "missing.dat"])
    assert list(found) == ["b/x.png", "Été 1.JPG", "a/sub/x.png", "a/x.png", "missing.dat"]
    assert set(find_images(["missing.dat", "a", "b"])) == set(found)
    assert found["a/sub/x.png"] == tmp_path / "a/sub/x.png"
    assert list(find_images("a")) == ["sub/x.png", "x.png"]


def test_a_folder_without_images_is_refused(tmp_path):
    with pytest.raises(sc.InputError, match="holds no images"):
        find_images([tmp_path])


@pytest.mark.skipif(os.name != "posix", reason="makes links")
def test_linked_folders_are_searched_once_and_lost_ones_are_not_dropped(tmp_path, monkeypatch):
    for name in "in/real/a.png", "in/locked/b.png", "elsewhere/c.png", "beside.png":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"again": "real", "far": "../elsewhere", "up": "..", "loop": ".", "drive": "unmounted"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)

    def scandir(path, scan=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied", os.fspath(path))
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    found = find_images(tmp_path / "in")
    places = {path.relative_to(tmp_path / "in").as_posix() for path in found.values()}
    assert places == {"real/a.png", "far/c.png", "locked", "drive"}
    for name in "locked", "drive":
        with pytest.raises(sc.InputError, match=name):
            sc.read_image(found[name])
