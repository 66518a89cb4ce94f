"""The bridge in both directions, against pysaliency's own scores."""

from importlib.util import find_spec

import numpy as np
import pytest
from literal.metric_peers import import_pysaliency
from literal.outside_models import Nearby, write_dataset
from PIL import Image
from scipy.special import log_softmax

import saccadia as sc

pytestmark = [
    pytest.mark.skipif(not find_spec("pysaliency"), reason="needs pysaliency"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning"),
]


@pytest.fixture(scope="module")
def peer():
    return import_pysaliency()


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return sc.data.load_dataset(write_dataset(tmp_path_factory.mktemp("set"), images=2))


@pytest.fixture(scope="module")
def theirs(peer, dataset):
    """The same data as pysaliency's stimuli and scored fixations."""
    trials = [
        (n, subject, path)
        for n, image in enumerate(dataset.images)
        for subject, path in enumerate(dataset.scanpaths(image).values())
    ]
    numbers, subjects, paths = map(list, zip(*trials, strict=True))
    fixations = peer.FixationTrains.from_fixation_trains(
        [path.x for path in paths],
        [path.y for path in paths],
        [path.onset_ms / 1000 for path in paths],
        numbers,
        subjects,
        scanpath_fixation_attributes={"duration": [path.duration_ms / 1000 for path in paths]},
    )
    stimuli = peer.FileStimuli([str(dataset.path(image)) for image in dataset.images])
    return stimuli, fixations[fixations.lengths > 0]


def scores(dataset, model):
    return sc.evaluate(dataset, {"it": model}, tables="likelihood").per_fixation.filter(model="it")


def near(stimulus, x_hist, y_hist, t_hist, attributes=None, out=None):
    pixels = stimulus.stimulus_data
    rows, columns = np.indices(pixels.shape[:2])
    return pixels.mean(axis=2) / 99 - np.hypot(columns - x_hist[-1], rows - y_hist[-1]) / 15


@pytest.mark.parametrize("has_history", [False, True])
def test_their_densities_get_their_own_likelihoods(peer, dataset, theirs, has_history):
    class Still(peer.Model):
        def _log_density(self, stimulus):
            return log_softmax(stimulus.mean(axis=2) / 50)

    class Moving(peer.ScanpathModel):
        def conditional_log_density(self, *history, **options):
            return log_softmax(near(*history, **options))

    model = Moving() if has_history else Still()
    assert scores(dataset, model)["log_density"].to_numpy() == pytest.approx(
        model.log_likelihoods(*theirs)
    )
    evaluation = sc.evaluate(dataset, model, samples=2)
    assert evaluation.summary.filter(model=type(model).__name__)["table"].n_unique() == 4
    sc.check_model(model)


@pytest.mark.parametrize("has_history", [False, True])
def test_their_saliency_maps_get_their_own_auc_and_nss(peer, dataset, theirs, has_history):
    class Moving(peer.ScanpathSaliencyMapModel):
        conditional_saliency_map = staticmethod(near)

    model = Moving() if has_history else peer.GaussianSaliencyMapModel(center_x=0.3)
    ours = scores(dataset, model)
    assert ours["auc"].to_numpy() == pytest.approx(model.AUCs(*theirs))
    assert ours["nss"].to_numpy() == pytest.approx(model.NSSs(*theirs))
    assert ours["log_density"].is_null().all()


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_their_stored_maps_are_found_for_colour_and_grey_files(peer, tmp_path, mode):
    file = write_dataset(tmp_path, images=1) / "stimuli/0.png"
    Image.open(file).convert(mode).save(file)
    (tmp_path / "maps").mkdir()
    np.save(tmp_path / "maps/0.npy", np.random.default_rng(0).random((64, 96)))
    model = peer.SaliencyMapModelFromDirectory(
        peer.FileStimuli([str(file)]), str(tmp_path / "maps")
    )
    assert scores(tmp_path, model).equals(scores(tmp_path, tmp_path / "maps"))


@pytest.mark.parametrize("name", ["lite", "outside", "tile"])
def test_they_give_our_models_the_scores_that_we_do(peer, dataset, theirs, name):
    model = Nearby() if name == "outside" else sc.load_model(name)
    handed = sc.models.to_pysaliency(model, dataset.ppd, includes_start=False)
    ours = scores(dataset, model)
    assert isinstance(handed, peer.ScanpathModel) == (name != "tile")
    if name != "tile":
        assert handed.log_likelihoods(*theirs) == pytest.approx(ours["log_density"].to_numpy())
    if name == "outside":  # whose grid is the image's, so that no cell straddles a pixel
        assert handed.NSSs(*theirs) == pytest.approx(ours["nss"].to_numpy())
    assert handed.AUCs(*theirs) == pytest.approx(ours["auc"].to_numpy(), abs=0.03)


def test_a_heatmap_is_one_of_their_static_models_and_they_can_sample_ours(peer, dataset, theirs):
    still = sc.models.to_pysaliency(Nearby(), static=True)
    summary = sc.evaluate(dataset, Nearby(), tables="maps").summary
    nss = peer.DensitySaliencyMapModel(still).NSS(*theirs, average="image")
    assert nss == pytest.approx(summary.filter(model="Nearby", metric="nss")["mean"].item())
    moving, stimulus = sc.models.to_pysaliency(Nearby(1)), theirs[0][0]
    x, y, _ = moving.sample_scanpath(stimulus, [5], [5], [0], 2, rst=np.random.RandomState(0))
    assert len(x) == 3 and max(*x, *y) < 25


def test_a_density_that_does_not_sum_to_one_is_refused(peer, dataset):
    class Unscaled(peer.Model):
        def _log_density(self, stimulus):
            return np.zeros(stimulus.shape[:2])

    with pytest.raises(sc.InputError, match="must sum to 1, not 6144"):
        sc.evaluate(dataset, Unscaled())
