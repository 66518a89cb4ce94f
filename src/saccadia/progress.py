"""What a user is told during a run: progress, and why something failed."""

import logging
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from saccadia.errors import InputError

Item = TypeVar("Item")
_log = logging.getLogger(__name__)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Iterate with a bar in a terminal, or a line per tenth in a log.

    Both show only when the `saccadia` logger is at INFO level, as it is in the command.
    """
    total = len(items) if total is None and isinstance(items, Sized) else total
    if not _log.isEnabledFor(logging.INFO) or total in (0, 1):
        yield from items
        return
    from rich import console, progress

    terminal = console.Console(stderr=True)
    if terminal.is_terminal:
        yield from progress.track(items, description, total, console=terminal, transient=True)
        return
    for done, item in enumerate(items, 1):
        yield item
        if total and 10 * done // total > 10 * (done - 1) // total:
            _log.info("%s: %d of %d", description, done, total)


def describe(error: Exception) -> str:
    """The cause of an error, in a line."""
    if isinstance(error, MemoryError):
        return "out of memory; use a smaller input or fewer workers"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"
