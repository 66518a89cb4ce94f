import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from literal import outside_models
from literal.outside_models import Nearby, write_dataset
from PIL import Image
from polars.testing import assert_frame_equal

from saccadia import InputError, InputWarning, Model, Scanpath, load_model, metrics, read_image
from saccadia.analysis.scoring.truth import image_seed
from saccadia.data import load_dataset, read_fixations, to_table, write_fixations
from saccadia.display.scores import plot_scores, text_tables
from saccadia.scanpath import GAP_MS
from saccadia.workflows.evaluate import evaluate
from saccadia.workflows.scoring.output import output_names
from saccadia.workflows.scoring.precomputed import FixationTable


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("set"))


@pytest.fixture(scope="module")
def scored(folder):
    return evaluate(folder, [Nearby(), "uniform"])


def means(evaluation, model, table):
    rows = evaluation.summary.filter(model=model, table=table)
    return dict(rows.select("metric", "mean").iter_rows())


def test_the_reference_rows_on_osie_are_the_published_ones(data):
    evaluation = evaluate(data / "osie", [], tables=["maps", "scanpaths"])
    published = {
        "scanmatch": 0.390,
        "scanmatch_durations": 0.386,
        "multimatch_vector": 0.941,
        "multimatch_direction": 0.695,
        "multimatch_length": 0.931,
        "multimatch_position": 0.851,
        "multimatch_duration": 0.621,
        "stde": 0.844,
    }
    human, chance = (means(evaluation, row, "scanpaths") for row in ("human", "chance"))
    assert {name: round(human[name], 3) for name in published} == published
    assert round(human["string_edit"], 1) == 7.5
    assert [chance["scanmatch"], chance["stde"]] == pytest.approx([0.157, 0.730], abs=0.005)
    bias = means(evaluation, "centre bias", "maps")
    assert [round(bias[name], 3) for name in ("auc", "shuffled_auc", "cc")] == [0.718, 0.502, 0.278]


def test_the_true_model_beats_the_references_in_every_table(scored):
    assert scored.models == ["Nearby", "uniform", "chance", "centre bias", "human"]
    for table in "likelihood", "maps", "scanpaths", "saccades":
        assert set(scored.summary.filter(table=table)["model"]) == set(scored.models)
    gaps = scored.differences.filter(model="Nearby", minus="chance")
    assert gaps.filter(pl.col("metric").is_in(["ig", "auc", "cc", "stde"]))["low"].min() > 0
    assert means(scored, "centre bias", "likelihood")["ig"] == pytest.approx(0)
    for table in "likelihood", "maps":
        assert means(scored, "uniform", table) == pytest.approx(means(scored, "chance", table))


def test_means_and_differences_follow_from_the_images(scored):
    ours, chance = (
        scored.per_image.filter(model=row)["likelihood_ig"] for row in ("Nearby", "chance")
    )
    gap = scored.differences.filter(table="likelihood", metric="ig", model="Nearby", minus="chance")
    assert means(scored, "Nearby", "likelihood")["ig"] == pytest.approx(ours.mean())
    assert gap["mean"].item() == pytest.approx((ours - chance).mean())
    assert (ours - chance).min() <= gap["low"].item() < gap["high"].item() <= (ours - chance).max()


def test_samples_leave_out_the_start_and_use_the_images_own_seed(folder, scored):
    dataset, seeds = load_dataset(folder), [image_seed(0, name) for name in ("2.png", "3.png")]
    made = Nearby().simulate(
        read_image(dataset.path("2.png")), viewers=10, fixations=6, seed=seeds[0]
    )
    paths = [Scanpath(path.x[1:], path.y[1:]) for path in made]
    people = dataset.scanpaths("2.png").values()
    expected = metrics.pairwise("stde", paths, people, size=outside_models.SIZE).mean()
    row = scored.per_image.filter(image="2.png", model="Nearby")
    assert row["scanpaths_stde"].item() == pytest.approx(expected)
    assert len({*seeds, image_seed(1, "2.png")}) == 3


