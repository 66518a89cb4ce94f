"""The report inside the page of `saccadia serve`, in a real browser."""

from base64 import b64encode
from io import BytesIO

import pytest
from documents import needs_browser, shop, site
from PIL import Image
from report_page import DESKTOP, PAGES, PHONE
from toy_models import Ink

from saccadia.workflows.serve import serving

pytest.importorskip("flask")
expect = pytest.importorskip("playwright.sync_api").expect
SOON = {"timeout": 60_000}
GIVE = """(target, [kind, files]) => {
  const transfer = new DataTransfer();
  for (const [name, base64] of files)
    transfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  const event = new Event(kind, { bubbles: true, cancelable: true });
  target.dispatchEvent(Object.assign(event, { dataTransfer: transfer, clipboardData: transfer }));
}"""


@pytest.fixture
def visit(browser):
    """Opens the page. The test fails on a script's error, or on a request that goes elsewhere."""
    tabs, complaints = [], []
    with serving(Ink(), viewers=100) as address:

        def open_page(device=DESKTOP):
            tabs.append(tab := browser.new_page(**device))
            tab.on("pageerror", lambda error: complaints.append(error))
            own = address, "data:", "blob:"
            tab.on("request", lambda each: each.url.startswith(own) or complaints.append(each))
            tab.goto(address)
            return tab

        yield open_page
        for tab in tabs:
            tab.context.close()
    assert not complaints


def png(name):
    Image.fromarray(PAGES[name]).save(file := BytesIO(), "PNG")
    return file.getvalue()


def give(target, kind, files):
    """Drops or pastes files on an element."""
    target.evaluate(
        GIVE, [kind, [(name, b64encode(each).decode()) for name, each in files.items()]]
    )


def report_of(tab, *names):
    """The report, once it shows these versions."""
    expect(tab.locator("#versions span")).to_have_text(list(names), **SOON)
    report = tab.frame_locator("iframe")
    expect(report.locator(".stage")).to_have_count(len(names), **SOON)
    return report


@needs_browser
def test_two_dropped_pages_get_a_verdict(visit):
    tab = visit()
    pages = {"a.html": shop(colour="#eee").encode(), "b.html": shop().encode()}
    give(tab.locator("body"), "drop", pages)
    expect(tab.locator("#working")).to_contain_text(".html", **SOON)
    report = report_of(tab, "a.html", "b.html")
    expect(report.locator("#findings")).to_contain_text("Order now (button) gets more attention")
    expect(tab.locator("#working")).to_be_hidden()
    with site({"/": ("text/html", shop())}) as (address, _):
        tab.get_by_label("Web address").fill(address)
        tab.get_by_role("button", name="Add", exact=True).click()
        expect(tab.get_by_role("button", name="Reload")).to_be_visible(**SOON)
    expect(tab.get_by_label("Web address")).to_have_value("")


def test_a_drawn_region_outlasts_pasting_replacing_and_reloading(visit):
    tab = visit()
    tab.set_input_files(
        "#files", {"name": "a.png", "mimeType": "image/png", "buffer": png("a.png")}
    )
    report = report_of(tab, "a.png")
    report.locator("#box").press("Enter")
    report.locator("#name").fill("Mine")
    with tab.expect_response(lambda reply: "/regions/" in reply.url):
        report.locator("#name").press("Enter")
    give(report.locator("body"), "paste", {"<b>image.png": png("b.png")})
    report_of(tab, "a.png", "<b>image.png")
    give(tab.locator("#versions li").first, "drop", {"c.png": png("a.png")})
    report_of(tab, "c.png", "<b>image.png")
    tab.reload()
    report = report_of(tab, "c.png", "<b>image.png")
    for panel in range(2):
        expect(report.locator(".stage").nth(panel)).to_contain_text("Mine")


def test_on_a_phone_a_mistake_is_shown_and_the_settings_fold_away(visit):
    tab = visit(PHONE)
    give(tab.locator("body"), "drop", {"notes.txt": b"words"})
    expect(tab.get_by_role("alert")).to_contain_text("notes.txt", **SOON)
    give(tab.locator("body"), "drop", {"a.png": png("a.png")})
    report_of(tab, "a.png")
    expect(tab.get_by_role("alert")).to_be_hidden()
    expect(tab.get_by_label("Seen on")).to_be_hidden()
    tab.get_by_role("button", name="Add or change").click()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.get_by_label("True width").fill("wide")
    tab.get_by_label("True width").press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("number with a unit", **SOON)
    expect(tab.get_by_label("True width")).to_have_value("")
    tab.get_by_role("button", name="Remove a.png").click()
    expect(tab.locator("#welcome")).to_be_visible(**SOON)
