"""Small web pages and PDF files whose parts lie at known places, and a server for them."""

import shutil
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from threading import Thread

import pytest

needs_browser = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which("chromium")), reason="needs Playwright, Chromium"
)
needs_pdfium = pytest.mark.skipif(not find_spec("pypdfium2"), reason="needs pypdfium2")


def at(x, y, width, height, more=""):
    """The attribute that puts an element in a box."""
    box = f"left:{x}px;top:{y}px;width:{width}px;height:{height}px"
    return f'style="position:absolute;box-sizing:border-box;border:0;margin:0;{box};{more}"'


def html(body, head=""):
    return (
        '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'{head}<body style="margin:0;font:16px sans-serif">{body}'
    )


def shop(headline="Fresh bread daily", button=(100, 400), colour="#000", label="Order now"):
    return html(
        f'<div class="site-logo" {at(20, 20, 80, 40, "background:#999")}></div>'
        f'<nav {at(140, 30, 220, 20)}><a href="#a">Loaves</a> <a href="#b">Cakes</a></nav>'
        f"<h1 {at(20, 150, 360, 90)}>{headline}</h1>"
        f'<div role="img" aria-label="A loaf" {at(20, 560, 200, 150, "background:#777")}></div>'
        + (
            f'<button id="buy" {at(*button, 200, 80, f"background:{colour}")}>{label}</button>'
            if button
            else ""
        )
    )


def pdf(*contents, size=(400, 600), extra=""):
    """A page for each content stream. They can use the font /F, and a grey picture /P."""
    picture = "/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8"

    def stream(facts, content):
        return f"<<{facts}/Length {len(content)}>>\nstream\n{content}\nendstream"

    kids = " ".join(f"{5 + 2 * page} 0 R" for page in range(len(contents)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        stream(picture, "@"),
    ]
    for content in contents:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]{extra}"
            f"/Resources<</Font<</F 3 0 R>>/XObject<</P 4 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            stream("", content),
        ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


POSTER = (
    "BT /F 36 Tf 40 520 Td (Summer fair) Tj ET q 200 0 0 150 100 300 cm /P Do Q "
    "BT /F 12 Tf 40 200 Td (Games and music) Tj 0 -15 Td (all day long) Tj ET "
    "BT /F 12 Tf 40 60 Td (Free entry) Tj ET"
)


@contextmanager
def site(files):
    """Serves {path: (media type, bytes or text)} on loopback. Yields its address and its log."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            media, body = files.get(self.path, ("text/plain", "none"))
            self.send_response(200 if self.path in files else 404)
            self.send_header("Content-Type", media)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
