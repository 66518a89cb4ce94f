import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import raj2005 as literal
from scipy.integrate import quad

from saccadia.analysis.raj2005.statistics import skewed_gaussian
from saccadia.vision import contrast_entropy as entropy


@pytest.mark.parametrize(("low", "high"), [(0.01, 0.01), (0.004, 0.05), (2, 0.3)])
def test_closed_form_entropy_matches_integration(low, high):
    def integral(function):
        sides = (0.2 - 12 * low, 0.2), (0.2, 0.2 + 12 * high)
        return sum(
            quad(lambda x: function(skewed_gaussian(x, 0.2, low, high)), *s)[0] for s in sides
        )

    assert integral(lambda p: p) == pytest.approx(1)
    expected = integral(lambda p: -p * np.log2(p))
    assert entropy.differential_entropy((low + high) / 2) == pytest.approx(expected)


@given(st.floats(0, 2), st.floats(0, 30))
def test_uncertainty_is_the_entropy_above_the_fovea_s(contrast, eccentricity):
    here, fovea = (
        entropy.differential_entropy(entropy.mean_deviation(contrast, e, 0.105, 0.001))
        for e in (eccentricity, 0)
    )
    found = entropy.uncertainty(contrast, eccentricity, 0.105, 0.001)
    assert found == pytest.approx(here - fovea, abs=1e-9)


@given(
    rows=st.integers(1, 21),
    columns=st.integers(1, 40),
    fixations=st.integers(1, 6),
    k=st.sampled_from([0.001, 0.105, 10]),
    sigma_0=st.sampled_from([1e-4, 1e-3, 0.1]),
    seed=st.integers(0, 99),
)
def test_gains_match_a8(rows, columns, fixations, k, sigma_0, seed):
    rng = np.random.default_rng(seed)
    sites = (np.indices((rows, columns)).reshape(2, -1).T + 0.5) * [0.3, 0.25]
    points = rng.random((fixations, 1, 2)) * sites.max(axis=0)
    eccentricity = np.linalg.norm(sites - points, axis=2).min(axis=0)
    contrast = rng.exponential(0.1, len(sites)) * (rng.random(len(sites)) < rng.random())
    distances = np.linalg.norm(sites - sites[:, None], axis=2)
    totals = literal.predicted_totals(eccentricity, contrast, distances, k, sigma_0)
    expected = entropy.uncertainty(contrast, eccentricity, k, sigma_0).sum() - totals

    search = entropy.GainSearch((rows, columns), (0.25, 0.3), k, sigma_0)
    maps = [each.reshape(rows, columns).astype(np.float32) for each in (eccentricity, contrast)]
    np.testing.assert_allclose(search.gains(*maps).ravel(), expected, rtol=1e-4, atol=1e-3)
