"""The pictures, the clock, and what is saved or printed of them."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from report_page import LOGO, PAGES, PHONE, is_in_sight, long_page, retype, saved, two_pages
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.comparison import compare
from saccadia.data import to_table

VIEWS = "heat", "reveal", "order", "replay", "plain"
SCROLLED = "box => box.scrollTop / box.scrollHeight"


def canvas(tab, selector, panel=0):
    url = tab.locator(selector).nth(panel).evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(BytesIO(b64decode(url.partition(",")[2]))), float)


def seen_by(*paths, regions=LOGO, **options):
    """People on one page, each given as their fixations' (x, y). One begins every 0.5 s."""
    people = {
        f"s{n}": sc.Scanpath(*np.transpose(xy), [440] * len(xy)) for n, xy in enumerate(paths)
    }
    return compare(
        {"a.png": PAGES["a.png"]}, regions, people=to_table({"a.png": people}), **options
    )


def test_maps_share_a_scale_and_follow_the_time(show):
    tab = show(two_pages(LOGO, viewers=100))
    split, whole = (canvas(tab, ".map", panel)[..., 1].max() for panel in (0, 1))
    assert split < 0.7 * whole  # green rises along the scale, and B's one box gets twice as much

    tab.check("[value=reveal]")
    veil = canvas(tab, ".map", 1)[..., 3]
    assert veil[len(veil) * 3 // 10, veil.shape[1] // 6] == 0 and veil[-20, -20] > 240
    tab.fill("#time", "0")
    assert canvas(tab, ".map", 1)[..., 3].min() > 240


def test_a_version_opens_with_what_is_noticed_first(show):
    tab = show(seen_by([(540, 300), (100, 120), (100, 120), (330, 50)]))
    sentence = "People looked first at the bottom right, then Logo and the top centre."
    assert tab.inner_text(".opening p") == sentence
    assert tab.inner_text(".opening small >> nth=1") == "half by 0.5 s"
    middles = [canvas(tab, ".opening canvas", n)[60, 96].tolist() for n in range(3)]
    assert np.allclose(middles, [[0, 0, 0, 255]] * 2 + [[255] * 4], atol=8)


def test_spots_in_one_part_of_the_picture_are_told_apart(show):
    tab = show(seen_by([(250, 200), (400, 200)]))
    tab.check("[value=order]")
    assert tab.locator(".notes b").all_inner_texts() == ["Centre", "Right of 1"]


def test_first_looks_count_those_who_have_looked_by_then(show):
    logo, other = (100, 120), (540, 300)
    tab = show(seen_by([logo] * 3, [logo] * 3, [other, logo, logo], [other, other, logo], [other]))
    tab.check("[value=order]")
    for time, words in ("400", "40% of viewers by 0.4 s"), ("1200", "80% of viewers by 1.2 s"):
        tab.fill("#time", time)
        assert tab.locator(".notes li").all_inner_texts()[1] == f"Logo: {words}"


def test_the_clock_ends_with_the_viewing_and_keeps_its_time(show):
    tab = show(two_pages(viewers=30))
    assert "first 5 seconds" in tab.inner_text(".lead") and tab.inner_text("#clock") == "5.0 s"
    tab.fill("#time", "1200")
    for view in reversed(VIEWS):
        tab.check(f"[value={view}]")
        assert tab.text_content("#clock") == "1.2 s"


def test_the_replay_shows_the_path_so_far_as_the_eye_sees_it(show, photo):
    comparison = compare({"photo": photo}, model=Ink(), viewers=2, ppd=24)
    looks = comparison.panels[0].looks
    tab = show(comparison)
    tab.check("[value=replay]")
    retype(tab, "#viewer", "2")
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


def test_each_view_follows_the_viewers_down_a_long_page(show):
    comparison = long_page()
    tab = show(comparison)
    assert tab.inner_text("#clock") == "25.0 s"
    for view in VIEWS[:4]:
        tab.check(f"[value={view}]")
        for time, screen in ("12500", 2), ("100", 0):
            tab.fill("#time", time)
            assert tab.locator(".scroller").evaluate(SCROLLED) == pytest.approx(
                screen / 5, abs=0.01
            )
    tab.fill("#time", "25000")
    assert tab.locator(".mark").count() == (comparison.panels[0].looks.viewer == 0).sum() > 60


def test_a_very_long_page_keeps_its_width(show):
    pixels = page(660, 20_000)
    tab = show(compare({"long": pixels}, model=Ink(), viewers=2, seconds=1, screen="laptop"))
    assert "49 screens" in tab.inner_text("figcaption")
    assert tab.locator(".stage").bounding_box()["width"] > 660


def test_a_phones_slider_stays_with_the_pictures(show):
    tab = show(two_pages(LOGO), PHONE)
    tab.locator(".stage").last.evaluate("stage => stage.scrollIntoView({block: 'center'})")
    assert is_in_sight(tab, "#time") and is_in_sight(tab, ".stage >> nth=1")


def test_a_number_out_of_range_is_refused_and_put_back(show):
    tab = show(two_pages(LOGO))
    tab.check("[value=replay]")
    for field, wrong, right in [
        ("#within", ["", "0", "-2", "99"], "3"),
        ("#viewer", ["4", "0.5"], "1"),
    ]:
        for text in wrong:
            retype(tab, field, text)
            assert "Give a" in "".join(tab.locator(".problem").all_inner_texts())
            assert "Seen within 3 s" in tab.inner_text("thead")
            assert "viewer 1:" in tab.inner_text(".notes >> nth=0")
            tab.locator(field).blur()
            assert tab.input_value(field) == right


def test_back_returns_to_the_view_as_it_was(show):
    tab = show(two_pages(LOGO))
    tab.fill("#time", "700")
    tab.check("[value=reveal]")
    tab.click("header a >> nth=0")
    tab.evaluate("history.back()")
    tab.wait_for_function("!location.hash && scrollY === 0")
    tab.reload()
    assert tab.is_checked("[value=reveal]") and tab.inner_text("#clock") == "0.7 s"


def test_model_and_people_are_told_apart(show):
    tab = show(seen_by([(100, 120)] * 3, model=Ink(), viewers=3))
    assert tab.locator(".source").all_inner_texts() == ["Predicted", "Recorded"]
    frames = tab.locator(".scroller").evaluate_all(
        "all => all.map(e => getComputedStyle(e).outlineStyle)"
    )
    assert frames == ["dashed", "solid"]


def test_a_png_of_each_view_has_its_caption_legend_and_regions(show):
    tab = show(two_pages(LOGO))
    tab.evaluate("""() => {
      const { prototype } = CanvasRenderingContext2D, { fillText } = prototype;
      prototype.fillText = function (...all) { written.push(all[0]); fillText.apply(this, all); };
    }""")
    legends = "More attention", "Dark parts", "of viewers by", "fixations so far", "as they are"
    pictures = set()
    for view, legend in zip(VIEWS, legends, strict=True):
        tab.check(f"[value={view}]")
        tab.evaluate("window.written = []")
        pixels = sc.read_image(saved(tab, "figcaption button"))
        words = re.sub(" +", " ", " ".join(tab.evaluate("written")))
        assert "A: a.png" in words and "Predicted: 3 simulated viewers" in words and legend in words
        assert ("Logo" in words) == (view != "replay")
        pictures.add(pixels.tobytes())
    assert len(pictures) == len(VIEWS)
    assert (pixels[200, 120] == 0).all() and (pixels[200, 400] == 255).all()


@pytest.mark.usefixtures("chromium_only")
def test_paper_gets_the_whole_page_and_no_controls(show):
    tab = show(long_page())
    tab.emulate_media(media="print")
    assert tab.locator(".scroller").evaluate("box => box.scrollHeight - box.clientHeight") <= 1
    assert tab.locator("button:visible").all_inner_texts() == ["", "Footer"]  # a region, a heading
    assert tab.inner_text(".pinned").split() == ["Heatmap", "25.0", "s"]
