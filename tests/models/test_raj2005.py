from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from literal import raj2005 as literal

import saccadia as sc
from saccadia.models.checking import check_model
from saccadia.vision.contrast import local_contrast

MODEL = sc.load_model("raj2005")


def walk(viewing, saccades):
    """Fixate from the centre on, pausing before each saccade."""
    viewing.fixate(*viewing.centre)
    for _ in range(saccades):
        yield viewing.choose()
        viewing.fixate(*viewing.choose())


@pytest.mark.parametrize("search", ["pruned", "exhaustive"])
def test_each_choice_and_prediction_is_the_literal_one(photo, search):
    viewing = sc.load_model("raj2005", search=search).view(photo, ppd=50)
    distances, predictions = literal.site_distances(viewing), []
    for point in walk(viewing, 8):
        totals = literal.predicted_totals(viewing.eccentricity_deg, viewing.contrast, distances)
        assert point == viewing.lattice.position(totals.argmin())
        predictions.append(totals.min())
    np.testing.assert_allclose(viewing.predicted_bits, [np.nan, *predictions], rtol=1e-5)
    np.testing.assert_allclose(viewing.observed_bits[1:], predictions, rtol=0.03)
    assert viewing.observed_bits[-1] == pytest.approx(viewing.uncertainty_bits.sum())


def test_the_maps_are_those_of_the_foveated_image(photo):
    viewing = MODEL.view(photo, ppd=30)
    points = (100.5, 300.25), (500, 100)
    for point in points:
        viewing.fixate(*point)
    x, y = np.meshgrid(viewing.lattice.x, viewing.lattice.y)
    nearest = np.min([np.hypot(x - a, y - b) for a, b in points], axis=0) / 30
    np.testing.assert_allclose(viewing.eccentricity_deg, nearest, atol=1e-5)
    seen = local_contrast(viewing.reconstruction().luminance, x.shape, radius_px=8)
    assert np.abs(viewing.contrast - seen).mean() < 0.005 * seen.mean()


def test_the_pruned_search_agrees_on_calibrated_scenes(data):
    agreed = []
    for file in sorted((data / "doves" / "calibrated").iterdir())[::2]:
        viewing = MODEL.view(file)
        assert viewing.lattice.shape == (64, 96)
        for point in walk(viewing, 25):
            agreed.append(point == viewing.lattice.position(viewing.priority_grid().argmax()))
    assert np.mean(agreed) >= 0.99


@pytest.mark.parametrize("dots", [3, 12, 40])
def test_the_pruned_search_finds_lone_dots(dots):
    image = np.full((400, 500), 0.5)
    for x, y in np.random.default_rng(dots).integers(0, [494, 394], (dots, 2)):
        image[y : y + 6, x : x + 6] = 1
    viewing = MODEL.view(image, ppd=20)
    for point in walk(viewing, 12):
        gains = viewing.priority_grid()
        assert gains[viewing.lattice.cell(*point)] >= 0.995 * gains.max()


def test_it_looks_at_texture_not_at_blank_space():
    image = np.full((300, 400), 0.5)
    image[30:90, 300:360] = np.random.default_rng(0).random((60, 60))
    (path,) = MODEL.simulate(image, ppd=24, viewers=1, fixations=2)
    assert 300 < path.x[1] < 360 and 30 < path.y[1] < 90


def test_reconstruction_improves_and_takes_any_path(photo):
    viewing = MODEL.view(photo[::2, ::2], ppd=12)
    errors = [viewing.mse() for _ in walk(viewing, 4)]
    assert errors == sorted(set(errors), reverse=True)
    person = sc.Scanpath([50.5, 50.5, -20, 1e300], [99.5, 99.5, 30, 0])
    seen, sharp = viewing.reconstruction(person).luminance, viewing.unblurred().luminance
    assert seen.shape == sharp.shape == (214, 320)
    assert seen[99, 50] == pytest.approx(sharp[99, 50], rel=0.02)
    assert viewing.mse(person) > errors[-1]
    with pytest.raises(sc.InputError, match="at least one fixation"):
        viewing.mse(person[:0])


def test_it_keeps_the_contract():
    for name in "raj2005", "tile", "uniform":
        assert check_model(sc.load_model(name)) is None


