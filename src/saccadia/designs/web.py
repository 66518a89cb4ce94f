"""A web page or an SVG drawing as pixels, with its elements."""

import json
import mimetypes
import os
import re
from base64 import b64decode
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Size
from saccadia.decoding import check_pixel_count, decode_picture
from saccadia.designs.browser import Browser
from saccadia.designs.design import Design, Element
from saccadia.designs.sizes import banner_width
from saccadia.designs.sources import Document, name_of_address
from saccadia.errors import InputError
from saccadia.limits import MAX_LOADING_S, MAX_PIXELS

if TYPE_CHECKING:
    from playwright.sync_api import Browser as Running
    from playwright.sync_api import Page, Request, Response, Route

_STRAGGLERS_MS = 5_000  # how long a page that is otherwise ready may go on loading
_STRIP_PX = 8_192  # a browser cannot draw much more at once
_LEAST_SVG_SIDE = 800
_VISIBLE_PARTS = {"document", "font", "image", "script", "stylesheet"}
# Where a folder seems to be. We answer for it inside the browser, which never connects to port 1.
_SITE = "http://design.localhost:1/"
_MEDIA = mimetypes.MimeTypes()  # the standard types, whatever this machine calls them
_PHONE_AGENT = (
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{} Mobile Safari/537.36"
)


@dataclass(frozen=True, kw_only=True)
class Viewport:
    """What a page is laid out in, in CSS pixels.

    An SVG fills the width only if the window `is_chosen`. A page in a `slot`, such as a banner, is
    as tall as its content, even where that is less than the window.
    """

    size: Size
    is_phone: bool = False
    is_chosen: bool = False
    is_slot: bool = False


@dataclass(frozen=True, kw_only=True)
class Reach:
    """What a file may load: from other machines if `online`, and from `folder` if one is given.

    It is then shown as a web server would show that folder, and can read no other file.
    """

    online: bool = True
    folder: Path | None = None


ANYWHERE = Reach()  # as when the file is opened in a browser


def draw_page(
    browser: Browser, document: Document, window: Viewport, selectors: Collection[str], reach: Reach
) -> Design:
    """The whole length of a page, as it looks once it has loaded and been scrolled through."""
    if isinstance(document.location, str):
        reach = ANYWHERE
    elif not document.location.is_file():
        raise InputError(f"{document.location} does not exist")

    def draw(running: "Running") -> Design:
        with _tab(running, document, window, reach) as tab:
            return _Visit(tab, document, reach).draw(window, selectors)

    return browser.run(draw, online=reach.online)


@contextmanager
def _tab(
    running: "Running", document: Document, window: Viewport, reach: Reach
) -> Iterator["Page"]:
    """A tab that shares nothing with any other. Faults in the block name the document."""
    from playwright.sync_api import Error, TimeoutError

    is_phone = window.is_phone and document.kind == "html" and not window.is_slot
    try:
        context = running.new_context(
            viewport={"width": window.size[0], "height": window.size[1]},
            is_mobile=is_phone,
            has_touch=is_phone,
            user_agent=_PHONE_AGENT.format(running.version) if is_phone else None,
            accept_downloads=False,
            service_workers="block",
        )
        with closing(context):
            context.set_default_timeout(1000 * MAX_LOADING_S)
            if reach.online and reach.folder:  # as a file has; older browsers do not ask for it
                with suppress(Error):
                    context.grant_permissions(["local-network-access"])
            yield context.new_page()
    except TimeoutError:
        raise InputError(f"{_called(document)} was not ready within {MAX_LOADING_S} s") from None
    except Error as error:
        code = re.search(r"net::ERR_(\w+)", error.message)
        cause = code[1].lower().replace("_", " ") if code else error.message.splitlines()[0]
        if "Download is starting" in error.message:
            cause = "it is a download, so save it and give the file"
        raise InputError(f"cannot open {_called(document)}: {cause}") from None


def _called(document: Document) -> str:
    place = document.location
    return name_of_address(place) if isinstance(place, str) else place.name


