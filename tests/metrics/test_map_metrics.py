import math
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from literal.metric_peers import our_map_scores, pysaliency_scorer
from scipy.ndimage import gaussian_filter

from saccadia import InputError, Scanpath, metrics
from saccadia.lattice import Lattice
from saccadia.metrics.maps import auc_and_nss_at

SIZE = 12, 8
RAMP = np.array([[0.0, 1.0], [2.0, 5.0]])
maps = arrays(np.float64, SIZE[::-1], elements=st.integers(1, 50))
points = st.lists(st.tuples(*(st.floats(0, side, exclude_max=True) for side in SIZE)), min_size=1)


def test_by_hand():
    top_right_and_peak = Scanpath([1.9, 1], [0.2, 1.5])
    assert metrics.auc(RAMP, top_right_and_peak) == (1.5 + 3.5) / 8
    assert metrics.auc_judd(RAMP, top_right_and_peak) == 0.5 * 0.75 + 0.5
    assert metrics.shuffled_auc(RAMP, top_right_and_peak, [(0, 1), (1, 1)]) == 1.5 / 4
    assert metrics.nss(RAMP, top_right_and_peak) == pytest.approx(1 / math.sqrt(3.5))
    flat = np.ones((2, 2))
    gain = metrics.information_gain(RAMP, flat, top_right_and_peak)
    assert gain == pytest.approx((math.log2(0.5) + math.log2(2.5)) / 2)
    assert metrics.information_gain(RAMP, flat, [(0, 0)]) == -math.inf
    assert metrics.cc(RAMP, [[0, 0], [0, 1]]) == pytest.approx(3 / math.sqrt(14 * 0.75))
    assert metrics.kl(RAMP, [[0, 0], [1, 0]]) == pytest.approx(math.log(4))
    assert metrics.sim(RAMP, flat) == 1 / 8 + 1 / 4 + 1 / 4


@pytest.mark.skipif(not find_spec("pysaliency"), reason="needs pysaliency")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", ["smooth", "noise", "ties", "float32"])
def test_all_equal_pysaliency(kind):
    rng = np.random.default_rng(0)
    noise, baseline = rng.random((2, 60, 80))
    saliency = {
        "smooth": gaussian_filter(noise, 4),
        "noise": noise,
        "ties": np.ceil(5 * noise),
        "float32": noise.astype(np.float32),
    }[kind]
    fixated, others = rng.random((2, 200, 2)) * (80, 60)
    human = metrics.fixation_density(fixated, size=(80, 60), sigma_px=2)
    given = baseline, human, fixated, others
    theirs = pysaliency_scorer(saliency.astype(float), *given, jitter=False)()
    assert our_map_scores(saliency, *given) == pytest.approx(theirs, rel=1e-9)


@given(points, st.sampled_from([0.5, 1.3, 9]))
def test_the_density_is_a_reflected_blur_of_the_fixated_pixels(fixations, sigma):
    counts = np.zeros(SIZE[::-1])
    for x, y in fixations:
        counts[int(y), int(x)] += 1 / len(fixations)
    density = metrics.fixation_density(fixations, size=SIZE, sigma_px=sigma)
    np.testing.assert_allclose(density, gaussian_filter(counts, sigma, mode="reflect"), atol=1e-12)


@given(maps, points, st.sampled_from([0, 0.1, -3, 1e9]))
def test_a_constant_map_scores_chance(other, fixations, level):
    flat = np.full(other.shape, level)
    assert metrics.auc(flat, fixations) == metrics.auc_judd(flat, fixations) == 0.5
    assert metrics.shuffled_auc(flat, fixations, [(1, 1)]) == 0.5
    assert metrics.nss(flat, fixations) == 0
    assert auc_and_nss_at(flat, *fixations[0], SIZE) == (0.5, 0)
    assert metrics.cc(flat, other) == metrics.cc(other, flat) == metrics.cc(flat, flat) == 0
    assert metrics.sim(flat, np.ones(other.shape)) == pytest.approx(1)


@given(maps, maps, points)
def test_invariants(a, b, fixations):
    assert metrics.auc(np.exp(a), fixations) == metrics.auc(a, fixations)
    assert metrics.auc(-a, fixations) == pytest.approx(1 - metrics.auc(a, fixations))
    assert metrics.nss(3 * a - 7, fixations) == pytest.approx(metrics.nss(a, fixations), abs=1e-9)
    assert metrics.cc(a, b) == pytest.approx(metrics.cc(b, 2 * a + 1), abs=1e-9)
    assert 0 <= metrics.sim(a, b) == pytest.approx(metrics.sim(b, 5 * a))
    assert metrics.kl(a, b) >= metrics.kl(b, b) - 1e-12 == pytest.approx(0, abs=1e-9)
    gain = metrics.information_gain(a, b, fixations)
    assert gain == pytest.approx(-metrics.information_gain(b, 4 * a, fixations), abs=1e-9)


@given(maps, points)
def test_a_grid_scores_as_its_full_map(saliency, fixations):
    grid = saliency[:4, :3]
    full = Lattice.of(grid, SIZE).pixel_values(grid)
    for metric in metrics.auc, metrics.auc_judd, metrics.nss:
        assert metric(grid, fixations, size=SIZE) == pytest.approx(metric(full, fixations))
    first = fixations[:1]
    expected = metrics.auc(full, first), metrics.nss(full, first)
    assert auc_and_nss_at(grid, *first[0], SIZE) == pytest.approx(expected)


def test_any_numeric_map_works_and_is_left_unchanged():
    expected = metrics.nss(RAMP, [(1, 1)])
    for dtype in np.uint8, np.int64, np.float16, np.float32, ">f8":
        saliency = np.asfortranarray(RAMP.astype(dtype))
        assert metrics.nss(saliency, [Scanpath([1], [1])]) == pytest.approx(expected)
        assert metrics.sim(saliency, RAMP - 3) == pytest.approx(1)
        np.testing.assert_array_equal(saliency, RAMP)


@pytest.mark.parametrize("point", [(-1, 0), (0, -0.5), (2, 0), (0, 2), (np.nan, 0)])
@pytest.mark.parametrize("metric", [metrics.auc, metrics.auc_judd, metrics.nss])
def test_fixations_off_the_map_are_refused(metric, point):
    with pytest.raises(InputError, match="off the 2×2 image"):
        metric(RAMP, [(1, 1), point])


def test_mistakes_are_named():
    for bad in np.nan, np.inf, -np.inf:
        with pytest.raises(InputError, match="NaN or infinite"):
            metrics.auc([[0, bad]], [(0, 0)])
    with pytest.raises(InputError, match="at least one fixation"):
        metrics.nss(RAMP, Scanpath([], []))
    with pytest.raises(InputError, match="2-D array"):
        metrics.nss(np.ones((4, 4, 3)), [(0, 0)])
    with pytest.raises(InputError, match="one shape"):
        metrics.cc(RAMP, np.ones((4, 1)))
    with pytest.raises(InputError, match="log density"):
        metrics.information_gain(-RAMP, RAMP, [(1, 1)])
    with pytest.raises(InputError, match="baseline is zero"):
        metrics.information_gain(RAMP + 1, RAMP, [(0, 0)])
