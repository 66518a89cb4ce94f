"""The workers of a Dask cluster, in the place of this machine's own.

Each of Dask's threads hands its items to a process of ours. That one can be held to a thread and
stopped when it hangs, and nothing is changed for the cluster's other jobs.
"""

import logging
import pickle
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from saccadia import __version__
from saccadia.errors import InputError
from saccadia.progress import describe
from saccadia.workflows.batch.workers import WORKER_DIED, Crew, Job, Named, pack, relay

CONNECT_SECONDS = 10
ITEMS_PER_THREAD = 3  # submitted at a time: enough to keep workers busy, and memory flat
RECOUNT_SECONDS = 2  # workers may join and leave during a run
DESERTED_SECONDS = 120  # for a new worker to come, once the last has gone
_log = logging.getLogger(__name__)


class _DesertedError(ConnectionError):
    pass


def run_on_cluster(
    job: Job, items: Iterable[Named], address: str, timeout_s: float | None
) -> Generator[Named]:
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
            yield from _Run(client, address).results(pack(job), iter(items), timeout_s)
        except _DesertedError:
            raise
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


class _Run:
    """Waits for tasks, with an eye on the number of workers."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._threads: int | None = None
        self._counted, self._staffed = -float("inf"), float("inf")  # when last so

    def results(
        self, packed_job: bytes, items: Iterator[Named], timeout_s: float | None
    ) -> Iterator[Named]:
        from distributed import KilledWorker

        crew, suspects = self._share(packed_job, timeout_s), []
        running: dict[Any, Named] = {}
        announced: set[tuple[int, str]] = set()

        def submit(name: str, item: Any) -> Any:
            return self._submit(_do, crew, pickle.dumps((name, pickle.dumps(item))))

        while True:
            room = ITEMS_PER_THREAD * (self._threads or 1) - len(running)
            for task in islice(items, max(0, room)):
                running[submit(*task)] = task
            if not running:
                break
            task = running.pop(future := self._next())
            try:
                yield relay(future.result(), announced)
            except KilledWorker:
                suspects.append(task)
        for task in suspects:  # Dask blames all that a dead worker held, so each is tried alone
            future = submit(*task)
            self._next()
            try:
                yield relay(future.result(), announced)
            except KilledWorker:
                yield task[0], WORKER_DIED

    def _share(self, packed_job: bytes, timeout_s: float | None) -> Any:
        """The crew as a task's result, which travels to each worker and is remade if one dies."""
        crew = self._submit(_hire, packed_job, timeout_s, __version__)
        if error := self._next().exception():
            raise InputError(
                f"the cluster cannot load the job ({describe(error):.120}); "
                f"its scheduler and every worker need Saccadia {__version__} too"
            ) from error
        return crew

    def _submit(self, function: Any, *arguments: object) -> Any:
        future = self._client.submit(function, *arguments, pure=False)
        future.add_done_callback(self._finished.put)
        return future

    def _next(self) -> Any:
        while True:
            if monotonic() - self._counted >= RECOUNT_SECONDS:
                self._recount()
            with suppress(Empty):
                return self._finished.get(timeout=RECOUNT_SECONDS)

    def _recount(self) -> None:
        before, self._threads = self._threads, sum(self._client.nthreads().values())
        self._counted = monotonic()
        remedy = f"start them with: dask worker {self._address}"
        if self._threads:
            self._staffed = self._counted
        elif self._counted - self._staffed > DESERTED_SECONDS:
            raise _DesertedError(f"the cluster has no workers left; {remedy}")
        elif before:
            _log.warning("No workers are left. Waiting %d s; %s", DESERTED_SECONDS, remedy)
        elif before is None:
            _log.warning("Waiting for workers; %s", remedy)


def _hire(packed_job: bytes, timeout_s: float | None, version: str) -> Crew:
    if version != __version__:
        raise InputError(f"it has version {__version__}")
    return Crew(packed_job, timeout_s)


def _do(crew: Crew, packed_task: bytes) -> Any:
    """The task comes as bytes, or Dask would look inside it for keys and tasks."""
    return crew.do(*pickle.loads(packed_task))
