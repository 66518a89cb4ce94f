"""The local page's server, through its requests."""

import json
import re
import signal
import socket
import subprocess
import sys
from io import BytesIO
from urllib.request import ProxyHandler, build_opener

import pytest
from documents import POSTER, needs_browser, needs_pdfium, pdf, shop, site
from PIL import Image
from toy_models import Ink, page

import saccadia as sc
from saccadia.designs.browser import Browser
from saccadia.workflows.serve import serving
from saccadia.workflows.serve.desk import Desk
from saccadia.workflows.serve.drops import save_drop, typed_address

pytest.importorskip("flask")
HOME = "http://127.0.0.1:8765"
BOX = {"name": "Mine", "x": 10, "y": 20, "width": 30, "height": 40}


def png(width=200, height=120):
    Image.fromarray(page(width, height, (10, 20, 30, 40))).save(file := BytesIO(), "PNG")
    return file.getvalue()


class User:
    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path, **options):
        return self.client.get(f"/key/{path}", base_url=HOME, **options)

    def post(self, path, json=None, **fields):
        return self.client.post(f"/key/{path}", base_url=HOME, json=json, data=fields or None)

    def drop(self, files, **fields):
        uploads = [
            (BytesIO(b if isinstance(b, bytes) else b.encode()), n) for n, b in files.items()
        ]
        return self.post("drop", files=uploads, **fields)

    def mark(self, regions):
        return self.post(f"regions/{self.get('state').json['edition']}", json=regions)

    def corners(self):
        """The first corner of each region in the report, by version."""
        text = re.search(r'<script id="data"[^>]*>(.*?)</script>', self.get("report").text, re.S)
        return {
            version["name"]: {each["name"]: each["points"][0] for each in version["regions"]}
            for version in json.loads(text[1])["versions"]
        }


@pytest.fixture(scope="module")
def browser():
    with Browser() as running:
        yield running


@pytest.fixture
def user(browser, tmp_path):
    from saccadia.workflows.serve.routes import create_app

    desk = Desk(Ink(), browser, tmp_path, viewers=5, seconds=1, seed=0)
    return User(create_app(desk, "key", 8765))


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/wrong/state", {}),
        ("/é/state", {}),
        ("/key/state", {"Host": "localhost:1"}),
        ("/key/state", {"Host": "other.invalid:8765"}),
        ("/key/state", {"Origin": "http://127.0.0.1:1"}),
        ("/key/state", {"Origin": "null"}),
    ],
)
def test_only_the_page_itself_is_answered(user, path, headers):
    assert user.client.get(path, base_url=HOME, headers=headers).status_code == 403
    assert user.get("state", headers={"Origin": HOME}).status_code == 200


def test_regions_outlast_adding_replacing_and_a_change_of_screen(user, tmp_path):
    user.drop({"a.png": png()})
    user.mark({"a.png": [BOX]})
    user.drop({"a.png": png(400, 240)})
    assert user.corners() == {"a.png": {"Mine": [10, 20]}, "a.png 2": {"Mine": [20, 40]}}
    user.mark({"a.png": [BOX | {"x": 50}], "a.png 2": [BOX]})
    user.drop({"c.png": png()}, replacing="a.png")
    assert user.post("choose", screen="phone").json["screen"] == "phone"
    assert list(user.corners().items()) == [
        ("c.png", {"Mine": [50, 20]}),
        ("a.png 2", {"Mine": [10, 20]}),
    ]
    user.post("remove", name="c.png")
    assert [file.name for file in tmp_path.rglob("*.png")] == ["a.png"]


