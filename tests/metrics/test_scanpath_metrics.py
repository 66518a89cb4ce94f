import math
import operator
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import scanpath_metrics as literal
from literal.metric_peers import multimatch_records

from saccadia import InputError, InputWarning, Scanpath, metrics
from saccadia.data import load_dataset

SIZE = 800, 600
OPTIONS = {
    "multimatch": {},
    "scanmatch": {},
    "string_edit": {},
    "stde": {},
    "time_delay": {},
    "sequence_score": {"clusters": [(100, 100), (400, 300), (700, 500)]},
    "dtw": {},
    "frechet": {},
    "cross_recurrence": {"radius_px": 200},
}


def paths(shortest=1, longest=12):
    """Scanpaths that often repeat a fixation, and touch the first and the last pixel."""

    def along(side):
        return st.sampled_from([0, 150, side - 1e-9]) | st.floats(0, side, exclude_max=True)

    fixation = st.tuples(along(SIZE[0]), along(SIZE[1]), st.floats(30, 600))
    rows = st.lists(fixation, min_size=shortest, max_size=longest)
    return rows.map(lambda rows: Scanpath(*np.reshape(rows, (-1, 3)).T))


def random_paths(lengths, seed=0):
    rng = np.random.default_rng(seed)
    return [Scanpath(*rng.uniform([0, 0, 40], [*SIZE, 500], (n, 3)).T) for n in lengths]


