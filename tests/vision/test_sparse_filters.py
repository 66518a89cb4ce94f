import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import wang2011 as literal
from PIL import Image
from safetensors.numpy import save_file
from scipy.stats import kurtosis

import saccadia as sc
from saccadia.vision.ica import independent_filters, sample_patches
from saccadia.vision.sparse_filters import SHIPPED, Filters, load_filters, responses

QUICK = "--patches", 2000, "--side-px", 3


def test_the_shipped_filters_invert_their_bases_and_respond_sparsely(photo):
    filters = load_filters()
    assert filters.unmixing.shape == (192, 8, 8, 3)
    unmixing, bases = (each.reshape(192, -1) for each in (filters.unmixing, filters.bases))
    assert unmixing @ bases.T == pytest.approx(np.eye(192), abs=1e-3)
    patches = sample_patches(photo, 5000, 8, np.random.default_rng(0)).reshape(5000, -1)
    assert np.median(kurtosis(patches @ unmixing.T)) > 3


@given(
    st.tuples(st.integers(9, 60), st.integers(9, 60)),
    st.tuples(st.integers(1, 12), st.integers(1, 12)),
    st.integers(1, 70),
    st.integers(1, 9),
    st.sampled_from([1, 2.5, 5, 100]),
    st.booleans(),
)
def test_responses_match_the_literal_form(pixels, shape, count, side, stride_px, signed):
    rng = np.random.default_rng(count)
    rgb, weights = rng.random((*pixels, 3)), rng.normal(size=(count, side, side, 3))
    ours = responses(rgb, Filters(weights, weights), shape, stride_px=stride_px, signed=signed)
    expected = literal.responses(rgb, weights, shape, stride_px, signed)
    np.testing.assert_allclose(ours, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("pixels", [(1, 1), (3, 200), (101, 133)])
def test_a_flat_image_of_any_size_gives_exactly_constant_bands(pixels):
    maps = responses(np.full((*pixels, 3), [0.2, 0.5, 0.9]), load_filters(), (7, 11))
    assert maps.any()
    assert not np.ptp(maps, axis=(1, 2)).any()


def test_ica_recovers_the_bases_of_a_sparse_mixture():
    rng = np.random.default_rng(0)
    bases = rng.normal(size=(12, 12))
    patches = (rng.laplace(size=(20_000, 12)) @ bases).reshape(-1, 2, 2, 3)
    found = independent_filters(patches).bases.reshape(12, 12)
    assert np.abs(np.corrcoef(bases, found)[:12, 12:]).max(axis=1).min() > 0.99


def test_files_that_hold_no_usable_filters_are_refused(tmp_path):
    path, facts = tmp_path / "f.safetensors", {"kind": "sparse-filters", "format_version": "1"}
    good = np.ones((2, 4, 4, 3), np.float32)
    with pytest.raises(sc.InputError, match="no such file"):
        load_filters(path)
    path.write_bytes(SHIPPED.read_bytes()[:5000])
    with pytest.raises(sc.InputError, match="damaged"):
        load_filters(path)
    for tensors, metadata, cause in [
        ({"other": good}, None, "holds no filters"),
        ({"other": good}, facts, "damaged"),
        ({"other": good}, facts | {"format_version": "2"}, "upgrade"),
        ({"unmixing": good[0], "bases": good}, facts, "shape"),
        ({"unmixing": good * np.nan, "bases": good}, facts, "finite"),
    ]:
        save_file(tensors, path, metadata)
        with pytest.raises(sc.InputError, match=cause):
            load_filters(path)


@pytest.fixture
def photos(photo, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    Image.fromarray(photo).save(folder / "a.png")
    Image.fromarray(photo[::-1, :300]).save(folder / "b.jpg")
    return folder


def test_users_learn_filters_and_simulate_with_them(run, photos, tmp_path):
    out = tmp_path / "mine.safetensors"
    assert run("learn-filters", photos, "--out", out, *QUICK).status == 0
    first = load_filters(out).unmixing
    assert first.shape == (27, 3, 3, 3)
    assert json.loads(out.with_suffix(".json").read_text())["patches"] == 2000
    assert sc.read_image(out.with_suffix(".bases.png")).std() > 20

    fewer = next(photos.glob("[!.]*"))
    assert "from other inputs" in run("learn-filters", fewer, "--out", out, *QUICK).err
    assert run("learn-filters", photos, "--out", out, *QUICK).status == 0
    assert np.array_equal(load_filters(out).unmixing, first)

    assert len(sc.load_model("wang2011", filters=out).view(photos / "a.png").reference) == 27
    options = "--model", "wang2011", "--set", f"filters={out}", "--viewers", 1, "--no-pictures"
    assert run("simulate", photos / "a.png", *options, "--out", tmp_path / "out").status == 0


def test_grey_photos_give_fewer_filters(run, photo, tmp_path):
    Image.fromarray(photo[..., 1]).save(tmp_path / "grey.png")
    out = tmp_path / "f.safetensors"
    assert "only 9 ways" in run("learn-filters", tmp_path / "grey.png", "--out", out, *QUICK).err
    assert len(load_filters(out)) == 9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--patches", 5], "patches must be"),
        (["--patches", 10**9], "patches must be"),
        (["--count", 28], "count must be"),
        (["--ppd", 9000], "smaller than a patch"),
        (["--ppd", 0.1], "past the limit"),
        (["--out", "filters.png"], "filters.safetensors"),
    ],
)
def test_impossible_learning_leaves_nothing(run, photos, tmp_path, options, cause):
    outcome = run("learn-filters", photos, "--out", tmp_path / "f.safetensors", *QUICK, *options)
    assert outcome.status == 1
    assert cause in outcome.err
    assert list(tmp_path.iterdir()) == [photos]


def test_flat_images_teach_nothing():
    with pytest.raises(sc.InputError, match="flat"):
        independent_filters(np.full((500, 2, 2, 3), 0.3))
