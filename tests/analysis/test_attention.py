import numpy as np
import pytest
from scipy import stats

import saccadia as sc
from saccadia.analysis.comparison.attention import Looks, estimates_of, measure_people
from saccadia.analysis.comparison.estimates import difference_of, mean_of, proportion_of
from saccadia.analysis.regions import Region

LEFT = Region.box("Left", 0, 0, 50, 100)
PATHS = {
    "returns": sc.Scanpath([10, 10, 20, 80, 10], [5] * 5, [100, 200, 100, 300, 400]),
    "late": sc.Scanpath([10, 80, 10], [5] * 3, [100, 900, 100]),
    "stays": sc.Scanpath([10, 10], [5] * 2, [240, 500]),
    "never": sc.Scanpath([10, 90], [5] * 2, [100, 100]),
    "only the start": sc.Scanpath([10], [5], [100]),
}


def values(within, **options):
    looks = Looks.of(PATHS.items(), **options)
    estimates = estimates_of(looks, measure_people(looks, LEFT, is_early=looks.onset <= within))
    return {name: estimate.value for name, estimate in estimates.items()}


def test_measures_worked_by_hand():
    assert values(1000, timed=True, includes_start=True) == pytest.approx(
        {
            "share": (0.7 + 0.1 + 1 + 0) / 4,
            "seen": 2 / 4,
            "first_look": (160 + 1120 + 300) / 3,
            "dwell": (700 + 100 + 500) / 4,
            "revisits": 1 / 4,
        }
    )


def test_without_durations_fixations_are_counted():
    assert values(1, timed=False, includes_start=True) == pytest.approx(
        {"share": 2.25 / 4, "seen": 2 / 4, "first_look": 4 / 3, "dwell": 5 / 4, "revisits": 1 / 4}
    )


def test_a_free_first_fixation_counts():
    found = values(1, timed=True, includes_start=False, until=200)
    assert (found["seen"], found["first_look"], found["dwell"]) == (
        1,
        0,
        (140 + 100 + 200 + 100 + 100) / 5,
    )


def test_a_region_that_nobody_saw_has_no_first_look():
    looks = Looks.of(PATHS.items(), timed=True, includes_start=True)
    footer = Region.box("Footer", 0, 90, 100, 10)
    estimates = estimates_of(looks, measure_people(looks, footer, is_early=looks.onset <= 3000))
    assert np.isnan(estimates["first_look"][:3]).all() and estimates["first_look"].viewers == 0
    for measure in "share", "seen", "dwell", "revisits":
        assert estimates[measure].value == 0 < estimates[measure].high


def test_a_lower_screens_clock_begins_when_the_viewer_gets_there():
    path = sc.Scanpath([5] * 6, [50, 250, 150, 260, 60, 350], [40] * 6)
    looks = Looks.of([("s1", path)], timed=True, includes_start=False)
    assert looks.delays(100).tolist() == [0, 0, 100, 200, 400, 0]


def test_intervals_equal_scipys():
    sample = np.random.default_rng(0).gamma(9, size=11)
    assert mean_of(sample)[1:3] == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval())
    for hits in 0, 3, 11:
        wilson = stats.binomtest(hits, 11).proportion_ci(method="wilson")
        assert proportion_of(hits, 11)[1:3] == pytest.approx(wilson)


def test_intervals_of_differences_cover_the_truth():
    rng = np.random.default_rng(0)
    means = [
        difference_of(mean_of(rng.gamma(2, 2, 200)), mean_of(rng.gamma(3, 1, 15)))
        for _ in range(1000)
    ]
    proportions = [
        difference_of(proportion_of(a, 200), proportion_of(b, 15))
        for a, b in zip(rng.binomial(200, 0.6, 1000), rng.binomial(15, 0.2, 1000), strict=True)
    ]
    for estimates, truth in (means, 1), (proportions, 0.4):
        assert 0.92 < np.mean([each.low <= truth <= each.high for each in estimates]) < 0.98
