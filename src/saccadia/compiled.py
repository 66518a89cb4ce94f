"""Compiled kernels and the threads that run them.

Kernels release the GIL and are spread over plain Python threads. Numba's own `parallel=True` is
avoided: its layers abort when two threads enter at once, or hang after a fork.
"""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from threading import current_thread
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_POOL_NAME = "saccadia-kernel"


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def compile_on_first_call(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        try:
            compiled.enable_caching()
        except RuntimeError:  # nowhere to write, so each process compiles for itself
            logging.getLogger(__name__).debug("cannot cache %s", function.__name__)
        return cast(Function, compiled)

    return compile_on_first_call


def kernel(function: Function) -> Function:
    """Compile `function`, letting sums be reordered. It must not rely on NaN or infinity."""
    return _compiler(fastmath=True)(function)


def exact_kernel(function: Function) -> Function:
    """Compile `function` with IEEE arithmetic, for code that needs NaN, infinity or exact ties."""
    return _compiler()(function)


def inline(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it, so that loops still vectorise."""
    return _compiler(fastmath=True, forceinline=True)(function)


def thread_count() -> int:
    """Threads for one kernel: the usable cores, or the variable NUMBA_NUM_THREADS."""
    return int(os.environ.get("NUMBA_NUM_THREADS", numba.config.NUMBA_NUM_THREADS))


def in_threads(work: Callable[[int, int], object], count: int, *, at_least: int = 1) -> None:
    """Call `work(start, stop)` on slices of `range(count)`, of `at_least` items, side by side."""
    nested = current_thread().name.startswith(_POOL_NAME)
    parts = 1 if nested else max(1, min(thread_count(), count // at_least))
    first, *others = pairwise(count * part // parts for part in range(parts + 1))
    pending = [_pool(os.getpid()).submit(work, *bounds) for bounds in others]
    work(*first)
    for future in pending:
        future.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process, since threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix=_POOL_NAME)


@cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("Compiling for this machine; later runs start faster.")


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("saccadia."):
            _announce_compiling()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilingNotice())
