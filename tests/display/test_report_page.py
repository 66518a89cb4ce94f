"""The report in a real browser."""

import shutil
from base64 import b64decode
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal
from toy_models import Ink, UntimedInk, page

import saccadia as sc
from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import Region, read_regions
from saccadia.data import csv_text, to_table
from saccadia.workflows.report import write_report

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 780}, "has_touch": True, "is_mobile": True}
LEFT, RIGHT = (40, 60, 120, 120), (480, 240, 120, 120)
PAGES = {"a.png": page(660, 400, LEFT, RIGHT), "b.png": page(660, 400, LEFT)}
LOGO = [Region.box("Logo", *LEFT)]
MARKUP = "=1+1</script><img src=x onerror=alert(1)>{{ 7 }}\"',é"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a comparison's report. The test fails on any console message or outside request."""
    tabs, complaints = [], []

    def open_report(comparison, device=DESKTOP):
        write_report(comparison, tmp_path / "report.html")
        tabs.append(tab := browser.new_page(reduced_motion="reduce", offline=True, **device))
        for event in "console", "pageerror", "dialog", "requestfailed":
            tab.on(event, lambda complaint: complaints.append(complaint))
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    yield open_report
    for tab in tabs:
        tab.context.close()
    assert not complaints


def saved(tab, button):
    with tab.expect_download() as download:
        tab.locator(button).first.click()
    return download.value.path()


def saved_regions(tab):
    return read_regions(saved(tab, "#save-regions"), list(PAGES))


def assert_numbers_equal(tab, comparison):
    tables = {
        "#save-measures": comparison.measures(),
        "#save-differences": comparison.differences(),
    }
    for button, table in tables.items():
        ours, theirs = saved(tab, button), csv_text(table).encode()
        assert_frame_equal(
            *(pl.read_csv(csv, schema=table.schema) for csv in (ours, theirs)),
            rel_tol=1e-9,
            abs_tol=1e-9,
        )


def spot(tab, panel, x, y):
    """Where a pixel of a 660×400 image is in the window."""
    frame = tab.locator(".stage").nth(panel).bounding_box()
    return frame["x"] + frame["width"] * x / 660, frame["y"] + frame["height"] * y / 400


def drag(tab, panel, start, end):
    tab.mouse.move(*spot(tab, panel, *start))
    tab.mouse.down()
    tab.mouse.move(*spot(tab, panel, *end), steps=2)
    tab.mouse.up()


def canvas(tab, selector, panel=0):
    url = tab.locator(selector).nth(panel).evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(BytesIO(b64decode(url.partition(",")[2]))), float)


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
    tab.fill("#within", "1" if model.has_durations else "3")
    assert_numbers_equal(tab, compare(PAGES, regions, within_s=1, **options))


def test_drawing_moving_and_saving_regions(show, tmp_path):
    options = {"model": Ink(), "viewers": 20}
    tab = show(compare(PAGES, **options))
    assert tab.is_visible("#no-regions")
    drag(tab, 0, (620, 380), (460, 220))
    tab.keyboard.type("Buy now")
    assert "Buy now gets less attention in B than in A" in tab.inner_text("#findings")
    assert tab.inner_text(".label b >> nth=1") == "0.0%"

    drag(tab, 1, (540, 300), (100, 120))
    assert tab.inner_text(".label b >> nth=1") == "100.0%"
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


def test_regions_by_keyboard(show):
    tab = show(compare(PAGES, LOGO, model=Ink(), viewers=3))
    tab.focus("#box")
    for key in "Enter", "ArrowRight", "Shift+ArrowDown":
        tab.keyboard.press(key)
    tab.fill("#name", "Logo")  # taken, so refused
    assert saved_regions(tab)["a.png"][1] == Region.box("Region 2", 268, 160, 132, 84)
    tab.focus(".area[aria-pressed=true] >> nth=0")
    tab.keyboard.press("Delete")
    assert saved_regions(tab) == dict.fromkeys(PAGES, LOGO)


def test_a_deleted_region_comes_back(show):
    tab = show(compare(PAGES, LOGO, model=Ink(), viewers=3))
    for _ in range(2):
        tab.mouse.click(*spot(tab, 1, 100, 120))
        tab.click("#remove")
        assert tab.is_visible("#no-regions")
        tab.keyboard.press("Control+z")
        assert saved_regions(tab) == dict.fromkeys(PAGES, LOGO)


