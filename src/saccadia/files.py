"""Writing files so that none is left half-written, and none of the user's is replaced.

The one rule for all output is `claim`. It knows Saccadia's own files by their digests, which are
noted in a hidden folder beside them.
"""

import hashlib
import json
import mimetypes
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from secrets import token_hex
from types import MappingProxyType
from typing import Any, TypeAlias

from saccadia import __version__
from saccadia.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
HIDDEN_FOLDER = ".saccadia"
PARTIAL_PREFIX = ".partial-"
RECORD = "run.json"  # in a folder of results
_KINDS = {
    "text/csv": "a table",
    "text/html": "a web page",
    "application/json": "a JSON file",
    "application/pdf": "a PDF document",
    "image": "a picture",
    "video": "a clip",
    "text": "a text file",
}


@dataclass(frozen=True)
class _Claim:
    overwrite: bool
    origin: str | None  # a digest of the inputs, for a file that only they may remake


_claims: ContextVar[Mapping[Path, _Claim]] = ContextVar("claims", default=MappingProxyType({}))


@contextmanager
def claim(
    *outputs: FilePath | None,
    overwrite: bool,
    inputs: Iterable[FilePath | None] = (),
    same_inputs: bool = False,
) -> Iterator[None]:
    """Refuse at once if writing `outputs` could lose a file; else let the block write them.

    Without `overwrite`, a file is replaced only if Saccadia wrote it and it is unchanged since.
    With `same_inputs`, what is written can later be replaced only from files with the content of
    these `inputs`, which are themselves never replaced. `None` stands for a file not asked for.

    The block writes each output through `atomic`, as all our writers do, in the calling thread.
    Where claims are nested, the outer one holds.
    """
    held, sources = _claims.get(), [Path(each) for each in inputs if each is not None]
    paths = [Path(each) for each in outputs if each is not None]
    check_outputs(*paths, inputs=sources)
    terms = _Claim(overwrite, _origin(sources) if same_inputs else None)
    new = {path.absolute(): path for path in paths if path.absolute() not in held}
    for path in new.values():
        _check_replaceable(path, terms)
    token = _claims.set({**held, **dict.fromkeys(new, terms)})
    try:
        yield
    finally:
        _claims.reset(token)


@contextmanager
def claim_folder(out: FilePath, names: Iterable[str], *, overwrite: bool) -> Iterator[Path]:
    """Keep other runs out of a folder, and `claim` the files of these `names` in it."""
    out = check_folder(out)
    with _locked(out), claim(*(out / name for name in names), overwrite=overwrite):
        yield out


@contextmanager
def atomic(path: FilePath, *, keep_suffix: bool = True) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds.

    Some writers choose a format by its suffix. Without one, what a kill leaves behind cannot be
    taken for a result.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{token_hex(6)}{path.suffix * keep_suffix}")
    try:
        yield partial
        if terms := _claims.get().get(path.absolute()):
            _check_replaceable(path, terms)  # again, for it may have changed during the work
            _note(path, digest_of(partial), terms.origin)
        partial.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: FilePath, content: bytes) -> None:
    """Write a whole file, or leave what was there."""
    with atomic(path, keep_suffix=False) as partial:
        partial.write_bytes(content)


def discard(path: Path) -> None:
    """Delete a result that is out of date, unless it is no longer as Saccadia wrote it."""
    if os.path.isfile(path) and _notes(path).get(digest_of(path), "") is None:  # noqa: PTH113
        path.unlink()
        _notes_file(path).unlink()


def digest_of(path: FilePath) -> str:
    """The SHA-256 of a file's content."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_of(output: FilePath) -> Path:
    """Where the record of a single file's making goes."""
    return Path(f"{os.fspath(output)}.json")


def write_record(path: FilePath, **facts: object) -> None:
    """Write what a run was made with, and the package's version, as JSON."""
    text = json.dumps({"version": __version__, **facts}, indent=2, default=str)
    write_bytes(path, f"{text}\n".encode())


def check_suffix(path: FilePath, *suffixes: str) -> Path:
    """Return `path` if its name ends in one of `suffixes`, of which a message names the first."""
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"cannot write to {path}; name a file that ends in {suffixes[0]}")
    return Path(path)


def check_folder(path: FilePath) -> Path:
    """Return `path` if a folder there can be written to or made. Nothing is created."""
    path = Path(path)
    places = path, *path.absolute().parents
    nearest = next(filter(os.path.exists, places))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file; results need a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {nearest}; choose another folder")
    return path


def check_outputs(*outputs: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse files that cannot be written, or that would replace one of `inputs`."""
    paths = list(map(Path, outputs))
    for folder in dict.fromkeys(path.parent for path in paths):
        check_folder(folder)
    existing = list(filter(os.path.exists, paths))
    sources = {_inode(each) for each in inputs if existing and each and Path(each).exists()}
    for path in existing:
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise InputError(f"{path} is {kind}; give a file's name")
        if _inode(path) in sources:
            raise InputError(f"{path} is an input; choose another name for the result")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the system's lock, which ends with the process. No empty folder is left behind."""
    from filelock import FileLock, Timeout

    file = folder.absolute() / HIDDEN_FOLDER / "lock"
    if file in (held := _claims.get()):
        yield
        return
    new_folders = list(takewhile(lambda each: not each.exists(), file.parents))
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(file).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another run is writing in {folder}; wait for it, or choose another folder with `out`"
        ) from None
    token = _claims.set({**held, file: _Claim(False, None)})
    with lock:
        try:
            yield
        finally:
            _claims.reset(token)
            with suppress(OSError):
                file.unlink()
                for each in new_folders:
                    each.rmdir()


def _inode(path: FilePath) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


def _origin(sources: list[Path]) -> str:
    """A digest of the files' contents, whatever their names and order."""
    digests = sorted(digest_of(path) for path in sources if path.is_file())
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _check_replaceable(path: Path, terms: _Claim) -> None:
    if terms.overwrite or not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113
        return
    if not (notes := _notes(path)):
        cause = "that Saccadia has no record of writing"
    elif (digest := digest_of(path)) not in notes:
        cause = "that has changed since Saccadia wrote there"
    elif notes[digest] not in (None, terms.origin):
        cause = "that was made from other inputs"
    else:
        return
    raise InputError(
        f"{path} is {_kind(path)} {cause}; choose another name, or replace it with `overwrite=True`"
    )


def _kind(path: Path) -> str:
    """What a file is, in a user's words."""
    with path.open("rb") as file:
        if b"image,subject," in file.readline(100):
            return "a fixation table"
    media = "text/csv" if path.suffix == ".csv" else mimetypes.guess_type(path)[0] or ""
    return _KINDS.get(media) or _KINDS.get(media.partition("/")[0], "a file")


def _notes_file(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:32]
    return path.parent / HIDDEN_FOLDER / f"{name}.written"


def _notes(path: Path) -> dict[str, Any]:
    """The origin of what Saccadia has written under this name, by the digest of its content."""
    try:
        return dict(json.loads(_notes_file(path).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _note(path: Path, digest: str, origin: str | None) -> None:
    """Note a file that is about to appear. The one there stays noted, in case it never does."""
    notes = _notes(path)
    present = digest_of(path) if notes and path.is_file() else None
    kept = {known: notes[known] for known in notes if known == present}
    write_bytes(_notes_file(path), json.dumps(kept | {digest: origin}).encode())
