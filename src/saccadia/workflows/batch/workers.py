"""Worker processes on this machine: single-threaded, replaced when they die, never orphaned.

Workers are plain subprocesses that talk in pickles over their standard streams. Unlike a
`multiprocessing` pool, they need no guard in the caller's script, and one death breaks no other.
"""

import logging
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeAlias

from saccadia.progress import describe

Job: TypeAlias = Callable[[Any], Any]
Named: TypeAlias = tuple[str, Any]

ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in (
        "MKL_NUM",
        "NUMBA_NUM",
        "OMP_NUM",
        "OPENBLAS_NUM",
        "POLARS_MAX",
        "VECLIB_MAXIMUM",
    )
}
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    """What stands in for the result of an item that could not be done."""

    cause: str


WORKER_DIED = Failure("it ended every worker that took it; it may need more memory than is free")


def attempt(job: Job, item: Any) -> Any:
    """`job(item)`, or the `Failure` that it met."""
    try:
        return job(item)
    except Exception as error:
        return Failure(describe(error))


def run_locally(job: Job, items: Iterable[Named], count: int | None) -> Generator[Named]:
    """Yield each item's name and result as `count` workers, or one per core, finish them."""
    import joblib  # type: ignore[import-untyped, unused-ignore]

    # The wrapper carries classes that a script or a notebook defines, which workers cannot import.
    wrapped = joblib.wrap_non_picklable_objects(partial(attempt, job), keep_wrapper=False)
    packed_job, waiting = pickle.dumps(wrapped), iter(items)
    inbox: SimpleQueue[tuple[_Worker, str, Any]] = SimpleQueue()
    workers: set[_Worker] = set()
    retried, announced = set(), set()

    def assign(worker: _Worker | None, task: Named | None) -> None:
        if task is not None:
            worker = worker or _Worker(packed_job, inbox)
            workers.add(worker)
            worker.take(task)
        elif worker is not None:
            workers.remove(worker)
            worker.stop()

    try:
        for _ in range(count or joblib.cpu_count()):
            assign(None, next(waiting, None))
        while workers:
            worker, kind, content = inbox.get()
            name = worker.task[0]
            if kind == "result":
                assign(worker, next(waiting, None))
                yield name, content
            elif kind == "warning":
                warnings.warn(content, stacklevel=1)
            elif kind == "notice" and content not in announced:
                announced.add(content)
                _log.log(*content)
            elif kind == "broken":
                raise ChildProcessError(f"a worker could not start: {content}")
            elif kind == "ended" and worker in workers:
                assign(worker, None)
                if name in retried:
                    assign(None, next(waiting, None))
                    yield name, WORKER_DIED
                else:  # the item may be innocent: the system ends processes when memory is short
                    retried.add(name)
                    assign(None, worker.task)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """A process that does one item at a time, and whose messages arrive in `inbox`."""

    task: Named

    def __init__(self, packed_job: bytes, inbox: "SimpleQueue[tuple[_Worker, str, Any]]") -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            start_new_session=True,  # Ctrl-C reaches only the parent, which stops its workers
        )
        self._listener = Thread(target=self._listen, args=(inbox,), daemon=True)
        self._listener.start()
        self._send(packed_job)

    def take(self, task: Named) -> None:
        self.task = task
        self._send(pickle.dumps(task[1]))

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
            self._listener.join()

    def _send(self, packed: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # the listener reports a worker's death
            pickle.dump(packed, self._process.stdin)
            self._process.stdin.flush()

    def _listen(self, inbox: "SimpleQueue[tuple[_Worker, str, Any]]") -> None:
        assert self._process.stdout is not None
        try:
            while True:
                kind, content = pickle.load(self._process.stdout)
                inbox.put((self, kind, content))
        except (EOFError, pickle.UnpicklingError):
            inbox.put((self, "ended", None))
        except Exception as error:
            inbox.put((self, "broken", describe(error)))


def serve() -> None:
    """A worker's life: load the job, then answer each item until the parent is gone."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a job prints must not reach the parent as a reply
    requests: SimpleQueue[bytes] = SimpleQueue()

    def reply(kind: str, content: object) -> None:
        with suppress(BrokenPipeError):
            replies.write(pickle.dumps((kind, content)))
            replies.flush()

    def read_requests() -> None:
        try:
            with os.fdopen(os.dup(0), "rb") as stream:
                while True:
                    requests.put(pickle.load(stream))
        finally:
            os._exit(0)  # the stream ends with the parent, however it died

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            reply("notice", (record.levelno, record.getMessage()))

    Thread(target=read_requests, daemon=True).start()
    log = logging.getLogger("saccadia")
    log.addHandler(Forward())
    log.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: reply("warning", message)
    job = attempt(pickle.loads, requests.get())
    if isinstance(job, Failure):
        reply("broken", job.cause)
        return
    while True:
        reply("result", job(pickle.loads(requests.get())))
