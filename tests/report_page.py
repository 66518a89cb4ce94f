"""Designs for the report's browser tests, and ways to act on the page and to read it."""

import json

import numpy as np
from toy_models import Ink, page

from saccadia.analysis.comparison import compare
from saccadia.analysis.regions import Region

DESKTOP = {"viewport": {"width": 1280, "height": 960}}
PHONE = {"viewport": {"width": 360, "height": 780}, "has_touch": True, "is_mobile": True}
LEFT, RIGHT = (40, 60, 120, 120), (480, 240, 120, 120)
PAGES = {"a.png": page(660, 400, LEFT, RIGHT), "b.png": page(660, 400, LEFT)}
LOGO = [Region.box("Logo", *LEFT)]
FOOTER = Region.box("Footer", 200, 1840, 120, 120)
MARKUP = "=1+1</script><img src=x onerror=alert(1)>{{ 7 }}\"',é"


def two_pages(regions=(), viewers=3, **options):
    return compare(PAGES, regions, model=Ink(), viewers=viewers, **options)


def long_page(regions=(FOOTER,), **options):
    """Five screens of 412 pixels, with a black box on each."""
    pixels = page(660, 2060, *[(200, 1840 - 412 * screen, 120, 120) for screen in range(5)])
    return compare({"long": pixels}, regions, model=Ink(), viewers=5, screen="laptop", **options)


def saved(tab, button):
    """The file that a button downloads."""
    if tab.context.browser.browser_type.name == "chromium":
        with tab.expect_download() as download:
            tab.locator(button).first.click()
        return download.value.path()
    before = set(tab.downloads.iterdir())  # Playwright is not told of Firefox's downloads
    tab.locator(button).first.click()
    for _ in range(300):
        new = [file for file in tab.downloads.iterdir() if file not in before]
        if len(new) == 1 and new[0].suffix != ".part" and new[0].stat().st_size:
            return new[0]
        tab.wait_for_timeout(100)
    raise TimeoutError(f"{button} saved nothing")


def shapes(tab):
    """Each version's regions as the page holds them: a box's bounds, or a polygon's corners."""
    found = json.loads(tab.evaluate("JSON.stringify(regionsByImage())"))
    return [{each["name"]: _shape(each["points"]) for each in some} for some in found.values()]


def _shape(points):
    is_box = len(points) == 4 and all(len(set(side)) == 2 for side in zip(*points, strict=True))
    return np.ravel([np.min(points, 0), np.max(points, 0)] if is_box else points).tolist()


def spot(tab, panel, x, y):
    """Where a pixel of an image 660 wide is in the window."""
    frame = tab.locator(".stage").nth(panel).bounding_box()
    return frame["x"] + frame["width"] * x / 660, frame["y"] + frame["width"] * y / 660


def click(tab, panel, *points):
    for point in points:
        tab.mouse.click(*spot(tab, panel, *point))


def drag(tab, panel, start, end, *, release=True):
    tab.mouse.move(*spot(tab, panel, *start))
    tab.mouse.down()
    tab.mouse.move(*spot(tab, panel, *end), steps=2)
    if release:
        tab.mouse.up()


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def retype(tab, field, text):
    tab.press(field, "ControlOrMeta+a")
    press(tab, "Backspace", *text)


def is_in_sight(tab, selector):
    """Whether a click on the element's middle would reach it, without scrolling."""
    return tab.locator(selector).first.evaluate(
        """element => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === element;
        }"""
    )
