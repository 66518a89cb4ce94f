"""One job on many items: on all cores or a cluster, with progress, failures and resuming."""

import errno
import logging
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from saccadia.errors import InputError, check_count, check_number
from saccadia.files import FilePath, claim_folder
from saccadia.forks import can_use_tables
from saccadia.limits import MAX_WORKERS
from saccadia.progress import describe, track
from saccadia.workflows.batch.cluster import run_on_cluster
from saccadia.workflows.batch.store import ResultStore
from saccadia.workflows.batch.workers import Failure, Job, Named, run_locally

Item = TypeVar("Item")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WithFiles:
    """A job's value, with the contents of files to write, by their paths in the output folder."""

    value: Any
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Batch:
    """A finished run: the names done, in the items' order, and the cause of each failure."""

    done: list[str]
    failures: dict[str, str]
    _store: ResultStore = field(repr=False)

    def results(self) -> Iterator[tuple[str, Any]]:
        """Each finished item's name and value, read from disk one at a time."""
        return ((name, self._store.load(name)) for name in self.done)

    def raise_failures(self) -> None:
        """Raise if any item failed. Call it once the others' results are written."""
        if self.failures:
            total = len(self.done) + len(self.failures)
            rest = "; the others are written" if self.done else ""
            raise InputError(f"{len(self.failures):,} of {total:,} failed, as named above{rest}")


def run_batch(
    job: Callable[[Item], Any],
    items: Mapping[str, Item],
    *,
    out: FilePath,
    settings: Mapping[str, Any],
    identity: str = "",
    outputs: Collection[str] = (),
    sources: Callable[[Item], Iterable[Path] | None] = lambda item: (),
    files: Callable[[str], Collection[str]] = lambda name: (),
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    overwrite: bool = False,
) -> Batch:
    """Run a job on each of the named items whose result a folder does not hold yet.

    Only this process writes. A lone item runs here, and its error is raised. Among several, an item
    that fails, ends its worker or takes too long is named, and costs only itself.

    Args:
        job: A picklable function of an item. It returns a value that JSON can hold (arrays come
            back as lists), or `WithFiles`.
        items: The items, by name.
        out: The folder for the results.
        settings: What the results depend on. Results of other settings are refused.
        identity: A digest of the job's code. When it changes, every item is done again.
        outputs: The files that the caller will write in `out`, within a `claim_folder` around this
            call.
        sources: Gives the files that an item is made from. It is done again if one has changed, or
            if they are `None` for unknown. The first is the item itself, which a namesake from
            elsewhere may not replace.
        files: Gives the names of an item's files in `out`. It is done again if one is missing.
        workers: How many processes to use; by default one for each core.
        scheduler: The address of a Dask scheduler, whose cluster then does the work.
        timeout_s: The seconds after which one item is given up. By default it follows from the
            slowest so far.
        overwrite: Whether to start afresh, and replace results of other settings.
    """
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
        if scheduler is not None:
            raise InputError("a cluster has its own workers; give workers or a scheduler, not both")
    if timeout_s is not None:
        check_number("timeout_s", timeout_s, 0, above=True)
    with claim_folder(out, outputs, overwrite=overwrite) as folder:
        store = ResultStore(folder, settings, outputs, overwrite)
        stamps = {name: store.stamp(sources(item), identity) for name, item in items.items()}
        pending = [name for name in items if not store.holds(name, stamps[name], files(name))]
        for name in pending:
            for source in islice(sources(items[name]) or (), 1):
                store.note_source(name, source)
        wanted = [file for name in pending for file in files(name)]
        store.sweep(wanted)
        if len(pending) < len(items):
            _log.info("Resuming: %d of %d are already done.", len(items) - len(pending), len(items))

        tasks = ((name, items[name]) for name in pending)
        if scheduler is not None and pending:
            finished = run_on_cluster(job, tasks, scheduler, timeout_s)
        elif len(items) > 1 or timeout_s or not can_use_tables():
            finished = run_locally(job, tasks, workers, timeout_s)
        else:
            finished = _run_here(job, tasks)
        with claim_folder(out, wanted, overwrite=overwrite), closing(finished):
            failures = _keep_all(store, track(finished, "Done", len(pending)), stamps, overwrite)
    done = [name for name in items if name not in failures]
    if done and (others := len(store) - len(done)):
        _log.info(
            "Earlier results for %d more are kept in %s, but left out of its tables.", others, out
        )
    return Batch(done, {name: failures[name] for name in items if name in failures}, store)


def _keep_all(
    store: ResultStore, finished: Iterable[Named], stamps: Mapping[str, str], overwrite: bool
) -> dict[str, str]:
    """Save results as they come, and return the cause of each failure."""
    failures = {}
    try:
        for name, result in finished:
            if failure := _keep(store, name, stamps[name], result):
                if len(stamps) == 1:
                    raise InputError(failure.cause)
                failures[name] = failure.cause
                _log.warning("Failed %s: %s", name, failure.cause)
    except (KeyboardInterrupt, OSError):
        if len(stamps) > 1 and store.is_begun:
            _log.info(
                "Stopped. Run the same command%s to resume.", " without `overwrite`" * overwrite
            )
        raise
    return failures


def _run_here(job: Job, items: Iterable[Named]) -> Generator[Named]:
    return ((name, job(item)) for name, item in items)


def _keep(store: ResultStore, name: str, stamp: str, result: Any) -> Failure | None:
    """Save a result, or return why it is lost. A fault of the disk itself ends the run."""
    if isinstance(result, Failure):
        return result
    whole = result if isinstance(result, WithFiles) else WithFiles(result, {})
    try:
        store.save(name, stamp, whole.value, whole.files)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return Failure(describe(error))
    return None
