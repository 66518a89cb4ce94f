"""Files of format version 1 predict what commit 4312e3f, which wrote them, predicted with them."""

from pathlib import Path

import drawn
import numpy as np
import pytest

import saccadia as sc
from saccadia.models.fitted import write_weights

RELEASED = Path(__file__).parents[1] / "released"
OF_LITE = [0.2581, 0.2544, 0.2459, 0.2416, 0.229, 0.2736, 0.2422, 0.2552, -5.7856]
OF_DEEP = [0.249, 0.2485, 0.2556, 0.2469, 0.2671, 0.2312, 0.2625, 0.2392, -5.6224]


def test_a_lite_file_opens_whole_and_survives_being_written_again(tmp_path):
    model = sc.load_model(RELEASED / "lite.safetensors")
    assert (model.name, model.viewer) == ("classic", (0.5, -0.5, 0, 1, 0, 0))
    assert model.stored.setup.duration_scale == 1.4
    assert model.stored.datasets == {"study"}
    write_weights(model.stored, tmp_path / "again")
    by_parameter = sc.load_model("lite", weights=RELEASED / "lite.safetensors")
    for same in model, by_parameter, sc.load_model(tmp_path / "again"):
        assert drawn.summary(same, drawn.shapes()) == pytest.approx(OF_LITE, abs=2e-4)


def test_a_deep_file_opens_whole(data):
    model = sc.load_model(RELEASED / "deep.safetensors")
    assert drawn.summary(model, drawn.shapes()) == pytest.approx(OF_DEEP, abs=2e-4)


def test_classic_is_what_lite_was():
    classic = sc.load_model("classic")
    of_shapes = [0.2883, 0.3034, 0.1216, 0.2868, 0.1905, 0.5094, 0.1148, 0.1852, -6.5473]
    assert drawn.summary(classic, drawn.shapes()) == pytest.approx(of_shapes, abs=1e-3)
    (path,) = classic.simulate(drawn.shapes(), drawn.PPD, viewers=1, fixations=4, seed=1)
    places = [[240, 180], [343.16, 112.04], [139.46, 97], [378.82, 81.81]]
    assert path.xy == pytest.approx(np.array(places), abs=0.01)
