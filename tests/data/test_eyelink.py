"""What an ASC file says about where and when its images were shown, and about its trials."""

import pytest
from PIL import Image

from saccadia import InputError
from saccadia.analysis.regions import Region
from saccadia.analysis.trials import measure_regions
from saccadia.data import Display, read_exports

HEAD = "** CONVERTED FROM p.edf\nMSG 1 DISPLAY_COORDS 0 0 999 499\n"


def fix(onset, x, y, duration=100):
    return f"EFIX L {onset} {onset + duration - 1} {duration} {x} {y} 900"


def trial(*lines, at=1000, after=()):
    start = f"MSG {at} TRIALID {at // 1000}", f"START {at} LEFT EVENTS"
    return "\n".join([*start, *lines, f"END {at + 900} EVENTS", *after, ""])


@pytest.fixture
def read(tmp_path):
    for name in "a.png", "b.png", "in/c.png", "out/c.png":
        (tmp_path / "images" / name).parent.mkdir(exist_ok=True, parents=True)
        Image.new("L", (200, 100)).save(tmp_path / "images" / name)

    def read_text(text, *columns, placed=False, codec="utf-8", **options):
        (tmp_path / "p.asc").write_text(HEAD + text, codec)
        display = Display(images=tmp_path / "images") if placed is True else placed or None
        table = read_exports(tmp_path / "p.asc", display=display, **options)
        return table.select(columns).rows() if columns else table

    return read_text


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("CENTER pics\\a.png 300 200", (150, 75)),
        ("CENTER a.png 300 200 400 200", (125, 62.5)),
        ("TOP_LEFT a.png 300 200", (50, 25)),
        ("TOP_LEFT ../a.png 300.0 200.0 100 50", (100, 50)),
        ("FILL a.png", (70, 45)),
        ("CENTER a.png", (-50, 25)),
    ],
)
def test_an_image_is_where_its_message_puts_it(read, message, expected):
    text = trial(f"MSG 1010 !V IMGLOAD {message}", fix(1100, 350, 225))
    assert read(text, "image", "x", "y", "onset_ms", placed=True) == [("a.png", *expected, 90)]


def test_a_placement_that_is_given_overrules_the_file(read):
    text = trial("MSG 1010 !V IMGLOAD FILL a.png", fix(1100, 450, 225))
    centred = Display(image_px=(200, 100), placement="centre")
    assert read(text, "x", "y", placed=centred) == [(50, 25)]


def test_of_several_images_at_once_each_gets_the_fixations_on_it(read, tmp_path):
    text = trial(
        "MSG 1010 !V IMGLOAD TOP_LEFT a.png 100 100",
        "MSG 1011 !V IMGLOAD TOP_LEFT b.png 600 100",
        *(fix(1100 + 200 * n, x, 150) for n, x in enumerate([150, 650, 160, 550])),
    )
    assert read(text, "image", "trial", "x", "onset_ms", placed=True) == [
        ("a.png", "1", 50, 90),
        ("a.png", "1", 60, 490),
        ("b.png", "1", 50, 289),
        ("b.png", "1", -50, 689),
    ]
    whole = [Region.box("All", 0, 0, 200, 100)]
    assert measure_regions(read(text, placed=True), whole).trials["revisits"].to_list() == [1, 0]