def test_a_phone_draws_by_touch_and_never_scrolls_sideways(show):
    tab = show(compare(PAGES, [Region.box(MARKUP * 2, *LEFT)], model=Ink(), viewers=9), PHONE)
    touch = tab.context.new_cdp_session(tab)

    def swipe(*places):
        for kind, place in zip(["touchStart", "touchMove", "touchMove"], places, strict=True):
            point = dict(zip("xy", spot(tab, 0, *place), strict=True))
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    tab.tap("#box")
    swipe((300, 50), (400, 150), (500, 250))
    swipe((400, 150), (450, 200), (500, 250))
    for view in "reveal", "order", "replay", "plain", "heat":
        tab.check(f"[value={view}]")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert corners(saved_regions(tab)["a.png"][1]) == [400, 150, 600, 150, 600, 350, 400, 350]


def test_maps_share_a_scale_and_follow_the_time(show):
    tab = show(compare(PAGES, LOGO, model=Ink(), viewers=100))
    split, whole = (canvas(tab, ".map", panel)[..., 1].max() for panel in (0, 1))
    assert split < 0.7 * whole  # green rises along the scale, and B's one box gets twice as much
    assert sc.read_image(saved(tab, "figcaption button")).shape == (400, 660, 3)

    tab.check("[value=reveal]")
    veil = canvas(tab, ".map", 1)[..., 3]
    assert veil[len(veil) * 3 // 10, veil.shape[1] // 6] == 0 and veil[-20, -20] > 240
    tab.fill("#time", "0")
    assert canvas(tab, ".map", 1)[..., 3].min() > 240


def test_first_looks_come_in_the_order_that_people_made_them(show):
    path = sc.Scanpath([540, 100, 100, 330], [300, 120, 120, 50], [200] * 4)
    tab = show(compare({"a.png": PAGES["a.png"]}, LOGO, people=to_table({"a.png": {"s1": path}})))
    tab.check("[value=order]")
    assert tab.locator(".notes b").all_inner_texts() == ["Bottom right", "Logo", "Top centre"]


def test_the_replay_shows_the_path_so_far_as_the_eye_sees_it(show, photo):
    comparison = compare({"photo": photo}, model=Ink(), viewers=2, ppd=24)
    looks = comparison.panels[0].looks
    tab = show(comparison)
    tab.check("[value=replay]")
    assert tab.locator(".mark").count() == 0
    tab.fill("#viewer", "2")
    tab.fill("#time", "2000")
    begun = np.flatnonzero((looks.viewer == 1) & (looks.onset <= 2000))
    assert tab.locator(".mark").count() == len(begun) > 4

    expected = sc.foveate(photo, (looks.x[begun[-1]], looks.y[begun[-1]]), ppd=24)
    error = np.abs(canvas(tab, ".fovea")[..., :3] - expected).mean()
    assert error < 0.45 * np.abs(photo.astype(float) - expected).mean()

    tab.click("#play")
    tab.wait_for_function("document.querySelector('#time').valueAsNumber > 2100")
    tab.click("#play")
    assert tab.inner_text("#play") == "Play"


def test_a_long_page_keeps_its_width_and_the_replay_scrolls(show):
    tab = show(
        compare({"long": page(660, 20_000)}, model=Ink(), viewers=2, seconds=1, screen="laptop")
    )
    assert "49 screens" in tab.inner_text("figcaption")
    assert tab.locator(".stage").bounding_box()["width"] > 660
    tab.check("[value=replay]")
    tab.fill("#time", tab.get_attribute("#time", "max"))
    assert "on screen 4" in tab.inner_text(".notes")
    assert tab.locator(".scroller").evaluate("box => box.scrollTop / box.scrollHeight") > 0.9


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


def test_a_notebook_shows_the_report_in_a_frame(show):
    comparison = compare(PAGES, LOGO, model=Ink(), viewers=3)
    tab = show(comparison)
    tab.set_content(comparison._repr_html_())
    assert "Logo" in tab.frame_locator("iframe").locator("#measures").inner_text()
