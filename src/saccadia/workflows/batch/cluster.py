"""The workers of a Dask cluster, in the place of this machine's own."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from itertools import islice
from time import monotonic
from typing import Any

from saccadia import __version__
from saccadia.errors import InputError
from saccadia.progress import describe
from saccadia.workflows.batch.workers import ONE_THREAD, WORKER_DIED, Job, Named, attempt

CONNECT_SECONDS = 10
ITEMS_PER_THREAD = 3  # submitted at a time: enough to keep workers busy, and memory flat
RECOUNT_SECONDS = 5  # workers may join and leave during a run
_log = logging.getLogger(__name__)


def run_on_cluster(job: Job, items: Iterable[Named], address: str) -> Generator[Named]:
    """Yield each item's name and result as the workers of the scheduler at `address` finish."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs the extra `cluster`: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` prints"
        ) from error
    with _quiet(logging.getLogger("distributed.client")), client:
        try:
            if not client.nthreads():
                _log.info("Waiting for workers; start them with: dask worker %s", address)
            yield from _run(client, _share(client, job), iter(items))
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ConnectionError(f"lost the scheduler at {address}") from error


@contextmanager
def _quiet(log: logging.Logger) -> Iterator[None]:
    """Dask logs tracebacks for the deaths that it recovers from, and for those that we report."""
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


def _share(client: Any, job: Job) -> Any:
    """The job as a task's result, which travels once to each worker and is remade if one dies."""
    shared_job = client.submit(_accept, _Opaque(job), __version__, pure=False)
    try:
        shared_job.result()
    except Exception as error:
        raise InputError(
            f"the cluster cannot load the job ({describe(error):.120}); "
            f"install saccadia {__version__} for its scheduler and every worker"
        ) from error
    return shared_job


def _run(client: Any, shared_job: Any, items: Iterator[Named]) -> Iterator[Named]:
    from distributed import KilledWorker, as_completed

    def submit(item: Any) -> Any:
        return client.submit(_attempt_on_one_thread, shared_job, _Opaque(item), pure=False)

    finished = as_completed(loop=client.loop)
    running: dict[Any, Named] = {}
    suspects, window, counted = [], 0, -float("inf")
    while True:
        if monotonic() - counted > RECOUNT_SECONDS:
            window, counted = (
                ITEMS_PER_THREAD * max(1, sum(client.nthreads().values())),
                monotonic(),
            )
        for name, item in islice(items, max(0, window - len(running))):
            future = submit(item)
            running[future] = name, item
            finished.add(future)
        if not running:
            break
        future = next(finished)
        name, item = running.pop(future)
        try:
            yield name, future.result()
        except KilledWorker:
            suspects.append((name, item))
    for name, item in suspects:  # Dask blames all that a dead worker held, so each is tried alone
        try:
            yield name, submit(item).result()
        except KilledWorker:
            yield name, WORKER_DIED


class _Opaque:
    """Keeps Dask from looking inside a value for keys and tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _accept(job: _Opaque, version: str) -> Any:
    if version != __version__:
        raise InputError(f"it has version {__version__}")
    return job.value


def _attempt_on_one_thread(job: Job, item: _Opaque) -> Any:
    _use_one_thread()
    return attempt(job, item.value)


@cache
def _use_one_thread() -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
