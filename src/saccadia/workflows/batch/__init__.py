"""One job on many items: on all cores or a cluster, with progress, failures and resuming."""

import errno
import logging
import multiprocessing
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from saccadia.errors import InputError, check_count
from saccadia.files import FilePath, check_folder
from saccadia.limits import MAX_WORKERS
from saccadia.models import Model
from saccadia.progress import describe, track
from saccadia.workflows.batch.cluster import run_on_cluster
from saccadia.workflows.batch.store import Store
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
    _store: Store = field(repr=False)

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
    outputs: Collection[str] = (),
    sources: Callable[[Item], Iterable[Path]] = lambda item: (),
    files: Callable[[str], Collection[str]] = lambda name: (),
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Batch:
    """Run a picklable `job` on each of the named `items` that `out` does not hold yet.

    A job returns a value that JSON can hold (arrays come back as lists), or `WithFiles`. Only
    this process writes. A lone item runs here, and its error is raised; among several, an item
    that fails or ends its worker is named, and costs only itself.

    `settings` is all that the results depend on, and `outputs` names the files that the caller
    will write in `out`. Results of other settings are refused, or replaced with `overwrite`.
    An item is done again if one of its `sources` has changed or one of its `files` is missing.
    Its first source is the item itself, which a namesake from elsewhere may not replace.
    """
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
        if scheduler is not None:
            raise InputError("a cluster has its own workers; give workers or a scheduler, not both")
    store = Store(check_folder(out), settings, outputs, overwrite)
    stamps = {name: store.stamp(sources(item)) for name, item in items.items()}
    pending = [name for name in items if not store.holds(name, stamps[name], files(name))]
    for name in pending:
        for source in islice(sources(items[name]), 1):
            store.claim(name, source)
    store.sweep(file for name in pending for file in files(name))
    if len(pending) < len(items):
        _log.info("Resuming: %d of %d are already done.", len(items) - len(pending), len(items))

    tasks = ((name, items[name]) for name in pending)
    if scheduler is not None and pending:
        finished = run_on_cluster(job, tasks, scheduler)
    elif len(items) > 1 or _is_forked():
        finished = run_locally(job, tasks, workers)
    else:
        finished = _run_here(job, tasks)
    failures = {}
    try:
        for name, result in track(finished, "Done", len(pending)):
            if failure := _keep(store, name, stamps[name], result):
                if len(items) == 1:
                    raise InputError(failure.cause)
                failures[name] = failure.cause
                _log.warning("Failed %s: %s", name, failure.cause)
    except (KeyboardInterrupt, OSError):
        if len(items) > 1 and store.is_begun:
            _log.info(
                "Stopped. Run the same command%s to resume.", " without --overwrite" * overwrite
            )
        raise
    finally:
        finished.close()
    done = [name for name in items if name not in failures]
    if done and (others := len(store) - len(done)):
        _log.info(
            "Earlier results for %d more are kept in %s, but left out of its tables.", others, out
        )
    return Batch(done, {name: failures[name] for name in items if name in failures}, store)


def describe_model(model: Model) -> dict[str, Any]:
    """A model as settings: its name, its parameters and a digest of each file that they name."""
    digests = {
        name: sha256(Path(value).read_bytes()).hexdigest()
        for name, value in model.parameters.items()
        if isinstance(value, str | Path) and Path(value).is_file()
    }
    name = type(model).__qualname__ if model.name == Model.name else model.name
    return {"model": name, "parameters": model.parameters, "sha256": digests}


def _is_forked() -> bool:
    """Whether this is a forked worker, in which Polars hangs if the parent has used it."""
    is_child = multiprocessing.parent_process() is not None
    return is_child and multiprocessing.get_start_method() == "fork"


def _run_here(job: Job, items: Iterable[Named]) -> Generator[Named]:
    return ((name, job(item)) for name, item in items)


def _keep(store: Store, name: str, stamp: str, result: Any) -> Failure | None:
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
