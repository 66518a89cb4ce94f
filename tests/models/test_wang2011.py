import pickle

import numpy as np
import pytest
from literal.wang2011 import Viewer

import saccadia as sc
from saccadia.data import load_dataset
from saccadia.metrics.density import fixation_grid
from saccadia.models import wang2011
from saccadia.vision.sparse_filters import load_filters, save_filters

PPD = 20


def model(**parameters):
    return sc.load_model("wang2011", **parameters)


def distinct(path, within_deg=1):
    """How many fixations after the start are not near an earlier one."""
    points = path.xy[1:] / PPD
    near = np.linalg.norm(points[:, None] - points, axis=2) < within_deg
    return int((~np.tril(near, -1).any(axis=1)).sum())


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"signed": True, "forgetting": 1, "initial_memory": 0.5, "decay": 2},
        {"levels": 3, "half_resolution_deg": 1, "working_ppd": 10, "stride_px": 3},
    ],
)
def test_memory_and_information_match_the_literal_pipeline(photo, parameters):
    wang = model(lattice_deg=1.5, **parameters)
    viewing, literal = wang.view(photo, ppd=24), Viewer(wang, photo, 24)
    for point in (320, 213), (30.5, 400), (639.9, 0):
        viewing.fixate(*point)
        literal.fixate(*point)
        gap = np.abs(viewing.memory - literal.memory)  # `foveate` weighs levels at their own size
        assert gap.mean() < 0.01 * np.abs(literal.memory).mean()
        assert gap.max() < 0.05 * literal.memory.max()
        expected = literal.information()
        assert np.abs(viewing.priority_grid() - expected).max() < 0.02 * expected.max()
    assert np.array_equal(viewing.residual, np.abs(viewing.reference - viewing.memory))


def test_a_scanpath_matches_the_literal_pipeline(photo):
    wang = model(lattice_deg=1.5, window_deg=8, inside_probability=0.5)
    (path,) = wang.simulate(photo, ppd=24, viewers=1, fixations=6)
    (rng,) = np.random.default_rng(0).spawn(1)
    assert path.xy == pytest.approx(Viewer(wang, photo, 24).scanpath(6, rng))


def test_without_memory_the_gaze_oscillates_and_with_perfect_memory_it_hardly_returns(photo):
    """§3.4."""
    none, usual, perfect = (
        distinct(
            model(forgetting=each, window_deg=90).simulate(photo, PPD, viewers=1, fixations=13)[0]
        )
        for each in (0, 0.7, 1)
    )
    assert none <= 3
    assert none < usual <= perfect
    assert perfect >= 11


def test_one_saccade_in_ten_leaves_the_window(photo):
    viewing = model(window_deg=5).view(photo, PPD)
    viewing.fixate(300, 200)
    rng = np.random.default_rng(0)
    choices = np.array([viewing.choose(rng) for _ in range(1000)])
    assert len(np.unique(choices, axis=0)) == 2
    assert (np.abs(choices - (300, 200)).max(axis=1) > 5 * PPD).mean() == pytest.approx(
        0.1, abs=0.03
    )


@pytest.mark.parametrize("parameters", [{"inside_probability": 0}, {"window_deg": 0.01}])
def test_an_empty_side_of_the_window_yields_to_the_other(photo, parameters):
    viewing = model(**{"inside_probability": 1} | parameters).view(photo, PPD)
    viewing.fixate(320, 213)
    x, y = viewing.choose(np.random.default_rng(0))
    assert viewing.priority()[int(y), int(x)] == viewing.priority().max()


def test_the_gaze_goes_to_the_only_object():
    image = np.full((300, 400, 3), 128, np.uint8)
    image[60:76, 300:316] = 255, 0, 0
    (path,) = model().simulate(image, PPD, viewers=1, fixations=2)
    assert path.xy[1] == pytest.approx((308, 68), abs=PPD)


