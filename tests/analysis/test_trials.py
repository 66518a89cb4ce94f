import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from toy_models import Ink, UntimedInk, page

from saccadia import InputError
from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import Region
from saccadia.analysis.trials import measure_regions
from saccadia.data import Display, load_dataset, read_fixations

LEFT, RIGHT = Region.box("Left", 0, 0, 100, 100), Region.box("Right", 200, 0, 100, 100)
TABLE = """image,subject,trial,task,cue,x,y,onset_ms,duration_ms
a.png,s1,1,find,450,150,150,0,200
a.png,s1,1,find,450,50,50,250,100
a.png,s1,1,find,450,60,50,400,300
a.png,s1,1,find,450,250,50,750,150
a.png,s1,1,find,450,-30,50,950,1000
a.png,s1,1,find,450,260,50,2000,100
a.png,s1,1,find,450,50,50,2150,150
a.png,s1,2,free,,250,50,100,400
a.png,s2,1,find,100,50,50,-50,250
a.png,s2,1,find,100,,,230,100
a.png,s2,1,find,100,50,60,400,100
a.png,s2,2,free,100,,,0,300
"""
MEASURES = "fixations", "dwell_ms", "first_look_ms", "first_fixation_ms", "first_visit_ms"
NOTHING = (0, 0, None, None, None, 0)


@pytest.fixture
def study(tmp_path):
    (tmp_path / "stimuli").mkdir()
    Image.fromarray(page(300, 200, (10, 10, 60, 60), (220, 10, 60, 60))).save(
        tmp_path / "stimuli/a.png"
    )
    (tmp_path / "fixations.csv").write_text(TABLE)
    (tmp_path / "info.json").write_text('{"ppd": 10, "includes_start": false}')
    return tmp_path


def values(measures):
    return measures.trials.select(*MEASURES, "revisits").rows()


def test_measures_worked_by_hand(study):
    measures = measure_regions(study, [LEFT, RIGHT])
    assert values(measures) == [
        (3, 550, 250, 100, 400, 1),
        (2, 250, 750, 150, 150, 1),  # a look off the image ends a visit
        NOTHING,
        (1, 400, 100, 400, 400, 0),
        (2, 300, 0, 200, 300, 0),  # cut at the image's onset; a lost position ends no visit
        NOTHING,
        *[(None,) * 6] * 2,  # nothing was tracked
    ]
    assert measures.trials.row(0)[:6] == ("a.png", "s1", "1", "find", 450, "Left")
    assert measures.trials["share"][:2].to_list() == [0.55, 0.25]


def test_a_start_takes_time_but_is_no_look(study):
    measures = measure_regions(study, [LEFT], includes_start=True, where="task=find")
    assert values(measures) == [(3, 550, 250, 100, 400, 1), (1, 100, 400, 100, 100, 0)]


def test_a_window_by_time_or_by_a_message(study):
    timed = measure_regions(study, [LEFT], start=300, end="0.5s", where={"trial": 1})
    assert values(timed) == [(2, 150, 300, 50, 150, 0), (1, 100, 400, 100, 100, 0)]
    cued = measure_regions(study, [LEFT], start="cue+50", end=1800)
    assert values(cued)[:3] == [
        (2, 300, 50, 200, 200, 1),
        (None,) * 6,  # it has no cue
        (2, 150, 50, 50, 150, 0),
    ]


def test_without_onsets_time_off_the_image_still_passes(study):
    table = read_fixations(study / "fixations.csv").drop("onset_ms").head(7)
    first_looks = measure_regions(table.filter(pl.col("index") != 3), [RIGHT]).trials
    assert first_looks["first_look_ms"].to_list() == [200 + 100 + 300 + 1000 + 4 * 60]


def test_bins_and_transitions_worked_by_hand(study):
    measures = measure_regions(study, [LEFT, RIGHT], where=["subject=s1", "trial=1"])
    bins = measures.bins(500).filter(region="Left")
    assert bins.select("bin_ms", "dwell_ms", "proportion").rows() == [
        *[(0, 200, 0.4), (500, 200, 0.4), (1000, 0, 0), (1500, 0, 0)],
        (2000, 150, 0.5),  # the trial ends at 2300
    ]
    assert measures.transitions().select("from", "to", "transitions").rows() == [
        ("Left", "Right", 1),
        ("Right", "Left", 1),
        ("Right", "(elsewhere)", 1),
        ("(elsewhere)", "Left", 1),
        ("(elsewhere)", "Right", 1),
    ]


