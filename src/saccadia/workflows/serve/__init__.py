"""A page on this machine that takes designs and shows their report."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_urlsafe
from socket import create_server
from tempfile import TemporaryDirectory
from threading import Thread

from saccadia.designs.browser import Browser
from saccadia.designs.design import refuse_without_extra
from saccadia.errors import InputError, check_count
from saccadia.models import Model
from saccadia.workflows.serve.desk import Desk, ViewOptions

HOST = "127.0.0.1"


@contextmanager
def serving(
    model: Model,
    *,
    port: int = 0,
    screen: str | None = None,
    viewers: int = 200,
    seconds: float = 5.0,
    seed: int = 0,
) -> Iterator[str]:
    """Serve the local page until the `with` block ends, and yield its address.

    The address holds a secret token. What was dropped on the page is deleted at the end.

    Args:
        model: The model that predicts the gaze.
        port: The port on this machine; 0 takes any free one.
        screen: "desktop", "laptop" or "phone": the screen that the page starts with.
        viewers: How many viewers to simulate.
        seconds: How long each viewer looks at each screen.
        seed: Fixes every random choice.
    """
    try:
        from werkzeug.serving import make_server

        from saccadia.workflows.serve.routes import QuietHandler, create_app
    except ImportError:
        refuse_without_extra("saccadia serve")
    try:
        listener = create_server((HOST, check_count("port", port, 0, 65_535)))
    except OSError as error:
        raise InputError(f"cannot use port {port} ({error.strerror}); choose another") from None
    port, token = listener.getsockname()[1], token_urlsafe(24)
    with listener, TemporaryDirectory(prefix="saccadia-") as folder, Browser() as browser:
        desk = Desk(model, browser, Path(folder), viewers=viewers, seconds=seconds, seed=seed)
        desk.choose(ViewOptions(screen=screen or "auto"))
        app = create_app(desk, token, port)
        server = make_server(HOST, port, app, True, 1, QuietHandler, fd=listener.fileno())
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{HOST}:{port}/{token}/"
        finally:
            server.shutdown()
            server.server_close()
