"""Scores of single fixations, and of a study's groups."""

import math

import numpy as np
import polars as pl
import pytest
from literal.outside_models import SIZE, Nearby, write_dataset
from polars.testing import assert_frame_equal
from scipy import stats
from toy_models import Ink

import saccadia as sc
from saccadia.analysis.scoring import fixations
from saccadia.display.scores import text_tables

SCORES = {"information_gain": "ig", "auc": "auc", "nss": "nss", "duration_log_density": "duration"}


@pytest.fixture
def timed():
    class Timed(Ink):
        """Its durations are exponential, with a mean of 100 ms for each fixation so far."""

        def prepare(self, pixels, ppd):
            viewing = super().prepare(pixels, ppd)

            def duration_log_density(duration_ms):
                assert math.isnan(viewing.history[-1][2])
                return stats.expon.logpdf(duration_ms, scale=100 * len(viewing.history))

            viewing.duration_log_density = duration_log_density
            return viewing

    return Timed()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Six people on four images. `task` varies within people, and `age` between them."""
    folder = write_dataset(tmp_path_factory.mktemp("study"), viewers=6)
    person, image = (pl.col(name).str.extract(r"\d", 0).cast(int) for name in ("subject", "image"))
    table = pl.read_csv(folder / "fixations.csv").with_columns(
        task=pl.when((person + image) % 2 == 0).then(pl.lit("=free")).otherwise(pl.lit("search")),
        age=pl.when(person < 2).then(20).otherwise(70),
        model=pl.lit("a tracker"),
    )
    table.filter(pl.col("index") <= 5 - (person * image) % 3).write_csv(folder / "fixations.csv")
    return folder


def person_means(evaluation, model, by):
    trials = evaluation.per_fixation.filter(model=model).group_by(by, "subject", "image")
    people = trials.agg(pl.col("information_gain").mean()).group_by(by, "subject")
    means = people.agg(pl.col("information_gain").mean()).sort(by, "subject")
    return [group["information_gain"].to_numpy() for group in means.partition_by(by)]


def test_the_file_holds_each_fixation_and_its_means_are_the_summarys(
    study, timed, tmp_path, monkeypatch
):
    monkeypatch.setattr(fixations, "_ROWS_AT_ONCE", 100)
    models = {"near": Nearby(), "timed": timed, "tile": "tile"}
    evaluation = sc.evaluate(study, models, tables="likelihood", out=tmp_path, workers=1, plots=[])
    table = pl.read_csv(tmp_path / "per_fixation.csv", infer_schema_length=None)
    assert set(table["task"]) == {"'=free", "search"} and set(table["study_model"]) == {"a tracker"}
    assert_frame_equal(table.drop("task"), evaluation.per_fixation.drop("task"), check_dtypes=False)
    mean = pl.col(*SCORES).mean()
    means = table.group_by("model", "image").agg(mean).group_by("model").agg(mean)
    found = {
        (row["model"], metric): row[name]
        for row in means.iter_rows(named=True)
        for name, metric in SCORES.items()
        if row[name] is not None
    }
    summary = evaluation.summary.select("model", "metric", "mean").rows()
    assert found == pytest.approx({(model, metric): mean for model, metric, mean in summary})
    assert ("timed", "duration") in found and ("tile", "ig") not in found

    (tmp_path / "per_fixation.csv").write_text("another run's")
    del vars(evaluation)["per_fixation"]
    with pytest.raises(sc.InputError, match="has changed since"):
        _ = evaluation.per_fixation


def test_a_fixations_values_are_those_worked_by_hand(study, timed):
    table = sc.evaluate(study, {"near": Nearby(), "timed": timed}, tables="likelihood").per_fixation
    rows = table.filter(image="1.png", subject="s3", index=3)
    near, exponential, chance, bias = (
        rows.filter(model=model).row(0, named=True)
        for model in ("near", "timed", "chance", "centre bias")
    )
    path = sc.data.load_dataset(study).scanpaths("1.png")["s3"]
    viewing = Nearby().view(sc.read_image(study / "stimuli/1.png"))
    viewing.fixate(*path.xy[1])
    assert (near["x"], near["y"], near["age"], near["duration_ms"]) == (*path.xy[2], 70, 210)
    assert near["log_density"] == pytest.approx(
        viewing.log_density()[int(near["y"]), int(near["x"])]
    )
    assert near["centre_bias_log_density"] == pytest.approx(bias["log_density"])
    gain = (near["log_density"] - bias["log_density"]) / math.log(2)
    assert near["information_gain"] == pytest.approx(gain)
    assert chance["log_density"] == pytest.approx(-math.log(math.prod(SIZE)))
    assert exponential["duration_log_density"] == pytest.approx(-math.log(400) - 210 / 400)


@pytest.mark.parametrize(("by", "test"), [("task", stats.ttest_rel), ("age", stats.ttest_ind)])
def test_groups_are_compared_over_people_and_paired_where_they_can_be(study, by, test):
    evaluation = sc.evaluate(study, Nearby(), by=by, tables="likelihood")
    a, b = person_means(evaluation, "Nearby", by)
    interval = test(a, b, **({} if by == "task" else {"equal_var": False})).confidence_interval()
    gap = evaluation.group_differences.filter(metric="ig", model="Nearby").row(0, named=True)
    assert [gap["group"], gap["minus"]] == evaluation.groups
    assert (gap["people"], gap["paired"]) == (6, 6 * (by == "task"))
    expected = [a.mean() - b.mean(), *interval]
    assert [gap["mean"], gap["low"], gap["high"]] == pytest.approx(expected, rel=1e-4)
    assert f"{gap['mean']:.3f} [{gap['low']:.3f}" in text_tables(evaluation)


def test_a_group_scores_as_its_trials_do_alone(study):
    grouped = sc.evaluate(study, Nearby(), by="age", fixations=5, samples=2)
    alone = sc.evaluate(study, Nearby(), where="age>50", fixations=5, samples=2)
    assert set(alone.per_fixation["subject"]) == {"s2", "s3", "s4", "s5"}
    free_of_the_baseline = ~pl.col("metric").is_in(["ig", "shuffled_auc"])
    rows = (
        each.summary.filter(free_of_the_baseline, model="Nearby")
        for each in (grouped.group(70), alone)
    )
    assert_frame_equal(*rows)
    counts = (
        sc.data.read_fixations(study / "fixations.csv").group_by("age", "subject", "image").len()
    )
    young, old = counts.group_by("age").agg(pl.col("len").mean()).sort("age")["len"]
    gaps = grouped.group_differences
    assert gaps.filter(metric="fixations")["mean"].item() == pytest.approx(young - old)
    assert set(gaps.filter(model="Nearby")["table"]) == {"likelihood", "maps", "scanpaths"}


def test_a_second_viewing_is_never_predicted_by_the_first(tmp_path):
    write_dataset(tmp_path, images=1)
    near, far = sc.Scanpath([5, 6, 7], [5, 5, 5]), sc.Scanpath([90, 89, 88], [60, 60, 60])
    table = sc.data.to_table({"0.png": {"a": near, "a#2": near, "b": far}})
    table.write_csv(tmp_path / "fixations.csv")
    human = sc.evaluate(tmp_path, []).per_image.filter(model="human").row(0, named=True)
    assert human["scanpaths_scanmatch"] == 0 and human["scanpaths_mean_minimal_deg"] > 15
    assert human["likelihood_nss"] < 0 and human["maps_cc"] < 0


def test_the_command_groups_filters_and_refuses_to_mix_them(study, run, tmp_path):
    command = "evaluate", study, "--model", "uniform", "--tables", "likelihood,saccades"
    command += "--out", tmp_path, "--workers", 1, "--where", "subject!=s0"
    outcome = run(*command, "--by", "task")
    assert outcome.status == 0 and "Next fixation, task = search" in outcome.out
    assert "Differences between groups are paired" in outcome.out
    assert set(pl.read_csv(tmp_path / "group_differences.csv")["people"]) == {5}
    assert pl.read_csv(tmp_path / "summary.csv").columns[0] == "task"
    assert "by was" in run(*command, "--by", "age").err
    assert "no column 'colour'" in run(*command, "--by", "colour").err
    assert np.isfinite(pl.read_csv(tmp_path / "per_fixation.csv")["log_density"].to_numpy()).all()