def test_a_model_with_durations_looks_for_as_long_as_people_did(folder):
    class Steady(Model):
        has_durations = True

        def prepare(self, pixels, ppd):
            viewing = load_model("center").prepare(pixels, ppd)
            viewing.duration = lambda rng: 300 - GAP_MS
            return viewing

    for options, fixations in ({}, 4), ({"seconds": 2}, 6):  # people looked for over 1.2 s
        evaluation = evaluate(folder, Steady(), tables=["scanpaths", "saccades"], **options)
        assert means(evaluation, "Steady", "saccades")["fixations"] == fixations
        assert 0 < means(evaluation, "Steady", "scanpaths")["scanmatch_durations"] < 1


def test_no_viewer_is_scored_on_their_own_fixations(tmp_path):
    write_dataset(tmp_path, images=2)
    corners = {"a": Scanpath([5, 6, 7], [5, 5, 5]), "b": Scanpath([90, 89, 88], [60, 60, 60])}
    middle = {"a": Scanpath([48, 49], [32, 32])}
    to_table({"0.png": corners, "1.png": middle}).write_csv(tmp_path / "fixations.csv")
    evaluation = evaluate(tmp_path, [])
    pair, lone = evaluation.per_image.filter(model="human").iter_rows(named=True)
    assert pair["scanpaths_scanmatch"] == 0 and pair["scanpaths_mean_minimal_deg"] > 15
    assert pair["likelihood_nss"] < 0 and pair["maps_cc"] < 0
    assert lone["scanpaths_scanmatch"] is lone["likelihood_ig"] is None
    too_short = evaluation.summary.filter(model="chance", metric="multimatch_vector")
    assert too_short.select("images", "undefined_pairs").row(0) == (1, 10)


def test_a_folder_of_maps_scores_as_the_model_that_made_them(folder, scored, tmp_path):
    for kind in "grey", "density", "logs":
        (tmp_path / kind).mkdir()
    for path in (folder / "stimuli").iterdir():
        heat = Nearby().heatmap(read_image(path))
        Image.open(path).convert("L").reduce(4).save(tmp_path / "grey" / f"{path.stem}.bmp")
        np.save(tmp_path / "density" / path.stem, heat.astype(np.float32))
        np.save(tmp_path / "logs" / path.stem, np.log(heat))
    rows = {kind: tmp_path / kind for kind in ("grey", "density", "logs")}
    evaluation, expected = evaluate(folder, rows), means(scored, "Nearby", "maps")
    for kind in "density", "logs":
        assert means(evaluation, kind, "maps") == pytest.approx(expected, rel=1e-5)
        assert means(evaluation, kind, "likelihood")["ig"] == pytest.approx(
            expected["ig"], abs=0.01
        )
    shared = {name: expected[name] for name in ("auc", "nss")}
    assert means(evaluation, "grey", "likelihood") == pytest.approx(shared)

    (tmp_path / "logs" / "0.npy").unlink()
    with pytest.warns(InputWarning, match="no map for 1 of the images"):
        partial = evaluate(folder, {"logs": tmp_path / "logs"}, tables="maps")
    assert set(partial.differences["images"]) == {3}
    np.save(tmp_path / "density" / "0", heat.T)
    with pytest.raises(InputError, match="width and height swapped"):
        evaluate(folder, tmp_path / "density")
    Image.new("RGB", (9, 6), "red").save(tmp_path / "grey" / "0.bmp")
    with pytest.raises(InputError, match="must be grey"):
        evaluate(folder, tmp_path / "grey")


@pytest.mark.parametrize("includes_start", [False, True])
def test_a_fixation_table_scores_as_the_model_that_made_it(tmp_path, includes_start):
    dataset = load_dataset(write_dataset(tmp_path / "set", 2, includes_start=includes_start))
    made = {
        image: load_model("tile").simulate(
            dataset.path(image), viewers=10, fixations=6 - includes_start, seed=image_seed(0, image)
        )
        for image in dataset.images
    }
    for name, first in ("whole", 0), ("free", 1):
        paths = {
            image: {str(n): path[first:] for n, path in enumerate(made[image])} for image in made
        }
        write_fixations(to_table(paths), tmp_path / f"{name}.csv")
    free = FixationTable(tmp_path / "free.csv", includes_start=False)
    frame = read_fixations(tmp_path / "whole.csv").to_pandas()
    tables = {"whole": tmp_path / "whole.csv", "free": free, "frame": frame}
    evaluation = evaluate(dataset, {"tile": "tile", **tables})
    for label in tables:
        assert means(evaluation, label, "scanpaths") == pytest.approx(
            means(evaluation, "tile", "scanpaths")
        )
        assert means(evaluation, label, "likelihood") == {}
    assert means(evaluation, "whole", "maps") == means(evaluation, "free", "maps") != {}


