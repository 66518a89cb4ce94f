import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import saccadia as sc
from saccadia.data import load_dataset, to_table, write_fixations
from saccadia.models.fitted import read_weights
from saccadia.workflows.calibrate import calibrate

PPD, OFFSET_PX = 16, (-6, 9)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """`lite`'s own viewers, by a tracker that is off to one side and reports longer fixations."""
    folder, lite, table = tmp_path_factory.mktemp("study"), sc.load_model("lite"), {}
    (folder / "stimuli").mkdir()
    (folder / "info.json").write_text(json.dumps({"ppd": PPD, "includes_start": True}))
    for seed in range(8):
        rng, picture = np.random.default_rng(seed), Image.new("RGB", (320, 240), "white")
        for x, y in rng.integers(30, (290, 210), (5, 2)).tolist():
            ImageDraw.Draw(picture).circle((x, y), 8, tuple(rng.integers(0, 200, 3).tolist()))
        picture.save(folder / "stimuli" / f"{seed}.png")
        table[f"{seed}.png"] = {
            str(viewer): sc.Scanpath(*(path.xy + OFFSET_PX).T, 1.5 * path.duration_ms)
            for viewer, path in enumerate(lite.simulate(picture, PPD, viewers=25, seed=seed))
        }
    write_fixations(to_table(table), folder / "fixations.csv")
    return folder


def test_calibration_finds_a_trackers_errors_and_the_model_then_makes_them(study, tmp_path):
    lite = sc.load_model("lite")
    setup = calibrate(lite, load_dataset(study), tmp_path / "m").setup
    assert np.multiply(setup.offset_deg, PPD) == pytest.approx(OFFSET_PX, abs=2)  # ½ a spot
    assert setup.duration_scale == pytest.approx(1.5, rel=0.1)

    calibrated, picture = sc.load_model(tmp_path / "m"), Image.new("RGB", (320, 240), "white")
    assert calibrated.stored.setup == setup
    assert np.array_equal(calibrated.stored.tensors["maps"], lite.stored.tensors["maps"])
    ImageDraw.Draw(picture).circle((100, 80), 8, "red")
    heats = (model.heatmap(picture, PPD) for model in (lite, calibrated))
    before, after = (np.unravel_index(heat.argmax(), heat.shape)[::-1] for heat in heats)
    assert np.subtract(after, before) == pytest.approx(OFFSET_PX, abs=3)
    held = [
        np.median([p.duration_ms for p in m.simulate(picture, PPD)]) for m in (lite, calibrated)
    ]
    assert held[1] / held[0] == pytest.approx(1.5, rel=0.15)
    sc.check_model(calibrated)


def test_calibration_takes_on_a_trackers_habit_of_splitting_fixations(study, tmp_path):
    rng, dataset, lite = np.random.default_rng(0), load_dataset(study), sc.load_model("lite")

    def split(path):
        twice = np.repeat(np.arange(len(path)), rng.integers(1, 3, len(path)))
        return sc.Scanpath(*(path.xy[twice] + rng.normal(0, 3, (len(twice), 2))).T)

    table = {i: {s: split(p) for s, p in dataset.scanpaths(i).items()} for i in dataset.images}
    write_fixations(to_table(table), tmp_path / "fixations.csv")
    for name in "stimuli", "info.json":
        (tmp_path / name).symlink_to(study / name)
    calibrate(lite, load_dataset(tmp_path), tmp_path / "m")

    def short_share(paths):
        return np.mean(np.concatenate([path.saccade_px for path in paths]) < 0.6 * PPD)

    people = short_share(path for paths in table.values() for path in paths.values())
    shipped, calibrated = (
        short_share(model.simulate(dataset.path("0.png"), PPD, viewers=200))
        for model in (lite, sc.load_model(tmp_path / "m"))
    )
    assert abs(calibrated - people) < 0.5 * abs(shipped - people)


def test_the_command_needs_no_pytorch(study, tmp_path):
    program = "import sys; sys.modules['torch'] = None; import saccadia.cli; saccadia.cli.main()"
    arguments = "fit", study, "--calibrate", "--out", tmp_path / "m"
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    assert "offset_deg: -0." in printed
    assert read_weights(tmp_path / "m").record["calibration"]["images"] == 8


def test_calibration_replaces_no_file_of_the_users(study, run, tmp_path):
    (tmp_path / "m").write_text("mine")
    assert "--overwrite" in run("fit", study, "--calibrate", "--out", tmp_path / "m").err
    assert "one data set" in run("fit", study, study, "--calibrate", "--out", tmp_path / "n").err
    assert (tmp_path / "m").read_text() == "mine"