def test_before_the_start_nothing_is_known(photo):
    viewing = MODEL.view(photo[:50, :80], ppd=24)
    viewing.simulate()
    assert viewing.choose() == (40, 25)
    assert not viewing.priority().any() and viewing.observed_bits == []


@pytest.mark.parametrize("level", [0, 77])
def test_a_flat_image_is_explored_without_any_gain(level):
    viewing = MODEL.view(np.full((90, 120), level, np.uint8), ppd=20)
    assert len(set(walk(viewing, 8))) == 8
    assert viewing.observed_bits == [0] * 9
    assert viewing.mse() == 0


@pytest.mark.parametrize(
    ("shape", "ppd"),
    [
        ((1, 1), None),
        ((7, 5), None),
        ((1, 900), None),
        ((900, 3), 24),
        ((40, 40), 1e5),
        ((9, 9), 1),
    ],
)
def test_any_size_and_geometry(shape, ppd):
    image = np.random.default_rng(0).random(shape)
    viewing = MODEL.view(image, ppd)
    (path,) = viewing.simulate(viewers=1)
    assert len(path) == 9 and path.on_image(viewing.size).all()
    assert viewing.reconstruction(path).shape == shape
    assert viewing.heatmap().sum() == pytest.approx(1)


def test_a_doubled_image_gives_the_same_path(photo):
    (once,) = MODEL.simulate(photo, ppd=45, viewers=1)
    (twice,) = MODEL.simulate(photo.repeat(2, 0).repeat(2, 1), ppd=90, viewers=1)
    np.testing.assert_allclose(twice.xy, 2 * once.xy)


def test_threads_do_not_change_the_result(photo, monkeypatch):
    def gains(_=None):
        viewing = MODEL.view(photo)
        viewing.fixate(10, 10)
        return viewing.priority_grid()

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(gains, range(2)))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    for result in results:
        np.testing.assert_array_equal(result, gains())


@pytest.mark.parametrize(
    "wrong", [{"k": 0}, {"sigma_0": 0}, {"patch_deg": 32}, {"overlap": "no"}, {"search": "fast"}]
)
def test_bad_parameters_are_named(wrong):
    with pytest.raises(sc.InputError, match=next(iter(wrong))):
        sc.load_model("raj2005", **wrong)


def test_too_fine_a_lattice_is_refused(photo):
    with pytest.raises(sc.InputError, match="lattice sites is past the limit"):
        sc.load_model("raj2005", patch_deg=0.02).view(photo)


def test_a_camera_given_the_simulated_retina_s_frames_chooses_alike(photo):
    scene, camera = MODEL.view(photo, ppd=30), MODEL.camera((640, 427), ppd=30)
    for _ in range(6):
        x, y = camera.choose()
        assert np.hypot(*np.subtract(scene.choose(), (x, y))) < 15
        scene.fixate(x, y)
        frame = scene.reconstruction(sc.Scanpath([x], [y]))
        camera.fixate(x, y, frame=frame)
    np.testing.assert_allclose(camera.reconstruction(), scene.reconstruction(), atol=0.01)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_a_camera_keeps_each_pixel_from_the_nearest_fixation(channels):
    camera, buffer = MODEL.camera((40, 30), ppd=20), np.empty((30, 40, *channels), np.uint16)
    for level, x in enumerate([10, 30, 10], 1):
        buffer.fill(level)
        camera.fixate(x, 15, frame=buffer[:, ::-1])
    assert (camera.reconstruction()[:, :20] == 1).all()
    assert (camera.reconstruction()[:, 20:] == 2).all()


def test_a_refused_frame_leaves_the_camera_as_it_was(photo):
    camera = MODEL.camera((640, 427))
    camera.fixate(1, 1, frame=photo)
    for frame, cause in (None, "needs a frame"), (photo[1:], "640×426"), (photo / 255, "dtype"):
        with pytest.raises(sc.InputError, match=cause):
            camera.fixate(300, 200, frame=frame)
    assert len(camera.scanpath) == len(camera.observed_bits) == 1
    camera.reset()
    with pytest.raises(sc.InputError, match="at least one fixation"):
        camera.reconstruction()