def test_viewers_share_their_steps_without_changing_them(photo, monkeypatch):
    calls = []
    rate = wang2011.site_entropy_rate
    monkeypatch.setattr(
        wang2011, "site_entropy_rate", lambda *a, **k: calls.append(1) or rate(*a, **k)
    )
    wang, options = model(window_deg=8, inside_probability=0.7), {"viewers": 12, "fixations": 5}
    shared = wang.simulate(photo, 40, **options)
    histories = {path.xy[:length].tobytes() for path in shared for length in range(1, 5)}
    assert 4 < len(calls) == len(histories) < 48

    monkeypatch.setattr(wang2011, "_KEPT_VIEW_BYTES", 0)
    monkeypatch.setattr(wang2011, "_KEPT_INFORMATION_BYTES", 0)
    assert wang.simulate(photo, 40, **options) == shared


def test_a_history_too_long_to_share_stays_up_to_date(photo):
    viewing = model(forgetting=0, lattice_deg=2).view(photo, 100)
    viewing.fixate(10, 10)
    expected = viewing.priority_grid()
    for _ in range(70):
        viewing.fixate(600, 400)
        assert not np.array_equal(viewing.priority_grid(), expected)
    viewing.fixate(10, 10)
    assert np.array_equal(viewing.priority_grid(), expected)


def test_reset_empties_the_memory_and_leaves_earlier_copies_alone(photo):
    viewing = model().view(photo, 40)
    viewing.fixate(100, 100)
    memory = viewing.memory
    viewing.reset()
    assert not viewing.memory.any()
    assert memory.any()
    assert np.array_equal(viewing.priority_grid(), sc.site_entropy_rate(viewing.reference))


def test_on_a_flat_image_the_gaze_wanders():
    flat = np.full((90, 120, 3), (10, 200, 77), np.uint8)
    viewing = model().view(flat, 10)
    viewing.fixate(5, 5)
    assert not viewing.priority().any()
    assert len(np.unique(viewing.simulate(viewers=1)[0].xy, axis=0)) > 6


@pytest.mark.parametrize(
    ("rows", "columns", "ppd"), [(1, 1, 20), (1, 640, None), (427, 3, 20), (9, 9, 900)]
)
def test_slivers_and_specks(photo, rows, columns, ppd):
    (path,) = model().simulate(photo[:rows, :columns], ppd, viewers=1, fixations=3)
    assert path.on_image((columns, rows)).all()


def test_dtypes_and_a_pickled_model_give_the_same_path(photo):
    expected = model().simulate(photo, 40, viewers=2)
    copy = pickle.loads(pickle.dumps(model()))
    for image in photo / 255, photo.astype(np.uint16) * 257:
        assert copy.simulate(image, 40, viewers=2) == expected


@pytest.mark.parametrize("name", model().parameters)
@pytest.mark.parametrize("value", [-1, "much", float("nan")])
def test_every_parameter_is_checked(name, value):
    with pytest.raises(sc.InputError, match=name):
        model(**{name: value})


def test_too_fine_a_lattice_is_refused(photo):
    with pytest.raises(sc.InputError, match="larger lattice_deg"):
        model(lattice_deg=0.05).view(photo, PPD)


def test_fixation_density_reaches_the_papers_roc_area(data):
    osie, wang = load_dataset(data / "osie").split("validation"), model()
    areas = []
    for image in osie.images:
        paths, size = wang.simulate(osie.path(image), osie.ppd, viewers=3), osie.size(image)
        ours = np.concatenate([path.xy[1:] for path in paths])
        human = np.concatenate([path.xy for path in osie.scanpaths(image).values()])
        areas.append(
            sc.metrics.auc(fixation_grid(ours, size, sigma_px=2 * osie.ppd), human, size=size)
        )
    assert np.mean(areas) >= 0.718


@pytest.mark.parametrize("name", ["wang2011", "ser2010"])
def test_filters_are_found_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_filters(load_filters(), "mine.safetensors")
    model = sc.load_model(name, filters="mine.safetensors")
    assert model.parameters["filters"] == str(tmp_path / "mine.safetensors")
