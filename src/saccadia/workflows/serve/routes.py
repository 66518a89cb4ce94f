"""The local page's requests, and the checks that keep other sites and other users out."""

from pathlib import Path
from secrets import compare_digest
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import WSGIRequestHandler

from saccadia import display
from saccadia.errors import InputError
from saccadia.limits import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES
from saccadia.progress import describe
from saccadia.workflows.serve.desk import Desk, ViewOptions

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' data: blob:; form-action 'none'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class QuietHandler(WSGIRequestHandler):
    """Logs no requests, for their paths hold the token."""

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


def create_app(desk: Desk, token: str, port: int) -> Flask:
    """Everything lies under /`token`/. A cookie would also go to this machine's other servers."""
    root = f"/{token}"
    studio = Path(display.__file__).with_name("studio")
    app = Flask(__name__, static_folder=studio, static_url_path=f"{root}/studio")
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, MAX_FORM_PARTS=MAX_UPLOAD_FILES + 1)
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            abort(403, "This page answers only itself, on this machine.")
        if not compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `saccadia serve` printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    @app.errorhandler(InputError)
    @app.errorhandler(MemoryError)
    def refuse(error: Exception) -> Response:
        message, status = describe(error), 400
        if isinstance(error, HTTPException):
            message, status = error.description or error.name, error.code or status
        if isinstance(error, RequestEntityTooLarge):
            message = (
                f"a drop is limited to {MAX_UPLOAD_BYTES / 1e6:g} MB and {MAX_UPLOAD_FILES:,} files"
            )
        return Response(message.encode(errors="replace"), status, mimetype="text/plain")

    @app.get(f"{root}/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"{root}/state")
    def state() -> dict[str, Any]:
        return desk.state() | {"mostBytes": MAX_UPLOAD_BYTES, "mostFiles": MAX_UPLOAD_FILES}

    @app.get(f"{root}/report")
    def report() -> bytes:
        return desk.report().encode(errors="replace")

    @app.post(f"{root}/drop")
    def drop() -> dict[str, Any]:
        files = [(file.filename or "", file.stream) for file in request.files.getlist("files")]
        desk.drop(files, request.form.get("replacing"))
        return state()

    @app.post(f"{root}/visit")
    def visit() -> dict[str, Any]:
        desk.visit(request.form["address"], request.form.get("replacing"))
        return state()

    @app.post(f"{root}/reload")
    def reload() -> dict[str, Any]:
        desk.reload(request.form["name"])
        return state()

    @app.post(f"{root}/remove")
    def remove() -> dict[str, Any]:
        desk.remove(request.form["name"])
        return state()

    @app.post(f"{root}/choose")
    def choose() -> dict[str, Any]:
        form = request.form
        width = form.get("width", "").strip()
        desk.choose(ViewOptions(screen=form["screen"], width=width, online="online" in form))
        return state()

    @app.post(f"{root}/regions/<int:edition>")
    def regions(edition: int) -> dict[str, Any]:
        if not isinstance(edited := request.get_json(), dict):  # text would be taken for a path
            raise InputError("regions are lists by version name")
        desk.mark(edited, edition)
        return {}

    return app
