import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saccadia as sc
from saccadia.models.fitted import Setup

FIELD_DEG = 20.0, 10.0


def mean_and_spread(heat):
    places = np.stack(np.meshgrid(np.arange(200) + 0.5, np.arange(100) + 0.5), axis=-1) / 10
    mean = np.average(places.reshape(-1, 2), axis=0, weights=heat.ravel())
    variance = np.average((places.reshape(-1, 2) - mean) ** 2, axis=0, weights=heat.ravel())
    return mean, np.sqrt(variance)


def blob():
    """σ is 0.3°, at (14°, 4°)."""
    x, y = np.meshgrid(np.arange(200) + 0.5, np.arange(100) + 0.5)
    return -((x - 140) ** 2 + (y - 40) ** 2) / (2 * 3**2)


pairs = st.tuples(st.floats(-1, 1), st.floats(-1, 1))


@given(pairs, pairs)
def test_a_displaced_map_peaks_where_the_tracker_would_put_the_peak(offset, stretch):
    setup = Setup(offset_deg=offset, stretch=np.divide(stretch, 10))
    recorded, _ = mean_and_spread(setup.displaced(np.exp(blob()), FIELD_DEG))
    wanted = np.array([14, 4]) + offset + np.multiply(setup.stretch, (4, -1))
    assert recorded == pytest.approx(wanted, abs=0.01)
    assert setup.true_positions(recorded, FIELD_DEG) == pytest.approx([14, 4], abs=0.01)


@pytest.mark.parametrize(
    ("setup", "sigma_deg"), [(Setup(spread_deg=0.4), 0.5), (Setup(sharpness=4), 0.15)]
)
def test_spread_adds_variance_and_sharpness_divides_it(setup, sigma_deg):
    _, spread = mean_and_spread(np.exp(setup.reshaped(blob(), FIELD_DEG)))
    assert spread == pytest.approx([sigma_deg] * 2, rel=0.01)


def test_the_biases_are_log_ratios_of_the_middle_and_the_edges():
    logs = Setup(centre_bias=(2, 0), side_bias=(0, 1)).reshaped(np.zeros((101, 201)), FIELD_DEG)
    assert logs[50, 100] - logs[50, 0] == pytest.approx(2, abs=0.03)
    assert logs[-1, 100] - logs[50, 100] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("wrong", [{"offset_deg": 1}, {"sharpness": np.nan}, {"within_cells": []}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(sc.InputError, match=next(iter(wrong))):
        Setup(**wrong)
