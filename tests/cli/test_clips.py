import json
import signal
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from toy_clips import load, save, sound_of
from toy_frames import spots, texture, with_spot
from toy_models import Ink, page

import saccadia as sc
from saccadia.cli import options

FRAMES = [with_spot(texture(160, 90, x, low=215), x, 30) for x in (30, 130) for _ in range(25)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(options, "chosen_model", lambda *_: Ink())
    save(Path("a.mp4"), FRAMES, sound="aac")
    Image.fromarray(page(660, 320, (480, 100, 40, 40))).save("a.png")
    return tmp_path


def test_simulate_draws_and_tabulates_a_clip_beside_images(run):
    Path("bad.mov").write_text("no")
    outcome = run("simulate", "a.mp4", "bad.mov", "a.png", "--workers", 1, "--no-pictures")
    assert (outcome.status, "Failed bad.mov" in outcome.err) == (1, True)
    assert pl.read_csv("out/fixations.csv")["image"].unique().to_list() == ["a.png"]
    assert run("simulate", "a.mp4").status == 0
    table = pl.read_csv("out/a.mp4.attention.csv")
    frames, times = load("out/a.mp4.heatmap.mp4")
    assert table["time_s"].to_list() == pytest.approx(times) == load("a.mp4")[1]
    assert table["shot"].to_list() == [1] * 25 + [2] * 25
    assert table["peak_x"][[24, 49]].to_list() == pytest.approx([30, 130], abs=6)
    assert frames[49, 30, 130, 0] > 100 > FRAMES[49][30, 130, 0]
    assert sound_of("out/a.mp4.heatmap.mp4") == sound_of("a.mp4")


def test_an_animated_gif_is_a_clip_unless_the_command_asks_for_a_still(run):
    save(Path("a.gif"), spots((20, 20), (22, 20)), "gif", form="rgb8")
    assert "a.gif.heatmap.mp4" in run("simulate", "a.gif").out
    assert "fixations.csv" in run("simulate", "a.gif", "--viewers", 1, "--no-pictures").out


def test_a_request_to_terminate_leaves_no_file(run, folder, monkeypatch):
    class Terminated(Ink):
        def prepare(self, pixels, ppd):
            if pixels[30, 130].max() < 50:  # in the second shot
                signal.raise_signal(signal.SIGTERM)
            return super().prepare(pixels, ppd)

    monkeypatch.setattr(options, "chosen_model", lambda *_: Terminated())
    assert run("compress", "a.mp4", "--out", "b.mp4", "--preset", "ultrafast").status == 130
    assert sorted(path.name for path in folder.iterdir()) == ["a.mp4", "a.png"]


def test_report_divides_a_clip_into_thirds(run):
    assert (
        run("report", "a.mp4", "--csv", "a.csv", "--screen", "phone").out
        == "Wrote report.html, a.csv.\n"
    )
    shares = pl.read_csv("a.csv").pivot("region", index="frame", values="share").drop("frame")
    assert shares.columns == ["Left", "Middle", "Right"]
    assert shares.sum_horizontal().to_list() == pytest.approx([1] * 50, abs=1e-4)


def test_a_letterboxed_clip_gives_the_clean_clips_heatmap_and_crop(run):
    save(Path("boxed.mp4"), [np.pad(each, [(20, 20), (0, 0), (0, 0)]) for each in FRAMES])
    clean, boxed = (
        list(sc.video_heatmaps(name, model=Ink()))[-1][1] for name in ("a.mp4", "boxed.mp4")
    )
    assert boxed[:16].sum() == boxed[-16:].sum() == 0
    assert sc.metrics.sim(boxed[16:-16], clean) > 0.93
    assert run("crop", "boxed.mp4", "--aspect", "1:1").status == 0
    assert load("boxed-1x1.mp4")[0].shape == (50, 90, 90, 3)


def test_crop_follows_the_subject_across_a_cut(run):
    assert run("crop", "a.mp4", "--aspect", "9:16", "--out", "b.mov").status == 0
    frames, times = load("b.mov")
    assert (frames.shape, times) == ((50, 90, 50, 3), load("a.mp4")[1])
    assert frames[:, 30, 25].max() < 30
    assert sound_of("b.mov") == sound_of("a.mp4")


def test_crop_keeps_a_stills_own_pixels(run):
    outcome = run("crop", "a.png", "--aspect", "9:16")
    assert outcome.out == "Wrote a-9x16.png: 180×320 pixels from (410, 0).\n"
    assert np.array_equal(sc.read_image("a-9x16.png"), sc.read_image("a.png")[:, 410:590])
    assert json.loads(Path("a-9x16.png.json").read_text())["box"] == [410, 0, 180, 320]


def test_crop_takes_a_folder_again_and_goes_on_past_a_bad_file(run):
    save(Path("a.gif"), spots((20, 20), (22, 20)), "gif", form="rgb8")
    Path("bad.jpg").write_text("no")
    for _ in range(2):
        outcome = run("crop", ".", "--aspect", "1")
        assert (outcome.status, outcome.out) == (1, "Wrote 3 of 4 crops in crops.\n")
    assert {path.name for path in Path("crops").glob("*[!n]") if path.is_file()} == {
        "a.png",
        "a.mp4",
        "a.gif.mp4",
    }


def test_compress_writes_a_clip_its_record_and_its_map(run):
    save(Path("a.mp4"), [page(160, 90, (x, 20, 20, 20)) for x in (20, 120) for _ in range(25)])
    outcome = run("compress", "a.mp4", "--crf", 25, "--out", "b.mp4", "--quality-map", "map.csv")
    record = json.loads(Path("b.mp4.json").read_text())
    assert f"{record['bytes']:,} bytes" in outcome.out
    assert (record["crf"], record["bytes"]) == (25, Path("b.mp4").stat().st_size)
    assert b"crf=25.0" in (content := Path("b.mp4").read_bytes())
    assert b"subme=7" in content  # x264's own preset, medium
    best = pl.read_csv("map.csv").filter(pl.col("frame").is_in([0, 25]), qp_offset=0)
    assert best.group_by("frame", maintain_order=True).mean()["x"].to_list() == pytest.approx(
        [22, 122], abs=9
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compress missing.mp4 --out b.mp4", "does not exist"),
        ("compress a.mp4 --out a.mp4", "is an input"),
        ("compress a.mp4 --out b.jpg", ".mp4, .mov or .mkv"),
        ("compress a.mp4 --out b.mp4 --crf 70", "crf"),
        ("compress a.mp4 --out b.mp4 --codec vp8", "h264, hevc, av1"),
        ("compress a.mp4 --out b.mp4 --preset quick", "veryfast"),
        ("compress a.mp4 --out b.mp4 --quality 50", "--quality is for images"),
        ("compress a.mp4 --out b.mp4 --ppd 0", "ppd"),
        ("compress a.png --out b.jpg --crf 25", "--crf is for clips"),
        ("crop a.png --aspect tall", "like 9:16"),
        ("crop a.png --aspect 9:0", "like 9:16"),
        ("crop a.mp4 --aspect 1:900", "leaves nothing"),
        ("crop a.png --aspect 1 --out a.png", "is an input"),
        ("crop . --aspect 1 --out .", "is an input"),
        ("simulate a.mp4 --viewers 3", "--viewers is for images"),
        ("report a.mp4 --seconds 3", "--seconds is for images"),
        ("report a.mp4 a.png", "either clips or still designs"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(run, folder, words, cause):
    outcome = run(*words.split())
    assert outcome.status == 1
    assert cause in outcome.err.splitlines()[-1]
    assert sorted(path.name for path in folder.iterdir()) == ["a.mp4", "a.png"]
