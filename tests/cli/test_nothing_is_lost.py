"""A command replaces only what it wrote itself, from the same source."""

import shutil
from pathlib import Path

import pytest
from literal.outside_models import write_dataset
from PIL import Image

import saccadia as sc
from saccadia.display.animation import animate_scanpath
from saccadia.display.pictures import save_picture
from saccadia.display.style import new_figure, save_figure
from saccadia.vision.sparse_filters import load_filters, save_filters

RECORDINGS = "image,subject,index,x,y,duration_ms\na.png,s01,0,5,5,200\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (64, 48), "teal").save("a.png")


@pytest.mark.parametrize(
    ("command", "file", "kind"),
    [
        ("foveate a.png --at 5,5 --out b.png", "b.png", "a picture"),
        ("foveate a.png --at 5,5 --out b.png", "b.png.json", "a JSON file"),
        ("compress a.png --model center --out b.jpg", "b.jpg", "a picture"),
        ("animate a.png --model center --out b.gif", "b.gif", "a picture"),
        ("report a.png --model center --viewers 3 --out index.html", "index.html", "a web page"),
        ("report a.png --model center --viewers 3 --csv b.csv", "b-differences.csv", "a table"),
        ("simulate a.png --model center --out .", "run.json", "a JSON file"),
        ("simulate a.png --model center --out .", "a.png.heatmap.png", "a picture"),
        ("evaluate set --model tile --tables likelihood --out .", "summary.csv", "a table"),
        ("demo", "saccadia-demo/fixations.csv", "a table"),
    ],
)
def test_every_command_keeps_the_rule(here, run, command, file, kind):
    write_dataset(Path("set"), images=1)
    words, file = command.split(), Path(file)
    file.parent.mkdir(exist_ok=True)
    file.write_text("the user's")
    refused = run(*words)
    assert refused.status == 1 and f"{file} is {kind} that" in refused.err
    assert file.read_text() == "the user's"
    assert run(*words, "--overwrite").status == run(*words).status == 0
    file.write_text("edited")
    Path("a.png").touch()  # so that a batch does its image again
    assert "has changed since" in run(*words).err
    assert file.read_text() == "edited"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("b.png", lambda *to, **how: save_picture(Image.new("L", (2, 2)), *to, **how)),
        ("b.jpg", lambda *to, **how: save_picture(Image.new("L", (2, 2)), *to, **how)),
        ("b.svg", lambda *to, **how: save_figure(new_figure()[0], *to, **how)),
        ("b.gif", lambda *to, **how: animate_scanpath("a.png", sc.Scanpath([1], [1]), *to, **how)),
        ("b.safetensors", lambda *to, **how: save_filters(load_filters(None), *to, **how)),
    ],
)
def test_every_function_keeps_the_rule(here, name, save):
    Path(name).write_text("the user's")
    with pytest.raises(sc.InputError, match="no record of writing"):
        save(name)
    save(name, overwrite=True)
    save(name)


def test_recordings_in_a_folder_of_results_are_kept_and_called_what_they_are(here, run):
    simulate = "simulate", "a.png", "--model", "center", "--out", "s"
    run(*simulate)
    Path("export.csv").write_text(RECORDINGS)
    for place in (
        lambda: shutil.copy("export.csv", "s/fixations.csv"),
        lambda: run("convert", "export.csv", "--out", "s/fixations.csv", "--overwrite"),
    ):
        place()
        for more in [], ["--seed", 1]:
            refused = run(*simulate, *more)
            assert "is a fixation table" in refused.err and "results" not in refused.err
        assert "s01" in Path("s/fixations.csv").read_text()


def test_overwrite_keeps_an_edited_picture_that_the_new_run_does_not_make(here, run):
    run("simulate", "a.png", "--model", "center")
    Path("out/a.png.heatmap.png").write_text("annotated")
    run("simulate", "a.png", "--model", "center", "--no-pictures", "--overwrite")
    assert [path.name for path in Path("out").glob("*.png")] == ["a.png.heatmap.png"]


def test_convert_replaces_only_a_table_of_the_same_exports(here, run):
    Path("export.csv").write_text(RECORDINGS)
    command = "convert", "export.csv", "--out", "all.csv"
    assert run(*command).status == run(*command, "--subject", "anna").status == 0
    Path("export.csv").write_text(RECORDINGS.replace("s01", "s02"))
    assert "made from other inputs" in run(*command).err
    assert "anna" in Path("all.csv").read_text()


def test_convert_replaces_its_own_table_but_not_recordings(run, tmp_path):
    (tmp_path / "export.csv").write_text(RECORDINGS.replace("s01", "s02"))
    (tmp_path / "fixations.csv").write_text(RECORDINGS)
    command = "convert", tmp_path / "export.csv", "--out", tmp_path / "fixations.csv"
    assert "--overwrite" in run(*command).err
    assert (tmp_path / "fixations.csv").read_text() == RECORDINGS
    assert run(*command, "--overwrite").status == run(*command).status == 0


def test_a_quality_map_does_not_replace_recordings(run, tmp_path):
    Image.new("RGB", (64, 48)).save(tmp_path / "a.png")
    (tmp_path / "fixations.csv").write_text(RECORDINGS)
    command = "compress", tmp_path / "a.png", "--out", tmp_path / "a.jpg", "--quality-map"
    assert run(*command, tmp_path / "fixations.csv").status == 1
    assert (tmp_path / "fixations.csv").read_text() == RECORDINGS
    for name in ["map.csv", "map.txt"] * 2:
        assert run(*command, tmp_path / name).status == 0


def test_a_namesake_from_another_folder_does_not_replace_results(run, tmp_path):
    for folder, colour in ("first", "red"), ("copy", "red"), ("other", "blue"):
        (tmp_path / folder).mkdir()
        Image.new("RGB", (64, 48), colour).save(tmp_path / folder / "page.png")
    options = "--model", "center", "--out", tmp_path / "out"
    assert run("simulate", tmp_path / "first", *options).status == 0
    assert run("simulate", tmp_path / "copy", *options).status == 0
    picture = (tmp_path / "out" / "page.png.heatmap.png").read_bytes()
    assert "another page.png" in run("simulate", tmp_path / "other", *options).err
    assert (tmp_path / "out" / "page.png.heatmap.png").read_bytes() == picture