def test_only_the_time_that_an_image_was_shown_counts(read):
    text = trial(
        fix(1010, 11, 9),
        "MSG 1250 50 !V IMGLOAD FILL a.png",
        fix(1150, 12, 9),
        "MSG 1400 !V IMGLOAD FILL b.png",
        fix(1350, 13, 9),
        fix(1500, 14, 9),
        "MSG 1650 !V CLEAR 0 0 0",
        fix(1700, 15, 9),
        after=["MSG 1950 TRIAL_RESULT 0", "START 2000 LEFT EVENTS", fix(2010, 16, 9)],
    )
    assert read(text, "image", "x", "onset_ms") == [
        ("a.png", 12, -50),
        ("a.png", 13, 150),
        ("b.png", 14, 100),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "".join(
            trial(fix(at + 30, x, 9), at=at, after=[f"MSG {at + 950} {named.format(name)}"])
            for at, x, name in [(1000, 11, "a.png"), (2000, 12, "b.png")]
        )
        for named in (
            "!V IMGLOAD FILL {}",
            "!V TRIAL_VAR file {}",
            "var picture {}",
            "stimulus: {}",
        )
    ]
    + [
        f"""MSG 900 {named} a.png\nSTART 1000 LEFT EVENTS\n{fix(1030, 11, 9)}\nEND 1500
MSG 1900 {named} b.png\nSTART 2000 LEFT EVENTS\n{fix(2030, 12, 9)}\nEND 2500"""
        for named in ("!V IMGLOAD FILL", "var picture")
    ]
    + [
        f"""MSG 9 TRIAL_VAR_LABELS task file\nSTART 1000 LEFT EVENTS\nMSG 1005 TRIALID 1
{fix(1030, 11, 9)}\nEND 1500\nMSG 1501 !V TRIAL_VAR_DATA find a.png\nSTART 2000 LEFT EVENTS
MSG 2040 TRIALID 2\n{fix(2030, 12, 9)}\nEND 2500\nMSG 2501 !V TRIAL_VAR_DATA free b.png"""
    ],
)
def test_images_named_before_or_after_the_recording(read, text):
    assert read(text, "image", "x", "onset_ms") == [("a.png", 11, 30), ("b.png", 12, 30)]


def test_namesakes_in_two_folders_stay_apart(read):
    text = "".join(
        trial(f"MSG {at} !V IMGLOAD FILL C:\\exp\\{name}", fix(at + 9, 5, 9), at=at)
        for at, name in [(1000, "in\\c.png"), (2000, "out\\c.png"), (3000, "in\\a.png")]
    )
    assert read(text, "image") == [("a.png",), ("in/c.png",), ("out/c.png",)]


def test_variables_are_kept_and_a_message_starts_the_window(read):
    text = "".join(
        trial(
            *(fix(at + 10, 11, 9, 300), f"MSG {at + 190} -10 Target on", fix(at + 400, 12, 9, 300)),
            f"MSG {at + 600} Key",
            at=at,
            after=[f"MSG {at + 950} !V TRIAL_VAR {each}" for each in ("trial 07", f"rt {at}")],
        )
        for at in (1000, 2000)
    )
    assert read(text, "study_trial", "rt", "Key", keep=["all", "Key"])[::2] == [
        ("07", 1000, 600),
        ("07", 2000, 600),
    ]
    windowed = read(text, "x", "onset_ms", "duration_ms", "Key", start="Target", end="Key")
    assert windowed == [(11, 0, 110, 400), (12, 200, 200, 400)] * 2
    with pytest.raises(InputError, match="variables are trial, rt, and its messages Target, Key"):
        read(text, keep="Cue")


def test_two_variables_that_name_images_need_a_choice(read):
    text = trial(fix(1030, 11, 9), "MSG 1200 var cue a.png", "MSG 1201 var probe b.png")
    with pytest.raises(InputError, match="names images in cue, probe"):
        read(text)
    assert read(text, "image", columns={"image": "probe"}) == [("b.png",)]


def test_another_script_matters_only_in_the_names_that_are_used(read):
    text = "** C:\\実験\\試行.edf\n" + trial(fix(1030, 11, 9), "MSG 1200 var name 鷺の写真")
    assert read(text, "x", codec="shift_jis") == [(11,)]
    with pytest.raises(InputError, match="`encoding="):
        read(text, codec="shift_jis", keep="name")
    assert read(text, "name", codec="shift_jis", keep="name", encoding="cp932") == [("鷺の写真",)]
