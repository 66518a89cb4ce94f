import numpy as np
import pytest

import saccadia as sc
from saccadia.analysis.raj2005.statistics import central_crop, fit_conditional, measure_contrast


def test_the_fit_recovers_a_skewed_gaussian():
    rng = np.random.default_rng(0)
    sigma = rng.choice([-0.01, 0.03], 50_000, p=[0.25, 0.75])
    fit = fit_conditional(4, 0.1, 0.15 + sigma * np.abs(rng.normal(size=len(sigma))))
    np.testing.assert_allclose(
        [fit.mode, fit.sigma_low, fit.sigma_high], [0.15, 0.01, 0.03], atol=1e-3
    )
    assert fit.r_squared > 0.98


def test_a_grating_s_modes_follow_the_transfer_function():
    y, x = np.indices((600, 600))
    depth = np.linspace(0.4, 0.9, 600)[y]
    image = sc.LinearImage(1 + depth * np.cos(2 * np.pi * (x + 0.5) / 10), ppd=20)
    statistics = measure_contrast([image], patch_deg=2)
    expected = np.exp(0.1 * 2 * np.array([1, 2, 4, 8, 16]) / 2.3)
    np.testing.assert_allclose(
        [line.slope for line in statistics.lines("mode")], expected, rtol=0.02
    )
    assert statistics.from_spreads.slope < 0.005


def test_k_rises_as_patches_shrink(data):
    files = sorted((data / "doves" / "calibrated").iterdir())[::4]
    large, small = (measure_contrast(files, patch_deg=size, crop_deg=17) for size in (1.07, 0.27))
    assert 0.03 < large.k < small.k < 0.2
    assert small.from_modes.r_squared > 0.95


def test_flat_images_and_none_are_refused():
    with pytest.raises(sc.InputError, match="too few"):
        measure_contrast([np.full((64, 64), 0.5)], ppd=24)
    with pytest.raises(sc.InputError, match="at least one"):
        measure_contrast([])


def test_the_paper_s_crop():
    image = sc.LinearImage(np.tile(np.arange(1536), (1024, 1)), ppd=60)
    crop, ppd = central_crop(image, None, 1024 / 60)
    assert (crop.shape, crop.luminance[0, 0], ppd) == ((1024, 1024), 256, 60)