def quietly(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return function(*arguments, **options)


def along_top(*xs, durations=None):
    return Scanpath(xs, [0] * len(xs), durations)


def test_strings_by_hand():
    assert metrics.string_edit(along_top(0, 160, 320), along_top(160, 320, 799), size=SIZE) == 2
    a, b = along_top(0, 400, durations=[100, 50]), along_top(50, durations=[150])
    assert metrics.scanmatch(a, b, size=SIZE) == pytest.approx(2.5 / 7)
    assert metrics.scanmatch(a, b, size=SIZE, gap=-1) == pytest.approx(1.5 / 7)
    assert metrics.scanmatch(a, b, size=SIZE, durations=True) == pytest.approx(5 / 10.5)
    clusters = [(0, 0), (100, 0), (200, 0)]
    one, other = along_top(0, 90, 210, 10), along_top(110, 190, 120)
    assert metrics.sequence_score(one, other, clusters=clusters) == 0.5


def test_distances_by_hand():
    a, b = along_top(0, 100, 300), along_top(0, 240)
    assert (metrics.dtw(a, b), metrics.frechet(a, b)) == (160, 100)
    expected = (math.exp(-160 / 3 / 800) + math.exp(-(70 + 80) / 2 / 800)) / 2
    assert metrics.stde(a, b, size=SIZE) == pytest.approx(expected)
    assert metrics.time_delay(a, b, summary="hausdorff") == 70
    assert metrics.time_delay(a, b) == pytest.approx((70 + math.hypot(100, 60) / 2) / 2)


def test_time_delay_pools_people_and_no_window_spans_two():
    model, people = along_top(10, 20), [along_top(700, 10), along_top(20, 700), along_top(16, 28)]
    assert metrics.time_delay(model, people) == 5


def test_multimatch_by_hand():
    right = Scanpath([0, 300, 600], [0, 0, 0], [100, 100, 100])
    down = Scanpath([0, 0, 0], [0, 200, 400], [400, 400, 400])
    gap = math.hypot(300, 200)
    expected = 1 - gap / 2000, 0.5, 0.9, 1 - gap / 2 / 1000, 0.25
    assert metrics.multimatch(right, down, size=SIZE) == pytest.approx(expected)


def test_recurrence_by_hand():
    # Recurrences: (0, 1), (1, 2), (2, 3) on a diagonal, and (3, 3) below the last of them.
    a, b = along_top(100, 200, 300, 300), along_top(700, 100, 200, 300, 100)
    assert metrics.cross_recurrence(a, b, radius_px=10) == (25, 75, 25, 25)


@given(paths(), paths(), st.sampled_from([0, -0.7]), st.booleans())
def test_scanmatch_is_its_literal_form(a, b, gap, durations):
    options = {"gap": gap, "durations": durations}
    expected = literal.scanmatch(a, b, SIZE, **options)
    assert metrics.scanmatch(a, b, size=SIZE, **options) == pytest.approx(expected)


@given(paths(), paths())
def test_distances_are_their_literal_forms(a, b):
    assert metrics.stde(a, b, size=SIZE) == pytest.approx(literal.stde(a, b, SIZE))
    assert metrics.dtw(a, b) == pytest.approx(literal.warp(a, b, operator.add))
    assert metrics.frechet(a, b) == pytest.approx(literal.warp(a, b, max))
    ours = quietly(metrics.cross_recurrence, a, b, radius_px=250)
    assert ours == pytest.approx(literal.cross_recurrence(a, b, 250), nan_ok=True)


@given(paths(3), st.lists(paths(0), max_size=3), paths(3), st.sampled_from(["mean", "hausdorff"]))
def test_time_delay_is_its_literal_form(model, some, long_enough, summary):
    people = [*some, long_enough]
    expected = literal.time_delay(model, people, 3, summary)
    assert metrics.time_delay(model, people, k=3, summary=summary) == pytest.approx(expected)


def test_string_edit_is_its_literal_form_across_machine_words():
    some = random_paths([0, 1, 2, 9, 63, 64, 65, 128, 150])
    for grid in (5, 5), (2, 1):
        expected = [[literal.string_edit(a, b, SIZE, grid) for b in some] for a in some]
        assert (
            metrics.pairwise("string_edit", some, some, size=SIZE, grid=grid).tolist() == expected
        )


@pytest.mark.parametrize("simplified", [False, True])
def test_multimatch_equals_multimatch_gaze(simplified):
    peer = pytest.importorskip("multimatch_gaze")
    some = random_paths([5, 6, 8, 9, 11, 14, 17, 30] * 2 + [3, 4] * (not simplified))
    rule = metrics.Simplification(amplitude_px=150, direction_deg=45, duration_ms=300)
    ours = metrics.pairwise(
        "multimatch", some, some, size=SIZE, simplify=rule if simplified else None
    )
    records = list(map(multimatch_records, some))
    theirs = [
        [peer.docomparison(a, b, SIZE, simplified, 45, 300, 150) for b in records] for a in records
    ]
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_clusters_are_those_of_scikit_learn():
    from sklearn.cluster import MeanShift

    points = np.concatenate([path.xy for path in random_paths([40], seed=3)])
    theirs = MeanShift(bandwidth=120).fit(points).cluster_centers_
    np.testing.assert_allclose(metrics.fixation_clusters(points, bandwidth_px=120), theirs)


@given(paths(3))
def test_a_path_matches_itself_perfectly(a):
    assert metrics.multimatch(a, a, size=SIZE) == pytest.approx([1] * 5)
    assert metrics.scanmatch(a, a, size=SIZE) == metrics.stde(a, a, size=SIZE) == 1
    assert metrics.string_edit(a, a, size=SIZE) == metrics.time_delay(a, a) == 0
    assert metrics.dtw(a, a) == metrics.frechet(a, a) == 0


@given(paths(), paths(), paths())
def test_bounds_symmetry_and_the_triangle_inequality(a, b, c):
    some = [a, b, c]
    for name in "string_edit", "frechet":
        distance = metrics.pairwise(name, some, some, size=SIZE)
        assert distance[0, 2] <= distance[0, 1] + distance[1, 2] + 1e-9
    for name in "scanmatch", "string_edit", "sequence_score", "dtw", "frechet":
        values = metrics.pairwise(name, some, some, size=SIZE, **OPTIONS[name])
        np.testing.assert_allclose(values, values.T, atol=1e-9)
    for name in "scanmatch", "stde", "sequence_score", "multimatch":
        values = quietly(metrics.pairwise, name, some, some, size=SIZE, **OPTIONS[name])
        assert not ((values < 0) | (values > 1)).any()


@given(paths(3), paths(3))
def test_scores_do_not_depend_on_the_resolution(a, b):
    doubled = [[Scanpath(2 * path.x, 2 * path.y, path.duration_ms)] for path in (a, b)]
    for name in "scanmatch", "string_edit", "stde", "multimatch":
        expected = metrics.pairwise(name, [a], [b], size=SIZE)
        np.testing.assert_allclose(metrics.pairwise(name, *doubled, size=(1600, 1200)), expected)


@pytest.mark.parametrize("name", OPTIONS)
def test_pairwise_equals_each_pair_alone_on_any_number_of_threads(name, monkeypatch):
    a, b = random_paths([0, 5, 1, 2, 70, 0, 3] * 15), random_paths([4, 0, 1, 2, 66] * 15, seed=1)
    options = {"size": SIZE, **OPTIONS[name]}
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    together = quietly(metrics.pairwise, name, a, b, **options)
    for i, j in np.ndindex(7, 5):
        alone = quietly(metrics.pairwise, name, [a[~i]], [b[j]], **options)[0, 0]
        np.testing.assert_array_equal(together[~i, j], alone)
    assert metrics.pairwise(name, [], b, **options).shape[:2] == (0, len(b))
    assert metrics.pairwise(name, a, [], **options).shape[:2] == (len(a), 0)


@pytest.mark.parametrize("name", OPTIONS)
@given(a=paths(0, 3), b=paths(0, 3))
def test_no_nan_is_silent(name, a, b):
    with warnings.catch_warnings(record=True, action="always") as raised:
        values = metrics.pairwise(name, [a], [b], size=SIZE, **OPTIONS[name])
    assert [warning.category for warning in raised] == [InputWarning] * bool(np.isnan(values).any())


def test_undefined_pairs_are_counted():
    some = random_paths([2, 3, 3])
    with pytest.warns(InputWarning, match="5 of 9 pairs: it needs 3 fixations"):
        metrics.pairwise("multimatch", some, some, size=SIZE)
    untimed = Scanpath(some[1].x, some[1].y)
    with pytest.warns(InputWarning, match="durations"):
        *geometry, duration = metrics.multimatch(untimed, some[1], size=SIZE)
    assert geometry == [1] * 4 and math.isnan(duration)
    with pytest.warns(InputWarning, match="every duration"):
        assert math.isnan(metrics.scanmatch(some[1], untimed, size=SIZE, durations=True))


@pytest.mark.parametrize("x", [-1, -0.01, 800])
@pytest.mark.parametrize("metric", [metrics.scanmatch, metrics.string_edit])
def test_cells_off_the_image_are_refused(metric, x):
    with pytest.raises(InputError, match="off the 800×600 image"):
        metric(along_top(5), along_top(5, x), size=SIZE)


def test_mistakes_and_limits_are_named():
    one, slow = [along_top(5)], [along_top(5, durations=[1e30])]
    with pytest.raises(InputError, match="choose from multimatch, scanmatch"):
        metrics.pairwise("scan_match", one, one)
    with pytest.raises(InputError, match="needs the image's size"):
        metrics.pairwise("stde", one, one)
    with pytest.raises(InputError, match="Scanpath objects"):
        metrics.pairwise("dtw", [np.ones((3, 2))], one)
    with pytest.raises(InputError, match="at most 5,000 fixations"):
        metrics.pairwise("dtw", random_paths([5001]), one)
    with pytest.raises(InputError, match="pairs are compared at once"):
        metrics.pairwise("dtw", one * 10_001, one * 10_001)
    with pytest.raises(InputError, match="in milliseconds"):
        metrics.pairwise("scanmatch", slow, slow, size=SIZE, durations=True)


def test_multimatch_equals_multimatch_gaze_on_whole_pixel_recordings(data):
    peer = pytest.importorskip("multimatch_gaze")
    dataset = load_dataset(data / "mit1003")
    for image in dataset.images[:4]:
        people, size = list(dataset.scanpaths(image).values()), dataset.size(image)
        records = list(map(multimatch_records, people))
        theirs = [[peer.docomparison(a, b, size) for b in records] for a in records]
        ours = quietly(metrics.pairwise, "multimatch", people, people, size=size)
        np.testing.assert_allclose(ours, theirs, atol=1e-12)
