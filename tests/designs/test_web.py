"""Web pages and SVG drawings, in a real browser."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from documents import at, html, needs_browser, shop, site
from PIL import Image

import saccadia as sc
from saccadia.analysis.placement import Placement
from saccadia.designs import browser as browsers
from saccadia.designs import web
from saccadia.designs.web import Reach
from saccadia.images import size_of

pytestmark = needs_browser
SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'


@pytest.fixture(scope="module")
def browser():
    with browsers.Browser() as running:
        yield running


@pytest.fixture
def draw(browser, tmp_path):
    def draw_text(text, name="page.html", selectors=(), reach=web.ANYWHERE, **geometry):
        (tmp_path / name).write_text(text, "utf-8")
        return Placement(**geometry).open(tmp_path / name, browser, selectors, reach)

    return draw_text


def parts(design):
    return [(element.kind, element.text) for element in design.elements]


def test_a_page_has_its_screens_size_and_its_elements_lie_on_their_pixels(draw):
    design = draw(shop(), selectors=["#buy", "nav a", "table"], screen="phone")
    assert size_of(design.pixels) == (390, 844)
    assert parts(design) == [
        ("logo", ""),
        ("navigation", "Loaves Cakes"),
        ("headline", "Fresh bread daily"),
        ("button", "Order now"),
        ("picture", "A loaf"),
    ]
    assert design.elements[3].box == (100, 400, 200, 80)
    assert design.pixels[402:478, 102:298].max() == 0 < design.pixels[398, 200].min()
    assert design.selected["#buy"] == [(100, 400, 200, 80)]
    assert [len(design.selected[each]) for each in ("nav a", "table")] == [2, 0]
    assert design.faults == ()


def test_a_long_page_is_whole_with_what_appears_on_scrolling(draw):
    reveal = (
        "<script>new IntersectionObserver(([seen]) => seen.isIntersecting && "
        "(late.style.opacity = 1)).observe(late)</script>"
    )
    late = at(0, 9000, 300, 100, "background:#000;opacity:0;transition:opacity 60s")
    hero = '<div style="height:100vh;background:#00f"></div>'
    design = draw(html(f'{hero}<button id="late" {late}>End</button>{reveal}'), screen="phone")
    assert size_of(design.pixels) == (390, 9100)
    assert design.pixels[[843, 844, 9010], 10].tolist() == [[0, 0, 255], [255] * 3, [0] * 3]
    assert design.elements[0].box == (0, 9000, 300, 100)


def test_a_page_is_photographed_as_it_was_surveyed(draw):
    script = """<script>
    art.getContext("2d").fillRect(0, 0, 99, 99);
    let step = 0;
    const fade = () => (late.style.opacity = ++step / 20) < 1 && setTimeout(fade, 20);
    fade();
    onload = () => setTimeout(() => (onresize = () => document.body.remove()), 100);
    </script>"""
    late = f'<p id="late" {at(0, 2000, 99, 99, "background:#000")}></p>'
    warning = f"<noscript><p {at(200, 0, 99, 99, 'background:#000')}></p></noscript>"
    design = draw(html(f'<canvas id="art"></canvas>{late}{warning}{script}'), screen="phone")
    assert design.pixels[[50, 2050, 50], [50, 50, 250], 0].tolist() == [0, 0, 255]


def test_a_panel_that_scrolls_inside_the_page_is_let_out(draw):
    panel = '<main style="height:100vh;overflow:auto"><div style="height:2000px">Hello</div></main>'
    assert size_of(draw(html(panel)).pixels) == (1440, 2000)


def test_a_phone_zooms_out_from_a_page_that_is_not_made_for_it(draw):
    design = draw(
        f"<!doctype html><button {at(800, 90, 99, 50, 'background:#000')}>", screen="phone"
    )
    assert size_of(design.pixels)[0] == 980
    assert design.pixels[92:138, 802:897].max() == 0
    assert design.elements[0].box == (800, 90, 99, 50)


def test_only_what_shows_is_an_element_whatever_its_tag(draw):
    design = draw(
        html(
            '<h1 hidden>No</h1><h2 style="opacity:0">No</h2><h2 style="margin-left:-999px">No</h2>'
            '<div style="height:0;overflow:hidden"><button>No</button></div>'
            '<div style="font-size:50px">Large <b>words</b></div><p>Small <a href="#">link</a>'
            '<p><a href="#" style="background:red;padding:9px">Styled link</a><p id="host"></p>'
            "<script>host.attachShadow({mode: 'open'}).innerHTML = '<button>Inner'</script>"
        )
    )
    assert parts(design) == [
        ("headline", "Large words"),
        ("button", "Styled link"),
        ("button", "Inner"),
    ]


def test_a_banner_page_is_drawn_in_its_slot(draw):
    assert size_of(draw(html(f"<p {at(0, 0, 300, 250)}>Ad"), width="300px").pixels) == (300, 250)


@pytest.mark.parametrize(
    ("stated", "geometry", "size", "width_cm"),
    [
        ('viewBox="0 0 100 50"', {"screen": "laptop"}, (1440, 720), None),
        ('width="100" height="50"', {}, (800, 400), None),
        ('width="300" height="250" viewBox="0 0 100 50"', {"screen": "laptop"}, (300, 250), None),
        ('width="254mm" height="127mm" viewBox="0 0 100 50"', {}, (960, 480), pytest.approx(25.4)),
    ],
)
def test_an_svg_is_drawn_at_a_size_that_suits_it(draw, stated, geometry, size, width_cm):
    shapes = '<rect id="r" x="50" width="50" height="50"/><text y="20" font-size="9">Sale</text>'
    design = draw(SVG.format(stated, shapes), "a.svg", ["#r"], **geometry)
    assert (size_of(design.pixels), design.width_cm) == (size, width_cm)
    ((x, y, width, height),) = design.selected["#r"]
    assert (x, width) == (size[0] / 2, size[0] / 2)
    assert design.pixels[y + 1 : y + height - 1, x + 1 :].max() == 0
    assert parts(design) == [("headline", "Sale")]


def test_an_address_may_be_a_page_or_a_picture(browser):
    Image.new("RGB", (30, 20), "red").save(picture := BytesIO(), "PNG")
    late = "<script>fetch('/word').then(r => r.text()).then(t => h.append(t))</script>"
    strict = """<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'">"""
    files = {
        "/": ("text/html", "<script>location = '/moved'</script>"),
        "/moved": ("text/html", html(f'<h1 id="h"></h1><img src="lost.png">{late}', strict)),
        "/word": ("text/plain", "Fetched"),
        "/a.png": ("image/png", picture.getvalue()),
        "/a.pdf": ("application/pdf", "%PDF-1.4"),
    }
    with site(files) as (address, _):
        design = Placement().open(address, browser)
        assert parts(design) == [("headline", "Fetched")]
        assert "without lost.png" in design.faults[0]
        assert size_of(Placement().open(f"{address}/a.png", browser).pixels) == (30, 20)
        for path, cause in ("gone", "answered 404"), ("a.pdf", "save it and give the file"):
            with pytest.raises(sc.InputError, match=cause):
                Placement().open(f"{address}/{path}", browser)


