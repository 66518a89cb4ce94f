"""The finished items of a batch, kept in its output folder so that a run can resume."""

import filecmp
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any

from saccadia import __version__
from saccadia.errors import InputError
from saccadia.files import HIDDEN_FOLDER, PARTIAL_PREFIX, discard, write_bytes


class ResultStore:
    """One file per item: a line that says what it was made from, then its value, both in JSON.

    Nothing on disk changes before the first item is saved, so a run that fails at once leaves
    no trace and destroys no earlier result.
    """

    def __init__(
        self, out: Path, settings: Mapping[str, Any], outputs: Collection[str], overwrite: bool
    ) -> None:
        self.out, self._outputs = out, outputs
        self._folder = out.absolute() / HIDDEN_FOLDER
        self._settings = _to_json({"version": __version__, **settings})
        self._source_of: dict[str, Path] = {}
        self.is_begun = not overwrite and self._check_earlier_run()

    def __len__(self) -> int:
        return sum(1 for _ in self._folder.glob("*.jsonl"))

    def stamp(self, sources: Iterable[Path] | None, identity: str) -> str:
        """A digest of the settings and of each source file's place, size and time of change."""
        if sources is None:
            return token_hex(16)
        facts = [self._settings, identity]
        for path in sources:
            with suppress(OSError):  # the job will say why the file cannot be read
                status = path.stat()
                facts.append(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}")
        return _digest("\n".join(facts))

    def holds(self, name: str, stamp: str, files: Collection[str]) -> bool:
        """Whether an item is done, from the same sources, and still has these files."""
        header = _header(self._path(name)) if self.is_begun else {}
        return header.get("stamp") == stamp and all(
            file in header["files"] and (self.out / file).is_file() for file in files
        )

    def note_source(self, name: str, source: Path) -> None:
        """Note where an item comes from. Another file of the same name may not take its place."""
        self._source_of[name] = source = source.resolve()
        earlier = (
            Path(_header(self._path(name)).get("source") or source) if self.is_begun else source
        )
        if earlier != source and earlier.is_file() and not filecmp.cmp(earlier, source, False):
            raise InputError(
                f"{self.out} holds results for another {name} ({earlier}); give both in one "
                "run with `overwrite=True`, or choose another folder with `out`"
            )

    def save(self, name: str, stamp: str, value: Any, files: Mapping[str, bytes]) -> None:
        """Write an item's files, then the entry that marks it as done."""
        if not self.is_begun:
            self._begin()
        entry = self._path(name)
        self._remove(entry)
        for file, content in files.items():
            write_bytes(self.out / file, content)
        source = self._source_of.get(name)
        header = {"name": name, "stamp": stamp, "files": list(files), "source": source}
        write_bytes(entry, f"{_to_json(header)}\n{_to_json(value)}\n".encode())

    def load(self, name: str) -> Any:
        """An item's value."""
        return json.loads(self._path(name).read_bytes().partition(b"\n")[2])

    def _path(self, name: str) -> Path:
        return self._folder / f"{_digest(name)}.jsonl"

    def _check_earlier_run(self) -> bool:
        """Whether the folder holds this run's own beginning. Other results are refused."""
        remedy = "choose another folder with `out`, or replace them with `overwrite=True`"
        earlier, now = _header(self._folder / "settings.json"), json.loads(self._settings)
        if not earlier:
            return False
        if changes := _changes(earlier, now):
            raise InputError(f"{self.out} holds results of other settings ({changes[0]}); {remedy}")
        return True

    def _begin(self) -> None:
        """Clear away any earlier run, and claim the folder for these settings."""
        for name in self._outputs:
            discard(self.out / name)
        for entry in self._folder.glob("*.jsonl"):
            self._remove(entry)
        write_bytes(self._folder / "settings.json", f"{self._settings}\n".encode())
        self.is_begun = True

    def _remove(self, entry: Path) -> None:
        files = [self.out / file for file in _header(entry).get("files", [])]
        entry.unlink(missing_ok=True)
        for file in files:
            if file.resolve().is_relative_to(self.out.resolve()):
                discard(file)

    def sweep(self, files: Iterable[str]) -> None:
        """Delete what a killed run left half-written, beside `files` and the outputs."""
        if self.is_begun:
            folders = {self.out, *((self.out / file).parent for file in files)}
            for folder in (*folders, *(each / HIDDEN_FOLDER for each in folders)):
                for partial in folder.glob(f"{PARTIAL_PREFIX}*"):
                    partial.unlink(missing_ok=True)


def _header(path: Path) -> dict[str, Any]:
    """A file's first line, or nothing if the file is missing or a power cut has emptied it."""
    try:
        with path.open("rb") as file:
            return dict(json.loads(file.readline()))
    except (FileNotFoundError, ValueError):
        return {}


def _changes(earlier: dict[str, Any], now: dict[str, Any]) -> list[str]:
    changes = []
    for key in now | earlier:
        old, new = earlier.get(key), now.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            changes += _changes(old, new)
        elif old != new and _to_json(old) != _to_json(new):
            changes.append(f"{key} was {_to_json(old):.40}, and is now {_to_json(new):.40}")
    return changes


def _to_json(value: Any) -> str:
    """Arrays become lists, and paths text."""
    return json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
