import json
import re

import polars as pl
import pytest
from PIL import Image

import saccadia as sc


@pytest.fixture
def folder(photo, tmp_path):
    Image.fromarray(photo).save(tmp_path / "é $x^$.png")
    return tmp_path


def test_the_model_takes_the_measured_k(run, folder):
    outcome = run("contrast-statistics", folder, "--patch-deg", 0.8)
    settings = dict(re.findall(r"--set (\w+)=([\d.]+)", outcome.out))
    model = sc.load_model("raj2005", **{name: float(value) for name, value in settings.items()})
    assert model.patch_deg == 0.8 and 0.02 < model.k < 0.3


def test_reproduce_writes_seven_figures_and_a_table(run, folder):
    Image.new("L", (64, 48), 90).save(folder / "flat.png")
    out = folder / "out"
    outcome = run("reproduce", "raj2005", folder, "--out", out, "--repeats", 1, "--ppd", 40)
    assert outcome.status == 0, outcome.err
    assert len(list(out.glob("fig[1-7]-*.png"))) == 7
    results = pl.read_csv(out / "results.csv")
    assert results["ours"].is_finite().all() and results["ours"].null_count() == 0
    assert results.filter(quantity="Optimal / obtained MSE: raj2005")["paper"].item() == "0.90"
    assert len(pl.read_csv(out / "steps.csv")) == 2 * 4 * 9
    assert json.loads((out / "run.json").read_text())["parameters"]["sigma_0"] == 0.001


def test_earlier_results_are_kept_unless_overwritten_and_are_never_inputs(run, folder, photo):
    Image.fromarray(photo).save(folder / "fig4-slopes.png")
    refused = run("contrast-statistics", folder, "--out", folder)
    assert refused.status == 1 and "--overwrite" in refused.err
    assert run("contrast-statistics", folder, "--out", folder, "--overwrite").status == 0
    assert json.loads((folder / "run.json").read_text())["images"] == ["é $x^$.png"]


def test_a_broken_image_is_named_and_nothing_is_written(run, folder):
    (folder / "cut.iml").write_bytes(b"\0" * 10)
    outcome = run("reproduce", "raj2005", folder, "--out", folder / "out")
    assert outcome.status == 1 and "cut.iml" in outcome.err
    assert not (folder / "out").exists()
