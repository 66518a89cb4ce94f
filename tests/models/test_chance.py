import numpy as np
import pytest

import saccadia as sc

IMAGE = np.zeros((60, 90), np.uint8)


def test_uniform_has_an_exact_density_and_samples_it():
    viewing = sc.load_model("uniform").view(IMAGE)
    np.testing.assert_allclose(viewing.log_density(), -np.log(IMAGE.size))
    np.testing.assert_allclose(viewing.heatmap(), 1 / IMAGE.size)
    (path,) = viewing.simulate(viewers=1, fixations=3601)
    counts = np.histogram2d(path.x[1:], path.y[1:], 3, [(0, 90), (0, 60)])[0]
    assert counts.sum() == 3600
    np.testing.assert_allclose(counts, 400, atol=70)


def test_tile_visits_every_centre_once_then_starts_over():
    paths = sc.load_model("tile").simulate(IMAGE, viewers=5, fixations=17)
    centres = {(x, y) for x in (15, 45, 75) for y in (10, 30, 50)}
    for path in paths:
        assert set(map(tuple, path.xy[:9])) == set(map(tuple, path.xy[8:])) == centres
    assert paths[0] != paths[1]


def test_tile_needs_somewhere_to_go():
    with pytest.raises(sc.InputError, match="per_side"):
        sc.load_model("tile", per_side=1)
