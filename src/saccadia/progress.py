"""What a user is told during a run: progress, and why something failed."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from threading import Lock
from time import monotonic
from typing import TypeVar

from saccadia.errors import InputError

Item = TypeVar("Item")
_log = logging.getLogger(__name__)
_showing = Lock()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Iterate with a bar in a terminal, or in a log a line per tenth and at least one a minute.

    Both show only when the `saccadia` logger is at INFO level, as it is in the command. A loop
    inside one that is being tracked shows nothing.
    """
    total = len(items) if total is None and isinstance(items, Sized) else total
    if not _log.isEnabledFor(logging.INFO) or total in (0, 1) or not _showing.acquire(False):
        yield from items
        return
    try:
        yield from (_with_bar if sys.stderr.isatty() else _with_lines)(items, description, total)
    finally:
        _showing.release()


def _with_bar(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        yield from bar.track(items, total, description=description)


def _with_lines(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    last_line = monotonic()
    for done, item in enumerate(items, 1):
        yield item
        is_new_tenth = total and 10 * done // total > 10 * (done - 1) // total
        if is_new_tenth or monotonic() - last_line > 60:
            last_line = monotonic()
            _log.info("%s: %d of %s", description, done, total or "?")


def describe(error: Exception) -> str:
    """The cause of an error, in a line."""
    if isinstance(error, MemoryError):
        return "out of memory; use a smaller input or fewer workers"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"
