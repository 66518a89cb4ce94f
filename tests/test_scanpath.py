import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saccadia as sc
from saccadia.scanpath import GAP_MS

fixations = st.tuples(st.floats(-1e4, 1e4), st.floats(-1e4, 1e4), st.floats(1, 2000))
paths = st.lists(fixations).map(lambda rows: sc.Scanpath(*np.reshape(rows, (-1, 3)).T))


@given(paths)
def test_onsets_and_saccades_follow_the_fixations(path):
    assert path.xy.shape == (len(path), 2)
    assert path.onset_ms[:1].tolist() == [0][: len(path)]
    assert np.diff(path.onset_ms) == pytest.approx(path.duration_ms[:-1] + GAP_MS)
    assert path.saccade_px == pytest.approx(np.linalg.norm(np.diff(path.xy, axis=0), axis=1))


@given(paths)
def test_a_copy_is_equal_and_as_immutable(path):
    for copy in pickle.loads(pickle.dumps(path)), path[:], path[np.ones(len(path), bool)]:
        assert copy == path
        assert not copy.x.flags.writeable


def test_it_keeps_its_own_values():
    x = np.array([1.0, 2.0])
    path = sc.Scanpath(x, x)
    x[0] = 9
    assert path == sc.Scanpath([1, 2], [1, 2]) != sc.Scanpath([1, 2], [1, 2], [5, 5])
    assert not path.has_durations


def test_an_image_holds_its_left_and_top_edges_only():
    path = sc.Scanpath([0, 7.99, 8, -0.01, 3], [0, 5.99, 3, 3, 6])
    assert path.on_image((8, 6)).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    "values", [([1], [1, 2]), ([1], [1], []), (1, 1), ([[1]], [[1]]), ([np.nan], [1])]
)
def test_uneven_or_missing_positions_are_refused(values):
    with pytest.raises(sc.InputError):
        sc.Scanpath(*values)


@given(paths)
def test_it_can_be_iterated_and_turned_into_an_array(path):
    assert np.array(path).shape == (len(path), 3)
    assert [list(fixation) for fixation in path] == np.array(path).tolist()
    assert [path[n].duration_ms for n in range(len(path))] == path.duration_ms.tolist()


def test_recorded_onsets_survive_slicing_and_copying():
    path = sc.Scanpath([1, 2, 3], [1, 2, 3], [99, 99, 99], [10, 500, 900])
    assert pickle.loads(pickle.dumps(path[1:])).onset_ms.tolist() == [500, 900]
    assert path != sc.Scanpath(path.x, path.y, path.duration_ms, [10, 500, 901])
