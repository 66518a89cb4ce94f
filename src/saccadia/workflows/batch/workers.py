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
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeAlias

from saccadia.errors import InputError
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
# Without a timeout, an item gets this many times as long as the slowest that has finished.
PATIENCE = 20
LEAST_WAIT_S, FIRST_WAIT_S = 600, 3600  # the second holds until an item has finished
NOTICE_S = 60
_POLL_S = 0.2
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    """What stands in for the result of an item that could not be done."""

    cause: str


WORKER_DIED = Failure("it ended every worker that took it; it may need more memory than is free")


@dataclass
class Reply:
    """An item's result, with what its worker said on the way."""

    name: str
    result: Any = WORKER_DIED
    warnings: list[Warning] = field(default_factory=list)
    notices: list[tuple[int, str]] = field(default_factory=list)
    broken: str | None = None  # why no worker can do any item


def attempt(job: Job, item: Any) -> Any:
    """`job(item)`, or the `Failure` that it met."""
    try:
        return job(item)
    except Exception as error:
        return Failure(describe(error))


def pack(job: Job) -> bytes:
    """A pickle that also carries the classes of a script or a notebook, which none can import."""
    import joblib  # type: ignore[import-untyped, unused-ignore]

    wrapped = joblib.wrap_non_picklable_objects(partial(attempt, job), keep_wrapper=False)
    try:
        return pickle.dumps(wrapped)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(
            f"the model cannot be sent to workers ({error}); make that part inside its methods, "
            "or give the model as module:Name"
        ) from error


def run_locally(
    job: Job, items: Iterable[Named], count: int | None, timeout_s: float | None
) -> Generator[Named]:
    """Yield each item's name and result as `count` workers, or one per core, finish them."""
    import joblib  # type: ignore[import-untyped, unused-ignore]

    crew, waiting = Crew(pack(job), timeout_s), iter(items)
    replies: SimpleQueue[Reply] = SimpleQueue()
    announced: set[tuple[int, str]] = set()

    def start(most: int) -> int:
        tasks = [(name, pickle.dumps(item)) for name, item in islice(waiting, most)]
        for task in tasks:
            Thread(target=lambda task=task: replies.put(crew.do(*task)), daemon=True).start()
        return len(tasks)

    try:
        running = start(count or joblib.cpu_count())
        while running:
            reply = replies.get()
            running += start(1) - 1
            yield relay(reply, announced)
    finally:
        crew.dismiss()


def relay(reply: Reply, announced: set[tuple[int, str]]) -> Named:
    """Repeat a worker's warnings, and any notice that is new; return the name and the result."""
    if reply.broken is not None:
        raise ChildProcessError(f"a worker could not start: {reply.broken}")
    for warning in reply.warnings:
        warnings.warn(warning, stacklevel=1)
    for notice in reply.notices:
        if notice not in announced:
            announced.add(notice)
            _log.log(*notice)
    return reply.name, reply.result


class Crew:
    """The workers of one job, as many as there are threads that hand it items."""

    def __init__(self, packed_job: bytes, timeout_s: float | None) -> None:
        self._packed_job, self._timeout_s = packed_job, timeout_s
        self._slowest_s: float | None = None
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._lock = Lock()
        self._stop_all = weakref.finalize(self, _stop, self._all)

    def __reduce__(self) -> tuple[type, tuple[bytes, float | None]]:
        """Each machine of a cluster starts workers of its own."""
        return Crew, (self._packed_job, self._timeout_s)

    def dismiss(self) -> None:
        with self._lock:
            self._stop_all()

    def do(self, name: str, packed_item: bytes) -> Reply:
        """Wait for an item's result. One that ends its worker gets a second, as it may be
        innocent: the system ends processes when memory is short."""
        reply = Reply(name)
        try:
            for _ in range(2):
                if reply.result is WORKER_DIED and (worker := self._free_worker()):
                    worker.send(packed_item)
                    if self._await(worker, reply := Reply(name)):
                        self._idle.append(worker)
                    else:
                        worker.stop()
        except OSError as error:
            reply.broken = describe(error)
        return reply

    def _free_worker(self) -> "_Worker | None":
        with self._lock:
            if not self._stop_all.alive:
                return None
            if self._idle:
                return self._idle.pop()
            self._all.append(worker := _Worker())
        worker.send(self._packed_job)
        return worker

    def _await(self, worker: "_Worker", reply: Reply) -> bool:
        """Fill in the reply, and return whether the worker can take another item."""
        began, notice_s = monotonic(), NOTICE_S
        while (waited := monotonic() - began) < (limit := self._limit_s(worker)):
            if waited > notice_s:
                _log.info("Still working on %s; giving it %.0f s in all.", reply.name, limit)
                notice_s *= 4
            try:
                kind, content = worker.messages.get(timeout=_POLL_S)
            except Empty:
                continue
            if kind == "ready":
                worker.is_ready, began = True, monotonic()
            elif kind == "warning":
                reply.warnings.append(content)
            elif kind == "notice":
                reply.notices.append(content)
            elif kind == "result":
                if not isinstance(content, Failure):
                    self._slowest_s = max(self._slowest_s or 0, monotonic() - began)
                reply.result = content
                return True
            else:  # it has ended, and says why if the fault is the job's
                reply.broken = content
                return False
        reply.result = Failure(f"it was not done after {limit:g} s; allow more with `timeout_s`")
        return False

    def _limit_s(self, worker: "_Worker") -> float:
        if worker.is_ready and self._timeout_s is not None:
            return self._timeout_s
        if self._slowest_s is None:
            return FIRST_WAIT_S
        return max(LEAST_WAIT_S, round(PATIENCE * self._slowest_s))


class _Worker:
    """A process that does one item at a time."""

    def __init__(self) -> None:
        self.is_ready = False
        self.messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            start_new_session=True,  # Ctrl-C reaches only the parent, which stops its workers
        )
        Thread(target=self._listen, daemon=True).start()

    def send(self, packed: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # the listener reports a worker's death
            pickle.dump(packed, self._process.stdin)
            self._process.stdin.flush()

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as stream:
            try:
                while True:
                    self.messages.put(pickle.load(stream))
            except (EOFError, pickle.UnpicklingError):
                self.messages.put(("ended", None))
            except Exception as error:
                self.messages.put(("ended", describe(error)))


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.stop()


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
        reply("ended", job.cause)
        return
    reply("ready", None)
    while True:
        reply("result", job(pickle.loads(requests.get())))
