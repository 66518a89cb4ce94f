import json
import warnings
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from saccadia import InputError, InputWarning
from saccadia.data import Display, read_exports, read_fixations

ASC = """** CONVERTED FROM p.edf
MSG 1 DISPLAY_COORDS 0 0 999 499
MSG 2 TRIALID 7
START 3 LEFT RIGHT EVENTS
MSG 4 -2 !V IMGLOAD CENTER images\\my cat.png 500 250
5 100.0 50.0 900.0 ...
EFIX R   4 200 198 101.0 51.0 900
EFIX L   4 202 200 100.0 50.0 900
EFIX L   300 398 100    .    . 0
MSG 400 !V TRIAL_VAR picture first one
MSG 500 TRIALID 8
MSG 501 !V TRIAL_VAR picture second
MSG 600 TRIALID 9
EFIX R   604 702 100 -20.5 30.0 900
MSG 800 !V TRIAL_VAR picture third
"""
# Each holds a fixation of 200 ms at (100, 50), then one of 300 ms at (750, 400), on 1000×500.
EXPORTS = {
    "ASC with a central origin": """START 3 LEFT EVENTS
MSG 4 GAZE_COORDS -500.00 250.00 500.00 -250.00
EFIX L 4 202 200 -400,0 200,0 900
EFIX L 300 598 300 250,0 -150,0 900""",
    "Data Viewer": """TRIAL_INDEX|CURRENT_FIX_INDEX|CURRENT_FIX_X|CURRENT_FIX_Y|CURRENT_FIX_DURATION
1|2|750,0|400,0|300
1|1|100,0|50,0|200
2|.|.|.|.""",
    "Pro Lab": """Eye movement type|Eye movement type index|Gaze event duration [μs]|\
Fixation point X [DACS px]|Fixation point Y [DACS px]|Event
Fixation|1|200000|100|50|
Fixation|1|200000|100|50|key " down
Saccade|1|20000|||
Fixation|2|300000|750|400|""",
    "Pro Lab on the media": """Eye movement type|Eye movement type index|Gaze event duration|\
Fixation point X (MCSnorm)|Fixation point Y (MCSnorm)
Fixation|1|200|0,1|0,1
Fixation|2|300|0,75|0,8""",
    "Studio 2": """Subject: P1
Coordinate unit: Pixels

FixationIndex|Timestamp|FixationDuration|MappedFixationPointX|MappedFixationPointY|
1|0|200|100|50|
2|250|300|750|400""",
    "Studio 3": """FixationIndex|GazeEventDuration|FixationPointX (MCSpx)|FixationPointY (MCSpx)
1|200|100|50
1|200|100|50
|30||
2|300|750|400""",
    "SMI events": """[BeGaze]
Event Type|Trial|Number|Start|End|Duration|Location X|Location Y
Event Type|Trial|Number|Start|End|Duration|Start Loc.X|Start Loc.Y|End Loc.X|End Loc.Y
Fixation L|1|1|10|200010|200000|100.00|50.00
Fixation R|1|1|10|200010|200000|111.00|55.00
Saccade L|1|1|200010|220000|19990|100.00|50.00|750.00|400.00
Fixation L|1|2|220000|520000|300000|750.00|400.00""",
    "SMI statistics": """Category|Index|Event Duration [ms]|Fixation Position X [px]|\
Fixation Position Y [px]
Fixation|1|200|100|50
Saccade|1|20|-|-
Fixation|2|300|750|400""",
    "Gazepoint samples": """FPOGX,FPOGY,FPOGD,FPOGID,FPOGV
0.11,0.12,0.1,1,1
0.1,0.1,0.2,1,1
0.3,0.3,0.2,1,0
0.75,0.8,0.3,2,1""",
    "Pupil Core": "id,duration,norm_pos_x,norm_pos_y\n1,200,0.1,0.9\n2,300,0.75,0.2",
    "Pupil Core on a surface": """world_index,fixation_id,duration,norm_pos_x,norm_pos_y
1,1,200,0.1,0.9
2,1,200,0.1,0.9
3,2,300,0.75,0.2""",
    "Pupil Cloud": """fixation id,duration [ms],fixation x [normalized],fixation y [normalized]
1,200,0.1,0.1
2,300,0.75,0.8""",
    "Pupil Cloud, px": "duration [ms],fixation x [px],fixation y [px]\n200,100,50\n300,750,400",
    "COCO": '[{"name": "a.jpg", "subject": 1, "X": [100, 750], "Y": [50, 400], "T": [200, 300]}]',
    "any table": "X;Y;Duration (s)\n100;50;0,2\n750;400;0,3",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read_text(text, display=None, **options):
        path = tmp_path_factory.getbasetemp() / "p1.txt"
        path.write_text(text.replace("|", "\t"), "utf-8")
        return read_exports(path, display=Display(**display or {}), **options)

    return read_text


@pytest.mark.parametrize("name", EXPORTS)
def test_each_formats_origin_and_units(read, name):
    table = read(EXPORTS[name], {"screen_px": (1000, 500)})
    assert [row[2:6] for row in table.rows()] == [(0, 100, 50, 200), (1, 750, 400, 300)]


@pytest.mark.parametrize(
    ("file", "eye", "count", "scanpaths"),
    [
        ("eyelink-mono.asc", "right", 12, 4),
        ("eyelink-bino.asc", "left", 10, 4),
        ("eyelink-bino.asc", "right", 9, 4),
        ("eyelink-dataviewer.xls", "left", 1200, 85),
        ("tobii-prolab.tsv", "left", 45, 1),
        ("tobii-studio.tsv", "left", 1482, 1),
        ("smi-begaze.txt", "left", 352, 1),
        ("smi-begaze.txt", "right", 352, 1),
        ("gazepoint.csv", "left", 48, 1),
        ("pupil-core.csv", "left", 100, 1),
        ("pupil-cloud.csv", "left", 41, 3),
        ("coco-search18.json", "left", 789, 200),
    ],
)
def test_real_exports(data, run, tmp_path, file, eye, count, scanpaths):
    options = "--screen-px", "1920x1080", "--eye", eye, "--out", tmp_path / "out.csv"
    assert run("convert", data / "trackers" / file, *options).status == 0
    table = read_fixations(tmp_path / "out.csv")
    assert (len(table), table.n_unique(["image", "subject", "trial"])) == (count, scanpaths)
    assert 80 < table["duration_ms"].median() < 500


def test_the_command_says_which_eye_it_took_and_counts_faults(run, tmp_path):
    (tmp_path / "p1.asc").write_text(ASC)
    outcome = run("convert", tmp_path / "p1.asc", "--out", tmp_path / "out.csv")
    assert read_fixations(tmp_path / "out.csv").rows() == [
        ("(no image)", "p1", 0, -20.5, 30, 100, "9", 4),
        ("my cat.png", "p1", 0, 100, 50, 200, "7", -2),
        ("my cat.png", "p1", 1, None, None, 100, "7", 294),
    ]
    for words in "took the left", "of the right eye", "no position (1)", "off the image (1)":
        assert words in outcome.err
    assert "trials with no usable fixation (2)" in outcome.err
    assert json.loads((tmp_path / "out.csv.json").read_text())["eye"] == "left"


@pytest.mark.parametrize("name", ["Pro Lab on the media", "Studio 2", "Studio 3"])
@pytest.mark.parametrize("shown", [{}, {"screen_px": (1920, 1080)}, {"image_rect": (9, 9, 50, 25)}])
def test_positions_on_the_media_are_not_placed_again(read, name, shown):
    table = read(EXPORTS[name], {"image_px": (1000, 500), **shown})
    assert table.select("x", "y").rows() == [(100, 50), (750, 400)]


def test_a_trial_variable_names_the_image(read):
    table = read(ASC, columns={"image": "picture"}, eye="right", subject="007")
    assert [row[:4] for row in table.rows()] == [
        ("first one", "007", 0, 101),
        ("third", "007", 0, -20.5),
    ]


def test_trials_without_a_column_begin_where_time_steps_back(read):
    table = read("CURRENT_FIX_START|CURRENT_FIX_X|CURRENT_FIX_Y\n5|11|9\n300|12|9\n8|13|9")
    assert table.select("image", "index").rows() == [("trial 1", 0), ("trial 1", 1), ("trial 2", 0)]


def test_a_second_viewing_is_a_scanpath_of_its_own(read):
    header = "Eye movement type|Eye movement type index|Fixation point X|Fixation point Y|"
    shown = [(1, "a"), (1, "b"), (2, "b"), (3, "a")]  # the first fixation spans two images
    rows = "".join(f"\nFixation|{number}|{number}0|9|{image}" for number, image in shown)
    table = read(header + "Presented Stimulus name" + rows)
    assert table.select("image", "subject", "trial", "x").rows() == [
        ("a", "p1", "1", 10),
        ("a", "p1", "3", 30),
        ("b", "p1", "2", 20),
    ]


def test_smi_messages_name_the_images(read):
    messages = "\nUserEvent|1|1|5|# Message: a.jpg\nUserEvent|1|2|210000|# Message: b.jpg"
    assert read(EXPORTS["SMI events"] + messages)["image"].to_list() == ["a.jpg", "b.jpg"]


def test_files_with_one_name_are_different_subjects(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "f.csv").write_text("x,y\n5,6")
    table = read_exports([tmp_path / "a/f.csv", tmp_path / "b/f.csv", tmp_path / "a/f.csv"])
    assert table["subject"].to_list() == ["a/f.csv", "b/f.csv"]


def test_a_table_of_ones_own(read):
    options = {"columns": {"x": "gx", "y": "gy", "duration": "t"}, "duration_unit": "s"}
    table = read(
        "gx,gy,t\n0.5,0.25,0.2", {"screen_px": (80, 40)}, fractions=True, image="a", **options
    )
    assert table.rows() == [("a", "p1", 0, 40, 10, 200)]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        ({"image_px": (200, 200)}, (200, 150)),
        ({"image_px": (200, 200), "placement": "fit"}, (140, 120)),
        ({"image_px": (200, 200), "placement": "stretch"}, (120, 120)),
        ({"image_rect": (500, 100, 400, 400)}, (100, 200)),
        ({"image_rect": (500, 100, 400, 400), "image_px": (200, 200)}, (50, 100)),
    ],
)
def test_the_screen_maps_to_the_image_but_the_placeholder_stays(read, display, expected):
    table = read("x,y\n600,300\n0,0", {"screen_px": (1000, 500), **display})
    assert table.select("x", "y").rows() == [expected, (0, 0)]


