"""What a user drops or types, as the designs that it stands for."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import IO
from urllib.parse import quote

from saccadia.designs.sources import KINDS, Document, find_designs, is_address, unused_name
from saccadia.errors import InputError


def save_drop(files: Iterable[tuple[str, IO[bytes]]], folder: Path) -> dict[str, Path | Document]:
    """Save files under their relative paths, and return the designs among them.

    What comes in a web page's folder, or is named in a page beside it, is only a part of the page.
    """
    saved: list[Path] = []
    for name, content in files:
        parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
        if not parts or parts[0].startswith("/") or ".." in parts or "\0" in name:
            raise InputError(f"{name!r} cannot be the name of a dropped file")
        path = folder.joinpath(*parts)
        if path.exists():  # pasted images all have one name
            path = path.with_stem(unused_name(path.stem, (each.stem for each in saved)))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            copyfileobj(content, file)
        saved.append(path)
    if not saved:
        raise InputError("no files came; drop an image, a web page, an SVG or a PDF")
    pages = [path for path in saved if KINDS.get(path.suffix.lower()) == "html"]
    styles = [path for path in saved if path.suffix.lower() in (".css", ".js")]
    text = b"".join(path.read_bytes() for path in pages + styles) if pages else b""
    designs = []
    for item in dict.fromkeys(folder / path.relative_to(folder).parts[0] for path in saved):
        own_pages = [page for page in pages if page.is_relative_to(item)]
        is_named = _is_named(item, text)
        if own_pages and not (is_named and item.is_dir()):
            depth = min(len(page.parts) for page in own_pages)
            designs += sorted(page for page in own_pages if len(page.parts) == depth)
        elif not is_named and not (pages and item in styles):
            designs.append(item)
    return find_designs(designs or pages)


def typed_address(text: str) -> dict[str, Path | Document]:
    """The page at an address, whose beginning may be left out as in a browser.

    >>> [page.url for page in typed_address("localhost:8000/a").values()]
    ['http://localhost:8000/a']
    """
    address = text.strip()
    if not is_address(address):
        if not re.match(r"(\[[\da-f:]+\]|\w[\w.-]*)(:\d+)?([/?#]|$)", address, re.I):
            raise InputError("type an address that begins with http:// or https://, or drop a file")
        is_local = re.match(r"localhost\b|[\d.]+(?![\w.-])|\[|[^/]*:\d", address)
        address = f"{'http' if is_local else 'https'}://{address}"
    return find_designs(address)


def _is_named(item: Path, text: bytes) -> bool:
    """Whether markup refers to a file, or to something in a folder, by a relative address."""
    names = b"|".join(re.escape(name.encode()) for name in (item.name, quote(item.name)))
    ending = rb"/" if item.is_dir() else rb"(?![\w.])"
    return bool(re.search(rb"""["'(=,\s](\./)?(%b)%b""" % (names, ending), text))
