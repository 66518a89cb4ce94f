import numpy as np
import pytest

import saccadia as sc
from saccadia.analysis.raj2005.experiments import compare_strategies, ratio
from saccadia.analysis.raj2005.optimum import exhaustive_optimum


@pytest.mark.parametrize("measure", ["entropy", "mse"])
def test_the_optimum_is_that_of_making_every_fixation(photo, measure):
    viewing = sc.load_model("raj2005").view(photo[150:250, 200:350], ppd=30)

    def total(points):
        viewing.reset()
        for point in points:
            viewing.fixate(*point)
        return viewing.observed_bits[-1] if measure == "entropy" else viewing.mse()

    sites = [viewing.lattice.position(index) for index in range(viewing.contrast.size)]
    paths = [sc.Scanpath([75, 10.2, 10.2], [50, 99, 99]), sc.Scanpath([3], [4])]
    long, short = exhaustive_optimum(viewing, paths, measure)
    for count in 1, 2:
        totals = [total([*paths[0].xy[:count], site]) for site in sites]
        assert long.optimal[count] == pytest.approx(min(totals), rel=1e-5)
        assert tuple(long.best.xy[count]) == sites[np.argmin(totals)]
        assert long.obtained[count] == pytest.approx(total(paths[0].xy[: count + 1]), rel=1e-5)
    assert short.optimal.tolist() == short.obtained.tolist()


def test_the_observer_is_near_the_optimum_and_ahead_of_chance(data):
    files = {file.name: file for file in sorted((data / "doves" / "calibrated").iterdir())[4:6]}
    steps = compare_strategies(files, None, sc.load_model("raj2005"), repeats=2, seed=0)
    for measure, least in ("entropy", 0.99), ("mse", 0.86):
        means = dict(steps.group_by("strategy").agg(ratio(measure).slice(1).mean()).iter_rows())
        assert means["raj2005"] > max(least, means["tile"], means["uniform"])