def test_the_command_writes_resumes_and_survives_bad_images(run, folder, scored, tmp_path):
    dataset, out = shutil.copytree(folder, tmp_path / "set"), tmp_path / "out"
    image = dataset / "stimuli" / "1.png"
    whole = image.read_bytes()
    image.write_bytes(whole[:-80])
    model = f"{outside_models.__file__}:Nearby"
    command = "evaluate", dataset, "--model", model, f"{model}:reach_px=99", "--out", out
    first = run(*command, "--workers", 1)
    assert first.status == 1 and "Failed 1.png" in first.err and "leave out 1 of" in first.err
    assert set(pl.read_csv(out / "per_image.csv")["image"]) == {"0.png", "2.png", "3.png"}

    image.write_bytes(whole)
    second = run(*command, "--workers", 1)
    assert second.status == 0 and "3 of 4 are already done" in second.err
    assert all((out / name).stat().st_size for name in output_names(["png"], has_groups=False))
    assert "centre bias rests on few images (4)" in second.err
    assert "Next fixation" in second.out and f"{model} − {model}:reach_px=99" in second.out
    summary = pl.read_csv(out / "summary.csv")
    assert_frame_equal(
        *(
            table.filter(model=label).drop("model")
            for table, label in [(summary, model), (scored.summary, "Nearby")]
        )
    )
    gains = summary.filter(table="likelihood", metric="ig")["mean"]
    assert gains[0] > gains[1]
    assert json.loads((out / "run.json").read_text())["fixations"] == 5

    assert "other settings (seed was 0" in run(*command, "--seed", 1).err
    table = dataset / "fixations.csv"
    table.write_text(table.read_text().replace(".25,", ".5,", 1))
    assert "other settings (fixations_sha256" in run(*command).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model nothing", "unknown model 'nothing'; choose from"),
        ("--model tile:sides=2", "unknown tile parameter 'sides'"),
        ("--model no_such_module:Model", "cannot load no_such_module:Model"),
        ("--model math:pi", "is not a model"),
        ("--model tile --tables maps,roc", "unknown table 'roc'"),
        ("--model tile --split train", "choose from all"),
        ("--model tile --samples 0", "samples must be"),
        ("--model tile --temperature 0", "temperature must be"),
        ("--model tile --fixations 0", "fixations must be"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, folder, tmp_path, options, message):
    outcome = run("evaluate", folder, "--out", tmp_path / "out", *options.split())
    assert outcome.status == 1 and message in outcome.err
    assert not (tmp_path / "out").exists()


@pytest.mark.filterwarnings("default::saccadia.InputWarning")
def test_a_file_that_is_no_image_costs_only_itself(run, tmp_path):
    (write_dataset(tmp_path, images=2) / "stimuli" / "0.png").write_text("not an image")
    out = tmp_path / "out"
    outcome = run("evaluate", tmp_path, "--model", "tile", "--tables", "likelihood", "--out", out)
    assert outcome.status == 1 and "Failed 0.png" in outcome.err
    assert set(pl.read_csv(out / "per_image.csv")["image"]) == {"1.png"}


def test_labels_are_unique_and_stay_text(folder, tmp_path):
    with pytest.raises(InputError, match="two rows would be called 'tile'"):
        evaluate(folder, ["tile", load_model("tile", per_side=2)])
    evaluation = evaluate(folder, {"$\\x$ [red]\x1b": "tile"}, tables="saccades")
    assert "$\\x$ [red]? " in text_tables(evaluation)
    assert set(evaluation.summary["table"]) == {"saccades"}


