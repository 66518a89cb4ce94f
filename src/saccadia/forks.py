"""Polars waits for ever in a process that was forked after its parent used it. This fails first."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from saccadia.errors import InputError

_POOL_THREAD = re.compile(r"polars-\d|async-executor")
_parent_used_polars = _is_stranded = False


def can_use_tables() -> bool:
    """Whether Polars works in this process."""
    return not _is_stranded


def check_tables_work() -> None:
    """Refuse work on tables that would hang."""
    if _is_stranded:
        raise InputError(
            "tables cannot be used in a worker that was forked after its parent used Polars; "
            'start workers with multiprocessing.get_context("spawn")'
        )


def _has_used_polars(process: int) -> bool:
    """Whether its threads run there. Where they cannot be listed, an import counts as use."""
    if "polars" not in sys.modules:
        return False
    names = []
    for thread in Path(f"/proc/{process}/task").glob("*/comm"):
        with suppress(OSError):  # it has ended
            names.append(thread.read_text(errors="replace"))
    return not names or any(map(_POOL_THREAD.match, names))


def _before_fork() -> None:
    global _parent_used_polars
    _parent_used_polars = _has_used_polars(os.getpid())


def _in_child() -> None:
    global _is_stranded
    _is_stranded |= _parent_used_polars


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
    workers = sys.modules.get("multiprocessing")
    if workers and workers.parent_process() and workers.get_start_method(True) == "fork":
        _is_stranded = _has_used_polars(os.getppid())  # first imported after the fork
