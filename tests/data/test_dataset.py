import json
import pickle
import shutil

import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy.io import savemat

from saccadia import InputError, InputWarning, Scanpath
from saccadia.data import clean, describe_exclusions, load_dataset, read_fixations

TABLE = """image,subject,index,x,y,duration_ms
a.png,s1,0,-1,5,100
a.png,s1,1,39.9,29.9,200
a.png,s1,2,0,0,300
a.png,s1,3,0,7,0
a.png,s1,4,40,7,100
a.png,s1,5,,7,100
a.png,s2,0,50,50,100
a.png,s3,,,,
b.png,s1,0,10,20,100
b.png,s1,1,10,20,100
c.png,s1,0,5,30,100
"""
FAULTS = {
    "unknown_image": 0,
    "missing_position": 1,
    "placeholder": 1,
    "off_image": 4,
    "empty_trials": 3,
    "images_without_fixations": 2,
    "unknown_duration": 1,
    "lost_first_fixation": 1,
}


def make_images(folder, *names):
    folder.mkdir(parents=True)
    for name in names:
        Image.new("RGB", (40, 30)).save(folder / name)


@pytest.fixture
def study(tmp_path):
    make_images(tmp_path / "study" / "stimuli", "a.png", "b.png", "c.png", "d.png")
    (tmp_path / "study" / "fixations.csv").write_text(TABLE)
    (tmp_path / "study" / "info.json").write_text('{"ppd": 3, "includes_start": true}')
    (tmp_path / "study" / "split.csv").write_text(
        "Split;Image\nTrain;a.png\ntest;b.png\ntest;c.png"
    )
    return tmp_path / "study"


def test_the_rule_for_faulty_fixations(study):
    sizes = dict.fromkeys(["a.png", "b.png", "c.png", "d.png"], (40, 30))
    usable, counts = clean(read_fixations(study / "fixations.csv"), sizes)
    assert usable.rows()[:2] == [
        ("a.png", "s1", 1, 39.9, 29.9, 200),
        ("a.png", "s1", 3, 0, 7, None),
    ]
    assert (len(usable), counts) == (4, FAULTS)
    assert clean(usable, sizes)[0].equals(usable)
    assert "off the image (4)" in describe_exclusions(counts)


def test_a_model_without_durations_has_no_fault(study):
    table = read_fixations(study / "fixations.csv").drop("duration_ms")
    assert clean(table, {"b.png": (40, 30)})[1]["unknown_duration"] == 0


def test_a_folder(study):
    dataset = pickle.loads(pickle.dumps(load_dataset(study)))
    assert (dataset.name, dataset.ppd, dataset.includes_start) == ("study", 3, True)
    assert (dataset.images, dataset.splits) == (["a.png", "b.png"], ["test", "train"])
    assert dataset.scanpaths("a.png") == {"s1": Scanpath([39.9, 0], [29.9, 7], [200, np.nan])}
    assert (dataset.size("a.png"), dataset.exclusions) == ((40, 30), FAULTS)


def test_options_replace_the_stored_geometry(study):
    dataset = load_dataset(study / "fixations.csv", ppd=7, includes_start=False)
    assert (dataset.ppd, dataset.includes_start) == (7, False)


def test_a_subset_keeps_images_fixations_and_counts_together(study):
    whole = load_dataset(study)
    test = whole.split("test")
    assert (test.images, test.exclusions["off_image"]) == (["b.png"], 1)
    assert test.path("b.png") == study / "stimuli" / "b.png"
    assert test.scanpaths("b.png") == {"s1": Scanpath([10, 10], [20, 20], [100, 100])}
    assert whole.select(["b.png", "a.png"]).images == ["b.png", "a.png"]
    assert whole.split("all").images == whole.images
    with pytest.raises(InputError, match="no image 'a"):
        test.scanpaths("a.png")
    with pytest.raises(InputError, match="choose from test, train, all"):
        whole.split("validation")


def test_sizes_are_as_displayed_and_names_may_differ_in_case_and_suffix(study):
    (study / "stimuli" / "c.png").unlink()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 30)).save(study / "stimuli" / "C.JPG", exif=exif)
    test = load_dataset(study).split("test")
    assert (test.size("C.JPG"), len(test.scanpaths("C.JPG")["s1"])) == ((30, 40), 1)