def test_a_refusal_names_its_cause_and_changes_nothing(user, tmp_path):
    before = user.drop({"a.png": png()}).json
    user.client.application.config["MAX_CONTENT_LENGTH"] = 20_000
    for reply, cause in (
        (user.drop({"b.png": png(), "notes.txt": "words"}, replacing="a.png"), "notes.txt"),
        (user.drop({"../b.png": png()}), "cannot be the name"),
        (user.drop({"b.png": bytes(30_000)}), "limited to 200 MB"),
        (user.drop({f"{n}.png": png() for n in range(12)}), "at most 12"),
        (user.post("choose", screen="laptop", width="wide"), "number with a unit"),
        (user.post("visit", address="file:///a.html"), "begins with http"),
        (user.post("remove", name="b.png"), "no version named"),
        (user.post("regions/0", json={"a.png": [BOX]}), "not kept"),
        (user.mark("regions.json"), "lists by version"),
    ):
        assert reply.status_code in (400, 413)
        assert cause in reply.text and str(tmp_path) not in reply.text
    assert user.get("state").json == before
    assert len(list(tmp_path.iterdir())) == 1


@needs_pdfium
def test_the_automatic_screen_suits_the_first_design(user):
    for name, content, screen in (
        ("a.png", png(), "laptop"),
        ("b.png", png(780, 1688), "phone"),
        ("c.pdf", pdf(POSTER), "paper"),
    ):
        assert user.drop({name: content}).json["screen"] == screen
        user.post("remove", name=name)


@needs_browser
def test_a_renamed_element_is_followed_and_a_dropped_page_stays_offline(user):
    with site({"/": ("text/html", shop(button=(150, 300)))}) as (address, asked):
        state = user.drop({"a.html": f'{shop()}<img src="{address}/a.png">'}).json
        assert state["versions"][0]["isWithheld"] and not asked
        user.mark({"a.html": [{"name": "Buy", "x": 100, "y": 400, "width": 200, "height": 80}]})
        user.post("visit", address=address.removeprefix("http://"))
        assert list(user.corners().values()) == [{"Buy": [100, 400]}, {"Buy": [150, 300]}]
        user.post("choose", screen="phone", online="on")
        assert "/a.png" in asked
        assert list(user.corners().values()) == [{"Buy": [100, 400]}, {"Buy": [150, 300]}]


@pytest.mark.parametrize(
    ("dropped", "designs"),
    [
        ("b.png a.png b.png", ["b.png", "a.png", "b 2.png"]),
        ("a.html hero.png s.css b.png", ["a.html", "b.png"]),
        ("a.html img/x.png", ["a.html"]),
        ("s/b.html s/a.html s/x.png s/more/c.html", ["a.html", "b.html"]),
        ("v1/index.html v2/index.html", ["v1/index.html", "v2/index.html"]),
        ("shots/b.png shots/a.png shots/notes.txt", ["a.png", "b.png"]),
    ],
)
def test_a_pages_own_files_are_not_versions(tmp_path, dropped, designs):
    markup = b'<img src="hero.png"><img src="./img/x.png"><a href="b.html">ab.png</a>'
    files = [(name, BytesIO(markup)) for name in dropped.split()]
    assert list(save_drop(files, tmp_path)) == designs


def test_an_address_may_leave_out_its_beginning():
    for text, url in ("shop.invalid/a", "https://shop.invalid/a"), (" [::1]:80", "http://[::1]:80"):
        assert [document.url for document in typed_address(text).values()] == [url]


def test_a_taken_port_and_a_missing_extra_are_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(sc.InputError, match="cannot use port"), serving(Ink(), port=port):
            pass
    monkeypatch.setitem(sys.modules, "werkzeug.serving", None)
    with pytest.raises(sc.InputError, match=r"\.\[pages\]"), serving(Ink()):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_serves_on_loopback_and_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "saccadia", "serve", "--no-open", "--model", "uniform"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", address)
            with build_opener(ProxyHandler({})).open(address) as reply:
                assert b"Drop a design" in reply.read()
            assert list(tmp_path.iterdir())
        finally:
            server.send_signal(signal.SIGTERM)
    assert (server.returncode, list(tmp_path.iterdir())) == (0, [])
