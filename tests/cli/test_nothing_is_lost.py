"""A command replaces only what it wrote itself, from the same source."""

from PIL import Image

RECORDINGS = "image,subject,index,x,y,duration_ms\na.png,s01,0,5,5,200\n"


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
