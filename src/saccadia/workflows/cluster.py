"""The workers of a Dask cluster, in the place of this machine's own."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cache
from itertools import islice
from time import monotonic
from typing import Any

from saccadia import __version__
from saccadia.errors import InputError
from saccadia.workflows.workers import ONE_THREAD, WORKER_DIED, Job, Named, attempt

CONNECT_SECONDS = 10
ITEMS_PER_THREAD = 3  # submitted at a time: enough to keep workers busy, and memory flat
RECOUNT_SECONDS = 5  # workers may join and leave during a run
_log = logging.getLogger(__name__)


def run_on_cluster(job: Job, items: Iterable[Named], address: str) -> Generator[Named]:
    """Yield each item's name and result as the workers of the scheduler at `address` finish."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask: pip install "saccadia[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` prints"
        ) from error
    with client:
        if not client.nthreads():
            _log.info("Waiting for workers; start them with: dask worker %s", address)
        try:
            yield from _run(client, job, iter(items))
        except CancelledError as error:
            raise ConnectionError(
                f"lost the scheduler at {address}; run the same command to resume"
            ) from error


def _run(client: Any, job: Job, items: Iterator[Named]) -> Iterator[Named]:
    from distributed import KilledWorker, as_completed

    # As a task's result, the job travels once to each worker and is made again if one dies.
    shared_job = client.submit(_accept, [job], __version__, pure=False)
    try:
        shared_job.result()
    except KilledWorker as error:
        raise InputError("the cluster's workers died as they loaded the job") from error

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
    """Keeps Dask from looking inside an item for keys and tasks."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _accept(jobs: list[Job], version: str) -> Job:
    if version != __version__:
        raise InputError(f"the cluster has saccadia {__version__}; install {version} there too")
    return jobs[0]


def _attempt_on_one_thread(job: Job, wrapped: _Opaque) -> Any:
    _use_one_thread()
    return attempt(job, wrapped.item)


@cache
def _use_one_thread() -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