def test_an_impossible_fixation_is_reported_as_minus_infinity(folder, tmp_path):
    for number in range(4):
        np.save(tmp_path / str(number), np.eye(2, 3) / 2)
    evaluation = evaluate(folder, {"$\\x$": tmp_path}, tables=["likelihood", "maps"])
    assert means(evaluation, "$\\x$", "likelihood")["ig"] == -np.inf
    assert np.isfinite(means(evaluation, "$\\x$", "maps")["ig"])
    assert "-inf" in text_tables(evaluation)
    plot_scores(evaluation, "likelihood").savefig(tmp_path / "plot.png")


def test_a_printed_difference_has_the_order_and_the_sign_of_the_stored_one(scored):
    gap = scored.differences.filter(
        table="likelihood", metric="ig", model="Nearby", minus="uniform"
    )
    assert gap["mean"].item() > 0
    assert re.search(rf"Nearby − uniform +{gap['mean'].item():.3f} ", text_tables(scored))


def test_a_notebook_shows_the_tables_and_labels_stay_text(folder):
    evaluation = evaluate(folder, {"<b>": "uniform"}, tables=["likelihood", "maps"])
    page = evaluation._repr_html_()
    assert page.count("<table>") == 2 and "&lt;b&gt;" in page and "<b>" not in page
    assert f"<td>{means(evaluation, 'human', 'maps')['cc']:.3f}<br>[" in page


def test_plots_are_written_in_each_format_and_never_outlive_their_scores(run, tmp_path):
    dataset, out = write_dataset(tmp_path / "set", images=1), tmp_path / "out"
    command = "evaluate", dataset, "--model", "tile", "--tables", "likelihood", "--out", out

    def plots(*options):
        assert run(*command, *options).status == 0
        return sorted(path.suffix for path in out.glob("likelihood.*"))

    assert plots("--plots", "pdf,svg") == [".pdf", ".svg"]
    assert "centre bias</text>" in (out / "likelihood.svg").read_text("utf-8")
    assert plots() == [".pdf", ".png", ".svg"]
    assert plots("--set", "per_side=2", "--overwrite") == [".png"]
    assert "choose from png, pdf, svg" in run(*command, "--plots", "jpg").err


def test_a_users_scores_join_the_tables(folder):
    def distance_deg(a, b, *, ppd):
        return metrics.dtw(a, b) / ppd

    evaluation = evaluate(
        folder, Nearby(), map_scores={"mine": metrics.nss}, scanpath_scores={"mine": distance_deg}
    )
    for table, same in ("maps", "nss"), ("scanpaths", "dtw_deg"):
        scores = means(evaluation, "Nearby", table)
        assert scores["mine"] == pytest.approx(scores[same])
        assert len(evaluation.differences.filter(table=table, metric="mine")) == 3
    human = means(evaluation, "human", "scanpaths")
    assert human["mine"] == pytest.approx(human["dtw_deg"])
    for options, cause in (
        ({"map_scores": {"cc": metrics.nss}}, "cannot use the name 'cc'"),
        ({"map_scores": [metrics.nss]}, "map_scores must map names to functions"),
        ({"map_scores": {"mine": lambda a, b: "high"}}, "the score mine gave no number"),
        ({"scanpath_scores": {"mine": distance_deg}}, "needs scanpaths among the tables"),
    ):
        with pytest.raises(InputError, match=cause):
            evaluate(folder, "uniform", tables="maps", **options)


def test_the_command_takes_a_score_and_notices_its_edit(run, tmp_path):
    dataset, file = write_dataset(tmp_path / "set", images=1), tmp_path / "score.py"
    options = "--model", "tile", "--tables", "maps", "--plots", "", "--out", tmp_path / "out"
    for factor in 1, 2:
        file.write_text(f"def count(saliency, fixations):\n    return {factor} * len(fixations)")
        assert run("evaluate", dataset, *options, "--map-score", f"{file}:count").status == 0
        assert pl.read_csv(tmp_path / "out/per_image.csv")["maps_count"][0] == 16 * factor
    assert "is none" in run("evaluate", dataset, *options, "--map-score", f"{file}:other").err


def test_splits_with_unfamiliar_names_are_not_scored_as_one(tmp_path):
    write_dataset(tmp_path, images=2)
    (tmp_path / "split.csv").write_text("image,split\n0.png,fold_a\n1.png,fold_b\n")
    with pytest.raises(InputError, match=r"has the splits fold.?a, fold.?b; choose one, or all"):
        evaluate(tmp_path, [])
