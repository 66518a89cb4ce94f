import io
import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from toy_models import Ink, InkViewing, UntimedInk, page

import saccadia as sc
from saccadia.models import MODELS, NoDensityError

IMAGE = page(330, 200, (40, 50, 30, 20), (250, 120, 60, 60))
seeds = st.integers(0, 2**32)


def shown(result):
    return np.asarray(Image.open(io.BytesIO(result._repr_png_())))


@pytest.mark.parametrize("name", [name for name in MODELS if name != "deep"])
def test_every_model_keeps_the_contract_and_shows_in_a_notebook(name):
    model = sc.load_model(name)
    sc.check_model(model)
    viewing = model.view(IMAGE)
    before = shown(viewing)
    viewing.fixate(10, 10)
    assert before.shape == shown(viewing).shape == (436, 720, 3)
    assert (before != shown(viewing)).any()


@given(seeds, st.integers(1, 5), st.integers(1, 12))
def test_a_viewers_path_depends_only_on_the_seed_and_their_number(seed, viewers, fixations):
    paths = Ink().simulate(IMAGE, viewers=viewers, fixations=fixations, seed=seed)
    assert paths == Ink().simulate(IMAGE, viewers=6, fixations=fixations, seed=seed)[:viewers]
    for path in paths:
        assert (len(path), path.xy[0].tolist()) == (fixations, [165, 100])
        assert path.on_image((330, 200)).all()


@given(seeds, st.floats(0.01, 4))
def test_seconds_keep_the_fixations_that_begin_in_time(seed, seconds):
    (longer,) = Ink().simulate(IMAGE, viewers=1, fixations=30, seed=seed, start=(1, 2))
    timed = Ink().simulate(IMAGE, viewers=1, seconds=seconds, seed=seed, start=(1, 2))
    assert timed == [longer[longer.onset_ms < 1000 * seconds]]


def test_maps_have_the_images_size_and_sum_to_one():
    viewing = Ink().view(IMAGE)
    viewing.fixate(5, 5)
    assert viewing.priority().shape == viewing.heatmap().shape == (200, 330)
    assert np.exp(viewing.log_density()).sum() == pytest.approx(1)
    assert viewing.heatmap()[120:180, 250:310].sum() == pytest.approx(6 / 7, abs=0.08)


def test_a_low_temperature_favours_the_likeliest_place():
    image = page(330, 200, (40, 50, 30, 20)) // 2 + 60
    for temperature, share in (1, 0.025), (0.1, 0.95):
        (path,) = Ink().simulate(image, viewers=1, fixations=400, temperature=temperature)
        near = (abs(path.xy - (55, 60)) < (15, 10)).all(axis=1)
        assert near.mean() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"viewers": 0}, "viewers must"),
        ({"viewers": 100_000, "fixations": 201}, "past the limit"),
        ({"fixations": 3, "seconds": 1}, "not both"),
        ({"seconds": 1}, "no durations"),
        ({"seed": -1}, "seed must"),
        ({"temperature": 0}, "temperature must"),
        ({"start": (330, 0)}, "off the 330×200"),
    ],
)
def test_a_refused_simulation_leaves_no_fixation(options, cause):
    viewing = UntimedInk().view(IMAGE)
    with pytest.raises(sc.InputError, match=cause):
        viewing.simulate(**options)
    assert len(viewing.scanpath) == 0


def test_what_a_model_does_not_supply_is_refused():
    viewing = sc.load_model("tile").view(IMAGE)
    with pytest.raises(NoDensityError):
        viewing.log_density()
    with pytest.raises(sc.InputError, match="takes no frames"):
        viewing.fixate(1, 1, frame=IMAGE)


def test_simulated_paths_are_a_list_that_shows_its_image_without_holding_it():
    image = IMAGE.copy()
    paths, alive = Ink().simulate(image), weakref.ref(image)
    assert isinstance(paths, list)
    assert shown(paths)[2, 2].tolist() == [255] * 3
    assert pickle.loads(pickle.dumps(paths)) == paths
    assert len(pickle.dumps(paths)) < image.size / 10
    del image
    assert alive() is None
    assert shown(paths)[2, 2].tolist() == [236] * 3


@pytest.mark.parametrize("name", [name for name in MODELS if name != "deep"])
def test_a_heatmap_leaves_the_viewer_as_they_were(name):
    viewing = sc.load_model(name).view(IMAGE)
    fresh = viewing.heatmap()
    viewing.fixate(10, 10, 200)
    viewing.fixate(300, 150)
    path, priority = viewing.scanpath, viewing.priority()
    assert np.array_equal(viewing.heatmap(), fresh)
    assert viewing.scanpath == path and np.array_equal(viewing.priority(), priority)


def test_a_camera_keeps_what_it_has_seen():
    class Camera(InkViewing):
        heatmap_grid, frame = sc.Viewing.heatmap_grid, None

        def receive(self, frame):
            self.frame = frame

        def forget(self):
            self.frame = None

    theirs, ours = Camera(IMAGE, 10, False), sc.load_model("raj2005").camera((330, 200))
    for camera in theirs, ours:
        camera.fixate(5, 5, frame=IMAGE)
    assert theirs.heatmap().sum() == pytest.approx(1) and theirs.frame is not None
    for ask in ours.heatmap, ours.simulate:
        with pytest.raises(sc.InputError, match="simulates no viewers"):
            ask()
    assert np.array_equal(ours.reconstruction(), IMAGE)


def test_remember_sees_a_simulated_duration_as_it_does_a_recorded_one():
    seen, viewing = [], Ink().view(IMAGE)
    viewing.remember = lambda x, y: seen.append(viewing.history[-1][2])
    (path,) = viewing.simulate(viewers=1, seconds=1)
    assert seen == path.duration_ms.tolist()


@pytest.mark.parametrize("name", ["center", "uniform", "tile", "wang2011", "lite"])
def test_choose_takes_a_seed(name, photo):
    viewing = sc.load_model(name).view(photo[:96, :128], ppd=8)
    viewing.fixate(60, 40)
    assert viewing.choose(3) == viewing.choose(np.random.default_rng(3))
