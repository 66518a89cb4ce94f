"""The user's own Chrome, Chromium or Edge, run without a window and without their profile."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self, TypeVar

from saccadia.designs.design import refuse_without_extra
from saccadia.errors import InputError

if TYPE_CHECKING:
    from playwright.sync_api import Browser as Running
    from playwright.sync_api import Playwright

Result = TypeVar("Result")
BROWSER_VARIABLE = "SACCADIA_CHROME"
_PROGRAMS = "chromium", "chromium-browser", "google-chrome", "microsoft-edge"
_CHANNELS = "chrome", "msedge"  # which Playwright finds where their installers put them
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_PLAIN = ["--disable-gpu", "--disable-quic", "--disable-lcd-text", "--no-pings"]
# No host resolves, not even one given by its number, so nothing that a page tries can get out.
_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class Browser:
    """A browser that starts when it is first needed, and stops at the end of a `with` block.

    Playwright is bound to one thread and refuses one that has an event loop, as a notebook's has.
    So it gets a thread of its own.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "saccadia-browser")
        self._open = ExitStack()
        self._driver: Playwright | None = None
        self._running: dict[bool, Running] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._driver:
            self._thread.submit(self._open.close).exception()  # Ctrl+C may have ended it already
        self._thread.shutdown()

    def run(self, work: "Callable[[Running], Result]", *, online: bool) -> Result:
        """`work`, on a browser that can reach other machines only if `online`."""
        return self._thread.submit(lambda: work(self._started(online))).result()

    def _started(self, online: bool) -> "Running":
        try:
            from playwright.sync_api import sync_playwright
        except ImportError:
            refuse_without_extra("drawing a web page or an SVG")
        self._driver = self._driver or self._open.enter_context(sync_playwright())
        if online not in self._running or not self._running[online].is_connected():
            self._running[online] = self._open.enter_context(_launch(self._driver, online))
        return self._running[online]


def _launch(driver: "Playwright", online: bool) -> "Running":
    from playwright.sync_api import Error

    def launch(program: str | None = None, channel: str | None = None) -> "Running":
        return driver.chromium.launch(
            executable_path=program,
            channel=channel,
            args=_QUIET + _PLAIN + ([] if online else _OFFLINE),
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        )

    chosen = os.environ.get(BROWSER_VARIABLE)
    if program := chosen or next(filter(None, map(shutil.which, _PROGRAMS)), None):
        try:
            return launch(shutil.which(program) or program)
        except Error as error:
            raise InputError(
                f"cannot start {program} ({error.message.splitlines()[0]}); "
                f"set {BROWSER_VARIABLE} to the path of Chrome, Chromium or Edge"
            ) from None
    for channel in _CHANNELS:
        with suppress(Error):
            return launch(channel=channel)
    raise InputError(
        "drawing a web page or an SVG needs Google Chrome, Chromium or Microsoft Edge; install "
        f"one, or set {BROWSER_VARIABLE} to its path"
    )
