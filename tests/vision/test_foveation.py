from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import foveation as literal
from PIL import Image

import saccadia as sc
from saccadia.vision.foveation import level_weight, relative_resolution

sides = st.integers(1, 70)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def test_resolution_halves_at_e2():
    assert relative_resolution([0, 2.3, 6.9]).tolist() == pytest.approx([1, 0.5, 0.25])


def test_level_weights_follow_the_literal_rule_and_give_a_transfer_of_one_half():
    resolution = np.geomspace(0.01, 2, 200)
    weights = np.array([level_weight(resolution, level, 6) for level in range(6)])
    assert weights == pytest.approx(np.array(literal.level_weights(resolution, 6)), abs=1e-12)
    transfers = np.exp2(-np.square(resolution * 2 ** np.arange(6)[:, None]))
    bracketed = (resolution >= 1 / 32) & (resolution <= 1)
    assert (weights * transfers).sum(axis=0)[bracketed] == pytest.approx(0.5)


@given(sides, sides, st.integers(1, 6))
def test_a_pyramid_cut_short_matches_the_literal_one(height, width, levels):
    image, eye = noise(height, width, 3), {"cutoff_cpd": 2, "levels": levels}
    error = sc.foveate(image, (0, 0), 20, **eye) - literal.foveate(image, [(0, 0)], 20, **eye)
    assert np.abs(error).max() < 2.5


@pytest.mark.parametrize(
    ("points", "ppd", "eye"),
    [
        ([(320, 213.5)], 19.4, {}),
        ([(10.25, 400), (500, 100), (530, 90)], 60, {}),
        ([(640, 0)], 150, {}),
        ([(200, 200)], 20, {"cutoff_cpd": 10, "half_resolution_deg": 1.5}),
    ],
)
def test_matches_the_literal_blend_within_two_grey_levels(photo, points, ppd, eye):
    error = sc.foveate(photo, points, ppd, **eye) - literal.foveate(photo, points, ppd, **eye)
    assert np.abs(error).max() < 2
    assert abs(error.mean()) < 0.1


@given(sides, sides, st.floats(0, 1), st.floats(0, 1), st.floats(5, 2000))
def test_any_size_matches_the_literal_blend(height, width, across, down, ppd):
    image, points = noise(height, width, 3), [(across * width, down * height)]
    error = sc.foveate(image, points, ppd) - literal.foveate(image, points, ppd)
    assert np.abs(error).max() < 2.5


@pytest.mark.parametrize(
    ("dtype", "channels"),
    [("uint8", 3), ("uint8", 4), ("uint16", 1), ("float16", 1), ("float32", 4), ("float64", 1)],
)
@given(height=sides, width=sides, seed=st.integers(0, 999))
def test_a_flat_image_stays_exactly_flat(dtype, channels, height, width, seed):
    white = np.iinfo(dtype).max if dtype.startswith("u") else 1
    colour = np.random.default_rng(seed).uniform(0.01, 1, channels) * white
    image = np.full((height, width, channels), colour.astype(dtype))
    seen = sc.foveate(image, (0, 0), ppd=100, half_resolution_deg=0.1)
    assert seen.dtype == image.dtype
    assert np.array_equal(seen, image)


@pytest.mark.parametrize("ppd", [10, 24, 58])
def test_every_gaze_point_stays_sharp(ppd):
    image, points = noise(400, 900, 3), [(100.5, 50.5), (800.5, 350.5)]
    seen = sc.foveate(image, points, ppd)
    for x, y in np.array(points, int):
        assert np.array_equal(seen[y, x], image[y, x])
    assert seen[350:, 300:400].std() < 0.6 * image.std()


def test_a_thin_strip_blurs_to_its_mean():
    strip = np.tile(np.uint8([[0], [200]]), 3000)
    assert (sc.foveate(strip, (0, 0))[:, 1000:] == 100).all()


