import math

import numpy as np
import pytest
from literal.outside_models import SIZE, Nearby, write_dataset
from scipy.ndimage import gaussian_filter

from saccadia import InputError, Scanpath, Viewing, metrics, read_image
from saccadia.analysis.centre_bias import CentreBias, scored_points
from saccadia.analysis.likelihood import each_fixations_scores
from saccadia.analysis.scoring.saccades import saccade_samples, saccade_values
from saccadia.data import load_dataset
from saccadia.models.foreign import as_model


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return load_dataset(write_dataset(tmp_path_factory.mktemp("set")))


class Fixed(Viewing):
    def __init__(self, grid):
        super().__init__(SIZE, 4)
        self.grid, self.histories = np.array(grid, float), []

    def priority_grid(self):
        self.histories.append(list(self.history))
        return self.grid


class FixedDensity(Fixed):
    probability_grid = Fixed.priority_grid


@pytest.mark.parametrize(("name", "bits"), [("osie", 0.47), ("mit1003", 0.89), ("fiwi", 0.43)])
def test_the_centre_bias_has_its_known_gain_over_uniform(data, name, bits):
    whole = load_dataset(data / name)
    bias, test, gains = CentreBias(whole), whole.split("test"), []
    for image in test.images:
        size, points = test.size(image), scored_points(test.scanpaths(image).values())
        gains.append(bias.log2_density(*points.T, size).mean() + math.log2(math.prod(size)))
    assert np.mean(gains) == pytest.approx(bits, abs=0.005)


def test_without_a_train_split_the_centre_bias_comes_from_the_other_images(dataset):
    image, *others = dataset.images
    bias = CentreBias(dataset).without(image, dataset.scanpaths(image).values(), SIZE)
    counts = np.zeros(bias.grid.shape)
    for other in others:
        for x, y in scored_points(dataset.scanpaths(other).values()) / SIZE * len(counts):
            counts[int(y), int(x)] += 1
    blurred = gaussian_filter(counts / counts.sum(), 0.04 * len(counts), mode="reflect")
    np.testing.assert_allclose(bias.grid, 0.999 * blurred + 0.001 / counts.size)


def test_scores_are_those_of_the_full_maps(dataset):
    pixels, paths = read_image(dataset.path("0.png")), dataset.scanpaths("0.png").values()
    bias, own, rows = CentreBias(dataset), Nearby().view(pixels), []
    for path in paths:
        for seen, (x, y) in zip(path.xy, path.xy[1:], strict=False):
            own.fixate(*seen)
            density = np.exp(own.log_density())
            gain = math.log2(density[int(y), int(x)]) - bias.log2_density(x, y, SIZE)
            rows.append([gain, metrics.auc(density, [(x, y)]), metrics.nss(density, [(x, y)])])
    viewing = as_model(Nearby()).view(pixels)
    scores = each_fixations_scores(viewing, paths, bias, includes_start=False)
    assert [scores[name] for name in ("ig", "auc", "nss")] == [
        pytest.approx(column) for column in np.transpose(rows)
    ]


def test_the_history_is_the_true_past_and_nothing_more(dataset):
    paths = [Scanpath([1, 2, 3], [4, 5, 6], [100, 200, 300]), Scanpath([9], [9])]
    first, second, centre = (1, 4, 100), (2, 5, 200), (48, 32, math.nan)

    def histories(**options):
        viewing = Fixed([[1]])
        each_fixations_scores(viewing, paths, CentreBias(dataset), **options)
        return viewing.histories

    assert histories(includes_start=True) == [[first], [first, second]]
    np.testing.assert_equal(histories(includes_start=False)[1], [centre, first, second])
    np.testing.assert_equal(histories(includes_start=True, durations=False)[0], [(1, 4, math.nan)])


def test_impossible_forbidden_and_unnormalised_predictions(dataset):
    given = [Scanpath([90, 1], [1, 1])], CentreBias(dataset)
    assert (
        each_fixations_scores(FixedDensity([[0, 1]]), *given, includes_start=True)["ig"]
        == -math.inf
    )
    forbidden = each_fixations_scores(Fixed([[-np.inf, 2, 3, 3]]), *given, includes_start=True)
    assert {name: value for name, [value] in forbidden.items()} == pytest.approx(
        {"auc": 0.125, "nss": -1}
    )
    with pytest.raises(InputError, match="sum to 1, not 3"):
        each_fixations_scores(FixedDensity([[2, 1]]), *given, includes_start=True)
    with pytest.raises(InputError, match="NaN"):
        each_fixations_scores(Fixed([[np.nan, 1]]), *given, includes_start=True)


def test_saccade_statistics_by_hand():
    paths = [Scanpath([0, 30, 30, 30, 0], [40, 40, 0, 0, 40]), Scanpath([5], [5], [250])]
    samples = saccade_samples(paths, ppd=10)
    assert samples["amplitude_deg"].tolist() == [3, 4, 0, 5]
    assert samples["direction_deg"] == pytest.approx([0, 90, 233.13], abs=0.01)
    means = {name: np.mean(values) for name, values in saccade_values(samples, paths).items()}
    expected = {"fixations": 3, "amplitude_deg": 3, "horizontal": 1 / 3, "duration_ms": 250}
    assert means == expected | {"stays": 0.25, "returns": 0.25}
