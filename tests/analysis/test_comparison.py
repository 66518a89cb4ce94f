import json

import numpy as np
import polars as pl
import pytest
from PIL import Image
from toy_models import Ink, UntimedInk, page

import saccadia as sc
from saccadia.analysis.accuracy import FIGURES, measured_accuracy
from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import Region, grid_regions
from saccadia.data import to_table

LEFT, RIGHT = (20, 20, 60, 60), (240, 120, 60, 60)
PAGES = {"a.png": page(330, 200, LEFT, RIGHT), "b.png": page(330, 200, LEFT)}
REGIONS = [Region.box("Logo", *LEFT), Region.box("Buy", *RIGHT)]
ONE_PAGE = {"a.png": PAGES["a.png"]}


def value(table, column="value", **where):
    return table.filter(**where)[column].item()


def people(durations=(200,) * 12, image="a.png"):
    """Two people who alternate between the boxes, and one who stays on the left."""
    both = sc.Scanpath([30, 250] * 6, [30, 130] * 6, durations)
    return to_table(
        {image: {"007": both, "s2": both, "s3": sc.Scanpath([30] * 12, [30] * 12, durations)}}
    )


def test_removing_a_rival_raises_a_regions_share():
    result = compare(PAGES, REGIONS, model=Ink(), viewers=60)
    logo = {"region": "Logo", "measure": "share"}
    assert value(result.measures(), image="a.png", **logo) == pytest.approx(0.5, abs=0.06)
    row = result.differences().filter(**logo).row(0, named=True)
    assert (row["image"], row["less_image"]) == ("b.png", "a.png")
    assert 0.4 < row["low"] < row["value"] < row["high"] < 0.6


def test_images_in_memory_are_numbered():
    pixels = PAGES["a.png"]
    for images, count in (pixels, 1), ([pixels / 255, Image.fromarray(pixels)], 2):
        versions = compare(images, model=Ink(), viewers=1).versions
        assert [version.name for version in versions] == ["image 1", "image 2"][:count]


def test_a_version_does_not_differ_from_itself():
    twins = dict.fromkeys(["a", "b"], PAGES["a.png"])
    differences = compare(twins, REGIONS, model=Ink(), viewers=9).differences()
    assert len(differences) == 10 and (differences["value"] == 0).all()


def test_shares_of_a_grid_add_up_and_overlaps_each_count():
    regions = [*grid_regions((330, 200), 3, 2), Region.box("All", 0, 0, 330, 200)]
    shares = compare(ONE_PAGE, regions, model=Ink(), viewers=5).measures().filter(measure="share")
    assert shares["value"].sum() == pytest.approx(2)


def test_the_start_is_not_a_look():
    centre = [Region.box("Centre", 160, 95, 10, 10)]
    measures = compare(ONE_PAGE, centre, model=Ink(), viewers=5).measures()
    assert value(measures, measure="seen") == 0
    assert value(measures, measure="first_look") is None


def test_people_alone():
    measures = compare(ONE_PAGE, REGIONS, people=people(image="stimuli/A.jpg")).measures()
    assert measures["source"].unique().to_list() == ["people"]
    assert value(measures, region="Buy", measure="share") == pytest.approx(1 / 3)
    assert value(measures, region="Buy", measure="first_look") == 260
    assert value(measures, region="Logo", measure="revisits") == pytest.approx(10 / 3)


def test_a_model_beside_people_looks_as_long_as_they_did_on_their_clock():
    result = compare(ONE_PAGE, REGIONS, model=Ink(), people=people(), viewers=40)
    model, recorded = (panel.looks for panel in result.panels)
    assert result.seconds == 3.1
    assert model.onset[0] == recorded.onset[0] == 0
    assert model.per_viewer(model.length).mean() == pytest.approx(12 * 200, rel=0.15)
    assert result.differences().select("source", "less_source").unique().rows() == [
        ("ink", "people")
    ]


def test_seconds_cut_recordings_short():
    measures = compare(ONE_PAGE, REGIONS, people=people(), seconds=0.2).measures()
    assert value(measures, region="Logo", measure="share") == 1


@pytest.mark.parametrize(
    "viewers",
    [
        {"model": UntimedInk()},
        {"people": people(None)},
        {"model": UntimedInk(), "people": people()},
        {"model": Ink(), "people": people([200] * 6 + [np.nan] * 6)},
    ],
)
def test_no_milliseconds_are_made_up(viewers):
    result = compare(ONE_PAGE, REGIONS, viewers=4, **viewers)
    assert set(result.measures()["unit"]) == {"fraction", "fixations", "count"}
    assert result.within == 9
    assert {panel.looks.onset.max() for panel in result.panels} == {
        12 if "people" in viewers else 15
    }


def test_a_rare_unknown_duration_is_filled_in_and_admitted():
    result = compare(ONE_PAGE, people=people([200] * 11 + [0]))
    assert result.timed and (result.panels[0].looks.length == 200).all()
    assert "median duration stands in" in result.people.faults


def test_a_data_set_brings_its_geometry(data):
    result = compare(data / "fiwi/stimuli/github.webp", people=data / "fiwi")
    assert result.versions[0].layout.ppd == 26
    assert len(result.panels[0].looks.viewers) == 11


@pytest.mark.parametrize(
    ("images", "regions", "message"),
    [
        (ONE_PAGE, [Region.box("Fractions", 0.1, 0.2, 0.5, 0.5)], "own 330×200 pixels"),
        (ONE_PAGE, [Region.box("Beyond", 400, 20, 50, 50)], "next to none"),
        ({"a": page(100, 150), "b": page(100, 200)}, [], "different scales"),
    ],
)
def test_doubts(images, regions, message):
    with pytest.warns(sc.InputWarning, match=message):
        compare(images, regions, model=Ink(), viewers=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"people": people(image="c.png")}, r"nothing for a\.png; its images are c\.png"),
        ({"people": people().with_columns(pl.col("x") + 500)}, "no recorded fixation lies on"),
        ({"seconds": 0.01}, "no viewer made a fixation"),
        ({"seconds": 900, "viewers": 1000}, "use fewer viewers"),
        ({"within_s": 0}, "within_s"),
        ({"viewers": 0}, "viewers"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sc.InputError, match=message):
        compare(ONE_PAGE, model=Ink(), **options)


def test_accuracy_is_claimed_only_for_models_as_shipped():
    for name in json.loads(FIGURES.read_bytes())[0]["models"].keys() - {"deep"}:  # needs PyTorch
        studies = measured_accuracy(sc.load_model(name))
        assert [study["source"] for study in studies] == ["FiWI", "OSIE"]
    assert measured_accuracy(sc.load_model("center", spread_x=0.3)) == []
    assert measured_accuracy(type("Impostor", (Ink,), {"name": "center"})()) == []
