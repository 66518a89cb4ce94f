import base64
import re
import shutil

import polars as pl
import pytest
from toy_clips import load, save
from toy_frames import texture, with_spot
from toy_models import Ink

import saccadia as sc
from saccadia.workflows.clips import report

NAME = "=<b>One</b>"
REGIONS = [
    {"name": NAME, "x": 0, "y": 0, "width": 60, "height": 60},
    {"name": "Two", "points": [[100, 0], [160, 0], [160, 60], [100, 60]]},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    frames = [
        with_spot(texture(160, 90, x, low=225), x, 30, 24) for x in (30, 130) for _ in range(40)
    ]
    clip = save(folder / "a.mp4", frames, sound="aac")
    report.report_clips(Ink(), [clip], folder / "a.html", regions=REGIONS, csv=folder / "a.csv")
    return folder


def test_the_page_holds_the_clip_and_the_table_each_regions_share(folder):
    page = (folder / "a.html").read_text("utf-8")
    assert NAME not in page
    (folder / "held.mp4").write_bytes(base64.b64decode(re.search('base64,([^"]*)', page)[1]))
    assert load(folder / "held.mp4")[1] == load(folder / "a.mp4")[1]
    shares = pl.read_csv(folder / "a.csv").pivot("region", index="frame", values="share")
    assert shares.columns == ["frame", f"'{NAME}", "Two"]
    assert shares.row(39)[1] > 0.5 > 0.2 > shares.row(39)[2]
    assert shares.row(79)[2] > 0.5 > 0.2 > shares.row(79)[1]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_click_on_the_chart_shows_that_moment(folder):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder / "a.html").as_uri())
        page.wait_for_function("document.querySelector('video').readyState > 1")
        chart = page.locator(".chart svg")
        chart.click(position={"x": 0.9 * chart.bounding_box()["width"], "y": 20})
        page.wait_for_function("parseInt(document.querySelectorAll('.now')[1].textContent) > 50")
        assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(
            2.88, abs=0.02
        )
        assert page.locator("tbody th").all_inner_texts() == [NAME, "Two"]


def test_too_long_a_clip_is_refused(folder, monkeypatch):
    monkeypatch.setattr(report, "MAX_REPORT_CLIP_SECONDS", 2)
    with pytest.raises(sc.InputError, match="at most 2 seconds"):
        report.report_clips(Ink(), [folder / "a.mp4"], folder / "b.html")
