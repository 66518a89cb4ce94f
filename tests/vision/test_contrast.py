import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import raj2005 as literal

import saccadia as sc
from saccadia.vision.contrast import local_contrast, luminance, working_luminance
from saccadia.vision.sensitivity import BlurLevels, blurred

NOISE = np.random.default_rng(0).uniform(50, 150, (96, 128)).astype(np.float32)


def grating(period_px, depth, mean=1e4):
    row = mean * (1 + depth * np.cos(2 * np.pi * (np.arange(240) + 0.5) / period_px))
    return np.tile(row, (64, 1)).astype(np.float32)


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1e5), st.floats(0.1, 30))
def test_a_flat_field_has_no_contrast_however_it_is_blurred(height, width, level, radius_px):
    flat = np.full((height, width), level, np.float32)
    for light in flat, *blurred(flat, 60, [0, 16]):
        assert not local_contrast(light, (3, 5), radius_px=radius_px).any()


@pytest.mark.parametrize("depth", [0.01, 0.5, 1])
def test_a_grating_has_its_depth_over_root_two(depth):
    found = local_contrast(grating(8, depth), (4, 15), radius_px=16)
    np.testing.assert_allclose(found, depth / np.sqrt(2), rtol=0.01)


@pytest.mark.parametrize("eccentricity_deg", [0, 2.3, 8])
def test_blur_scales_a_grating_by_the_transfer_function(eccentricity_deg):
    (seen,) = blurred(grating(12, 0.5), 60, [eccentricity_deg])
    left = np.exp(-0.1 * 5 * (2.3 + eccentricity_deg) / 2.3)
    np.testing.assert_allclose(seen, grating(12, 0.5 * left), rtol=1e-5)


@pytest.mark.parametrize("radius_px", [3, 6.4, 16])
def test_contrast_matches_the_equations(radius_px):
    found = local_contrast(NOISE, (6, 8), radius_px=radius_px, dark_light_cd_m2=7)
    expected = literal.patch_contrast(NOISE, 16 * 3.5, 16 * 2.5, radius_px, dark_light=7)
    assert found[2, 3] == pytest.approx(expected, rel=1e-5)


def test_blur_does_not_wrap_around():
    half_lit = np.zeros((64, 256), np.float32)
    half_lit[:, :128] = 1
    (seen,) = blurred(half_lit, 60, [4])
    np.testing.assert_allclose(seen, literal.blur(half_lit, 60, 4), atol=1e-5)
    assert seen[:, -1].max() < 0.02


def test_reconstruction_matches_the_paper_s_procedure():
    points = np.array([[20.3, 70], [100, 10.9], [-15, 5]])
    levels = BlurLevels(NOISE, 20, 8, alpha=0.1, half_resolution_deg=2.3)
    expected = literal.reconstruct(NOISE, 20, points)
    np.testing.assert_allclose(levels.reconstruct(points), expected, atol=0.01)
    error = np.mean((expected - literal.blur(NOISE, 20, 0)) ** 2)
    assert levels.mse(points) == pytest.approx(error, rel=1e-3)


def test_luminance_decodes_srgb():
    colours = np.array([[[255, 255, 255], [0, 255, 0], [188, 188, 188], [0, 0, 0]]], np.uint8)
    np.testing.assert_allclose(luminance(colours, peak_cd_m2=200), [[200, 143, 100.6, 0]], atol=0.1)


def test_luminance_is_the_same_for_every_dtype_and_layout(photo):
    expected = luminance(photo)
    for same in photo * np.uint16(257), photo / np.float32(255), np.asfortranarray(photo):
        np.testing.assert_array_equal(luminance(same), expected)
    grey = photo[..., 1]
    np.testing.assert_array_equal(luminance(grey), luminance(np.dstack([grey] * 3)))


def test_hidden_pixels_are_white(photo):
    hidden = np.dstack([photo, np.zeros_like(photo[..., 0])])
    np.testing.assert_allclose(luminance(hidden), 100)


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_linear_light_may_have_any_unit(unit):
    found = luminance(sc.LinearImage(NOISE * unit))
    np.testing.assert_allclose(found, 1000 * NOISE / NOISE.mean(), rtol=1e-5)


def test_shrinking_averages_light_not_code_values():
    stripes = np.zeros((1002, 1001), np.uint8)
    stripes[::2] = 255
    light = luminance(stripes, shrink=2)
    assert light.shape == (501, 501)
    np.testing.assert_allclose(light, 50)


@pytest.mark.parametrize(
    ("ppd", "working_ppd"), [(2, 16), (15, 15), (60, 60), (240, 80), (1e6, 80)]
)
def test_the_working_scale_resolves_a_patch_and_no_more(ppd, working_ppd):
    assert working_luminance(sc.LinearImage(NOISE), ppd, 32 / 60)[1] == pytest.approx(working_ppd)
