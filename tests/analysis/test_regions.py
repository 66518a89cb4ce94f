import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saccadia as sc
from saccadia.analysis.regions import Region, grid_regions, read_regions

BOX = {"name": "Logo", "x": 10, "y": 20, "width": 30, "height": 40}
TRIANGLE = {"name": "Hero", "points": [[0, 0], [90, 0], [0, 90]]}
points = st.tuples(st.integers(0, 100), st.integers(0, 100))


@given(st.lists(points, min_size=3, max_size=9))
def test_polygons_agree_with_matplotlib(corners):
    from matplotlib.path import Path

    xy = np.random.default_rng(0).uniform(-5, 105, (200, 2))
    expected = Path([*corners, corners[0]], closed=True).contains_points(xy)
    assert np.array_equal(Region("any", corners).contains(*xy.T), expected)


def test_a_grid_counts_every_pixel_once():
    x, y = np.mgrid[:40, :30].reshape(2, -1).astype(float)
    assert (sum(region.contains(x, y) for region in grid_regions((40, 30), 4, 3)) == 1).all()


@pytest.mark.parametrize(
    "entries",
    [
        [BOX, TRIANGLE | {"image": "b.png"}],
        {"a.png": [BOX], "b.png": [BOX, {"name": "Hero", "polygon": TRIANGLE["points"]}]},
        {"A": [BOX], "shots/b.png": [BOX, TRIANGLE]},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_regions_for_all_images_or_for_one(entries, encoding, tmp_path):
    (file := tmp_path / "regions.json").write_text(json.dumps(entries), encoding)
    logo, hero = Region.box(**BOX), Region(**TRIANGLE)
    assert read_regions(file, ["a.png", "b.png"]) == {"a.png": [logo], "b.png": [logo, hero]}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (BOX, "regions are a list"),
        ([BOX, BOX], "2 regions named 'Logo'"),
        ([BOX | {"width": 0}], "'Logo': width must be"),
        ([BOX | {"x": "left"}], "'Logo': x must be"),
        ([BOX | {"y": float("nan")}], "y must be a finite"),
        ([BOX | {"name": None}], 'region 1: a region needs a "name"'),
        ([{"name": "Logo", "x": 1}], 'needs "x", "y"'),
        ([BOX, 7], "region 2"),
        ([TRIANGLE | {"points": [[0, 0], [1, 1]]}], "3 to 1,000 points"),
        ([TRIANGLE | {"points": [0, 0, 5, 5, 0, 5]}], r"\[x, y\] pairs"),
        ([BOX | {"name": str(n)} for n in range(1001)], "past the limit"),
    ],
)
def test_faulty_regions_are_named(entries, message):
    with pytest.raises(sc.InputError, match=message):
        read_regions(entries, ["a.png"])


def test_faulty_files_are_named(tmp_path):
    with pytest.raises(sc.InputError, match="does not exist"):
        read_regions(tmp_path / "regions.json", ["a.png"])
    (tmp_path / "regions.json").write_text("[{name: 1}]")
    with pytest.raises(sc.InputError, match=r"not valid JSON.*line 1"):
        read_regions(tmp_path / "regions.json", ["a.png"])


def test_regions_for_another_image_warn():
    with pytest.warns(sc.InputWarning, match=r"c\.png are unused"):
        assert read_regions({"c.png": [BOX]}, ["a.png"]) == {"a.png": []}


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from([*BOX, "points", "polygon", "a.png"]), inner)
    ),
)


@pytest.mark.filterwarnings("ignore::saccadia.errors.InputWarning")
@given(st.lists(json_values, max_size=3))
def test_any_json_gives_regions_or_a_message(entries):
    try:
        assert len(read_regions(entries, ["a.png"])["a.png"]) == len(entries)
    except sc.InputError as error:
        assert "region" in str(error)