def test_nothing_shifts():
    y, x = np.mgrid[:601, :800]
    blob = np.exp(-((x - 500.3) ** 2 + (y - 300.6) ** 2) / 50).astype(np.float32)
    seen = sc.foveate(blob, (0, 0), ppd=480, half_resolution_deg=1000)  # evenly, to level 3
    assert seen.max() < 0.7
    assert np.average(x, weights=seen) == pytest.approx(500.3, abs=0.01)
    assert np.average(y, weights=seen) == pytest.approx(300.6, abs=0.01)


def test_twice_the_pixels_give_the_same_view(photo):
    double = Image.fromarray(photo).resize((1280, 854), Image.Resampling.LANCZOS)
    seen = sc.foveate(photo, (100, 100), ppd=40).astype(float)
    halved = Image.fromarray(sc.foveate(double, (200, 200), ppd=80)).reduce(2)
    assert np.abs(seen - halved).mean() < 0.3 * np.abs(seen - photo).mean()


def test_dtypes_channels_and_layouts_agree(photo):
    grey, at = photo[..., 1], (50, 60)
    seen = sc.foveate(photo, at, 40)[..., 1]
    assert np.array_equal(sc.foveate(np.asfortranarray(photo), at, 40)[..., 1], seen)
    assert np.array_equal(sc.foveate(grey, at, 40), seen)
    for image, white in ((grey * np.uint16(257)).astype(">u2"), 65535), (grey / 255, 1):
        assert np.abs(sc.foveate(image, at, 40) * (255 / white) - seen).max() < 0.7


def test_linear_light_keeps_its_type_range_and_geometry(photo):
    grey = photo[..., 1].astype(np.float32) / 256
    seen = sc.foveate(sc.LinearImage(grey * 4096, ppd=60), (50, 60))
    assert seen.ppd == 60
    assert np.array_equal(seen.luminance, 4096 * sc.foveate(grey, (50, 60), 60))


def test_hidden_pixels_have_no_effect():
    image = noise(120, 300, 4)
    image[..., :3] = 250, 10, 120
    image[:, 200:, 3] = 0
    other = np.where(image[..., 3:] == 0, noise(120, 300, 4) * np.uint8([1, 1, 1, 0]), image)
    seen = sc.foveate(image, (0, 0), 60)
    assert np.array_equal(sc.foveate(other, (0, 0), 60), seen)
    assert (seen[seen[..., 3] > 0, :3] == (250, 10, 120)).all()
    assert np.abs(seen[..., 3] - literal.foveate(image[..., 3], [(0, 0)], 60)).max() < 1.5


def test_takes_a_scanpath_and_leaves_the_image_alone():
    image = noise(50, 300, 3)
    seen = sc.foveate(image, sc.Scanpath([5, 80], [6, 7]), 60)
    assert np.array_equal(seen, sc.foveate(image, [(80, 7), (5, 6), (5, 6)], 60))
    assert np.array_equal(image, noise(50, 300, 3))
    assert image.flags.writeable


def test_threads_do_not_change_the_result(monkeypatch):
    image = noise(1081, 1921, 3)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    alone = sc.foveate(image, (700, 500))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    with ThreadPoolExecutor(3) as pool:
        views = pool.map(sc.foveate, [image] * 3, [(700, 500)] * 3)
        assert all(np.array_equal(view, alone) for view in views)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"at": (5, 41)}, "off the 60×40 image"),
        ({"at": [(5, 5), (-1, 5)]}, "off the"),
        ({"at": (np.nan, 5)}, "off the"),
        ({"at": []}, "gaze point"),
        ({"at": (1, 2, 3)}, "gaze point"),
        ({"at": "centre"}, "gaze point"),
        ({"at": np.ones((10_001, 2))}, "10,000"),
        ({"at": (5, 5), "ppd": 0}, "ppd"),
        ({"at": (5, 5), "cutoff_cpd": np.inf}, "cutoff_cpd"),
        ({"at": (5, 5), "half_resolution_deg": 0}, "half_resolution_deg"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.foveate(noise(40, 60, 3), **arguments)