def test_fixations_without_an_image_are_counted(study):
    (study / "stimuli" / "b.png").unlink()
    with pytest.warns(InputWarning, match="lacks 1 of the table's images, such as 'b.png'"):
        assert load_dataset(study).split("test").exclusions["unknown_image"] == 2


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("info.json", "[24]", "not a JSON object"),
        ("info.json", '{"ppd": -1}', "ppd in"),
        ("info.json", '{"includes_start": "false"}', "true or false"),
        ("split.csv", "image,split\na.png,train\na.png,test", "line 3.*two splits"),
        ("fixations.csv", "image,subject,x,y\nz.png,s,5,5", "such as 'z.png'"),
        ("fixations.csv", "image,subject,x,y\na.png,s,500,500", "no fixation on any"),
        ("fixations.csv", "image,subject,x,y", "no fixation on any"),
    ],
)
def test_a_faulty_set_names_its_fault(study, file, text, message):
    (study / file).write_text(text)
    with pytest.raises(InputError, match=message):
        load_dataset(study)


def test_a_folder_that_is_no_data_set(study):
    with pytest.raises(InputError, match="not a data set"):
        load_dataset(study / "stimuli")


def test_osie_as_distributed(tmp_path):
    make_images(tmp_path / "osie" / "data" / "stimuli", "1001.jpg")
    path = tmp_path / "osie" / "data" / "eye" / "fixations.mat"
    path.parent.mkdir()
    trials = [([11, 21.5], [6, 7], [100, 200]), ([], [], []), (3, 4, 50)]
    fields = "fix_x", "fix_y", "fix_duration"
    subjects = np.array([dict(zip(fields, trial, strict=True)) for trial in trials])
    savemat(path, {"fixations": np.array([{"img": "1001.jpg", "subjects": subjects}])})
    dataset = load_dataset(tmp_path / "osie")
    assert (dataset.name, dataset.ppd, dataset.includes_start) == ("osie", 24, False)
    assert dataset.scanpaths("1001.jpg") == {
        "s01": Scanpath([10, 20.5], [5, 6], [100, 200]),
        "s03": Scanpath([2], [3], [50]),
    }
    assert dataset.exclusions["empty_trials"] == 1
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        load_dataset(path)


def test_fixatons(tmp_path):
    make_images(tmp_path / "STIMULI", "i1.v2.jpeg")
    trials = tmp_path / "SCANPATHS" / "i1.v2"
    trials.mkdir(parents=True)
    (trials / "007").write_text("1.0e+01 2.0e+01 0.1 0.35\r\n12\t13 0.4 0.4\n\n")
    (trials / "ajs").write_text("")
    (trials / ".DS_Store").write_bytes(b"\0\xff")
    dataset = load_dataset(tmp_path)
    assert dataset.scanpaths("i1.v2.jpeg") == {"007": Scanpath([10, 12], [20, 13], [250, np.nan])}
    assert (dataset.ppd, dataset.splits, dataset.exclusions["empty_trials"]) == (None, [], 1)
    (trials / "ajs").write_text("1 2 3")
    with pytest.raises(InputError, match="ajs must have rows of four numbers"):
        load_dataset(tmp_path)


def test_mit1003_has_the_published_number_of_scored_fixations(data):
    test = load_dataset(data / "mit1003").split("test")
    paths = [path for image in test.images for path in test.scanpaths(image).values()]
    assert sum(len(path) - 1 for path in paths) == 10_525


def test_osies_two_forms_agree(data, tmp_path):
    shutil.copytree(data / "osie" / "eye", tmp_path / "eye")
    (tmp_path / "stimuli").symlink_to(data / "osie" / "stimuli")
    table, original = load_dataset(data / "osie"), load_dataset(tmp_path)
    assert table.images == original.images
    assert all(table.scanpaths(image) == original.scanpaths(image) for image in table.images[::9])


def test_an_unreadable_image_is_named_and_left_out(study):
    (study / "stimuli" / "a.png").write_text("not a picture")
    with pytest.warns(InputWarning, match="cannot be read"):
        dataset = load_dataset(study)
    assert list(dataset.unreadable) == ["a.png"] and "a.png" not in dataset.images


