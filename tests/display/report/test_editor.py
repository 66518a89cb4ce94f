"""Drawing, naming, changing and keeping regions."""

from dataclasses import replace

import pytest
from report_page import (
    FOOTER,
    LEFT,
    LOGO,
    MARKUP,
    PAGES,
    PHONE,
    RIGHT,
    click,
    drag,
    is_in_sight,
    long_page,
    press,
    saved,
    shapes,
    spot,
    two_pages,
)
from toy_models import Ink, page

from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import Region
from saccadia.display.report import render_report

ON_LEFT, ON_RIGHT = [40, 60, 160, 180], [480, 240, 600, 360]
AS_GIVEN = [{"Logo": ON_LEFT}] * 2
WARNS = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def near(*numbers):
    return pytest.approx(numbers, abs=3)


def test_a_taken_name_puts_that_region_here_on_this_version(show):
    moved_logo = {
        "a.png": page(660, 400, LEFT, (250, 20, 160, 160)),
        "b.png": page(660, 400, RIGHT),
    }
    tab = show(compare(moved_logo, model=Ink(), viewers=40))
    drag(tab, 0, (30, 50), (170, 190))
    tab.keyboard.type("Logo\n")
    drag(tab, 1, (470, 230), (610, 370))
    tab.keyboard.type("Logo")
    assert shapes(tab) == [{"Logo": near(30, 50, 170, 190)}, {"Logo": near(470, 230, 610, 370)}]
    assert "Logo gets more attention in B than in A" in tab.inner_text("#headline")
    tab.keyboard.type(" 2")  # so it was another name after all
    assert shapes(tab)[1] == {"Logo": near(30, 50, 170, 190), "Logo 2": near(470, 230, 610, 370)}
    press(tab, "Escape")
    assert list(shapes(tab)[1]) == ["Logo", "Region 2"]


def test_a_taken_name_spares_a_region_that_was_placed_on_another_version(show):
    tab = show(two_pages([*LOGO, Region.box("Buy", *RIGHT)]))
    click(tab, 1, (540, 300))
    tab.fill("#name", "Logo")
    assert shapes(tab) == [{"Logo": ON_LEFT, "Buy": ON_RIGHT}, {"Logo": ON_RIGHT}]


def test_a_region_leaves_and_joins_one_version(show):
    tab = show(two_pages(LOGO))
    click(tab, 1, (100, 120))
    tab.click("#on-versions :text('B')")
    assert shapes(tab) == [{"Logo": ON_LEFT}, {}]
    assert "Logo is missing from B" in tab.text_content("#others")
    tab.click("#on-versions :text('B')")
    assert shapes(tab) == AS_GIVEN
    tab.focus(".area >> nth=0")
    press(tab, "Shift+Delete")
    assert shapes(tab) == [{}, {"Logo": ON_LEFT}]


def test_move_on_all_shifts_each_versions_own_box(show):
    tab = show(two_pages({"a.png": LOGO, "b.png": [Region.box("Logo", 300, 200, 60, 50)]}))
    click(tab, 0, (100, 120))
    tab.check("#together")
    drag(tab, 0, (100, 120), (130, 140))
    assert shapes(tab) == [{"Logo": near(70, 80, 190, 200)}, {"Logo": near(330, 220, 390, 270)}]
    drag(tab, 0, (190, 200), (220, 200))
    assert shapes(tab)[1] == {"Logo": near(330, 220, 420, 270)}


def test_each_action_is_one_step_to_undo_and_redo(show):
    tab = show(two_pages(LOGO))
    assert tab.is_disabled("#undo") and tab.is_disabled("#redo")
    drag(tab, 0, (300, 200), (400, 300))
    press(tab, "Control+z")  # while the name has the focus
    assert shapes(tab) == AS_GIVEN
    press(tab, "Control+Shift+z")
    seen = [AS_GIVEN, shapes(tab)]
    drag(tab, 0, (350, 250), (380, 250), release=False)
    tab.wait_for_timeout(600)
    tab.mouse.move(*spot(tab, 0, 420, 250))
    tab.mouse.up()
    seen.append(shapes(tab))
    for act in (
        lambda: press(tab, "ArrowDown"),
        lambda: [tab.keyboard.down("ArrowLeft") for _ in range(3)] and tab.keyboard.up("ArrowLeft"),
        lambda: press(tab, "Enter", *"Buy"),
        lambda: tab.click("#remove"),
    ):
        act()
        seen.append(shapes(tab))
    assert list(seen[-2][0]) == ["Logo", "Buy"]
    for button, expected in ("#undo", seen[-2::-1]), ("#redo", seen[1:]):
        for regions in expected:
            tab.click(button)
            assert shapes(tab) == regions
        assert tab.is_disabled(button)


def test_escape_takes_back_a_drag_or_an_outline(show):
    tab = show(two_pages(LOGO))
    for start in (100, 120), (300, 200):
        drag(tab, 0, start, (400, 300), release=False)
        press(tab, "Escape")
        tab.mouse.up()
    tab.click("#outline")
    click(tab, 0, (300, 40), (400, 40), (400, 90))
    press(tab, "Escape")
    assert shapes(tab) == AS_GIVEN and tab.is_disabled("#undo")
    assert tab.locator("polyline").count() == 0


@pytest.mark.parametrize("ending", ["first corner", "double click", "Enter", "Finish"])
def test_an_outline_keeps_close_corners(show, ending):
    tab = show(two_pages())
    tab.click("#outline")
    click(tab, 0, (300, 100), (310, 100), (316, 106), (500, 300))
    press(tab, "Control+z")
    click(tab, 0, (310, 112), (300, 110))
    {
        "first corner": lambda: click(tab, 0, (300, 100)),
        "double click": lambda: click(tab, 0, (300, 110)),
        "Enter": lambda: press(tab, "Enter"),
        "Finish": lambda: tab.click("#finish"),
    }[ending]()
    assert shapes(tab)[0] == {"Region 1": near(300, 100, 310, 100, 316, 106, 310, 112, 300, 110)}