def test_a_move_into_a_nested_region_is_a_transition(study):
    eye = Region("Eye", [(55, 40), (70, 40), (60, 70)])
    moves = measure_regions(study, [LEFT, eye], where="subject=s1", end=700).transitions()
    assert moves.select("from", "to").rows() == [("Left", "Eye"), ("(elsewhere)", "Left")]


def crowd(rng, people=5):
    rows = [
        (
            "a.png",
            f"s{person}",
            index,
            *rng.uniform((-40, 1, 50), (300, 130, 400)),
            trial,
            trial % 2,
        )
        for person in range(people)
        for trial in range(4)
        for index in range(8)
    ]
    names = ["image", "subject", "index", "x", "y", "duration_ms", "trial", "task"]
    return pl.DataFrame(rows, names, orient="row")


@given(st.integers(0, 99), st.floats(20, 900))
def test_bins_add_up_to_the_dwell(seed, bin_ms):
    measures = measure_regions(crowd(np.random.default_rng(seed), 1), [LEFT, RIGHT])
    sums = (
        measures.bins(bin_ms)
        .group_by("trial", "region", maintain_order=True)
        .agg(pl.sum("dwell_ms"))
    )
    assert sums["dwell_ms"].to_numpy() == pytest.approx(measures.trials["dwell_ms"], abs=0.1)


def test_the_report_has_the_same_means_and_paired_differences(study):
    table = crowd(np.random.default_rng(0))
    ours = measure_regions(table.to_pandas(), [LEFT], images=study / "stimuli")
    dataset = load_dataset(table, images=study / "stimuli")
    report = compare(study / "stimuli/a.png", [LEFT], people=dataset, by="task", ppd=10)
    for measure in "share", "dwell_ms", "first_look_ms", "revisits":
        theirs = report.measures().filter(measure=measure.removesuffix("_ms"))
        groups = ours.groups("task").filter(measure=measure)
        assert groups["mean"].to_list() == pytest.approx(theirs["value"].to_list(), abs=1e-3)
        assert groups["people"].to_list() == theirs["viewers"].to_list() == [5, 5]
    gap = ours.differences("task").filter(measure="dwell_ms").row(0, named=True)
    other = report.differences().filter(measure="dwell").row(0, named=True)
    assert (gap["people"], gap["paired"], other["viewers"]) == (5, 5, 5)
    assert (other["source"], other["less_source"]) == ("task=1", "task=0")
    assert (gap["low"], gap["high"]) == pytest.approx((-other["high"], -other["low"]), abs=0.01)


def test_the_report_uses_recorded_time_and_takes_only_the_chosen_trials(study):
    report = compare(study / "stimuli/a.png", [RIGHT], people=study, where="task=find")
    assert report.panels[0].looks.onset.tolist() == [0, 250, 400, 750, 2000, 2150, 0, 400]
    assert report.measures().filter(measure="first_look")["value"].item() == 750


def test_simulated_viewers_are_the_reports(study):
    options = {"model": Ink(), "viewers": 6, "seconds": 2, "seed": 3}
    measures = measure_regions(study, [LEFT], **options)
    assert measures.trials["source"].to_list() == ["people"] * 4 + ["ink"] * 6
    report = compare(study / "stimuli/a.png", [LEFT], people=study, **options).measures()
    for measure in "dwell_ms", "first_look_ms":
        theirs = report.filter(source="ink", measure=measure.removesuffix("_ms"))["value"].item()
        assert measures.trials.filter(source="ink")[measure].mean() == pytest.approx(theirs)
    untimed = measure_regions(study, [LEFT], model=UntimedInk(), viewers=2).trials[-2:]
    assert untimed["dwell_ms"].to_list() == [None, None] and untimed["fixations"].sum() > 0