def test_trials_are_chosen_and_grouped_by_their_columns(study):
    (study / "fixations.csv").write_text(
        "image,subject,trial,x,y,duration_ms,task,rt,pupil\n"
        "a.png,s1,2,5,5,100,find,700,31\na.png,s1,2,-6,5,500,find,,32\na.png,s1,2,7,5,90,find,,33\n"
        "a.png,s1,10,8,5,100,free,900,34\nb.png,s2,1,9,5,100,find,500,35"
    )
    dataset = load_dataset(study)
    assert dataset.columns == ["image", "subject", "trial", "task", "rt"]
    assert dataset.trials("a.png").select("trial", "rt").rows() == [("2", 700), ("10", 900)]
    assert dataset.fixations("a.png")["pupil"].to_list() == [31, 33, 34]
    assert dataset.scanpaths("a.png")["s1"].onset_ms.tolist() == [0, 720]
    assert list(dataset.scanpaths("a.png")) == ["s1", "s1#2"]
    assert {name: len(part.trials()) for name, part in dataset.by("task").items()} == {
        "find": 2,
        "free": 1,
    }
    for conditions in ["task!=free", "rt >= 600"], {"rt": [700.0]}, pl.col("trial") == "2":
        part = dataset.where(conditions)
        assert (part.images, part.exclusions["off_image"]) == (["a.png"], 1)
    again = load_dataset(dataset.table.to_pandas(), images=study / "stimuli")
    assert again.table.equals(dataset.table) and len(clean(dataset, dataset.sizes)[0]) == 4


@pytest.mark.parametrize("file", ["split.csv", "splits.csv"])
def test_splits_under_other_names(study, file):
    (study / "split.csv").unlink()
    (study / file).write_text("image,split\na.png,Training\nb.png,testing\nc.png,val")
    dataset = load_dataset(study)
    assert dataset.splits == ["test", "train", "validation"]
    assert dataset.split("testing").images == dataset.split("test").images == ["b.png"]


def test_a_name_in_another_folder_is_another_image(study):
    make_images(study / "stimuli" / "outdoor", "1.png", "2.png")
    rows = "indoor/1.png,s,5,5\nC:\\exp\\outdoor\\2.png,s,5,5"
    (study / "fixations.csv").write_text(f"image,subject,x,y\n{rows}")
    (study / "split.csv").unlink()
    with pytest.warns(InputWarning, match="indoor/1.png"):
        assert load_dataset(study).images == ["2.png"]


@pytest.mark.parametrize("scale", [2, 0.5])
def test_images_at_another_size_are_refused_until_the_scale_is_given(study, scale):
    points = np.random.default_rng(0).uniform(1, (39, 29), (60, 2))
    rows = "".join(f"\na.png,s,{x / scale},{y / scale}" for x, y in points)
    (study / "fixations.csv").write_text("image,subject,x,y" + rows)
    with pytest.raises(InputError, match=r"another size.*scale"):
        load_dataset(study)
    (study / "info.json").write_text(f'{{"scale": {scale}}}')
    assert load_dataset(study).scanpaths("a.png")["s"].xy == pytest.approx(points)


def test_only_osie_gets_osies_geometry(tmp_path):
    make_images(tmp_path / "stimuli", "001.jpg")
    trial = {"fix_x": [5, 6], "fix_y": [5, 6], "fix_duration": [99, 99]}
    savemat(tmp_path / "fixations.mat", {"fixations": [{"img": "001.jpg", "subjects": [trial]}]})
    assert load_dataset(tmp_path).ppd is None


@pytest.mark.parametrize("marked", [5, 25])
def test_a_fixatons_sets_maps_show_which_way_is_up(tmp_path, marked):
    make_images(tmp_path / "STIMULI", "i.png")
    (tmp_path / "FIXATION_MAPS").mkdir()
    marks = Image.new("L", (40, 30))
    marks.putpixel((10, marked), 255)
    marks.save(tmp_path / "FIXATION_MAPS" / "i.png")
    (tmp_path / "SCANPATHS" / "i").mkdir(parents=True)
    (tmp_path / "SCANPATHS" / "i" / "s").write_text("10 25 0.1 0.3")
    path = load_dataset(tmp_path).scanpaths("i.png")["s"]
    assert (path[0], path.onset_ms[0]) == ((10, marked, 200), 100)


def test_coco_has_an_image_for_each_task(tmp_path, run):
    trials = []
    for task in "cup", "fork":
        (tmp_path / "images" / task).mkdir(parents=True)
        Image.new("1", (1680, 1050)).save(tmp_path / "images" / task / "a.png")
        trials.append({"name": "a.png", "subject": 1, "task": task, "X": [9], "Y": [9], "T": [99]})
    (tmp_path / "trials.json").write_text(json.dumps(trials))
    direct = load_dataset(tmp_path).trials().select("image", "subject", "task").rows()
    assert direct == [("cup/a.png", "1", "cup"), ("fork/a.png", "1", "fork")]
    run("convert", tmp_path / "trials.json", "--out", tmp_path / "fixations.csv")
    assert load_dataset(tmp_path).trials().select("image", "subject", "task").rows() == direct
