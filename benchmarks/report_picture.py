"""Photographs the report of one design and its faint button, for the guide and the README."""

import shutil

from designs import DESIGNS
from guide import GUIDE
from playwright.sync_api import sync_playwright

from saccadia.analysis.comparison import compare
from saccadia.display.report import render_report

if __name__ == "__main__":
    design = DESIGNS["landing"]
    images = {"a.png": design.image(), "b.png": design.image("button faint")}
    regions = [each for each in design.regions() if each.name in ("Headline", "Face", "Button")]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1360, "height": 950}, offline=True)
        tab.set_content(render_report(compare(images, regions, screen=design.screen)))
        tab.screenshot(path=GUIDE.with_suffix(".jpg"), quality=85)