class _Visit:
    """One document in one tab, and the files that it asks for."""

    def __init__(self, tab: "Page", document: Document, reach: Reach) -> None:
        self.tab, self.document, self.reach = tab, document, reach
        self.name = _called(document)
        self.uses_network = False
        self.missing: list[str] = []  # the names of files
        self.withheld: list[str] = []  # the names of hosts
        tab.on("request", self._note_request)
        tab.on("requestfailed", lambda request: self._note_missing(request))
        tab.on("response", self._note_reply)
        self.url = document.url
        if reach.folder and document.path.suffix.lower() != ".mhtml":  # which holds all it shows
            self.url = _SITE + quote(document.path.relative_to(reach.folder).as_posix())
            tab.context.route(f"{_SITE}**", partial(self._answer, reach.folder))

    def draw(self, window: Viewport, selectors: Collection[str]) -> Design:
        reply = self.tab.goto(self.url, wait_until="domcontentloaded")
        if reply and reply.status >= 400:
            raise InputError(f"{self.name} answered {reply.status} {reply.status_text}".strip())
        media = reply.headers.get("content-type", "") if reply else ""
        if "pdf" in media:
            raise InputError(f"{self.name} is a PDF; save it and give the file")
        is_svg = self.document.kind == "svg" or "image/svg" in media
        if reply and media.startswith("image/") and not is_svg:
            return Design(_decoded(reply.body()))
        self._wait_for_files()
        width_cm = self._fit_svg(window) if is_svg else None
        self._call("settle", mostPixels=MAX_PIXELS)
        self._wait_for_files()
        found = self._call("survey", selectors=list(selectors), isSlot=window.is_slot)
        if invalid := found["invalid"]:
            raise InputError(f"{invalid[0]!r} is not a valid CSS selector")
        pixels = self._photograph(found["size"])
        elements = tuple(
            Element(each["kind"], each["text"], tuple(each["box"]), frozenset(each["marks"]))
            for each in found["elements"]
        )
        selected = {selector: list(map(tuple, boxes)) for selector, boxes in found["selected"]}
        faults = tuple(self._faults(pixels))
        return Design(pixels, elements, selected, width_cm, faults, bool(self.withheld))

    def _call(self, script: str, **arguments: object) -> Any:
        """The result of one of our scripts. Unlike `evaluate`, this gives up on a stuck page."""
        source = Path(__file__).with_name(f"{script}.js").read_text("utf-8")
        call = f"async (given) => {{ {source}\n return JSON.stringify([await {script}(given)]); }}"
        return json.loads(self.tab.wait_for_function(call, arg=arguments).json_value())[0]

    def _wait_for_files(self) -> None:
        from playwright.sync_api import TimeoutError

        with suppress(TimeoutError):
            self.tab.wait_for_load_state("load", timeout=_STRAGGLERS_MS)
            if self.uses_network:
                self.tab.wait_for_load_state("networkidle", timeout=_STRAGGLERS_MS)

    def _fit_svg(self, window: Viewport) -> float | None:
        """Make the drawing fill the tab, at a size that suits it. Returns its printed width."""
        if not (stated := self._call("stretch")):
            raise InputError(f"{self.name} is not a valid SVG drawing")
        width, height = stated["size"]
        if window.is_slot:
            scale = 2 * window.size[0] / width
        elif banner_width((width, height)):
            scale = 1
        else:
            least = max(1, _LEAST_SVG_SIDE / max(width, height))
            scale = window.size[0] / width if window.is_chosen else least
        size = round(scale * width), round(scale * height)
        check_pixel_count(size)
        self.tab.set_viewport_size({"width": size[0], "height": size[1]})
        return width * 2.54 / 96 if stated["isPrinted"] else None

    def _photograph(self, size: Size) -> Array:
        """The page with its scripts stopped, for they would react to being photographed whole."""
        check_pixel_count(size)
        session = self.tab.context.new_cdp_session(self.tab)
        session.send("Emulation.setScriptExecutionDisabled", {"value": True})
        session.send("Runtime.terminateExecution")  # which would hold up the rest without limit
        strips = []
        for top in range(0, size[1], _STRIP_PX):
            height = min(_STRIP_PX, size[1] - top)
            clip = {"x": 0, "y": top, "width": size[0], "height": height, "scale": 1}
            options = {"clip": clip, "captureBeyondViewport": True, "optimizeForSpeed": True}
            strips.append(b64decode(session.send("Page.captureScreenshot", options)["data"]))
        return np.concatenate([_decoded(strip) for strip in strips])

    def _note_request(self, request: "Request") -> None:
        if _is_remote(request) and self.reach.online:
            self.uses_network = True
        elif _is_remote(request) and request.resource_type in _VISIBLE_PARTS:
            self.withheld.append(urlsplit(request.url).hostname or "")

    def _note_reply(self, reply: "Response") -> None:
        if reply.status >= 400:
            self._note_missing(reply.request)

    def _note_missing(self, request: "Request") -> None:
        if request.is_navigation_request() and request.frame == self.tab.main_frame:
            return  # the page itself, which a redirect may have cut short
        name = unquote(urlsplit(request.url).path.rpartition("/")[2]) or "a page"
        is_withheld = _is_remote(request) and not self.reach.online
        if request.resource_type in _VISIBLE_PARTS and name != "favicon.ico" and not is_withheld:
            self.missing.append(name)

    def _answer(self, folder: Path, route: "Route") -> None:
        """A file of `folder`. The site's root may be any folder on the way down to the page."""
        asked = unquote(urlsplit(route.request.url).path).lstrip("/")
        for root in reversed(self.document.path.relative_to(folder).parents):
            file = folder / root / asked
            if os.path.isfile(file) and file.resolve().is_relative_to(folder):  # noqa: PTH113
                body, media = file.read_bytes(), _MEDIA.guess_type(file.name)[0] or "text/plain"
                is_bare = media == "text/html" and b"charset" not in body[:1024].lower()
                route.fulfill(body=body, content_type=media + "; charset=utf-8" * is_bare)
                return
        route.fulfill(status=404)

    def _faults(self, pixels: Array) -> Iterator[str]:
        if self.withheld:
            yield f"{self.name} is drawn without what it asks for from {_listed(self.withheld)}"
        if self.missing:
            remedy = "; drop the page's whole folder" if self.reach.folder else ""
            yield f"{self.name} is drawn without {_listed(self.missing)} (not loaded){remedy}"
        if (pixels == pixels[0, 0]).all():
            yield f"{self.name} is blank; if it needs a web server, give its address there"


def _is_remote(request: "Request") -> bool:
    return request.url.startswith("http") and not request.url.startswith(_SITE)


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _decoded(file: bytes) -> Array:
    with Image.open(BytesIO(file)) as picture:
        return decode_picture(picture, keep_alpha=False)
