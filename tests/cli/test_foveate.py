import csv
import json
import shutil
import subprocess
from inspect import signature

import numpy as np
import pytest
from PIL import Image

import saccadia as sc
from saccadia.cli.commands import compress, foveate
from saccadia.workflows.compress import compress_file
from saccadia.workflows.foveate import foveate_file, write_quality_map


@pytest.fixture(autouse=True)
def folder(tmp_path, photo, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("in.png", compress_level=0)
    return tmp_path


def test_foveate_writes_the_librarys_view_and_a_record(run, photo, folder):
    outcome = run("foveate", "in.png", "--at", "100,80", "--at", "500.5,300", "--out", "é/a.png")
    assert outcome.status == 0
    assert "19.4 pixels per degree" in outcome.err
    assert np.array_equal(sc.read_image("é/a.png"), sc.foveate(photo, [(100, 80), (500.5, 300)]))
    assert json.loads((folder / "é/a.png.json").read_text())["at"] == [[100, 80], [500.5, 300]]


def test_foveate_keeps_transparency_and_depth_where_the_format_can(run, photo):
    clear = np.dstack([photo, 255 * (photo[..., :1] > 100).astype(np.uint8)])
    Image.fromarray(clear).save("clear.tif")
    Image.fromarray(photo[..., 0] * np.uint16(250)).save("deep.tif")
    for name in "clear.tif", "deep.tif":
        for out in "a.tiff", "a.jpg":
            assert run("foveate", name, "--at", "9,9", "--out", out).status == 0
        assert np.array_equal(sc.read_image("a.tiff", keep_alpha=True), sc.foveate(name, (9, 9)))


def test_compress_reports_true_sizes_and_writes_the_map(run, folder):
    options = "--model", "center", "--ppd", 24, "--coverage", 0.5, "--quality-map", "map.csv"
    outcome = run("compress", "in.png", "--out", "a.webp", *options)
    record = json.loads((folder / "a.webp.json").read_text())
    assert (folder / "a.webp").stat().st_size == record["bytes"] < record["plain_bytes"]
    assert f"saves {record['plain_bytes'] - record['bytes']:,}" in outcome.out
    assert (record["model"], record["ppd"]) == ("center", 24)
    blocks = list(csv.DictReader((folder / "map.csv").read_text().splitlines()))
    assert sum(int(block["width"]) * int(block["height"]) for block in blocks) == 640 * 427
    assert [blocks[i]["qp_offset"] != "0" for i in (0, 13 * 40 + 20)] == [True, False]


def test_an_svt_av1_map_has_a_line_of_64_pixel_blocks_per_frame(folder):
    write_quality_map({9: np.array([[0, 1.0]]), 0: np.array([[1.0], [0]])}, (128, 130), "map.txt")
    assert (folder / "map.txt").read_text() == "0 0 0 72 72 84 84\n9 84 0 84 0 84 0\n"


@pytest.mark.skipif(not shutil.which("SvtAv1EncApp"), reason="needs SVT-AV1")
def test_svt_av1_spends_its_bits_by_the_map(folder):
    frames = np.random.default_rng(0).integers(0, 256, (3, 300, 330), dtype=np.uint8)  # 4:2:0
    frames.tofile("in.yuv")
    write_quality_map({0: np.array([[1.0, 0], [0, 0]])}, (330, 200), "map.txt")
    options = "-i in.yuv -w 330 -h 200 --crf 20 --roi-map-file map.txt -b out.ivf -o seen.yuv"
    subprocess.run(["SvtAv1EncApp", *options.split()], check=True, capture_output=True)
    error = np.abs(np.fromfile("seen.yuv", np.uint8).reshape(frames.shape) - frames.astype(int))
    for frame in error:
        assert 2 * frame[:64, :128].mean() < min(frame[:64, 192:].mean(), frame[128:200].mean())


@pytest.mark.parametrize(
    ("command", "function"), [(foveate, foveate_file), (compress, compress_file)]
)
def test_the_commands_defaults_are_the_librarys(command, function):
    options = signature(command.command).parameters
    for name, parameter in signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            assert options[name].default == parameter.default


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("foveate missing.png --at 1,1 --out a.png", "does not exist"),
        ("foveate in.png --at 1 --out a.png", "numbers like 400,300"),
        ("foveate in.png --at 700,1 --out a.png", "off the 640×427 image"),
        ("foveate in.png --at 1,1 --out a.xyz", "format"),
        ("foveate in.png --at 1,1 --out ./in.png", "is an input"),
        ("foveate in.png --at 1,1 --out .", "is a folder"),
        ("compress in.png --model center --out a.png", ".jpg, .jpeg, .webp"),
        ("compress in.png --model center --out a.jpg --quality 101", "quality"),
        ("compress in.png --model center --out a.jpg --coverage 90", "coverage"),
        ("compress in.png --model center --out a.jpg --quality-map m.bin", ".txt, .csv"),
        ("compress in.png --model center --out a.jpg --quality-map in.png/m.txt", "is a file"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(run, folder, words, cause):
    outcome = run(*words.split())
    assert outcome.status == 1
    assert cause in outcome.err.splitlines()[-1]
    assert [path.name for path in folder.iterdir()] == ["in.png"]
