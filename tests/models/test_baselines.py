import pickle

import numpy as np
import pytest
from scipy.ndimage import maximum_filter
from scipy.stats import truncnorm

import saccadia as sc
from saccadia.data import load_dataset
from saccadia.models import NoDensityError
from saccadia.models.itti1998 import normalised
from saccadia.models.static import StaticViewing

STATIC = ["itti1998", "ser2010"]


def peak(values):
    row, column = np.unravel_index(values.argmax(), values.shape)
    return np.array([column, row])


def search_display(kind):
    """Upright grey or green bars in a grid, and one that differs, at (360, 120)."""
    image = np.full((480, 640, 3), 0.5)
    for x in range(40, 640, 80):
        for y in range(40, 480, 80):
            odd = (x, y) == (360, 120)
            rows, columns = (4, 20) if odd and kind == "orientation" else (20, 4)
            colours = {
                "orientation": 1.0,
                "intensity": 1.0 if odd else 0.6,
                "colour": (1.0, 0.25, 0.25) if odd else (0.4, 0.7, 0.4),
            }
            image[y - rows : y + rows, x - columns : x + columns] = colours[kind]
    return image


@pytest.mark.parametrize("on_centre", [True, False])
@pytest.mark.parametrize("kind", ["intensity", "colour", "orientation"])
def test_itti_finds_the_odd_one_out(kind, on_centre):
    heat = sc.load_model("itti1998", on_centre=on_centre).heatmap(search_display(kind), ppd=24)
    assert np.abs(peak(heat) - (360, 120)).max() < 30


def test_normalisation_weighs_a_map_by_its_other_peaks():
    maps = np.zeros((3, 9, 9), np.float32)
    maps[:, 2, 2], maps[1, 6, 6], maps[1, 2, 6], maps[2, 6, 6] = 4, 1, 3, 4
    assert normalised(maps).max(axis=(1, 2)).tolist() == [1, 0.25, 0]


def test_normalisation_agrees_with_a_maximum_filter():
    values = np.random.default_rng(0).random((20, 30))
    unit = (values - values.min()) / np.ptp(values)
    others = np.sort(unit[unit == maximum_filter(unit, 3)])[:-1]
    np.testing.assert_allclose(normalised(values[None])[0], unit * (1 - others.mean()) ** 2)


def test_itti_beats_the_python_peer_on_osie(data):
    people, model, areas = load_dataset(data / "osie").split("test"), sc.load_model("itti1998"), []
    for image in people.images:
        grid = model.view(people.path(image), people.ppd).heatmap_grid()
        points = np.concatenate([path.xy for path in people.scanpaths(image).values()])
        areas.append(sc.metrics.auc(grid, points, size=people.size(image)))
    assert np.mean(areas) > 0.704


def test_ser_is_the_entropy_rate_of_the_dynamic_models_reference(photo):
    rates = sc.site_entropy_rate(sc.load_model("wang2011").view(photo).reference)
    grid = sc.load_model("ser2010").view(photo).heatmap_grid()
    np.testing.assert_allclose(grid, rates / rates.sum(), rtol=1e-3, atol=1e-8)


def three_spots(**parameters):
    saliency = np.zeros((10, 30))
    saliency[2, 3], saliency[2, 4], saliency[7, 25], saliency[1, 20] = 1.0, 0.99, 0.9, 0.8
    return StaticViewing((300, 100), 10, saliency, sc.load_model("itti1998", **parameters))


def test_the_winner_takes_all_and_its_neighbours_are_inhibited_with_it():
    path = three_spots().simulate(viewers=1, fixations=5)[0]
    assert path.xy.tolist() == [[150, 50], [35, 25], [255, 75], [205, 15], [35, 25]]


def test_inhibition_without_persistence_lets_the_gaze_swing_back():
    path = three_spots(persistence=0).simulate(viewers=1, fixations=5)[0]
    assert path.x.tolist() == [150, 35, 255, 35, 255]


@pytest.mark.parametrize("name", STATIC)
def test_a_static_map_is_the_heatmap_and_the_first_priority(name, photo):
    viewing = sc.load_model(name).view(photo)
    before = viewing.priority_grid()
    viewing.fixate(*peak(viewing.priority()))
    assert viewing.priority_grid().flat[before.argmax()] == 0
    np.testing.assert_array_equal(viewing.heatmap_grid(), before)
    viewing.reset()
    np.testing.assert_array_equal(viewing.priority_grid(), before)
    first, second = viewing.simulate(viewers=2)
    assert first == second
    with pytest.raises(NoDensityError):
        viewing.log_density()


@pytest.mark.parametrize("name", STATIC)
def test_a_flat_image_is_flat_and_the_gaze_still_moves(name):
    viewing = sc.load_model(name).view(np.full((200, 300, 3), (90, 140, 30), np.uint8))
    assert np.ptp(viewing.heatmap_grid()) == 0
    assert viewing.simulate(viewers=1)[0].saccade_px.min() > 0


@pytest.mark.parametrize("name", STATIC)
def test_a_doubled_image_gives_the_same_map(name, photo):
    model = sc.load_model(name)
    single, double = (
        model.view(im).heatmap_grid() for im in (photo, photo.repeat(2, 0).repeat(2, 1))
    )
    assert np.corrcoef(single.ravel(), double.ravel())[0, 1] > 0.97


@pytest.mark.parametrize("name", [*STATIC, "center"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (5, 900), (700, 40, 4)])
def test_odd_shapes(name, shape):
    image = np.random.default_rng(0).random(shape)
    model = pickle.loads(pickle.dumps(sc.load_model(name)))
    heat = model.heatmap(image)
    assert heat.shape == shape[:2] and heat.min() >= 0 and heat.sum() == pytest.approx(1)
    assert model.simulate(image, viewers=1)[0].on_image(shape[1::-1]).all()


def test_the_centre_density_is_a_truncated_gaussian():
    viewing = sc.load_model("center", spread_x=0.3, spread_y=0.15).view(np.zeros((128, 256)))
    density = np.exp(viewing.log_density())
    assert density.sum() == pytest.approx(1)
    for spread, mass in (0.3, density.sum(axis=0)), (0.15, density.sum(axis=1)):
        edges = np.linspace(0, 1, len(mass) + 1)[1:]
        expected = truncnorm.cdf(edges, -0.5 / spread, 0.5 / spread, 0.5, spread)
        np.testing.assert_allclose(np.cumsum(mass), expected, atol=1e-4)


@pytest.mark.parametrize("temperature", [1, 0.25])
def test_centre_samples_follow_the_density(temperature):
    model = sc.load_model("center", spread_x=0.1, spread_y=0.05)
    path = model.simulate(np.zeros((100, 200)), viewers=1, fixations=2000, temperature=temperature)
    np.testing.assert_allclose(path[0].xy.mean(axis=0), (100, 50), atol=1.5)
    np.testing.assert_allclose(path[0].xy.std(axis=0) / temperature**0.5, (20, 5), rtol=0.06)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("center", "spread_x", 0),
        ("itti1998", "working_ppd", 1000),
        ("itti1998", "on_centre", "no"),
        ("itti1998", "persistence", 2),
        ("ser2010", "inhibition_deg", -1),
        ("ser2010", "lattice_deg", 0),
    ],
)
def test_bad_parameters_are_named(name, parameter, value):
    with pytest.raises(sc.InputError, match=parameter):
        sc.load_model(name, **{parameter: value})
