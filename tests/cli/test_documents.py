"""`report` and `simulate` on web pages, addresses and PDF files."""

import json
from pathlib import Path

import polars as pl
import pytest
from documents import POSTER, needs_browser, needs_pdfium, pdf, shop, site
from PIL import Image

QUICK = "--model", "center", "--viewers", 20


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def regions():
    table = pl.read_csv("n.csv").unique(["image", "region"], maintain_order=True)
    return {name: rows["region"].to_list() for (name,), rows in table.group_by("image")}


@needs_browser
def test_a_file_and_an_address_are_compared_by_the_regions_found_in_them(run):
    Path("a.html").write_text(shop())
    with site({"/b": ("text/html", shop("Other words", button=None))}) as (address, _):
        outcome = run("report", "a.html", f"{address}/b", *QUICK, "--csv", "n.csv")
    assert outcome.status == 0
    assert "1440×900" in outcome.err and "Assumed" not in outcome.err
    found = regions()
    shared = ["Logo", "Navigation", "Fresh bread daily (headline)", "A loaf (picture)"]
    assert found.pop("a.html") == [*shared[:3], "Order now (button)", shared[3]]
    assert list(found.values()) == [shared]


@needs_browser
@pytest.mark.filterwarnings("always::saccadia.InputWarning")
def test_a_selector_is_found_in_each_version(run):
    Path("a.html").write_text(shop())
    Path("b.html").write_text(shop(button=None))
    Path("r.json").write_text('[{"name": "Buy", "selector": "#buy"}, {"selector": "h1"}]')
    outcome = run("report", "a.html", "b.html", *QUICK, "--regions", "r.json", "--csv", "n.csv")
    assert regions() == {"a.html": ["Buy", "h1"], "b.html": ["h1"]}
    assert "matches nothing visible in b.html" in outcome.err


def test_a_report_does_not_replace_its_own_page(run):
    Path("report.html").write_text(shop())
    assert "is an input" in run("report", "report.html", "--overwrite").err


@needs_browser
def test_simulate_draws_a_page_again_each_time(run):
    Path("a.html").write_text('<link rel="stylesheet" href="a.css">Hello')
    for colour, pixel in ("red", (255, 0, 0)), ("blue", (0, 0, 255)):
        Path("a.css").write_text(f"body {{ background: {colour} }}")
        assert run("simulate", ".", *QUICK, "--screen", "desktop").status == 0
        with Image.open("out/a.html.drawn.png") as drawn:
            assert (drawn.size, drawn.getpixel((500, 500))) == ((1920, 1080), pixel)


@needs_pdfium
def test_a_pdf_is_seen_at_its_printed_size(run):
    Path("a.pdf").write_bytes(pdf(POSTER, POSTER))
    assert run("simulate", "a.pdf#page=2", *QUICK, "--distance-cm", 80).status == 0
    facts = json.loads(Path("out/run.json").read_text())["images"]["a.pdf#page=2"]
    assert (facts["ppd"], facts["ppd_assumed"]) == (pytest.approx(79.2, abs=0.1), False)
    assert run("report", "a.pdf", *QUICK, "--csv", "n.csv").status == 0
    assert regions()["a.pdf#page=1"] == regions()["a.pdf#page=2"]
    assert "Summer fair (headline)" in regions()["a.pdf#page=1"]
