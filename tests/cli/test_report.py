import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from PIL import Image
from toy_models import page

import saccadia as sc

TABLE = "image;subject;index;x;y;duration_ms\n" + "".join(
    f"a.png;{subject};{index};{30 + 50 * index},5;40;{duration}\n"
    for subject, duration in [("007", 200), ("s002", 300)]
    for index in range(4)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.png", "é b.webp":
        Image.fromarray(page(330, 200, (20, 20, 60, 60))).save(name)
    Path("regions.json").write_text(
        '[{"name": "@Logo", "x": 20, "y": 20, "width": 50, "height": 50}]'
    )
    Path("people.csv").write_text(TABLE)


def prose():
    """The report's words, without its scripts and markup."""
    text = re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", "", Path("report.html").read_text("utf-8"))
    return " ".join(text.split())


def test_the_default_report_is_one_file_that_states_its_assumptions(run):
    before = set(Path().iterdir())
    outcome = run("report", "a.png", "é b.webp", "--regions", "regions.json", "--viewers", 3)
    key, verdict, wrote = outcome.out.splitlines()
    assert (outcome.status, key, wrote) == (0, "A is a.png; B is é b.webp.", "Wrote report.html.")
    assert re.fullmatch(
        r"@Logo .* in B .* in A: .*% against .*% \(.* points, likely .*\)\.", verdict
    )
    assert "spans 33°" in outcome.err
    assert set(Path().iterdir()) - before == {Path("report.html"), Path(".saccadia")}
    for words in "é b.webp", "10.0 pixels per degree", "seed 0", "not the model’s own error":
        assert words in prose()
    assert re.search(r"24 test web pages \(FiWI\).*off by \d+\.\d percentage points", prose())


def test_tables_and_their_record(run):
    command = ["report", "a.png", "é b.webp", "--regions", "regions.json", "--model", "center"]
    for seed in 1, 2:  # the second run replaces the first
        assert run(*command, "--csv", "out/numbers.csv", "--seed", seed).status == 0
    assert pl.read_csv("out/numbers.csv")["region"].to_list() == ["'@Logo"] * 10
    assert len(pl.read_csv("out/numbers-differences.csv")) == 5
    record = json.loads(Path("out/numbers.csv.json").read_text())
    assert (record["seed"], record["images"]["a.png"]["ppd"]) == (2, 10)
    assert "The model has no durations" in prose()


def test_require_fails_only_when_that_region_does_worse(run):
    Image.fromarray(page(330, 200, (240, 120, 60, 60))).save("moved.png")
    options = "--regions", "regions.json", "--viewers", 40, "--require", "@Logo", "--csv", "n.csv"
    assert run("report", "moved.png", "a.png", *options).status == 0
    assert run("report", "a.png", "é b.webp", *options).status == 0
    outcome = run("report", "a.png", "é b.webp", "moved.png", *options)
    sentence = "@Logo gets less attention in C than in A"
    assert outcome.status == 3 and sentence in outcome.out and sentence in outcome.err
    assert pl.read_csv("n-differences.csv").filter(measure="share")["verdict"][1] == "less"


def test_changed_parameters_claim_no_accuracy(run):
    run("report", "a.png", "--model", "center", "--set", "spread_x=0.3")
    assert "accuracy has not been measured" in prose() and "FiWI" not in prose()
    assert "spread_x = 0.3" in prose()


def test_a_report_does_not_give_away_folders(run, tmp_path):
    shutil.copy(Path(sc.models.__file__).with_name("weights") / "filters.safetensors", "mine.st")
    run(
        "report",
        "a.png",
        "--model",
        "wang2011",
        "--set",
        f"filters={tmp_path / 'mine.st'}",
        "--viewers",
        1,
    )
    assert "filters = mine.st" in prose()


def test_a_fixed_rule_admits_that_its_intervals_mean_little(run):
    for model, admits in ("itti1998", True), ("center", False):
        run("report", "a.png", "--model", model)
        assert ("very same path" in prose()) == admits


def test_people_alone_and_beside_a_model(run):
    assert run("report", "a.png", "--people", "people.csv").status == 0
    assert "Where 2 recorded people looked." in prose() and "model" not in prose()
    run("report", "a.png", "--people", "people.csv", "--model", "center", "--includes-start")
    assert "beside the prediction of the model center" in prose()
    assert "counts towards no region" in prose()


def test_a_long_page_says_how_it_was_viewed(run):
    Image.fromarray(page(390, 2000)).save("long.png")
    outcome = run("report", "long.png", "--screen", "phone", "--model", "center")
    assert "one screen at a time: 3 screens of 390×844" in outcome.err
    assert "one screen at a time" in prose()


def test_animate_a_model_or_a_person(run):
    assert run("animate", "a.png", "--model", "center", "--fixations", 6).status == 0
    assert run("animate", "a.png", "--people", "people.csv", "--out", "a.webp").status == 0
    for name, frames in ("scanpath.gif", 6), ("a.webp", 4):
        with Image.open(name) as animation:
            assert animation.n_frames == frames
    assert json.loads(Path("a.webp.json").read_text())["subject"] == "007"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["report", "a.png", "--out", "a.png"], "ends in .html"),
        (["report", "a.png", "--out", "a.png/report.html"], "a.png is a file"),
        (["report", "a.png", "--people", "people.csv", "--csv", "people.csv"], "another name"),
        (["report", "a.png", "missing.png"], "missing.png does not exist"),
        (["report", "a.png", "--regions", "people.csv"], "not valid JSON"),
        (["report", "é b.webp", "--people", "people.csv"], "nothing for é b.webp"),
        (["report", "a.png", "--people", "gone.csv"], "give a fixation table"),
        (["report", "a.png", "--screen", "tv"], "desktop, laptop, phone"),
        (["animate", "é b.webp", "--out", "é b.webp"], "is an input"),
        (["animate", "a.png", "--people", "people.csv", "--subject", "7"], "007, s002"),
        (["animate", "a.png", "--subject", "007"], "--people"),
        (["animate", "a.png", "--model", "center", "--seconds", "2"], "no durations"),
    ],
)
def test_mistakes_get_a_message_and_change_no_file(run, command, message):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    outcome = run(*command)
    assert outcome.status == 1 and message in outcome.err.splitlines()[-1]
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
