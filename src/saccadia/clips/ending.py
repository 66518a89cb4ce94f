"""Telling that a file is cut short, which FFmpeg would play up to the cut without an error."""

import struct
from pathlib import Path
from typing import BinaryIO

_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_GIF_END = b"\0;"


def is_cut_short(path: Path, kind: str) -> bool:
    """Whether a file of the `kind` that FFmpeg names ends before its own structure does."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if kind == "gif":
            file.seek(max(0, size - 64))
            return _GIF_END not in file.read()
        if kind == "avi":
            return int.from_bytes(file.read(8)[4:], "little") > size
        return (_matroska_end(file) if kind.startswith("matroska") else _mp4_end(file)) > size


def _matroska_end(file: BinaryIO) -> int:
    """Where the segment ends; 0 if it does not say, as in a live recording."""
    end = 0
    for name in _EBML, _SEGMENT:
        file.seek(end)
        head = file.read(12)
        if head[:4] != name or len(head) < 12:
            return 0
        digits = 9 - head[4].bit_length()
        unknown = (1 << 7 * digits) - 1
        if (length := int.from_bytes(head[4 : 4 + digits]) & unknown) == unknown:
            return 0
        end += 4 + digits + length
    return end


def _mp4_end(file: BinaryIO) -> int:
    """Where the last box of media ends. Phones append data of their own, which is no box."""
    place = end = 0
    while len(head := file.read(16)) == 16:
        short, name, long = struct.unpack(">I4sQ", head)
        if not 8 <= (length := long if short == 1 else short) < 2**42:
            break
        place = file.seek(place + length)
        end = place if name in (b"mdat", b"moof", b"moov") else end
    return end