@pytest.mark.parametrize("kind", ["numbers", "colours", "half size", "smoothed", "folder"])
def test_label_images(study, kind):
    large = Image.new("L" if kind == "numbers" else "RGB", (1200, 800))
    inks = (1, 2) if kind == "numbers" else ("#ff0000", "#00ff00")
    for left, ink in zip((0, 800), inks, strict=True):
        (ImageDraw.Draw(large).ellipse if kind == "smoothed" else ImageDraw.Draw(large).rectangle)(
            (left, 0, left + 399, 399), ink
        )
    size = (150, 100) if kind == "half size" else (300, 200)
    (folder := study / "labels").mkdir()
    resampling = Image.Resampling.BOX if kind == "smoothed" else Image.Resampling.NEAREST
    large.resize(size, resampling).save(folder / "a.png")
    (folder / "labels.json").write_text(json.dumps({inks[0]: "Left", inks[1]: "Right"}))
    found = measure_regions(study, folder if kind == "folder" else folder / "a.png").trials
    expected = measure_regions(study, [LEFT, RIGHT]).trials
    assert found.sort("region", maintain_order=True).equals(
        expected.sort("region", maintain_order=True)
    )


@pytest.mark.parametrize(
    ("palette", "names"),
    [
        (["black", "red", "lime"], ["1", "2"]),  # as annotation tools number their classes
        (["red", "lime", "black"], ["#ff0000", "#00ff00"]),  # as an optimiser may order colours
        (["red", "clear", "lime"], ["#ff0000", "#00ff00"]),
    ],
)
def test_the_blank_of_a_palette_is_no_region(study, palette, names):
    colours = {"red": (255, 0, 0), "lime": (0, 255, 0), "black": (0, 0, 0), "clear": (9, 9, 9)}
    blank = palette.index("clear" if "clear" in palette else "black")
    picture = Image.new("P", (300, 200), blank)
    picture.putpalette([part for name in palette for part in colours[name]])
    for name, left in ("red", 0), ("lime", 200):
        picture.paste(palette.index(name), (left, 0, left + 100, 100))
    picture.save(study / "labels.png", **{"transparency": blank} if "clear" in palette else {})
    found = measure_regions(study, study / "labels.png").trials
    expected = measure_regions(study, [LEFT, RIGHT]).trials
    assert set(found["region"]) == set(names)
    for name, region in zip(names, ("Left", "Right"), strict=True):
        assert found.filter(region=name)["dwell_ms"].equals(
            expected.filter(region=region)["dwell_ms"]
        )


def test_interest_areas_are_placed_on_the_image(study):
    (study / "set.ias").write_text(
        "# made for an 800×600 screen\n0\tRECTANGLE\t1\t250\t200\t350\t300\tLeft\n"
        "ELLIPSE 2 450 200 550 300 Right\nFREEHAND 3 250,200 350,200 300,300\n",
        "utf-8",
    )
    found = measure_regions(study, study / "set.ias", display=Display(screen_px=(800, 600))).trials
    assert found.filter(pl.col("region") != "3").equals(
        measure_regions(study, [LEFT, RIGHT]).trials
    )
    assert found.filter(region="3")["fixations"][0] == 3
    with pytest.raises(InputError, match="`screen_px`"):
        measure_regions(study, study / "set.ias")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "task=fnd"}, "its values are find, free"),
        ({"where": "colour=red"}, "choose from image, subject, trial, task, cue"),
        ({"where": "task<3"}, "needs numbers"),
        ({"where": ["task=free", "cue>200"]}, "no trial meets"),
        ({"start": "target"}, "`keep='target'`"),
        ({"start": 500, "end": 200}, "must come after"),
        ({"split": "test"}, "unknown split"),
        ({"start": "cue", "model": Ink()}, "no messages"),
    ],
)
def test_mistakes_are_explained(study, options, message):
    with pytest.raises(InputError, match=message):
        measure_regions(study, [LEFT], **options)


def test_the_command(study, run):
    (study / "r.json").write_text('[{"name": "=Left", "x": 0, "y": 0, "width": 100, "height": 99}]')
    options = "--by", "task", "--bins", 250, "--transitions", "--out", study / "out/t.csv"
    for _ in range(2):
        outcome = run("regions", study, "--regions", study / "r.json", *options)
        assert outcome.status == 0 and "find − free" in outcome.out
    assert sorted(path.name for path in (study / "out").glob("t*")) == [
        *("t-bins.csv", "t-bins.png", "t-differences.csv", "t-groups.csv", "t-transitions.csv"),
        *("t.csv", "t.csv.json"),
    ]
    assert pl.read_csv(study / "out/t.csv").select("region", "dwell_ms").row(0) == ("'=Left", 550)
    refused = run("regions", study, "--regions", study / "r.json", "--out", study / "fixations.csv")
    assert refused.status == 1 and (study / "fixations.csv").read_text() == TABLE
