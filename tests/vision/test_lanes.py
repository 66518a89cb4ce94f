import numba
import numpy as np
import pytest

from saccadia.vision.lanes import LANES, load, log, store


def test_vectors_compute_as_numpy_does_and_leave_plain_numbers_alone():
    @numba.njit
    def compute(a, out):
        first, second = load(a, (0, 0)), load(a, (1, 0))
        store(out, (0, 0), log(first))
        store(out, (1, 0), max(abs(1 - first * second), 0.5) + min(first, second))
        return min(3, 2, 4) + max((1, 5)) + abs(-1)

    a = np.float32([np.geomspace(1e-30, 1e30, LANES), np.linspace(-1, 1, LANES)])
    out = np.empty_like(a)
    assert compute(a, out) == 8
    assert out[0] == pytest.approx(np.log(a[0]), abs=1e-5)
    assert out[1] == pytest.approx(np.maximum(abs(1 - a[0] * a[1]), 0.5) + a.min(axis=0), rel=1e-5)
