"""Writing files so that an interruption never leaves half of one."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import TypeAlias

from saccadia import __version__
from saccadia.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
PARTIAL_PREFIX = ".partial-"
RECORD = "run.json"  # in a folder of results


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


def record_of(output: FilePath) -> Path:
    """Where the record of a single file's making goes."""
    return Path(f"{os.fspath(output)}.json")


def write_record(path: FilePath, **facts: object) -> None:
    """Write what a run was made with, and the package's version, as JSON."""
    text = json.dumps({"version": __version__, **facts}, indent=2, default=str)
    write_bytes(path, f"{text}\n".encode())


def check_folder(path: FilePath) -> Path:
    """Return `path` if a folder there can be written to or made. Nothing is created."""
    path = Path(path)
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file; results need a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {nearest}; choose another folder")
    return path


def check_outputs(*outputs: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse files that cannot be written, or that would replace one of `inputs`."""
    sources = [Path(source) for source in inputs if source is not None]
    for output in map(Path, outputs):
        check_folder(output.parent)
        if output.is_dir():
            raise InputError(f"{output} is a folder; give a file's name")
        if output.exists() and any(each.exists() and output.samefile(each) for each in sources):
            raise InputError(f"{output} is an input; choose another name for the result")


def check_kind(output: FilePath, kind: str, *beginnings: bytes) -> None:
    """Refuse to replace a file that does not begin as an earlier result of this `kind` would."""
    if Path(output).is_file():
        with Path(output).open("rb") as file:
            if (line := file.readline(100)) and not line.startswith(beginnings):
                raise InputError(f"{output} holds something other than {kind}; choose another name")


def check_unused(*outputs: FilePath, overwrite: bool) -> None:
    """Refuse to replace earlier results, unless that was asked for."""
    for output in map(Path, outputs):
        if output.exists() and not overwrite:
            raise InputError(f"{output} exists; choose another --out, or pass --overwrite")