def test_a_small_region_moves_and_its_handles_still_reshape_it(show):
    tab = show(two_pages([Region.box("Icon", 300, 200, 8, 8)]))
    click(tab, 0, (304, 204))
    drag(tab, 0, (304, 204), (404, 104))
    assert shapes(tab)[0] == {"Icon": near(400, 100, 408, 108)}
    drag(tab, 0, (421, 121), (471, 151))
    assert shapes(tab)[0] == {"Icon": near(400, 100, 458, 138)}


def test_boxes_and_polygons_by_keyboard(show):
    tab = show(two_pages())
    tab.focus("#box")
    press(tab, "Enter", "ArrowRight", "Shift+ArrowDown")
    assert shapes(tab) == [{"Region 1": [268, 160, 400, 244]}, {"Region 1": [264, 160, 396, 240]}]
    press(tab, "Delete")
    tab.focus("#outline")
    press(tab, "Enter", "Tab", "ArrowUp", "+", "ArrowRight")
    assert shapes(tab)[0] == {"Region 1": [330, 156, 367, 198, 396, 240, 264, 240]}
    press(tab, "Tab", "Delete", "Delete", "Enter", *"Roof", "Enter")
    assert shapes(tab)[0] == {"Roof": [330, 156, 367, 198, 264, 240]}


def test_a_long_page_shows_what_the_keyboard_adds_or_picks(show):
    tab = show(long_page())
    tab.focus(".name button")
    press(tab, "Enter")
    assert is_in_sight(tab, ".area:focus")
    tab.focus("#box")
    press(tab, "Enter")
    assert is_in_sight(tab, ".area:focus")
    assert shapes(tab)[0]["Region 2"][1] > FOOTER.points[0][1] - 412


def test_regions_survive_a_reload_until_the_reader_starts_again(show):
    tab = show(two_pages(LOGO))
    drag(tab, 1, (100, 120), (300, 200))
    changed = shapes(tab)
    assert not tab.evaluate(WARNS)
    tab.reload()
    assert shapes(tab) == changed != AS_GIVEN
    tab.click("#start-again")
    tab.reload()
    assert shapes(tab) == AS_GIVEN and tab.is_hidden("#kept")


def test_a_new_report_in_the_same_file_has_its_own_regions(show, tmp_path):
    tab = show(two_pages(LOGO))
    drag(tab, 1, (100, 120), (300, 200))
    (tmp_path / "report.html").write_text(render_report(two_pages()), "utf-8")
    tab.reload()
    assert shapes(tab) == [{}, {}]


def test_where_nothing_can_be_kept_no_download_ends_the_warning(show):
    tab = show(two_pages(LOGO))
    tab.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    drag(tab, 1, (100, 120), (300, 200))
    saved(tab, "#save-regions")
    assert tab.evaluate(WARNS) and "cannot keep" in tab.inner_text("#kept")
    tab.click("#undo")
    assert not tab.evaluate(WARNS)


def test_hot_spots_are_suggested(show):
    tab = show(two_pages(LOGO, viewers=30))
    tab.click("#suggestions button >> nth=0")
    (left, top, right, bottom), on_b = (each.popitem()[1] for each in shapes(tab))
    assert 480 < (left + right) / 2 < 600 and 240 < (top + bottom) / 2 < 360
    assert on_b == [left, top, right, bottom]


def test_a_designs_elements_are_suggested_with_their_own_place_on_each_version(show):
    comparison = two_pages()
    panels = [
        replace(panel, version=replace(panel.version, suggestions=[Region.box("Buy", *box)]))
        for panel, box in zip(comparison.panels, [RIGHT, LEFT], strict=True)
    ]
    tab = show(replace(comparison, panels=panels))
    tab.click("#suggestions :text('Buy')")
    assert shapes(tab) == [{"Buy": ON_RIGHT}, {"Buy": ON_LEFT}] and tab.is_hidden("#suggestions")


def test_a_notebook_shows_the_report_in_a_frame(show):
    comparison = two_pages(LOGO)
    tab = show(comparison)
    tab.set_content(f"<!doctype html>{comparison._repr_html_()}")
    frame = tab.frame_locator("iframe")
    frame.locator("header a").first.click()
    assert "Logo" in frame.locator("#measures").inner_text()


@pytest.mark.usefixtures("chromium_only")
def test_a_phone_draws_by_touch_and_never_scrolls_sideways(show):
    images = {MARKUP * 3: PAGES["a.png"], "b.png": PAGES["b.png"]}
    tab = show(compare(images, [Region.box("W" * 150, *LEFT)], model=Ink(), viewers=9), PHONE)
    touch = tab.context.new_cdp_session(tab)

    def swipe(*places):
        for kind, place in zip(["touchStart", "touchMove", "touchMove"], places, strict=True):
            point = dict(zip("xy", spot(tab, 0, *place), strict=True))
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    tab.locator(".stage").first.evaluate("stage => stage.scrollIntoView({block: 'center'})")
    tab.tap("#box")
    swipe((300, 50), (400, 150), (500, 250))
    swipe((400, 150), (450, 200), (500, 250))
    for view in "reveal", "order", "replay", "plain", "heat":
        tab.check(f"[value={view}]")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert shapes(tab)[0]["Region 2"] == near(400, 150, 600, 350)
