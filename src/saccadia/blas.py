"""Keeping NumPy's matrix products on the calling thread."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit is the whole process's, so the first to enter sets it and the last lifts it."""

    def __init__(self) -> None:
        self.libraries = ThreadpoolController().select(user_api="blas")
        self.lock, self.holders, self.held = Lock(), 0, ExitStack()


@cache
def _limit_of(process: int) -> _Limit:
    """One per process, since a fork could copy the lock while it is taken."""
    return _Limit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Within this, results do not depend on the number of cores.

    Nor do small products wait for BLAS's own threads, which on a busy machine can take ten times
    as long as the work.
    """
    limit = _limit_of(os.getpid())
    with limit.lock:
        if not limit.holders:
            limit.held.enter_context(limit.libraries.limit(limits=1))
        limit.holders += 1
    try:
        yield
    finally:
        with limit.lock:
            limit.holders -= 1
            if not limit.holders:
                limit.held.close()