def test_a_confined_file_reaches_neither_the_network_nor_other_files(draw, tmp_path):
    (tmp_path / "in").mkdir()
    for file in "in/own.png", "private.png":
        Image.new("RGB", (90, 90), "red").save(tmp_path / file)
    with site({}) as (address, asked):
        page = html(
            f'<img src="own.png" {at(0, 0, 90, 90)}><img src="../private.png" {at(0, 99, 90, 90)}>'
            f'<img src="{(tmp_path / "private.png").as_uri()}" {at(0, 99, 90, 90)}>'
            f'<img src="{address}/pixel" hidden><script>navigator.sendBeacon("{address}/beacon");'
            f'new WebSocket("{address.replace("http", "ws")}"); fetch("{address}/fetch")</script>'
        )
        design = draw(page, "in/page.html", reach=Reach(online=False, folder=tmp_path / "in"))
        assert asked == []
        assert design.pixels[[50, 150], 50].tolist() == [[255, 0, 0], [255, 255, 255]]
        assert "127.0.0.1" in design.faults[0]
        assert "private.png" in design.faults[1]
        assert draw(page, "in/page.html").pixels[150, 50].tolist() == [255, 0, 0]
        assert "/pixel" in asked


def test_a_folder_is_shown_as_its_server_would_show_it(draw, tmp_path):
    (tmp_path / "dist/assets").mkdir(parents=True)
    (tmp_path / "dist/assets/a b.js").write_text("title.append(' ouvert')")
    page = '<script type="module" src="/assets/a b.js"></script><h1 id="title">Café</h1>'
    design = draw(page, "dist/a #1.html", reach=Reach(online=False, folder=tmp_path))
    assert (parts(design), design.faults) == ([("headline", "Café ouvert")], ())


def test_faults_are_named(draw, browser, tmp_path, monkeypatch):
    assert "is blank" in draw(html("")).faults[0]
    with pytest.raises(sc.InputError, match="not a valid SVG"):
        draw("<svg", "broken.svg")
    with pytest.raises(sc.InputError, match="'a >' is not a valid CSS selector"):
        draw(shop(), selectors=["a >"])
    with pytest.raises(sc.InputError, match="does not exist"):
        Placement().open(tmp_path / "none.html", browser)
    with pytest.raises(sc.InputError, match="past the limit"):
        draw(html('<p style="height:9000000px">'))


def test_a_stuck_page_is_given_up_and_the_next_is_drawn(draw, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(web, "MAX_LOADING_S", 1)
        with pytest.raises(sc.InputError, match="not ready within 1 s"):
            draw(html("<script>onload = () => setTimeout(() => { for (;;); }, 20)</script>"))
    assert np.ptp(draw(shop()).pixels) == 255


def test_it_works_under_a_notebooks_event_loop(draw):
    async def cell():
        return draw(shop())

    with ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, cell()).result().elements


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.html").write_text(shop())
    monkeypatch.setattr(browsers, "_PROGRAMS", ())
    monkeypatch.setattr(browsers, "_CHANNELS", ())
    with browsers.Browser() as browser:
        with pytest.raises(sc.InputError, match="Google Chrome, Chromium or Microsoft Edge"):
            Placement().open(tmp_path / "a.html", browser)
        monkeypatch.setitem(sys.modules, "playwright.sync_api", None)
        with pytest.raises(sc.InputError, match=r'pip install "\.\[pages\]"'):
            Placement().open(tmp_path / "a.html", browser)