def test_each_image_is_placed_by_its_own_size(read, tmp_path):
    Image.new("L", (900, 480)).save(tmp_path / "My Cat.jpg")
    with pytest.warns(InputWarning, match="stay in screen pixels"):
        table = read(ASC, {"images": tmp_path})
    assert table.select("x", "y").rows()[:2] == [(-20.5, 30), (50, 40)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (EXPORTS["Pupil Core"], [], "--screen-px 1920x1080"),
        ("x,y\n5,6", ["--image-px", "8x6"], "--screen-px"),
        ("x,y\n5,6", ["--screen-px", "0x6"], "screen_px"),
        ("x,y\n5,6", ["--image-rect", "1,2"], "--image-rect"),
        ("x,y\n5,6", ["--placement", "fit"], "--image-px"),
        ("x,y\n5,6", ["--eye", "both"], "left, right"),
        ("x,y\n5,6", ["--column", "image=Target"], "no column named Target"),
        ("x,y\n5,6", ["--column", "colour=x"], "unknown column role"),
        ("x,y", [], "no fixations"),
        ("a,b\n5,6", [], "--column x="),
        ("norm_pos_x,norm_pos_y\n0.5,0.5", [], "looks like Pupil Core"),
        (ASC, ["--column", "image=file"], "choose from picture"),
        (ASC + "EFIX L 900 950 52 10", [], "incomplete fixation"),
        (ASC + "EVENTS HREF LEFT", [], "no screen positions"),
        ("** CONVERTED FROM p.edf", [], "no fixations"),
        (EXPORTS["COCO"][:-5], [], "not a complete JSON list"),
    ],
)
def test_mistakes_are_explained_and_nothing_is_written(run, tmp_path, text, options, message):
    (tmp_path / "in.txt").write_text(text)
    outcome = run("convert", tmp_path / "in.txt", "--out", tmp_path / "out.csv", *options)
    assert outcome.status == 1 and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_an_export_is_never_overwritten(run, tmp_path):
    (tmp_path / "in.csv").write_text("x,y\n5,6")
    assert "is an input" in run("convert", tmp_path / "in.csv", "--out", tmp_path / "in.csv").err
    assert (tmp_path / "in.csv").read_text() == "x,y\n5,6"


@given(
    st.sampled_from([ASC, *EXPORTS.values()]),
    st.integers(0, 400),
    st.text('01.,|"\n-e', max_size=3),
    st.integers(0, 40),
)
def test_a_damaged_export_is_read_or_refused_cleanly(read, text, at, noise, cut):
    at %= len(text)
    with warnings.catch_warnings(action="ignore", category=InputWarning), suppress(InputError):
        table = read(text[:at] + noise + text[at + cut :], {"screen_px": (1000, 500)})
        assert not table.select(pl.col("^(image|subject|trial|index)$")).is_duplicated().any()
        assert table["index"].min() == 0
