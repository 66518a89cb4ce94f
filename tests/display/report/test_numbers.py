"""The page's numbers and sentences, against Python's."""

import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from report_page import (
    FOOTER,
    LEFT,
    LOGO,
    MARKUP,
    PAGES,
    RIGHT,
    drag,
    long_page,
    retype,
    saved,
    spot,
    two_pages,
)
from toy_models import Ink, UntimedInk, page

import saccadia as sc
from saccadia.analysis.comparison import compare, findings
from saccadia.analysis.regions import Region, read_regions
from saccadia.data import csv_text, to_table


def saved_regions(tab):
    return read_regions(saved(tab, "#save-regions"), list(PAGES))


def assert_numbers_equal(tab, comparison):
    tables = {"#save-measures": comparison.measures()}
    if comparison.pairs:
        tables["#save-differences"] = comparison.differences()
    for button, table in tables.items():
        ours, theirs = saved(tab, button), csv_text(table).encode()
        assert_frame_equal(
            *(pl.read_csv(csv, schema=table.schema) for csv in (ours, theirs)),
            rel_tol=1e-9,
            abs_tol=1e-9,
        )
    sentences = tab.locator(".findings li").all_text_contents()
    assert sorted(each.replace("−", "-") for each in sentences) == sorted(findings(comparison))


def corners(region):
    return pytest.approx(np.ravel(region.points), abs=3)


@pytest.mark.parametrize("model", [Ink(), UntimedInk()])
def test_the_pages_numbers_equal_pythons(show, model):
    rng = np.random.default_rng(0)
    crowd = {
        image: {
            str(n): sc.Scanpath(*rng.integers((1, 1, 80), (660, 400, 500), (9, 3)).T)
            for n in range(count)
        }
        for image, count in [("a.png", 7), ("b.png", 1)]
    }
    shapes = [Region(f"Shape {n}", rng.uniform(0, 500, (3 + n, 2))) for n in range(5)]
    regions = {"a.png": [*LOGO, *shapes, Region.box("Unseen", 0, 0, 3, 3)], "b.png": shapes + LOGO}
    options = {"model": model, "people": to_table(crowd), "viewers": 25}
    tab = show(compare(PAGES, regions, **options))
    assert_numbers_equal(tab, compare(PAGES, regions, **options))
    retype(tab, "#within", "1" if model.has_durations else "3")
    assert_numbers_equal(tab, compare(PAGES, regions, within_s=1, **options))


def test_groups_repeated_trials_and_looks_away_are_counted_as_in_python(show):
    rng = np.random.default_rng(1)
    rows = [
        (image, f"s{person}", index, *rng.integers((-60, 1, 80), (660, 400, 500)), str(trial), task)
        for image in PAGES
        for task, people in [("find", range(6)), ("free", range(2, 9))]
        for person in people
        for trial in range(10 * (task == "free"), 10 * (task == "free") + 2)
        for index in range(8)
    ]
    names = ["image", "subject", "index", "x", "y", "duration_ms", "trial", "task"]
    regions = [*LOGO, Region.box("Edge", 0, 0, 300, 400)]
    comparison = compare(PAGES, regions, people=pl.DataFrame(rows, names, orient="row"), by="task")
    tab = show(comparison)
    assert_numbers_equal(tab, comparison)
    assert "6 people, task=find" in tab.inner_text("figure >> nth=0")


def test_drawing_moving_and_saving_regions(show, tmp_path):
    options = {"model": Ink(), "viewers": 20}
    tab = show(compare(PAGES, **options))
    assert tab.is_visible("#no-regions")
    drag(tab, 0, (620, 380), (460, 220))
    tab.keyboard.type("Buy now")
    assert "Buy now gets less attention in B than in A" in tab.inner_text("#findings")
    assert tab.inner_text(".label b >> nth=1") == "0.0%"

    drag(tab, 1, (540, 300), (100, 120))
    assert float(tab.inner_text(".label b >> nth=1").rstrip("%")) > 99
    drag(tab, 1, (180, 200), (100, 200))
    tab.click("#outline")
    for corner in (20, 40), (300, 40), (20, 300), (20, 40):
        tab.mouse.click(*spot(tab, 0, *corner))

    regions = saved_regions(tab)
    assert [region.name for region in regions["b.png"]] == ["Buy now", "Region 2"]
    assert corners(regions["a.png"][0]) == np.ravel(Region.box("a", 460, 220, 160, 160).points)
    assert corners(regions["b.png"][0]) == np.ravel(Region.box("b", 20, 40, 80, 160).points)
    assert corners(regions["b.png"][1]) == [20, 40, 300, 40, 20, 300]
    expected = compare(PAGES, regions, **options)
    assert_numbers_equal(tab, expected)
    share = expected.measures()["value"][0]
    assert tab.inner_text("[data-measure=share] b >> nth=0") == f"{share:.1%}"

    tab.goto(shutil.copy(saved(tab, "#save-page"), tmp_path / "copy.html").as_uri())
    assert tab.locator("figure").count() == 2
    assert_numbers_equal(tab, expected)


def test_names_stay_text(show):
    images = {MARKUP: PAGES["a.png"], "b.png": PAGES["b.png"]}
    comparison = compare(images, [Region.box(MARKUP, *LEFT)], model=Ink(), viewers=3)
    tab = show(comparison)
    tab.check("[value=order]")
    for selector in "h1", "figcaption b", ".label span", ".name button", ".notes", "#findings":
        assert MARKUP in tab.locator(selector).first.text_content()
    assert tab.locator("img").count() == 2
    assert pl.read_csv(saved(tab, "#save-measures")).row(0)[:3] == (
        f"'{MARKUP}",
        "ink",
        f"'{MARKUP}",
    )
    assert_numbers_equal(tab, comparison)


def test_a_long_pages_numbers_equal_pythons(show):
    comparison = long_page([FOOTER, Region("Across", [(-50, 300), (700, 500), (260, 2500)])])
    tab = show(comparison)
    assert_numbers_equal(tab, comparison)
    assert tab.inner_text("[data-measure=seen] b >> nth=0") == "100%"
    assert "size and place alone" in tab.inner_text("#headline")


def test_pages_of_two_lengths_are_judged_by_dwell(show):
    pages = {"short": PAGES["a.png"], "long": page(660, 900, LEFT, RIGHT)}
    comparison = compare(pages, LOGO, model=Ink(), viewers=30, screen="laptop")
    tab = show(comparison)
    assert_numbers_equal(tab, comparison)
    assert " s against " in tab.inner_text("#findings")


def test_each_verdict_stands_under_its_measure(show):
    comparison = two_pages(LOGO, viewers=200)
    tab = show(comparison)
    for selector in "tbody tr:nth-child(2) td", ".difference td":
        measures = tab.locator(selector).evaluate_all("all => all.map(td => td.dataset.measure)")
        assert measures == list(comparison.units)
    assert (
        tab.locator(".verdict").all_inner_texts() == comparison.differences()["verdict"].to_list()
    )
