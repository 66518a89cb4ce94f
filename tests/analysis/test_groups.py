import numpy as np
import pytest
from scipy import stats

from saccadia.analysis.groups import difference_over_people, mean_over_people

A, B = np.array([3.0, 7, 4, 9, 6]), np.array([2.0, 4, 4, 5, 1])


def named(values, first=0):
    return {f"s{number}": value for number, value in enumerate(values, first)}


def test_the_same_people_give_the_paired_interval_and_others_welchs():
    paired, apart = (difference_over_people(named(A), named(B, first)) for first in (0, 9))
    assert paired[1:3] == pytest.approx(stats.ttest_rel(A, B).confidence_interval())
    assert apart[1:3] == pytest.approx(stats.ttest_ind(A, B, equal_var=False).confidence_interval())
    assert (paired[3:], apart[3:]) == ((5, 5), (10, 0))


def test_partly_overlapping_groups_cover_the_truth_as_often_as_they_should():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        person = rng.normal(0, 2, 14)
        first, second = person[:10] + rng.normal(1, 1, 10), person[4:] + rng.normal(0, 1, 10)
        gap = difference_over_people(named(first), named(second, 4))
        covered.append(gap.low < 1 < gap.high)
    assert 0.94 < np.mean(covered) < 0.98


def test_one_person_gives_no_interval_and_nan_is_nobody():
    assert mean_over_people({"a": 2, "b": np.nan})[:4] == pytest.approx(
        (2, np.nan, np.nan, 1), nan_ok=True
    )
    assert np.isnan(difference_over_people({"a": 2}, named(B)).low)
