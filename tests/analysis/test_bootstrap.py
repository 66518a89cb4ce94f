import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.analysis.bootstrap import interval, intervals


def test_a_large_sample_gives_the_normal_interval():
    values = np.random.default_rng(1).normal(5, 2, 400)
    margin = 1.96 * values.std() / 20
    expected = values.mean() + np.array([0, -margin, margin])
    assert interval(values) == pytest.approx(expected, abs=margin / 10)


@given(st.lists(st.floats(-100, 100), min_size=2))
def test_the_interval_lies_within_the_values_and_ignores_other_columns(values):
    mean, low, high = interval(values)
    assert min(values) - 1e-9 <= low <= high <= max(values) + 1e-9
    beside = intervals(np.column_stack([np.full(len(values), np.nan), values]))
    assert beside[:, 1] == pytest.approx([mean, low, high], abs=1e-9)


@pytest.mark.parametrize(
    ("values", "mean"), [([], math.nan), ([3, math.nan], 3), ([1, -math.inf], -math.inf)]
)
def test_no_interval_is_made_up(values, mean):
    assert interval(values) == pytest.approx((mean, math.nan, math.nan), nan_ok=True)
