import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import entropy_rate as literal

import saccadia as sc
from saccadia.vision.sparse_filters import Filters, load_filters, responses

VALUES = {
    "normal": lambda rng, y, x: rng.normal(size=x.shape),
    "heavy tail": lambda rng, y, x: rng.lognormal(0, 3, x.shape),
    "two heavy tails": lambda rng, y, x: rng.standard_cauchy(x.shape),
    "sparse": lambda rng, y, x: rng.normal(size=x.shape) * (rng.random(x.shape) < 0.02),
    "ties": lambda rng, y, x: rng.integers(0, 6, x.shape),
    "clusters": lambda rng, y, x: rng.integers(0, 6, x.shape) + rng.normal(0, 0.01, x.shape),
    "ramp": lambda rng, y, x: rng.normal() * x + rng.normal() * y,
    "step": lambda rng, y, x: x + y > rng.random() * (x + y).max(),
    "stripes": lambda rng, y, x: x % 3,
}


def error(maps, decay=5.0):
    """The largest departure from the literal form, as a fraction of its peak."""
    expected = literal.site_entropy_rate(np.asarray(maps, np.float64), decay)
    return np.abs(sc.site_entropy_rate(maps, decay=decay) - expected).max() / max(
        expected.max(), 0.001
    )


def test_the_literal_form_is_the_entropy_rate_of_the_walk():
    band = np.random.default_rng(0).random((1, 4, 5))
    weights = np.abs(band.reshape(-1, 1) - band.ravel()) * literal.distance_term((4, 5), 5, float)
    transitions = weights / weights.sum(axis=1, keepdims=True)
    stationary = np.linalg.matrix_power(transitions, 4096)[0]
    expected = -stationary * (transitions * np.log(transitions + np.eye(20))).sum(axis=1)
    assert literal.site_entropy_rate(band).ravel() == pytest.approx(expected)


def test_a_lone_spike_without_decay():
    maps = np.zeros((1, 30, 40))
    maps[0, 7, 9] = 1
    rates = sc.site_entropy_rate(maps, decay=0)
    assert rates[7, 9] == pytest.approx(math.log(1199) / 2, rel=1e-3)
    assert np.delete(rates, 7 * 40 + 9).max() < 1e-5


@pytest.mark.parametrize("decay", [0, 5, 10, 20])
def test_photo_responses_match_the_literal_form(photo, decay):
    assert error(responses(photo / 255, load_filters(), (24, 36))[::16], decay) < 0.02


@pytest.mark.parametrize("signed", [False, True])
def test_random_filters_match_the_literal_form(photo, signed):
    weights = np.random.default_rng(1).normal(size=(4, 8, 8, 3))
    assert error(responses(photo / 255, Filters(weights, weights), (48, 64), signed=signed)) < 0.01


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("shape", [(1, 2), (3, 3), (1, 33), (400, 1), (14, 14), (100, 9), (30, 40)])
def test_hard_values_and_shapes_match_the_literal_form(kind, shape):
    assert error(VALUES[kind](np.random.default_rng(2), *np.indices(shape))[None]) < 0.02


@given(
    st.integers(1, 30),
    st.integers(1, 30),
    st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3),
)
def test_any_mix_of_bands_matches_the_literal_form(rows, columns, kinds):
    rng = np.random.default_rng([rows, columns])
    assert error([VALUES[kind](rng, *np.indices((rows, columns))) for kind in kinds]) < 0.02


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        (np.float32, 3e38, 0),
        (np.float32, 1e-38, 0),
        (np.float64, 1.7e308, 0),
        (np.float64, 1e-300, 0),
        (np.float64, 1, 1e9),
        (np.int32, 1e9, 0),
    ],
)
def test_scale_and_offset_do_not_matter(dtype, scale, offset):
    maps = np.random.default_rng(3).uniform(-1, 1, (3, 20, 30))
    changed = (maps * scale + offset).astype(dtype)
    assert sc.site_entropy_rate(changed) == pytest.approx(sc.site_entropy_rate(maps), rel=0.005)


def test_constant_bands_add_nothing():
    maps = np.random.default_rng(4).random((2, 20, 30))
    flat = np.full((9, 20, 30), 7.0)
    assert not sc.site_entropy_rate(flat).any()
    assert np.array_equal(sc.site_entropy_rate([*maps, *flat]), sc.site_entropy_rate(maps))


def test_threads_and_memory_order_do_not_change_the_result(monkeypatch):
    maps = np.random.default_rng(5).exponential(size=(40, 100, 192)).astype(np.float32)
    maps.flags.writeable = False
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    expected = sc.site_entropy_rate(maps)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    assert np.array_equal(sc.site_entropy_rate(np.asfortranarray(maps)), expected)


@pytest.mark.parametrize(
    ("maps", "options", "cause"),
    [
        (np.ones((4, 4)), {}, r"map\[None\]"),
        (np.ones((0, 4, 4)), {}, "shape"),
        (np.ones((1, 4, 4), complex), {}, "real numbers"),
        ([[[0, np.nan]]], {}, "NaN"),
        ([[[0, -np.inf]]], {}, "infinite"),
        (np.ones((1, 4, 4)), {"decay": -1}, "decay"),
    ],
)
def test_bad_input_is_refused(maps, options, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.site_entropy_rate(maps, **options)
