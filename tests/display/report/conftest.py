"""The report in a real browser: Chromium, or Firefox where SACCADIA_BROWSER says so."""

import os
import shutil

import pytest
from report_page import DESKTOP

from saccadia.workflows.report import write_report

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    playwright = pytest.importorskip("playwright.sync_api")
    name = os.environ.get("SACCADIA_BROWSER", "chromium")
    if not (path := shutil.which(name)):
        pytest.skip(f"{name} is not on PATH")
    with playwright.sync_playwright() as driver:
        if "firefox" in name:
            yield driver.firefox.launch(
                executable_path=path, channel="moz-firefox", downloads_path=downloads
            )
        else:
            yield driver.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def chromium_only(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to swipe and to print")


@pytest.fixture
def show(browser, downloads, tmp_path):
    """Opens a comparison's report. The test fails on any console message or outside request."""
    tabs, complaints = [], []

    def open_report(comparison, device=DESKTOP):
        write_report(comparison, tmp_path / "report.html")
        tabs.append(tab := browser.new_page(offline=True, **device))
        tab.downloads = downloads
        for event in "console", "pageerror", "requestfailed":
            tab.on(event, lambda complaint: complaints.append(complaint))
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    yield open_report
    for tab in tabs:
        tab.context.close()
    assert not complaints
